"""How old a dataset's data is, against its targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from catalog.model.durations import parse_duration
from catalog.model.health import FreshnessState
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.freshness import last_updates
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.symptoms import clock

WARN_AFTER = "freshness.warn_after"
ERROR_AFTER = "freshness.error_after"


@dataclass(frozen=True)
class Freshness:
    properties: Mapping[str, str]
    last_updated_at: datetime | None
    time: datetime

    def target(self, key: str) -> timedelta | None:
        return parse_duration(self.properties.get(key, ""))

    def deadline(self, key: str) -> datetime | None:
        target = self.target(key)
        return None if target is None or self.last_updated_at is None else self.last_updated_at + target

    @property
    def warn_after_seconds(self) -> float | None:
        return _seconds(self.target(WARN_AFTER))

    @property
    def error_after_seconds(self) -> float | None:
        return _seconds(self.target(ERROR_AFTER))

    @property
    def age_seconds(self) -> float | None:
        return max((self.time - self.last_updated_at).total_seconds(), 0) if self.last_updated_at else None

    @property
    def problems(self) -> list[str]:
        return [
            f"{key}: {self.properties[key][:60]!r} is not a duration such as 12h or 2d, and is ignored."
            for key in (WARN_AFTER, ERROR_AFTER)
            if key in self.properties and self.target(key) is None
        ]

    @property
    def state(self) -> FreshnessState:
        if self.last_updated_at is None:
            return FreshnessState.UNKNOWN
        warn, error = self.deadline(WARN_AFTER), self.deadline(ERROR_AFTER)
        if error and self.time > error:
            return FreshnessState.STALE
        if warn and self.time > warn:
            return FreshnessState.LATE
        return FreshnessState.FRESH if warn or error else FreshnessState.NO_TARGET


def _seconds(length: timedelta | None) -> float | None:
    return None if length is None else length.total_seconds()


async def freshness_of(snapshot: Snapshot, datasets: Sequence[DatasetRecord]) -> list[Freshness]:
    at = datasets[0].at
    updates, time = await last_updates(snapshot, {each.id for each in datasets}, at), clock(at)
    return [Freshness(each.property_values, updates.get(each.id), time) for each in datasets]
