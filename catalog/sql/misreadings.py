"""Trees that sqlglot builds wrongly: mended where that can be done, else refused."""

from sqlglot import exp
from sqlglot.errors import ParseError

from catalog.sql.functions import has_misplaced_unit

_OPERATORS = (exp.Dot, exp.JSONExtract, exp.JSONExtractScalar, exp.JSONBExtract, exp.JSONBExtractScalar)
_SUSPECTS = (exp.Command, exp.DateDiff, exp.DateAdd, exp.TimestampDiff, *_OPERATORS)
_HOLD_NAMES = (exp.Column, exp.ColumnDef, exp.DataType, exp.Parameter, exp.Table, exp.TableAlias, exp.Collate)
_NAMED_FIRST = (exp.Anonymous, exp.Kwarg, exp.PropertyEQ, exp.Window)


def mend(tree: exp.Expr) -> None:
    for node in [each for each in tree.walk() if isinstance(each, _SUSPECTS)]:
        if isinstance(node, _OPERATORS):
            if isinstance(node.expression, exp.Func | exp.Window):
                _restore_columns(node.this)
        elif isinstance(node, exp.Command) or has_misplaced_unit(node):
            raise ParseError("misread")


def _restore_columns(receiver: exp.Expr) -> None:
    """In `(a + b).round()` sqlglot turns every column before the dot into a bare name."""
    for name in list(receiver.walk(prune=_is_name)):
        if _is_name(name) and _is_value(name):
            first = name
            while isinstance(first, exp.Dot):
                first = first.this
            first.replace(exp.Column(this=first.copy()))


def _is_name(node: exp.Expr) -> bool:
    while isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        node = node.this
    return isinstance(node, exp.Identifier)


def _is_value(name: exp.Expr) -> bool:
    """The `a` of `a.f()` may be a schema, which is settled when it is traced."""
    parent, place = name.parent, name.arg_key
    if isinstance(parent, (*_HOLD_NAMES, exp.Dot)) or place in ("alias", "using"):
        return False
    if isinstance(parent, exp.Lambda):
        return place == "this"
    return not (isinstance(parent, _NAMED_FIRST) and place == "this")
