"""The SET lists of UPDATE, MERGE and upserts."""

from collections.abc import Iterable
from dataclasses import replace

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.expressions import value_of
from catalog.sql.relations import Column, Name, Relation, leading, plain_name
from catalog.sql.scope import Scope, Source
from catalog.sql.values import Use, Value
from catalog.sql.writing import Assignments


def assigned(scope: Scope, target: Source, nodes: Iterable[exp.Expr]) -> Assignments:
    found: Assignments = []
    for node in nodes:
        if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func):  # T-SQL's `a.WRITE(...)`
            path = [part.name for part in node.this.find_all(exp.Identifier, bfs=False)]
            found.append((plain_name(path[-1]), value_of(scope, node.expression)))
            continue
        if not isinstance(node, exp.EQ):
            raise ValueError("not an assignment")
        if isinstance(node.this, exp.Parameter) and isinstance(node.expression, exp.EQ):
            node = node.expression
        if isinstance(node.this, exp.EQ):  # T-SQL's `@v = a = value`
            found.append(
                (column_name(scope.context, target, node.this.expression), value_of(scope, node.expression))
            )
            continue
        left = node.this.unnest()
        if isinstance(left, exp.Tuple):
            names = [column_name(scope.context, target, part) for part in left.expressions]
            found += zip(names, _row(scope, node.expression, len(names)), strict=True)
        elif not isinstance(left, exp.Parameter):
            found.append((column_name(scope.context, target, left), value_of(scope, node.expression)))
    return found


def column_name(context: Context, target: Source, node: exp.Expr) -> Name:
    """The top-level column of `t.a`, `a[1]` or `a.field`."""
    while isinstance(node, exp.Bracket | exp.Dot | exp.Paren):
        node = node.this
    parts = node.parts if isinstance(node, exp.Column) else [node]
    owners = {target.alias, *target.path}
    while len(parts) > 1 and parts[0].name.casefold() in owners:
        parts = parts[1:]
    return context.name(parts[0])


def _row(scope: Scope, node: exp.Expr, count: int) -> list[Value]:
    context = scope.context
    if isinstance(node, exp.Query):
        rows = context.query(node, scope)
        conditions = rows.shaping.through(Use.CONDITIONAL, None)
        values = [context.merged((column.value, conditions)) for column in leading(rows.items)]
    else:
        values = [value_of(scope, part) for part in node.expressions]
    if len(values) == count:
        return values
    return [context.gap(node, "The columns of a row assignment cannot be lined up.")] * count


def knowing(scope: Scope, target: Source, sets: Iterable[exp.Expr], inserted: Iterable[Name] = ()) -> Scope:
    """The scope, now that the target is known to have the columns that are assigned to."""
    context, relation = scope.context, target.relation
    lefts = (node.this for node in sets if isinstance(node.this, exp.Column))
    names = {name.key: name for name in (*inserted, *(column_name(context, target, left) for left in lefts))}
    extra = (
        Column(name, rests[0].value_of(name), placed=False)
        for name in names.values()
        if len(rests := relation.open_to(name)) == 1 and not scope.row.listed(name)
    )
    return replace(scope, row=replace(scope.row, items=(*scope.row.items, *extra)))


def after(context: Context, before: Relation, assignments: Assignments) -> Relation:
    """A table's rows as a statement leaves them, for RETURNING, OUTPUT and EXCLUDED."""
    values: dict[str, tuple[Name, Value]] = {}
    for name, value in assignments:
        values[name.key] = name, context.merged((values[name.key][1], value)) if name.key in values else value
    kept = [
        replace(item, value=values.pop(item.name.key)[1])
        if isinstance(item, Column) and item.name and item.name.key in values
        else item
        for item in before.items
    ]
    return replace(
        before, items=(*kept, *(Column(name, value, placed=False) for name, value in values.values()))
    )
