"""Where a definition names tables. It goes by words, since no parser takes a routine's whole body."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from catalog.sql.lexer import Kind, Word
from catalog.sql.words import Words, after_brackets, key_at, unquoted

_BEFORE_NAME = frozenset({"ONLY", "LATERAL", "IGNORE", "LOW_PRIORITY", "IF", "NOT", "EXISTS", "TABLE"})
_NOT_NAMES = frozenset({"SELECT", "WITH", "VALUES", "SET", "FROM", "OF", "ON", "INTO"})
_ENDS_TABLES = frozenset(
    {"WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "WINDOW", "QUALIFY", "UNION", "INTERSECT"}
    | {"EXCEPT", "RETURNING", "SET", "INTO", "SELECT", "VALUES", "FOR", "FETCH", "LOOP", "WHEN", "CONFLICT"}
    | {"DUPLICATE"}
)
# After these, UPDATE, INSERT and DELETE are part of a clause or of a trigger's header.
_NOT_BEFORE_STATEMENT = frozenset({"FOR", "KEY", "ON", "OR", "BEFORE", "AFTER", "OF", "GRANT", "REVOKE", ","})
_BEFORE_INTO = frozenset(
    {"INSERT", "MERGE", "REPLACE", "IGNORE", "DELAYED", "LOW_PRIORITY", "HIGH_PRIORITY", "ABORT", "FAIL"}
    | {"ROLLBACK"}
)


class Mention(NamedTuple):
    start: int
    end: int
    # The keyword that led to it, such as FROM or INTO.
    keyword: str
    is_written: bool


@dataclass
class _Level:
    """One pair of brackets."""

    is_query: bool = False
    # The keyword of the clause in which a comma leads to another table.
    listing: str = ""
    ctes: set[str] = field(default_factory=set)
    # The CTE whose body is the next bracket. It hides a table only after that.
    defining: str | None = None
    is_recursive: bool = False


def is_name(word: Word) -> bool:
    return word.kind in (Kind.WORD, Kind.QUOTED)


def name_end(words: Words, start: int) -> int:
    end = start + 1
    while key_at(words, end) == "." and end + 1 < len(words) and is_name(words[end + 1]):
        end += 2
    return end


def mentions(words: Words, dialect: str) -> Iterator[Mention]:
    """Of one statement. CTEs and functions are left out."""
    levels = [_Level()]
    expecting = ""
    for at, word in enumerate(words):
        key, level = word.key, levels[-1]
        if key == "(":
            levels.append(_Level(listing=expecting))
        elif key == ")":
            expecting = ""
            if len(levels) > 1:
                levels.pop()
            if levels[-1].defining and key_at(words, at + 1) != "AS":
                levels[-1].ctes.add(levels[-1].defining)
                levels[-1].defining = None
        elif expecting and key in _BEFORE_NAME:
            continue
        elif expecting and (key == "OR" or key_at(words, at - 1) == "OR"):
            continue  # SQLite's UPDATE OR REPLACE
        elif expecting and is_name(word) and key not in _NOT_NAMES:
            end = name_end(words, at)
            is_written = expecting not in ("FROM", "JOIN", "USING", "TABLE")
            is_call = key_at(words, end) == "(" and not is_written
            name = unquoted(word).lower()
            is_cte = end == at + 1 and not is_written and any(name in each.ctes for each in levels)
            if not is_call and not is_cte:
                yield Mention(at, end, expecting, is_written)
            expecting = ""
        else:
            _note_cte(words, at, level, dialect)
            expecting = _leads_to_table(words, at, level)


def _note_cte(words: Words, at: int, level: _Level, dialect: str) -> None:
    before = key_at(words, at - 1)
    if words[at].key == "RECURSIVE":
        level.is_recursive = True
    elif before in ("WITH", "RECURSIVE", ",") and is_name(words[at]):
        after = after_brackets(words, at + 1) if key_at(words, at + 1) == "(" else at + 1
        if key_at(words, after) == "AS" and key_at(words, after + 1) in ("(", "MATERIALIZED", "NOT"):
            level.defining = unquoted(words[at]).lower()
            if level.is_recursive or dialect == "sqlite":
                level.ctes.add(level.defining)


def _leads_to_table(words: Words, at: int, level: _Level) -> str:
    key, before, after = words[at].key, key_at(words, at - 1), key_at(words, at + 1)
    if key in _ENDS_TABLES and not (key == "WHEN" and level.is_query):
        level.listing = ""
    if key in ("SELECT", "PERFORM", "UPDATE", "DELETE"):
        level.is_query = True
    if key == "FROM" and level.is_query and before != "DISTINCT":
        level.listing = key
        return "DELETE" if before == "DELETE" else key
    if key == "USING" and after != "(" and _follows(words, at, "DELETE", "MERGE"):
        level.listing = key
        return key
    if key == "TRUNCATE" and after != "(":
        level.listing = key
        return key
    if key == "UPDATE" and before not in _NOT_BEFORE_STATEMENT and after != "SET":
        level.listing = "FROM"
        return key
    if key == "INTO" and before in _BEFORE_INTO:
        return "MERGE" if before == "MERGE" else key
    if key == "TABLE" and (before in ("(", "AS", "ALL", "UNION", ")") or _follows(words, at, "INSERT")):
        return key
    if key == "LIKE" and before == "(":
        return "TABLE"
    if key in ("JOIN", "STRAIGHT_JOIN") and before != "SELECT":
        return "JOIN"
    return level.listing if key == "," else ""


def _follows(words: Words, at: int, *keys: str) -> bool:
    return any(word.key in keys for word in words[:at])
