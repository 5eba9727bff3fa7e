"""What is known about functions: which arguments carry a value, and which functions hide it."""

import re
from collections.abc import Iterator
from functools import cache

from sqlglot import exp

from catalog.sql.dialects import HIVE, MYSQL, POSTGRES, TSQL
from catalog.sql.values import Use

_MASKING = re.compile(
    r"(?:hash|hashbytes|hash_?agg|md5\w*|sha\d*(?:_\w+|digest)?|(?:city|farm|sip|xx|murmur)_?hash\w*"
    r"|farm_?fingerprint(?:64)?|standard_?hash|ora_hash|hashtext(?:extended)?|fnv_hash|func_sha1|halfmd5"
    r"|blake3|crc32|checksum|binary_checksum|digest|hmac\w*|crypt|(?:\w+_)?encrypt\w*"
    r"|mask|mask_(?:hash|first_n|last_n|show_first_n|show_last_n|inner|outer)|ai_mask|ai_redact|redact)"
)
_AGGREGATES = re.compile(
    r"\w+_?agg|collect\w*|group_?(?:uniq)?array\w*|uniq\w*|every|count_big|total|product|stdevp?|varp"
)
_ROW_FUNCTIONS = re.compile(
    r"(?:to_?jsonb?\w*|row_to_json|jsonb?_?(?:array)?_?agg|array_?agg|any_?value|hstore|json_?format|jsonb?_build_\w+)"
)
_DATE_FUNCTIONS = re.compile(r"\w*(?:date|time)\w*|last_day|trunc")
_DATE_PARTS = frozenset(
    {"year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond"}
    | {
        "nanosecond",
        "dayofweek",
        "dayofyear",
        "weekday",
        "isoweek",
        "isoyear",
        "iso_week",
        "epoch",
        "dow",
        "doy",
    }
    | {"yy", "yyyy", "qq", "mm", "wk", "ww", "dd", "dw", "dy", "hh", "mi", "ss", "ms"}
)
_BUILTINS = frozenset(
    {"current_catalog", "current_date", "current_role", "current_schema", "current_time", "current_timestamp"}
    | {"current_user", "default", "localtime", "localtimestamp", "session_user", "system_user"}
)
_ORACLE_BUILTINS = frozenset(
    {"ora_rowscn", "rowid", "rownum", "sysdate", "systimestamp", "uid", "user", "level"}
    | {"dbtimezone", "sessiontimezone"}
)
_DIALECT_BUILTINS = {
    **dict.fromkeys(
        POSTGRES, frozenset({"user", "ctid", "xmin", "xmax", "tableoid", "tg_op", "tg_table_name"})
    ),
    "redshift": frozenset({"user", "sysdate", "current_user_id", "current_aws_account", "current_namespace"}),
    "clickhouse": frozenset({"_part", "_part_offset", "_partition_id", "_sample_factor", "_shard_num"}),
    **dict.fromkeys(TSQL, frozenset({"user", "$action"})),
    **dict.fromkeys(MYSQL, frozenset({"utc_date", "utc_time", "utc_timestamp"})),
    **dict.fromkeys(
        HIVE, frozenset({"_metadata", "input__file__name", "block__offset__inside__file", "grouping__id"})
    ),
    "oracle": _ORACLE_BUILTINS | {"connect_by_isleaf", "connect_by_iscycle", "sqlcode", "sqlerrm"},
    "bigquery": frozenset({"_table_suffix", "_partitiontime", "_partitiondate", "_file_name"}),
    "duckdb": frozenset({"rowid"}),
    "sqlite": frozenset({"rowid"}),
    "": frozenset({"rownum", "sysdate", "systimestamp"}),
}
# Arguments that choose among values, or order them, and do not flow into the result.
_INDIRECT_ARGUMENTS: dict[type[exp.Expr], dict[str, Use]] = {
    exp.Case: {"this": Use.CONDITIONAL},
    exp.If: {"this": Use.CONDITIONAL},
    exp.Nvl2: {"this": Use.CONDITIONAL},
    exp.Filter: {"expression": Use.CONDITIONAL},
    exp.CountIf: {"this": Use.CONDITIONAL},
    exp.HavingMax: {"expression": Use.CONDITIONAL},
    exp.Order: {"expressions": Use.WINDOW},
    exp.Window: dict.fromkeys(("partition_by", "order", "spec"), Use.WINDOW),
}
_ORDERED_SET_VALUES = (exp.PercentileCont, exp.PercentileDisc, exp.Mode)
_NOT_AGGREGATES = (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue)


