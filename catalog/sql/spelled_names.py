"""Names that a statement gives in a roundabout way, written out."""

from catalog.sql.dialects import POSTGRES
from catalog.sql.lexer import Kind, Word, lex
from catalog.sql.words import (
    Words,
    after_brackets,
    after_name,
    comma_separated,
    key_at,
    keys_at,
    phrase,
    unquoted,
)

_SOFT_KEYWORDS = frozenset(
    {"ANTI", "APPLY", "ASOF", "AT", "FINAL", "FORMAT", "LOCK", "OFFSET", "PIVOT", "QUALIFY", "SAMPLE", "SEMI"}
    | {"SETTINGS", "UNPIVOT", "WINDOW"}
)
_AFTER_AN_ALIAS = frozenset(
    {
        "",
        ".",
        ",",
        ")",
        "CROSS",
        "FULL",
        "GROUP",
        "INNER",
        "JOIN",
        "LEFT",
        "ON",
        "ORDER",
        "RIGHT",
        "UNION",
        "WHERE",
    }
)
_CLUSTER_TABLES = frozenset({"CLUSTER", "CLUSTERALLREPLICAS"})


def with_plain_names(words: Words, dialect: str) -> Words:
    """`IDENTIFIER('t')`, Snowflake's `TABLE('t')` and ClickHouse's `cluster('c', db.t)`."""
    calls = {"IDENTIFIER", *{"snowflake": ["TABLE"], "clickhouse": _CLUSTER_TABLES}.get(dialect, ())}
    kept: list[Word] = []
    done = 0
    for at, word in enumerate(words):
        if word.key in calls and key_at(words, at + 1) == "(" and at >= done:
            end = after_brackets(words, at + 1)
            parts = list(comma_separated(words[at + 2 : end - 1]))
            name = _dotted(parts[1:3], dialect) if word.key in _CLUSTER_TABLES else _quoted(parts, dialect)
            kept += words[done:at]
            kept += [each._replace(line=word.line) for each in name] or words[at:end]
            done = end
    return [*kept, *words[done:]] if done else words


def with_global_temp_schema(words: Words, dialect: str) -> Words:
    """Spark puts a GLOBAL TEMPORARY VIEW in the schema `global_temp`."""
    at = 1 + 2 * keys_at(words, 1, "OR", "REPLACE")
    if dialect in POSTGRES or (key_at(words, at), key_at(words, at + 2)) != ("GLOBAL", "VIEW"):
        return words
    at += 3 + 3 * keys_at(words, at + 3, "IF", "NOT", "EXISTS")
    if key_at(words, at + 1) == ".":
        return words
    return [*words[:at], *phrase("global_temp .", words[0].line), *words[at:]]


def _quoted(parts: list[Words], dialect: str) -> Words:
    if len(parts) != 1 or len(parts[0]) != 1 or parts[0][0].kind is not Kind.STRING:
        return []
    name = lex(unquoted(parts[0][0]), dialect)
    is_plain = all(word.kind in (Kind.WORD, Kind.QUOTED) or word.key == "." for word in name)
    return name if is_plain and after_name(name, 0) == len(name) else []


def _dotted(parts: list[Words], dialect: str) -> Words:
    names = [_quoted([part], dialect) or part for part in parts]
    if not names or not all(name and after_name(name, 0) == len(name) for name in names):
        return []
    return names[0] if len(names[0]) > 1 or len(names) == 1 else [*names[0], *phrase(".", 0), *names[1]]


def with_plain_insert_target(words: Words) -> Words:
    """Oracle's `INSERT INTO t x (x.a, x.b)`, and Postgres's `INSERT INTO t (a.field, b[1])`."""
    if not keys_at(words, 0, "INSERT", "INTO"):
        return words
    start = after_name(words, 2)
    bracket = start + (key_at(words, start) != "(")
    end = after_brackets(words, bracket)
    columns = list(comma_separated(words[bracket + 1 : end - 1]))
    is_list = all(column and after_name(column, 0) == len(column) for column in columns)
    if (
        key_at(words, bracket) != "("
        or key_at(words, start) in ("VALUES", "PARTITION", "SELECT")
        or not is_list
    ):
        return words
    owners = {unquoted(words[start - 1]).casefold(), unquoted(words[bracket - 1]).casefold()}
    names = [each[2 * (len(each) > 2 and unquoted(each[0]).casefold() in owners)] for each in columns]
    listed = [word for name in names for word in (*phrase(",", name.line), name)][1:]
    return [*words[:start], words[bracket], *listed, *words[end - 1 :]]


def with_unnested_paths(words: Words) -> Words:
    """BigQuery's `JOIN t.items AS i WITH OFFSET`, which leaves out UNNEST."""
    kept: list[Word] = []
    done = 0
    for at, word in enumerate(words):
        if word.key in (",", "JOIN", "FROM") and key_at(words, at + 2) == ".":
            end = after_name(words, at + 1)
            if any(keys_at(words, end + alias, "WITH", "OFFSET") for alias in range(3)):
                kept += [*words[done : at + 1], *phrase("UNNEST (", word.line), *words[at + 1 : end]]
                kept += phrase(")", word.line)
                done = end
    return [*kept, *words[done:]]


def without_join_aliases(words: Words) -> Words:
    """In `USING (id) AS j`, `j.id` is the bare `id`."""
    ends = [after_brackets(words, at + 1) for at in range(len(words)) if keys_at(words, at, "USING", "(")]
    places = {at for at in ends if key_at(words, at) == "AS" and words[0].key != "MERGE"}
    names = {key_at(words, at + 1) for at in places} - {""}
    places |= {at for at, word in enumerate(words) if word.key in names and key_at(words, at + 1) == "."}
    kept = ((at, word) for at, word in enumerate(words) if at not in places and at - 1 not in places)
    return [word._replace(glued=False) if at - 2 in places else word for at, word in kept]


def with_plain_aliases(words: Words) -> Words:
    """Renames the aliases that sqlglot takes for keywords."""
    used = {word.key for at, word in enumerate(words) if key_at(words, at + 1) == "."} & _SOFT_KEYWORDS
    return [
        word._replace(text=f"{word.text}_", key=f"{word.key}_")
        if word.key in used and key_at(words, at + 1) in _AFTER_AN_ALIAS
        else word
        for at, word in enumerate(words)
    ]
