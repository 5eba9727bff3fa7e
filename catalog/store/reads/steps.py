"""How a dataset comes to be written."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from catalog.model.statements import RENAME
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds


class Writer(NamedTuple):
    job_id: int
    run_id: int | None


async def writers_of(snapshot: Snapshot, dataset_ids: Collection[int], at: datetime) -> dict[int, Writer]:
    """Of the jobs that write each, the one that began a run last. That run need not name any output."""
    rows = await snapshot.fetch(
        f"""
        SELECT DISTINCT ON (w.dataset_id) w.dataset_id, w.job_id, latest.id FROM (
            SELECT k.other_id, k.job_id FROM job_links k
            WHERE k.other_id = ANY($ids) AND k.role = 'output' AND {holds("k")}
            UNION SELECT c.target_id, c.job_id FROM claims c
            WHERE c.target_id = ANY($ids) AND c.job_id IS NOT NULL AND {holds("c")}
        ) w(dataset_id, job_id) LEFT JOIN LATERAL (
            SELECT r.id, r.first_at FROM runs r WHERE r.job_id = w.job_id AND r.first_at <= $at
            ORDER BY r.first_at DESC, r.id DESC LIMIT 1
        ) latest ON true
        ORDER BY w.dataset_id, latest.first_at DESC NULLS LAST, w.job_id
        """,
        ids=list(dataset_ids),
        at=at,
    )
    return {row[0]: Writer(row[1], row[2]) for row in rows}


async def renamed_among(snapshot: Snapshot, dataset_ids: Collection[int], at: datetime) -> set[int]:
    """Those whose data went on under another name."""
    if not dataset_ids:
        return set()
    rows = await snapshot.fetch(
        f"""
        SELECT DISTINCT e.source_id FROM edges e
        JOIN claims c ON c.target_id = e.target_id AND c.source_id = e.source_id
        WHERE e.source_id = ANY($ids) AND c.operation = $rename AND {holds("e")} AND {holds("c")}
        """,
        ids=list(dataset_ids),
        rename=RENAME,
        at=at,
    )
    return {row[0] for row in rows}
