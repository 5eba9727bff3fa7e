import math
import random
from datetime import UTC, datetime, timedelta

import pytest

from catalog.insight.anomalies import HORIZON, find_anomalies
from catalog.model.durations import format_duration, parse_duration
from catalog.store.reads.series import Point

TUESDAY = datetime(2026, 1, 6, tzinfo=UTC)


def daily(values, start=TUESDAY):
    return [Point(start + timedelta(days=number), value) for number, value in enumerate(values)]


def flagged(name, values):
    return [(each.at - TUESDAY).days for each in find_anomalies(name, daily(values))]


def test_a_jump_in_nulls_is_caught_after_one_point():
    [anomaly] = find_anomalies("null_ratio", daily([0.002, 0.45]))
    assert (anomaly.value, anomaly.expected) == (0.45, 0.002)
    assert flagged("null_ratio", [0.002, 0.01, 0, 0.015]) == []


@pytest.mark.parametrize("before", [5, 10, 16, 40])
def test_a_lasting_level_stops_being_anomalous_and_recovery_is_no_anomaly(before):
    lasting = flagged("null_ratio", [0.002] * before + [0.45] * 50)
    assert lasting[0] == before
    assert lasting[-1] <= before + 2
    assert flagged("row_count", [1000] * before + [40] * 4 + [1000] * 40) == [before, before + 1, before + 2]


def test_an_outlier_neither_hides_the_next_nor_echoes_a_week_later():
    values = [1000] * 50
    values[25], values[32] = 90_000, 4000
    assert flagged("row_count", values) == [25, 32]


def test_a_weekend_level_is_anomalous_only_on_a_weekday():
    values = [150 if point.at.weekday() >= 5 else 1000 for point in daily(range(42))]
    assert flagged("rows_written", values) == []
    values[36] = 150
    assert flagged("rows_written", values) == [36]


def test_small_counts_extremes_and_huge_numbers_raise_nothing():
    assert flagged("row_count", [3, 1, 4, 0, 2, 6, 3, 2, 9, 1, 0, 3] * 3) == []
    assert flagged("max", [5] * 20 + [5000]) == []
    assert flagged("sum", [1.7e308] * 20 + [-1.7e308]) == [20]


def ordinary(seed):
    """Six weeks of one kind of series, starting on any weekday."""
    rng = random.Random(seed)
    start = TUESDAY + timedelta(days=rng.randrange(7))
    base, noise = 10 ** rng.uniform(3, 7), rng.uniform(0.01, 0.08)
    weekend, growth = rng.choice([1, 0.15, 0.5, 2.5]), rng.choice([1, 1.01, 1.04])
    points = []
    for number in range(42):
        at = start + timedelta(days=number, minutes=rng.uniform(0, 120))
        level = base * growth**number * (weekend if at.weekday() >= 5 else 1)
        points.append(Point(at, round(level * math.exp(rng.gauss(0, noise)))))
    return rng, points


def test_false_and_missed_rates_on_seeded_series():
    judged = false = missed = 0
    for seed in range(400):
        rng, points = ordinary(seed)
        outlier, incident = rng.randrange(0, 14), rng.randrange(15, 42)
        points[outlier] = Point(points[outlier].at, points[outlier].value * rng.choice([1, 0.02, 30]))
        points[incident] = Point(
            points[incident].at, points[incident].value * rng.choice([0, 0.1, 0.4, 2.5, 10])
        )
        found = {each.at for each in find_anomalies("row_count", points)}
        judged += len(points) - 2
        false += len(found - {points[outlier].at, points[incident].at})
        missed += points[incident].at not in found
    print(f"false: {false} of {judged} ordinary points; missed: {missed} of 400 incidents")
    assert false / judged < 0.005
    assert missed / 400 < 0.05


@pytest.mark.parametrize("hours", [5, 24, 100])
def test_a_verdict_needs_no_later_point_and_none_beyond_the_horizon(hours):
    rng = random.Random(hours)
    points = [
        Point(TUESDAY + timedelta(hours=hours * number), rng.choice([1000] * 9 + [10, 9000]))
        for number in range(200 * 24 // hours)
    ]
    whole = find_anomalies("row_count", points)
    piecemeal = []
    for number in range(1, len(points)):
        after = points[number - 1].at
        known = [each for each in points[: number + 1] if each.at >= after - HORIZON]
        piecemeal += find_anomalies("row_count", known, after)
    assert piecemeal == whole != []


def test_durations():
    assert parse_duration(" 1 Day 6h") == parse_duration("1.25d") == timedelta(hours=30)
    assert format_duration(timedelta(hours=30, minutes=5)) == "1d 6h"
    for text in ("", "12", "-1h", "1 month", "h", "999999999w"):
        assert parse_duration(text) is None
