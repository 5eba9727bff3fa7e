"""`catalog health`."""

from datetime import datetime, timedelta
from typing import Any

import click

from catalog.cli.connection import Connection, connect
from catalog.cli.emptiness import tell_if_empty
from catalog.cli.lineage import find_ref
from catalog.cli.parameters import text_or_json, to_time
from catalog.cli.settings import Setting
from catalog.cli.terminal import counted, print_json, print_table, say
from catalog.model.durations import format_duration

Data = dict[str, Any]

_ONE = """
query ($ref: String!, $asOf: DateTime) {
  dataset(ref: $ref, asOf: $asOf) {
    urn name
    health {
      state ownState
      reasons {
        kind state message observedAt distance dataset { urn name } path { name }
        run { runId error } check { name column severity detail } column { urn }
        anomalies { name column observedAt value expected }
      }
    }
    freshness { state lastUpdatedAt ageSeconds warnAfterSeconds errorAfterSeconds problems }
    trust { score coverage transparency anomalyRate observations }
    dependencies { unobserved { urn name } gaps { dataset { urn name } reason message details } }
  }
}
"""
_TROUBLED = """
query {
  datasets(filter: {health: [FAILING, DEGRADED]}, first: 100) {
    nodes { urn name health { state ownState reasons { kind message distance dataset { urn name } } } }
  }
}
"""
_COUNTS = """
query {
  healthy: datasets(filter: {health: [HEALTHY]}) { totalCount }
  unknown: datasets(filter: {health: [UNKNOWN]}) { totalCount }
}
"""
_NAMES_SHOWN = 10


@click.command()
@click.argument("ref", required=False)
@click.option("--as-of", metavar="TIME", callback=to_time, help="The dataset's health as it was then.")
@text_or_json
def health(ref: str | None, as_of: datetime | None, output: str) -> None:
    """Show a dataset's health, freshness and trust.

    Without REF, list the datasets that are failing or degraded. A column stands for its dataset.
    """
    if ref is None and as_of:
        raise click.UsageError("--as-of needs a REF: only present health can be listed.")
    with connect() as connection:
        found = _troubled(connection) if ref is None else _one(connection, ref, as_of)
        if ref is None:
            tell_if_empty(connection)
    if output == "json":
        print_json(found)
    elif ref is None:
        _print_troubled(found)
    else:
        _print_one(found)


def _one(connection: Connection, ref: str, as_of: datetime | None) -> Data:
    _, node = find_ref(connection, ref, as_of)
    return dict(connection.query(_ONE, {"ref": node.get("dataset", node)["urn"], "asOf": as_of})["dataset"])


def _troubled(connection: Connection) -> Data:
    from catalog.cli.paging import Pager  # graphql-core is slow to import

    # With no server running, scores that an upgrade or a stopped command left queued are still waiting.
    if not Setting.CATALOG_URL.get():
        connection.settle({})
    datasets = Pager(connection).everything(_TROUBLED, {})["datasets"]["nodes"]
    datasets = [each for each in datasets if each["health"]["reasons"]]
    datasets.sort(key=lambda each: (each["health"]["state"] != "FAILING", _nearest(each)["distance"]))
    return {"datasets": datasets} | {
        state: found["totalCount"] for state, found in connection.query(_COUNTS).items()
    }


def _nearest(dataset: Data) -> Data:
    return dict(dataset["health"]["reasons"][0])


def _print_troubled(found: Data) -> None:
    rows = []
    for dataset in found["datasets"]:
        reason, more = _nearest(dataset), len(dataset["health"]["reasons"]) - 1
        where = f"from {reason['dataset']['name']}: " if reason["distance"] else ""
        why = where + reason["message"] + (f" (+{more:,} more)" if more else "")
        rows.append((dataset["name"], dataset["health"]["state"].lower(), why))
    if rows:
        print_table(("dataset", "health", "why"), rows)
        say()
    failing = sum(row[1] == "failing" for row in rows)
    say(f"{failing:,} failing, {len(rows) - failing:,} degraded, {found['healthy']:,} healthy.")
    if found["unknown"]:
        say(
            f"Unknown, as nothing observed them in the last 30 days: {counted(found['unknown'], 'datasets')}."
        )


def _print_one(dataset: Data) -> None:
    state, own, trust = dataset["health"]["state"], dataset["health"]["ownState"], dataset["trust"]
    note = f" (by itself: {own.lower()})" if own != state else ""
    note = " (nothing observed it in the last 30 days)" if state == "UNKNOWN" else note
    say(f"{dataset['name']}  {dataset['urn']}")
    say(f"Health:    {state.lower()}{note}")
    say(f"Freshness: {_freshness(dataset['freshness'])}")
    for problem in dataset["freshness"]["problems"]:
        say(f"           {problem}")
    seen = f"{trust['anomalyRate']:.0%} of {counted(trust['observations'], 'observations')} went wrong"
    say(
        f"Trust:     {trust['score']:.2f} (coverage {trust['coverage']:.0%}, transparency "
        f"{trust['transparency']:.0%}, {seen if trust['observations'] else 'nothing observed in 30 days'})"
    )
    for reason in dataset["health"]["reasons"]:
        say()
        _print_reason(reason)
    _print_blind_spots(dataset["dependencies"])


def _freshness(freshness: Data) -> str:
    targets = [
        f"{word} after {format_duration(timedelta(seconds=seconds))}"
        for word in ("warn", "error")
        if (seconds := freshness[f"{word}AfterSeconds"]) is not None
    ]
    age = "no update was reported"
    if freshness["ageSeconds"] is not None:
        age = f"updated {format_duration(timedelta(seconds=freshness['ageSeconds']))} ago"
    return f"{freshness['state'].lower().replace('_', ' ')} ({', '.join([age, *targets])})"


def _print_reason(reason: Data) -> None:
    where = f"{counted(reason['distance'], 'steps')} upstream" if reason["distance"] else "itself"
    when = datetime.fromisoformat(reason["observedAt"]).strftime("%Y-%m-%d %H:%M UTC")
    say(f"{reason['dataset']['name']} ({where}) is {reason['state'].lower()}, {when}")
    say(f"  {reason['message']}")
    if quoted := (reason["check"] or {}).get("detail") or (reason["run"] or {}).get("error"):
        say(f"  {quoted.strip().partition(chr(10))[0]}")
    if reason["distance"] > 1:
        say(f"  {' -> '.join(step['name'] for step in reason['path'])}")


def _print_blind_spots(dependencies: Data) -> None:
    unfed = [gap["dataset"] for gap in dependencies["gaps"] if gap["reason"] == "UNKNOWN"]
    untraced = [
        gap["dataset"] for gap in dependencies["gaps"] if gap["reason"] == "PARTIAL" and gap["details"]
    ]
    for datasets, heading in (
        (dependencies["unobserved"], "Upstream, and not observed in the last 30 days"),
        (unfed, "Trouble could hide behind these, as nothing is known to feed them"),
        (untraced, "Trouble could hide behind these, as some of what builds them could not be traced"),
    ):
        if datasets:
            more = len(datasets) - _NAMES_SHOWN
            names = ", ".join(each["name"] for each in datasets[:_NAMES_SHOWN])
            say()
            say(f"{heading}: {names}{f', and {more:,} more (see --format json)' if more > 0 else ''}")
