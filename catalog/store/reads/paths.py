"""How one dataset or column reaches another."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from catalog.model import graphs
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.edges import EdgeRecord
from catalog.store.reads.gaps import gaps_among
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.traversal import Route, Traversal
from catalog.store.reads.walk_edges import edges_followed
from catalog.store.reads.walks import Node


class Nodes(NamedTuple):
    datasets: list[DatasetRecord]
    columns: list[ColumnRecord]


class Path(NamedTuple):
    length: int
    datasets: list[DatasetRecord]
    columns: list[ColumnRecord]


@dataclass
class Paths:
    route: Route
    source: int
    target: int
    shortest: list[list[int]]
    truncated: bool
    # What lies between the two, nearest to the source first.
    between: list[int]
    # What feeds the target other than by way of the source. A missing path would join one of these.
    feeding: set[int]
    _nodes: Nodes | None = None

    async def paths(self, snapshot: Snapshot) -> list[Path]:
        loaded = await self._load(snapshot, self.shortest)
        return [Path(len(ids) - 1, *nodes) for ids, nodes in zip(self.shortest, loaded, strict=True)]

    async def nodes(self, snapshot: Snapshot) -> Nodes:
        if self._nodes is None:
            [(datasets, columns)] = await self._load(snapshot, [self.between])
            self._nodes = Nodes(list({each.id: each for each in datasets}.values()), columns)
        return self._nodes

    async def edges(self, snapshot: Snapshot) -> list[EdgeRecord]:
        inside = set(self.between)
        return await edges_followed(snapshot, self.route, inside - {self.source}, inside - {self.target})

    async def gaps(self, snapshot: Snapshot) -> list[DatasetRecord]:
        return (await gaps_among(snapshot, self.route, [self.feeding]))[0]

    async def _load(self, snapshot: Snapshot, groups: list[list[int]]) -> list[Nodes]:
        at, ids = self.route.at, {node for group in groups for node in group}
        columns = await load_columns(snapshot, ids, at) if self.route.columns else {}
        holders = {id_: columns[id_].dataset_id if columns else id_ for id_ in ids}
        datasets = await load_datasets(snapshot, set(holders.values()), at)
        return [
            Nodes([datasets[holders[id_]] for id_ in group], [columns[id_] for id_ in group if columns])
            for group in groups
        ]


async def find_paths(snapshot: Snapshot, source: Node, target: Node, limit: int, indirect: bool) -> Paths:
    """Searches upstream from the target: far less feeds a report than is fed by a hub."""
    columns = isinstance(target, ColumnRecord)
    route = Route(columns, True, target.at, target.at, indirect and columns)
    backwards = await Traversal(route, None).graph(snapshot, [target.id])
    feeding = set(graphs.search(backwards, target.id, avoiding=[source.id])) - {source.id}
    graph = graphs.between(backwards, source.id, target.id)
    every = graphs.shortest_paths(graph, source.id, target.id, snapshot.steps.spend)
    found = list(islice(every, limit + 1)) if graph else []
    return Paths(route, source.id, target.id, found[:limit], len(found) > limit, list(graph), feeding)
