"""Timing two sides in turn, and the rows of the report."""

import time
from collections.abc import Callable, Sequence
from math import ceil
from random import Random
from typing import NamedTuple

HEADER = "| Work | Measured | Against | Result | Target | |\n| --- | --- | --- | --- | --- | --- |"
# Postgres plans a prepared statement afresh the first five times.
_WARM_UP = 8
_MIN_ROUNDS = 20


class Row(NamedTuple):
    work: str
    measured: str
    against: str = ""
    value: float | None = None
    unit: str = "x"
    at_most: float | None = None
    at_least: float | None = None

    @property
    def verdict(self) -> str:
        if self.value is not None and self.at_most is not None:
            return "met" if self.value <= self.at_most else "missed"
        if self.value is not None and self.at_least is not None:
            return "met" if self.value >= self.at_least else "missed"
        return ""

    @property
    def markdown(self) -> str:
        result = "" if self.value is None else f"{round(self.value, 2):g}{self.unit}"
        bounds = (("at most", self.at_most), ("at least", self.at_least))
        target = "".join(f"{words} {bound:g}{self.unit}" for words, bound in bounds if bound is not None)
        return f"| {' | '.join((self.work, self.measured, self.against, result, target, self.verdict))} |"


class Times(list[float]):
    def percentile(self, percent: int) -> float:
        return sorted(self)[ceil(len(self) * percent / 100) - 1]

    def __str__(self) -> str:
        return f"p50 {self.percentile(50) * 1000:.2f} ms, p95 {self.percentile(95) * 1000:.2f} ms"


def interleave(
    sides: Sequence[Callable[[int], float]],
    seconds: float,
    warm_up: int = _WARM_UP,
    min_rounds: int = _MIN_ROUNDS,
) -> list[Times]:
    """Each side is given the round's number, and returns how long it took. Their order is shuffled."""
    for number in range(warm_up):
        for side in sides:
            side(number)
    times = [Times() for _ in sides]
    random, end = Random(0), time.monotonic() + seconds
    while (done := len(times[0])) < min_rounds or time.monotonic() < end:
        for place in random.sample(range(len(sides)), len(sides)):
            times[place].append(sides[place](warm_up + done))
    return times


def compare(
    work: str, ours: Times, other: str, theirs: Times, at_most: float | None, percent: int = 50
) -> Row:
    ratio = ours.percentile(percent) / theirs.percentile(percent)
    return Row(f"{work} (p{percent})", str(ours), f"{other}: {theirs}", ratio, at_most=at_most)
