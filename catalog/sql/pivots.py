"""PIVOT, UNPIVOT and MATCH_RECOGNIZE. The scope holds the rows that go in."""

from dataclasses import replace
from itertools import product

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.dialects import TSQL
from catalog.sql.expressions import used_as, value_of
from catalog.sql.limits import MAX_COLUMNS, TooComplex
from catalog.sql.relations import Column, Item, Name, Relation, Rest, plain_name
from catalog.sql.scope import Scope, Source, column_value
from catalog.sql.stars import is_star, star_relation
from catalog.sql.trees import items
from catalog.sql.values import NOTHING, Use, Value


def pivoted(scope: Scope, pivot: exp.Expr) -> Relation:
    return _unpivot(scope, pivot) if pivot.args.get("unpivot") else _pivot(scope, pivot)


def _names_in(context: Context, nodes: list[exp.Expr]) -> list[Name]:
    return [context.name(column) for node in nodes for column in node.find_all(exp.Column)]


def _pivot(scope: Scope, pivot: exp.Expr) -> Relation:
    context = scope.context
    is_statement = pivot.this is not None  # DuckDB's PIVOT t ON k USING sum(v)
    aggregates = items(pivot, "using") if is_statement else pivot.expressions
    choices = pivot.expressions if is_statement else items(pivot, "fields")
    keys = [choice.this if isinstance(choice, exp.In) else choice for choice in choices]
    condition = used_as(scope, Use.CONDITIONAL, keys)
    values = [context.merged((value_of(scope, each), condition)) for each in aggregates] or [condition]
    if groups := [column for group in items(pivot, "group") for column in group.expressions]:
        kept = Relation(tuple(Column(context.name(column), value_of(scope, column)) for column in groups))
    else:
        kept = scope.row.without(_names_in(context, aggregates + keys))
    made: list[Item] = []
    if names := _pivot_names(pivot, choices, aggregates):
        made += (Column(plain_name(name), values[at % len(values)]) for at, name in enumerate(names))
    else:
        made.append(
            Rest(
                "a PIVOT's columns depend on the data",
                lambda name: _by_suffix(context, pivot, aggregates, values, name),
            )
        )
    if names and len(values) == 1 and not kept.rests:
        # Engines spell these names in their own ways ('Y', "'Y'", y); any other name is one of them.
        kept = replace(kept, spares=(Rest("it is a PIVOT", lambda _: values[0]),))
    else:
        kept = replace(kept, spares=())
    grouping = context.merged(column.value for column in kept.columns).through(Use.GROUP_BY, None)
    return Relation((*kept.items, *made), context.merged((scope.row.shaping, grouping)), kept.spares)


def _pivot_names(pivot: exp.Expr, choices: list[exp.Expr], aggregates: list[exp.Expr]) -> list[str]:
    lists = [choice.expressions if isinstance(choice, exp.In) else [] for choice in choices]
    if any(not each or isinstance(each[0], exp.PivotAny | exp.Query) for each in lists):
        return []
    if columns := items(pivot, "columns"):
        return [column.name for column in columns]
    suffixes = [[each.alias] if each.alias else [] for each in aggregates] or [[]]
    if len(suffixes) > 1 and not all(suffixes):
        return []
    names = []
    for parts in product(*([[label.alias_or_name] for label in each] for each in lists), suffixes):
        names.append("_".join(text for part in parts for text in part))
        if len(names) > MAX_COLUMNS:
            raise TooComplex(f"a PIVOT in it has more than {MAX_COLUMNS:,} columns")
    return names


def _by_suffix(
    context: Context, pivot: exp.Expr, aggregates: list[exp.Expr], values: list[Value], name: Name
) -> Value:
    if len(values) == 1:
        return values[0]
    pairs = zip(aggregates, values, strict=True)
    found = [value for each, value in pairs if each.alias and name.key.endswith(f"_{each.alias.casefold()}")]
    return (
        found[0]
        if len(found) == 1
        else context.gap(pivot, "It is unknown which aggregate fills a PIVOT's column.")
    )


