"""SQL text to table and column lineage, with no database. Only `trace` is public."""

from collections.abc import Iterable, Mapping
from typing import Any

from catalog.sql import standalone
from catalog.sql.result import Trace

__all__ = ["trace"]


class Lineage:
    """What `trace` found. The tracer's own record stays behind it, and is free to change."""

    def __init__(self, traced: Trace) -> None:
        self._traced = traced

    def to_dict(self) -> dict[str, list[dict[str, Any]]]:
        """The table edges, column edges and problems, as `catalog sql --format json` prints them."""
        return self._traced.to_dict()


def trace(
    sql: str,
    dialect: str | None = None,
    schema: Mapping[str, Iterable[str]] | None = None,
    *,
    masking_functions: Iterable[str] = (),
) -> Lineage:
    """Trace a statement or a script. Bad SQL gives problems; an unknown dialect raises ValueError.

    `schema` maps dotted table names, in any letter case, to their columns in order: a list of names, or a
    mapping of names to types. `masking_functions` names your own functions that hash or mask a value.

    >>> trace("CREATE TABLE b AS SELECT * FROM a", schema={"a": ["x"]}).to_dict()["columns"][0]["target"]
    'b.x'
    """
    return Lineage(standalone.trace_text(sql, dialect, schema, masking_functions=masking_functions))
