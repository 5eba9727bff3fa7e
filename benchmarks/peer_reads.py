"""Lineage reads against Data.Rentgen's. Each answer is checked against the generator before it is timed."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any
from urllib.parse import urlencode

from benchmarks.client import Client, check
from benchmarks.events import runs
from benchmarks.lab import Lab, Site, on_database
from benchmarks.reads import Side
from benchmarks.rentgen import rentgen, rentgen_server
from benchmarks.results import Row, compare, interleave
from benchmarks.warehouse import COLUMNS, TREE_LEVELS, Table

_GRAPH = """query ($ref: String!, $depth: Int!) {
  dataset(ref: $ref) {
    lineage(upstream: 0, downstream: $depth) {
      nodes { id namespace name } edges { source { id } target { id } %s }
    }
  }
}"""
_COLUMN_EDGES = "columnEdges { nodes { source { name } target { name } subtype } }"


def _ours(site: Site, tables: list[Table], depth: int, with_columns: bool) -> Side:
    query, variables = (
        _GRAPH % (_COLUMN_EDGES if with_columns else ""),
        {"ref": tables[0].urn, "depth": depth},
    )
    graph = site.client.query(query, **variables)["lineage"]
    column_edges = sum(len(edge["columnEdges"]["nodes"]) for edge in graph["edges"]) if with_columns else None
    _check(tables, [node["name"] for node in graph["nodes"]], len(graph["edges"]), column_edges)
    return lambda _: site.client.timed(query, **variables)


def _theirs(
    client: Client, asked: dict[str, Any], tables: list[Table], depth: int, with_columns: bool
) -> Side:
    path = "/v1/datasets/lineage?" + urlencode(
        asked | {"depth": depth, "include_column_lineage": with_columns}
    )
    graph = client.get(path)
    names = [node["name"] for node in graph["nodes"]["datasets"].values()]
    direct = graph["relations"]["direct_column_lineage"]
    column_edges = (
        sum(len(each) for edge in direct for each in edge["fields"].values()) if with_columns else None
    )
    _check(tables, names, len(graph["relations"]["inputs"]), column_edges)

    def timed(_: int) -> float:
        client.get(path)
        return client.seconds

    return timed


def _check(tables: list[Table], names: list[str], edges: int, column_edges: int | None) -> None:
    check(sorted(names) == sorted(table.name for table in tables), "the tables of the tree")
    check(edges == len(tables) - 1, f"{len(tables) - 1} edges, not {edges}")
    check(column_edges in (None, edges * COLUMNS), f"{edges * COLUMNS} column edges, not {column_edges}")


def lineage(lab: Lab) -> Iterator[Row]:
    site, python = lab.largest, lab.options.rentgen_python
    if python is None:
        yield Row("A lineage graph", "", "Data.Rentgen: skipped, since `--rentgen-python` was not given")
        return
    top = site.warehouse.tree
    distances = {top.name: 0} | site.distances(top)
    tree = [site.warehouse.by_name[name] for name in distances]
    with rentgen(lab, python) as peer, rentgen_server(peer, python) as client:
        peer.feed(list(runs(tree[1:], site.end)))
        sql = "SELECT id FROM dataset WHERE name = $1"
        asked = {
            "start_node_id": on_database(peer.url, lambda connection: connection.fetchval(sql, top.name)),
            "since": (site.end - timedelta(days=1)).isoformat(),
            "direction": "DOWNSTREAM",
            "granularity": "DATASET",
        }
        for depth in (1, len(TREE_LEVELS)):
            tables = [table for table in tree if distances[table.name] <= depth]
            for with_columns in (False, True):
                makers = (partial(_ours, site), partial(_theirs, client, asked))
                ours, theirs = interleave(
                    [make(tables, depth, with_columns) for make in makers], lab.options.seconds
                )
                work = f"A graph of {len(tables)} datasets{', with column edges' if with_columns else ''}"
                yield compare(work, ours, "Data.Rentgen", theirs, 1)
