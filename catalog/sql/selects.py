"""One SELECT: its columns, and the clauses that shape its rows."""

import re
from collections.abc import Iterator
from functools import partial

from sqlglot import exp

from catalog.sql.dialects import HIVE, LATERAL_ALIASES, POSTGRES, TSQL
from catalog.sql.expressions import used_as, value_of
from catalog.sql.from_clause import add_from, add_joins, renamed
from catalog.sql.functions import function_name
from catalog.sql.relations import Column, Item, Name, Relation, Rest, leading, plain_name
from catalog.sql.scope import Scope
from catalog.sql.spreads import spread
from catalog.sql.stars import fields_as_columns, is_star, like, star_relation
from catalog.sql.table_functions import generated_values
from catalog.sql.templates import has_marker
from catalog.sql.trees import items
from catalog.sql.values import Use, Value

_ALL_BUT = re.compile(r"\(([\w|]+)\)\?\+\.\+")  # Hive's pattern for all columns but some
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren, exp.Ordered)


def select(scope: Scope, node: exp.Expr) -> Relation:
    """`scope` is the select's own; it may already hold a FROM shared by a multi-table INSERT."""
    if scope.context.dialect == "clickhouse":
        _declare_global_aliases(scope, node)
    for clause in items(node, "from_"):
        add_from(scope, clause.this)
    add_joins(scope, node)
    output = projection(scope, node.expressions)
    output = output.without([scope.context.name(name) for name in items(node, "exclude")])
    shaping = scope.context.read(_shaping(scope, node, output))
    if not isinstance(node.parent, exp.Exists):  # its `*` reads nothing
        for column in output.columns:
            scope.context.read(column.value)
    if node.args.get("kind") == "VALUE" and output.columns and output.columns[0].value.fields:
        output = fields_as_columns(scope, output.columns[0].value, node)
    return Relation(output.items, shaping, output.spares)


def projection(scope: Scope, nodes: list[exp.Expr]) -> Relation:
    found: list[Item] = []
    spares: list[Rest] = []
    scope.in_select_list = True
    for node in nodes:
        relation = _select_item(scope, node)
        found += relation.items
        spares += relation.spares
        if isinstance(node, exp.Alias) and scope.context.dialect in LATERAL_ALIASES:
            _declare_aliases(scope, relation.columns)
    scope.in_select_list = False
    return Relation(tuple(found), spares=tuple(spares))


def _declare_aliases(scope: Scope, columns: list[Column]) -> None:
    for column in columns:
        if column.name:
            scope.aliases.setdefault(scope.alias_key(column.name), partial(_same, column.value))


def _same(value: Value) -> Value:
    return value


def _declare_global_aliases(scope: Scope, node: exp.Expr) -> None:
    """A ClickHouse alias is seen in its whole query, and beats a column except in its own definition."""
    scope.aliases_first = True
    values: dict[str, Value] = {}

    def lazily(key: str, definition: exp.Expr) -> Value:
        if key not in values:
            own = scope.aliases.pop(key)
            values[key] = value_of(scope, definition)
            scope.aliases[key] = own
        return values[key]

    inline = (
        each for item in node.expressions for each in item.walk(prune=lambda n: isinstance(n, exp.Query))
    )
    scalars = (cte for clause in items(node, "with_") for cte in clause.expressions if cte.args.get("scalar"))
    for each in (*scalars, *(each for each in inline if isinstance(each, exp.Alias))):
        if not isinstance(each.parent, exp.Star):
            scope.aliases[each.alias] = partial(lazily, each.alias, each.this)


def _select_item(scope: Scope, node: exp.Expr) -> Relation:
    context = scope.context
    if is_star(node):
        return star_relation(scope, node, value_of)
    if isinstance(node, exp.Aliases) and is_star(node.this):
        fields = star_relation(scope, node.this, value_of)
        if fields.rests and len(fields.items) == 1 and not scope.source([node.this.text("table") or "."]):
            return Relation(
                tuple(
                    Column(name, fields.rests[0].value_of(name))
                    for name in map(context.name, node.expressions)
                )
            )
        return Relation(renamed(context, fields, node.expressions).items[: len(node.expressions)])
    if isinstance(node, exp.Aliases):
        names = [context.name(name) for name in node.expressions]
        values = generated_values(scope, node.this, value_of(scope, node.this), len(names))
        return Relation(tuple(map(Column, names, values)))
    if isinstance(node, exp.Inline):
        return fields_as_columns(scope, value_of(scope, node.this), node)
    if isinstance(node, exp.QueryTransform):
        return _script_columns(scope, node)
    if (columns := spread(scope, node) or _picked(scope, node)) is not None:
        return columns
    if context.dialect in TSQL and isinstance(node, exp.EQ) and node.this.is_string:  # 'alias' = value
        return Relation((Column(plain_name(node.this.name), value_of(scope, node.expression)),))
    name = _output_name(scope, node)
    if scope.aliases_first and isinstance(node, exp.Alias) and name and name.exact in scope.aliases:
        return Relation((Column(name, scope.aliases[name.exact]()),))
    return Relation((Column(name, value_of(scope, node)),))


