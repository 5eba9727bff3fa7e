"""`python -m benchmarks.dbt`: how the time of `catalog ingest` grows with a dbt project."""

import json
import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click

from benchmarks.client import check
from benchmarks.lab import execute, on_database
from benchmarks.processes import running
from benchmarks.results import HEADER, Row
from benchmarks.warehouse import LAYERS, Table, Warehouse
from catalog.store.embedded import EmbeddedServer, embedded_postgres

PROJECT = "generated"
SMALL, LARGE = 200, 2000

_TRACED = "SELECT count(*) FROM dataset_states WHERE lineage_status = 'TRACED' AND valid_to IS NULL"
# A row's transaction changes whenever its SQL is traced again.
_TRACINGS = "SELECT coalesce(sum(xmin::text::bigint), 0) FROM traces"


class Timing(NamedTuple):
    new: float
    unchanged: float
    traced_again: bool


def _relation(table: Table) -> str:
    return f'"dw"."{table.schema}"."{table.short_name}"'


def _unique_id(table: Table) -> str:
    if table.inputs:
        return f"model.{PROJECT}.{table.schema}__{table.short_name}"
    return f"source.{PROJECT}.{table.schema}.{table.short_name}"


def _sql(table: Table) -> str:
    """In dbt's usual style: a CTE for each input, one that joins them, and `select *`."""
    inputs = table.inputs
    ctes = [f"input_{n} as (\n    select * from {_relation(each)}\n)" for n, each in enumerate(inputs)]
    selected = []
    for place, column in enumerate(table.columns):
        values = [f"input_{n}.{each.columns[place]}" for n, each in enumerate(inputs)]
        value = values[0] if place % 3 else f"coalesce({', '.join(values)}, null)"
        selected.append(f"{value} as {column}")
    joins = "".join(
        f"\n    left join input_{n} on input_{n}.{each.columns[0]} = input_0.{inputs[0].columns[0]}"
        for n, each in enumerate(inputs)
        if n
    )
    columns = ",\n        ".join(selected)
    ctes.append(f"final as (\n    select\n        {columns}\n    from input_0{joins}\n)")
    return "with " + ",\n\n".join(ctes) + "\n\nselect * from final"


def _node(table: Table) -> dict[str, Any]:
    name = _unique_id(table).rpartition(".")[2]
    node = {
        "unique_id": _unique_id(table),
        "package_name": PROJECT,
        "database": "dw",
        "schema": table.schema,
        "name": name,
        "relation_name": _relation(table),
        "description": f"One row for each {table.short_name.replace('_', ' ')}.",
        "tags": list(table.tags),
        "meta": {"owner": table.owner},
    }
    if not table.inputs:
        return node | {
            "resource_type": "source",
            "source_name": table.schema,
            "identifier": name,
            "original_file_path": "models/sources.yml",
        }
    return node | {
        "resource_type": "model",
        "alias": table.short_name,
        "original_file_path": f"models/{name}.sql",
        "language": "sql",
        "config": {"materialized": "table"},
        "raw_code": _sql(table),
        "compiled": True,
        "compiled_code": _sql(table),
        "depends_on": {"nodes": [_unique_id(each) for each in table.inputs]},
    }


def write_manifest(folder: Path, models: int) -> int:
    """With no catalog.json, so every model's columns are learned by tracing. Returns how many models."""
    tables = Warehouse(round(models / (1 - LAYERS["raw"])), 1).tables
    earlier: set[Table] = set()
    for table in tables:
        # dbt allows no cycle.
        table.inputs = [each for each in table.inputs if each in earlier]
        earlier.add(table)
    metadata = {
        "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
        "generated_at": "2026-01-10T00:00:00Z",
        "project_name": PROJECT,
        "adapter_type": "postgres",
    }
    nodes = {_unique_id(table): _node(table) for table in tables if table.inputs}
    sources = {_unique_id(table): _node(table) for table in tables if not table.inputs}
    folder.mkdir()
    (folder / "manifest.json").write_text(
        json.dumps({"metadata": metadata, "nodes": nodes, "sources": sources})
    )
    return len(nodes)


def _ingest(folder: Path, url: str) -> float:
    start = time.perf_counter()
    with running("catalog", "ingest", str(folder), "--strict", CATALOG_DATABASE_URL=url) as process:
        process.communicate()
    check(process.returncode == 0, "`catalog ingest` to succeed with no warning")
    return time.perf_counter() - start


def _measure(postgres: EmbeddedServer, folder: Path, models: int) -> Timing:
    execute(postgres.url("postgres"), "DROP DATABASE IF EXISTS dbt WITH (FORCE)")
    url = postgres.url("dbt")

    def value(sql: str) -> int:
        return int(on_database(url, lambda connection: connection.fetchval(sql)))

    new, tracings = _ingest(folder, url), value(_TRACINGS)
    check(value(_TRACED) == models, f"all {models:,} models to be traced")
    return Timing(new, _ingest(folder, url), value(_TRACINGS) != tracings)


def _on_one_core(postgres: EmbeddedServer, folder: Path, models: int) -> Timing:
    """The command inherits this. Postgres is running already, and keeps every core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return _measure(postgres, folder, models)
    finally:
        os.sched_setaffinity(0, cores)


@click.command()
@click.option("--rounds", default=1, type=click.IntRange(1), help="Times are medians of this many.")
def main(rounds: int) -> None:
    """Ingest two generated projects, and print a Markdown table."""
    with TemporaryDirectory() as home, embedded_postgres(Path(home, "catalog")) as postgres:
        few, many = (
            (Path(home, str(size)), write_manifest(Path(home, str(size)), size)) for size in (SMALL, LARGE)
        )
        runs = [
            (_measure(postgres, *few), _measure(postgres, *many), _on_one_core(postgres, *many))
            for _ in range(rounds)
        ]
    small, large, alone = (median(timing.new for timing in side) for side in zip(*runs, strict=True))
    unchanged = median(timings[1].unchanged for timings in runs)
    again = sum(timing.traced_again for timings in runs for timing in timings)
    work = f"{many[1]:,} models"
    rows = (
        Row(work, f"{large:.1f} s", f"{few[1]:,} models: {small:.1f} s", large / small, at_most=12),
        Row(work, f"{large:.1f} s", f"on one core: {alone:.1f} s", large / alone),
        Row(f"{work}, unchanged", f"{unchanged:.1f} s", f"new: {large:.1f} s", unchanged / large),
        Row("Unchanged ingests that traced any SQL", f"of {3 * rounds}", "", again, "", at_most=0),
    )
    print(HEADER, *(row.markdown for row in rows), sep="\n")


if __name__ == "__main__":
    main()
