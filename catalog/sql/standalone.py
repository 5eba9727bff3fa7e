"""Traces SQL text against a schema given by dotted names, with no catalog behind it."""

from collections.abc import Iterable, Mapping

from catalog.sql.result import KnownTable, TableName, Trace
from catalog.sql.script import parse_script
from catalog.sql.tracer import trace_script


def trace_text(
    sql: str,
    dialect: str | None = None,
    schema: Mapping[str, Iterable[str]] | None = None,
    *,
    masking_functions: Iterable[str] = (),
) -> Trace:
    script = parse_script(sql, dialect)
    known = _known(script.tables, schema or {})
    return trace_script(script, known, masking_functions=masking_functions, edges_only=True)


def _known(tables: Iterable[TableName], schema: Mapping[str, Iterable[str]]) -> dict[TableName, KnownTable]:
    spellings = {name.casefold(): name for name in schema}
    known = {}
    for table in tables:
        dotted = ".".join(table)
        name = dotted if dotted in schema else spellings.get(dotted.casefold())
        if name is not None and (columns := _columns(name, schema[name])):
            known[table] = KnownTable(columns, complete=True)
    return known


def _columns(table: str, columns: Iterable[str]) -> tuple[str, ...]:
    names = tuple(columns) if isinstance(columns, Iterable) and not isinstance(columns, str) else None
    if names is None or not all(isinstance(name, str) for name in names):
        raise ValueError(f"The schema of {table!r} must be a list of column names, or map them to types.")
    return names