def _script_columns(scope: Scope, node: exp.QueryTransform) -> Relation:
    """Hive's TRANSFORM. As with a function, whatever comes out is made of all that goes in."""
    context = scope.context
    value = context.merged(value_of(scope, each) for each in node.expressions).through(
        Use.TRANSFORMATION, node
    )
    listed = [context.name(name) for schema in items(node, "schema") for name in schema.expressions]
    return Relation(tuple(Column(name, value) for name in listed or map(plain_name, ("key", "value"))))


def _picked(scope: Scope, node: exp.Expr) -> Relation | None:
    """Select items other than `*` that stand for several columns."""
    dialect = scope.context.dialect
    if isinstance(node, exp.Like | exp.ILike) and is_star(node.this) and node.expression.is_string:
        is_plain = not node.args.get("negate")
        return like(star_relation(scope, node.this, value_of), node.expression.name) if is_plain else None
    if dialect == "duckdb" and isinstance(node, exp.Explode) and isinstance(node.this, exp.Struct):
        return fields_as_columns(scope, value_of(scope, node.this), node)
    if dialect in HIVE and isinstance(node, exp.Column) and (others := _ALL_BUT.fullmatch(node.name)):
        source = scope.source([node.table]) if node.table else None
        return (source.relation if source else scope.row).without(list(map(plain_name, others[1].split("|"))))
    return None


def _output_name(scope: Scope, node: exp.Expr) -> Name | None:
    context = scope.context
    is_postgres = context.dialect in POSTGRES | {""}
    while isinstance(node, exp.Paren) or (
        is_postgres and isinstance(node, exp.Bracket | exp.Cast | exp.Collate | exp.Window | exp.Filter)
    ):
        node = node.this
    if is_postgres and isinstance(node, exp.Subquery) and not node.alias and node.selects:
        return _output_name(scope, node.selects[0])
    named = node.args.get("alias") if isinstance(node, exp.Alias | exp.Subquery) else None
    if isinstance(node, exp.Column | exp.Dot):
        named = node.this if isinstance(node, exp.Column) else node.expression
    if isinstance(named, exp.Identifier | exp.TableAlias | exp.Literal):
        return (
            None
            if has_marker(named.name)
            else context.name(named.this if isinstance(named, exp.TableAlias) else named)
        )
    if context.dialect in POSTGRES and isinstance(
        node,
        exp.Anonymous
        | exp.Count
        | exp.Sum
        | exp.Avg
        | exp.Min
        | exp.Max
        | exp.Coalesce
        | exp.Lower
        | exp.Upper,
    ):
        return plain_name(function_name(node))
    return None


def _shaping(scope: Scope, node: exp.Expr, output: Relation) -> Value:
    filters = [clause.this for arg in ("where", "prewhere") for clause in items(node, arg)]
    hierarchy = [part for clause in items(node, "connect") for part in clause.iter_expressions()]
    found = [scope.row.shaping, used_as(scope, Use.FILTER, filters), used_as(scope, Use.JOIN, hierarchy)]
    named = {item.alias.casefold() for item in node.expressions}
    _declare_aliases(scope, [column for column in output.columns if column.name and column.name.key in named])
    found += (_key(scope, key, output, Use.GROUP_BY) for key in _group_keys(node))
    if any(group.args.get("all") for group in items(node, "group")):
        plain = [item for item in node.expressions if not item.find(exp.AggFunc) and not is_star(item)]
        found.append(used_as(scope, Use.GROUP_BY, plain))
    found.append(
        used_as(scope, Use.FILTER, [each.this for arg in ("having", "qualify") for each in items(node, arg)])
    )
    found.append(ordering(scope, node, output))
    return scope.context.merged(found)


def ordering(scope: Scope, node: exp.Expr, output: Relation) -> Value:
    clauses = (clause for arg in ("order", "sort", "cluster", "distribute") for clause in items(node, arg))
    found = [_key(scope, key, output, Use.SORT) for clause in clauses for key in _keys(clause.expressions)]
    distinct_on = [key for clause in items(node, "distinct") for key in _keys(items(clause, "on"))]
    return scope.context.merged([*found, *(_key(scope, key, output, Use.GROUP_BY) for key in distinct_on)])


def _group_keys(node: exp.Expr) -> Iterator[exp.Expr]:
    return _keys([key for group in items(node, "group") for key in group.iter_expressions()])


def _keys(nodes: list[exp.Expr]) -> Iterator[exp.Expr]:
    for node in nodes:
        if isinstance(node, _GROUPINGS):
            yield from _keys([*items(node, "this"), *node.expressions])
        else:
            yield node


def _key(scope: Scope, key: exp.Expr, output: Relation, use: Use) -> Value:
    """A grouping or sorting key, which may be an output's position or name."""
    context = scope.context
    if isinstance(key, exp.Literal) and key.name.isdecimal() and not key.is_string:
        placed, at = leading(output.items), int(key.name[:9]) - 1
        if 0 <= at < len(placed):
            return placed[at].value.through(use, None)
        return context.gap(key.parent, "A key is given by its position among columns that are unknown.")
    if isinstance(key, exp.Column) and not key.table:
        name = context.name(key)
        if name.key == "all":
            return context.merged(column.value for column in output.columns).through(use, None)
        outputs = output.listed(name)
        if len(outputs) == 1 and (use is Use.SORT or len(scope.row.open_to(name)) > 1):
            return outputs[0].value.through(use, key)
    return used_as(scope, use, [key])
