"""`catalog ingest`."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import click

from catalog.cli.connection import connect
from catalog.cli.ingest_report import Report
from catalog.cli.parameters import dialect_option, text_or_json, to_name, to_time
from catalog.cli.sending import send
from catalog.model.names import Place
from catalog.model.namespaces import DEFAULT_NAMESPACE, normalise_namespace
from catalog.model.records import Item
from catalog.model.secrets import redact_name
from catalog.sources.files import read_paths
from catalog.sources.options import Options
from catalog.sources.registry import SOURCES

_URL = re.compile(r"([a-z][a-z0-9+.:-]+)://", re.IGNORECASE)


def _to_paths(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[Path]:
    for text in given:
        if url := _URL.match(text):
            raise click.UsageError(f"No source reads {url[1]}:// URLs. Give a file or a folder.")
        if not text:
            raise click.UsageError("A path is blank. Write . for the current folder.")
    return [Path(text) for text in given]


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, callback=_to_paths)
@click.option("--namespace", callback=to_name, help="For names that have none, such as postgres://db:5432.")
@click.option("--database", callback=to_name, help="For table names that have none.")
@click.option("--default-schema", callback=to_name, help="For table names that have none.")
@dialect_option
@click.option("--source", type=click.Choice(tuple(SOURCES)), help="Read every file as this kind.")
@click.option("--origin", callback=to_name, help="A lasting name for where these files come from.")
@click.option("--at", metavar="TIME", callback=to_time, help="The time of whatever has none of its own.")
@click.option("--allow-removals", is_flag=True, help="Apply a version that is empty or sharply smaller.")
@click.option("--strict", is_flag=True, help="Exit with 1 after a warning, such as SQL that was not traced.")
@click.option("--dry-run", is_flag=True, help="Read and check, with no database.")
@text_or_json
def ingest(
    paths: list[Path],
    namespace: str | None,
    database: str | None,
    default_schema: str | None,
    dialect: str | None,
    source: str | None,
    origin: str | None,
    at: datetime | None,
    allow_removals: bool,
    strict: bool,
    dry_run: bool,
    output: str,
) -> None:
    """Read files and folders into the catalog.

    Inventories, SQL, run records, OpenLineage events and simple events are told apart by their content.
    """
    where = Place(normalise_namespace(namespace or DEFAULT_NAMESPACE), database, default_schema)
    options = Options(where, origin and redact_name(origin), at, dialect, source, allow_removals)
    report = Report(as_json=output == "json")
    items = report.watch(read_paths(paths, options, report.start_file))
    if dry_run:
        _rehearse(items, report)
    else:
        with connect() as connection:
            for receipt in send(connection, items):
                report.add(receipt)
        report.finish()
    if report.refused or (strict and report.warned):
        raise click.exceptions.Exit(1)


def _rehearse(items: Iterator[Item], report: Report) -> None:
    from catalog.cli.dry_run import DryRun  # sqlglot is slow to import

    rehearsal = DryRun(keep=report.as_json)
    for problem in rehearsal.problems(items):
        report.add_problem(problem)
    report.finish_dry_run(rehearsal.read)
