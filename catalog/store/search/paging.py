"""Pages of ranked hits, with the entities that they stand for."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from catalog.model.times import PRESENT
from catalog.store.reads.columns import load_columns
from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.datasets import load_datasets
from catalog.store.reads.jobs import load_jobs
from catalog.store.reads.labels import LabelRecord, Subject
from catalog.store.reads.pages import Entry, Page
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search.find import Results
from catalog.store.search.ranking import Position, RankedHit, contenders, rank
from catalog.store.search.texts import Kind

_LIST_NAME = "search"
_LOADERS = ((Kind.DATASET, load_datasets), (Kind.COLUMN, load_columns), (Kind.JOB, load_jobs))


@dataclass(slots=True)
class HitRecord:
    hit: RankedHit
    entity: Subject | LabelRecord

    @property
    def urn(self) -> str:
        return self.entity.urn


class HitPager:
    """Its parents are `Results`."""

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _LIST_NAME, list(Position.__annotations__.values()))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Results], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[HitRecord]]:
        return [await _page(snapshot, results, first, after) for results in parents]

    async def counts(self, snapshot: Snapshot, parents: Sequence[Results]) -> list[int]:
        return [len(results.hits) for results in parents]


async def _page(
    snapshot: Snapshot, results: Results, first: int, after: tuple[Any, ...] | None
) -> Page[HitRecord]:
    needed = results.hits if after else contenders(results.hits, first + 1)
    ranked = await rank(snapshot, needed, results.labels)
    start = bisect_right(ranked, after, key=lambda hit: hit.position) if after else 0
    hits = ranked[start : start + first]
    entities: dict[int, Subject | LabelRecord] = dict(results.labels)
    for kind, load in _LOADERS:
        if ids := [hit.id for hit in hits if hit.kind == kind]:
            entities |= await load(snapshot, ids, PRESENT)
    entries = [Entry(HitRecord(hit, entities[hit.id]), (_LIST_NAME, *hit.position)) for hit in hits]
    return Page(entries, start + first < len(ranked), after is not None)
