"""The affected columns. They are counted by dataset, and only a page of them is ever listed."""

from bisect import bisect_left
from collections import Counter, defaultdict
from typing import Any

from catalog.insight.impact.hits import Effect
from catalog.insight.impact.ranking import Affected, Rank, dataset_rank
from catalog.insight.impact.spread import Spread
from catalog.store.reads import consumers
from catalog.store.reads.snapshot import Snapshot

# A block's rank, then the column's position and id.
ColumnRank = tuple[int, int, int, str, int, int, int]
_NAMING, _FED, _REST, _POSSIBLE = range(4)


class AffectedColumns:
    """A block is the columns of one dataset that are equally certain to be hit."""

    def __init__(self, spread: Spread, sizes: dict[Rank, int]) -> None:
        self._spread = spread
        self._sizes = sizes
        self._blocks = sorted(sizes)
        self.total = sum(sizes.values())
        self.possible = sum(size for block, size in sizes.items() if block.certainty == _POSSIBLE)

    @classmethod
    async def count(cls, snapshot: Snapshot, spread: Spread) -> "AffectedColumns":
        graph = spread.graph
        rest = await consumers.column_counts(snapshot, spread.wholes.keys() - graph.dropped, graph.at)
        sizes = Counter[tuple[int, int]]()
        singled_out = spread.columns.keys() | spread.changed_columns
        for dataset, _, column in await consumers.column_positions(
            snapshot, singled_out, graph.at, of_datasets=False
        ):
            if dataset in rest:
                rest[dataset] -= 1
            if (group := _group(spread, dataset, column)) is not None:
                sizes[dataset, group] += 1
        for dataset, size in rest.items():
            sizes[dataset, _group_of_rest(spread, dataset)] += size
        blocks = {
            dataset_rank(id_, graph.outlines[id_], group, spread.datasets[id_].distance): size
            for (id_, group), size in sizes.items()
            if size
        }
        return cls(spread, blocks)

    async def page(
        self, snapshot: Snapshot, size: int, after: tuple[Any, ...] | None
    ) -> list[tuple[ColumnRank, Affected]]:
        start = 0 if after is None else bisect_left(self._blocks, after[: len(Rank._fields)])
        # The first block may have been listed already, so it is not counted on.
        blocks, wanted = self._blocks[start : start + 1], size
        for block in self._blocks[start + 1 : start + 1 + size]:
            if wanted > 0:
                blocks.append(block)
                wanted -= self._sizes[block]
        at, members = self._spread.graph.at, defaultdict(list)
        for dataset, position, column in await consumers.column_positions(
            snapshot, {block.id for block in blocks}, at, of_datasets=True
        ):
            members[dataset, _group(self._spread, dataset, column)].append((position, column))
        ranks: list[ColumnRank] = [
            (*block, *member) for block in blocks for member in sorted(members[block.id, block.certainty])
        ]
        ranks = [rank for rank in ranks if after is None or rank > after][:size]
        exact = await self._spread.explain(snapshot, {rank[4] for rank in ranks})
        hits = [exact.hit_on(rank[4], rank[6]) for rank in ranks]
        return [
            (rank, Affected(at, rank[6], hit.distance, hit)) for rank, hit in zip(ranks, hits, strict=True)
        ]


def _group(spread: Spread, dataset: int, column: int) -> int | None:
    if column in spread.changed_columns:
        return None
    if hit := spread.columns.get(column):
        return _NAMING if hit.effect is Effect.BREAKS else _FED
    return _group_of_rest(spread, dataset) if dataset in spread.wholes else None


def _group_of_rest(spread: Spread, dataset: int) -> int:
    if spread.change.is_table_level and spread.datasets[dataset].effect is Effect.BREAKS:
        return _NAMING
    return _POSSIBLE if spread.wholes[dataset].effect is Effect.POSSIBLE else _REST
