"""Any query, to its columns. Each CTE is traced once, however often it is used."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.dialects import HIVE, MYSQL
from catalog.sql.expressions import value_of
from catalog.sql.from_clause import add_from, renamed
from catalog.sql.inserts import insert, multi_insert
from catalog.sql.merges import merge
from catalog.sql.pivots import pivoted
from catalog.sql.relations import Column, Relation, plain_name
from catalog.sql.scope import Scope
from catalog.sql.selects import ordering, select
from catalog.sql.set_operations import combined_chain
from catalog.sql.trees import cte_number, items
from catalog.sql.updates import update_or_delete
from catalog.sql.values import NOTHING, Value

# Each writes to the ledger, and gives the rows that it returns.
_WRITES: dict[type[exp.Expr], Callable[[Scope, exp.Expr], Relation]] = {
    exp.Delete: update_or_delete,
    exp.Insert: insert,
    exp.Merge: merge,
    exp.MultitableInserts: multi_insert,
    exp.Update: update_or_delete,
}


def trace_query(context: Context, node: exp.Expr, outer: Scope | None) -> Relation:
    context.budget.spend(1)
    if isinstance(node, exp.CTE):
        return _cte(context, node, outer)
    scope = Scope(context, _with_ctes(context, node, outer), node)
    if isinstance(node, exp.Select):
        return select(scope, node)
    if isinstance(node, exp.SetOperation):
        return _ordered(scope, node, _set_operation(context, node, scope.outer))
    if isinstance(node, exp.Values):
        return _values(scope, node)
    if write := _WRITES.get(type(node)):
        return write(scope, node)
    if isinstance(node, exp.Pivot):
        add_from(scope, node.this)
        return pivoted(scope, node)
    if (
        isinstance(node, exp.Subquery | exp.Paren)
        and not node.args.get("pivots")
        and not node.args.get("joins")
    ):
        return _ordered(scope, node, trace_query(context, node.this, scope.outer))
    add_from(scope, node)
    return scope.row


def _with_ctes(context: Context, node: exp.Expr, outer: Scope | None) -> Scope | None:
    """Trace the node's CTEs in order, so that a long chain of them needs no deep recursion."""
    ctes = [cte for clause in items(node, "with_") for cte in clause.expressions]
    if scalars := [cte for cte in ctes if cte.args.get("scalar")]:
        outer = Scope(context, outer, aliases_first=True)
        for cte in scalars:
            outer.aliases[outer.alias_key(plain_name(cte.alias))] = _on_demand(outer, cte)
    for cte in ctes:
        if not cte.args.get("scalar"):
            _cte(context, cte, outer)
    return outer


def _on_demand(scope: Scope, cte: exp.Expr) -> Callable[[], Value]:
    """ClickHouse's `WITH expr AS name`, as the other CTEs and the subqueries see it."""
    return lambda: value_of(Scope(scope.context, scope.outer), cte.this)


def _cte(context: Context, cte: exp.Expr, outer: Scope | None) -> Relation:
    number = cte_number(cte) or 0
    names = cte.args["alias"].columns
    context.ctes[number] = context.opaque(cte, "CTEs refer to each other in a circle")
    anchor = cte.this.unnest()
    if not any(cte_number(table) == number for table in _later_branches_tables(anchor)):
        context.ctes[number] = renamed(context, trace_query(context, cte.this, outer), names)
        return context.ctes[number]
    inner = _with_ctes(context, anchor, outer)
    while isinstance(anchor, exp.SetOperation):
        anchor = anchor.this.unnest()
    context.ctes[number] = renamed(context, trace_query(context, anchor, inner), names)
    while True:  # each round can only add edges, so it ends
        before = _edges(context.ctes[number])
        context.ctes[number] = renamed(context, trace_query(context, cte.this, outer), names)
        if _edges(context.ctes[number]) == before:
            context.ctes[number] = _with_marks(context, cte, context.ctes[number])
            return context.ctes[number]


def _with_marks(context: Context, cte: exp.Expr, rows: Relation) -> Relation:
    """The columns that SEARCH and CYCLE add. They tell of the walk, and hold none of its values."""
    holders = (cte, cte.parent) if cte.parent and cte.parent.expressions[-1] is cte else (cte,)
    clauses = [
        each
        for holder in holders
        for each in holder.iter_expressions()
        if isinstance(each, exp.RecursiveWithSearch)
    ]
    names = [
        context.name(name) for each in clauses for name in (*items(each, "expression"), *items(each, "using"))
    ]
    return replace(rows, items=(*rows.items, *(Column(name, NOTHING) for name in names)))


def _later_branches_tables(node: exp.Expr) -> Iterator[exp.Table]:
    while isinstance(node, exp.SetOperation):
        yield from node.expression.find_all(exp.Table)
        node = node.this.unnest()


def _edges(relation: Relation) -> list[object]:
    values = (relation.shaping, *(column.value for column in relation.columns))
    return [{origin: (link.use, link.masked) for origin, link in value.links.items()} for value in values]


def _set_operation(context: Context, node: exp.SetOperation, outer: Scope | None) -> Relation:
    chain: list[exp.Expr] = [node]
    while isinstance(chain[-1].this, exp.SetOperation) and not chain[-1].this.args.get("with_"):
        chain.append(chain[-1].this)
    chain.reverse()
    queries = (chain[0].this, *(operation.expression for operation in chain))
    return combined_chain(context, chain, [trace_query(context, query, outer) for query in queries])


def _ordered(scope: Scope, node: exp.Expr, relation: Relation) -> Relation:
    if not node.args.get("order"):
        return relation
    scope.row = relation
    return replace(
        relation, shaping=scope.context.merged((relation.shaping, ordering(scope, node, relation)))
    )


def _values(scope: Scope, node: exp.Values) -> Relation:
    rows = [_cells(scope, row) for row in node.expressions]
    columns = (
        Column(
            plain_name(_value_name(scope, at)),
            scope.context.merged(value_of(scope, row[at]) for row in rows if at < len(row)),
        )
        for at in range(max(map(len, rows), default=0))
    )
    return Relation(tuple(columns))


def _cells(scope: Scope, row: exp.Expr) -> list[exp.Expr]:
    cells = row.expressions if isinstance(row, exp.Tuple) or row.name.upper() == "ROW" else [row]
    # sqlglot wraps MySQL's ROW(a, b) in a row of its own.
    is_wrapped = len(cells) == 1 and isinstance(cells[0], exp.Anonymous) and cells[0].name.upper() == "ROW"
    return cells[0].expressions if is_wrapped and scope.context.dialect in MYSQL else cells


def _value_name(scope: Scope, at: int) -> str:
    dialect = scope.context.dialect
    return f"col{at}" if dialect == "duckdb" else f"col{at + 1}" if dialect in HIVE else f"column{at + 1}"
