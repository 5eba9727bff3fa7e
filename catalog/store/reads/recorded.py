"""What is already recorded under one observation's name."""

from datetime import datetime
from typing import Any, NamedTuple

from catalog.model.records import Check, Measurement
from catalog.store.reads.snapshot import Snapshot


class Recorded(NamedTuple):
    id: int
    # As `result_of` gives it.
    result: tuple[Any, ...]


def table_of(seen: Check | Measurement) -> str:
    return "checks" if isinstance(seen, Check) else "measurements"


def result_of(seen: Check | Measurement) -> tuple[Any, ...]:
    return (seen.passed, seen.severity, seen.detail) if isinstance(seen, Check) else (seen.value,)


async def latest_like(snapshot: Snapshot, seen: Check | Measurement, since: datetime) -> Recorded | None:
    """The last one from `since` to its own time, under any name of the dataset, that no run reported."""
    result = "NOT o.failed, o.severity, o.detail" if isinstance(seen, Check) else "o.value"
    rows = await snapshot.fetch(
        f"""
        SELECT o.id, {result} FROM dataset_names n, LATERAL (
            SELECT * FROM {table_of(seen)} WHERE name_id = n.id AND at BETWEEN $since AND $at OFFSET 0
        ) o
        WHERE n.dataset_id = (SELECT dataset_id FROM dataset_names WHERE id = $name_id) AND o.run_id IS NULL
          AND o.name = $name AND o.column_name IS NOT DISTINCT FROM $column
        ORDER BY o.at DESC, o.id LIMIT 1
        """,
        name_id=seen.dataset.id,
        since=since,
        at=seen.at,
        name=seen.name,
        column=seen.column,
    )
    return Recorded(rows[0][0], tuple(rows[0][1:])) if rows else None
