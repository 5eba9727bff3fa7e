"""Series with their anomalies marked."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.series import SeriesKey, series_of
from catalog.store.reads.snapshot import Snapshot


class MarkedPoint(NamedTuple):
    at: datetime
    value: float
    expected: float | None

    @property
    def anomalous(self) -> bool:
        return self.expected is not None


class Chart(NamedTuple):
    name: str
    column: str | None
    points: list[MarkedPoint]


async def charts_of(
    snapshot: Snapshot,
    datasets: Sequence[DatasetRecord],
    since: datetime,
    name: str | None,
    column: str | None,
) -> list[list[Chart]]:
    ids, at = list({each.id for each in datasets}), datasets[0].at
    series = await series_of(snapshot, ids, since, at, name, column)
    rows = await snapshot.fetch(
        """SELECT dataset_id, name, column_name, at, expected FROM anomalies
        WHERE dataset_id = ANY($ids) AND at BETWEEN $since AND $at""",
        ids=ids,
        since=since,
        at=at,
    )
    expected = {(SeriesKey(*row[:3]), row[3]): row[4] for row in rows}
    charts = defaultdict(list)
    for key in sorted(series, key=lambda key: (key.column or "", key.name)):
        points = [MarkedPoint(*point, expected.get((key, point.at))) for point in series[key]]
        charts[key.dataset_id].append(Chart(key.name, key.column, points))
    return [charts[each.id] for each in datasets]
