"""Finding and deleting old runs."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.store.database import Connection
from catalog.store.writes.pruned_runs import likeness, own_scopes
from catalog.store.writes.sightings import SightingRow

_SIGHTING = ", ".join(f"g.{name}" for name in SightingRow._fields)


class OldRun(NamedTuple):
    first_at: datetime
    id: int
    last_at: datetime
    likeness: int
    # It completed and one origin reported it, or it is known only as a parent.
    is_plain: bool
    children: list[int]


class Repeat(NamedTuple):
    before: OldRun
    run: OldRun
    after: OldRun


async def jobs_with_more_runs(
    connection: Connection, job_ids: Collection[int], latest: int, before: datetime
) -> dict[int, datetime]:
    """For each job with old runs beyond its `latest`, the time before which those ended.

    A job with no completed run counts those that it is known to have had as a parent.
    """
    earliest = """(SELECT first_at FROM runs WHERE job_id = job.id AND state = '{}'
        ORDER BY first_at DESC OFFSET $2 - 1 LIMIT 1)"""
    found = await connection.fetch(
        f"""
        SELECT job.id, least($3, kept.since) FROM unnest($1::bigint[]) job (id), LATERAL (
            SELECT CASE WHEN (SELECT true FROM runs WHERE job_id = job.id AND state = 'COMPLETED'
                ORDER BY first_at DESC LIMIT 1)
            THEN {earliest.format("COMPLETED")} ELSE {earliest.format("UNKNOWN")} END AS since OFFSET 0
        ) kept
        WHERE kept.since IS NOT NULL AND (SELECT min(first_at) FROM runs WHERE job_id = job.id) < $3
        """,
        list(job_ids),
        latest,
        before,
    )
    return {row[0]: row[1] for row in found}


async def runs_from(
    connection: Connection, job_id: int, start: tuple[datetime, int], limit: int
) -> list[OldRun]:
    found = await connection.fetch(
        f"""
        SELECT first_at, id, last_at, {likeness("r")},
            (state = 'COMPLETED' AND cardinality(origin_ids) = 1 OR cardinality(origin_ids) = 0)
                AND (SELECT true FROM exclusions WHERE holder_id = r.id LIMIT 1) IS NULL,
            ARRAY(SELECT id FROM runs WHERE parent_id = r.id)
        FROM runs r WHERE job_id = $1 AND (first_at, id) >= ($2, $3) ORDER BY first_at, id LIMIT $4
        """,
        job_id,
        *start,
        limit,
    )
    return [OldRun(*row) for row in found]


async def changes_near(
    connection: Connection, job_id: int, since: datetime, until: datetime
) -> list[datetime]:
    """When the job changed, or a dataset that it ever used, in order."""
    found = await connection.fetch(
        """
        WITH used AS (
            SELECT ARRAY(
                SELECT other_id FROM job_links WHERE job_id = $1
                UNION SELECT unnest(ARRAY[source_id, target_id]) FROM claims WHERE job_id = $1) AS ids
        )
        SELECT DISTINCT at FROM used, LATERAL (
            SELECT valid_from, valid_to FROM dataset_states WHERE dataset_id = ANY(ids)
            UNION ALL SELECT held_from, held_to FROM holdings WHERE dataset_id = ANY(ids)
            UNION ALL SELECT valid_from, valid_to FROM job_states WHERE job_id = $1
            UNION ALL SELECT valid_from, valid_to FROM job_links WHERE job_id = $1
            UNION ALL SELECT valid_from, valid_to FROM assignments WHERE holder_id = $1
        ) span (began, ended), unnest(ARRAY[began, ended]) at
        WHERE at BETWEEN $2 AND $3 ORDER BY at
        """,
        job_id,
        since,
        until,
    )
    return [row[0] for row in found]


async def last_writers(connection: Connection, name_ids: Collection[int]) -> set[int]:
    found = await connection.fetch(
        """SELECT w.run_id FROM unnest($1::bigint[]) n (id), LATERAL (
            SELECT run_id FROM run_datasets WHERE name_id = n.id AND is_output AND NOT failed
            ORDER BY at DESC, run_id DESC LIMIT 1) w""",
        list(name_ids),
    )
    return {row[0] for row in found}


async def writers_met_by(connection: Connection, run_ids: Collection[int]) -> set[int]:
    """The runs whose writes these may have read, also through views, or added to."""
    writes = "SELECT run_id FROM run_datasets u WHERE name_id = n.id AND is_output AND NOT failed"
    found = await connection.fetch(
        f"""
        WITH RECURSIVE met (dataset_id, began, ended, version) AS (
            SELECT (SELECT dataset_id FROM dataset_names WHERE id = u.name_id), r.first_at, r.last_at,
                CASE WHEN NOT u.is_output THEN u.version END
            FROM runs r JOIN run_datasets u ON u.run_id = r.id WHERE r.id = ANY($1) AND u.run_id = ANY($1)
            UNION
            SELECT under.source_id, began, ended, NULL FROM met, LATERAL (
                SELECT source_id FROM edges WHERE target_id = met.dataset_id AND (
                    SELECT true FROM dataset_states
                    WHERE dataset_id = met.dataset_id AND kind = 'VIEW' LIMIT 1
                ) OFFSET 0
            ) under
        )
        SELECT DISTINCT w.run_id FROM met,
        LATERAL (SELECT id FROM dataset_names WHERE dataset_id = met.dataset_id OFFSET 0) n, LATERAL (
            ({writes} AND at <= began ORDER BY at DESC, run_id DESC LIMIT 1)
            UNION ALL ({writes} AND at > began ORDER BY at LIMIT 1)
            UNION ALL ({writes} AND version IS NOT NULL AND version = met.version AND at <= ended
                AND hashtextextended(version, 0) = hashtextextended(met.version, 0) ORDER BY at DESC LIMIT 2)
        ) w
        """,
        list(run_ids),
    )
    return {row[0] for row in found}


async def take_sightings(
    connection: Connection, job_id: int, repeats: Sequence[Repeat], speaker_ids: Collection[int]
) -> list[SightingRow]:
    """Delete what these runs said, and what their SQL said. The caller must check that it changes nothing."""
    by_cause = f"DELETE FROM sightings g WHERE cause_id = ANY($1) RETURNING {_SIGHTING}"
    ids = [each.run.id for each in repeats]
    gone = [SightingRow(*row) for row in await connection.fetch(by_cause, ids)]
    traced = await connection.fetch(
        """DELETE FROM traces t
        USING unnest($1::bigint[], $2::timestamptz[], $3::bigint[]) g (scope_id, at, id)
        WHERE (t.scope_id, t.at, t.sighting_id) = (g.scope_id, g.at, g.id) RETURNING g.id""",
        [row.scope_id for row in gone],
        [row.at for row in gone],
        [row.id for row in gone],
    )
    gone += [SightingRow(*row) for row in await connection.fetch(by_cause, [row[0] for row in traced])]
    names = "ARRAY(SELECT DISTINCT name_id FROM run_datasets WHERE run_id = ANY($2))"
    same = "SELECT true FROM sightings WHERE scope_id = c.id AND statement_id = s.statement_id"
    # What events say directly names no run, so it goes where the runs on both sides said it too.
    direct = await connection.fetch(
        f"""
        DELETE FROM sightings g WHERE ctid = ANY(ARRAY(
            SELECT s.ctid FROM ({own_scopes("$1::bigint", names, "$3")}) c,
            unnest($4::timestamptz[], $5::timestamptz[], $6::timestamptz[], $7::timestamptz[],
                $8::timestamptz[], $9::timestamptz[]) r (began0, ended0, began, ended, began2, ended2),
            LATERAL (
                SELECT ctid, at, statement_id FROM sightings WHERE scope_id = c.id AND cause_id IS NULL
                  AND at BETWEEN r.began AND r.ended AND at > r.began0 AND at < r.ended2 OFFSET 0
            ) s
            WHERE ({same} AND at BETWEEN r.began0 AND r.ended0 AND at < s.at LIMIT 1)
              AND ({same} AND at BETWEEN r.began2 AND r.ended2 AND at > s.at LIMIT 1)
        )) RETURNING {_SIGHTING}
        """,
        job_id,
        ids,
        list(speaker_ids),
        *zip(*([at for run in each for at in (run.first_at, run.last_at)] for each in repeats), strict=True),
    )
    return gone + [SightingRow(*row) for row in direct]


async def replace_with_notes(connection: Connection, run_ids: Collection[int]) -> None:
    await connection.execute(
        f"""
        WITH gone AS (DELETE FROM runs WHERE id = ANY($1) RETURNING *),
        used AS (DELETE FROM run_datasets WHERE run_id = ANY($1) RETURNING *),
        events AS (DELETE FROM events WHERE run_id = ANY($1)),
        outlines AS (DELETE FROM event_outlines WHERE run_id = ANY($1)),
        written AS (
            INSERT INTO pruned_writes (name_id, at, run_id, version, rows)
            SELECT name_id, at, run_id, version, rows FROM used WHERE is_output ON CONFLICT DO NOTHING
        )
        INSERT INTO pruned_runs (id, job_id, group_id, first_at, ended_at, likeness)
        SELECT id, job_id, coalesce(parent_id, id), first_at, ended_at, {likeness("gone")} FROM gone
        ON CONFLICT DO NOTHING
        """,
        list(run_ids),
    )
