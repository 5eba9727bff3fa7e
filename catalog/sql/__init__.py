"""SQL text to table and column lineage, with no database."""

from collections.abc import Iterable, Mapping

from catalog.sql.result import KnownTable, TableName, Trace
from catalog.sql.script import parse_script
from catalog.sql.tracer import trace_script

__all__ = ["trace"]


def trace(
    sql: str,
    dialect: str | None = None,
    schema: Mapping[str, Iterable[str]] | None = None,
    *,
    masking_functions: Iterable[str] = (),
) -> Trace:
    """Trace a statement or a script. Bad SQL gives problems; an unknown dialect raises ValueError.

    `schema` maps dotted table names, in any letter case, to their columns in order: a list of names, or a
    mapping of names to types. `masking_functions` names your own functions that hash or mask a value.

    >>> trace("CREATE TABLE b AS SELECT * FROM a", schema={"a": ["x"]}).to_dict()["columns"][0]["target"]
    'b.x'
    """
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
