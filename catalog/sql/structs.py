"""Structs and JSON objects that the query itself builds, whose fields can be told apart."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.functions import function_name
from catalog.sql.references import fields_of, whole_row
from catalog.sql.relations import Column, Item, Name, Relation, plain_name
from catalog.sql.scope import Scope
from catalog.sql.stars import Evaluate, is_star, star_relation
from catalog.sql.values import Use, Value

STRUCT_FORMS = (
    *(exp.Struct, exp.Tuple, exp.ArraysZip, exp.JSONObject, exp.Anonymous, exp.Cast),
    *(exp.Bracket, exp.StructExtract, exp.JSONExtract, exp.JSONExtractScalar),
)


def struct_value(scope: Scope, node: exp.Expr, evaluate: Evaluate) -> Value | None:
    """The value of one of `STRUCT_FORMS`, or None if this one neither builds nor opens a struct."""
    context = scope.context
    if isinstance(node, exp.Cast):
        names = _field_names(node.to)
        if not names:
            return None
        value = evaluate(scope, node.this)
        shapes = tuple(_retyped(shape, names, context.dialect) for shape in value.fields)
        fits = all(len(shape.items) == len(shape.columns) == len(names) for shape in value.fields)
        return value.through(Use.TRANSFORMATION, node).with_fields(shapes if fits else ())
    if keys := _keys(node):
        value = evaluate(scope, node.this)
        field = fields_of(context, value, keys, node)
        return field.through(Use.TRANSFORMATION, node).with_fields(field.fields)
    parts = _parts(node)
    if parts is None:
        return None
    fields: list[Item] = []
    for name, part in parts:
        if is_star(part):
            fields += star_relation(scope, part, evaluate).items
        else:
            fields.append(Column(plain_name(name) if name else None, evaluate(scope, part)))
    return whole_row(context, Relation(tuple(fields)), node)


def _parts(node: exp.Expr) -> list[tuple[str, exp.Expr]] | None:
    parts = node.expressions
    if isinstance(node, exp.Struct | exp.Tuple | exp.ArraysZip) or function_name(node) == "row":
        return None if any(map(_has_computed_key, parts)) else list(map(_named, parts))
    if isinstance(node, exp.JSONObject) and all(isinstance(part, exp.JSONKeyValue) for part in parts):
        pairs = [(part.this, part.expression) for part in parts]
    elif function_name(node) in ("json_build_object", "jsonb_build_object") and len(parts) % 2 == 0:
        pairs = list(zip(parts[::2], parts[1::2], strict=True))
    else:
        return None
    return [(key.name, value) for key, value in pairs] if all(key.is_string for key, _ in pairs) else None


def _has_computed_key(part: exp.Expr) -> bool:
    return isinstance(part, exp.PropertyEQ) and not isinstance(part.this, exp.Identifier | exp.Literal)


def _named(part: exp.Expr) -> tuple[str, exp.Expr]:
    if isinstance(part, exp.PropertyEQ):
        return part.name, part.expression
    return part.alias_or_name if isinstance(part, exp.Alias | exp.Column) else "", part


def _keys(node: exp.Expr) -> list[Name]:
    """The constant keys of `r['a']`, `struct_extract(r, 'a')` or a JSON path."""
    if isinstance(node, exp.Bracket | exp.StructExtract):
        keys = node.expressions or [node.expression]
        is_constant = len(keys) == 1 and keys[0] is not None and keys[0].is_string
        return [plain_name(keys[0].name)] if is_constant else []
    if not isinstance(node, exp.JSONExtract | exp.JSONExtractScalar) or node.expressions:
        return []
    steps = node.expression.expressions[1:] if isinstance(node.expression, exp.JSONPath) else []
    is_plain = all(isinstance(step, exp.JSONPathKey) and isinstance(step.this, str) for step in steps)
    return [plain_name(step.name) for step in steps] if is_plain else []


def _field_names(kind: exp.Expr) -> list[Name]:
    while isinstance(kind, exp.DataType) and kind.this == exp.DType.ARRAY and kind.expressions:
        kind = kind.expressions[0]
    fields = kind.expressions
    return (
        [plain_name(each.name) for each in fields]
        if all(isinstance(each, exp.ColumnDef) for each in fields)
        else []
    )


def _retyped(shape: Relation, names: list[Name], dialect: str) -> Relation:
    """A cast names fields by position, except that DuckDB's matches the names that it finds."""
    if dialect == "duckdb" and all(map(shape.listed, names)):
        return Relation(tuple(shape.listed(name)[0] for name in names))
    return Relation(tuple(replace(each, name=name) for each, name in zip(shape.columns, names, strict=False)))
