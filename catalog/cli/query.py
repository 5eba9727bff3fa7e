"""`catalog query`."""

import sys

import click

from catalog.cli.connection import connect
from catalog.cli.parameters import read_text
from catalog.cli.rows import tabulate
from catalog.cli.terminal import print_csv, print_json, print_table, tell
from catalog.model.errors import CatalogError, InvalidRecord
from catalog.sources.json_values import loads

_MAX_QUERY_CHARACTERS = 1_000_000
_TEXT_TYPES = ("String", "ID", "DateTime")


@click.command()
@click.argument("text", required=False)
@click.option("-f", "--file", metavar="FILE", help="Read the query from a file.")
@click.option(
    "--var", "assignments", metavar="NAME=VALUE", multiple=True, help="A variable; lists and objects as JSON."
)
@click.option(
    "--all", "follow", is_flag=True, help="Follow the pages, and fail rather than cut a nested list."
)
@click.option(
    "--format", "output", type=click.Choice(("json", "csv", "table")), default="json", show_default=True
)
def query(
    text: str | None, file: str | None, assignments: tuple[str, ...], follow: bool, output: str
) -> None:
    """Run a GraphQL query and print its data.

    With no TEXT and no file, the query is read from standard input.
    """
    from catalog.cli.paging import Pager  # graphql-core is slow to import

    text = _query_text(text, file)
    variables = _variables(assignments, _declared(text))
    with connect() as connection:
        pager = Pager(connection)
        data, cut = (
            (pager.everything(text, variables), []) if follow else pager.run(text, variables, follow=False)
        )
    if output == "json":
        print_json(data)
    else:
        header, rows = tabulate(data)
        if rows:
            (print_csv if output == "csv" else print_table)(header, rows)
    if cut:
        others = f" and {len(cut) - 1:,} other lists have" if len(cut) > 1 else " has"
        tell(f"warning: {cut[0]}{others} more than is shown. Use --all, or a larger `first` or `limit`.")


def _query_text(text: str | None, file: str | None) -> str:
    if text is not None and file is not None:
        raise click.UsageError("Give the query as TEXT or with -f, not both.")
    if text in (None, "-") and (file or text or not sys.stdin.isatty()):
        text = read_text(file or "-", _MAX_QUERY_CHARACTERS)
    if not text or not text.strip():
        raise click.UsageError("Give a query: as TEXT, with -f FILE, or on standard input.")
    return text


def _declared(text: str) -> dict[str, str]:
    """The type of each of the query's variables."""
    import graphql

    try:
        document = graphql.parse(text)
    except graphql.GraphQLSyntaxError as error:
        at = "".join(f" (line {place.line}, column {place.column})" for place in error.locations or ())
        raise CatalogError(f"{error.message}{at}") from None
    except RecursionError:
        raise CatalogError("The query is nested too deeply.") from None
    operation = graphql.get_operation_ast(document)
    if operation is None:
        raise CatalogError("The document must hold exactly one operation.")
    return {v.variable.name.value: graphql.print_ast(v.type) for v in operation.variable_definitions or ()}


def _variables(assignments: tuple[str, ...], declared: dict[str, str]) -> dict[str, object]:
    variables = {}
    for assignment in assignments:
        name, equals, value = assignment.removeprefix("$").partition("=")
        if not equals:
            raise click.UsageError(f"--var takes NAME=VALUE, not {assignment!r}.")
        if name not in declared:
            raise click.UsageError(f"--var: the query declares no ${name}.")
        variables[name] = _typed(name, value, declared[name])
    return variables


def _typed(name: str, value: str, kind: str) -> object:
    """`007` stays text where the query wants text, and a bare word is an enum's value."""
    is_structure = value.lstrip().startswith(("[", "{"))
    if kind.strip("[]!") in _TEXT_TYPES and not (is_structure and kind.startswith("[")):
        return value
    try:
        return loads(value)
    except InvalidRecord as error:
        if is_structure:
            raise click.UsageError(f"--var {name}: {error}") from None
        return value
