"""All that lies under a dataset, and whether the catalog can vouch for that list."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from catalog.model.statements import LineageStatus
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds
from catalog.store.reads.traversal import Route, Traversal

MISSING_COLUMN = "MISSING_COLUMN"
_WHY: dict[str, str] = {
    LineageStatus.UNKNOWN: "Nothing is known to feed it, and it is not marked as a source of record.",
    LineageStatus.TABLE_LEVEL: "The datasets that feed it are known, but not their columns.",
    LineageStatus.PARTIAL: "Some of its columns or statements are not traced.",
}


class Gap(NamedTuple):
    dataset: DatasetRecord
    reason: str
    message: str
    details: list[str]


@dataclass(frozen=True)
class _Usage(Route):
    """Upstream over three kinds of node, whose ids are hashes and so never clash.

    A column needs its sources, and the rows of its dataset. A dataset's id stands for its rows, which need
    what joins and filters them, and the rows of each source that gives no column (as under `COUNT(*)`).
    The complement of a dataset's id stands for the whole of it.
    """

    @property
    def neighbours(self) -> str:
        flows = f"SELECT e.source_id AS id FROM column_edges e WHERE {holds('e')}"
        return f"""{flows} AND e.target_id = near.id
            UNION ALL SELECT dataset_id FROM columns WHERE id = near.id
            UNION ALL {flows} AND e.target_dataset_id = near.id AND e.target_id IS NULL
            UNION ALL SELECT e.source_id FROM edges e WHERE e.target_id = near.id AND {holds("e")} AND (
                SELECT true FROM column_edges c
                WHERE c.target_dataset_id = e.target_id AND c.source_dataset_id = e.source_id
                  AND {holds("c")} LIMIT 1
            ) IS NULL
            UNION ALL {flows} AND e.target_dataset_id = ~near.id
            UNION ALL SELECT id FROM datasets WHERE id = ~near.id"""


class Dependencies:
    """Reads each part once, for all the datasets together, and only if it is asked for."""

    def __init__(self, tops: Sequence[DatasetRecord]) -> None:
        self.tops = tops
        self._at = tops[0].at
        self._datasets: list[list[DatasetRecord]] | None = None
        self._columns: list[list[ColumnRecord]] | None = None

    async def datasets(self, snapshot: Snapshot) -> list[list[DatasetRecord]]:
        if self._datasets is None:
            traversal = Traversal(Route(False, True, self._at, self._at), None)
            walks = await traversal.finish(snapshot, [top.id for top in self.tops])
            found = await load_datasets(snapshot, {id_ for each in walks for id_ in each.came_from}, self._at)
            self._datasets = [
                [
                    dataset
                    for level in walk.levels[1:]
                    for dataset in sorted((found[id_] for id_ in level), key=lambda each: each.name)
                ]
                for walk in walks
            ]
        return self._datasets

    async def columns(self, snapshot: Snapshot) -> list[list[ColumnRecord]]:
        if self._columns is None:
            traversal = Traversal(_Usage(True, True, self._at, self._at), None)
            walks = await traversal.finish(snapshot, [~top.id for top in self.tops])
            found = await load_columns(snapshot, {id_ for each in walks for id_ in each.came_from}, self._at)
            self._columns = [
                sorted(
                    (
                        found[id_]
                        for id_ in walk.came_from
                        if id_ in found and found[id_].dataset_id != top.id
                    ),
                    key=lambda each: (each.dataset_name, each.dataset_id, each.name),
                )
                for top, walk in zip(self.tops, walks, strict=True)
            ]
        return self._columns

    async def gaps(self, snapshot: Snapshot) -> list[list[Gap]]:
        parts = zip(self.tops, await self.datasets(snapshot), await self.columns(snapshot), strict=True)
        return [list(_gaps([top, *datasets], columns)) for top, datasets, columns in parts]

    async def complete(self, snapshot: Snapshot) -> list[bool]:
        return [not gaps for gaps in await self.gaps(snapshot)]


def _gaps(datasets: list[DatasetRecord], columns: list[ColumnRecord]) -> Iterator[Gap]:
    missing = defaultdict(list)
    for column in columns:
        if not column.exists:
            missing[column.dataset_id].append(column.name)
    for dataset in datasets:
        if (status := dataset.lineage_status) in _WHY:
            yield Gap(dataset, status, _WHY[status], dataset.lineage_problems)
        if dataset.id in missing and not dataset.is_source_of_record:
            why = "Columns that it does not have are read from it, so what feeds them is not known."
            yield Gap(dataset, MISSING_COLUMN, why, missing[dataset.id])
