"""When each dataset's data last changed."""

from collections.abc import Collection
from datetime import datetime

from catalog.store.reads.snapshot import Snapshot

# A measurement whose value is the time of the last change, in seconds since 1970.
LAST_UPDATED = "last_updated"
LAST_UPDATES = f"""SELECT n.dataset_id, max(greatest(
    (SELECT r.at FROM run_datasets r
     WHERE r.name_id = n.id AND r.is_output AND r.at <= $at AND NOT r.failed
     ORDER BY r.at DESC LIMIT 1),
    (SELECT max(w.at) FROM pruned_writes w WHERE w.name_id = n.id AND w.at <= $at),
    (SELECT c.at FROM commits c WHERE c.name_id = n.id AND c.at <= $at AND c.changes_data
     ORDER BY c.at DESC LIMIT 1),
    (SELECT to_timestamp(least(m.value, extract(epoch FROM m.at)::float8)) FROM measurements m
     WHERE m.name_id = n.id AND m.name = '{LAST_UPDATED}' AND m.at <= $at AND m.value > 0
     ORDER BY m.at DESC, m.value DESC LIMIT 1)
)) FROM dataset_names n WHERE n.dataset_id = ANY($ids) GROUP BY 1"""


async def last_updates(snapshot: Snapshot, dataset_ids: Collection[int], at: datetime) -> dict[int, datetime]:
    """The latest of a completed run that wrote it, a commit that changed it, and `last_updated`.

    A dataset with none, such as a view or dashboard that nothing writes, is left out.
    """
    rows = await snapshot.fetch(LAST_UPDATES, ids=list(dataset_ids), at=at)
    return {row[0]: row[1] for row in rows if row[1] is not None}
