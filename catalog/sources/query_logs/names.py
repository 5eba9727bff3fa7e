"""The literals that are names or positions, without which a statement would trace wrongly."""

import re
from itertools import takewhile

from catalog.model.secrets import redact_name
from catalog.sources.query_logs.brackets import CLAUSES, Bracket, words
from catalog.sources.query_logs.locations import is_file_format, is_location
from catalog.sources.query_logs.tokens import Kind, Tokens
from catalog.sql.dialects import TSQL

_OPERATORS = words("AND OR IN IS NOT LIKE BETWEEN")
BEFORE_A_VALUE = _OPERATORS | CLAUSES | words("CASE WHEN THEN ELSE BY DISTINCT ALL RETURN DEFAULT")
_SIZED_TYPES = re.compile(
    r"N?(?:VAR)?CHAR(?:ACTER|2)?|VARYING|(?:VAR)?BINARY|(?:BIG)?(?:NUMERIC|DECIMAL)|NUMBER|DEC|FLOAT|BIT"
    r"|(?:TINY|SMALL|MEDIUM|BIG)?INT|TIME(?:STAMP(?:_?[LN]?TZ)?)?|DATETIME(?:2|64|OFFSET)?|STRING|BYTES|RAW"
)
_TIME_FUNCTION = re.compile(r"DATE|TIME|TRUNC|EXTRACT")
_TIME_UNIT = re.compile(
    r"(?i)(?:year|quarter|month|week|day|hour|minute|(?:milli|micro|nano)?second)s?|epoch|do[wy]|dd|mm|yy"
)
_TAKES_KEYS = re.compile(r"NAMED_STRUCT|OBJECT_CONSTRUCT\w*|JSONB?_(?:BUILD_)?OBJECT")
_GETS_FIELD = words("STRUCT_EXTRACT GET GET_PATH TUPLEELEMENT")
_KEY = re.compile(r"[^\W\d]\w*")
_BEFORE_A_TABLE = words("FROM JOIN INTO TABLE VIEW UPDATE USING EXISTS MERGE INSERT DELETE LIKE CLONE ,")
_LONGEST_NAME = 20


def kept_text(tokens: Tokens, at: int, bracket: Bracket, verb: str) -> str | None:
    """None for a literal that is data. `verb` is the first word of its statement."""
    if tokens[at].kind is Kind.NUMBER:
        is_kept = (
            _is_position(tokens, at, bracket)
            or _is_type_size(tokens, bracket)
            or _is_in_name(tokens, at)
            or _is_pivot_value(tokens, at, bracket)
        )
        return tokens.text(at) if is_kept else None
    if is_location(tokens, at, bracket, verb):
        # A signed URL holds its secret after the question mark.
        location = tokens.content(at)
        return _quoted(redact_name(location.partition("?")[0] if "://" in location else location))
    is_kept = (
        _is_name(tokens, at, bracket, verb)
        or _is_field(tokens, at, bracket)
        or _is_pivot_value(tokens, at, bracket)
        or is_file_format(tokens, at, bracket, verb)
    )
    return _quoted(tokens.content(at)) if is_kept else None


def _quoted(content: str) -> str:
    return "'" + content.replace("'", "''") + "'"


def _is_position(tokens: Tokens, at: int, bracket: Bracket) -> bool:
    after = tokens[at + 1]
    is_alone = after.key in (",", ")", ";", "") or (after.kind is Kind.WORD and after.key not in _OPERATORS)
    is_key = bracket.clause == "BY" and tokens.key(at - 1) in ("BY", ",", "(") and is_alone
    return is_key and len(tokens.text(at)) <= 4


def _is_type_size(tokens: Tokens, bracket: Bracket) -> bool:
    """The 20 of VARCHAR(20), but not the 65 of the function CHAR(65)."""
    before = tokens[bracket.start - 2]
    follows_name = before.kind in (Kind.WORD, Kind.QUOTED) and before.key not in BEFORE_A_VALUE
    return (follows_name or before.key == "::") and _SIZED_TYPES.fullmatch(bracket.head) is not None


def _is_in_name(tokens: Tokens, at: int) -> bool:
    """As in `t.1`, `sales.2026_01` and BigQuery's `my-project-7.sales.orders`."""
    if tokens[at].spaced or tokens.key(at - 1) not in (".", "-"):
        return False
    if tokens.key(at - 1) == ".":
        return tokens[at - 2].kind is not Kind.NUMBER

    def is_in_project(n: int) -> bool:
        return tokens[n].kind in (Kind.WORD, Kind.NUMBER) or tokens.key(n) == "-"

    back = takewhile(
        lambda n: not tokens[n + 1].spaced and is_in_project(n), range(at - 1, at - _LONGEST_NAME, -1)
    )
    on = takewhile(lambda n: not tokens[n].spaced and is_in_project(n), range(at + 1, at + _LONGEST_NAME))
    start, end = min(back, default=at), max(on, default=at)
    is_project = tokens.key(start - 1) in _BEFORE_A_TABLE and tokens.key(end + 1) == "."
    return is_project and tokens.dialect in ("bigquery", "") and tokens.key(end + 3) == "."


def _is_pivot_value(tokens: Tokens, at: int, bracket: Bracket) -> bool:
    """One that has an alias names no column."""
    is_alone = tokens.key(at + 1) in (",", ")") and tokens.key(at - 1) in ("(", ",", "AS")
    return bracket.lists_pivot_values and is_alone


def _is_name(tokens: Tokens, at: int, bracket: Bracket, verb: str) -> bool:
    before, after = tokens.key(at - 1), tokens.key(at + 1)
    picks_columns = bracket.head == "EXCEPT" and tokens.key(bracket.start - 2) == "*"
    if bracket.head in ("IDENTIFIER", "TABLE", "COLUMNS") or picks_columns:
        return before == "(" and after == ")"
    if _TIME_FUNCTION.search(bracket.head):
        return _TIME_UNIT.fullmatch(tokens.content(at)) is not None
    if bracket.clause == "SELECT":
        is_alias = before == "AS" or (tokens.dialect in TSQL and before in ("SELECT", ",") and after == "=")
        return is_alias or (before in ("LIKE", "ILIKE", "GLOB") and tokens.key(at - 2) == "*")
    if verb == "SET" and bracket.outer is None:
        setting = {tokens.key(bracket.start + n) for n in (2, 3)}
        if not setting.isdisjoint(("SEARCH_PATH", "SCHEMA", "CATALOG", "@@DATASET_ID")):
            return True
    return any(tokens.key(at - n) == "SP_RENAME" for n in (1, 3, 5, 7, 11))


def _is_field(tokens: Tokens, at: int, bracket: Bracket) -> bool:
    """The name of a field of an object that the statement builds, where it is given and where it is used."""
    before, opener = tokens.key(at - 1), tokens.key(bracket.start)
    if opener == "{" or _TAKES_KEYS.fullmatch(bracket.head):
        is_key = tokens.key(at + 1) == ":" or (opener == "(" and len(bracket.items) % 2 == 0)
        if is_key and before in ("(", "{", ",") and _KEY.fullmatch(tokens.content(at)):
            tokens.built_keys.add(tokens.content(at))
            return True
    follows_arrow = before == ">" and "-" in (tokens.key(at - 2), tokens.key(at - 3))
    if follows_arrow or before == "[" or (bracket.head in _GETS_FIELD and before == ","):
        return bool(tokens.built_keys) and tokens.content(at) in tokens.built_keys
    return False
