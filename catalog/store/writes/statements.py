"""Statements, stored once by hash."""

from collections import OrderedDict
from collections.abc import Collection, Mapping
from threading import Lock

import msgspec

from catalog.model.fold.naming import marks_of
from catalog.model.statements import Statement
from catalog.store.database import Connection
from catalog.store.writes.differences import copy, missing_ids

_CACHED_CHARACTERS = 2_000_000

_decode = msgspec.json.Decoder(Statement).decode


class _Cache:
    """An id always names the same statement, in any database, so nothing here can go stale."""

    def __init__(self) -> None:
        self._entries: OrderedDict[int, tuple[Statement, int]] = OrderedDict()
        self._size = 0
        self._lock = Lock()

    def get(self, statement_id: int) -> Statement | None:
        entry = self._entries.get(statement_id)
        return entry[0] if entry else None

    def put(self, statement_id: int, statement: Statement, size: int) -> None:
        with self._lock:
            if statement_id not in self._entries:
                self._entries[statement_id] = (statement, size)
                self._size += size
            while self._size > _CACHED_CHARACTERS:
                self._size -= self._entries.popitem(last=False)[1][1]


_cache = _Cache()


async def save_statements(connection: Connection, statements: Mapping[int, Statement]) -> list[Statement]:
    """Returns those that were new."""
    records = []
    for statement_id in await missing_ids(connection, "statements", statements):
        statement = statements[statement_id]
        body = msgspec.json.encode(statement).decode()
        _cache.put(statement_id, statement, len(body))
        records.append((statement_id, body, marks_of(statement)))
    await copy(connection, "statements", ("id", "body", "marks"), records)
    return [statements[record[0]] for record in records]


async def load_statements(connection: Connection, ids: Collection[int]) -> dict[int, Statement]:
    found = {each: statement for each in ids if (statement := _cache.get(each)) is not None}
    if wanted := [each for each in ids if each not in found]:
        for statement_id, body in await connection.fetch(
            "SELECT id, body FROM statements WHERE id = ANY($1)", wanted
        ):
            found[statement_id] = _decode(body)
            _cache.put(statement_id, found[statement_id], len(body))
    return found