def _unpivot(scope: Scope, pivot: exp.Expr) -> Relation:
    context = scope.context
    if pivot.this is not None:  # DuckDB's UNPIVOT t ON a, b INTO NAME k VALUE v
        into = pivot.args.get("into")
        groups = pivot.expressions
        labels = [context.name(into.this) if into else plain_name("name")]
        targets = (
            [context.name(part) for each in into.expressions for part in _parts(each)]
            if into
            else [plain_name("value")]
        )
    else:
        choice = pivot.args["fields"][0]
        groups = choice.expressions
        labels = [context.name(part) for part in _parts(choice.this)]
        targets = [context.name(part) for each in pivot.expressions for part in _parts(each)]
    rows, consumed = _unpivoted_rows(scope, groups)
    values = [context.merged(row[at] for row in rows if at < len(row)) for at in range(len(targets))]
    named = [Column(label, NOTHING) for label in labels]
    filled = [
        Column(name, value.through(Use.TRANSFORMATION, pivot))
        for name, value in zip(targets, values, strict=True)
    ]
    kept = scope.row.without(consumed)
    if any(is_star(group) for group in groups) and kept.rests:
        kept = Relation(
            (
                *(
                    Column(name, column_value(context, scope.row, name, pivot), False)
                    for name in _excepted(context, groups)
                ),
                *context.opaque(pivot, kept.rests[0].reason).items,
            ),
            kept.shaping,
        )
    made = (*filled, *named) if context.dialect in TSQL | {"bigquery"} else (*named, *filled)
    return Relation((*kept.items, *made), scope.row.shaping, kept.spares)


def _excepted(context: Context, groups: list[exp.Expr]) -> list[Name]:
    return [
        context.name(name)
        for group in groups
        for star in group.find_all(exp.Star)
        for name in items(star, "except_")
    ]


def _parts(node: exp.Expr) -> list[exp.Expr]:
    node = node.unalias().unnest()
    return node.expressions if isinstance(node, exp.Tuple) else [node]


def _unpivoted_rows(scope: Scope, groups: list[exp.Expr]) -> tuple[list[list[Value]], list[Name]]:
    """The values of each row that one input row becomes, and the columns used up."""
    context = scope.context
    rows: list[list[Value]] = []
    consumed: list[Name] = []
    for group in groups:
        if is_star(group):
            chosen = star_relation(scope, group, value_of)
            rows += ([column.value] for column in chosen.columns)
            rows += (
                [context.gap(group, f"UNPIVOT's columns are unknown: {rest.reason}.")]
                for rest in chosen.rests
            )
            consumed += (column.name for column in chosen.columns if column.name)
        else:
            parts = [
                exp.Column(this=part.copy()) if isinstance(part, exp.Identifier) else part
                for part in _parts(group)
            ]
            rows.append([value_of(scope, part) for part in parts])
            consumed += _names_in(context, parts)
    return rows, consumed


def match_recognize(context: Context, rows: Relation, node: exp.Expr) -> Relation:
    """Every pattern variable is another name for the input rows."""
    measures = [measure.this for measure in items(node, "measures")]
    conditions = items(node, "define")
    qualifiers = {column.table for part in measures + conditions for column in part.find_all(exp.Column)}
    scope = Scope(context, None, None, [Source(name.casefold(), rows) for name in sorted(qualifiers)], rows)
    keys = items(node, "partition_by")
    kept = tuple(Column(context.name(key), value_of(scope, key)) for key in keys)
    if "ALL ROWS" in node.text("rows").upper():
        kept = tuple(replace(column, placed=False) for column in rows.columns)
    rests = rows.rests if "ALL ROWS" in node.text("rows").upper() else []
    made = (
        Column(plain_name(each.alias) if each.alias else None, value_of(scope, each)) for each in measures
    )
    shaping = (
        used_as(scope, Use.GROUP_BY, keys),
        used_as(scope, Use.SORT, [each.this for order in items(node, "order") for each in order.expressions]),
        used_as(scope, Use.FILTER, conditions),
    )
    return Relation((*rests, *kept, *made), context.merged((rows.shaping, *shaping)))
