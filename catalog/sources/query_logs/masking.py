"""A row's text to its statements, each on one line, with no literal and no comment."""

import re

from catalog.model.errors import InvalidRecord
from catalog.model.masks import CUT_MARK, MASKED_NAME, NUMBER_MASK, STRING_MASK, name_mask
from catalog.model.memo import Memo
from catalog.sources.query_logs.brackets import Bracket
from catalog.sources.query_logs.double_quotes import is_quoted_name
from catalog.sources.query_logs.literals import BACKSLASHES, Parts, split_literals
from catalog.sources.query_logs.names import BEFORE_A_VALUE, kept_text
from catalog.sources.query_logs.tokens import Kind, Tokens
from catalog.sql.limits import MAX_NESTING

_REMEMBERED_BYTES = 32_000_000
# What a literal costs in a remembered key.
_BYTES_PER_LITERAL = 70
# Enough of a cut statement to name the table that it writes.
_TOKENS_OF_A_CUT = 40
_DEEPEST_BODY = 2
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_PLAIN_VALUE = re.compile(
    rf'(?i)null|true|false|default|[$@:]p?\d+|\?|%s|-?{NUMBER_MASK}|"{MASKED_NAME.pattern}"'
)
# The semicolons after one of these are a part of it.
_BLOCK = re.compile(
    r"(?i)(?:IF|WHILE|FOR|LOOP|REPEAT|DECLARE(?! \S+ (?:\w+ )*CURSOR))\b"
    r"|BEGIN (?!(?:TRAN|TRANSACTION|WORK|ISOLATION|READ|NAME)\b)"
    r"|(?:CREATE|ALTER) (?:\S+ ){0,5}?(?:PROC|PROCEDURE|FUNCTION|TRIGGER|PACKAGE|EVENT|TASK) "
    r".*\b(?:BEGIN|[AI]S [^'])"
)


class Masker:
    """Texts that differ only in literals which are masked are worked through once."""

    def __init__(self) -> None:
        self._telling: Memo[tuple[int, ...]] = Memo(_REMEMBERED_BYTES)
        self._masked: Memo[str] = Memo(_REMEMBERED_BYTES)

    def mask(self, text: str, dialect: str, *, is_cut: bool = False) -> str:
        dialect, parts = _read(text, dialect)
        shape = (dialect, parts.code, parts.kinds, is_cut or not parts.is_closed)
        telling = self._telling.get(shape)
        if telling is not None:
            known = self._masked.get((shape, telling, *[parts.literals[n] for n in telling]))
            if known is not None:
                return known
        tokens = Tokens(parts, dialect)
        statements = _statements(tokens, parts.is_closed, is_cut, depth=0)
        if tokens.built_keys or tokens.quotes_names or tokens.quoted_aliases:
            # An outer query uses a field or a name before the inner one that shows what it is.
            statements = _statements(tokens, parts.is_closed, is_cut, depth=0)
        masked = "\n".join(statements)
        telling = tuple(sorted(tokens.looked_at))
        size = len(text) + len(masked) + _BYTES_PER_LITERAL * len(parts.literals)
        self._telling.put(shape, telling, size)
        self._masked.put((shape, telling, *[parts.literals[n] for n in telling]), masked, size)
        return masked


def _read(text: str, dialect: str) -> tuple[str, Parts]:
    """Without a dialect, quoting is read in the way that hides the most."""
    if not dialect and "`" in text and "`" in split_literals(text, "", True).kinds:
        dialect = "bigquery"
    parts = split_literals(text, dialect, dialect in BACKSLASHES)
    if dialect or "\\'" not in text:
        return dialect, parts
    escaped = split_literals(text, dialect, True)
    if parts.is_closed != escaped.is_closed or parts.code == escaped.code:
        return dialect, parts if parts.is_closed else escaped
    if parts.is_closed:
        raise InvalidRecord(
            "whether a backslash escapes a quote here depends on the dialect. Give --dialect."
        )
    return dialect, Parts(parts.code[:1], [], "", is_closed=False)


def _statements(tokens: Tokens, is_closed: bool, is_cut: bool, depth: int) -> list[str]:
    statements, at = [], 0
    is_cut = not is_closed or (is_cut and tokens.key(len(tokens.all) - 1) != ";")
    while at < len(tokens.all):
        start, writer = at, _Writer(tokens, at, depth)
        at = writer.write(len(tokens.all))
        if at == len(tokens.all) and (is_cut or writer.is_open):
            statements.append(_head_of(tokens, start, depth) + CUT_MARK)
        elif text := writer.text():
            statements.append(text)
        at += 1
    block = next((n for n, text in enumerate(statements) if _BLOCK.match(text)), len(statements))
    return statements[:block] + (["; ".join(statements[block:])] if statements[block:] else [])


