"""The runs that write some datasets and the checks on them, read in bulk."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from catalog.store.reads.observations import CheckRecord
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds

# However old they are, this many of a job's runs are read, to know its rhythm.
_FEWEST_RUNS = 12
_NAMES = """unnest($ids::bigint[]) wanted(id),
    LATERAL (SELECT * FROM dataset_names WHERE dataset_id = wanted.id OFFSET 0) n"""


class RunOutcome(NamedTuple):
    id: int
    start: datetime
    # None while it runs.
    end: datetime | None
    failed: bool
    error: str | None
    # Of a failed run: the datasets that it names as outputs.
    outputs: list[int]


async def last_observed(snapshot: Snapshot, dataset_id: int, at: datetime) -> datetime | None:
    """When it was last measured, checked or written."""
    [[latest]] = await snapshot.fetch(
        f"""SELECT max(greatest(
            (SELECT max(at) FROM measurements WHERE name_id = n.id AND at <= $at),
            (SELECT max(at) FROM commits WHERE name_id = n.id AND at <= $at),
            (SELECT max(at) FROM checks WHERE name_id = n.id AND at <= $at),
            (SELECT max(at) FROM pruned_writes WHERE name_id = n.id AND at <= $at),
            (SELECT max(at) FROM run_datasets WHERE name_id = n.id AND is_output AND at <= $at)
        )) FROM {_NAMES}""",
        ids=[dataset_id],
        at=at,
    )
    return latest if isinstance(latest, datetime) else None


async def last_run_anywhere(snapshot: Snapshot, at: datetime) -> datetime | None:
    [[latest]] = await snapshot.fetch("SELECT max(first_at) FROM runs WHERE first_at <= $at", at=at)
    return latest if isinstance(latest, datetime) else None


async def writers_of(
    snapshot: Snapshot, ids: Collection[int], since: datetime, at: datetime
) -> dict[int, list[int]]:
    """The jobs that wrote each dataset, or tried to."""
    rows = await snapshot.fetch(
        f"""SELECT wanted.id, found.job_id FROM {_NAMES}, LATERAL (
            SELECT k.job_id FROM job_links k
            WHERE k.other_id = wanted.id AND k.role = 'output' AND {holds("k", "$since")}
            UNION SELECT c.job_id FROM claims c
            WHERE c.target_id = wanted.id AND c.job_id IS NOT NULL AND {holds("c", "$since")}
            UNION (SELECT (SELECT job_id FROM runs WHERE id = u.run_id) FROM run_datasets u
                WHERE u.name_id = n.id AND u.is_output AND u.at BETWEEN $since AND $at
                ORDER BY u.at DESC LIMIT {_FEWEST_RUNS})
        ) found GROUP BY 1, 2 ORDER BY 1, 2""",
        ids=list(ids),
        since=since,
        at=at,
    )
    found = defaultdict(list)
    for dataset_id, job_id in rows:
        found[dataset_id].append(job_id)
    return dict(found)


async def runs_of(
    snapshot: Snapshot, job_ids: Collection[int], since: datetime, at: datetime, most: int
) -> dict[int, list[RunOutcome]]:
    """The latest `most` runs of each job, oldest first."""
    latest = """SELECT id, first_at, ended_at, state, error FROM (
            SELECT id, job_id, first_at, ended_at, state, error FROM runs UNION ALL
            SELECT id, job_id, first_at, ended_at, 'COMPLETED', NULL FROM pruned_runs
            WHERE ended_at IS NOT NULL
        ) ran WHERE job_id = wanted.id AND state <> 'UNKNOWN' AND first_at <= $at {} ORDER BY first_at DESC"""
    rows = await snapshot.fetch(
        f"""SELECT wanted.id, r.id, r.first_at, CASE WHEN r.ended_at <= $at THEN r.ended_at END,
            coalesce(r.state IN ('FAILED', 'ABORTED') AND r.ended_at <= $at, false), left(r.error, 2000),
            CASE WHEN r.state = 'FAILED' THEN ARRAY(
                SELECT (SELECT dataset_id FROM dataset_names WHERE id = u.name_id)
                FROM run_datasets u WHERE u.run_id = r.id AND u.is_output
            ) ELSE '{{}}' END
        FROM unnest($ids::bigint[]) wanted(id), LATERAL (
            ({latest.format("AND first_at >= $since")} LIMIT $most)
            UNION ({latest.format("")} LIMIT {_FEWEST_RUNS})
        ) r""",
        ids=list(job_ids),
        since=since,
        at=at,
        most=most,
    )
    found = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row[2], row[1])):
        found[row[0]].append(RunOutcome(*row[1:]))
    return dict(found)


async def revisions_of(
    snapshot: Snapshot, job_ids: Collection[int], since: datetime, at: datetime
) -> dict[int, list[tuple[datetime, str]]]:
    """The versions that `sourceCodeLocation` gave for each job, oldest first, and from when."""
    rows = await snapshot.fetch(
        f"""SELECT wanted.id, s.valid_from, s.properties ->> 'version'
        FROM unnest($ids::bigint[]) wanted(id), LATERAL (
            SELECT * FROM job_states s WHERE s.job_id = wanted.id AND {holds("s", "$since")} OFFSET 0
        ) s WHERE s.properties ->> 'version' IS NOT NULL ORDER BY 2""",
        ids=list(job_ids),
        since=since,
        at=at,
    )
    found = defaultdict(list)
    for job_id, start, version in rows:
        found[job_id].append((start, version))
    return dict(found)


async def checks_of(
    snapshot: Snapshot, ids: Collection[int], since: datetime, at: datetime, most: int
) -> dict[int, list[CheckRecord]]:
    """The latest `most` results for each name of each dataset, oldest first."""
    rows = await snapshot.fetch(
        f"""SELECT wanted.id, o.name, o.column_name, o.at, o.run_id, NOT o.failed, o.severity, o.detail
        FROM {_NAMES}, LATERAL (
            SELECT * FROM checks WHERE name_id = n.id AND at BETWEEN $since AND $at
            ORDER BY at DESC LIMIT $most
        ) o""",
        ids=list(ids),
        since=since,
        at=at,
        most=most,
    )
    found = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row[3], row[1])):
        found[row[0]].append(CheckRecord(at, *row[1:]))
    return dict(found)
