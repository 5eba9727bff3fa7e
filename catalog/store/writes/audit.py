"""The audit log. Rows are only ever added."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.store.database import Connection
from catalog.store.writes.differences import copy


class AuditRow(NamedTuple):
    id: int
    edit: int
    at: datetime
    actor: str
    actor_id: int
    action: str
    entity_kind: str | None
    subject_id: int | None
    column_id: int | None
    urn: str | None
    field: str
    old_value: str | None
    new_value: str | None
    reason: str | None


async def last_entry(connection: Connection) -> tuple[int, datetime | None]:
    row = await connection.fetchrow("SELECT id, at FROM audit_log ORDER BY id DESC LIMIT 1")
    return (row[0], row[1]) if row else (0, None)


async def latest_values(
    connection: Connection, subject_ids: Collection[int], action: str
) -> dict[tuple[int, str], str | None]:
    """What this action last set each (subject id, field) to."""
    found = await connection.fetch(
        "SELECT DISTINCT ON (subject_id, field) subject_id, field, new_value FROM audit_log "
        "WHERE subject_id = ANY($1) AND action = $2 ORDER BY subject_id, field, id DESC",
        list(subject_ids),
        action,
    )
    return {(row[0], row[1]): row[2] for row in found}


async def save_audit(connection: Connection, entries: Sequence[AuditRow]) -> None:
    await copy(connection, "audit_log", AuditRow._fields, entries)
