"""INSERT, UPDATE, DELETE and MERGE. Each writes to the ledger and gives the rows that it returns."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.assignments import after, assigned, column_name, knowing
from catalog.sql.context import Context
from catalog.sql.expressions import used_as, value_of
from catalog.sql.from_clause import add_from, renamed
from catalog.sql.ledger import Table
from catalog.sql.naming import folded
from catalog.sql.relations import Column, Item, Relation
from catalog.sql.scope import Scope, Source, column_value
from catalog.sql.selects import projection, select
from catalog.sql.trees import ALIAS_TARGET, assigned_item, changed_items, cte_number, items, table_of
from catalog.sql.values import NOTHING, Use, Value
from catalog.sql.writing import (
    Assignments,
    all_by_name,
    by_name,
    by_position,
    open_target,
    slots,
    tables_read,
    write,
)


def modify(scope: Scope, node: exp.Expr) -> Relation:
    if isinstance(node, exp.MultitableInserts):
        return _multi_insert(scope, node)
    if isinstance(node, exp.Insert):
        return _insert(scope, node)
    return _merge(scope, node) if isinstance(node, exp.Merge) else _update_or_delete(scope, node)


def _as_source(context: Context, node: exp.Expr, table: Table) -> Source:
    return Source(node.alias_or_name.casefold(), table.relation(context.step.line), folded(table.name))


def _insert(scope: Scope, node: exp.Insert) -> Relation:
    context, named = scope.context, table_of(node.this)
    table = open_target(context, named, tables_read(context, [node]))
    query = node.expression or node.args.get("source")
    if table is None or named is None or not query:
        return Relation()
    inner = Scope(context, scope.outer, query)
    is_plain_select = isinstance(query, exp.Select) and not query.args.get("with_")
    rows = select(inner, query) if is_plain_select else context.query(query, scope.outer)
    assignments = _inserted(context, node, table, rows)
    if node.args.get("overwrite") and table.temporary and not named.args.get("partition"):
        table.values = {}
    target = _as_source(context, named, table)
    for conflict in items(node, "conflict"):
        assignments += _upsert(inner, conflict, target, assignments, query)
    write(context, table, assignments, rows.shaping)
    new = replace(target, relation=after(context, target.relation, assignments))
    return _returning(Scope(context, scope.outer, node, [new], new.relation), node, new, target, rows.shaping)


def _inserted(context: Context, node: exp.Expr, table: Table, rows: Relation) -> Assignments:
    named = table_of(node.this)
    partition = [
        part
        for owner in (node, named)
        if owner
        for each in items(owner, "partition")
        for part in each.expressions
    ]
    static = [context.name(part.this) for part in partition if isinstance(part, exp.EQ)]
    dynamic = [context.name(part) for part in partition if not isinstance(part, exp.EQ)]
    constants: Assignments = [(name, NOTHING) for name in static]
    if node.args.get("by_name"):
        if table.temporary and rows.rests:
            table.problems.add(context.problem(None, f"* cannot be expanded: {rows.rests[0].reason}."))
        return constants + by_name(context, table, rows, node)
    listed = [context.name(name) for name in _column_list(node.this)]
    targets: list[Item] = [Column(name, NOTHING) for name in listed] or slots(table, static + dynamic)
    targets += [Column(name, NOTHING) for name in dynamic if name.key not in {each.key for each in listed}]
    return constants + by_position(context, table, targets, rows, may_be_short=not listed)


def _column_list(target: exp.Expr) -> list[exp.Expr]:
    if isinstance(target, exp.Schema):
        return target.expressions
    return [name for alias in items(target, "alias") for name in items(alias, "columns")]


def _upsert(
    rows: Scope, conflict: exp.Expr, target: Source, inserted: Assignments, query: exp.Expr
) -> Assignments:
    context = rows.context
    unknown = context.gap(conflict, "An upsert uses an inserted column whose source is unknown.")
    blank = target.relation.mapped(lambda _: NOTHING if inserted else unknown)
    excluded = after(context, blank, inserted)
    target = knowing(context, target, conflict.expressions)
    scope = Scope(context, rows.outer, conflict, [target, Source("excluded", excluded)], target.relation)
    if conflict.args.get("duplicate"):  # MySQL also sees the query's tables and the row's alias
        scope.sources += rows.sources
        scope.row = Relation(target.relation.items + rows.row.items, spares=target.relation.spares)
        for alias in items(query, "alias"):
            row = renamed(
                context, Relation(tuple(Column(*each) for each in inserted)), items(alias, "columns")
            )
            scope.sources.append(Source(alias.name.casefold(), row))
            scope.row = replace(
                scope.row, items=scope.row.items + (row.items if items(alias, "columns") else ())
            )
    return assigned(scope, target, conflict.expressions)


def _multi_insert(scope: Scope, node: exp.Expr) -> Relation:
    context, source = scope.context, node.args["source"]
    branches = [
        (each.this if isinstance(each, exp.ConditionalInsert) else each, each) for each in node.expressions
    ]
    tables = [
        open_target(context, table_of(insert.this), tables_read(context, [source, branch]))
        for insert, branch in branches
    ]
    if isinstance(node.expressions[0], exp.ConditionalInsert):
        scope.row = context.query(source, scope.outer)
    else:
        add_from(scope, source)
    conditions = used_as(
        scope,
        Use.FILTER,
        [branch.expression for insert, branch in branches if branch is not insert and branch.expression],
    )
    for (insert, _), table in zip(branches, tables, strict=True):
        query, rows = insert.expression, scope.row
        if isinstance(query, exp.Select):
            rows = select(Scope(context, scope.outer, query, list(scope.sources), scope.row), query)
        elif query:
            rows = replace(context.query(query, scope), shaping=scope.row.shaping)
        if table:
            write(
                context,
                table,
                _inserted(context, insert, table, rows),
                context.merged((rows.shaping, conditions)),
            )
    return Relation()


def _underlying(context: Context, node: exp.Expr) -> exp.Expr:
    """The table behind a CTE or subquery that is written through, if it shows that one table's columns as they are."""
    number = cte_number(node)
    query = (
        context.step.ctes[number].this
        if number is not None
        else node.this
        if isinstance(node, exp.Subquery)
        else None
    )
    if not isinstance(query, exp.Select) or query.args.get("joins") or not query.args.get("from_"):
        return node
    renames = any(
        isinstance(item, exp.Alias) and isinstance(item.this, exp.Column) for item in query.expressions
    )
    if renames or (number is not None and context.step.ctes[number].alias_column_names):
        return node
    return _underlying(context, query.args["from_"].this)


