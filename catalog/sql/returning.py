"""A write's own table as a source, and the rows that RETURNING and OUTPUT give."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.ledger import Table
from catalog.sql.naming import folded
from catalog.sql.relations import Column, Item, Relation
from catalog.sql.scope import Scope, Source
from catalog.sql.selects import projection
from catalog.sql.trees import items, table_of
from catalog.sql.values import NOTHING, Value
from catalog.sql.writing import (
    by_position,
    open_target,
    slots,
    tables_read,
    write,
)


def as_source(context: Context, node: exp.Expr, table: Table) -> Source:
    return Source(node.alias_or_name.casefold(), table.relation(context.step.line), folded(table.name))


def column_list(target: exp.Expr) -> list[exp.Expr]:
    if isinstance(target, exp.Schema):
        return target.expressions
    return [name for alias in items(target, "alias") for name in items(alias, "columns")]


def returning(scope: Scope, node: exp.Expr, new: Source, old: Source, shaping: Value) -> Relation:
    context, clause = scope.context, node.args.get("returning")
    if not clause:
        return Relation()
    scope.sources += [replace(new, alias=alias) for alias in ("inserted", "new")]
    scope.sources += [replace(old, alias=alias) for alias in ("deleted", "old")]
    rows = replace(projection(scope, clause.expressions), shaping=shaping)
    into = clause.args.get("into")  # T-SQL's OUTPUT ... INTO
    if into and (table := open_target(context, table_of(into), tables_read(context, [node]))):
        listed: list[Item] = [Column(context.name(name), NOTHING) for name in column_list(into)]
        write(context, table, by_position(context, table, listed or slots(table), rows, False), shaping)
    return rows
