"""The Metadata API's account of a workbook or a published data source, as layers."""

from collections.abc import Mapping

from catalog.model.names import DatasetName
from catalog.model.statements import DatasetKind
from catalog.sources.tableau import formulas, metadata
from catalog.sources.tableau.connections import Database, file_table, table_within
from catalog.sources.tableau.datasources import NO_COLUMN
from catalog.sources.tableau.formulas import Use
from catalog.sources.tableau.layers import Column, Field, Layer, Names, Read
from catalog.sources.tableau.metadata import Site, ids, present
from catalog.sources.tableau.scope import PARAMETERS

_NOT_LISTED = "that the server did not list, or that this user may not see"


class SiteLayers:
    def __init__(
        self,
        site: Site,
        root: DatasetName,
        owned: metadata.Owned,
        published: Mapping[str | None, DatasetName],
    ) -> None:
        self._site, self._names, self._published = site, Names(root), published
        self._fields: dict[str | None, Field] = {}
        self._tables: dict[tuple[Layer, str | None], DatasetName | None] = {}
        self._parameters = Layer(
            self._names.new("datasources", PARAMETERS), PARAMETERS, DatasetKind.SEMANTIC_MODEL
        )
        for parameter in present(owned.parameters):
            self._parameter(parameter.name or "")
        # Each with what the server says of it.
        self.layers: dict[Layer, metadata.Source | metadata.View | None] = {}
        # False where it refers to something that the listings lack, as when the site changes meanwhile.
        self.whole = True

    def read_published(self, source: metadata.Source) -> None:
        self._connect(self._source(source, self._names.root), source)
        self._add_parameters()

    def read_workbook(self, workbook: metadata.Owned) -> None:
        embedded = self._site.embedded[workbook.id]
        sources = {
            each.id: self._source(each, self._names.new("datasources", each.name or "(unnamed)"))
            for each in embedded
        }
        for each in embedded:
            self._connect(sources[each.id], each)
        sheets = {each.id: self._sheet(each, sources) for each in self._site.sheets[workbook.id]}
        for dashboard in self._site.dashboards[workbook.id]:
            layer = self._view(dashboard, DatasetKind.DASHBOARD)
            for key in ids(dashboard.sheets):
                if sheet := sheets.get(key):
                    layer.embed(sheet, sheet.fields.values())
                else:
                    self._lacks(layer, "a sheet")
        self._add_parameters()

    def _add_parameters(self) -> None:
        if self._parameters.fields:
            self.layers[self._parameters] = None

    def _parameter(self, caption: str) -> Field:
        layer = self._parameters
        return layer.fields.get(layer.name.column_key(caption.strip())) or layer.add(Field(caption))

    def _lacks(self, layer: Layer, what: str) -> None:
        layer.hide_sources(f"it uses {what} {_NOT_LISTED}")
        self.whole = False

    def _source(self, source: metadata.Source, name: DatasetName) -> Layer:
        layer = Layer(name, source.name or name.name, DatasetKind.SEMANTIC_MODEL)
        layer.properties = {
            "tableau.extract": source.has_extracts or None,
            "tableau.certified": source.is_certified or None,
        }
        self.layers[layer] = source
        for given in self._site.fields_of[source.id]:
            self._fields[given.id] = layer.add(self._field(given))
        return layer

    def _field(self, given: metadata.Field) -> Field:
        typed = self._site.fields.get(given.remote_field.id, given) if given.remote_field else given
        caption, data_type = given.name or "", typed.data_type and typed.data_type.lower()
        if data_type == "table":
            caption, data_type = f"{caption.removesuffix(' (Count)')} (Count)", "integer"
        return Field(caption, data_type, given.description, given.formula, bool(given.is_hidden))

    def _connect(self, layer: Layer, source: metadata.Source) -> None:
        for given in self._site.fields_of[source.id]:
            self._trace(layer, given)
        for key in ids(source.parent_published_datasources):
            if name := self._published.get(key):
                layer.sources.add(name)
            else:
                self._lacks(layer, "a published data source")
        if not source.parent_published_datasources:
            # The list also has the tables behind custom SQL, which are that query's own sources.
            queries = (
                query
                for (user, key) in self._tables
                if user is layer and (query := self._site.queries.get(key))
            )
            behind = {key for query in queries for key in ids(query.tables)}
            for key in ids(source.upstream_tables):
                if key not in behind:
                    self._table(layer, key)
        for each in present(source.datasource_filters):
            if filtered := self._fields.get(each.field.id if each.field else None):
                layer.shaping.append(Read(filtered, Use.FILTER))
            else:
                self._lacks(layer, "a field")

    def _trace(self, layer: Layer, given: metadata.Field) -> None:
        field = self._fields[given.id]
        if given.data_type == "TABLE":
            return
        if given.typename == "ColumnField":
            for column in present(given.columns):
                table = self._table(layer, column.table.id if column.table else None)
                if table and column.name:
                    field.reads.append(Read(Column(table, column.name)))
            if not field.reads:
                field.problems.append(NO_COLUMN)
        elif given.typename == "DatasourceField":
            remote = self._site.fields.get(given.remote_field.id if given.remote_field else None)
            published = self._published.get(remote.datasource.id) if remote and remote.datasource else None
            if remote and remote.name and published:
                field.reads.append(Read(Column(published, self._field(remote).caption.strip())))
            else:
                field.problems.append(f"comes from a field {_NOT_LISTED}")
        else:
            self._calculate(layer, field, given)

    def _calculate(self, layer: Layer, field: Field, given: metadata.Field) -> None:
        """The server says which fields are read. The formula, which has their captions, says how."""
        inputs = [self._fields[key] for key in ids(given.fields) if key in self._fields]
        if len(inputs) < len(given.fields or ()):
            self._lacks(layer, "a field")
            field.problems.append("")
        inputs += (self._parameter(each.name) for each in present(given.parameters) if each.name)
        uses: dict[str, set[Use]] = {}
        for path, use in formulas.reads_of(given.formula or ""):
            uses.setdefault(path[-1].strip(), set()).add(use)
        for each in inputs:
            field.reads += (Read(each, use) for use in uses.get(each.caption, [Use.TRANSFORMATION]))
        if len(inputs) < len(uses) or not (inputs or given.formula):
            field.problems.append("reads fields that the server did not name")
        if formulas.has_raw_sql(given.formula or ""):
            field.problems.append(formulas.RAW_SQL)

    def _table(self, layer: Layer, key: str | None) -> DatasetName | None:
        if (layer, key) not in self._tables:
            self._tables[layer, key] = name = self._placed(layer, key)
            layer.sources.update([name] if name else ())
        return self._tables[layer, key]

    def _placed(self, layer: Layer, key: str | None) -> DatasetName | None:
        table = self._site.tables.get(key) or self._site.queries.get(key)
        held = table and table.database
        kind = table and (table.connection_type or (held and held.connection_type))
        if not (table and table.name and held and kind):
            layer.hide_sources(f"it reads a virtual connection, or a table {_NOT_LISTED}")
            return None
        path = formulas.path_of(table.full_name or table.name)
        is_query = key in self._site.queries
        if held.typename != "DatabaseServer":
            if is_query:
                layer.hide_sources(f"the custom SQL {table.name!r} reads a file, and is not traced")
                return None
            inside = None if kind == "textscan" else table_within(path)
            name = file_table(held.file_path or held.name or table.name, inside, self._names.root)
            layer.kinds[name] = DatasetKind.FILE
            return name
        # A bare name that Tableau resolved shows the connection's schema. One that it did not has none.
        schemas = {each.schema for key in ids(table.tables) if (each := self._site.tables.get(key))}
        schema = table.schema or (schemas.pop() if len(schemas) == 1 else None)
        database = Database.at(kind, held.host_name, held.port, held.name, schema)
        if not is_query:
            is_bracketed = (table.full_name or "").startswith("[")
            return database.table(
                path if is_bracketed else tuple(path[0].replace('"', "").replace("`", "").split("."))
            )
        if not table.query:
            layer.hide_sources(f"the server did not give the text of the custom SQL {table.name!r}")
            return None
        name = self._names.new("sql", table.name, under=layer.name)
        layer.queries[name] = (
            table.name,
            database.query(table.query, name, lambda key: self._use_parameter(layer, key)),
        )
        return name

    def _use_parameter(self, layer: Layer, key: str) -> str:
        if parameter := self._parameters.fields.get(self._parameters.name.column_key(key)):
            layer.shaping.append(Read(parameter, Use.FILTER))
        return key

    def _view(self, view: metadata.View, kind: DatasetKind) -> Layer:
        title = view.name or "(unnamed)"
        layer = Layer(self._names.new(title), title, kind)
        self.layers[layer] = view
        return layer

    def _sheet(self, sheet: metadata.View, sources: Mapping[str | None, Layer]) -> Layer:
        layer, typed_in = self._view(sheet, DatasetKind.REPORT), present(sheet.worksheet_fields)
        for key in ids(sheet.parent_embedded_datasources):
            if key in sources:
                layer.sources.add(sources[key].name)
            else:
                self._lacks(layer, "a data source")
        self._fields |= {given.id: self._field(given) for given in typed_in}
        for given in typed_in:
            self._calculate(layer, self._fields[given.id], given)
        for key in ids(sheet.sheet_field_instances):
            if field := self._fields.get(key):
                layer.show(Read(field), field)
            elif key not in self._site.fields:
                self._lacks(layer, "a field")
        return layer