def function_name(node: exp.Expr | None) -> str:
    if isinstance(node, exp.Anonymous | exp.AnonymousAggFunc):
        return node.name.lower()
    return _spelled(node.sql_name()) if isinstance(node, exp.Func) else ""


@cache
def _spelled(name: str) -> str:
    """sqlglot spells JSONTable as J_S_O_N_TABLE."""
    return re.sub(r"(?<![a-z0-9])([a-z])_(?=[a-z](?![a-z]))", r"\1", name.lower())


def is_masking(node: exp.Expr, own: frozenset[str]) -> bool:
    name = function_name(node)
    return bool(name) and (name in own or _MASKING.fullmatch(name) is not None)


def takes_secrets(node: exp.Expr, own: frozenset[str]) -> bool:
    return is_masking(node, own) or "decrypt" in function_name(node)


def is_aggregate(node: exp.Expr) -> bool:
    if isinstance(node, exp.Anonymous):
        return _AGGREGATES.fullmatch(function_name(node)) is not None
    return isinstance(node, exp.AggFunc | exp.WithinGroup) and not isinstance(node, _NOT_AGGREGATES)


def takes_rows(node: exp.Expr | None) -> bool:
    """Whether a bare table alias inside this node is surely meant as the whole row."""
    while isinstance(node, exp.Order | exp.Limit | exp.Distinct | exp.IgnoreNulls):
        node = node.parent
    if isinstance(node, exp.Paren):
        return isinstance(node.parent, exp.Dot)
    return _ROW_FUNCTIONS.fullmatch(function_name(node)) is not None


def is_builtin_name(key: str, dialect: str, node: exp.Expr) -> bool:
    """For the bare words that sqlglot parses as columns although they are not."""
    if key in _BUILTINS or key in _DIALECT_BUILTINS.get(dialect, ()) or key.startswith("metadata$"):
        return True
    if key in ("level", "connect_by_isleaf"):
        return node.parent_select is not None and bool(node.parent_select.args.get("connect"))
    parent = node.parent
    function = function_name(parent)
    if isinstance(parent, exp.XMLElement):
        return node.arg_key == "this" and not parent.args.get("evalname")
    if (function, dialect in TSQL) in (("get_format", False), ("identity", True)):  # these start with a type
        return node.index == 0
    if key in ("nfc", "nfd", "nfkc", "nfkd"):
        return function.startswith("normalize")
    if key not in _DATE_PARTS or parent is None:
        return False
    if isinstance(parent, exp.Anonymous):
        is_unit_place = node.index == 0 and len(parent.expressions) > 1
        return is_unit_place and _DATE_FUNCTIONS.fullmatch(function_name(parent)) is not None
    return node.arg_key == "unit"


def has_misplaced_unit(call: exp.Expr) -> bool:
    """Some dialects read DATEDIFF(day, a, b) as if the unit came last, and so lose column b."""
    first = call.this
    is_unit = isinstance(first, exp.Column) and not first.table and first.name.lower() in _DATE_PARTS
    return is_unit and call.text("unit").lower() not in _DATE_PARTS | {""}


def arguments(node: exp.Expr) -> Iterator[tuple[exp.Expr, Use | None]]:
    """Each child, with its indirect use if its value does not flow into the result."""
    indirect = _INDIRECT_ARGUMENTS.get(type(node), {})
    if isinstance(node, exp.WithinGroup) and isinstance(node.this, _ORDERED_SET_VALUES):
        yield from ((child, None) for child in (node.this, *node.expression.expressions))
    elif isinstance(node, exp.DecodeCase):
        last = len(node.expressions) - 1
        for at, child in enumerate(node.expressions):
            yield child, Use.CONDITIONAL if at == 0 or (at % 2 and at != last) else None
    elif function_name(node) == "multiif":
        last = len(node.expressions) - 1
        for at, child in enumerate(node.expressions):
            yield child, Use.CONDITIONAL if at % 2 == 0 and at != last else None
    elif isinstance(node, exp.CombinedAggFunc) and node.name.endswith("If"):
        for child in node.expressions:
            yield child, Use.CONDITIONAL if child is node.expressions[-1] else None
    else:
        yield from ((child, indirect.get(child.arg_key or "")) for child in node.iter_expressions())
