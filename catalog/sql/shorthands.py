"""Short forms of a query that sqlglot takes for something else, spelled out."""

from catalog.sql.lexer import Kind, Word
from catalog.sql.words import Words, after_brackets, find, key_at, phrase

_BEFORE_A_QUERY = frozenset({"ALL", "AS", "DISTINCT", "EXCEPT", "INTERSECT", "MINUS", "UNION"})
_BEFORE_A_SUBQUERY = _BEFORE_A_QUERY | {"EXISTS", "FROM", "IN", "JOIN"}
_AFTER_SCRIPT_COLUMNS = frozenset(
    {")", "CLUSTER", "DISTRIBUTE", "FROM", "GROUP", "INSERT", "LIMIT", "ORDER", "RECORDREADER", "ROW", "SORT"}
    | {"UNION", "WHERE"}
)


def with_table_queries(words: Words) -> Words:
    """`TABLE t` is `SELECT * FROM t`."""
    kept: list[Word] = []
    for at, word in enumerate(words):
        is_query = word.key == "TABLE" and _is_table_query(words, at)
        kept += phrase("SELECT * FROM", word.line) if is_query else [word]
    return kept


def _is_table_query(words: Words, at: int) -> bool:
    if at + 1 == len(words) or words[at + 1].kind is Kind.SYMBOL or words[at + 1].key == "FROM":
        return False
    before = key_at(words, at - 1)
    if before == "AS":  # elsewhere than after a CREATE's own AS, it is an alias
        return words[0].key in ("CREATE", "CACHE") and find(words, {"AS", "SELECT"}) == at - 1
    return before in _BEFORE_A_QUERY or (before == "(" and key_at(words, at - 2) in _BEFORE_A_SUBQUERY)


def with_bracketed_script_columns(words: Words) -> Words:
    """Hive's `TRANSFORM (a) USING 'script' AS b, c`, where c is not a select item of its own."""
    kept: list[Word] = []
    at = 0
    while at < len(words):
        is_script = key_at(words, at - 2) == "USING" and words[at - 1].kind is Kind.STRING
        kept.append(words[at])
        at += 1
        if is_script and kept[-1].key == "AS" and key_at(words, at) not in ("(", "SELECT", "WITH"):
            start = at
            while at < len(words) and words[at].key not in _AFTER_SCRIPT_COLUMNS:
                at = after_brackets(words, at)
            kept += [*phrase("(", words[start - 1].line), *words[start:at], *phrase(")", words[at - 1].line)]
    return kept
