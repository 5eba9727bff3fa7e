"""A Unity Catalog in, items out."""

from collections.abc import Iterator

from catalog.model.names import DatasetName, Place
from catalog.model.namespaces import normalise_namespace
from catalog.model.records import Item, Notice
from catalog.model.statements import DatasetKind, Evidence, Sql, Topic
from catalog.sources.databases.address import ScanError
from catalog.sources.draft import Described, Draft
from catalog.sources.metastores import (
    TABLES,
    Locations,
    folder_at,
    other_names,
    spark_view,
    spark_view_place,
    sweeps,
    switch,
)
from catalog.sources.services.api import Api, Refusal
from catalog.sources.services.choice import Choice
from catalog.sources.services.sieve import Sieve
from catalog.sources.services.visit import Visit
from catalog.sources.unity.lineage import Tracer
from catalog.sources.unity.server import OUT_OF_REACH, Server
from catalog.sources.unity.shapes import Table
from catalog.sources.wording import first_few

_BUILT_IN = ("system", "samples", "__databricks_internal")
_NOISE = ("spark.", "view.", "delta.last")
_KINDS = {"VIEW": DatasetKind.VIEW, "MATERIALIZED_VIEW": DatasetKind.VIEW}
_KINDS |= {"METRIC_VIEW": DatasetKind.SEMANTIC_MODEL}
# A table's tags and lineage are documents of their own, so that a refusal of one leaves the others whole.
_PARTS = ("", "/tags", "/lineage")
_NAMED = 5


def read(visit: Visit) -> Iterator[Item]:
    visit.parameters("columns")
    if visit.address.database:
        raise ScanError("name only the server. Choose catalogs with --include, as in --include 'main.*'.")
    token = visit.secret("token")
    with Api(visit.server, {"Authorization": f"Bearer {token}"} if token else {}) as api:
        try:
            yield from _Reading(visit, Server(api, Sieve(visit.label))).items()
        except Refusal as refusal:
            if refusal.status != 401 or token:
                raise
            raise ScanError(f"the server wants a token: set {visit.variable('token')}") from None


