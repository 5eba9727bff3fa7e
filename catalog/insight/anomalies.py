"""Points that lie far from what the earlier points of their series predict.

The baseline is the median of the same time in earlier weeks, each moved to the level of the last few points.
The tolerance is a multiple of the median absolute deviation from that baseline, and never below a floor.
"""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import median
from typing import NamedTuple

from catalog.insight.scales import Scale, scale_of
from catalog.store.reads.series import Point

_DAY = 86400.0
_WEEK = 7 * _DAY
_WEEKS_COMPARED = (1, 2, 3, 4, 5)
# A level is the median of this many points, so the fourth point at a new level is ordinary.
_LEVEL_POINTS = 5
_RECENT_POINTS = 28
_MEMORY = 45 * _DAY
# No point older than this bears on a verdict: the recent points, and what their own baselines read.
HORIZON = timedelta(seconds=2 * _MEMORY + _DAY)
# About five standard deviations of normal noise.
_DEVIATIONS = 7.5
# Saturday to Monday, since a night's load holds the day before.
_AROUND_WEEKEND = (5, 6, 0)


class Anomaly(NamedTuple):
    at: datetime
    value: float
    expected: float


def find_anomalies(name: str, points: Sequence[Point], after: datetime | None = None) -> list[Anomaly]:
    """`points` are oldest first, and each is judged only by earlier ones. `after` skips those up to then."""
    scale = scale_of(name)
    if scale is None:
        return []
    series = _Series(scale, points)
    judged = (index for index in range(1, len(points)) if after is None or points[index].at > after)
    return [anomaly for index in judged if (anomaly := series.judge(index))]


class _Series:
    def __init__(self, scale: Scale, points: Sequence[Point]) -> None:
        self._scale = scale
        self._points = points
        self._times = [point.at.timestamp() for point in points]
        self._values = [scale.forward(point.value) for point in points]
        self._peers: dict[int, dict[int, int]] = {}
        self._forecasts: dict[int, list[float]] = {}

    def judge(self, index: int) -> Anomaly | None:
        recent = self._recent(index, _RECENT_POINTS)
        if not recent:
            return None
        value, expected = self._values[index], self._expected(index)
        floor = self._scale.floor(expected)
        if abs(value - expected) <= floor:
            return None
        errors = {each: self._values[each] - self._expected(each) for each in recent if self._recent(each, 1)}
        tolerance = max(floor, self._noise(errors))
        jumps = [each for each, error in errors.items() if abs(error) > tolerance]
        weekly = self._weekly(index)
        if not weekly:
            tolerance = max(tolerance, self._caution(index))
            outliers = {each for each in jumps if abs(errors[each]) > self._caution(each)}
            usual = [self._values[each] for each in recent if each not in outliers] or [expected]
            if min(usual) - tolerance <= value <= max(usual) + tolerance:
                return None
        # Fewer than three weeks cannot outvote an outlier, so unless two agree, any may be right.
        is_settled = len(weekly) >= 3 or (len(weekly) == 2 and abs(weekly[0] - weekly[1]) <= tolerance)
        plausible = [expected] if is_settled else [expected, self._level(index), *weekly]
        plausible += self._before_jumps(index, jumps)
        if any(abs(value - each) <= tolerance for each in plausible) or self._recurs(value, jumps, floor):
            return None
        return Anomaly(*self._points[index], self._scale.back(expected))

    def _recent(self, index: int, count: int) -> range:
        return range(
            bisect_left(self._times, self._times[index] - _MEMORY, max(index - count, 0), index), index
        )

    def _level(self, index: int) -> float:
        return median(self._values[self._recent(index, _LEVEL_POINTS).start : index])

    def _expected(self, index: int) -> float:
        weekly = self._weekly(index)
        return median(weekly) if weekly else self._level(index)

    def _peers_of(self, index: int) -> dict[int, int]:
        """For each number of weeks back, the point at that time of the week."""
        if index not in self._peers:
            times, found = self._times, {}
            for weeks in _WEEKS_COMPARED:
                then = times[index] - weeks * _WEEK
                nearest = bisect_left(times, then, 0, index)
                if nearest and then - times[nearest - 1] < times[nearest] - then:
                    nearest -= 1
                if abs(times[nearest] - then) < _DAY / 2:
                    found[weeks] = nearest
            self._peers[index] = found
        return self._peers[index]

    def _weekly(self, index: int) -> list[float]:
        """What each earlier week predicts, given how the last few points differ from that week's."""
        if index not in self._forecasts:
            values, times = self._values, self._times
            recent = [(each, self._peers_of(each)) for each in self._recent(index, _LEVEL_POINTS)]
            oldest = times[index] - _MEMORY
            forecasts = []
            for weeks, peer in self._peers_of(index).items():
                shifts = [
                    values[each] - values[peers[weeks]]
                    for each, peers in recent
                    if weeks in peers and times[peers[weeks]] >= oldest
                ]
                if len(shifts) >= 3:
                    forecasts.append(values[peer] + median(shifts))
                elif weeks == 1:
                    forecasts.append(values[peer])
            self._forecasts[index] = forecasts
        return self._forecasts[index]

    def _noise(self, errors: dict[int, float]) -> float:
        """Wider while there are few errors to estimate it from."""
        if len(errors) < 3:
            return 0.0
        weekly = [abs(error) for each, error in errors.items() if self._weekly(each)]
        sizes = weekly if len(weekly) >= 7 else [abs(error) for error in errors.values()]
        return _DEVIATIONS * median(sizes) * (1 + 2 / len(sizes))

    def _caution(self, index: int) -> float:
        """The tolerance for a time of the week that has not been seen before."""
        recent = self._recent(index, _RECENT_POINTS)
        is_first_week = self._times[index] - self._times[recent.start] < _WEEK
        may_be_rhythm = is_first_week and self._points[index].at.weekday() in _AROUND_WEEKEND
        return self._scale.caution(self._expected(index), len(recent) < 3 or may_be_rhythm)

    def _before_jumps(self, index: int, jumps: list[int]) -> list[float]:
        """Where the series would be had it not jumped: going back there is a recovery."""
        starts = [each for each in jumps if each - 1 not in jumps and each + 1 in jumps]
        peers = self._peers_of(index).values()
        levels = []
        for start in starts:
            earlier = [self._values[peer] for peer in peers if peer < start]
            # A jump in the first week may have been just its weekend.
            if not peers or self._weekly(start) or self._times[index] - self._times[start] < _WEEK:
                levels.append(median(earlier[:3]) if earlier else self._expected(start))
        return levels

    def _recurs(self, value: float, jumps: list[int], floor: float) -> bool:
        """A value that the series has jumped to three times lately is one of its habits."""
        alike = {each for each in jumps if abs(self._values[each] - value) <= floor}
        return sum(each - 1 not in alike for each in alike) >= 3
