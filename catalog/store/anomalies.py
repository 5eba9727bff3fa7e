"""The stored anomalies, and which points have yet to be judged."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from catalog.model.ids import digest
from catalog.model.times import BEGINNING
from catalog.store.database import Connection
from catalog.store.reads.series import GROUPED, REPORTED, Point, SeriesKey, assemble

# Each term has 32 bits, so no number of points that a table could hold overflows the sum.
_TERM = """hashtextextended(
    p.name || ' ' || coalesce(p.column_name, ''),
    hashfloat8extended(p.value, hashfloat8(date_part('epoch', p.at)))
) >> 32"""


class Unjudged(NamedTuple):
    dataset_id: int
    # The verdicts up to this time still stand.
    after: datetime
    until: datetime | None
    checksum: int | None
    points: int


async def unjudged(connection: Connection, dataset_ids: Collection[int]) -> list[Unjudged]:
    """Those whose points are not the ones last judged. One that has lost them all has no `until`."""
    rows = await connection.fetch(
        f"""
        SELECT wanted.id, CASE WHEN found.earlier = j.checksum THEN j.until ELSE $2 END,
            found.until, found.checksum, found.points
        FROM unnest($1::bigint[]) wanted(id)
        LEFT JOIN LATERAL (SELECT * FROM judged_series WHERE dataset_id = wanted.id LIMIT 1) j ON true,
        LATERAL (
            SELECT max(at) AS until, count(*) AS points, sum(term)::bigint AS checksum,
                sum(term) FILTER (WHERE at <= j.until) AS earlier
            FROM (
                SELECT p.at, {_TERM} AS term FROM dataset_names n, LATERAL ({REPORTED} OFFSET 0) p
                WHERE n.dataset_id = wanted.id OFFSET 0
            ) terms
        ) found
        WHERE found.checksum IS DISTINCT FROM j.checksum
        """,
        list(dataset_ids),
        BEGINNING,
    )
    return [Unjudged(*row) for row in rows]


async def series_to_judge(
    connection: Connection, datasets: Sequence[Unjudged], lookback: timedelta
) -> dict[SeriesKey, list[Point]]:
    rows = await connection.fetch(
        f"""
        SELECT {GROUPED} FROM unnest($1::bigint[], $2::timestamptz[]) wanted(id, since)
        JOIN dataset_names n ON n.dataset_id = wanted.id,
        LATERAL (SELECT * FROM ({REPORTED}) p WHERE p.at >= wanted.since OFFSET 0) p GROUP BY 1, 2, 3
        """,
        [each.dataset_id for each in datasets],
        [each.after - lookback for each in datasets],
    )
    return assemble(rows)


async def save_verdicts(
    connection: Connection,
    datasets: Sequence[Unjudged],
    anomalies: Sequence[tuple[SeriesKey, tuple[datetime, float, float]]],
) -> None:
    afresh = [each.dataset_id for each in datasets if each.after == BEGINNING]
    await connection.execute("DELETE FROM anomalies WHERE dataset_id = ANY($1)", afresh)
    await connection.execute(
        "DELETE FROM judged_series WHERE dataset_id = ANY($1)", [each.dataset_id for each in datasets]
    )
    await connection.copy_records_to_table(
        "judged_series",
        columns=("dataset_id", "until", "checksum"),
        records=[(each.dataset_id, each.until, each.checksum) for each in datasets if each.until],
    )
    if anomalies:
        await connection.copy_records_to_table(
            "anomalies",
            columns=("series_id", "dataset_id", "name", "column_name", "at", "value", "expected"),
            records=[(digest(key.name, key.column), *key, *anomaly) for key, anomaly in anomalies],
        )
