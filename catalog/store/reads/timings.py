"""The jobs that write datasets, and when they ran."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds

RUNS_TIMED = 30


class Span(NamedTuple):
    start: datetime
    end: datetime


async def writers(
    snapshot: Snapshot, dataset_ids: Collection[int], at: datetime
) -> dict[int, dict[int, set[int]]]:
    """For each dataset, the jobs that write it, with the sources that each is known to read for that."""
    rows = await snapshot.fetch(
        f"""
        SELECT target.id, found.* FROM unnest($ids::bigint[]) target(id), LATERAL (
            SELECT job_id, array_remove(array_agg(source_id), NULL) FROM (
                SELECT c.job_id, c.source_id FROM claims c
                WHERE c.target_id = target.id AND c.job_id IS NOT NULL AND {holds("c")}
                UNION SELECT k.job_id, NULL FROM job_links k
                WHERE k.other_id = target.id AND k.role = 'output' AND {holds("k")}
            ) links GROUP BY job_id
        ) found""",
        ids=list(dataset_ids),
        at=at,
    )
    found: dict[int, dict[int, set[int]]] = defaultdict(dict)
    for dataset_id, job_id, sources in rows:
        found[dataset_id][job_id] = set(sources)
    return found


async def completed_runs(snapshot: Snapshot, job_ids: Collection[int], at: datetime) -> dict[int, list[Span]]:
    """The latest of each job that reported both a start and an end, in the order that they ended."""
    rows = await snapshot.fetch(
        """
        SELECT job.id, array_agg(started_at ORDER BY ended_at), array_agg(ended_at ORDER BY ended_at)
        FROM unnest($ids::bigint[]) job(id), LATERAL (
            SELECT started_at, ended_at FROM runs
            WHERE job_id = job.id AND first_at <= $at AND state = 'COMPLETED'
                AND ended_at <= $at AND started_at < ended_at
            ORDER BY first_at DESC LIMIT $most
        ) timed GROUP BY job.id""",
        ids=list(job_ids),
        at=at,
        most=RUNS_TIMED,
    )
    snapshot.steps.spend(sum(len(row[1]) for row in rows))
    return {row[0]: list(map(Span, row[1], row[2])) for row in rows}
