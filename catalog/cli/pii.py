"""`catalog pii`."""

from datetime import datetime

import click

from catalog.cli import erasure, personal_data
from catalog.cli.connection import Connection, connect
from catalog.cli.documents import print_document
from catalog.cli.lineage import unknown_ref
from catalog.cli.parameters import to_name, to_time
from catalog.cli.terminal import print_json
from catalog.model.errors import CatalogError

_FIND = "query ($ref: String!, $asOf: DateTime) {{ found: {}(ref: $ref, asOf: $asOf) {{ urn name }} }}"


@click.command()
@click.option(
    "--erase", metavar="REF", callback=to_name, help="Plan the erasure of a column. Deletes nothing."
)
@click.option("--as-of", metavar="TIME", callback=to_time, help="As things stood then.")
@click.option(
    "--since", metavar="TIME", callback=to_time, help="Every place that had it from then on, and reads since."
)
@click.option(
    "--format",
    "output",
    type=click.Choice(("text", "csv", "json", "markdown")),
    default="text",
    help="csv and json have URNs and full paths.",
)
def pii(erase: str | None, as_of: datetime | None, since: datetime | None, output: str) -> None:
    """Show where personal data is, who owns it and who read it."""
    from catalog.cli.paging import Pager  # graphql-core is slow to import

    if erase and since:
        raise click.UsageError("--since does not go with --erase: a plan covers all of the past.")
    with connect() as connection:
        if erase:
            query, variables = erasure.QUERY, {"column": _column_urn(connection, erase, as_of), "asOf": as_of}
        else:
            query, variables = personal_data.QUERY, {"asOf": as_of, "since": since}
        [answer] = Pager(connection).everything(query, variables).values()
    if output == "json":
        print_json(
            {
                key: value.get("nodes", value) if isinstance(value, dict) else value
                for key, value in answer.items()
            }
        )
    elif erase:
        print_document(erasure.document(answer, as_of), output)
    else:
        print_document(personal_data.document(answer, as_of, since), output)


def _column_urn(connection: Connection, ref: str, as_of: datetime | None) -> str:
    variables = {"ref": ref, "asOf": as_of}
    if column := connection.query(_FIND.format("column"), variables)["found"]:
        return str(column["urn"])
    if dataset := connection.query(_FIND.format("dataset"), variables)["found"]:
        raise CatalogError(f"{ref!r} is a dataset. Name one of its columns, as in {dataset['name']}.COLUMN.")
    raise unknown_ref(connection, ref, as_of)
