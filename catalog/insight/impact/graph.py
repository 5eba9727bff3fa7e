"""The datasets beneath some changes, read once for all of them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta

from catalog.model.statements import LineageStatus, Status
from catalog.model.times import BEGINNING, now
from catalog.store.reads import consumers
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.traversal import Route, Traversal

LATELY = timedelta(days=30)


def lately(at: datetime) -> datetime:
    return max(min(at, now()), BEGINNING + LATELY) - LATELY


class Graph:
    def __init__(self, at: datetime, readers: dict[int, list[int]], outlines: dict[int, consumers.Outline]):
        self.at = at
        self.readers = readers
        self.outlines = outlines
        self.dropped = {id_ for id_, each in outlines.items() if each.status == Status.DROPPED}
        # These may read any column of their sources.
        self.untraced = {id_ for id_, each in outlines.items() if each.lineage_status != LineageStatus.TRACED}
        self._names: dict[int, dict[str, int]] = {}
        self._name_of: dict[int, str] = {}

    @classmethod
    async def beneath(cls, snapshot: Snapshot, starts: list[int], at: datetime) -> "Graph":
        readers = await Traversal(Route(False, False, at, at), None).graph(snapshot, starts)
        return cls(at, readers, await consumers.outlines(snapshot, readers, at, lately(at)))

    def above(self, ids: Collection[int]) -> set[int]:
        """These, and the datasets of this graph that feed them at any depth."""
        sources = defaultdict(list)
        for source, readers in self.readers.items():
            for reader in readers:
                sources[reader].append(source)
        found, level = set(ids), set(ids)
        while level := {source for id_ in level for source in sources[id_]} - found:
            found |= level
        return found

    async def read_nesting(self, snapshot: Snapshot, datasets: Collection[int]) -> None:
        unread = [id_ for id_ in datasets if id_ not in self._names]
        names = await consumers.column_names(snapshot, await consumers.with_nested_fields(snapshot, unread))
        self._names |= {id_: names.get(id_, {}) for id_ in unread}
        self._name_of |= {id_: name for each in names.values() for name, id_ in each.items()}

    def fields_of(self, dataset: int, column: int) -> Iterator[int]:
        if name := self._name_of.get(column):
            yield from (id_ for other, id_ in self._names[dataset].items() if other.startswith(f"{name}."))

    def structs_around(self, dataset: int, column: int) -> Iterator[int]:
        name = self._name_of.get(column, "")
        while name := name.rpartition(".")[0]:
            if name in self._names[dataset]:
                yield self._names[dataset][name]
