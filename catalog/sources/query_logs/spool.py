"""Sorts a log on disk, so that memory does not grow with its length. Only masked text goes in."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, NamedTuple, Self

import msgspec

from catalog.model.ids import digest
from catalog.model.memo import Memo
from catalog.model.statements import Sql
from catalog.sources.text import UnreadableFile

_ROWS_AT_ONCE = 5000
_REMEMBERED_BYTES = 16_000_000
_TABLES = """
    PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000;
    CREATE TABLE texts (id INTEGER PRIMARY KEY, body);
    CREATE TABLE logged (session, instant, user, text_id, database, schema, dialect, destination, happening,
                         fingerprint, place, id, parent_id);
    CREATE TABLE queries (id INTEGER PRIMARY KEY, body);
    CREATE TABLE ran (query_id, user, instant, place);
"""


class Logged(NamedTuple):
    session: int
    instant: int
    user: str
    # Masked. On disk, its id.
    text: Any
    database: str
    schema: str
    dialect: str
    destination: str
    happening: int
    # Tells apart texts that are equal once masked.
    fingerprint: int
    # The part of its place that follows the file's name.
    place: str


class Spool:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._waiting: dict[str, list[tuple[object, ...]]] = {"logged": [], "ran": []}
        self._ids: Memo[int] = Memo(_REMEMBERED_BYTES)
        self._texts: Memo[str] = Memo(_REMEMBERED_BYTES)
        # How many more rows were later than the one before them than were earlier.
        self._trend = 0
        self._last_instant: int | None = None
        self._has_ids = False

    @classmethod
    @contextmanager
    def open(cls) -> Iterator[Self]:
        connection = sqlite3.connect("")  # A private file that goes when it is closed.
        try:
            connection.executescript(_TABLES)
            yield cls(connection)
        except sqlite3.OperationalError as error:
            raise UnreadableFile(
                f"it could not be sorted ({error}). Point TMPDIR at a larger disk."
            ) from None
        finally:
            connection.close()

    def add(self, row: Logged, own_id: str, parent_id: str) -> None:
        if self._last_instant is not None:
            self._trend += (row.instant > self._last_instant) - (row.instant < self._last_instant)
        self._last_instant = row.instant
        self._has_ids |= bool(own_id)
        text_id = self._keep("texts", row.text, len(row.text))
        self._insert("logged", (*row[:3], text_id, *row[4:], own_id or None, parent_id or None))

    def by_session(self) -> Iterator[Iterator[Logged]]:
        """Rows of one instant keep their order, which in a log that is newest first is backwards."""
        self._flush()
        if self._has_ids:
            self._connection.execute(
                "DELETE FROM logged WHERE id IN (SELECT parent_id FROM logged) OR (id IS NOT NULL AND rowid "
                "NOT IN (SELECT min(rowid) FROM logged GROUP BY id, instant, text_id, session))"
            )
        order = "DESC" if self._trend < 0 else ""
        rows = self._connection.execute(f"SELECT * FROM logged ORDER BY session, instant, rowid {order}")
        for _, session in groupby(rows, lambda row: row[0]):
            yield (Logged._make((*row[:3], self._text(row[3]), *row[4:11])) for row in session)

    def count(self, sql: Sql, row: Logged) -> None:
        self._insert("ran", (self._keep("queries", sql, len(sql.text)), row.user, row.instant, row.place))

    def statements(self) -> Iterator[tuple[Sql, str, Iterator[tuple[str, int, int]]]]:
        """Oldest first, each with its first place and how often each user ran it at each instant."""
        self._flush()
        execute = self._connection.execute
        execute("DROP TABLE logged")
        execute("CREATE INDEX by_query ON ran (query_id, user, instant)")
        firsts = "SELECT query_id, place, min(instant) FROM ran NOT INDEXED GROUP BY query_id ORDER BY 3, 1"
        counts = "SELECT user, instant, count(*) FROM ran WHERE query_id = ? GROUP BY 1, 2 ORDER BY 1, 2"
        for query_id, place, _ in execute(firsts):
            (body,) = execute("SELECT body FROM queries WHERE id = ?", (query_id,)).fetchone()
            yield msgspec.json.decode(body, type=Sql), place, execute(counts, (query_id,))

    def _keep(self, table: str, value: str | Sql, size: int) -> int:
        key = self._ids.get(value)
        if key is None:
            key = digest(value)
            body = value if isinstance(value, str) else msgspec.json.encode(value)
            self._connection.execute(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", (key, body))
            self._ids.put(value, key, size)
        return key

    def _text(self, key: int) -> str:
        text = self._texts.get(key)
        if text is None:
            text = str(self._connection.execute("SELECT body FROM texts WHERE id = ?", (key,)).fetchone()[0])
            self._texts.put(key, text, len(text))
        return text

    def _insert(self, table: str, row: tuple[object, ...]) -> None:
        self._waiting[table].append(row)
        if len(self._waiting[table]) == _ROWS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        for table, rows in self._waiting.items():
            if rows:
                marks = ", ".join("?" * len(rows[0]))
                self._connection.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
                rows.clear()
