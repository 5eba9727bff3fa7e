"""A SQLite file."""

import sqlite3
import time
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import cast

import sqlalchemy as sa

from catalog.model.names import case_blind
from catalog.sources.databases import contents as limits
from catalog.sources.databases.address import file_namespace
from catalog.sources.databases.backend import Backend, fetch
from catalog.sources.databases.contents import Contents, Group, Name, Routine

_STEPS_BETWEEN_CHECKS = 100_000
# The inspector misses unique indexes, and UNIQUE after a type with a length.
_UNIQUE_KEYS = """
SELECT t.name, i.name, c.name FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
WHERE t.type = 'table' AND t.rootpage > 0 AND i."unique" AND NOT i.partial ORDER BY t.name, i.name, c.seqno
"""


class SQLite(Backend):
    @property
    def _file(self) -> Path:
        return cast(Path, self.address.file).resolve()

    def engine(self) -> sa.Engine:
        def connect() -> sqlite3.Connection:
            return sqlite3.connect(f"{self._file.as_uri()}?mode=ro", limits.LOCK_SECONDS, uri=True)

        return sa.create_engine("sqlite://", creator=connect, poolclass=sa.NullPool)

    def begin(self, connection: sa.Connection, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        driver = cast(sqlite3.Connection, connection.connection.driver_connection)
        driver.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
        connection.exec_driver_sql("BEGIN")

    def reason(self, error: Exception) -> str:
        reason = super().reason(error)
        return "it took too long" if reason == "interrupted" else reason

    def empty_contents(self) -> Contents:
        return Contents(file_namespace("sqlite", self._file), "", "sqlite", False, fully_listed=set(Group))

    def schemas(self, inspector: sa.Inspector) -> list[str]:
        return [""]

    def complete(self, connection: sa.Connection, inspector: sa.Inspector, contents: Contents) -> None:
        tables = {case_blind(table.name.name): table for table in contents.tables}
        objects = fetch(connection, "SELECT type, name, tbl_name, sql FROM sqlite_master ORDER BY name")
        for kind, name, table_name, sql in objects:
            table = tables.get(case_blind(table_name))
            if table and kind == "view":
                table.definition = sql
            elif table and kind == "trigger":
                trigger = Routine(Name("", name), kind, definition=sql, search_path=("",), table=table.name)
                contents.routines.append(trigger)
        for (name, _), rows in groupby(fetch(connection, _UNIQUE_KEYS), lambda row: row[:2]):
            # An expression has no name.
            if all(key := tuple(row[2] for row in rows)) and (table := tables.get(case_blind(name))):
                table.unique_keys.append(key)
        contents.others = [Name("", row[1]) for row in objects if row[1].startswith("sqlite_")]
        contents.others += [Name("", "sqlite_master"), Name("", "sqlite_schema")]
        if Name("", "sqlite_stat1") in contents.others:
            changed_at = datetime.fromtimestamp(self._file.stat().st_mtime, UTC)
            # Each index's statistics start with its number of rows.
            for name, estimate in fetch(
                connection, "SELECT tbl, max(stat + 0) FROM sqlite_stat1 GROUP BY tbl"
            ):
                if table := tables.get(case_blind(name)):
                    table.estimate, table.estimated_at = estimate, changed_at
