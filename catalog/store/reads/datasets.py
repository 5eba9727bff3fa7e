"""Datasets, and the lists of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from asyncpg import Record

from catalog.model.names import DatasetName, LabelKind
from catalog.model.statements import LineageStatus
from catalog.model.times import PRESENT
from catalog.store.reads.filters import (
    DATASETS,
    NOT_DROPPED,
    DatasetFilter,
    dataset_condition,
    passes,
    require_present,
)
from catalog.store.reads.labelled import Labelled, leading_labels
from catalog.store.reads.pages import Listing, Order, Pager
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, holds, unseen
from catalog.store.trust import Observations, count_observations

_COLUMNS = """d.id, d.namespace, d.name, d.platform, d.aliases, s.kind, s.status, s.display_name,
    s.description, s.url, s.properties, s.valid_from, s.lineage_status, s.problems, s.coverage,
    s.transparency, s.deprecation_note,
    (SELECT dataset_id FROM dataset_names WHERE id = s.successor_id) AS successor_id"""
_BY_NAME = Order("datasets", {"d.sort_key": str, "d.id": int})
# With more datasets than this to check, reading the tables once is cheaper than looking each one up.
MOST_PROBED = 20_000
# With a plain equality, Postgres may look for a small namespace by reading every dataset in name order.
_IN_NAMESPACE = f"d.namespace_id = ANY(ARRAY[{{}}.id]) AND {NOT_DROPPED}"
# The ids of the datasets that are dropped now. They have an index of their own.
DROPPED_NOW = "SELECT s.dataset_id FROM dataset_states s WHERE s.status = 'DROPPED' AND s.valid_to IS NULL"
_WANTED = f"unnest({unseen('$ids')}) wanted (id)"
# Finds each by index, whatever the planner believes about the tables.
_EACH_WANTED = f"""SELECT found.* FROM {_WANTED},
    LATERAL (SELECT {_COLUMNS} FROM {DATASETS} WHERE d.id = wanted.id LIMIT 1) found"""


class Property(NamedTuple):
    key: str
    value: str


def sorted_properties(properties: dict[str, str] | None) -> list[Property]:
    return [Property(*item) for item in sorted((properties or {}).items())]


@dataclass(slots=True)
class DatasetRecord:
    at: datetime
    id: int
    namespace: str
    name: str
    platform: str | None
    aliases: list[str]
    kind: str
    status: str
    given_display_name: str | None
    description: str | None
    url: str | None
    property_values: dict[str, str]
    updated_at: datetime
    lineage_status: str
    lineage_problems: list[str]
    coverage: float
    transparency: float
    deprecation_note: str | None
    successor_id: int | None

    @property
    def urn(self) -> str:
        return DatasetName(self.namespace, self.name).urn

    @property
    def display_name(self) -> str:
        return self.given_display_name or self.name

    @property
    def is_source_of_record(self) -> bool:
        return self.lineage_status == LineageStatus.SOURCE

    @property
    def properties(self) -> list[Property]:
        return sorted_properties(self.property_values)


@dataclass(slots=True)
class NamespaceRecord:
    at: datetime
    id: int
    name: str
    platform: str | None


def _dataset(row: Record, at: datetime) -> DatasetRecord:
    return DatasetRecord(at, *row[:18])


async def load_datasets(snapshot: Snapshot, ids: Collection[int], at: datetime) -> dict[int, DatasetRecord]:
    """Those that exist at that time, dropped or not."""
    rows = await snapshot.fetch(_EACH_WANTED, ids=list(ids), at=at)
    return {row[0]: _dataset(row, at) for row in rows}


async def load_dataset_named(snapshot: Snapshot, name_id: int, at: datetime) -> DatasetRecord | None:
    rows = await snapshot.fetch(
        f"""SELECT {_COLUMNS} FROM {DATASETS}
        WHERE d.id = (SELECT dataset_id FROM dataset_names WHERE id = $id)""",
        id=name_id,
        at=at,
    )
    return _dataset(rows[0], at) if rows else None


async def matching_datasets(
    snapshot: Snapshot, ids: Collection[int], wanted: DatasetFilter, at: datetime
) -> set[int]:
    parameters = Parameters(ids=list(ids))
    condition = dataset_condition(wanted, parameters, at)
    if len(ids) > MOST_PROBED:
        select = f"SELECT d.id FROM {DATASETS} WHERE {condition}"
    else:
        select = f"SELECT wanted.id FROM {_WANTED} WHERE {passes('wanted.id', condition)}"
    [row] = await snapshot.fetch(f"SELECT ARRAY({select})", **parameters)
    return set(row[0]).intersection(ids)


async def observations(snapshot: Snapshot, datasets: Sequence[DatasetRecord]) -> list[Observations]:
    async with snapshot.connection() as connection:
        counted = await count_observations(connection, {each.id for each in datasets}, datasets[0].at)
    return [counted.get(dataset.id, Observations()) for dataset in datasets]


def _where(condition: str, at: datetime) -> Listing[DatasetRecord]:
    return Listing(_COLUMNS, f"{DATASETS} WHERE {condition}", _BY_NAME, _dataset, at)


def by_name(wanted: DatasetFilter, at: datetime) -> Listing[DatasetRecord]:
    parameters = Parameters()
    return replace(_where(dataset_condition(wanted, parameters, at), at), parameters=parameters)


def matching(wanted: DatasetFilter, at: datetime) -> Pager[DatasetRecord]:
    """The same as `by_name`, by the quickest way."""
    listing = by_name(wanted, at)
    ids = leading_labels(
        wanted, (LabelKind.OWNER, wanted.owners), (LabelKind.TERM, wanted.terms), (LabelKind.TAG, wanted.tags)
    )
    if ids is None:
        return listing
    return Labelled(listing, "dataset", f"{listing.parameters.add(ids)}::bigint[]", listing)


def by_update(wanted: DatasetFilter, at: datetime) -> Listing[DatasetRecord]:
    order = Order("updated", {"s.valid_from": datetime, "s.dataset_id": int}, descending=True)
    return replace(by_name(wanted, at), order=order)


def by_trust(wanted: DatasetFilter, at: datetime, *, descending: bool) -> Listing[DatasetRecord]:
    """Datasets whose score is not stored yet come last."""
    require_present(at, "Ordering by trust")
    listing = by_name(wanted, at)
    name, last = ("trust-", "(-1)::float8") if descending else ("trust+", "2::float8")
    unscored = replace(
        listing,
        source=f"{listing.source} AND NOT EXISTS (SELECT FROM trust_scores WHERE dataset_id = d.id)",
        order=Order(name, {last: float, "d.id": int}, descending),
    )
    return replace(
        listing,
        source=f"trust_scores scored, {listing.source} AND scored.dataset_id = d.id",
        order=Order(name, {"scored.score": float, "scored.dataset_id": int}, descending),
        rest=unscored,
    )


def in_namespace(at: datetime) -> Listing[DatasetRecord]:
    listing = _where(_IN_NAMESPACE.format("parent"), at)
    return replace(listing, order=replace(_BY_NAME, within="d.namespace_id"))


def holder_not_dropped(at: datetime) -> str:
    """A condition on `assignments a`."""
    dropped = DROPPED_NOW
    if at != PRESENT:
        dropped = f"SELECT FROM dataset_states s WHERE s.status = 'DROPPED' AND {holds('s')}"
    return f"NOT EXISTS ({dropped} AND s.dataset_id = a.holder_id OFFSET 0)"


def _holders(at: datetime) -> str:
    """Several origins may give one dataset the same label."""
    return f"""SELECT DISTINCT ON (a.sort_key, a.holder_id) a.sort_key, a.holder_id FROM assignments a
        WHERE a.label_id = parent.id AND a.subject_kind = 'dataset' AND {holds("a")}
        AND {holder_not_dropped(at)}"""


def with_label(at: datetime) -> Pager[DatasetRecord]:
    """Counted from the assignments alone, without looking each dataset up."""
    listing = _where(NOT_DROPPED, at)
    return Labelled(listing, "dataset", "ARRAY[parent.id]", replace(listing, source=f"({_holders(at)}) a"))


def job_inputs(at: datetime) -> Listing[DatasetRecord]:
    return _of_job("input", "source_id", at)


def job_outputs(at: datetime) -> Listing[DatasetRecord]:
    return _of_job("output", "target_id", at)


def _of_job(role: str, claimed_end: str, at: datetime) -> Listing[DatasetRecord]:
    ids = f"""SELECT k.other_id FROM job_links k
        WHERE k.job_id = parent.id AND k.role = '{role}' AND {holds("k")}
        UNION SELECT c.{claimed_end} FROM claims c WHERE c.job_id = parent.id AND {holds("c")}"""
    return _where(f"d.id = ANY(ARRAY({ids}))", at)


def all_namespaces() -> Listing[NamespaceRecord]:
    # Hops along the index from one namespace to the next, instead of reading every dataset.
    source = f"""(
        WITH RECURSIVE hop(id) AS (
            SELECT min(namespace_id) FROM datasets
            UNION ALL
            SELECT (SELECT min(namespace_id) FROM datasets WHERE namespace_id > hop.id)
            FROM hop WHERE hop.id IS NOT NULL
        ) SELECT id FROM hop
    ) place, LATERAL (
        SELECT d.namespace, d.platform FROM {DATASETS}
        WHERE {_IN_NAMESPACE.format("place")} ORDER BY d.namespace_id LIMIT 1
    ) sample WHERE true"""
    return Listing(
        "place.id, sample.namespace, sample.platform",
        source,
        Order("namespaces", {"sample.namespace": str}),
        lambda row, at: NamespaceRecord(at, *row[:3]),
        PRESENT,
    )
