"""`catalog impact`."""

from datetime import datetime
from typing import Any

import click

from catalog.cli.connection import connect
from catalog.cli.impact_report import omitted, print_report, print_rows, simplified
from catalog.cli.lineage import unknown_ref
from catalog.cli.parameters import change_option, to_time
from catalog.cli.terminal import print_json

_HIT = """effect distance path {
  edge { source { urn name } target { urn name } evidence }
  columnEdge { source { urn name } target { urn name } kind subtype evidence }
}"""
IMPACT = f"""
query ($ref: String!, $change: ImpactChange!, $asOf: DateTime, $first: Int!, $columns: Boolean!) {{
  impact(ref: $ref, change: $change, asOf: $asOf) {{
    change summary breaking
    dataset {{ urn name }}
    column {{ urn name }}
    counts {{ entityKind kind certain possible }}
    datasets(first: $first) {{ totalCount nodes {{ {_HIT} dataset {{ urn name kind owners {{ name }} }} }} }}
    jobs(first: $first) {{ totalCount nodes {{ {_HIT} job {{ urn name owners {{ name }} }} }} }}
    columns(first: $first) @include(if: $columns) {{
      totalCount nodes {{ {_HIT} column {{ urn name dataset {{ name owners {{ name }} }} }} }}
    }}
    owners(first: $first) {{
      totalCount nodes {{ breaking certain possible owner {{ name email contacts {{ channel address }} }} }}
    }}
    gaps(first: $first) {{ totalCount nodes {{ urn name lineageStatus }} }}
    mentions(first: $first) {{ totalCount nodes {{ origin file line parsed job {{ urn name }} }} }}
    readers(first: $first) {{ totalCount nodes {{ user count lastReadAt }} }}
  }}
}}
"""
_SHOWN = 20
_LARGEST_PAGE = 1_000


@click.command()
@click.argument("ref")
@change_option
@click.option("--as-of", metavar="TIME", callback=to_time, help="What it would have affected then.")
@click.option(
    "--limit",
    type=click.IntRange(1, _LARGEST_PAGE),
    help=f"The most to show of each list. By default {_SHOWN} as text, and all as json or csv.",
)
@click.option("--no-columns", is_flag=True, help="Count the affected columns, but do not list them.")
@click.option(
    "--format",
    "output",
    type=click.Choice(("text", "json", "csv")),
    default="text",
    help="json is for scripts, csv for spreadsheets.",
)
def impact(
    ref: str, change: str, as_of: datetime | None, limit: int | None, no_columns: bool, output: str
) -> None:
    """Show what a change to a column or dataset would affect, and whom to tell.

    REF is a URN, an alias, or the end of a name: daily_sales, daily_sales.country.
    """
    limit = limit or (_SHOWN if output == "text" else None)
    variables: dict[str, Any] = {"ref": ref, "change": change.upper(), "asOf": as_of}
    variables |= {"first": limit or _LARGEST_PAGE, "columns": not no_columns}
    with connect() as connection:
        found = connection.query(IMPACT, variables)["impact"]
        if found is None:
            raise unknown_ref(connection, ref, as_of)
        if not limit and any(omitted(found).values()):
            from catalog.cli.paging import Pager  # graphql-core is slow to import

            found = Pager(connection).everything(IMPACT, variables)["impact"]
    {"text": print_report, "json": print_json, "csv": print_rows}[output](simplified(found))