class _Reading:
    def __init__(self, visit: Visit, server: Server) -> None:
        self._visit, self._server = visit, server
        self._with_columns = switch(visit, "columns", default=True)
        self._host = visit.address.hosts.removesuffix(":443")
        given = visit.options.where.namespace if visit.options.has_namespace else None
        self._namespace = normalise_namespace(given or f"unitycatalog://{self._host}")
        self._tracer = Tracer(server, self._namespace, with_columns=self._with_columns)
        self._catalogs = server.catalogs()
        self._is_databricks = any(each.metastore_id for each in self._catalogs)
        self._locations = Locations()
        self._refused: dict[str, list[str]] = {}

    def items(self) -> Iterator[Item]:
        schemas = self._schemas()
        if not self._is_databricks:
            # Databricks lets no two tables share a folder.
            held = list(schemas)
            self._locations = Locations(
                folder_at(table.storage_location) for _, tables in held for table in tables
            )
            schemas = iter(held)
        choice, listed = Choice(self._visit), dict[str, list[str]]()
        for schema, tables in schemas:
            listed[schema] = [table.name + part for table in tables for part in _PARTS]
            for table in tables:
                if choice(table.full_name):
                    yield from self._table(table)
        yield from choice.warnings()
        for what, names in self._refused.items():
            yield Notice(self._visit.label, f"the server refused the {what} of {first_few(names, _NAMED)}")
        if not listed:
            raise ScanError("the server listed no schema that this token may read")
        yield from self._server.sieve.rejections()
        if self._server.sieve.is_clean:
            yield from sweeps(self._visit, listed, is_all=not self._refused.keys() & {"schemas", "tables"})

    def _note(self, refusal: Refusal, what: str, name: str) -> None:
        # A foreign catalog whose database is down gets 400.
        if refusal.status not in (400, *OUT_OF_REACH):
            raise refusal
        self._refused.setdefault(what, []).append(name)

    def _schemas(self) -> Iterator[tuple[str, list[Table]]]:
        for catalog in self._catalogs:
            if self._is_databricks and catalog.name in _BUILT_IN:
                continue
            try:
                schemas = self._server.schemas(catalog.name)
            except Refusal as refusal:
                self._note(refusal, "schemas", catalog.name)
                continue
            for schema in (each.name for each in schemas if each.name != "information_schema"):
                try:
                    yield f"{catalog.name}.{schema}", self._server.tables(catalog.name, schema)
                except Refusal as refusal:
                    self._note(refusal, "tables", f"{catalog.name}.{schema}")

    def _draft(self, table: Table, part: str = "", evidence: Evidence = Evidence.PARSED) -> Draft:
        key = f"{table.catalog_name}.{table.schema_name}/{table.name}{part}"
        return Draft(self._visit.document(TABLES, key), evidence, is_scan=True)

    def _table(self, table: Table) -> Iterator[Item]:
        name, place = DatasetName(self._namespace, table.full_name), f"{self._visit.label} {table.full_name}"
        draft, kind = self._draft(table), _KINDS.get(table.table_type or "", DatasetKind.TABLE)
        described = draft.define(name, kind)
        _describe(described, table)
        if self._is_databricks:
            by_dbt = DatasetName(f"databricks://{self._host}", table.full_name)
            yield other_names(self._visit, table.full_name, name, {by_dbt})
        if kind is DatasetKind.TABLE and (folder := folder_at(table.storage_location)):
            self._locations.tie(draft, name, folder)
        has_query = kind is DatasetKind.VIEW and bool(table.view_definition)
        if has_query:
            draft.query("view", self._query(table, name))
        elif kind is not DatasetKind.TABLE and not self._is_databricks:
            yield Notice(place, "the server gave no SQL for this view, so it is not traced")
        yield draft.harvest(place, self._visit.options)
        if not self._is_databricks:
            return
        try:
            yield self._tags(table, name).harvest(place, self._visit.options)
        except Refusal as refusal:
            self._note(refusal, "tags", table.full_name)
        try:
            draft = self._draft(table, "/lineage", Evidence.OBSERVED)
            problems = [] if has_query else self._tracer.trace(draft, table)
            yield draft.harvest(place, self._visit.options)
            yield from (Notice(place, problem) for problem in problems)
        except Refusal as refusal:
            self._note(refusal, "lineage", table.full_name)

    def _query(self, view: Table, name: DatasetName) -> Sql:
        properties = view.properties or {}
        catalog, schema = spark_view_place(properties)
        place = Place(self._namespace, catalog or view.catalog_name, schema or view.schema_name)
        text = spark_view(view.view_definition or "", properties, view.column_names)
        return Sql(text, "databricks", place, into=name)

    def _tags(self, table: Table, name: DatasetName) -> Draft:
        draft = self._draft(table, "/tags")
        notes = draft.about(name).notes
        for tag in self._server.tags("tables", table.full_name):
            notes.label(Topic.TAG, tag.tag_key, tag.tag_value or None)
        for column in table.column_names if self._with_columns else ():
            for tag in self._server.tags("columns", f"{table.full_name}.{column}"):
                notes.label(Topic.TAG, tag.tag_key, tag.tag_value or None, column)
        return draft


def _describe(described: Described, table: Table) -> None:
    notes, columns = described.notes, table.ordered_columns
    notes.set(Topic.DESCRIPTION, table.comment)
    notes.label(Topic.OWNER, table.owner or "")
    notes.properties(
        {key: text for key, text in (table.properties or {}).items() if not key.startswith(_NOISE)}
    )
    keys = sorted((each.partition_index, each.name) for each in columns if each.partition_index is not None)
    notes.properties(
        {
            "table_type": table.table_type,
            "format": table.data_source_format,
            "location": table.storage_location,
            "partition_keys": ", ".join(name for _, name in keys),
        }
    )
    described.has_all_columns = bool(columns)
    for column in columns:
        described.add_column(column.name, column.type_text)
        notes.set(Topic.DESCRIPTION, column.comment, column.name)
