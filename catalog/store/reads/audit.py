"""The audit log, and the versions that it gives to entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from catalog.model.ids import digest
from catalog.model.names import DatasetName
from catalog.model.times import PRESENT
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.jobs import JobRecord
from catalog.store.reads.labels import LabelRecord
from catalog.store.reads.pages import Listing, Order
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters

Entity = DatasetRecord | ColumnRecord | JobRecord | LabelRecord

# An edit is filed under the name that its dataset had then. Other subjects have one id, and no such row.
_IDS_OF = "ARRAY(SELECT id FROM dataset_names WHERE dataset_id = {0}) || {0}"


class AuditEntry(NamedTuple):
    at: datetime
    actor: str
    action: str
    entity_kind: str | None
    urn: str | None
    field: str
    old_value: str | None
    new_value: str | None
    reason: str | None


@dataclass(frozen=True)
class AuditFilter:
    # A subject id, with a column id where only that column is meant.
    about: tuple[int, int | None] | None = None
    actors: Sequence[str] | None = None
    actions: Sequence[str] | None = None
    since: datetime | None = None
    until: datetime | None = None


def audit_key(entity: Entity | DatasetName) -> tuple[int, int | None]:
    if isinstance(entity, ColumnRecord):
        return entity.dataset_id, digest(entity.name.lower())
    return entity.id, None


def entries(wanted: AuditFilter) -> Listing[AuditEntry]:
    parameters = Parameters()
    conditions = ["true"]
    if wanted.about:
        subject_id, column_id = wanted.about
        conditions.append(f"a.subject_id = ANY({_IDS_OF.format(parameters.add(subject_id) + '::bigint')})")
        if column_id is not None:
            conditions.append(f"a.column_id = {parameters.add(column_id)}")
    if wanted.actors is not None:
        conditions.append(
            f"a.actor_id = ANY({parameters.add([digest(each.lower()) for each in wanted.actors])})"
        )
    if wanted.actions is not None:
        conditions.append(f"a.action = ANY({parameters.add(list(wanted.actions))})")
    if wanted.since:
        conditions.append(f"a.at >= {parameters.add(wanted.since)}")
    if wanted.until:
        conditions.append(f"a.at < {parameters.add(wanted.until)}")
    return Listing(
        ", ".join(f"a.{name}" for name in AuditEntry._fields),
        f"audit_log a WHERE {' AND '.join(conditions)}",
        Order("audit", {"a.id": int}, descending=True),
        lambda row, _: AuditEntry(*row[: len(AuditEntry._fields)]),
        PRESENT,
        parameters,
    )


async def versions(snapshot: Snapshot, entities: Sequence[Entity]) -> list[int]:
    """How many edits each has had."""
    subject_ids, column_ids = zip(*map(audit_key, entities), strict=True)
    rows = await snapshot.fetch(
        f"""
        SELECT (
            SELECT count(DISTINCT a.edit) FROM audit_log a
            WHERE a.subject_id = ANY({_IDS_OF.format("wanted.id")})
              AND a.column_id IS NOT DISTINCT FROM wanted.column_id AND a.at <= $at
        )
        FROM unnest($ids::bigint[], $column_ids::bigint[]) WITH ORDINALITY wanted(id, column_id, n) ORDER BY n
        """,
        ids=subject_ids,
        column_ids=column_ids,
        at=entities[0].at,
    )
    return [row[0] for row in rows]
