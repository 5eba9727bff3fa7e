"""`catalog lineage`."""

from collections import Counter
from datetime import datetime
from typing import Any

import click

from catalog.cli.connection import Connection, connect
from catalog.cli.emptiness import EMPTY, is_empty
from catalog.cli.parameters import text_or_json, to_time
from catalog.cli.terminal import print_json, say
from catalog.cli.tree import draw
from catalog.client import LineageClientError
from catalog.model.errors import CatalogError

Data = dict[str, Any]

_FIELDS = {"dataset": "urn name status", "column": "urn name exists dataset { urn name status }"}
_FIND = "query ($ref: String!, $asOf: DateTime) {{ {kind}(ref: $ref, asOf: $asOf) {{ {fields} }} }}"
_WALK = """
query ($ref: String!, $asOf: DateTime, $depth: Int) {{
  {kind}(ref: $ref, asOf: $asOf) {{
    {direction}(depth: $depth) {{
      lineageEdges(first: 1000) {{ nodes {{ source {{ {fields} }} target {{ {fields} }} evidence }} }}
      gaps {{ urn name lineageStatus }}
    }}
  }}
}}
"""
_NEAREST = (
    "query ($ref: String!) { search(query: $ref, kinds: [DATASET, COLUMN], first: 5) { nodes { urn } } }"
)
_JOB = """query ($ref: String!, $asOf: DateTime) {
  job(ref: $ref, asOf: $asOf) { inputs(first: 10) { nodes { urn } } outputs(first: 10) { nodes { urn } } }
}"""
_GAPS = {
    "PARTIAL": "only partly traced",
    "TABLE_LEVEL": "its columns are not traced",
    "UNKNOWN": "nothing says where it comes from",
}


@click.command()
@click.argument("ref")
@click.option("--upstream", is_flag=True, help="Only where it comes from.")
@click.option("--downstream", is_flag=True, help="Only where it goes.")
@click.option("--depth", type=click.IntRange(1, 1_000_000), help="The most steps to follow. By default, all.")
@click.option("--as-of", metavar="TIME", callback=to_time, help="The lineage as it was then.")
@text_or_json
def lineage(
    ref: str, upstream: bool, downstream: bool, depth: int | None, as_of: datetime | None, output: str
) -> None:
    """Show what feeds a dataset or column, and what it feeds.

    REF is a URN, an alias, or the end of a name: daily_sales, daily_sales.country.
    """
    asked = {"upstream": upstream, "downstream": downstream}
    with connect() as connection:
        kind, root = find_ref(connection, ref, as_of)
        variables = {"ref": root["urn"], "asOf": as_of, "depth": depth}
        walks = _walks(connection, kind, [way for way in asked if asked[way]] or list(asked), variables)
    if output == "json":
        print_json({"urn": root["urn"], **{direction: _summary(walk) for direction, walk in walks.items()}})
        return
    say(f"{_name(root)}{_status(root)}  {root['urn']}")
    for direction, walk in walks.items():
        say()
        _print_walk(root, direction, walk, depth)


def find_ref(connection: Connection, ref: str, as_of: datetime | None) -> tuple[str, Data]:
    for kind, fields in _FIELDS.items():
        if found := connection.query(_FIND.format(kind=kind, fields=fields), {"ref": ref, "asOf": as_of})[
            kind
        ]:
            return kind, found
    raise unknown_ref(connection, ref, as_of)


def unknown_ref(connection: Connection, ref: str, as_of: datetime | None) -> CatalogError:
    words = ref.split(":", 3)[-1][-200:] if ref.startswith("urn:") else ref[-200:]
    nearest = connection.query(_NEAREST, {"ref": words})["search"]["nodes"] if words.strip() else []
    when = f" as of {as_of.isoformat()}" if as_of else ""
    message = f"No dataset or column is named {ref!r}{when}."
    if nearest:
        return CatalogError(f"{message} The nearest names:{_listed(nearest)}")
    if job := _job(connection, ref, as_of):
        written = job["outputs"]["nodes"]
        what = f"writes:{_listed(written)}" if written else f"reads:{_listed(job['inputs']['nodes'])}"
        return CatalogError(f"{message} It is a job, which {what}")
    return CatalogError(f"{message} {EMPTY}" if is_empty(connection) else message)


def _listed(nodes: list[Data]) -> str:
    return "".join(f"\n  {node['urn']}" for node in nodes)


def _job(connection: Connection, ref: str, as_of: datetime | None) -> Data | None:
    """The one job of that name, if it touches any dataset."""
    try:
        job: Data | None = connection.query(_JOB, {"ref": ref, "asOf": as_of})["job"]
    except LineageClientError as error:
        if "AMBIGUOUS_REF" not in error.codes:
            raise
        return None
    return job if job and (job["outputs"]["nodes"] or job["inputs"]["nodes"]) else None


def gap_message(gap: Data) -> str:
    return _GAPS.get(gap["lineageStatus"], "no column edge says what it reads")


def _walks(connection: Connection, kind: str, directions: list[str], variables: Data) -> dict[str, Data]:
    from catalog.cli.paging import Pager  # graphql-core is slow to import

    pager = Pager(connection)
    return {
        way: pager.everything(_WALK.format(kind=kind, direction=way, fields=_FIELDS[kind]), variables)[kind][
            way
        ]
        for way in directions
    }


def _edges(walk: Data) -> list[Data]:
    return [edge for edge in walk["lineageEdges"]["nodes"] if edge["target"]]


def _summary(walk: Data) -> Data:
    edges = [
        {"source": edge["source"]["urn"], "target": edge["target"]["urn"], "evidence": edge["evidence"]}
        for edge in _edges(walk)
    ]
    return {"edges": edges, "gaps": walk["gaps"]}


def _name(node: Data) -> str:
    return f"{node['dataset']['name']}.{node['name']}" if "dataset" in node else str(node["name"])


def _status(node: Data) -> str:
    if not node.get("exists", True):
        return "  (no such column)"
    status = node.get("dataset", node)["status"]
    return "" if status == "ACTIVE" else f"  ({status.lower()})"


def _print_walk(root: Data, direction: str, walk: Data, depth: int | None) -> None:
    near, far = ("target", "source") if direction == "upstream" else ("source", "target")
    nodes, children = {root["urn"]: root}, dict[str, list[str]]()
    for edge in sorted(_edges(walk), key=lambda edge: (_name(edge[far]).lower(), edge[far]["urn"])):
        nodes[edge[far]["urn"]] = edge[far]
        children.setdefault(edge[near]["urn"], []).append(edge[far]["urn"])
    gaps = {gap["urn"]: gap_message(gap) for gap in walk["gaps"]}
    names = Counter(map(_name, nodes.values()))
    labels = {}
    for urn, node in nodes.items():
        gap = gaps.get(node.get("dataset", node)["urn"])
        labels[urn] = (
            (urn if names[_name(node)] > 1 else _name(node))
            + _status(node)
            + (f"  [gap: {gap}]" if gap else "")
        )
    say(
        direction.capitalize()
        + (f", to depth {depth}" if depth else "")
        + ("" if children else ": none known")
    )
    for line in draw(root["urn"], children, labels):
        say(line)
    drawn = {nodes[urn].get("dataset", nodes[urn])["urn"] for urns in children.values() for urn in urns}
    for gap in walk["gaps"]:
        if gap["urn"] not in drawn:
            say(f"Gap at {gap['name']}: {gaps[gap['urn']]}")
