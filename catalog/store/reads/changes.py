"""The change log, oldest first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from asyncpg import Record

from catalog.model.names import DatasetName, JobName, LabelKind, LabelName
from catalog.model.times import PRESENT
from catalog.store.reads.audit import Entity
from catalog.store.reads.cursors import pack
from catalog.store.reads.datasets import load_datasets
from catalog.store.reads.jobs import load_jobs
from catalog.store.reads.labels import load_labels
from catalog.store.reads.pages import Listing, Order
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters

_ORDER = Order("changes", {"c.id": int})


@dataclass(slots=True)
class ChangeRecord:
    at: datetime
    # What its name leads to now.
    entity_id: int
    entity_kind: str
    urn: str
    kinds: list[str]


def _change(row: Record, _: datetime) -> ChangeRecord:
    at, entity_id, subject_kind, namespace, name, kinds = row[:6]
    if subject_kind == "label":
        label = LabelName(LabelKind(namespace), name)
        return ChangeRecord(at, entity_id, label.kind.entity_kind, label.urn, kinds)
    named = DatasetName if subject_kind == "dataset" else JobName
    return ChangeRecord(at, entity_id, subject_kind.upper(), named(namespace, name).urn, kinds)


def feed(entity_kinds: Sequence[str] | None) -> Listing[ChangeRecord]:
    parameters = Parameters()
    condition = "true"
    if entity_kinds is not None:
        labels = {kind.entity_kind: kind.value for kind in LabelKind}
        wanted = parameters.add([labels.get(kind, kind.lower()) for kind in entity_kinds])
        condition = (
            f"CASE c.subject_kind WHEN 'label' THEN c.namespace ELSE c.subject_kind END = ANY({wanted})"
        )
    entity_id = "coalesce((SELECT dataset_id FROM dataset_names WHERE id = c.subject_id), c.subject_id)"
    columns = f"c.at, {entity_id}, c.subject_kind, c.namespace, c.name, c.kinds"
    return Listing(columns, f"changes c WHERE {condition}", _ORDER, _change, PRESENT, parameters)


async def latest_cursor(snapshot: Snapshot) -> str:
    [row] = await snapshot.fetch("SELECT coalesce(max(id), 0) FROM changes")
    return pack(_ORDER.name, row[0])


async def entities(snapshot: Snapshot, changes: Sequence[ChangeRecord]) -> list[Entity | None]:
    ids = {change.entity_id for change in changes}
    found: dict[int, Entity] = {
        **await load_datasets(snapshot, ids, PRESENT),
        **await load_jobs(snapshot, ids, PRESENT),
        **await load_labels(snapshot, ids, PRESENT),
    }
    return [found.get(change.entity_id) for change in changes]
