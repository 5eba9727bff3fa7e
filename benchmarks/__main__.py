"""`python -m benchmarks`."""

import os
import platform
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
import msgspec
import platformdirs

from benchmarks import answers, memory, peer_reads, reads, search, writes
from benchmarks.lab import Lab, Options, note, on_database
from benchmarks.results import HEADER, Row
from catalog.store.embedded import embedded_postgres

MIN_SIZE = 500

# Those that write come after those that read, and `memory` reports on all before it.
_IN_ORDER: list[Callable[[Lab], Iterator[Row]]] = [
    *(reads.lookup, reads.page, reads.walk, reads.hub, reads.paths, reads.nodes),
    *(peer_reads.lineage, answers.impact, answers.pii),
    *(search.search, search.quality),
    *(writes.ingest, writes.repeats, writes.busy),
    *(memory.stream, memory.memory),
]
SECTIONS = {section.__name__: section for section in _IN_ORDER}


def _sizes(_: click.Context, __: click.Parameter, text: str) -> list[int]:
    return sorted({click.IntRange(MIN_SIZE)(size) for size in text.split(",")})


def _sections(_: click.Context, __: click.Parameter, text: str) -> list[str]:
    chosen = {click.Choice(list(SECTIONS))(name.strip()) for name in text.split(",")}
    return [name for name in SECTIONS if name in chosen]


def _setting(lab: Lab) -> str:
    version = on_database(lab.postgres.url("postgres"), lambda each: each.fetchval("SHOW server_version"))
    return (
        f"{max(lab.options.sizes):,} datasets, seed {lab.options.seed}. {os.cpu_count()} cores "
        f"({platform.machine()}), Python {platform.python_version()}, Postgres {version.split()[0]}."
    )


def _run(lab: Lab, name: str) -> dict[str, Any]:
    """Prints each row as soon as it is known. A failure ends only this section."""
    rows, error, start = [], None, time.monotonic()
    try:
        for row in SECTIONS[name](lab):
            print(row.markdown, flush=True)
            rows.append(row._asdict() | {"verdict": row.verdict})
    except Exception:
        note(error := traceback.format_exc())
        print(Row(name, "failed").markdown, flush=True)
    seconds = round(time.monotonic() - start, 1)
    note(f"  {name}: {seconds} s")
    return {"section": name, "seconds": seconds, "rows": rows, "error": error}


@click.command(context_settings={"show_default": True})
@click.option(
    "--home",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=platformdirs.user_cache_path("lineage-catalog-benchmark"),
    help="Keeps the loaded databases, and results.jsonl.",
)
@click.option("--sizes", default="10000,100000", callback=_sizes, help="Datasets in each warehouse.")
@click.option(
    "--most-ingested",
    default=100_000,
    type=click.IntRange(MIN_SIZE),
    help="A larger warehouse is made of copies of one of this size.",
)
@click.option("--only", default=",".join(SECTIONS), callback=_sections, help="The sections to run.")
@click.option("--seed", default=1, type=click.IntRange(0))
@click.option("--seconds", default=5.0, type=click.FloatRange(0.1), help="For each comparison of reads.")
@click.option("--events", default=1000, type=click.IntRange(20, 5000), help="In each round of writes.")
@click.option("--stream-mb", default=1000, type=click.IntRange(1), help="The size of the large event file.")
@click.option(
    "--rentgen-python",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python that has Data.Rentgen 0.7.2.",
)
@click.option("--reload", is_flag=True, help="Load the warehouses again, as after a change to the tables.")
def main(only: list[str], **given: Any) -> None:
    """Measure the catalog, and print a Markdown table. Exits with 1 if a section could not be measured."""
    options, failed = Options(**given), False
    if any(size % options.most_ingested for size in options.sizes if size > options.most_ingested):
        raise click.UsageError("a size above --most-ingested must be a multiple of it")
    options.home.mkdir(parents=True, exist_ok=True)
    with embedded_postgres(options.home) as postgres, ExitStack() as cleanup:
        lab = Lab(options, postgres, cleanup)
        # First, so that no load disturbs a measurement, and a load that fails is not tried for each section.
        for size in options.sizes:
            lab.load(size)
        setting = _setting(lab)
        print(f"{setting}\n\n{HEADER}", flush=True)
        for name in only:
            result = _run(lab, name)
            failed |= result["error"] is not None
            with (options.home / "results.jsonl").open("ab") as file:
                file.write(msgspec.json.encode(result | {"setting": setting}) + b"\n")
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
