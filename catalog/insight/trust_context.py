"""A trust score beside its own past, and beside the scores upstream of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from catalog.insight.trust import Trust
from catalog.model.errors import CatalogError, LimitExceeded
from catalog.model.times import PRESENT, now
from catalog.store.reads.datasets import DatasetRecord, load_datasets, observations
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.traversal import Route, Traversal, Walk
from catalog.store.reads.trust_history import parts_over_time
from catalog.store.trust import WINDOW

MAX_POINTS = 400


@dataclass(frozen=True)
class DatasetTrust(Trust):
    dataset: DatasetRecord


@dataclass(frozen=True)
class PastTrust(Trust):
    at: datetime


class Weakest(NamedTuple):
    dataset: DatasetRecord
    score: float
    path: list[DatasetRecord]


async def trust_of(snapshot: Snapshot, datasets: Sequence[DatasetRecord]) -> list[DatasetTrust]:
    return [
        DatasetTrust(dataset.coverage, dataset.transparency, observed, dataset)
        for dataset, observed in zip(datasets, await observations(snapshot, datasets), strict=True)
    ]


async def histories(
    snapshot: Snapshot, datasets: Sequence[DatasetRecord], since: datetime | None, every_hours: int
) -> list[list[PastTrust]]:
    times = _times(since, now() if datasets[0].at == PRESENT else datasets[0].at, every_hours)
    found = await parts_over_time(snapshot, {each.id for each in datasets}, times)
    return [
        [
            PastTrust(parts.coverage, parts.transparency, parts.observations, parts.at)
            for parts in found[each.id]
        ]
        for each in datasets
    ]


def _times(since: datetime | None, end: datetime, every_hours: int) -> list[datetime]:
    if every_hours < 1:
        raise CatalogError("everyHours: must be at least 1.")
    start = since or (end - WINDOW).replace(hour=0, minute=0, second=0, microsecond=0)
    if start > end:
        raise CatalogError(f"since: {start.isoformat()} is after the end of the history, {end.isoformat()}.")
    # A longer step than any span of dates gives the same points, and might not fit a timedelta.
    step = timedelta(hours=min(every_hours, 10**8))
    steps = -((start - end) // step)
    if steps >= MAX_POINTS:
        raise LimitExceeded(
            f"A history has at most {MAX_POINTS} points, not {steps + 1:,}. Start later, or step further."
        )
    return [*(start + number * step for number in range(steps)), end]


async def weakest_upstream(snapshot: Snapshot, datasets: Sequence[DatasetRecord]) -> list[Weakest | None]:
    at = datasets[0].at
    walks = await Traversal(Route(False, True, at, at), None).finish(snapshot, [each.id for each in datasets])
    upstream = await load_datasets(snapshot, {node for walk in walks for _, node in walk.nodes()}, at)
    if not upstream:
        return [None] * len(datasets)
    scores = {trust.dataset.id: trust.score for trust in await trust_of(snapshot, list(upstream.values()))}

    def weakest(walk: Walk, top: DatasetRecord) -> Weakest | None:
        ranked = ((scores[node], distance, upstream[node].name, node) for distance, node in walk.nodes())
        if (lowest := min(ranked, default=None)) is None:
            return None
        score, *_, node = lowest
        return Weakest(upstream[node], score, [*(upstream[step] for step in walk.path(node)[:0:-1]), top])

    return list(map(weakest, walks, datasets))
