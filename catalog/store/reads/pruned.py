"""Where pruned runs are missing from an answer."""

from collections.abc import Sequence
from datetime import datetime

from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.jobs import JobRecord
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.versions import Read


async def run_counts(snapshot: Snapshot, jobs: Sequence[JobRecord]) -> list[int]:
    rows = await snapshot.fetch(
        """SELECT (SELECT count(*) FROM pruned_runs WHERE job_id = job.id AND first_at <= $at)
        FROM unnest($ids::bigint[]) WITH ORDINALITY job (id, n) ORDER BY n""",
        ids=[job.id for job in jobs],
        at=jobs[0].at,
    )
    return [row[0] for row in rows]


async def write_counts(snapshot: Snapshot, datasets: Sequence[DatasetRecord]) -> list[int]:
    rows = await snapshot.fetch(
        """SELECT (
            SELECT count(DISTINCT w.run_id) FROM dataset_names n JOIN pruned_writes w ON w.name_id = n.id
            WHERE n.dataset_id = wanted.id AND w.at <= $at
        ) FROM unnest($ids::bigint[]) WITH ORDINALITY wanted (id, place) ORDER BY place""",
        ids=[dataset.id for dataset in datasets],
        at=datasets[0].at,
    )
    return [row[0] for row in rows]


async def last_writes(snapshot: Snapshot, reads: Sequence[Read], at: datetime) -> dict[Read, datetime]:
    """The last pruned write before each read that has one. With a label, the last that gave that label."""
    if not reads:
        return {}
    rows = await snapshot.fetch(
        """SELECT (
            SELECT max((
                SELECT w.at FROM pruned_writes w
                WHERE w.name_id = n.id AND w.at <= least(read.until, $at)
                  AND (read.label IS NULL OR w.version = read.label) ORDER BY w.at DESC LIMIT 1
            )) FROM dataset_names n WHERE n.dataset_id = read.id
        ) FROM unnest($ids::bigint[], $ends::timestamptz[], $labels::text[])
            WITH ORDINALITY read (id, until, label, place) ORDER BY place""",
        ids=[read.dataset_id for read in reads],
        ends=[read.reading.start if read.label is None else read.reading.end for read in reads],
        labels=[read.label for read in reads],
        at=at,
    )
    return {read: row[0] for read, row in zip(reads, rows, strict=True) if row[0]}
