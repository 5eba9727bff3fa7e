"""INSERT: by position, by name, into partitions, into several tables, and as an upsert."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.assignments import after, assigned, knowing
from catalog.sql.context import Context
from catalog.sql.dialects import MYSQL
from catalog.sql.expressions import used_as
from catalog.sql.files.rows import unloaded
from catalog.sql.from_clause import add_from, renamed
from catalog.sql.ledger import Table
from catalog.sql.relations import Column, Item, Relation
from catalog.sql.returning import as_source, column_list, returning
from catalog.sql.scope import Scope, Source
from catalog.sql.selects import select
from catalog.sql.trees import files_of, items, table_of
from catalog.sql.values import NOTHING, Use
from catalog.sql.writing import (
    Assignments,
    all_by_name,
    by_name,
    by_position,
    forget,
    open_target,
    slots,
    tables_read,
    write,
)

# There PARTITION (p) names a partition, and not a column.
_NAMED_PARTITIONS = MYSQL | {"oracle"}


def insert(scope: Scope, node: exp.Expr) -> Relation:
    context, named = scope.context, table_of(node.this)
    sources = tables_read(context, [node])
    table = open_target(context, named, sources)
    query = node.expression or node.args.get("source")
    if table is None or named is None or not query:
        return Relation()
    inner = Scope(context, scope.outer, query)
    is_plain_select = isinstance(query, exp.Select) and not query.args.get("with_")
    rows = select(inner, query) if is_plain_select else context.query(query, scope.outer)
    assignments = _inserted(context, node, table, rows)
    if node.args.get("overwrite") and not named.args.get("partition") and forget(context, table):
        table.sources = sources
    target = as_source(context, named, table)
    for conflict in items(node, "conflict"):
        assignments += _upsert(inner, conflict, target, assignments, query)
    write(context, table, assignments, rows.shaping)
    new = replace(target, relation=after(context, target.relation, assignments))
    return returning(Scope(context, scope.outer, node, [new], new.relation), node, new, target, rows.shaping)


def _inserted(context: Context, node: exp.Expr, table: Table, rows: Relation) -> Assignments:
    context.budget.spend(len(table.fields) // 8)
    named = table_of(node.this)
    if files := files_of(named):
        return unloaded(context, table, files, rows, node)
    partition = [
        part
        for owner in (node, named)
        if owner and context.dialect not in _NAMED_PARTITIONS
        for each in items(owner, "partition")
        for part in each.expressions
    ]
    static = [context.name(part.this) for part in partition if isinstance(part, exp.EQ)]
    dynamic = [context.name(part) for part in partition if not isinstance(part, exp.EQ)]
    constants: Assignments = [(name, NOTHING) for name in static]
    if node.args.get("by_name"):
        if table.complete and any(map(files_of, node.find_all(exp.Table))):
            return constants + all_by_name(context, table, rows, node)
        if table.temporary and rows.rests:
            table.problems.add(context.problem(None, f"* cannot be expanded: {rows.rests[0].reason}."))
        return constants + by_name(context, table, rows, node)
    names = column_list(node.this)
    if len(names) == 1 and isinstance(names[0], exp.Star):  # ClickHouse's `(* EXCEPT (a))`
        excepted = [context.name(name) for name in items(names[0], "except_")]
        return by_position(context, table, slots(table, excepted), rows, may_be_short=False)
    listed = [context.name(name) for name in names]
    if context.dialect in ("databricks", "spark") and table.complete and not listed:
        # Spark fills a partition column where the table has it, which in Delta need not be last.
        keys = {each.name.key for each in table.fields}
        dynamic = [name for name in dynamic if name.key not in keys]
    targets: list[Item] = [Column(name, NOTHING) for name in listed] or slots(table, static + dynamic)
    targets += [Column(name, NOTHING) for name in dynamic if name.key not in {each.key for each in listed}]
    return constants + by_position(context, table, targets, rows, may_be_short=not listed)


def _upsert(
    rows: Scope, conflict: exp.Expr, target: Source, inserted: Assignments, query: exp.Expr
) -> Assignments:
    context = rows.context
    unknown = context.gap(conflict, "An upsert uses an inserted column whose source is unknown.")
    blank = target.relation.mapped(lambda _: NOTHING if inserted else unknown)
    excluded = after(context, blank, inserted)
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
    scope = knowing(scope, target, conflict.expressions, (name for name, _ in inserted))
    return assigned(scope, target, conflict.expressions)


def multi_insert(scope: Scope, node: exp.Expr) -> Relation:
    context, source = scope.context, node.args["source"]
    branches = [
        (each.this if isinstance(each, exp.ConditionalInsert) else each, each) for each in node.expressions
    ]
    tables = [
        open_target(context, table_of(into.this), tables_read(context, [source, branch]))
        for into, branch in branches
    ]
    if isinstance(node.expressions[0], exp.ConditionalInsert):
        scope.row = context.query(source, scope.outer)
    else:
        add_from(scope, source)
    conditions = used_as(
        scope,
        Use.FILTER,
        [branch.expression for into, branch in branches if branch is not into and branch.expression],
    )
    for (into, _), table in zip(branches, tables, strict=True):
        query, rows = into.expression, scope.row
        if isinstance(query, exp.Select):
            rows = select(Scope(context, scope.outer, query, list(scope.sources), scope.row), query)
        elif query:
            rows = replace(context.query(query, scope), shaping=scope.row.shaping)
        if table:
            write(
                context,
                table,
                _inserted(context, into, table, rows),
                context.merged((rows.shaping, conditions)),
            )
    return Relation()
