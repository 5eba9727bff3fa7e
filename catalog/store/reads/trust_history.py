"""What trust scores were made of at earlier times."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.store.reads.snapshot import Snapshot
from catalog.store.trust import Observations, count_observations


class Parts(NamedTuple):
    at: datetime
    coverage: float
    transparency: float
    observations: Observations


async def parts_over_time(
    snapshot: Snapshot, dataset_ids: Collection[int], times: Sequence[datetime]
) -> dict[int, list[Parts]]:
    """Oldest first, for the times at which each dataset was known."""
    rows = await snapshot.fetch(
        """
        SELECT moment.at, s.dataset_id, s.coverage, s.transparency
        FROM dataset_states s JOIN unnest($times::timestamptz[]) moment(at)
          ON s.valid_from <= moment.at AND (s.valid_to IS NULL OR s.valid_to > moment.at)
        WHERE s.dataset_id = ANY($ids)
        """,
        ids=list(dataset_ids),
        times=list(times),
    )
    states: dict[datetime, dict[int, tuple[float, float]]] = {}
    for at, dataset_id, coverage, transparency in rows:
        states.setdefault(at, {})[dataset_id] = (coverage, transparency)
    found: dict[int, list[Parts]] = {dataset_id: [] for dataset_id in dataset_ids}
    for at, known in sorted(states.items()):
        # The very count that `asOf` makes, so that the two cannot disagree.
        async with snapshot.connection() as connection:
            counted = await count_observations(connection, known, at)
        for dataset_id, state in known.items():
            found[dataset_id].append(Parts(at, *state, counted.get(dataset_id, Observations())))
    return found