def _head_of(tokens: Tokens, start: int, depth: int) -> str:
    """The last name may be cut in two, and goes."""
    end = min(start + _TOKENS_OF_A_CUT, len(tokens.all) - 1)
    while end > start and not tokens[end].spaced and tokens.key(end) != "(":
        end -= 1
    writer = _Writer(tokens, start, depth)
    writer.write(end)
    return writer.text()


class _Writer:
    """Writes one statement."""

    def __init__(self, tokens: Tokens, start: int, depth: int) -> None:
        self._tokens, self._start, self._depth = tokens, start, depth
        self._verb = tokens.key(start)
        self._bracket = Bracket(start - 1)
        self._nesting = 0
        self._rows: set[str] = set()

    @property
    def is_open(self) -> bool:
        return self._bracket.outer is not None

    def write(self, end: int) -> int:
        """Returns where the statement ends."""
        tokens = self._tokens
        for at in range(self._start, end):
            token, bracket = tokens.all[at], self._bracket
            if token.key == ";" and not self.is_open:
                return at
            if self._starts_data(at):
                bracket.pieces.append(f" VALUES ({STRING_MASK})")
                return len(tokens.all) + 1
            if token.key in _CLOSERS:
                self._open(at)
            elif self.is_open and token.key == _CLOSERS[tokens.key(bracket.start)]:
                self._close(token.key)
            elif token.key == ",":
                bracket.items.append("".join(bracket.pieces).strip())
                bracket.pieces = []
            else:
                bracket.pieces.append(" " * token.spaced + self._written(at))
        return end

    def text(self) -> str:
        while self.is_open:
            self._close("")
        return ", ".join(self._items()).replace("\n", " ")

    def _starts_data(self, at: int) -> bool:
        """After ClickHouse's `INSERT INTO t FORMAT CSV` come the rows, unquoted."""
        tokens = self._tokens
        if self._verb != "INSERT" or tokens.key(at) != "FORMAT" or tokens[at + 1].kind is not Kind.WORD:
            return False
        return tokens.dialect in ("clickhouse", "") and not self.is_open and not self._bracket.has_select

    def _written(self, at: int) -> str:
        tokens, kind = self._tokens, self._tokens[at].kind
        if kind is Kind.WORD:
            self._bracket.meet(tokens, at)
            if tokens.key(at) in ("VALUES", "VALUE"):
                self._rows = set()
        elif kind is Kind.NUMBER:
            return kept_text(tokens, at, self._bracket, self._verb) or NUMBER_MASK
        elif kind is Kind.STRING:
            return self._body(at) or kept_text(tokens, at, self._bracket, self._verb) or STRING_MASK
        elif kind is Kind.QUOTED and not is_quoted_name(tokens, at, self._bracket, self._verb):
            may_be_alias = tokens.ends_value(at - 1) and tokens.key(at - 1) not in BEFORE_A_VALUE
            return name_mask(at - self._start, may_be_alias=may_be_alias)
        return tokens.text(at)

    def _body(self, at: int) -> str | None:
        """DO and Redshift's UNLOAD take their SQL as a string."""
        tokens = self._tokens
        is_block = self._verb == "DO" and tokens.key(at - 1) != "LANGUAGE"
        is_query = self._verb == "UNLOAD" and at == self._start + 2
        if not (is_block or is_query) or self._depth == _DEEPEST_BODY:
            return None
        dialect, parts = _read(tokens.content(at), tokens.dialect)
        inner = _statements(Tokens(parts, dialect), parts.is_closed, False, self._depth + 1)
        return "'" + "; ".join(inner).replace("'", "''") + "'"

    def _open(self, at: int) -> None:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise InvalidRecord(f"its statement is nested more than {MAX_NESTING} deep")
        self._bracket = self._bracket.inner(self._tokens, at)

    def _items(self) -> list[str]:
        return [*self._bracket.items, "".join(self._bracket.pieces).strip()]

    def _close(self, closer: str) -> None:
        bracket, items = self._bracket, self._items()
        outer, opener = bracket.outer or bracket, self._tokens[bracket.start]
        self._bracket, self._nesting = outer, self._nesting - 1
        is_row = outer.clause in ("VALUES", "VALUE") and bracket.head in ("VALUES", "VALUE", ",")
        is_list = (bracket.head == "IN" or opener.key == "[") and not bracket.has_select
        if is_row or (bracket.head == "IN" and is_list and not bracket.lists_pivot_values):
            items = [STRING_MASK if _PLAIN_VALUE.fullmatch(item) else item for item in items]
        text = f"{opener.key}{', '.join(dict.fromkeys(items) if is_list else items)}{closer}"
        if is_row and bracket.head == "," and text in self._rows:
            outer.pieces = [outer.items.pop()]
            return
        if is_row:
            self._rows.add(text)
        outer.pieces.append(" " * opener.spaced + text)
