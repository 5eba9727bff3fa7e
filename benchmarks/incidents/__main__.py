"""`python -m benchmarks.incidents`: how often `rootCause` ranks the true cause first."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from benchmarks.client import check
from benchmarks.incidents.generator import Incident, incidents
from benchmarks.processes import serving
from catalog.store.embedded import embedded_postgres

_QUESTION = "query ($ref: String!) { rootCause(ref: $ref) { causes { kind at urn } } }"


def is_right(incident: Incident, causes: list[dict[str, str]]) -> bool:
    if not causes:
        return incident.kind is None
    return (causes[0]["kind"], causes[0]["urn"]) in incident.answers


def _show_miss(incident: Incident, causes: list[dict[str, str]]) -> None:
    print(f"Miss {incident.number}: {incident.ref}")
    print(*(f"  happened  {line}" for line in incident.story), sep="\n")
    answered = [f"{cause['kind']} {cause['urn']} at {cause['at']}" for cause in causes] or ["no cause"]
    print(*(f"  answered  {line}" for line in answered), sep="\n", end="\n\n")


def _row(name: str, results: list[bool]) -> str:
    return f"| {name} | {sum(results)} of {len(results)} | {sum(results) / len(results):.0%} |"


@click.command()
@click.option("--seed", default=1, show_default=True, help="Decides every incident.")
@click.option("--count", default=120, show_default=True, type=click.IntRange(1), help="How many incidents.")
@click.option("--show-misses", is_flag=True, help="Print what happened and what was answered, for each miss.")
def main(seed: int, count: int, show_misses: bool) -> None:
    """Load generated incidents, ask for the cause of each, and print a Markdown table."""
    results: dict[str | None, list[bool]] = defaultdict(list)
    with (
        TemporaryDirectory() as home,
        embedded_postgres(Path(home, "catalog")) as postgres,
        serving("catalog", "serve", "--port", "0", database_url=postgres.url("incidents")) as server,
    ):
        for incident in incidents(seed, count, datetime.now(UTC)):
            server.client.send([msgspec.json.encode(incident.events)])
            server.client.settle()
            answer = server.client.query(_QUESTION, ref=incident.ref)
            check(answer is not None, f"{incident.ref} to be known")
            results[incident.kind].append(is_right(incident, answer["causes"]))
            if show_misses and not results[incident.kind][-1]:
                _show_miss(incident, answer["causes"])
    quiet = results.pop(None)
    print("| True cause | Right | Share |\n| --- | --- | --- |")
    print(*(_row(str(kind), each) for kind, each in results.items()), sep="\n")
    print(_row("All, ranked first", [result for each in results.values() for result in each]))
    print(_row("No incident, and no cause given", quiet))


if __name__ == "__main__":
    main()
