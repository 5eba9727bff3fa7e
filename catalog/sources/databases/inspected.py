"""Any database that SQLAlchemy has a dialect for, through its inspector."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind

from catalog.sources.databases import contents as limits
from catalog.sources.databases.address import Address, ScanError
from catalog.sources.databases.backend import Backend
from catalog.sources.databases.contents import (
    Column,
    Contents,
    ForeignKey,
    Form,
    Name,
    Opening,
    Selects,
    Table,
)
from catalog.sources.databases.mysql import MySQL
from catalog.sources.databases.profiling import sql_text
from catalog.sources.databases.sqlite import SQLite

_BACKENDS: dict[str, type[Backend]] = {"mysql": MySQL, "sqlite": SQLite}


class _Inspected:
    def __init__(self, backend: Backend, connection: sa.Connection) -> None:
        self._backend = backend
        self._connection = connection

    def contents(self, selects: Selects) -> Contents:
        with _failing_as(self._backend, "cannot read its catalog: "), warnings.catch_warnings():
            # The inspector warns of each type and index that it has no class for.
            warnings.simplefilter("ignore", sa.exc.SAWarning)
            self._backend.begin(self._connection, limits.CATALOG_SECONDS)
            inspector = sa.inspect(self._connection)
            contents = self._backend.empty_contents()
            for schema in self._backend.schemas(inspector):
                tables = list(self._tables(inspector, schema))
                contents.tables += tables
                wanted = [table for table in tables if selects(contents.database, table.name)]
                self._describe(inspector, schema, wanted, is_all=len(wanted) == len(tables))
            self._backend.complete(self._connection, inspector, contents)
            self._connection.rollback()
            return contents

    def _tables(self, inspector: sa.Inspector, schema: str) -> Iterator[Table]:
        listings = {
            Form.TABLE: inspector.get_table_names,
            Form.VIEW: inspector.get_view_names,
            Form.MATERIALIZED: inspector.get_materialized_view_names,
        }
        forms: dict[str, Form] = {}
        for form, listing in listings.items():
            with suppress(NotImplementedError):
                forms |= dict.fromkeys(listing(schema or None), form)
        for name, form in sorted(forms.items()):
            yield Table(Name(schema, name), form, search_path=(schema,))

    def _describe(self, inspector: sa.Inspector, schema: str, tables: list[Table], *, is_all: bool) -> None:
        """A bulk call fails whole for one broken view, so it is halved until that stands alone."""
        if not tables:
            return
        try:
            self._describe_together(inspector, schema, tables, is_all=is_all)
        except sa.exc.SQLAlchemyError as error:
            if getattr(error, "connection_invalidated", False):
                raise
            if len(tables) == 1:
                tables[0].columns = None
                tables[0].problem = f"its columns were not read: {self._backend.reason(error)}"
                return
            self._describe(inspector, schema, tables[: len(tables) // 2], is_all=False)
            self._describe(inspector, schema, tables[len(tables) // 2 :], is_all=False)

    def _describe_together(
        self, inspector: sa.Inspector, schema: str, tables: list[Table], *, is_all: bool
    ) -> None:
        def ask(method: Callable[..., dict[Any, Any]], kind: ObjectKind) -> dict[str, Any]:
            names = None if is_all else [table.name.name for table in tables]
            try:
                return {name: found for (_, name), found in method(schema or None, names, kind).items()}
            except NotImplementedError:
                return {}

        columns = ask(inspector.get_multi_columns, ObjectKind.ANY)
        comments = ask(inspector.get_multi_table_comment, ObjectKind.ANY)
        primary = ask(inspector.get_multi_pk_constraint, ObjectKind.TABLE)
        unique = ask(inspector.get_multi_unique_constraints, ObjectKind.TABLE)
        foreign = ask(inspector.get_multi_foreign_keys, ObjectKind.TABLE)
        for table in tables:
            name = table.name.name
            if name not in columns:
                table.problem = "its columns were not read: it is broken, or was dropped during the scan"
                continue
            table.columns = [
                Column(self._backend.spelled(each["name"]), self._type(each["type"]), each.get("comment"))
                for each in columns[name]
            ]
            table.comment = comments.get(name, {}).get("text")
            table.primary_key = tuple(primary.get(name, {}).get("constrained_columns") or ())
            table.unique_keys = [tuple(key["column_names"]) for key in unique.get(name, ())]
            table.foreign_keys = [
                ForeignKey(
                    tuple(key["constrained_columns"]),
                    Name(key["referred_schema"] or schema, key["referred_table"]),
                    tuple(key["referred_columns"]),
                )
                for key in foreign.get(name, ())
            ]

    def _type(self, data_type: sa.types.TypeEngine[Any]) -> str | None:
        try:
            return data_type.compile(self._connection.dialect)
        except sa.exc.CompileError:
            return None

    def compile(self, query: Any) -> str:
        return sql_text(query, self._connection.dialect)

    def rows(self, sql: str) -> Sequence[Sequence[Any]]:
        with _failing_as(self._backend, ""):
            try:
                self._backend.begin(self._connection, limits.PROFILE_SECONDS)
                return self._connection.exec_driver_sql(sql, execution_options={"no_parameters": True}).all()
            finally:
                self._connection.rollback()


@contextmanager
def _failing_as(backend: Backend, lead: str) -> Iterator[None]:
    try:
        yield
    except ScanError:
        raise
    except Exception as error:  # drivers raise what they like, and a traceback might show the password
        raise ScanError(lead + backend.reason(error)) from None


@contextmanager
def open_inspected(address: Address, *, trusts_listing: bool) -> Opening:
    backend = _BACKENDS.get(address.platform, Backend)(address, trusts_listing=trusts_listing)
    with _failing_as(backend, "cannot connect: "):
        try:
            engine = backend.engine()
        except (ImportError, sa.exc.NoSuchModuleError) as error:
            raise ScanError(backend.how_to_install(error)) from None
        connection = engine.connect()
    with connection:
        yield _Inspected(backend, connection)
