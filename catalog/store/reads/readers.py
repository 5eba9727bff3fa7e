"""Who read a dataset or a column, as query logs tell."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from asyncpg import Record

from catalog.model.ids import digest
from catalog.model.names import DatasetName, case_blind
from catalog.model.times import BEGINNING
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.pages import Listing, Order, Page
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters

_TIME = "(timestamptz 'epoch' + instant * interval '1 microsecond')"
_LATEST_FIRST = Order("readers", {"r.last_read": datetime, "r.user_id": int}, descending=True)


@dataclass(slots=True)
class ReaderRecord:
    at: datetime
    user: str | None
    count: int
    first_read: datetime
    last_read: datetime


class _ColumnKeys(NamedTuple):
    id: int
    # Its name, and that of the column that holds it if it is a nested field.
    key: str
    outer_key: str


def _days(dataset_id: str, condition: str) -> str:
    """Each day's executions that read the dataset, with the part of time in which they count."""
    return f"""
        SELECT e.*, greatest(q.since, $since) AS since, q.until
        FROM dataset_names n, LATERAL (
            SELECT * FROM query_reads WHERE name_id = n.id AND {condition} OFFSET 0
        ) q, LATERAL (
            SELECT * FROM executions WHERE scope_id = q.scope_id
            AND last_at >= greatest(q.since, $since) AND first_at < q.until AND first_at <= $at OFFSET 0
        ) e
        WHERE n.dataset_id = {dataset_id}"""


def _readers(dataset_id: str, condition: str = "true") -> str:
    """A day is opened only where it counts in part, or where two origins or two names give it twice."""
    return f"""(
        WITH days AS (
            SELECT *, first_at >= since AND last_at < until AND last_at <= $at
                AND count(*) OVER (PARTITION BY text_id, user_id, day) = 1 AS is_whole
            FROM ({_days(dataset_id, condition)}) found
        )
        SELECT user_id, user_name, sum(total)::bigint AS total,
            min(first_at) AS first_read, max(last_at) AS last_read
        FROM (
            SELECT user_id, user_name, total, first_at, last_at FROM days WHERE is_whole
            UNION ALL
            SELECT user_id, user_name, max(times), at, at
            FROM days, unnest(instants, repeats) one (instant, times), LATERAL (SELECT {_TIME} AS at) dated
            WHERE NOT is_whole AND at >= since AND at < until AND at <= $at
            GROUP BY user_id, user_name, text_id, at
        ) counted
        GROUP BY user_id, user_name
    ) r WHERE true"""


def _reader(row: Record, at: datetime) -> ReaderRecord:
    return ReaderRecord(at, row[0] or None, row[1], row[2], row[3])


_COLUMNS = "r.user_name, r.total, r.first_read, r.last_read"


def _listing(
    condition: str, attributes: Sequence[str], at: datetime, since: datetime | None
) -> Listing[ReaderRecord]:
    source, parameters = _readers("parent.id", condition), Parameters(since=since or BEGINNING)
    return Listing(_COLUMNS, source, _LATEST_FIRST, _reader, at, parameters, attributes)


def of_dataset(at: datetime, since: datetime | None) -> Listing[ReaderRecord]:
    return _listing("true", ("id",), at, since)


class _OfColumns:
    def __init__(self, at: datetime, since: datetime | None) -> None:
        condition = "column_keys && ARRAY[parent.key, parent.outer_key]"
        self._listing = _listing(condition, _ColumnKeys._fields, at, since)

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return self._listing.read_cursor(cursor)

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[ReaderRecord]]:
        return await self._listing.pages(snapshot, list(map(_keys_of, parents)), first, after)

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        return await self._listing.counts(snapshot, list(map(_keys_of, parents)))


def of_column(at: datetime, since: datetime | None) -> _OfColumns:
    return _OfColumns(at, since)


def column_keys(columns: Collection[str]) -> tuple[str, ...]:
    """As reads are stored. The dataset may be merged with one whose platform takes letter case otherwise."""
    return tuple(sorted({key for column in columns for key in (column, case_blind(column))}))


def _keys_of(column: ColumnRecord) -> _ColumnKeys:
    key = DatasetName(column.namespace, column.dataset_name).column_key(column.name)
    return _ColumnKeys(column.dataset_id, key, key.partition(".")[0])


async def last_reads(snapshot: Snapshot, datasets: Sequence[DatasetRecord]) -> list[datetime | None]:
    rows = await snapshot.fetch(
        f"""
        SELECT parent.id, (
            SELECT max(CASE WHEN last_at < until AND last_at <= $at THEN last_at ELSE (
                SELECT max({_TIME}) FROM unnest(instants) instant
                WHERE {_TIME} >= since AND {_TIME} < until AND {_TIME} <= $at) END)
            FROM ({_days("parent.id", "true")}) days)
        FROM unnest($ids::bigint[]) parent (id)
        """,
        ids=list({dataset.id for dataset in datasets}),
        at=datasets[0].at,
        since=BEGINNING,
    )
    found = {row[0]: row[1] for row in rows}
    return [found[dataset.id] for dataset in datasets]


async def logged_datasets(
    snapshot: Snapshot, datasets: Collection[DatasetRecord], at: datetime, since: datetime | None
) -> set[int]:
    """Those that a log covers in the period: it has a read of them, or of a name in their namespace."""
    was_read = f"""(SELECT true FROM ({_days("d.id", "{}")}) days LIMIT 1)"""
    rows = await snapshot.fetch(
        f"""
        WITH logged AS MATERIALIZED (
            SELECT space.id FROM unnest($namespaces::bigint[]) space(id) WHERE (
                SELECT true FROM datasets d
                WHERE d.namespace_id = space.id AND {was_read.format("n.namespace = d.namespace")} LIMIT 1
            )
        )
        SELECT d.id FROM datasets d
        WHERE d.id = ANY($ids) AND EXISTS (SELECT FROM query_reads)
          AND (d.namespace_id IN (SELECT id FROM logged) OR {was_read.format("true")})
        """,
        ids=[dataset.id for dataset in datasets],
        namespaces=list({digest(dataset.namespace) for dataset in datasets}),
        at=at,
        since=since or BEGINNING,
    )
    return {row[0] for row in rows}
