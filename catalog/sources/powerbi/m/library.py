"""Calls to M's own functions."""

import inspect
import re
from collections.abc import Callable
from functools import cache

from catalog.sources.powerbi.m import steps
from catalog.sources.powerbi.m.databases import CONNECTORS, Context
from catalog.sources.powerbi.m.files import READERS
from catalog.sources.powerbi.m.made_tables import from_list, from_rows, not_modelled
from catalog.sources.powerbi.m.values import (
    HOLE,
    Builtin,
    Function,
    Patchy,
    Table,
    Unsupported,
    Value,
    apply,
    as_table,
    field_of,
    piece_of,
    texts,
    uses_of,
)
from catalog.sources.powerbi.uses import Uses, together, untraced

MAX_LENGTH = 5_000_000
MAX_ITEMS = 20_000

# Families whose result rests on their arguments alone. Any other function may be a connector.
_PURE = re.compile(
    r"(Binary|BinaryFormat|Byte|Character|Combiner|Comparer|Currency|Date|DateTime|DateTimeZone|Decimal"
    r"|Diagnostics|Double|Duration|Error|Function|Guid|Html|Int\d+|Json|Lines|List|Logical|Number|Pdf"
    r"|Percentage|Record|Replacer|Single|Splitter|Text|Time|Type|Uri|Value|Xml)\.\w+|#\w+|Web\.Page"
)
_TOTALS = re.compile(r"List\.(Sum|Average|Min|Max|Count|Median|NonNullCount|StandardDeviation)")


def as_text(value: Value, *formats: Value) -> str:
    if isinstance(value, float) and value.is_integer() and not any(formats):
        return str(int(value))
    return texts([value])[0]


def _join(items: Value, separator: Value = None) -> Value:
    if not isinstance(items, list):
        raise Unsupported
    return joined_text([each for each in items if each is not None], as_text(separator or ""))


def joined_text(parts: list[Value], between: str = "") -> Value:
    pieces = [piece_of(each) for each in parts]
    uses = uses_of(parts).used_as("TRANSFORMATION")
    if sum(map(len, pieces)) + len(pieces) * len(between) > MAX_LENGTH:
        return uses
    text = between.join(pieces)
    return Patchy(text, uses) if HOLE in text else text


def _replace(text: Value, old: Value, new: Value) -> Value:
    if not isinstance(text, str | Patchy) or not isinstance(old, str) or not old:
        raise Unsupported
    before, after = piece_of(text), piece_of(new)
    if len(before) + before.count(old) * len(after) > MAX_LENGTH:
        raise Unsupported
    result = before.replace(old, after)
    return Patchy(result, uses_of([text, new]).used_as("TRANSFORMATION")) if HOLE in result else result


def _map(items: Value, function: Value) -> Value:
    if not isinstance(items, list):
        raise Unsupported
    return [apply(function, item) for item in items]


_PLAIN: dict[str, Callable[..., Value]] = {
    "#table": lambda header, rows: from_rows(rows, header),
    "Binary.Buffer": lambda value: value,
    "List.Buffer": lambda value: value,
    "List.Transform": _map,
    "Number.ToText": as_text,
    "Record.Field": lambda record, name: field_of(record, texts([name])[0]),
    "Table.Combine": steps.combine,
    "Table.FromList": from_list,
    "Table.FromRows": from_rows,
    "Text.Combine": _join,
    "Text.From": as_text,
    "Text.Lower": lambda text: as_text(text).lower(),
    "Text.Replace": _replace,
    "Text.Trim": lambda text: as_text(text).strip(),
    "Text.Upper": lambda text: as_text(text).upper(),
    "Value.ReplaceMetadata": lambda value, _: value,
    "Value.ReplaceType": lambda value, _: _unless_table(value),
    **READERS,
}


def _unless_table(value: Value) -> Value:
    """A table's new type renames its columns by position."""
    return not_modelled("Value.ReplaceType", [value]) if isinstance(value, Table) else value


@cache
def _takes(function: Callable[..., Value], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def call(context: Context, name: str, arguments: list[Value]) -> Value:
    family, _, member = name.partition(".")
    function, given = _PLAIN.get(name), arguments
    if name in CONNECTORS:
        function, given = CONNECTORS[name], [context, *arguments]
    elif family == "Table" and member in steps.STEPS and arguments:
        function, given = steps.STEPS[member], [as_table(arguments[0]), *arguments[1:]]
    try:
        if function and _takes(function, len(given)):
            return function(*given)
    except Unsupported:
        pass
    if family == "Table":
        return not_modelled(name, arguments)
    is_total = _TOTALS.fullmatch(name) and not any(isinstance(each, list) for each in arguments)
    uses = _of_arguments(arguments).used_as("AGGREGATION" if is_total else "TRANSFORMATION")
    if _PURE.fullmatch(name):
        return uses
    return uses.without_columns | untraced(f"the function {name} is not modelled", hides_sources=True)


def _of_arguments(arguments: list[Value]) -> Uses:
    data = uses_of([each for each in arguments if not isinstance(each, Function)])
    functions = [each for each in arguments if isinstance(each, Function)]
    for each in arguments:
        if isinstance(each, Builtin) and (each.text in CONNECTORS or each.text in READERS):
            data |= untraced(f"{each.text} is called in a way that is not followed", hides_sources=True)
    return data | together(uses_of(each.call(*[data] * each.arity)) for each in functions)
