"""The observations behind trust scores, and the stored scores."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from catalog.model.times import PRESENT, now
from catalog.store.database import Connection

WINDOW = timedelta(days=30)


class Observations(NamedTuple):
    total: int = 0
    failed: int = 0
    oldest: datetime | None = None


async def count_observations(
    connection: Connection, dataset_ids: Collection[int], as_of: datetime = PRESENT
) -> dict[int, Observations]:
    """Finished runs, checks and measurements in the 30 days before `as_of`. Datasets with none are left out.

    Some tools name datasets only on success, so a failed run that names no output counts against
    whatever its job was writing at the time. A run that wrote an anomalous number of rows counts as failed.

    Measurements count by the round, however many columns one covers: there are as many rounds as the
    longest series has points, and each instant with an anomaly spoils one.
    """
    # Each OFFSET 0 keeps the lookups by dataset. Postgres takes any span of time for a sliver, and would
    # otherwise read all that the whole catalog did in it.
    rows = await connection.fetch(
        """
        WITH n AS MATERIALIZED (SELECT id, dataset_id FROM dataset_names WHERE dataset_id = ANY($1))
        SELECT dataset_id, sum(total)::bigint, sum(failed)::bigint, min(at)
        FROM (
            (SELECT DISTINCT ON (n.dataset_id, r.run_id) n.dataset_id, 1 AS total, (
                r.failed OR r.rows IS NOT NULL AND (
                    SELECT true FROM anomalies a
                    WHERE a.dataset_id = n.dataset_id AND a.at = r.at AND a.name = 'rows_written' LIMIT 1
                ) IS NOT NULL
            )::int AS failed, r.at
            FROM n, LATERAL (
                SELECT at, run_id, rows, failed FROM run_datasets
                WHERE name_id = n.id AND is_output AND at > $2 AND at <= $3 AND failed IS NOT NULL
                UNION ALL
                SELECT at, run_id, rows, false FROM pruned_writes
                WHERE name_id = n.id AND at > $2 AND at <= $3 OFFSET 0
            ) r
            ORDER BY n.dataset_id, r.run_id, r.rows IS NULL)
            UNION ALL
            SELECT n.dataset_id, 1, c.failed::int, c.at
            FROM n, LATERAL (
                SELECT failed, at FROM checks WHERE name_id = n.id AND at > $2 AND at <= $3 OFFSET 0
            ) c
            UNION ALL
            SELECT l.other_id, 1, 1, r.ended_at
            FROM job_links l, LATERAL (
                SELECT ended_at FROM runs
                WHERE job_id = l.job_id AND state = 'FAILED' AND NOT names_outputs
                  AND ended_at > $2 AND ended_at <= $3 OFFSET 0
            ) r
            WHERE l.other_id = ANY($1) AND l.role = 'output'
              AND l.valid_from <= r.ended_at AND (l.valid_to IS NULL OR l.valid_to > r.ended_at)
            UNION ALL
            SELECT dataset_id, max(points), least(max(points), (
                SELECT count(DISTINCT a.at) FROM anomalies a
                WHERE a.dataset_id = series.dataset_id AND a.at > $2 AND a.at <= $3
                  AND (a.name <> 'rows_written' OR bool_or(series.name = 'rows_written'))
            )), min(oldest)
            FROM (
                SELECT n.dataset_id, m.* FROM n, LATERAL (
                    SELECT name, count(*) AS points, min(at) AS oldest FROM measurements
                    WHERE name_id = n.id AND at > $2 AND at <= $3 AND name <> 'last_updated'
                    GROUP BY name, column_name
                ) m
            ) series GROUP BY dataset_id
        ) observed
        GROUP BY dataset_id
        """,
        list(dataset_ids),
        (now() if as_of == PRESENT else as_of) - WINDOW,
        as_of,
    )
    return {row[0]: Observations(row[1], row[2], row[3]) for row in rows}


async def present_parts(
    connection: Connection, dataset_ids: Collection[int]
) -> dict[int, tuple[float, float]]:
    """Coverage and transparency."""
    rows = await connection.fetch(
        "SELECT dataset_id, coverage, transparency FROM dataset_states "
        "WHERE dataset_id = ANY($1) AND valid_to IS NULL",
        list(dataset_ids),
    )
    return {row[0]: (row[1], row[2]) for row in rows}


async def expired_scores(connection: Connection, limit: int) -> list[int]:
    rows = await connection.fetch(
        "SELECT dataset_id FROM trust_scores WHERE expires_at <= $1 LIMIT $2", now(), limit
    )
    return [row[0] for row in rows]


async def save_scores(
    connection: Connection, scores: Sequence[tuple[int, float, datetime | None]]
) -> list[int]:
    """Returns the datasets that had another score before."""
    if not scores:
        return []
    moved = await connection.fetch(
        """
        WITH given AS (
            SELECT *, (SELECT score FROM trust_scores WHERE dataset_id = id) AS before
            FROM unnest($1::bigint[], $2::float8[], $3::timestamptz[]) given (id, score, expires_at)
        ), saved AS (
            INSERT INTO trust_scores (dataset_id, score, expires_at) SELECT id, score, expires_at FROM given
            ON CONFLICT (dataset_id) DO UPDATE SET score = excluded.score, expires_at = excluded.expires_at
            WHERE trust_scores.score <> excluded.score
               OR trust_scores.expires_at IS DISTINCT FROM excluded.expires_at
        )
        SELECT id FROM given WHERE score <> before
        """,
        *zip(*scores, strict=True),
    )
    return [row[0] for row in moved]


async def delete_scores(connection: Connection, dataset_ids: Collection[int]) -> None:
    if dataset_ids:
        await connection.execute("DELETE FROM trust_scores WHERE dataset_id = ANY($1)", list(dataset_ids))
