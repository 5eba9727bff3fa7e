"""What a walk answers: pages of nodes, and their paths."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from catalog.model import graphs
from catalog.model.statements import LineageStatus, Status
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.datasets import DatasetRecord, load_datasets, matching_datasets
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.gaps import datasets_of
from catalog.store.reads.pages import Entry, Page
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.traversal import Route, Traversal, Walk

Node = DatasetRecord | ColumnRecord
_LIST_NAME = "walk"
# A filtered page is first looked for among this many nodes for each of its places, then in the whole walk.
_FIRST_LOOK = 20
_SMALLEST_FIRST_LOOK = 1_000
_SOURCES = DatasetFilter(lineage_statuses=[LineageStatus.SOURCE], statuses=list(Status))


@dataclass(slots=True)
class WalkEntry(Entry[Node]):
    distance: int
    walk: Walk


@dataclass
class WalkNodes:
    """Pages the nodes that each parent reaches, by distance and then id."""

    traversal: Traversal
    wanted: DatasetFilter | None = None
    # Keep only roots upstream, or leaves downstream.
    ends_only: bool = False
    _ends: set[int] | None = None
    _checked: set[int] = field(default_factory=set)
    _matching: set[int] = field(default_factory=set)

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _LIST_NAME, (int, int))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Node], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[Node]]:
        beyond = after or (1,)
        walks = await self._far_enough(snapshot, _ids(parents), first + 1, beyond)
        found = [list(islice(self._answer(walk, beyond), first + 1)) for walk in walks]
        nodes = await load_nodes(snapshot, parents[0], {node for each in found for _, node in each[:first]})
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
        starts = _ids(parents)
        if self.wanted is None and not self.ends_only and self.traversal.depth is None:
            return await self.traversal.closure_sizes(snapshot, starts)
        if self.ends_only:
            await self._find_ends(snapshot, starts)
            await self.traversal.finish(snapshot, starts)
        groups = await self.traversal.members(snapshot, starts)
        await self._check(snapshot, groups)
        return [
            sum(node != start and self._keeps(node) for node in nodes)
            for start, nodes in zip(starts, groups, strict=True)
        ]

    async def _far_enough(
        self, snapshot: Snapshot, starts: list[int], count: int, after: tuple[int, ...]
    ) -> list[Walk]:
        if self.ends_only:
            await self._find_ends(snapshot, starts)
        elif self.wanted is None:
            return await self.traversal.reach(snapshot, starts, count, after)
        else:
            look = max(count * _FIRST_LOOK, _SMALLEST_FIRST_LOOK)
            walks = await self.traversal.reach(snapshot, starts, look, after)
            nearest = [[node for _, node in islice(walk.nodes(after), look)] for walk in walks]
            await self._check(snapshot, nearest)
            if all(len(nodes) < look or sum(map(self._keeps, nodes)) >= count for nodes in nearest):
                return walks
        walks = await self.traversal.finish(snapshot, starts)
        await self._check(snapshot, [walk.came_from for walk in walks])
        return walks

    async def _check(self, snapshot: Snapshot, groups: Sequence[Collection[int]]) -> None:
        if self.wanted is None:
            return
        unchecked = set().union(*groups) - self._checked
        if self._ends is not None:
            unchecked &= self._ends
        # With nothing to check the first time, a filter that cannot be used must still be refused.
        if unchecked or not self._checked:
            self._matching |= await matching_datasets(
                snapshot, unchecked, self.wanted, self.traversal.route.at
            )
            self._checked |= unchecked

    async def _find_ends(self, snapshot: Snapshot, starts: list[int]) -> None:
        if self._ends is None:
            route, graph = self.traversal.route, await self.traversal.graph(snapshot, starts)
            fed = [node for node, others in graph.items() if others]
            self._ends = graphs.ends(graph, await _of_record(snapshot, route, fed) if route.upstream else ())

    def _keeps(self, node: int) -> bool:
        return (self._ends is None or node in self._ends) and (self.wanted is None or node in self._matching)

    def _answer(self, walk: Walk, after: tuple[int, ...]) -> Iterator[tuple[int, int]]:
        return (each for each in walk.nodes(after) if self._keeps(each[1]))


async def _of_record(snapshot: Snapshot, route: Route, nodes: list[int]) -> set[int]:
    """Those that are sources of record, or columns of one."""
    holders = await datasets_of(snapshot, nodes) if route.columns else {node: node for node in nodes}
    sources = await matching_datasets(snapshot, set(holders.values()), _SOURCES, route.at)
    return {node for node in nodes if holders[node] in sources}


async def paths(snapshot: Snapshot, entries: Sequence[WalkEntry]) -> list[list[Node]]:
    snapshot.steps.spend(sum(entry.distance for entry in entries))
    found = [entry.walk.path(entry.node.id) for entry in entries]
    nodes = await load_nodes(snapshot, entries[0].node, {node for path in found for node in path})
    return [[nodes[node] for node in path] for path in found]


def _ids(nodes: Sequence[Node]) -> list[int]:
    return [node.id for node in nodes]


async def load_nodes(snapshot: Snapshot, like: Node, ids: Collection[int]) -> Mapping[int, Node]:
    if isinstance(like, ColumnRecord):
        return await load_columns(snapshot, ids, like.at)
    return await load_datasets(snapshot, ids, like.at)
