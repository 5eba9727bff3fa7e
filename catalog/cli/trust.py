"""`catalog trust`."""

from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

import click

from catalog.cli.connection import connect
from catalog.cli.lineage import find_ref
from catalog.cli.parameters import since_time, text_or_json, to_time
from catalog.cli.terminal import counted, print_json, say
from catalog.model.durations import format_duration

Data = dict[str, Any]

_TRUST = """
query ($ref: String!, $asOf: DateTime, $since: DateTime, $everyHours: Int!) {
  dataset(ref: $ref, asOf: $asOf) {
    urn name lineageStatus
    trust {
      score coverage transparency anomalyRate observations
      improvements { action gain }
      history(since: $since, everyHours: $everyHours) { at score }
      weakestUpstream { score dataset { urn name } path { urn name } }
    }
    upstream { gaps { urn name lineageStatus } }
  }
  serviceLevel(ref: $ref, asOf: $asOf) {
    freshWithin problem state dataAsOf ageSeconds
    breachedBy {
      dataset { urn name } lastUpdatedAt ageSeconds owners { name } path { urn name }
      job { urn name owners { name } } latestRun { runId state startedAt endedAt error }
    }
    gaps { dataset { urn name } reason message }
  }
}
"""
_GAPS = {"PARTIAL": "only partly traced", "UNKNOWN": "nothing says where it comes from"}


@click.command()
@click.argument("ref")
@click.option("--since", metavar="TIME", help="Start the history then, or this long ago. By default, 30d.")
@click.option(
    "--every-hours",
    default=24,
    show_default=True,
    type=click.IntRange(1, 100_000),
    help="The history's step.",
)
@click.option("--as-of", metavar="TIME", callback=to_time, help="The answer as it was then.")
@text_or_json
def trust(ref: str, since: str | None, every_hours: int, as_of: datetime | None, output: str) -> None:
    """Show how far a dataset can be trusted, and whether it meets its service level.

    REF is a URN, an alias, or the end of a name. A column stands for its dataset.
    """
    start = since_time(since, as_of)
    with connect() as connection:
        _, node = find_ref(connection, ref, as_of)
        asked = {"ref": node.get("dataset", node)["urn"], "asOf": as_of}
        found = connection.query(_TRUST, asked | {"since": start, "everyHours": every_hours})
    dataset = found["dataset"]
    score, gaps, level = dataset["trust"], dataset["upstream"]["gaps"], found["serviceLevel"]
    if output == "json":
        print_json({"urn": dataset["urn"], **score, "gaps": gaps, "serviceLevel": level})
        return
    say(f"{dataset['name']}  {dataset['urn']}")
    _print_score(score)
    _print_upstream(score["weakestUpstream"], gaps)
    if level:
        _print_service_level(level)


def _print_score(score: Data) -> None:
    say()
    say(f"Trust: {score['score']:.2f}")
    say(f"  coverage      {score['coverage']:.0%} of its columns have a known origin")
    say(f"  transparency  {score['transparency']:.0%} of its incoming edges have known logic")
    seen = f"{score['anomalyRate']:.0%} of {counted(score['observations'], 'observations')}"
    say(f"  anomaly rate  {seen if score['observations'] else 'unknown: nothing was observed'} in 30 days")
    say()
    say("History")
    for value, points in groupby(score["history"], lambda point: point["score"]):
        first, *rest = points
        say(f"  {value:.2f}  {_time(first['at'])}" + (f" to {_time(rest[-1]['at'])}" if rest else ""))
    if score["improvements"]:
        say()
        say("To raise it")
    for each in score["improvements"]:
        say(f"  +{each['gain']:.2f}  {each['action']}")


def _print_upstream(weakest: Data | None, gaps: list[Data]) -> None:
    say()
    if weakest:
        say(f"Weakest upstream: {weakest['dataset']['name']}, {weakest['score']:.2f}")
        say(f"  path: {_path(weakest)}")
    else:
        say("Weakest upstream: nothing is known to feed it")
    for gap in gaps:
        say(f"  Gap at {gap['name']}: {_GAPS[gap['lineageStatus']]}")


def _print_service_level(level: Data) -> None:
    say()
    say(f"Service level: {level['state'].lower()} (fresh within {level['freshWithin']})")
    if level["problem"]:
        say(f"  {level['problem']}")
    if level["dataAsOf"]:
        age = (
            f"{'at least ' if level['gaps'] else ''}{format_duration(timedelta(seconds=level['ageSeconds']))}"
        )
        say(f"  Its data is {age} old, from {_time(level['dataAsOf'])}.")
    for step in level["breachedBy"]:
        _print_step(step)
    for gap in level["gaps"]:
        say(f"  Gap at {gap['dataset']['name']}: {gap['message']}")


def _print_step(step: Data) -> None:
    job, run = step["job"], step["latestRun"]
    say(f"  Breached by {step['dataset']['name']}, last updated {_time(step['lastUpdatedAt'])}")
    say(f"    job: {job['name'] if job else 'none known'}")
    if run:
        when = run["endedAt"] or run["startedAt"]
        error = f": {' '.join(run['error'].split())}" if run["error"] else ""
        say(f"    latest run: {run['state'].lower()}{f', {_time(when)}' if when else ''}{error}")
    owners = dict.fromkeys(each["name"] for each in step["owners"] + (job["owners"] if job else []))
    say(f"    owners: {', '.join(owners) or 'none'}")
    say(f"    path: {_path(step)}")


def _path(found: Data) -> str:
    return " -> ".join(each["name"] for each in found["path"])


def _time(text: str) -> str:
    return f"{datetime.fromisoformat(text):%Y-%m-%d %H:%M} UTC"
