"""SQL text, parsed once and without schemas."""

from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from catalog.sql.dialects import known_dialect, require_dialect
from catalog.sql.result import Problem, TableName

__all__ = ["Script", "known_dialect", "parse_script"]


@dataclass(frozen=True)
class Script:
    dialect: str | None
    statements: tuple[exp.Expr, ...]
    problems: tuple[Problem, ...]
    tables: frozenset[TableName]
    written: frozenset[TableName]
    created: frozenset[TableName]
    ends_in_select: bool


def table_name(table: exp.Table) -> TableName:
    return tuple(part.name for part in table.parts)


def tables_in(node: exp.Expr) -> list[TableName]:
    ctes = {(cte.alias,) for cte in node.find_all(exp.CTE)}
    return [name for name in map(table_name, node.find_all(exp.Table)) if name not in ctes]


def parse_script(sql: str, dialect: str | None) -> Script:
    dialect = require_dialect(dialect) if dialect else None
    try:
        trees = tuple(tree for tree in sqlglot.parse(sql, read=dialect) if tree)
    except sqlglot.errors.SqlglotError:
        none: frozenset[TableName] = frozenset()
        return Script(dialect, (), (Problem(1, "The SQL does not parse."),), none, none, none, False)
    return Script(
        dialect,
        trees,
        (),
        frozenset(name for tree in trees for name in tables_in(tree)),
        frozenset(n for t in trees if isinstance(t, exp.Create | exp.Insert) for n in tables_in(t.this)),
        frozenset(n for t in trees if isinstance(t, exp.Create) for n in tables_in(t.this)),
        bool(trees) and isinstance(trees[-1], exp.Query),
    )
