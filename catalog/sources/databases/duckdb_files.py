"""A DuckDB file. Its own catalog functions are used, since its SQLAlchemy dialect cannot list columns."""

import threading
from collections.abc import Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy.dialects.postgresql.base import PGDialect

from catalog.sources.databases import contents as limits
from catalog.sources.databases.address import Address, ScanError, file_namespace
from catalog.sources.databases.contents import (
    Column,
    Contents,
    ForeignKey,
    Form,
    Group,
    Name,
    Opening,
    Selects,
    Table,
)
from catalog.sources.databases.profiling import sql_text
from catalog.sources.quoting import in_quotes

_OWN = "WHERE database_name = current_database()"
_TABLES = f"SELECT schema_name, table_name, comment, estimated_size FROM duckdb_tables() {_OWN} ORDER BY ALL"
_VIEWS = f"SELECT schema_name, view_name, comment, sql, internal FROM duckdb_views() {_OWN} ORDER BY ALL"
_COLUMNS = f"""
SELECT schema_name, table_name, column_name, data_type, comment FROM duckdb_columns() {_OWN}
ORDER BY column_index
"""
_KEYS = f"""
SELECT schema_name, table_name, constraint_type, constraint_column_names, referenced_table,
    referenced_column_names
FROM duckdb_constraints() {_OWN}
"""
# A view in someone else's file must not make the scan read other files or download extensions.
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


class _DuckDB:
    def __init__(self, address: Address, file: Path) -> None:
        try:
            import duckdb
        except ImportError:
            raise ScanError("reading DuckDB needs its driver: pip install '.[duckdb]'") from None
        self._address = address
        self._file = file
        self._errors = duckdb.Error
        try:
            self.connection = duckdb.connect(file.resolve(), read_only=True, config=_SETTINGS)
        except duckdb.Error as error:
            is_locked = "lock" in str(error).replace(str(file.resolve()), "")
            reason = "another process has it open for writing" if is_locked else str(error)
            raise ScanError(f"cannot open it: {address.without_secrets(reason)}") from None

    def contents(self, selects: Selects) -> Contents:
        database = self._fetch("SELECT current_database()")[0][0]
        contents = Contents(file_namespace("duckdb", self._file), database, "duckdb", True)
        contents.fully_listed = set(Group)
        changed_at = datetime.fromtimestamp(self._file.stat().st_mtime, UTC)
        for schema, name, comment, size in self._fetch(_TABLES):
            table = Table(Name(schema, name), Form.TABLE, comment, estimate=size, estimated_at=changed_at)
            contents.tables.append(table)
        for schema, name, comment, sql, is_internal in self._fetch(_VIEWS):
            if not is_internal:
                view = Table(Name(schema, name), Form.VIEW, comment, definition=sql)
                view.search_path = (schema, "main")
                contents.tables.append(view)
        tables = {table.name: table for table in contents.tables if selects(database, table.name)}
        for schema, name, *column in self._fetch(_COLUMNS):
            if table_of_column := tables.get(Name(schema, name)):
                table_of_column.columns = table_of_column.columns or []
                table_of_column.columns.append(Column(*column))
        for view in tables.values():
            if view.form is Form.VIEW:
                self._update_columns(database, view)
        for schema, name, kind, key, other, referred in self._fetch(_KEYS):
            if keyed := tables.get(Name(schema, name)):
                if kind == "PRIMARY KEY":
                    keyed.primary_key = tuple(key)
                elif kind == "UNIQUE":
                    keyed.unique_keys.append(tuple(key))
                elif kind == "FOREIGN KEY":  # which cannot leave its schema
                    keyed.foreign_keys.append(ForeignKey(tuple(key), Name(schema, other), tuple(referred)))
        return contents

    def _update_columns(self, database: str, view: Table) -> None:
        """DuckDB lists the columns that a view had when it was made, but expands its `*` at each use."""
        name = ".".join(map(in_quotes, (database, *view.name)))
        comments = {column.name: column.comment for column in view.columns or ()}
        # One that reads files cannot be described here, and keeps the listed columns.
        with suppress(ScanError):
            described = self._fetch(f"DESCRIBE SELECT * FROM {name}")
            view.columns = [Column(column, kind, comments.get(column)) for column, kind, *_ in described]

    def compile(self, query: Any) -> str:
        return sql_text(query, PGDialect())  # type: ignore[no-untyped-call]

    def rows(self, sql: str) -> Sequence[Sequence[Any]]:
        return self._fetch(sql, limits.PROFILE_SECONDS)

    def _fetch(self, sql: str, seconds: float = limits.CATALOG_SECONDS) -> list[tuple[Any, ...]]:
        timer = threading.Timer(seconds, self.connection.interrupt)
        timer.start()
        try:
            return self.connection.execute(sql).fetchall()
        except self._errors as error:
            reason = "it took too long" if timer.finished.is_set() else str(error)
            raise ScanError(self._address.without_secrets(reason)) from None
        finally:
            timer.cancel()


@contextmanager
def open_duckdb(address: Address) -> Opening:
    assert address.file
    session = _DuckDB(address, address.file)
    with session.connection:
        yield session
