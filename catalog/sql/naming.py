"""What a table's name means at one point of a script, given its USE statements and temporary tables."""

from dataclasses import dataclass

from sqlglot import exp

from catalog.sql.dialects import DEFAULT_SCHEMAS, MYSQL, TSQL
from catalog.sql.result import TableName
from catalog.sql.templates import Templates, is_marker

_TEMPORARY_SCHEMAS = frozenset({"_session", "pg_temp"})
FILE_FORMATS = frozenset({"avro", "binaryfile", "csv", "delta", "json", "orc", "parquet", "text"})
FILE_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".gz", ".xlsx")


@dataclass(frozen=True)
class TableRef:
    name: TableName
    temporary: bool = False


def folded(name: TableName) -> TableName:
    return tuple(part.casefold() for part in name)


class Naming:
    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        self._catalog: str | None = None
        self._schema: str | None = None
        self._creation_schema: str | None = None  # the first of a search path with several
        self._created_on_path: dict[TableName, TableName] = {}
        self._temporaries: dict[TableName, TableRef] = {}

    def use(self, tree: exp.Use, dialect: str) -> None:
        kind = tree.text("kind")
        parts = (self._parts(tree.this, dialect) if tree.this else None) or ()
        names_catalog = dialect in TSQL or (dialect == "snowflake" and kind in ("", "DATABASE"))
        self._creation_schema = None
        if not parts:
            self._schema = None
        elif kind == "PATH":
            self._schema, self._creation_schema = None, parts[-1]
        elif len(parts) > 1:
            self._catalog, self._schema = parts[-2:]
        elif kind == "CATALOG" or names_catalog or (kind == "DATABASE" and not dialect):
            self._catalog, self._schema = parts[0], DEFAULT_SCHEMAS.get(dialect)
        else:
            self._schema = parts[0]

    def resolve(self, table: exp.Table, dialect: str) -> TableRef | None:
        """None for what names no table that can be known: a function, a file, a bare template."""
        parts = self._parts(table, dialect)
        if parts is None:
            return None
        if len(parts) == 2 and parts[0].casefold() in _TEMPORARY_SCHEMAS:
            return self._temporaries.get(folded(parts[1:]), TableRef(parts[1:], temporary=True))
        if folded(parts[:-1]) == ("global_temp",):  # Spark keeps these apart from other temporary views
            return TableRef(parts, temporary=True)
        if parts[-1][0] in "#@":
            return TableRef(parts[-1:], temporary=True)
        name = self.qualified(parts)
        temporary = self._temporaries.get(folded(parts)) or self._temporaries.get(folded(name))
        return temporary or TableRef(self._created_on_path.get(folded(name), name))

    def create(self, table: exp.Table, dialect: str, temporary: bool) -> TableRef | None:
        parts, ref = self._parts(table, dialect), self.resolve(table, dialect)
        if parts is None or ref is None:
            return None
        if temporary or (ref.temporary and (len(parts) == 2 or parts[0][0] in "#@")):
            ref = TableRef(ref.name, temporary=True)
            self._temporaries[folded(ref.name)] = self._temporaries[folded(parts)] = ref
            return ref
        if len(parts) == 1 and self._creation_schema:
            self._created_on_path[folded(parts)] = (self._creation_schema, *parts)
            return TableRef((self._creation_schema, *parts))
        return TableRef(self.qualified(parts))

    def drop(self, ref: TableRef) -> None:
        if ref.temporary:
            name = folded(ref.name)
            for size in range(len(name)):
                if self._temporaries.get(name[size:]) == ref:
                    del self._temporaries[name[size:]]

    def renamed(self, old: TableRef, table: exp.Table, dialect: str) -> TableRef | None:
        parts = self._parts(table, dialect)
        if parts is None:
            return None
        if old.temporary:
            self.drop(old)
            return self.create(table, dialect, temporary=True)
        if self._schema and dialect in MYSQL | {"clickhouse", "snowflake"}:
            return TableRef(self.qualified(parts))
        return TableRef((*old.name[: -len(parts)], *parts))

    def qualified(self, parts: TableName) -> TableName:
        if len(parts) == 1 and self._schema:
            parts = (self._schema, *parts)
        return (self._catalog, *parts) if len(parts) == 2 and self._catalog else parts

    def _parts(self, table: exp.Table, dialect: str) -> TableName | None:
        nodes = table.parts
        if nodes and isinstance(last := nodes[-1], exp.DynamicIdentifier):
            spelled = isinstance(last.this, exp.Literal) and not last.expressions
            return tuple(part.strip('"`') for part in last.this.name.split(".")) if spelled else None
        if len(nodes) == 1 and isinstance(nodes[0], exp.Parameter) and dialect in TSQL:
            return (f"@{nodes[0].name}",)
        if not nodes or not all(isinstance(node, exp.Identifier) for node in nodes):
            return None
        parts = [node.name for node in nodes]
        if not parts[-1] or is_marker(parts[-1]) or _is_file(parts):
            return None
        if nodes[-1].args.get("temporary") or nodes[-1].args.get("global_"):
            return (("##" if nodes[-1].args.get("global_") else "#") + parts[-1],)
        if table.catalog and not table.db:  # db..table
            parts = [parts[0], DEFAULT_SCHEMAS.get(dialect, "dbo"), parts[-1]]
        return tuple(self._templates.restored(part) for part in parts)


def _is_file(parts: list[str]) -> bool:
    if len(parts) == 1:
        return "://" in parts[0] or parts[0].lower().endswith(FILE_ENDINGS)
    return parts[0].lower() in FILE_FORMATS and "/" in parts[1]
