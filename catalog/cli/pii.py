"""`catalog pii`."""

from datetime import datetime

import click

from catalog.cli import erasure, personal_data
from catalog.cli.connection import Connection, connect
from catalog.cli.documents import print_document
from catalog.cli.emptiness import tell_if_empty
from catalog.cli.lineage import unknown_ref
from catalog.cli.parameters import since_time, to_name, to_names, to_time
from catalog.cli.terminal import print_json
from catalog.model.errors import CatalogError
from catalog.model.statements import Status
from catalog.model.times import now

_FIND = "query ($ref: String!, $asOf: DateTime) {{ found: {}(ref: $ref, asOf: $asOf) {{ urn name }} }}"
_ANY = """query ($filter: DatasetFilter, $asOf: DateTime) {
  datasets(filter: $filter, asOf: $asOf, first: 1) { nodes { urn } }
}"""
_LIMITS = {"namespaces": "in the namespace", "owners": "owned by", "tags": "that are themselves tagged"}


@click.command()
@click.argument("ref", required=False, callback=to_name)
@click.option(
    "--namespace", "namespaces", metavar="NAME", multiple=True, callback=to_names, help="Only these."
)
@click.option("--owner", "owners", metavar="NAME", multiple=True, callback=to_names, help="Only theirs.")
@click.option("--unowned", is_flag=True, help="Only datasets that nobody owns.")
@click.option(
    "--tag",
    "tags",
    metavar="NAME",
    multiple=True,
    callback=to_names,
    help="Only datasets that have it themselves.",
)
@click.option(
    "--erasure-plan",
    "erase",
    metavar="REF",
    callback=to_name,
    help="Plan the erasure of a column. Deletes nothing.",
)
@click.option("--as-of", metavar="TIME", callback=to_time, help="As things stood then.")
@click.option(
    "--since",
    "start",
    metavar="TIME",
    help="Every place that had it, and every read, from then on or for this long: 90d.",
)
@click.option(
    "--format",
    "output",
    type=click.Choice(("text", "csv", "json", "markdown")),
    default="text",
    help="csv and json have URNs and full paths.",
)
def pii(
    ref: str | None,
    unowned: bool,
    erase: str | None,
    as_of: datetime | None,
    start: str | None,
    output: str,
    **named: tuple[str, ...],
) -> None:
    """Show where personal data is, who owns it and who read it.

    With the REF of a dataset or column, only there and downstream.
    """
    from catalog.cli.paging import Pager  # graphql-core is slow to import

    since = since_time(start, as_of)
    wanted = {key: list(names) for key, names in named.items() if names}
    if erase and since:
        raise click.UsageError("--since does not go with --erasure-plan: a plan covers all of the past.")
    if erase and (ref or wanted or unowned):
        raise click.UsageError("--erasure-plan takes no other REF or filter: a plan must list every place.")
    if unowned and "owners" in wanted:
        raise click.UsageError("--unowned does not go with --owner.")
    made = now().replace(microsecond=0)
    variables: dict[str, object]
    with connect() as connection:
        if erase:
            query, variables = erasure.QUERY, {"column": _column_urn(connection, erase, as_of), "asOf": as_of}
        else:
            _require_matches(connection, ref, wanted, as_of)
            filter_ = {**wanted, "hasOwner": False if unowned else None}
            query, variables = (
                personal_data.QUERY,
                {"asOf": as_of, "since": since, "filter": filter_, "ref": ref},
            )
        [answer] = Pager(connection).everything(query, variables).values()
        tell_if_empty(connection)
    if erase:
        document = erasure.document(answer, as_of or made)
    else:
        document = personal_data.document(answer, as_of or made, since, _limits(ref, wanted, unowned), output)
    if output == "json":
        lists = {
            key: value.get("nodes", value) if isinstance(value, dict) else value
            for key, value in answer.items()
        }
        period = {"asOf": (as_of or made).isoformat()} | ({"since": since.isoformat()} if since else {})
        print_json(period | lists | {"notes": document.notes})
    else:
        print_document(document, output)


def _limits(ref: str | None, wanted: dict[str, list[str]], unowned: bool) -> str:
    limits = [f"{_LIMITS[key]} {' or '.join(names)}" for key, names in wanted.items()]
    limits += ["that nobody owns"] if unowned else []
    limits += [f"at or downstream of {ref}"] if ref else []
    return ", and ".join(limits)


def _require_matches(
    connection: Connection, ref: str | None, wanted: dict[str, list[str]], as_of: datetime | None
) -> None:
    """A misspelt name would give an empty report, which reads as a clean one."""
    for key, names in wanted.items():
        for name in names:
            filter_ = {key: [name], "statuses": list(Status)}
            if not connection.query(_ANY, {"filter": filter_, "asOf": as_of})["datasets"]["nodes"]:
                raise CatalogError(f"--{key[:-1]}: there are no datasets {_LIMITS[key]} {name!r}.")
    variables = {"ref": ref, "asOf": as_of}
    if ref and not any(
        connection.query(_FIND.format(kind), variables)["found"] for kind in ("dataset", "column")
    ):
        raise unknown_ref(connection, ref, as_of)


def _column_urn(connection: Connection, ref: str, as_of: datetime | None) -> str:
    variables = {"ref": ref, "asOf": as_of}
    if column := connection.query(_FIND.format("column"), variables)["found"]:
        return str(column["urn"])
    if dataset := connection.query(_FIND.format("dataset"), variables)["found"]:
        raise CatalogError(f"{ref!r} is a dataset. Name one of its columns, as in {dataset['name']}.COLUMN.")
    raise unknown_ref(connection, ref, as_of)
