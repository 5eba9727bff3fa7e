"""Measurements and the rows that runs wrote, as series over time."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from asyncpg import Record

from catalog.store.reads.snapshot import Snapshot

ROW_COUNT = "row_count"
ROWS_WRITTEN = "rows_written"
NULL_COUNT = "null_count"
NULL_RATIO = "null_ratio"

# The numbers reported under the dataset name `n`. A failed run's rows are no measure of the data.
REPORTED = f"""SELECT m.name, m.column_name, m.at, m.value FROM measurements m WHERE m.name_id = n.id
    UNION ALL SELECT '{ROWS_WRITTEN}', NULL, r.at, r.rows::float8 FROM run_datasets r
    WHERE r.name_id = n.id AND r.is_output AND NOT r.failed AND r.rows IS NOT NULL
    UNION ALL SELECT '{ROWS_WRITTEN}', NULL, w.at, w.rows::float8 FROM pruned_writes w
    WHERE w.name_id = n.id AND w.rows IS NOT NULL"""
# One row for each series, since a row for each point would cost far more to send.
GROUPED = "n.dataset_id, p.name, p.column_name, array_agg(p.at), array_agg(p.value)"


class SeriesKey(NamedTuple):
    dataset_id: int
    name: str
    column: str | None


class Point(NamedTuple):
    at: datetime
    value: float


async def series_of(
    snapshot: Snapshot,
    dataset_ids: Collection[int],
    since: datetime,
    at: datetime,
    name: str | None = None,
    column: str | None = None,
) -> dict[SeriesKey, list[Point]]:
    """The points from `since` to `at`, oldest first. `name` and `column` keep only those series."""
    rows = await snapshot.fetch(
        f"""SELECT {GROUPED} FROM dataset_names n, LATERAL (
            SELECT * FROM ({REPORTED}) p WHERE p.at BETWEEN $since AND $at
              AND ($names::text[] IS NULL OR p.name = ANY($names))
              AND ($column::text IS NULL OR p.column_name IS NULL OR lower(p.column_name) = lower($column))
            OFFSET 0
        ) p WHERE n.dataset_id = ANY($ids) GROUP BY 1, 2, 3""",
        ids=list(dataset_ids),
        since=since,
        at=at,
        names=[name, NULL_COUNT, ROW_COUNT] if name == NULL_RATIO else None if name is None else [name],
        column=column,
    )
    snapshot.steps.spend(sum(len(row[3]) for row in rows))
    return {
        key: points
        for key, points in assemble(rows).items()
        if name in (None, key.name) and (column is None or key.column is not None)
    }


def assemble(rows: Iterable[Record]) -> dict[SeriesKey, list[Point]]:
    """From rows of `GROUPED`. Of two values at one instant the larger counts, as when they are stored."""
    values: dict[SeriesKey, dict[datetime, float]] = defaultdict(dict)
    for dataset_id, name, column, times, numbers in rows:
        values[SeriesKey(dataset_id, name, column)] = dict(sorted(zip(times, numbers, strict=True)))
    for key in [key for key in values if key.name == NULL_COUNT and key.column is not None]:
        sizes = values.get(SeriesKey(key.dataset_id, ROW_COUNT, None), {})
        for at, nulls in values[key].items():
            if (size := sizes.get(at)) and 0 <= nulls <= size:
                values[key._replace(name=NULL_RATIO)].setdefault(at, nulls / size)
    return {key: [Point(*each) for each in sorted(points.items())] for key, points in values.items()}
