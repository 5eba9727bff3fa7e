"""The value of an expression: every column in it, and how each is used."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from catalog.sql.dialects import TSQL
from catalog.sql.functions import arguments, function_name, is_aggregate, is_masking
from catalog.sql.references import fields_of, reference, variable, whole_row
from catalog.sql.relations import Column, leading, plain_name
from catalog.sql.scope import Scope, column_value
from catalog.sql.stars import is_star, star_relation
from catalog.sql.structs import STRUCT_FORMS, struct_value
from catalog.sql.trees import items
from catalog.sql.values import NOTHING, Use, Value

_LEAVES = (exp.Literal, exp.Identifier, exp.DataType, exp.Var, exp.Null, exp.JSONPath, exp.NextValueFor)
# These pass a row or struct on whole, alone or in an array.
_CARRIERS = (
    *(exp.AnyValue, exp.ArrayAgg, exp.Bracket, exp.Explode, exp.Filter, exp.First, exp.FirstValue),
    *(exp.HavingMax, exp.IgnoreNulls, exp.Lag, exp.Last, exp.LastValue, exp.Lead, exp.Limit, exp.Max),
    *(exp.Min, exp.Order, exp.Window, exp.ArgMax, exp.ArgMin, exp.Inline),
)
# Of T-SQL's xml, hierarchyid and spatial types.
_METHODS = re.compile(
    r"value|query|exist|nodes|to_?string|get(?:ancestor|level|descendant)|isdescendantof|makevalid"
    r"|st(?:astext|asbinary|area|buffer|centroid|contains|distance|intersects|intersection|length|union|within)"
)


def value_of(scope: Scope, node: exp.Expr) -> Value:
    while isinstance(node, exp.Alias | exp.Paren):
        node = node.this
    if (whole := _whole(scope, node)) is not None:
        scope.context.budget.spend(1 + len(whole.links))
        return scope.context.read(whole).through(Use.IDENTITY, node if isinstance(node, exp.Column) else None)
    return scope.context.read(_computed(scope, node))


def used_as(scope: Scope, use: Use, nodes: list[exp.Expr]) -> Value:
    """The columns in a clause, as shaping the whole result."""
    return scope.context.merged(value_of(scope, node).through(use, node) for node in nodes)


def _computed(scope: Scope, root: exp.Expr) -> Value:
    """Walks with a stack, since a sum of a thousand terms is a tree a thousand deep."""
    context = scope.context
    carried = set(map(id, _carried(root)))
    found: list[Value] = []
    shapes: list[Value] = []
    stack = [(root, scope, Use.TRANSFORMATION, False)]
    while stack:
        node, inner, use, masked = stack.pop()
        context.budget.spend(1)
        if isinstance(node, _LEAVES):
            continue
        if node is not root and (value := _whole(inner, node)) is not None:
            found.append(value.through(use, root, masked))
            shapes += [value] if id(node) in carried else []
            continue
        masked = masked or is_masking(node, context.masking_functions)
        use = Use.AGGREGATION if use.is_direct and is_aggregate(node) else use
        children = [
            (child, child_scope, indirect if indirect and use.is_direct else use, masked)
            for child, child_scope, indirect in _children(inner, node)
        ]
        stack += reversed(children)
    fields = context.merged(shapes).fields if len(shapes) == len(carried) else ()
    return context.merged(found).with_fields(fields)


def _carried(node: exp.Expr) -> list[exp.Expr]:
    """The parts of an expression whose shape is also the result's."""
    while isinstance(node, (*_CARRIERS, exp.Paren)) and isinstance(node.this, exp.Expr):
        if isinstance(node, exp.Bracket) and any(index.is_string for index in node.expressions):
            return [node]
        node = node.this
    if isinstance(node, exp.Case | exp.If):
        branches = items(node, "ifs") or [node]
        results = [*(each.args["true"] for each in branches), *items(node, "false"), *items(node, "default")]
    elif isinstance(node, exp.Array | exp.Coalesce):
        results = list(node.iter_expressions())
    else:
        return [node]
    return [part for each in results if not isinstance(each, exp.Null) for part in _carried(each)]


def _children(scope: Scope, node: exp.Expr) -> Iterator[tuple[exp.Expr, Scope, Use | None]]:
    if isinstance(node, exp.Lambda):
        # The array that fills the parameters is another argument of the same function.
        yield node.this, _binding(scope, node.expressions), None
    elif isinstance(node, exp.Comprehension):
        inner = _binding(scope, [*items(node, "expression"), *items(node, "position")])
        yield from ((node.this, inner, None), (node.args["iterator"], scope, None))
        yield from ((condition, inner, Use.CONDITIONAL) for condition in items(node, "condition"))
    elif isinstance(node, exp.Kwarg | exp.PropertyEQ):
        yield node.expression, scope, None
        if isinstance(node.parent, exp.Struct):  # a key may be computed
            yield node.this, scope, None
    elif isinstance(node, exp.Collate):
        yield node.this, scope, None
    elif isinstance(node, exp.Count) and all(is_star(child) for child in node.iter_expressions()):
        return
    elif isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func):
        yield node.expression, scope, None
        if (receiver := method_receiver(scope, node)) is not None:
            yield receiver, scope, None
    else:
        yield from ((child, scope, use) for child, use in arguments(node))
        if isinstance(node, exp.Window):
            yield from ((part, scope, Use.WINDOW) for part in _named_window(scope, node))


def _binding(scope: Scope, parameters: list[exp.Expr]) -> Scope:
    names = (name for parameter in parameters for name in parameter.find_all(exp.Identifier))
    bound = {name.name.casefold(): NOTHING for name in names}
    return replace(scope, bound={**scope.bound, **bound})


