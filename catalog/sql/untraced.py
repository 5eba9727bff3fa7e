"""The table that a statement writes, read from its first words, for when the rest cannot be traced."""

from sqlglot import exp

from catalog.sql.commands import Opaque, name_start, table_at
from catalog.sql.lexer import Kind, lex
from catalog.sql.templates import has_marker
from catalog.sql.words import TEMPORARY, Words, after_brackets, after_name, find, key_at, keys_at

_VERBS = frozenset({"DELETE", "INSERT", "MERGE", "SELECT", "UPDATE"})
_BEFORE_A_NAME = frozenset(
    {"DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO", "LOW_PRIORITY", "ONLY", "OR", "OVERWRITE", "REPLACE"}
    | {"TABLE"}
)
_NOT_NAMES = frozenset(
    {"ALL", "AS", "DIRECTORY", "FIRST", "FROM", "FUNCTION", "IDENTIFIER", "IF", "LOCAL", "OPENQUERY"}
    | {"OPENROWSET", "SELECT", "SET", "TEMP", "TEMPORARY", "USING", "VALUES", "WHEN", "WHERE", "WITH"}
)


def bare_write(words: Words) -> exp.Expr | None:
    """An INSERT or CREATE with nothing but its target. None unless the words plainly name one."""
    if words[0].text.lower().startswith("\\copy "):
        words = lex(words[0].text[1:], "postgres")
    at = _target_position(words)
    table = None if at is None else _plain_table(words, at)
    if table is None:
        return None
    if words[0].key != "CREATE":
        return exp.Insert(this=table)
    options = [exp.TemporaryProperty() for word in words[:at] if word.key in TEMPORARY]
    return exp.Create(this=table, kind="TABLE", properties=exp.Properties(expressions=options))


def _target_position(words: Words) -> int | None:
    verb = find(words, _VERBS) if words[0].key == "WITH" else int(words[0].key == "BULK")
    match key_at(words, verb):
        case "CREATE" | "ALTER":
            return _defined(words)
        case "INSERT" | "MERGE" | "REPLACE" | "UPSERT" if key_at(words, verb + 1) != "VIEW":
            at = _past_modifiers(words, verb + 1)
            return None if _is_cte(words, at, verb) else at
        case "UPDATE" | "DELETE":
            return _changed(words, verb)
        case "COPY":
            at = _past_modifiers(words, 1)
            end = after_name(words, at)
            end = after_brackets(words, end) if key_at(words, end) == "(" else end
            return at if key_at(words, end) == "FROM" else None
        case "LOAD" | "IMPORT":
            return _past_modifiers(words, find(words, {"INTO", "OVERWRITE"}))
    return None


def _past_modifiers(words: Words, at: int) -> int:
    if keys_at(words, at, "TOP", "("):
        at = after_brackets(words, at + 1)
    while key_at(words, at) in _BEFORE_A_NAME and key_at(words, at + 1) != ".":
        at += 1
    return at


def _defined(words: Words) -> int | None:
    kind = find(words, {"TABLE", "VIEW", "AS", "ON", "FUNCTION", "PIPE", "TYPE", "DATABASE", "SCHEMA"})
    if key_at(words, kind) not in ("TABLE", "VIEW"):
        return None
    at = name_start(words, kind)
    # These send their rows to another table.
    if key_at(words, after_name(words, at)) in ("TO", "SWITCH", "MOVE"):
        return _past_modifiers(words, find(words, {"TO"}, at) + 1)
    return at


def _changed(words: Words, verb: int) -> int | None:
    """`UPDATE d ... FROM drivers d` names an alias, and `UPDATE a JOIN b` may change either table."""
    is_delete = words[verb].key == "DELETE"
    if is_delete and key_at(words, verb + 1) != "FROM":
        return None
    at = _past_modifiers(words, verb + 1 + is_delete)
    end = after_name(words, at)
    head = find(words, {"SET", "WHERE", "USING", "FROM"}, end)
    if find(words, {",", "JOIN"}, end) < head or not (is_delete or key_at(words, head) == "SET"):
        return None
    is_alias = end == at + 1 and any(
        _same(words, place, at)
        and key_at(words, place + 1) != "."
        and (words[place - 1].kind is not Kind.SYMBOL or words[place - 1].key == ")")
        and words[place - 1].key not in ("FROM", "JOIN")
        for place in range(find(words, {"FROM"}, end), len(words))
    )
    return None if is_alias or _is_cte(words, at, verb) else at


def _is_cte(words: Words, at: int, verb: int) -> bool:
    return key_at(words, at + 1) != "." and any(
        words[place - 1].key in ("WITH", ",") and _same(words, place, at) for place in range(1, verb)
    )


def _same(words: Words, one: int, other: int) -> bool:
    return other < len(words) and words[one].text.casefold() == words[other].text.casefold()


def _plain_table(words: Words, at: int) -> exp.Table | None:
    name = words[at : after_name(words, at)]
    if not name or (len(name) == 1 and name[0].key in _NOT_NAMES) or name[0].text[0] in "@:$":
        return None
    for word in name:
        if has_marker(word.text) or not (word.kind in (Kind.WORD, Kind.QUOTED) or word.key in (".", "-")):
            return None
    try:
        return table_at(words, at)
    except Opaque:
        return None