def _open_changed(context: Context, node: exp.Expr, changed: exp.Expr) -> Table | None:
    real = _underlying(context, changed)
    return open_target(context, real, tables_read(context, [node], skip=[real]))


def _write_changes(context: Context, table: Table, assignments: Assignments, shaping: Value) -> None:
    """That a table's own columns pick which of its rows change is no lineage, unless it is read anyway."""
    if table.name not in table.sources and not table.temporary:
        links = {origin: link for origin, link in shaping.links.items() if origin.table != table.name}
        shaping = Value(links, shaping.gaps)
    write(context, table, assignments, shaping)


def _update_or_delete(scope: Scope, node: exp.Expr) -> Relation:
    context, changed = scope.context, changed_items(node)
    tables = [_open_changed(context, node, item) for item in changed]
    first = [] if node.this.meta_get(ALIAS_TARGET) else [node.this]
    for item in (*first, *items(node, "using"), *(clause.this for clause in items(node, "from_"))):
        add_from(scope, item)
    filters = used_as(scope, Use.FILTER, [clause.this for clause in items(node, "where")])
    shaping = context.merged((scope.row.shaping, filters))
    returned = Relation()
    for item, table in zip(changed, tables, strict=True):
        if table is None:
            continue
        target = scope.source([item.alias_or_name]) or _as_source(context, item, table)
        sets = _sets_of(scope, node, item, table, target) if isinstance(node, exp.Update) else []
        extra = knowing(context, target, sets).relation.items[len(target.relation.items) :]
        assignments = assigned(
            replace(scope, row=replace(scope.row, items=scope.row.items + extra)), target, sets
        )
        _write_changes(context, table, assignments, shaping)
        new = replace(target, relation=after(context, target.relation, assignments))
        sources = [new if source is target else source for source in scope.sources]
        row = new.relation if len(sources) == 1 else after(context, scope.row, assignments)
        returned = _returning(Scope(context, scope.outer, node, sources, row), node, new, target, shaping)
        if (
            isinstance(node, exp.Delete)
            and table.temporary
            and len(scope.sources) == 1
            and not node.args.get("where")
        ):
            table.empty()
    return returned


def _sets_of(scope: Scope, node: exp.Update, item: exp.Expr, table: Table, target: Source) -> list[exp.Expr]:
    """The assignments to one table. MySQL's may be to any of the joined tables."""
    context, found = scope.context, []
    for each in node.expressions:
        owner = assigned_item(node, each.this)
        if owner is None:
            name = context.name(each.this)
            others = [source.relation for source in scope.sources if source is not target]
            if target.relation.listed(name) or not any(
                other.listed(name) or other.open_to(name) for other in others
            ):
                owner = item
            else:
                table.problems.add(
                    context.problem(each, "It is unknown which of the joined tables a SET column is in.")
                )
        if owner is item:
            found.append(each)
    return found


def _merge(scope: Scope, node: exp.Merge) -> Relation:
    context = scope.context
    table = _open_changed(context, node, node.this)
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
    _write_changes(context, table, assignments, context.merged(shaping))
    new = replace(target, relation=after(context, target.relation, assignments))
    return _returning(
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
    return assigned(scope, target, sets)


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


def _returning(scope: Scope, node: exp.Expr, new: Source, old: Source, shaping: Value) -> Relation:
    context, clause = scope.context, node.args.get("returning")
    if not clause:
        return Relation()
    scope.sources += [replace(new, alias=alias) for alias in ("inserted", "new")]
    scope.sources += [replace(old, alias=alias) for alias in ("deleted", "old")]
    rows = replace(projection(scope, clause.expressions), shaping=shaping)
    if into := clause.args.get("into"):  # T-SQL's OUTPUT ... INTO
        if table := open_target(context, table_of(into), tables_read(context, [node])):
            listed: list[Item] = [Column(context.name(name), NOTHING) for name in _column_list(into)]
            write(context, table, by_position(context, table, listed or slots(table), rows, False), shaping)
    return rows
