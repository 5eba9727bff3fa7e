"""An erasure plan, as a table."""

from datetime import datetime

from catalog.cli.documents import Document, Section
from catalog.cli.personal_data import Data, column_name, names, why_suspected, yes_or_no

QUERY = """
query ($column: String!, $asOf: DateTime) {
  erasurePlan(ref: $column, asOf: $asOf) {
    column { urn name dataset { name } }
    complete
    unknownOrigins { urn name lineageStatus }
    steps(first: 1000) { nodes {
      stage inCycle possible storage masked
      dataset { urn namespace name kind owners { name email } }
      jobs { urn name }
      columns { column { urn name exists } role masked edgeEnded via { urn name dataset { name } } }
      suspicion { reason message via { urn name } }
    } }
  }
}
"""
_KEYS = (
    "stage",
    "cycle",
    "certainty",
    "dataset",
    "namespace",
    "urn",
    "columns",
    "data",
    "masked",
    "owners",
    "written_by",
    "why",
)
_SHOWN = ("columns", "data", "masked", "owners", "written_by", "why")
_ROLES = {
    "REQUESTED": "asked for",
    "UPSTREAM_COPY": "the source of {}",
    "DERIVED": "made from {}",
    "INGREDIENT": "goes into {}",
    "RELATED": "possible: made from {}",
}


def document(plan: Data, as_of: datetime | None) -> Document:
    steps = plan["steps"]["nodes"]
    notes = ["Finish each stage before the next, so that no job refills what was erased."]
    for stage in dict.fromkeys(step["stage"] for step in steps if step["inCycle"]):
        members = names(step["dataset"] for step in steps if step["inCycle"] and step["stage"] == stage)
        notes.append(
            f"Stage {stage} has a cycle. Pause the jobs that write these, and erase them together: {members}."
        )
    if any(step["storage"] == "SHOWS_DATA" for step in steps):
        notes.append("What only shows data has no rows to delete, but may have a cache or an extract.")
    if any(step["suspicion"] for step in steps):
        notes.append("Column lineage is missing for the possible places. Check them by hand.")
    if plan["unknownOrigins"]:
        notes.append(
            f"Not all that feeds these is known, so the data may come back: {names(plan['unknownOrigins'])}."
        )
    notes.append("Backups, and copies that no source reports, are not listed.")
    title = f"Erasure plan for {column_name(plan['column'])}" + (
        f" as of {as_of.isoformat()}" if as_of else ""
    )
    untraced = {each["urn"] for each in plan["unknownOrigins"]}
    rows = [_step(step, step["dataset"]["urn"] in untraced) for step in steps]
    where = ("dataset", "namespace") if len({row["namespace"] for row in rows}) > 1 else ("dataset",)
    return Document(title, _KEYS, [Section("Places, sources first", ("stage", *where, *_SHOWN), rows)], notes)


def _step(step: Data, is_untraced: bool) -> Data:
    dataset, suspicion = step["dataset"], step["suspicion"]
    columns = [
        each["column"]["name"] + ("" if each["column"]["exists"] else " (gone)") for each in step["columns"]
    ]
    reasons = [*map(_why, step["columns"]), *([f"possible: {why_suspected(suspicion)}"] if suspicion else [])]
    if is_untraced:
        reasons.append("not all that feeds it is known")
    shown = f"shows only ({dataset['kind'].lower().replace('_', ' ')})"
    return {
        "stage": step["stage"],
        "cycle": yes_or_no(step["inCycle"]),
        "certainty": "possible" if step["possible"] else "known",
        "dataset": dataset["name"],
        "namespace": dataset["namespace"],
        "urn": dataset["urn"],
        "columns": "; ".join(columns) or "unknown",
        "data": {"HOLDS_DATA": "stored", "SHOWS_DATA": shown, "DROPPED": "dropped"}[step["storage"]],
        "masked": _masked(step),
        "owners": names(dataset["owners"]) or "none",
        "written_by": names(step["jobs"]) or "no known job",
        "why": "; ".join(dict.fromkeys(reasons)),
    }


def _masked(step: Data) -> str:
    if step["masked"]:
        return "yes"
    verdicts = {each["masked"] for each in step["columns"]}
    return "unknown" if False not in verdicts else "partly" if True in verdicts else "no"


def _why(holder: Data) -> str:
    ended = " (the edge has ended)" if holder["edgeEnded"] else ""
    return _ROLES[holder["role"]].format(holder["via"] and column_name(holder["via"])) + ended
