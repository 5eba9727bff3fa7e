"""SQL text to table and column lineage, with no database."""

from collections.abc import Iterable, Mapping

from catalog.sql.result import KnownTable, Trace
from catalog.sql.script import parse_script
from catalog.sql.tracer import trace_script

__all__ = ["trace"]


def trace(sql: str, dialect: str | None = None, schema: Mapping[str, Iterable[str]] | None = None) -> Trace:
    """Trace a statement or a script. `schema` maps dotted table names to their columns, in order."""
    known = {tuple(name.split(".")): KnownTable(tuple(cols), True) for name, cols in (schema or {}).items()}
    return trace_script(parse_script(sql, dialect), known)
