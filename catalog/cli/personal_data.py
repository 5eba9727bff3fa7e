"""The personal-data report, as tables."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from catalog.cli.documents import Document, Section
from catalog.cli.terminal import counted

Data = dict[str, Any]

QUERY = """
query ($asOf: DateTime, $since: DateTime, $filter: DatasetFilter, $ref: String) {
  personalData(asOf: $asOf, since: $since, filter: $filter, downstreamOf: $ref) {
    places(first: 1000) { nodes {
      dataset { urn namespace name kind } column { urn name } categories masked lingering markedUntil
      owners { name email } readers { user count lastReadAt }
      reasons { kind tag category authority origin lingering validFrom validTo detail
        path { urn name dataset { name } } }
    } }
    possiblePlaces(first: 1000) { nodes {
      dataset { urn namespace name kind owners { name email } } readers { user count lastReadAt }
      reason message via { urn name } source { urn name }
    } }
    gaps(first: 1000) { nodes {
      dataset { urn namespace name kind owners { name email } } columnsUnknown sourcesUnknown
    } }
    datasetsWithoutColumns
  }
}
"""
_KEYS = (
    *("certainty", "place", "namespace", "urn", "kind", "category", "masked", "lingering", "marked_until"),
    *("owners", "read_by", "last_read", "why", "path"),
)
_SUSPICIONS = {
    "WHOLE_DATASET": "reads {}, which is personal as a whole",
    "TABLE_LEVEL": "reads {}, known only at table level",
    "PARTIAL": "reads {}, and is only partly traced",
    "USES_COLUMN": "uses a column of {} that has the data",
    "EDGE_ENDED": "once read {}, known only at table level, and may have kept the rows",
    "BENEATH": "built from {}, which may have the data",
    "UPSTREAM": "feeds {}, with columns that are not known",
}


def names(things: Iterable[Data]) -> str:
    return "; ".join(each["name"] for each in things)


def column_name(column: Data) -> str:
    return f"{column['dataset']['name']}.{column['name']}"


def yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def document(
    report: Data, as_of: datetime | None, since: datetime | None, limits: str, output: str
) -> Document:
    """`limits` says what the filters leave in, if there are any."""
    places, possible, gaps = (report[key]["nodes"] for key in ("places", "possiblePlaces", "gaps"))
    period = "".join(
        f" {word} {time.isoformat()}" for word, time in (("since", since), ("as of", as_of)) if time
    )
    notes = [f"This covers only datasets {limits}."] if limits else []
    notes.append("Only what is tagged or classified is followed. Other places may still hold personal data.")
    if blind := report["datasetsWithoutColumns"]:
        notes.append(
            f"No columns are known for {counted(blind, 'datasets')}, so none could be classified there."
        )
    if any(place["readers"] is None for place in (*places, *possible)):
        notes.append("Readers are unknown where no query log covers the namespace in the period.")
    # A terminal has no room for all the evidence.
    is_narrow = output == "text"
    alike = {(each["dataset"]["name"], each["dataset"]["namespace"]) for each in (*places, *possible, *gaps)}
    place = ("place",) if is_narrow and len(dict(alike)) == len(alike) else ("place", "namespace")
    read = ("read_by", "why") if is_narrow else ("read_by", "last_read", "why", "path")
    sections = (
        Section(
            "Places that it reaches",
            (*place, "category", "masked", "owners", *read),
            list(map(_place, places)),
        ),
        Section(
            "Places that it may reach unseen",
            (*place, "kind", "owners", *read),
            list(map(_possible, possible)),
        ),
        Section(
            "Datasets that could not be checked", (*place, "kind", "owners", "why"), list(map(_gap, gaps))
        ),
    )
    return Document(f"Personal data{period}", _KEYS, sections, notes)


def _place(place: Data) -> Data:
    dataset, column = place["dataset"], place["column"]
    paths = (" > ".join(map(column_name, each["path"])) for each in place["reasons"] if each["path"])
    return {
        "certainty": "known",
        "place": f"{dataset['name']}.{column['name']}" if column else f"{dataset['name']} (as a whole)",
        "namespace": dataset["namespace"],
        "urn": (column or dataset)["urn"],
        "kind": dataset["kind"].lower(),
        "category": "; ".join(place["categories"]),
        "masked": yes_or_no(place["masked"]),
        "lingering": yes_or_no(place["lingering"]),
        "marked_until": place["markedUntil"],
        "owners": names(place["owners"]) or "none",
        **_reads(place["readers"]),
        "why": "; ".join(dict.fromkeys(map(_why, place["reasons"]))),
        "path": "; ".join(dict.fromkeys(paths)),
    }


def _reads(readers: list[Data] | None) -> Data:
    if readers is None:
        return {"read_by": "unknown"}
    users = "; ".join(each["user"] or "(unnamed)" for each in readers)
    return {
        "read_by": users or "nobody in the logs",
        "last_read": readers[0]["lastReadAt"] if readers else None,
    }


def _why(reason: Data) -> str:
    until = f" until {reason['validTo'][:10]}" if reason["validTo"] else ""
    if reason["kind"] == "CLASSIFIED":
        return f"classified: {reason['detail']}{until}"
    if reason["kind"] == "TAGGED":
        return f"tagged by {reason['origin']}{until}"
    lingers = " (the edge has ended; the data lingers)" if reason["lingering"] and not until else ""
    first = "classified" if reason["detail"] else f"tagged by {reason['origin']}"
    return f"inherited from {column_name(reason['path'][0])} ({first}){until}{lingers}"


def why_suspected(suspicion: Data) -> str:
    return _SUSPICIONS[suspicion["reason"]].format(suspicion["via"]["name"])


def _dataset(certainty: str, dataset: Data) -> Data:
    return {
        "certainty": certainty,
        "place": dataset["name"],
        "namespace": dataset["namespace"],
        "urn": dataset["urn"],
        "kind": dataset["kind"].lower(),
        "masked": "unknown",
        "owners": names(dataset["owners"]) or "none",
    }


def _possible(suspicion: Data) -> Data:
    source, via, dataset = suspicion["source"], suspicion["via"], suspicion["dataset"]
    start = "" if source == via else f"{source['name']} > ... > "
    evidence = {"why": why_suspected(suspicion), "path": f"{start}{via['name']} > {dataset['name']}"}
    return _dataset("possible", dataset) | _reads(suspicion["readers"]) | evidence


def _gap(gap: Data) -> Data:
    lacks = {"columnsUnknown": "no columns are known", "sourcesUnknown": "not all that feeds it is known"}
    why = "; ".join(words for key, words in lacks.items() if gap[key])
    return _dataset("unchecked", gap["dataset"]) | {"why": why}
