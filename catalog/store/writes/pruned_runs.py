"""The notes that pruned runs leave. Each repeated a run that is kept, so that one can stand in for it."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from catalog.store.database import Connection
from catalog.store.writes.sightings import SightingRow


def likeness(run: str) -> str:
    """Equal for the runs of a job that one origin reported in the same words, with the same outcome."""
    said = f"concat({run}.state, {run}.origin_ids, {run}.report_ids, {run}.first_at = {run}.ended_at)"
    return f"('x' || left(encode(sha256(convert_to({said}, 'UTF8')), 'hex'), 16))::bit(64)::bigint"


def _nearest_like(side: str, order: str) -> str:
    return f"""(SELECT r.id FROM runs r WHERE r.job_id = p.job_id AND r.first_at {side} p.first_at
        AND {likeness("r")} = p.likeness ORDER BY r.first_at {order} LIMIT 1)"""


_LIKE_ID = f"coalesce({_nearest_like('>=', 'ASC')}, {_nearest_like('<', 'DESC')})"
_COLUMNS = f"p.id, p.group_id, p.first_at, p.ended_at, {_LIKE_ID} AS like_id"


class PrunedRun(NamedTuple):
    id: int
    group_id: int
    first_at: datetime
    ended_at: datetime
    # The kept run that said the same.
    like_id: int


class PrunedWrite(NamedTuple):
    run_id: int
    name_id: int
    version: str | None
    rows: int | None


async def take(connection: Connection, ids: Collection[int]) -> list[PrunedRun]:
    """Delete the notes of these runs. Returns those of the ones that completed."""
    found = await connection.fetch(
        f"DELETE FROM pruned_runs p WHERE id = ANY($1) RETURNING {_COLUMNS}", list(ids)
    )
    return [PrunedRun(*row) for row in found if row["ended_at"] and row["like_id"]]


async def take_writes(connection: Connection, runs: Collection[PrunedRun]) -> list[PrunedWrite]:
    found = await connection.fetch(
        """DELETE FROM pruned_writes w
        USING unnest($1::bigint[], $2::timestamptz[], $3::bigint[]) p (id, at, like_id), run_datasets u
        WHERE u.run_id = p.like_id AND w.name_id = u.name_id AND w.at = p.at AND w.run_id = p.id
        RETURNING w.run_id, w.name_id, w.version, w.rows""",
        *zip(*((each.id, each.ended_at, each.like_id) for each in runs), strict=True),
    )
    return [PrunedWrite(*row) for row in found]


async def any_pruned(connection: Connection) -> bool:
    return bool(await connection.fetchval("SELECT true FROM pruned_runs LIMIT 1"))


async def jobs_using(connection: Connection, name_ids: Collection[int]) -> dict[int, list[int]]:
    """For each name, the jobs with pruned runs that ever read or wrote its dataset."""
    found = await connection.fetch(
        """SELECT n.id, array_agg(DISTINCT k.job_id)
        FROM dataset_names n JOIN job_links k ON k.other_id = n.dataset_id
        WHERE n.id = ANY($1) AND (SELECT true FROM pruned_runs WHERE job_id = k.job_id LIMIT 1)
        GROUP BY n.id""",
        list(name_ids),
    )
    return {row[0]: row[1] for row in found}


async def around(
    connection: Connection, moments: Collection[tuple[int, datetime]]
) -> list[tuple[int, datetime, PrunedRun]]:
    """For each (job id, time), the pruned run that began last before it and the two that began next."""
    if not moments:
        return []
    runs = "SELECT * FROM pruned_runs WHERE job_id = wanted.job_id AND ended_at IS NOT NULL"
    found = await connection.fetch(
        f"""
        SELECT wanted.job_id, wanted.at, {_COLUMNS}
        FROM unnest($1::bigint[], $2::timestamptz[]) wanted (job_id, at), LATERAL (
            ({runs} AND first_at < wanted.at ORDER BY first_at DESC LIMIT 1)
            UNION ALL ({runs} AND first_at >= wanted.at ORDER BY first_at LIMIT 2)
        ) p
        """,
        *zip(*moments, strict=True),
    )
    return [(row[0], row[1], PrunedRun(*row[2:])) for row in found if row["like_id"]]


def own_scopes(job_id: str, name_ids: str, speaker_ids: str) -> str:
    """The scopes in which a run's events speak directly, and not through the run's report."""
    return f"""SELECT id FROM scopes WHERE subject_id = ANY({name_ids} || {job_id})
        AND speaker_id = ANY({speaker_ids}) AND aspect IN ('annotation', 'code', 'aliases', 'schema')"""


async def said_by(connection: Connection, run_id: int, speaker_ids: Collection[int]) -> list[SightingRow]:
    """What a kept run said. Its SQL is left out where that names a purged dataset."""
    names = "ARRAY(SELECT name_id FROM run_datasets WHERE run_id = $1)"
    columns = ", ".join(f"g.{name}" for name in SightingRow._fields)
    found = await connection.fetch(
        f"""
        SELECT {columns} FROM sightings g WHERE g.cause_id = $1 AND NOT (
            EXISTS (SELECT FROM exclusions WHERE holder_id = $1)
            AND (SELECT aspect FROM scopes WHERE id = g.scope_id) = 'sql')
        UNION ALL
        SELECT {columns} FROM runs r, LATERAL ({own_scopes("r.job_id", names, "$2")}) c, LATERAL (
            SELECT * FROM sightings
            WHERE scope_id = c.id AND at IN (r.first_at, r.ended_at) AND cause_id IS NULL OFFSET 0
        ) g
        -- Another event may share the instant, but only what the job says each time is said twice.
        WHERE r.id = $1 AND (
            SELECT true FROM sightings
            WHERE scope_id = c.id AND statement_id = g.statement_id AND at <> g.at LIMIT 1)
        """,
        run_id,
        list(speaker_ids),
    )
    return [SightingRow(*row) for row in found]


async def sweep(connection: Connection) -> None:
    """After a purge, delete the notes of the runs whose like is gone."""
    await connection.execute(
        f"""
        DELETE FROM pruned_runs p WHERE NOT EXISTS (
            SELECT FROM runs r WHERE r.job_id = p.job_id AND {likeness("r")} = p.likeness);
        DELETE FROM pruned_writes w WHERE NOT EXISTS (SELECT FROM pruned_runs WHERE id = w.run_id)
        """
    )
