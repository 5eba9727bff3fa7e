"""Contracts, and the facts that their terms are checked against."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeAlias

import msgspec
from asyncpg import Record

from catalog.model.contracts import Promise
from catalog.model.names import DatasetName
from catalog.model.times import PRESENT, now
from catalog.store.reads.freshness import LAST_UPDATES
from catalog.store.reads.pages import Listing, Order
from catalog.store.reads.series import ROW_COUNT
from catalog.store.reads.statements import holds
from catalog.store.trust import WINDOW

# `Snapshot.fetch`, or the same without a request's bounds.
Fetch: TypeAlias = Callable[..., Awaitable[list[Record]]]

_COLUMNS = "c.dataset_id, c.origin, c.file, c.promise, c.valid_from, coalesce(c.known_from <= $at, false)"
_WANTED = "unnest($ids::bigint[]) wanted(id)"
_OF_DATASETS = f"""SELECT c.* FROM {_WANTED}, LATERAL (
    SELECT {_COLUMNS} FROM contracts c WHERE c.dataset_id = wanted.id AND {holds("c")} ORDER BY c.digest
) c"""
_SCHEMAS = f"""SELECT wanted.id, found.* FROM {_WANTED}, LATERAL (
    SELECT d.namespace, d.name, CASE WHEN s.status = 'DROPPED' THEN (
        SELECT coalesce(max(valid_to) FILTER (WHERE status <> 'DROPPED'), min(valid_from))
        FROM dataset_states WHERE dataset_id = d.id AND valid_from <= $at
    ) END, v.valid_from, coalesce(v.complete, false), coalesce(v.columns, '[]')
    FROM datasets d JOIN dataset_states s ON s.dataset_id = d.id AND {holds("s")} LEFT JOIN LATERAL (
        SELECT * FROM schema_versions WHERE dataset_id = d.id AND valid_from <= $at
        ORDER BY valid_from DESC LIMIT 1
    ) v ON true WHERE d.id = wanted.id LIMIT 1
) found"""
_RECENT = """FROM dataset_names n, LATERAL (
        SELECT * FROM {} WHERE name_id = n.id AND at > $since AND at <= $at OFFSET 0
    ) o WHERE n.dataset_id = wanted.id"""
_SIZE = "max(o.value) FILTER (WHERE o.name = '{}' AND o.column_name IS NULL) OVER (PARTITION BY o.at)"
_MEASURED = f"""SELECT wanted.id, o.* FROM {_WANTED}, LATERAL (
    SELECT DISTINCT ON (o.name, o.column_name) o.name, o.column_name, o.at, o.value,
        {_SIZE.format(ROW_COUNT)} AS rows, {_SIZE.format("sample_row_count")} AS sampled
    {_RECENT.format("measurements")} ORDER BY o.name, o.column_name, o.at DESC, o.value DESC
) o"""
_CHECKED = f"""SELECT wanted.id, o.* FROM {_WANTED}, LATERAL (
    SELECT DISTINCT ON (o.name, o.column_name) o.name, o.column_name, o.at, o.failed
    {_RECENT.format("checks")} ORDER BY o.name, o.column_name, o.at DESC, o.failed DESC
) o"""

_decode = msgspec.json.Decoder(Promise).decode


@dataclass(slots=True)
class ContractRecord:
    """What one contract promises of one dataset."""

    at: datetime
    dataset_id: int
    origin: str
    file: str | None
    promise: Promise
    valid_from: datetime
    # Whether anything but a contract names the dataset.
    is_known: bool


class Measured(NamedTuple):
    name: str
    column: str | None
    at: datetime
    value: float
    # The rows of the dataset at that instant, and of the sample if only a sample was read.
    rows: float | None
    sampled: float | None


class Checked(NamedTuple):
    name: str
    column: str | None
    at: datetime
    failed: bool


@dataclass
class Facts:
    name: DatasetName
    dropped_at: datetime | None
    schema_at: datetime | None
    is_complete: bool
    # The name and type of each column that a schema lists, and whether it is nested.
    columns: list[tuple[str, str | None, bool]]
    last_update: datetime | None = None
    # The latest of each name and column, within `WINDOW`.
    measured: list[Measured] = field(default_factory=list)
    checked: list[Checked] = field(default_factory=list)


def _contract(row: Record, at: datetime) -> ContractRecord:
    return ContractRecord(at, row[0], row[1], row[2], _decode(row[3]), row[4], row[5])


def all_contracts(at: datetime) -> Listing[ContractRecord]:
    source = f"contracts c JOIN datasets d ON d.id = c.dataset_id WHERE {holds('c')}"
    order = Order("contracts", {"d.sort_key": str, "d.id": int, "c.digest": int})
    return Listing(_COLUMNS, source, order, _contract, at)


async def contracts_on(
    fetch: Fetch, dataset_ids: Collection[int], at: datetime
) -> dict[int, list[ContractRecord]]:
    found: dict[int, list[ContractRecord]] = {}
    for row in await fetch(_OF_DATASETS, ids=list(set(dataset_ids)), at=at):
        found.setdefault(row[0], []).append(_contract(row, at))
    return {id_: sorted(each, key=lambda contract: contract.promise.name) for id_, each in found.items()}


async def facts_of(fetch: Fetch, dataset_ids: Collection[int], at: datetime) -> dict[int, Facts]:
    ids = list(set(dataset_ids))
    if not ids:
        return {}
    found = {
        id_: Facts(DatasetName(namespace, name), *rest)
        for id_, namespace, name, *rest in await fetch(_SCHEMAS, ids=ids, at=at)
    }
    ids, since = list(found), (now() if at == PRESENT else at) - WINDOW
    for id_, updated in await fetch(LAST_UPDATES, ids=ids, at=at):
        found[id_].last_update = updated
    for id_, *values in await fetch(_MEASURED, ids=ids, since=since, at=at):
        found[id_].measured.append(Measured(*values))
    for id_, *values in await fetch(_CHECKED, ids=ids, since=since, at=at):
        found[id_].checked.append(Checked(*values))
    return found
