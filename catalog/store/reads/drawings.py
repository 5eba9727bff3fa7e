"""The neighbourhood of a node, to draw."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from heapq import merge
from typing import Any, NamedTuple

from catalog.store.reads import edges
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.pages import Listing
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds
from catalog.store.reads.traversal import Route, Traversal, Walk
from catalog.store.reads.walks import Node, load_nodes


class Drawing(NamedTuple):
    nodes: list[Node]
    edges: Sequence[edges.EdgeRecord]
    truncated: bool


async def drawings(
    snapshot: Snapshot, centres: Sequence[Node], upstream: int, downstream: int, limit: int
) -> list[Drawing]:
    """The `limit` nodes nearest to each centre, itself included, and every edge between them."""
    at, columns = centres[0].at, isinstance(centres[0], ColumnRecord)
    starts = [centre.id for centre in centres]
    above, below = [
        await Traversal(Route(columns, is_upstream, at, at), depth).reach(snapshot, starts, limit)
        for is_upstream, depth in ((True, upstream), (False, downstream))
    ]
    nearest = [_nearest(*walks, count=limit + 1) for walks in zip(above, below, strict=True)]
    kept = [ids[:limit] for ids in nearest]
    nodes = await load_nodes(snapshot, centres[0], {node for ids in kept for node in ids})
    links = await edges.between(snapshot, _drawn_edges(columns, at), kept)
    return [
        Drawing([nodes[node] for node in ids[:limit]], between, truncated=len(ids) > limit)
        for ids, between in zip(nearest, links, strict=True)
    ]


class Omission(NamedTuple):
    node: Node
    upstream: int
    downstream: int


async def omissions(snapshot: Snapshot, drawn: Sequence[Drawing]) -> list[list[Omission]]:
    """How many neighbours of each node are not in its drawing."""
    centre = drawn[0].nodes[0]
    above, below = (
        Route(isinstance(centre, ColumnRecord), is_upstream, centre.at, centre.at).neighbours
        for is_upstream in (True, False)
    )
    rows = await snapshot.fetch(
        f"""SELECT near.id, (SELECT count(*) FROM ({above}) far), (SELECT count(*) FROM ({below}) far)
        FROM unnest($ids::bigint[]) near(id)""",
        ids=list({node.id for drawing in drawn for node in drawing.nodes}),
        at=centre.at,
        since=centre.at,
    )
    totals = {row[0]: (row[1], row[2]) for row in rows}
    return [list(_omitted(drawing, totals)) for drawing in drawn]


def _omitted(drawing: Drawing, totals: Mapping[int, tuple[int, int]]) -> Iterator[Omission]:
    pairs = [
        (edge.source_id, edge.target_id)
        if isinstance(edge, edges.ColumnEdgeRecord)
        else (edge.source_dataset_id, edge.target_dataset_id)
        for edge in drawing.edges
    ]
    leaving, entering = Counter(source for source, _ in pairs), Counter(target for _, target in pairs)
    for node in drawing.nodes:
        upstream, downstream = totals[node.id]
        yield Omission(node, upstream - entering[node.id], downstream - leaving[node.id])


def _drawn_edges(columns: bool, at: datetime) -> Listing[Any]:
    if columns:
        return edges.column_edges(at, f"column_edges e WHERE e.direct AND {holds('e')}")
    return edges.dataset_edges(at)


def _nearest(above: Walk, below: Walk, count: int) -> list[int]:
    found = {above.start: None}
    for _, node in merge(above.nodes(), below.nodes()):
        if len(found) == count:
            break
        found[node] = None
    return list(found)
