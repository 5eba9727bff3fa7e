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
from catalog.store.search.find import Search
from catalog.store.search.hits import Hit, Match
from catalog.store.search.ranking import Position, rank
from catalog.store.search.texts import Kind

_LIST_NAME = "search"
_LOADERS = ((Kind.DATASET, load_datasets), (Kind.COLUMN, load_columns), (Kind.JOB, load_jobs))


@dataclass(slots=True)
class HitRecord:
    search: Search
    hit: Hit
    score: float
    entity: Subject | LabelRecord

    @property
    def urn(self) -> str:
        return self.entity.urn


async def matches_of(snapshot: Snapshot, records: Sequence[HitRecord]) -> list[list[Match]]:
    for search in {record.search for record in records}:
        await search.all_hits(snapshot)
    return [record.hit.best_matches for record in records]


class HitPager:
    """Each parent is a `Search`."""

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _LIST_NAME, list(Position.__annotations__.values()))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Search], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[HitRecord]]:
        return [await _page(snapshot, search, first, after) for search in parents]

    async def counts(self, snapshot: Snapshot, parents: Sequence[Search]) -> list[int]:
        return [len(await search.all_hits(snapshot)) for search in parents]


async def _page(
    snapshot: Snapshot, search: Search, first: int, after: tuple[Any, ...] | None
) -> Page[HitRecord]:
    needed = await search.all_hits(snapshot) if after else await search.best_hits(snapshot, first + 1)
    ranked = await rank(snapshot, needed, search.labels)
    start = bisect_right(ranked, after, key=lambda each: each.position) if after else 0
    shown = ranked[start : start + first]
    entities: dict[int, Subject | LabelRecord] = dict(search.labels)
    for kind, load in _LOADERS:
        if ids := [each.hit.id for each in shown if each.hit.kind == kind]:
            entities |= await load(snapshot, ids, PRESENT)
    entries = [
        Entry(HitRecord(search, each.hit, each.score, entities[each.hit.id]), (_LIST_NAME, *each.position))
        for each in shown
    ]
    return Page(entries, start + first < len(ranked), after is not None)
