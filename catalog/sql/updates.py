"""UPDATE and DELETE."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.assignments import after, assigned, knowing
from catalog.sql.context import Context
from catalog.sql.expressions import used_as
from catalog.sql.from_clause import add_from
from catalog.sql.ledger import Table
from catalog.sql.relations import Name, Relation
from catalog.sql.returning import as_source, returning
from catalog.sql.scope import Scope
from catalog.sql.trees import (
    ALIAS_TARGET,
    assigned_item,
    changed_items,
    cte_number,
    from_items,
    items,
    ref_of,
)
from catalog.sql.updatable import written_through
from catalog.sql.values import NOTHING, Use, Value
from catalog.sql.writing import (
    Assignments,
    forget,
    open_target,
    tables_read,
    write,
)


def update_or_delete(scope: Scope, node: exp.Expr) -> Relation:
    context = scope.context
    owners = [_owner(context, node, each.this) for each in node.expressions if isinstance(node, exp.Update)]
    changed = list({id(each): each for each in owners if each is not None}.values()) or changed_items(node)
    tables = [open_changed(context, node, item) for item in changed]
    first = [] if node.this.meta_get(ALIAS_TARGET) else [node.this]
    for item in (*first, *items(node, "using"), *(clause.this for clause in items(node, "from_"))):
        add_from(scope, item)
    filters = used_as(scope, Use.FILTER, [clause.this for clause in items(node, "where")])
    shaping = context.merged((scope.row.shaping, filters))
    returned = [
        _change(scope, node, item, table, shaping)
        for item, table in zip(changed, tables, strict=True)
        if table
    ]
    return returned[0] if returned else Relation()


def _change(scope: Scope, node: exp.Expr, item: exp.Expr, table: Table, shaping: Value) -> Relation:
    context = scope.context
    target = scope.source([item.alias_or_name]) or as_source(context, item, table)
    sets = _sets_of(context, node, item, table) if isinstance(node, exp.Update) else []
    assignments = assigned(knowing(scope, target, sets), target, sets)
    new = replace(target, relation=after(context, target.relation, assignments))
    sources = [new if source is target else source for source in scope.sources]
    row = after(context, scope.row, assignments)
    returned = returning(Scope(context, scope.outer, node, sources, row), node, new, target, shaping)
    if through := _through(context, node, item):
        assignments = [(through[1][name.key], value) for name, value in assignments]
    every_row = len(scope.sources) == 1 and ref_of(item) and not any(map(node.args.get, ("where", "limit")))
    if every_row and table.temporary and not context.step.conditional:
        table.values.update((table.spelled(name), NOTHING) for name, _ in assignments)
    write_changes(context, table, assignments, shaping)
    if every_row and isinstance(node, exp.Delete):
        forget(context, table)
    return returned


def _sets_of(context: Context, node: exp.Update, item: exp.Expr, table: Table) -> list[exp.Expr]:
    """The assignments to one table. MySQL's may be to any of the joined tables."""
    owners = [(each, _owner(context, node, each.this)) for each in node.expressions]
    message = "It is unknown which of the joined tables a SET column is in."
    table.problems.update(context.problem(each, message) for each, owner in owners if owner is None)
    return [each for each, owner in owners if owner is item]


def _owner(context: Context, node: exp.Update, column: exp.Expr) -> exp.Expr | None:
    """The FROM item that a SET column is in: the one it names, or the only table that can have it."""
    if (named := assigned_item(node, column)) is not None:
        return named
    key = context.name(column).key
    tables = [(item, context.ledger.table(ref)) for item in from_items(node) if (ref := ref_of(item))]
    context.budget.spend(sum(1 + len(table.fields) // 8 for _, table in tables))
    listing = [item for item, table in tables if any(each.name.key == key for each in table.fields)]
    found = listing or [item for item, table in tables if not table.complete] or [node.this]
    return found[0] if len(found) == 1 else None


def open_changed(context: Context, node: exp.Expr, changed: exp.Expr) -> Table | None:
    real = _underlying(context, changed)
    if through := _through(context, node, changed):
        real = through[0]
    return open_target(context, real, tables_read(context, [node], skip=[real]))


def _through(context: Context, node: exp.Expr, item: exp.Expr) -> tuple[exp.Expr, dict[str, Name]] | None:
    if not isinstance(node, exp.Update) or ref_of(_underlying(context, item)):
        return None
    return written_through(context, item, node.expressions)


def _underlying(context: Context, node: exp.Expr) -> exp.Expr:
    """The table behind a CTE or subquery that is written through, if its columns keep their names."""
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


def write_changes(context: Context, table: Table, assignments: Assignments, shaping: Value) -> None:
    """That a table's own columns pick which of its rows change is no lineage, unless it is read anyway."""
    context.read(shaping)
    if table.name not in table.sources and not table.temporary:
        links = {origin: link for origin, link in shaping.links.items() if origin.table != table.name}
        shaping = Value(links, shaping.gaps)
    write(context, table, assignments, shaping)
