"""MERGE."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.assignments import after, assigned, column_name, knowing
from catalog.sql.expressions import used_as, value_of
from catalog.sql.from_clause import add_from
from catalog.sql.ledger import Table
from catalog.sql.relations import Column, Item, Relation
from catalog.sql.returning import returning
from catalog.sql.scope import Scope, Source, column_value
from catalog.sql.trees import items
from catalog.sql.updates import open_changed, write_changes
from catalog.sql.values import NOTHING, Use
from catalog.sql.writing import (
    Assignments,
    all_by_name,
    by_position,
    slots,
)


def merge(scope: Scope, node: exp.Expr) -> Relation:
    context = scope.context
    table = open_changed(context, node, node.this)
    if table is None:
        return Relation()
    incoming = Scope(context, scope.outer, node)
    add_from(incoming, node.args["using"])
    add_from(scope, node.this)
    target = scope.sources[0]
    scope.sources += incoming.sources
    scope.row = Relation(scope.row.items + incoming.row.items, spares=scope.row.spares + incoming.row.spares)
    shaping = [incoming.row.shaping, used_as(scope, Use.JOIN, items(node, "on"))]
    shaping += (
        column_value(context, incoming.row, context.name(key), key).through(Use.JOIN, None)
        for key in items(node, "using_cond")
    )
    assignments: Assignments = []
    for when in node.args["whens"].expressions:
        action = when.args["then"]
        seen = incoming if isinstance(action, exp.Insert) else scope
        if when.args.get("source"):
            seen = Scope(context, scope.outer, node, [target], target.relation)
        shaping.append(
            used_as(
                seen, Use.FILTER, [*items(when, "condition"), *(each.this for each in items(action, "where"))]
            )
        )
        if isinstance(action, exp.Insert):
            assignments += _merge_insert(incoming, action, table, target)
        elif isinstance(action, exp.Update):
            assignments += _merge_update(seen, incoming.row, action, table, target)
    write_changes(context, table, assignments, context.merged(shaping))
    new = replace(target, relation=after(context, target.relation, assignments))
    return returning(
        Scope(context, scope.outer, node, [new, *incoming.sources], new.relation),
        node,
        new,
        target,
        context.merged(shaping),
    )


def _merge_update(
    scope: Scope, rows: Relation, action: exp.Expr, table: Table, target: Source
) -> Assignments:
    context, sets = scope.context, items(action, "expressions")
    if not sets:
        return by_position(context, table, slots(table), rows, may_be_short=False)
    if isinstance(sets[0], exp.Star):
        excepted = [context.name(name) for name in items(sets[0], "except_")]
        return all_by_name(context, table, rows.without(excepted), action)
    return assigned(knowing(scope, target, sets), target, sets)


def _merge_insert(scope: Scope, action: exp.Expr, table: Table, target: Source) -> Assignments:
    context, listed, values = scope.context, action.this, action.expression
    if isinstance(listed, exp.Star):
        excepted = [context.name(name) for name in items(listed, "except_")]
        return all_by_name(context, table, scope.row.without(excepted), action)
    names = listed.expressions if isinstance(listed, exp.Tuple) else []
    if (
        len(names) == 1 and not values and names[0].name.upper() == "VALUES"
    ):  # sqlglot misreads a missing list
        names, values = [], names[0]
    rows = scope.row
    if values and not isinstance(values, exp.Var):
        parts = [values.this] if isinstance(values, exp.Paren) else values.expressions
        rows = Relation(tuple(Column(None, value_of(scope, part)) for part in parts))
    targets: list[Item] = [Column(column_name(context, target, name), NOTHING) for name in names]
    return by_position(context, table, targets or slots(table), rows, may_be_short=not names)
