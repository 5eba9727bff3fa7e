"""Owners, tags and glossary terms, and what they are assigned to."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from asyncpg import Record

from catalog.model.names import LabelKind, LabelName
from catalog.model.times import PRESENT
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord, Property, sorted_properties
from catalog.store.reads.jobs import JobRecord
from catalog.store.reads.pages import Listing, Order
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, among, holds

_COLUMNS = """l.id, l.kind, coalesce(ls.name, l.name) AS name, ls.description, ls.email, ls.parent_id,
    coalesce(ls.synonyms, '{}') AS synonyms, ls.owner_kind, ls.contacts"""
_LABELS = f"labels l LEFT JOIN label_states ls ON ls.label_id = l.id AND {holds('ls')}"
# The LIMITs keep each test an index probe: a plain EXISTS under OR may be hashed, by reading a whole table.
_IN_USE = f"""(ls.label_id IS NOT NULL
    OR (SELECT true FROM assignments a WHERE a.label_id = l.id AND {holds("a")}
        ORDER BY a.subject_kind LIMIT 1)
    OR (SELECT true FROM label_states child WHERE child.parent_id = l.id AND {holds("child")} LIMIT 1))"""
_BY_NAME = Order("labels", {"l.sort_key": str, "l.id": int})

Subject = DatasetRecord | ColumnRecord | JobRecord


@dataclass(slots=True)
class LabelRecord:
    at: datetime
    id: int
    kind: str
    name: str
    description: str | None = None
    email: str | None = None
    parent_id: int | None = None
    synonyms: Sequence[str] = ()
    owner_kind: str | None = None
    contact_values: dict[str, str] | None = None

    @property
    def urn(self) -> str:
        return LabelName(LabelKind(self.kind), self.name).urn

    @property
    def contacts(self) -> list[Property]:
        return sorted_properties(self.contact_values)


@dataclass(slots=True)
class Assignment:
    label: LabelRecord
    # An owner's role or a tag's value.
    value: str | None
    authority: int
    origin: str
    subject_id: int
    # The column one step upstream.
    source_id: int | None
    reason: str | None

    @property
    def at(self) -> datetime:
        return self.label.at


def _label(row: Record, at: datetime) -> LabelRecord:
    return LabelRecord(at, *row[:9])


async def load_labels(snapshot: Snapshot, ids: Collection[int], at: datetime) -> dict[int, LabelRecord]:
    """Those that are declared, assigned or a parent at that time."""
    if not ids:
        return {}
    rows = await snapshot.fetch(
        f"SELECT {_COLUMNS} FROM {_LABELS} WHERE l.id = ANY($ids) AND {_IN_USE}", ids=list(ids), at=at
    )
    return {row[0]: _label(row, at) for row in rows}


async def find_label(snapshot: Snapshot, kind: LabelKind, name: str, at: datetime) -> LabelRecord | None:
    label_id = LabelName(kind, name.strip()).id
    return (await load_labels(snapshot, [label_id], at)).get(label_id)


def of_kind(kind: LabelKind) -> Listing[LabelRecord]:
    source = f"{_LABELS} WHERE l.kind = $kind AND {_IN_USE}"
    return Listing(_COLUMNS, source, _BY_NAME, _label, PRESENT, Parameters(kind=kind.value))


def children(at: datetime) -> Listing[LabelRecord]:
    return Listing(_COLUMNS, f"{_LABELS} WHERE ls.parent_id = parent.id", _BY_NAME, _label, at)


_NAMED_BY_PARENT = f"""SELECT unnest(r.related_ids) FROM label_states r
    WHERE r.label_id = parent.id AND {holds("r")}"""
_NAMING_PARENT = (
    f"SELECT r.label_id FROM label_states r WHERE r.related_ids @> ARRAY[parent.id] AND {holds('r')}"
)


def _among(ids: str, at: datetime) -> Listing[LabelRecord]:
    return Listing(_COLUMNS, f"{_LABELS} WHERE l.id = ANY(ARRAY({ids}))", _BY_NAME, _label, at)


def teams(at: datetime) -> Listing[LabelRecord]:
    return _among(_NAMED_BY_PARENT, at)


def members(at: datetime) -> Listing[LabelRecord]:
    return _among(_NAMING_PARENT, at)


def related_terms(at: datetime) -> Listing[LabelRecord]:
    return _among(f"{_NAMED_BY_PARENT} UNION {_NAMING_PARENT}", at)


async def assignments(
    kind: LabelKind, snapshot: Snapshot, subjects: Sequence[Subject]
) -> list[list[Assignment]]:
    """By name, and the strongest first."""
    at = subjects[0].at
    rows = await snapshot.fetch(
        f"""
        SELECT a.subject_id, a.label_id, a.value, a.authority, a.origin, a.inherited_from, a.reason
        FROM assignments a
        WHERE a.holder_id = ANY($holders) AND {among("a.subject_id", "$ids")}
          AND a.label_kind = $kind AND {holds("a")}
        """,
        holders=list({each.dataset_id if isinstance(each, ColumnRecord) else each.id for each in subjects}),
        ids=[each.id for each in subjects],
        kind=kind.value,
        at=at,
    )
    labels = await load_labels(snapshot, {row[1] for row in rows}, at)
    # An inferred row outlasts its label until the follow-up work is done.
    rows = [row for row in rows if row[1] in labels]
    rows.sort(key=lambda row: (labels[row[1]].name.lower(), row[3], row[4], row[2] or ""))
    found = defaultdict(list)
    for subject_id, label_id, value, authority, origin, source_id, reason in rows:
        found[subject_id].append(
            Assignment(labels[label_id], value, authority, origin, subject_id, source_id, reason)
        )
    return [found[subject.id] for subject in subjects]


async def assigned(
    kind: LabelKind, snapshot: Snapshot, subjects: Sequence[Subject]
) -> list[list[LabelRecord]]:
    return [
        list({each.label.id: each.label for each in found}.values())
        for found in await assignments(kind, snapshot, subjects)
    ]
