"""The executions of logged statements, and what they read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.model.ids import digest
from catalog.model.records import Executions
from catalog.model.times import from_instant, instant_of
from catalog.store.database import Connection
from catalog.store.writes.differences import copy

_DAY = 86_400_000_000
_KEYS = "unnest($1::bigint[], $2::bigint[], $3::bigint[]) wanted (scope_id, day, user_id)"


class _Day(NamedTuple):
    scope_id: int
    day: int
    user_id: int
    user_name: str
    text_id: int
    first_at: datetime
    last_at: datetime
    total: int
    instants: list[int]
    repeats: list[int]


class QueryRead(NamedTuple):
    name_id: int
    scope_id: int
    since: datetime
    until: datetime
    column_keys: tuple[str, ...]


async def save_executions(connection: Connection, given: Iterable[tuple[int, int, Executions]]) -> set[int]:
    """Each comes after its scope id and text id. Returns the scopes that gained any.

    An instant keeps the highest count that any log gave it, so neither repeats nor order matter.
    """
    days: dict[tuple[int, int, int], dict[int, int]] = defaultdict(dict)
    users, text_ids = {}, {}
    for scope_id, text_id, executions in given:
        user_id = digest(executions.user)
        users[user_id], text_ids[scope_id] = executions.user, text_id
        for instant, times in zip(executions.instants, executions.repeats, strict=True):
            counts = days[scope_id, instant // _DAY, user_id]
            counts[instant] = max(times, counts.get(instant, 0))
    for *key, instants, repeats in await _stored(connection, days):
        counts, held = days.pop((key[0], key[1], key[2])), dict(zip(instants, repeats, strict=True))
        if more := {instant: times for instant, times in counts.items() if times > held.get(instant, 0)}:
            days[key[0], key[1], key[2]] = held | more
    if days:
        await connection.execute(
            f"DELETE FROM executions e USING {_KEYS} WHERE e.scope_id = ANY($1) "
            "AND (e.scope_id, e.day, e.user_id) = (wanted.scope_id, wanted.day, wanted.user_id)",
            *zip(*days, strict=True),
        )
        rows = [_day(key, users[key[2]], text_ids[key[0]], counts) for key, counts in days.items()]
        await copy(connection, "executions", _Day._fields, rows)
    return {scope_id for scope_id, _, _ in days}


async def _stored(
    connection: Connection, keys: Collection[tuple[int, int, int]]
) -> list[tuple[int, int, int, list[int], list[int]]]:
    if not keys:
        return []
    found = await connection.fetch(
        f"""
        SELECT wanted.*, held.* FROM {_KEYS}, LATERAL (
            SELECT instants, repeats FROM executions
            WHERE scope_id = wanted.scope_id AND day = wanted.day AND user_id = wanted.user_id OFFSET 0
        ) held
        """,
        *zip(*keys, strict=True),
    )
    return [(row[0], row[1], row[2], row[3], row[4]) for row in found]


def _day(key: tuple[int, int, int], user: str, text_id: int, counts: Mapping[int, int]) -> _Day:
    instants = sorted(counts)
    repeats = [counts[instant] for instant in instants]
    first, last = from_instant(instants[0]), from_instant(instants[-1])
    return _Day(*key, user, text_id, first, last, sum(repeats), instants, repeats)


async def daily_spans(
    connection: Connection, scope_ids: Collection[int]
) -> Mapping[int, list[tuple[datetime, datetime]]]:
    """Each statement's first and last execution of each day, oldest first."""
    spans: dict[int, list[tuple[datetime, datetime]]] = defaultdict(list)
    if scope_ids:
        for scope_id, first, last in await connection.fetch(
            "SELECT scope_id, min(first_at), max(last_at) FROM executions WHERE scope_id = ANY($1) "
            "GROUP BY scope_id, day ORDER BY day",
            list(scope_ids),
        ):
            spans[scope_id].append((first, last))
    return spans


async def next_executions(
    connection: Connection, wanted: Collection[tuple[int, datetime]]
) -> Mapping[int, set[datetime]]:
    """For each (scope id, time), the statement's first execution from then on, if there is one."""
    found: dict[int, set[datetime]] = defaultdict(set)
    if wanted:
        for scope_id, instant in await connection.fetch(
            f"""
            SELECT wanted.scope_id, next.instant
            FROM unnest($1::bigint[], $2::bigint[], $3::timestamptz[]) wanted (scope_id, instant, at),
            LATERAL (
                SELECT (SELECT min(one) FROM unnest(instants) one WHERE one >= wanted.instant) AS instant
                FROM executions WHERE scope_id = wanted.scope_id AND day = (
                    SELECT min(day) FROM executions WHERE scope_id = wanted.scope_id
                    AND day >= wanted.instant / {_DAY} - 1 AND last_at >= wanted.at)
                ORDER BY 1 LIMIT 1
            ) next
            """,
            *zip(*((scope_id, instant_of(at), at) for scope_id, at in wanted), strict=True),
        ):
            found[scope_id].add(from_instant(instant))
    return found


async def replace_query_reads(
    connection: Connection, scope_ids: Collection[int], reads: Sequence[QueryRead]
) -> int:
    """Returns how many rows changed."""
    if not scope_ids:
        return 0
    query = f"SELECT {', '.join(QueryRead._fields)} FROM query_reads WHERE scope_id = ANY($1)"
    held = {
        QueryRead(row[0], row[1], row[2], row[3], tuple(row[4]))
        for row in await connection.fetch(query, list(scope_ids))
    }
    different = held.symmetric_difference(reads)
    if stale := {read.scope_id for read in different}:
        await connection.execute("DELETE FROM query_reads WHERE scope_id = ANY($1)", list(stale))
        rows = [read for read in reads if read.scope_id in stale]
        await copy(connection, "query_reads", QueryRead._fields, rows)
    return len(different)
