"""What a walk answers: pages of nodes, their paths, its edges, and a graph to draw."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from heapq import merge
from itertools import islice
from typing import Any, NamedTuple

from catalog.store.reads import edges
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.datasets import DatasetRecord, load_datasets, matching_datasets
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.pages import Entry, Listing, Page
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, holds
from catalog.store.reads.traversal import Route, Traversal, Walk

Node = DatasetRecord | ColumnRecord
_LIST_NAME = "walk"


@dataclass(slots=True)
class WalkEntry(Entry[Node]):
    distance: int
    walk: Walk


@dataclass
class WalkNodes:
    """Pages the nodes that each parent reaches, by distance and then id."""

    traversal: Traversal
    wanted: DatasetFilter | None = None
    _matching: set[int] | None = None

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _LIST_NAME, (int, int))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Node], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[Node]]:
        beyond = after or (1,)
        if self.wanted is None:
            walks = await self.traversal.reach(snapshot, _ids(parents), first + 1, beyond)
        else:
            walks = await self._finish(snapshot, parents)
        found = [list(islice(self._answer(walk, beyond), first + 1)) for walk in walks]
        nodes = await _load(snapshot, parents[0], {node for each in found for _, node in each[:first]})
        return [
            Page(
                [
                    WalkEntry(nodes[id_], (_LIST_NAME, distance, id_), distance, walk)
                    for distance, id_ in each[:first]
                ],
                has_next_page=len(each) > first,
                has_previous_page=after is not None,
            )
            for walk, each in zip(walks, found, strict=True)
        ]

    async def counts(self, snapshot: Snapshot, parents: Sequence[Node]) -> list[int]:
        if self.wanted is None and self.traversal.depth is None:
            return await self.traversal.closure_sizes(snapshot, _ids(parents))
        return [sum(1 for _ in self._answer(walk)) for walk in await self._finish(snapshot, parents)]

    async def _finish(self, snapshot: Snapshot, parents: Sequence[Node]) -> list[Walk]:
        walks = await self.traversal.finish(snapshot, _ids(parents))
        if self.wanted is not None and self._matching is None:
            reached = {node for walk in walks for node in walk.came_from}
            self._matching = await matching_datasets(snapshot, reached, self.wanted, parents[0].at)
        return walks

    def _answer(self, walk: Walk, after: tuple[int, ...] = (1,)) -> Iterator[tuple[int, int]]:
        return (each for each in walk.nodes(after) if self._matching is None or each[1] in self._matching)


async def paths(snapshot: Snapshot, entries: Sequence[WalkEntry]) -> list[list[Node]]:
    snapshot.steps.spend(sum(entry.distance for entry in entries))
    found = [entry.walk.path(entry.node.id) for entry in entries]
    nodes = await _load(snapshot, entries[0].node, {node for path in found for node in path})
    return [[nodes[node] for node in path] for path in found]


class _Expanded(NamedTuple):
    # An array literal, since Postgres has no arrays of arrays of unequal length.
    ids: str


class WalkEdges:
    """Pages the edges that each parent's walk follows."""

    def __init__(self, traversal: Traversal) -> None:
        self._traversal = traversal
        route = traversal.route
        source = f"""(
            SELECT DISTINCT e.* FROM unnest(parent.ids::bigint[]) near(id), LATERAL ({route.edges} OFFSET 0) e
        ) e WHERE true"""
        listing: Listing[Any] = (edges.column_edges if route.columns else edges.dataset_edges)(
            route.at, source
        )
        self._listing = replace(listing, parameters=Parameters(since=route.since), parent_attributes=("ids",))

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return self._listing.read_cursor(cursor)

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Node], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[edges.EdgeRecord]]:
        return await self._listing.pages(snapshot, await self._expanded(snapshot, parents), first, after)

    async def counts(self, snapshot: Snapshot, parents: Sequence[Node]) -> list[int]:
        return await self._listing.counts(snapshot, await self._expanded(snapshot, parents))

    async def _expanded(self, snapshot: Snapshot, parents: Sequence[Node]) -> list[_Expanded]:
        walks = await self._traversal.finish(snapshot, _ids(parents))
        snapshot.steps.spend(sum(walk.size for walk in walks))
        return [_Expanded(f"{{{','.join(map(str, walk.expanded()))}}}") for walk in walks]


class Drawing(NamedTuple):
    nodes: list[Node]
    edges: Sequence[edges.EdgeRecord]
    truncated: bool


async def drawings(
    snapshot: Snapshot, centres: Sequence[Node], upstream: int, downstream: int, limit: int
) -> list[Drawing]:
    """The `limit` nodes nearest to each centre, itself included, and every edge between them."""
    at, columns = centres[0].at, isinstance(centres[0], ColumnRecord)
    above, below = [
        await Traversal(Route(columns, is_upstream, at, at), depth).reach(snapshot, _ids(centres), limit)
        for is_upstream, depth in ((True, upstream), (False, downstream))
    ]
    nearest = [_nearest(*walks, count=limit + 1) for walks in zip(above, below, strict=True)]
    kept = [ids[:limit] for ids in nearest]
    nodes = await _load(snapshot, centres[0], {node for ids in kept for node in ids})
    links = await edges.between(snapshot, _drawn_edges(columns, at), kept)
    return [
        Drawing([nodes[node] for node in ids[:limit]], between, truncated=len(ids) > limit)
        for ids, between in zip(nearest, links, strict=True)
    ]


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


def _ids(nodes: Sequence[Node]) -> list[int]:
    return [node.id for node in nodes]


async def _load(snapshot: Snapshot, like: Node, ids: Collection[int]) -> Mapping[int, Node]:
    if isinstance(like, ColumnRecord):
        return await load_columns(snapshot, ids, like.at)
    return await load_datasets(snapshot, ids, like.at)
