"""An UPDATE of a CTE or subquery that joins or renames: the table and the columns that it really changes."""

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.relations import Name
from catalog.sql.trees import cte_number, items, ref_of


def written_through(
    context: Context, item: exp.Expr, sets: list[exp.Expr]
) -> tuple[exp.Expr, dict[str, Name]] | None:
    """The table, and its column for each name that is assigned. None unless all are plainly one table's."""
    number = cte_number(item)
    holder = context.step.ctes[number] if number is not None else item
    query = holder.this
    if not isinstance(holder, exp.CTE | exp.Subquery) or not isinstance(query, exp.Select):
        return None
    tables = [clause.this for clause in (*items(query, "from_"), *items(query, "joins"))]
    names = holder.alias_column_names or [each.alias_or_name for each in query.expressions]
    outputs = {name.casefold(): each.unalias() for name, each in zip(names, query.expressions, strict=False)}
    stars = [each for each in query.expressions if each.is_star]
    owners, columns = [], {}
    for name in (context.name(each.this) for each in sets):
        output = outputs.get(name.key, stars[0] if len(stars) == 1 else None)
        if not isinstance(output, exp.Column | exp.Star):
            return None
        columns[name.key] = name if output.is_star else context.name(output)
        qualifier = output.text("table").casefold()
        found = [each for each in tables if qualifier in ("", each.alias_or_name.casefold())]
        owners += (
            found
            if len(found) == 1
            else [each for each in found if _may_have(context, each, columns[name.key])]
        )
    if len(owners) != len(sets) or len(set(map(id, owners))) != 1 or ref_of(owners[0]) is None:
        return None
    return owners[0], columns


def _may_have(context: Context, item: exp.Expr, name: Name) -> bool:
    ref = ref_of(item)
    if ref is None:
        return True
    relation = context.ledger.table(ref).relation(context.step.line)
    return bool(relation.listed(name) or relation.open_to(name))
