"""Stretches of time with both ends given. An open end is BEGINNING or PRESENT."""

from collections.abc import Iterable
from datetime import datetime

from catalog.model.times import BEGINNING, PRESENT

Period = tuple[datetime, datetime]
ALWAYS: Period = (BEGINNING, PRESENT)


def common(one: Period, other: Period) -> Period | None:
    start, end = max(one[0], other[0]), min(one[1], other[1])
    return (start, end) if start < end else None


def outside(period: Period, holes: Iterable[Period]) -> list[Period]:
    start, end = period
    left = []
    for hole_start, hole_end in sorted(holes):
        if hole_start >= end:
            break
        if hole_start > start:
            left.append((start, hole_start))
        start = max(start, hole_end)
    return [*left, (start, end)] if start < end else left


def joined(periods: Iterable[Period]) -> list[Period]:
    found: list[Period] = []
    for start, end in sorted(periods):
        if found and start <= found[-1][1]:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        else:
            found.append((start, end))
    return found
