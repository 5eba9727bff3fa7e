"""A person's check or measurement, which replaces what it corrects."""

from catalog.model.records import Check, Measurement
from catalog.model.statements import CURATOR
from catalog.store.database import Connection
from catalog.store.reads.recorded import table_of
from catalog.store.writes.runs import save_checks, save_measurements


async def save_curated(connection: Connection, seen: Check | Measurement, corrected_id: int | None) -> None:
    if corrected_id is not None:
        await connection.execute(f"DELETE FROM {table_of(seen)} WHERE id = $1", corrected_id)
    if isinstance(seen, Check):
        await save_checks(connection, [(seen, CURATOR.origin)])
    else:
        await save_measurements(connection, [(seen, CURATOR.origin)])
