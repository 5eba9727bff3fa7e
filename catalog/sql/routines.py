"""The header of a procedure, function, trigger or task: its parameters, and where its body starts."""

from dataclasses import dataclass

from catalog.sql.dialects import POSTGRES, TSQL
from catalog.sql.lexer import Kind, Word
from catalog.sql.words import (
    Words,
    after_brackets,
    after_name,
    comma_separated,
    find,
    key_at,
    keys_at,
    outermost,
    unquoted,
)

_ROUTINES = frozenset({"EVENT", "FUNCTION", "PACKAGE", "PROC", "PROCEDURE", "TASK", "TRIGGER"})
_OTHER_OBJECTS = frozenset({"AS", "INDEX", "SCHEMA", "SEQUENCE", "TABLE", "TYPE", "VIEW", "DATABASE", "ROLE"})
_BODY_STARTERS = frozenset(
    {"BEGIN", "CALL", "DECLARE", "DELETE", "INSERT", "MERGE", "REPLACE", "RETURN", "SELECT", "UPDATE"}
)
_PARAMETER_MODES = frozenset({"IN", "INOUT", "OUT", "VARIADIC"})


@dataclass(frozen=True)
class Header:
    kind: str
    name: str
    parameters: frozenset[str]
    end: int  # where reading goes on: the start of an unquoted body, else the end of the statement
    quoted_body: Word | None = None
    foreign: bool = False  # written in a language other than SQL
    trigger_table: Words = ()
    row_names: Words = ()  # a trigger's own names for NEW and OLD


def routine_keyword(words: Words, start: int) -> int | None:
    """The position of PROCEDURE or its like, if the CREATE or ALTER at `start` defines a routine."""
    for at in range(start + 1, min(start + 16, len(words))):
        key = words[at].key
        if key in _ROUTINES and key_at(words, at + 1) != "TABLE":
            return at
        if key == ";" or (key in _OTHER_OBJECTS and key_at(words, at + 1) != "FUNCTION"):
            return None
    return None


def read_header(words: Words, keyword: int, dialect: str) -> Header:
    kind = words[keyword].key
    start = keyword + 1 + (key_at(words, keyword + 1) == "BODY")
    start += 3 * keys_at(words, start, "IF", "NOT", "EXISTS")
    at = min(after_name(words, start), len(words))
    name = unquoted(words[at - 1]).casefold()
    parameters = _parameters(words, at) if key_at(words, at) == "(" else frozenset()
    table: Words = ()
    if kind == "TRIGGER":
        on = find(words, {"ON"}, at) + 1
        at = after_name(words, on)
        table = words[on:at]
    body = _body_start(words, at, dialect)
    quoted = words[body] if body < len(words) and words[body].kind is Kind.STRING else None
    end = find(words, (), body) if quoted else body
    foreign = _is_foreign(words[at:end])
    return Header(kind, name, parameters, end, quoted, foreign, table, _row_names(words[at:body]))


def _row_names(words: Words) -> Words:
    """Those of `REFERENCING NEW [AS] n OLD [AS] o`."""
    at = find(words, {"REFERENCING"}) + 1
    names: list[Word] = []
    while key_at(words, at) in ("NEW", "OLD"):
        at += 1 + (key_at(words, at + 1) == "ROW")
        at += key_at(words, at) == "AS"
        names += words[at : at + 1]
        at += 1
    return names


def _parameters(words: Words, start: int) -> frozenset[str]:
    names = set()
    for parameter in comma_separated(words[start + 1 : after_brackets(words, start) - 1]):
        rest = parameter[1:] if key_at(parameter, 0) in _PARAMETER_MODES else parameter
        if len(rest) > 1:  # a lone word is a type
            names.add(unquoted(rest[0]).casefold())
    return frozenset(names)


def _body_start(words: Words, start: int, dialect: str) -> int:
    for at in outermost(words, start):
        key, before = words[at].key, key_at(words, at - 1)
        is_typed = dialect in TSQL and before.startswith("@") and key_at(words, at - 2) != "="
        if key == ";":
            return at
        if is_typed or (key == "RETURN" and _is_return_type(words, at, dialect)):
            continue  # T-SQL's `@a AS int`, and Oracle's `RETURN NUMBER IS`
        if key in ("AS", "IS", "DO") and before not in ("EXECUTE", "EXEC", "NEW", "OLD", "TABLE"):
            return at + 1
        if key in _BODY_STARTERS and dialect not in TSQL:
            return at
        if key == "SET" and before == "ROW" and dialect not in POSTGRES:
            return at
    return len(words)


def _is_return_type(words: Words, at: int, dialect: str) -> bool:
    end = after_name(words, at + 1)
    opens_body = key_at(words, end) in ("AS", "IS") and key_at(words, end + 1) not in ("NOT", "NULL")
    return dialect == "oracle" or (not dialect and opens_body)


def _is_foreign(words: Words) -> bool:
    at = find(words, {"LANGUAGE"}) + 1
    return at < len(words) and unquoted(words[at]).upper() not in ("SQL", "PLPGSQL")


def handler_body(words: Words, at: int) -> int:
    """Where the statement starts, after the conditions of a `DECLARE ... HANDLER FOR`."""
    while True:
        at += 1 + (key_at(words, at) in ("NOT", "SQLSTATE")) + keys_at(words, at, "SQLSTATE", "VALUE")
        if key_at(words, at) != ",":
            return at
        at += 1
