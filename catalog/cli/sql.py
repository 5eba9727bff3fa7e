"""`catalog sql`."""

from pathlib import Path
from typing import Any

import click

from catalog.cli.parameters import dialect_option, read_text, text_or_json
from catalog.cli.settings import Setting
from catalog.cli.terminal import print_json, say, tell
from catalog.sources.schema_files import read_schemas


@click.command()
@click.argument("file")
@dialect_option
@click.option(
    "--schema",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="The columns of the tables it reads: an inventory, or a mapping from tables to columns.",
)
@click.option("--strict", is_flag=True, help="Exit with 1 if something could not be traced.")
@text_or_json
def sql(file: str, dialect: str | None, schema: Path | None, strict: bool, output: str) -> None:
    """Show the lineage of a SQL file, with no database.

    FILE may be - for standard input.
    """
    from catalog.sql import trace  # sqlglot is slow to import
    from catalog.sql.limits import MAX_CHARACTERS

    tables = read_schemas(schema, lambda message: tell(f"warning: {message}")) if schema else None
    masking = Setting.CATALOG_MASKING_FUNCTIONS.words()
    result = trace(read_text(file, MAX_CHARACTERS), dialect, tables, masking_functions=masking).to_dict()
    for problem in result["problems"]:
        tell(f"warning: {file}, line {problem['line']}: {problem['message']}")
    if output == "json":
        print_json(result)
    else:
        _print_edges(result)
    if strict and result["problems"]:
        raise click.exceptions.Exit(1)


def _print_edges(result: dict[str, list[dict[str, Any]]]) -> None:
    sources: dict[str, list[str]] = {}
    lines: dict[str, list[str]] = {}
    for edge in result["tables"]:
        sources.setdefault(edge["target"], []).append(edge["source"])
    for edge in result["columns"]:
        lines.setdefault(edge["target_table"], []).append(_column_line(edge))
    for target in {**sources, **lines}:
        say(f"{target} <- {', '.join(sources.get(target, ()))}")
        for line in lines.get(target, ()):
            say(f"  {line}")
    if not sources and not lines:
        say("No lineage: nothing here fills a table or a view from another.")


def _column_line(edge: dict[str, Any]) -> str:
    target = (edge["target"] or "(all rows)").removeprefix(f"{edge['target_table']}.")
    how = (edge["subtype"] or edge["kind"]).lower().replace("_", " ")
    if edge["expression"] and edge["subtype"] != "IDENTITY":
        how += f": {' '.join(edge['expression'].split())}"
    return f"{target} <- {edge['source']}  [{how}]"
