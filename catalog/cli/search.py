"""`catalog search`."""

import click

from catalog.cli.connection import connect
from catalog.cli.emptiness import tell_if_empty
from catalog.cli.parameters import text_or_json
from catalog.cli.terminal import print_json, print_table, tell

_KINDS = ("dataset", "column", "job", "owner", "tag", "glossary_term")
SEARCH = """
query ($text: String!, $kinds: [EntityKind!], $first: Int!) {
  search(query: $text, kinds: $kinds, first: $first) { totalCount truncated nodes { kind name urn score } }
}
"""


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option(
    "--kind", "kinds", type=click.Choice(_KINDS, case_sensitive=False), multiple=True, help="Only these."
)
@click.option(
    "--limit", default=20, show_default=True, type=click.IntRange(1, 1000), help="The most to show."
)
@text_or_json
def search(words: tuple[str, ...], kinds: tuple[str, ...], limit: int, output: str) -> None:
    """Find datasets, columns, jobs, owners, tags and terms.

    The best match comes first, and typing slips are forgiven.
    """
    variables = {"text": " ".join(words), "kinds": [kind.upper() for kind in kinds] or None, "first": limit}
    with connect() as connection:
        found = connection.query(SEARCH, variables)["search"]
        if not found["nodes"]:
            tell_if_empty(connection)
    hits = found["nodes"]
    is_cut = found["totalCount"] > len(hits) or found["truncated"]
    if output == "json":
        print_json({"hits": hits, "truncated": is_cut})
    elif hits:
        print_table(("name", "kind", "urn"), [(hit["name"], hit["kind"].lower(), hit["urn"]) for hit in hits])
    if not hits:
        tell("Nothing matches.")
    elif is_cut:
        total = f"{'more than ' if found['truncated'] else ''}{found['totalCount']:,}"
        tell(f"These are the best {len(hits):,} of {total} matches. Use --limit, or more words.")
