"""Columns, and the versions of a dataset's schema."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from asyncpg import Record

from catalog.model.names import DatasetName, LabelKind
from catalog.store.reads.datasets import holder_not_dropped
from catalog.store.reads.filters import DATASETS, NOT_DROPPED, ColumnFilter, column_condition
from catalog.store.reads.labelled import Labelled, leading_labels
from catalog.store.reads.pages import Listing, Order, Pager
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, holds, unseen

_COLUMNS = """c.id, c.dataset_id, d.namespace, d.name AS dataset_name, c.name, cs.data_type, cs.description,
    cs.column_id IS NOT NULL AS listed"""
_IN_FORCE = (
    f"JOIN column_states cs ON cs.dataset_id = d.id AND {holds('cs')} JOIN columns c ON c.id = cs.column_id"
)
_BY_DATASET = Order(
    "columns", {"d.sort_key": str, "d.id": int, "cs.position::bigint": int, "c.id": int}, indexed=2
)


@dataclass(slots=True)
class ColumnRecord:
    at: datetime
    id: int
    dataset_id: int
    namespace: str
    dataset_name: str
    name: str
    data_type: str | None
    description: str | None
    exists: bool
    # The column whose description it shows, once `descriptions` has looked. It may be itself.
    described_by: "ColumnRecord | None" = field(default=None, compare=False, repr=False)

    @property
    def urn(self) -> str:
        return DatasetName(self.namespace, self.dataset_name).column_urn(self.name)


class NamedColumn(NamedTuple):
    """Stands in for a `ColumnRecord` where nothing else is asked of it."""

    name: str


class SchemaField(NamedTuple):
    name: str
    data_type: str | None


class SchemaChange(NamedTuple):
    kind: str
    column: str
    old_type: str | None
    new_type: str | None


class SchemaVersion(NamedTuple):
    valid_from: datetime
    origin: str
    complete: bool
    columns: list[SchemaField]
    changes: list[SchemaChange]


def _column(row: Record, at: datetime) -> ColumnRecord:
    return ColumnRecord(at, *row[:8])


async def load_columns(snapshot: Snapshot, ids: Collection[int], at: datetime) -> dict[int, ColumnRecord]:
    """Those that are gone too, since an edge may still name them."""
    rows = await snapshot.fetch(
        f"""
        SELECT found.* FROM unnest({unseen("$ids")}) wanted(id), LATERAL (
            SELECT {_COLUMNS} FROM columns c JOIN datasets d ON d.id = c.dataset_id
            LEFT JOIN column_states cs ON cs.column_id = c.id AND {holds("cs")}
            WHERE c.id = wanted.id LIMIT 1
        ) found
        """,
        # In order, since a dataset's columns then share pages of the indexes.
        ids=sorted(ids),
        at=at,
    )
    return {row[0]: _column(row, at) for row in rows}


def _where(condition: str, at: datetime) -> Listing[ColumnRecord]:
    return Listing(_COLUMNS, f"{DATASETS} {_IN_FORCE} WHERE {condition}", _BY_DATASET, _column, at)


def matching(wanted: ColumnFilter, at: datetime) -> Pager[ColumnRecord]:
    parameters = Parameters()
    listing = replace(_where(column_condition(wanted, parameters, at), at), parameters=parameters)
    ids = leading_labels(wanted.dataset, (LabelKind.TERM, wanted.terms), (LabelKind.TAG, wanted.tags))
    if ids is None or wanted.names or wanted.dataset.owners:
        return listing
    return Labelled(listing, "column", f"{parameters.add(ids)}::bigint[]", listing)


def of_dataset(at: datetime) -> Listing[ColumnRecord]:
    order = Order("position", {"cs.position::bigint": int, "c.id": int})
    return Listing(_COLUMNS, f"datasets d {_IN_FORCE} WHERE d.id = parent.id", order, _column, at)


def with_label(at: datetime) -> Pager[ColumnRecord]:
    """Counted in the order of their ids, which is that of the index that says whether they exist."""
    listing = _where(NOT_DROPPED, at)
    existing = f"""(
        SELECT DISTINCT ON (a.subject_id) a.subject_id FROM assignments a
        WHERE a.label_id = parent.id AND a.subject_kind = 'column' AND {holds("a")}
          AND {holder_not_dropped(at)} ORDER BY a.subject_id OFFSET 0
    ) a WHERE (
        SELECT true FROM column_states cs WHERE cs.column_id = a.subject_id AND {holds("cs")} LIMIT 1
    )"""
    return Labelled(listing, "column", "ARRAY[parent.id]", replace(listing, source=existing))


def schema_history(at: datetime) -> Listing[SchemaVersion]:
    source = """schema_versions v WHERE v.dataset_id = parent.id AND v.valid_from <= $at AND (
        v.changes <> '[]'
        OR v.valid_from = (SELECT min(valid_from) FROM schema_versions WHERE dataset_id = parent.id)
    )"""
    order = Order("schemas", {"v.valid_from": datetime, "v.digest": int}, descending=True)
    return Listing("v.valid_from, v.origin, v.complete, v.columns, v.changes", source, order, _version, at)


def _version(row: Record, _: datetime) -> SchemaVersion:
    fields = [SchemaField(name, data_type) for name, data_type, _nested in row["columns"]]
    changes = [SchemaChange(*change) for change in row["changes"]]
    return SchemaVersion(row["valid_from"], row["origin"], row["complete"], fields, changes)
