"""Select items that repeat an expression over many columns: DuckDB's COLUMNS and ClickHouse's APPLY."""

import re
from dataclasses import replace

from sqlglot import exp

from catalog.sql.expressions import value_of
from catalog.sql.functions import is_masking
from catalog.sql.relations import Column, Item, Name, Relation, plain_name
from catalog.sql.scope import Scope
from catalog.sql.stars import is_star, star_relation, tame_pattern
from catalog.sql.values import Use

_UNKNOWN = "APPLY or COLUMNS makes an unknown set of columns"


def spread(scope: Scope, node: exp.Expr) -> Relation | None:
    """None for any other select item."""
    if isinstance(node, exp.Apply):
        return _applied(scope, node)
    choices = _choices(node) if scope.context.dialect == "duckdb" else []
    if not choices:
        return None
    chosen = star_relation(scope, choices[0], value_of)
    if chosen.rests:
        return Relation(scope.context.opaque(node, _UNKNOWN).items)
    columns: list[Item] = []
    for column in chosen.columns:
        copy = exp.Paren(this=node.copy())
        for choice in _choices(copy):
            choice.replace(
                exp.Column(this=exp.Identifier(this=column.name.text if column.name else "", quoted=False))
            )
        inner = replace(scope, bound={**scope.bound, column.name.key if column.name else "": column.value})
        columns.append(Column(column.name and _aliased(column.name, node, choices[0]), value_of(inner, copy)))
    return Relation(tuple(columns))


def _choices(node: exp.Expr) -> list[exp.Expr]:
    parts = node.walk(prune=lambda each: isinstance(each, exp.Query))
    return [each for each in parts if isinstance(each, exp.Columns) and not each.args.get("unpack")]


def _aliased(name: Name, node: exp.Expr, choice: exp.Expr) -> Name:
    r"""In an alias, `\0` is the column's name and `\1` the pattern's first group."""
    pattern = tame_pattern(choice.this)
    match = pattern.search(name.text) if pattern else None
    groups = dict(enumerate((name.text, *(match.groups("") if match else ()))))
    return plain_name(re.sub(r"\\(\d)", lambda group: groups.get(int(group[1]), ""), node.alias or name.text))


def _applied(scope: Scope, node: exp.Apply) -> Relation:
    context, function = scope.context, node.expression.name
    if isinstance(node.this, exp.Apply):
        chosen = _applied(scope, node.this)
    else:
        chosen = star_relation(scope, node.this, value_of) if is_star(node.this) else Relation()
    if chosen.rests or not chosen.items:
        return Relation(context.opaque(node, _UNKNOWN).items)
    masked = is_masking(exp.Anonymous(this=function), context.masking_functions)
    use = Use.AGGREGATION if function.lower() in ("avg", "count", "max", "min", "sum") else Use.TRANSFORMATION
    columns = (
        Column(
            each.name and plain_name(f"{function}({each.name.text})"), each.value.through(use, node, masked)
        )
        for each in chosen.columns
    )
    return Relation(tuple(columns))
