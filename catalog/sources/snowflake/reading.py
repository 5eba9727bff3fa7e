"""A Snowflake account, read live."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace as changed

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, Place
from catalog.model.records import Item, Notice, Rejection
from catalog.model.statements import Access
from catalog.sources.databases.address import ScanError
from catalog.sources.databases.contents import Name
from catalog.sources.databases.selection import Selection
from catalog.sources.quoting import in_quotes
from catalog.sources.services.history import earliest, resumed
from catalog.sources.services.visit import Visit
from catalog.sources.snowflake.access import access_of
from catalog.sources.snowflake.connection import NotGranted, Session, connected
from catalog.sources.snowflake.objects import Objects
from catalog.sources.stitching import namespace_at
from catalog.sources.warehouses.accesses import AccessLog
from catalog.sources.warehouses.rows import MAX_REFUSALS
from catalog.sources.warehouses.tables import Table, TableDraft

# A row is dated by its statement's start, and appears up to three hours after the statement's end.
# This allows for statements that run for nine hours.
LAG = timedelta(hours=12)

_USAGE = "SNOWFLAKE.ACCOUNT_USAGE"
_SYSTEM_DATABASES = ("SNOWFLAKE", "SNOWFLAKE_SAMPLE_DATA")
_HISTORY = (
    "SELECT query_id, query_start_time, user_name, direct_objects_accessed, base_objects_accessed, "
    f"objects_modified, object_modified_by_ddl FROM {_USAGE}.ACCESS_HISTORY"
)
# VIEWS does not have their definitions.
_SHOWN = {"materialized view": "MATERIALIZED VIEWS", "dynamic table": "DYNAMIC TABLES"}


def read(visit: Visit) -> Iterator[Item]:
    visit.parameters("warehouse", "role", "days")
    earliest(visit)
    host = visit.address.hosts
    if not host or ":" in host or "/" in visit.address.database.strip("/"):
        raise ScanError("write the URL as snowflake://USER@ACCOUNT or snowflake://USER@ACCOUNT/DATABASE")
    with connected(visit, host.lower().partition(".snowflakecomputing.")[0]) as session:
        yield from _Account(visit, session).items()


class _Account:
    def __init__(self, visit: Visit, session: Session) -> None:
        self._visit, self._session = visit, session
        options = visit.options
        own = namespace_at("snowflake", visit.address.hosts)
        self._namespace = options.where.namespace if options.has_namespace else own
        self._options = replace(options, where=Place(self._namespace))
        self._selection = Selection(options.include, options.exclude)
        self._database = visit.address.database.strip("/")

    def items(self) -> Iterator[Item]:
        visit = self._visit
        present: list[str] = []
        is_whole = True
        for database in self._databases():
            try:
                yield from self._read_database(database, present)
            except (ScanError, InvalidRecord) as error:
                is_whole = False
                yield Rejection(f"{visit.label}: {database}", str(error))
        if is_whole:
            yield visit.sweep("tables", present)
        yield from self._selection.warnings(visit.label)
        for view in ("OBJECT_DEPENDENCIES", "TAG_REFERENCES", "ACCESS_HISTORY"):
            visit.progress(f"Reading {visit.label}: {view}")
            try:
                yield from self._history() if view == "ACCESS_HISTORY" else self._usage(view)
            except NotGranted as error:
                yield Notice(
                    visit.label, f"{view} was not read, since this role or edition lacks it: {error}"
                )
            except (ScanError, InvalidRecord) as error:
                yield Rejection(f"{visit.label}: {view}", str(error))

    def _databases(self) -> list[str]:
        names = [row.required("name") for row in self._session.rows("SHOW DATABASES")]
        if not self._database:
            return sorted(name for name in names if name not in _SYSTEM_DATABASES)
        for spelling in (self._database, self._database.upper()):
            if spelling in names:
                self._database = spelling
                return [spelling]
        raise ScanError(f"this role sees no database {self._database}")

    def _selects(self, database: str, schema: str, name: str) -> bool:
        return self._database in ("", database) and self._selection(database, Name(schema, name))

    def _read_database(self, database: str, present: list[str]) -> Iterator[Item]:
        visit, rows, objects = self._visit, self._session.rows, Objects(self._namespace)
        views = f"{in_quotes(database)}.INFORMATION_SCHEMA"
        for view in ("TABLES", "VIEWS"):
            for row in rows(f"SELECT * FROM {views}.{view}"):
                objects.add(view, row)
        listed = list(objects.tables())
        chosen = [table for table in listed if self._selects(*table.parts)]
        # Snowflake refuses to give all of a large database's columns at once.
        for schema in sorted({table.parts[1] for table in chosen}):
            visit.progress(f"Reading {visit.label}: {database}.{schema}")
            for row in rows(f"SELECT * FROM {views}.COLUMNS WHERE table_schema = {_literal(schema)}"):
                objects.add("COLUMNS", row)
        yield from self._shown(database, chosen)
        present += (table.name for table in listed)
        for table in sorted(chosen, key=lambda table: bool(table.definition)):
            yield from self._table("tables", table)

    def _table(self, group: str, table: Table) -> Iterator[Item]:
        document = self._visit.document(group, table.name)
        draft = TableDraft(document, self._visit.label, self._options, "snowflake", is_scan=True)
        draft.add(table)
        return draft.items()

    def _shown(self, database: str, tables: list[Table]) -> Iterator[Notice]:
        for form, kind in _SHOWN.items():
            wanted = {each.parts[1:]: each for each in tables if each.properties.get("table_type") == form}
            for table in wanted.values():
                table.problem = "its definition is hidden from the role that read it"
            try:
                for row in (
                    self._session.rows(f"SHOW {kind} IN DATABASE {in_quotes(database)}") if wanted else ()
                ):
                    if found := wanted.get((row.text("schema_name"), row.text("name"))):
                        found.definition = row.text("text")
            except NotGranted as error:
                yield Notice(f"{self._visit.label}: {database}", f"SHOW {kind} was refused: {error}")

    def _usage(self, view: str) -> Iterator[Item]:
        objects = Objects(self._namespace)
        for row in self._session.rows(f"SELECT * FROM {_USAGE}.{view}"):
            objects.add(view, row)
        visit, group = self._visit, view.lower()
        tables = list(objects.tables())
        for table in tables:
            if table.parts[0] not in _SYSTEM_DATABASES and self._selects(*table.parts):
                yield from self._table(group, table)
        # These views hide nothing from a role that can read them.
        yield changed(visit.sweep(group, (table.name for table in tables)), allow_removals=True)

    def _history(self) -> Iterator[Item]:
        visit, began = self._visit, datetime.now(UTC)
        if visit.address.parameters.get("days") == "0":
            return
        since = f"{resumed(visit).astimezone(UTC):%Y-%m-%d %H:%M:%S}+00:00"
        log, refused = AccessLog(self._options), 0
        for row in self._session.rows(f"{_HISTORY} WHERE query_start_time >= '{since}'::TIMESTAMP_TZ"):
            own_id = row.text("query_id")
            place = f"{visit.label}: query {own_id}"
            try:
                access, at = self._selected(access_of(row, self._namespace)), row.time("query_start_time")
                yield from log.add(access, place, row.text("user_name"), at, own_id)
            except InvalidRecord as error:
                refused += 1
                if refused <= MAX_REFUSALS:
                    yield Rejection(place, str(error))
        yield from log.records()
        if refused > MAX_REFUSALS:
            yield Rejection(visit.label, f"{refused - MAX_REFUSALS:,} more rows were refused")
        visit.position = (began - LAG).isoformat()

    def _selected(self, access: Access) -> Access:
        """What feeds a chosen table is kept, and so is where one is unloaded."""
        reads = tuple(each for each in access.reads if self._is_chosen(each[0]))
        writes = tuple(
            (name, lineage)
            for name, lineage in access.writes
            if self._is_chosen(name) or (self._is_file(name) and reads)
        )
        return Access(reads, writes)

    def _is_file(self, dataset: DatasetName) -> bool:
        return dataset.name.startswith("@") or not dataset.namespace.startswith(self._namespace)

    def _is_chosen(self, dataset: DatasetName) -> bool:
        if self._is_file(dataset):
            return not (self._database or self._options.include)
        database, _, rest = dataset.name.partition(".")
        schema, _, name = rest.partition(".")
        return self._selects(database, schema, name)


def _literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