def method_receiver(scope: Scope, call: exp.Dot) -> exp.Expr | None:
    """The `a` of `a.f()` where it is a value and not the schema of a function."""
    receiver: exp.Expr = call.this
    parts = dotted_parts(receiver)
    if parts is None:
        return receiver
    first, dialect = scope.context.name(parts[0]), scope.context.dialect
    if dialect in TSQL:
        is_method = _METHODS.fullmatch(function_name(call.expression)) is not None
        is_value = is_method or bool(len(parts) > 1 and scope.source([first.text]))
    elif dialect == "oracle":  # a method of an object, XML or JSON column needs the table's alias
        source = scope.source([first.text]) if len(parts) > 1 else None
        is_value = source is not None and (bool(source.exact_alias) or not source.path)
    else:
        is_value = dialect == "duckdb" and first.key != "main"
    if not is_value:
        return None
    column, fields = exp.Column(this=parts[0].copy()), [part.copy() for part in parts[1:]]
    return exp.Dot.build([column, *fields]) if fields else column


def _named_window(scope: Scope, window: exp.Window) -> Iterator[exp.Expr]:
    select = window.parent_select if window.alias else None
    named = {each.name.casefold(): each for each in items(select, "windows")} if select else {}
    scope.context.budget.spend(len(named))
    while (base := named.pop(window.alias.casefold(), None)) is not None and isinstance(base, exp.Window):
        yield from (*items(base, "partition_by"), *items(base, "order"))
        window = base


def dotted_parts(node: exp.Expr) -> list[exp.Expr] | None:
    """The identifiers of `a.b.c`, however sqlglot nests them."""
    tail: list[exp.Expr] = []
    while isinstance(node, exp.Dot):
        tail.append(node.expression)
        node = node.this
    parts = [*(node.parts if isinstance(node, exp.Column) else [node]), *reversed(tail)]
    return parts if all(isinstance(part, exp.Identifier) for part in parts) else None


def _whole(scope: Scope, node: exp.Expr) -> Value | None:
    """The value of a node that is more than the sum of its children, or None for any other."""
    context = scope.context
    if isinstance(node, exp.Column | exp.Dot) and (parts := dotted_parts(node)):
        return reference(scope, parts, node)
    if is_star(node):
        return whole_row(context, star_relation(scope, node, value_of), node)
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        return fields_of(context, value_of(scope, node.this), [context.name(node.expression)], node)
    if isinstance(node, exp.Exists):
        return context.query(node.this, scope).shaping.through(Use.CONDITIONAL, node)
    if isinstance(node, exp.Query):
        return _subquery(scope, node)
    if isinstance(node, exp.JSONExtract) and (field := _staged_field(scope, node)):
        return field
    if isinstance(node, STRUCT_FORMS) and (built := struct_value(scope, node, value_of)):
        return built
    if isinstance(node, exp.PositionalColumn) or _is_dollar_position(scope, node):
        return _by_position(scope, node)
    if isinstance(node, exp.Parameter | exp.Placeholder):
        return variable(context, node.name, node)
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Literal) and node.table:  # a tuple's `t.1`
        return reference(scope, node.parts[:-1], node).through(Use.TRANSFORMATION, node)
    if isinstance(node, exp.Column | exp.DynamicIdentifier | exp.QueryTransform):
        return context.gap(node, "A column is chosen here in a way that is not traced.")
    if isinstance(node, exp.Anonymous) and function_name(node) == "values" and node.expressions:
        inserted = scope.source(["excluded"])  # MySQL's VALUES(column)
        parts = dotted_parts(node.expressions[0])
        if inserted and parts:
            return reference(scope, [exp.to_identifier("excluded"), parts[-1]], node)
    return None


def _is_dollar_position(scope: Scope, node: exp.Expr) -> bool:
    inner = node.this if isinstance(node, exp.Column) else node
    return scope.context.dialect == "snowflake" and isinstance(inner, exp.Parameter) and inner.name.isdigit()


def _staged_field(scope: Scope, node: exp.JSONExtract) -> Value | None:
    """In a staged file of records, `$1:a.b` is in the file's column `a`."""
    record, path = node.this, node.expression.expressions[1:]
    if not _is_dollar_position(scope, record) or not path or not isinstance(path[0], exp.JSONPathKey):
        return None
    qualifier = record.text("table").casefold()
    sources = [source for source in scope.sources if source.is_file and qualifier in ("", source.alias)]
    if len(sources) != 1:
        return None
    value = column_value(scope.context, sources[0].relation, plain_name(path[0].name), node)
    return value.through(Use.TRANSFORMATION if path[1:] else Use.IDENTITY, node)


def _by_position(scope: Scope, node: exp.Expr) -> Value:
    source = scope.source([node.table]) if isinstance(node, exp.Column) and node.table else None
    row = next((level.row for level in scope.chain() if level.row.items), scope.row)
    columns = leading((source.relation if source else row).items)
    at = int((node.this if isinstance(node, exp.Column) else node).name[:9]) - 1
    if 0 <= at < len(columns):
        return columns[at].value
    return scope.context.gap(node, "A column is named by its position among columns that are unknown.")


def _subquery(scope: Scope, node: exp.Query) -> Value:
    context = scope.context
    relation = context.query(node, scope)
    first = relation.items[0] if len(relation.items) == 1 else None
    is_scalar = isinstance(first, Column) and node.unnest().args.get("kind") != "STRUCT"
    value = first.value if isinstance(first, Column) and is_scalar else whole_row(context, relation, node)
    conditions = relation.shaping.through(Use.CONDITIONAL, None)
    return context.merged((value, conditions)).with_fields(value.fields)
