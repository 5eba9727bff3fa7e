"""Clauses that sqlglot refuses and that say nothing about lineage, with what to read in their place.

In a pattern, `A|B` is either word, `[A]` may be absent, `()` is anything in brackets and `_` is one value.
"""

from catalog.sql.lexer import Kind, Word
from catalog.sql.words import Words, after_brackets, key_at, phrase

_READINGS = {
    "OVERRIDING SYSTEM|USER VALUE": "",
    "WITH SCHEMA EVOLUTION": "",
    "INTO ONLY": "INTO",
    "USING ONLY": "USING",
    "BETWEEN SYMMETRIC|ASYMMETRIC": "BETWEEN",
    "PARTITION|SUBPARTITION FOR ()": "",
    "SUBPARTITION ()": "",
    "SAMPLE [BLOCK] () SEED ()": "",
    "SAMPLE BLOCK ()": "",
    "VERSIONS BETWEEN SCN|TIMESTAMP _ AND _": "",
    ") IF NOT EXISTS": ")",
    "CLONE AS": "CLONE",
    # SQL/JSON and casts
    "DEFAULT _ ON [CONVERSION] ERROR|EMPTY": "",
    "NULL|ERROR|TRUE|FALSE|UNKNOWN ON ERROR|EMPTY|MISMATCH": "",
    "EMPTY [ARRAY|OBJECT] ON ERROR|EMPTY": "",
    "WITH|WITHOUT [CONDITIONAL|UNCONDITIONAL] [ARRAY] WRAPPER": "",
    "KEEP|OMIT QUOTES [ON] [SCALAR] [STRING]": "",
    "FORMAT JSON": "",
    "EXISTS PATH": "PATH",
    "ON OVERFLOW ERROR": "",
    "XMLNAMESPACES () ,": "",
    "PASSING BY REF|VALUE": "PASSING",
    "IS [NOT] [NFC|NFD|NFKC|NFKD] NORMALIZED": "IS NULL",
    "AT LOCAL": "",
    "USING <|>": "",
    "USING OPERATOR ()": "",
    # Oracle
    ") DAY|YEAR [()] TO SECOND|MONTH": ")",
    ") FROM FIRST|LAST OVER": ") OVER",
    ") ( + )": ")",
    "PARTITION BY () LEFT [OUTER] JOIN": "LEFT JOIN",
    "PARTITION BY () RIGHT [OUTER] JOIN": "RIGHT JOIN",
    # MySQL
    "LOW_PRIORITY|HIGH_PRIORITY|SQL_NO_CACHE|SQL_CACHE|SQL_CALC_FOUND_ROWS": "",
    "SQL_SMALL_RESULT|SQL_BIG_RESULT|SQL_BUFFER_RESULT": "",
    "UPDATE [LOW_PRIORITY] IGNORE": "UPDATE",
    "DELETE [LOW_PRIORITY] [QUICK] [IGNORE] FROM": "DELETE FROM",
    "INSERT DELAYED": "INSERT",
    "DISTINCTROW": "DISTINCT",
    "SELECT [HIGH_PRIORITY] [SQL_NO_CACHE|SQL_CACHE|SQL_CALC_FOUND_ROWS] STRAIGHT_JOIN": "SELECT",
    "SELECT DISTINCT STRAIGHT_JOIN": "SELECT DISTINCT",
    "STRAIGHT_JOIN": "JOIN",
    "USE|FORCE|IGNORE INDEX|KEY [FOR] [JOIN|ORDER|GROUP] [BY] ()": "",
    "LOCK IN SHARE MODE": "",
    # ClickHouse
    "ON CLUSTER _ SET": "SET",
    "ON CLUSTER _ WHERE": "WHERE",
    "IN PARTITION [ID] _ WHERE": "WHERE",
    "IN PARTITION [TUPLE] () WHERE": "WHERE",
    # T-SQL
    "WITH XMLNAMESPACES () ,": "WITH",
    "WITH XMLNAMESPACES ()": "",
    "INNER HASH|LOOP|MERGE|REMOTE JOIN": "JOIN",
    "LEFT [OUTER] HASH|LOOP|MERGE JOIN": "LEFT JOIN",
    "RIGHT [OUTER] HASH|LOOP|MERGE JOIN": "RIGHT JOIN",
    "FULL [OUTER] HASH|LOOP|MERGE JOIN": "FULL JOIN",
    "TRY_PARSE|PARSE (": "TRY_CAST (",
}


def _by_first_word() -> dict[str, list[tuple[list[str], str]]]:
    index: dict[str, list[tuple[list[str], str]]] = {}
    for pattern, reading in _READINGS.items():
        first, *rest = pattern.split()
        for key in first.split("|"):
            index.setdefault(key, []).append((rest, reading))
    return index


_PATTERNS = _by_first_word()
_LONGEST_WALK = 32  # words before its SET


def without_idle_clauses(words: Words) -> Words:
    kept: list[Word] = []
    at = 0
    while at < len(words):
        for rest, reading in _PATTERNS.get(words[at].key, ()):
            if end := _match(words, at + 1, rest):
                kept += phrase(reading, words[at].line)
                at = end
                break
        else:
            is_culture = words[at].key == "USING" and key_at(words, at + 2) == ")"  # of T-SQL's PARSE
            if is_culture and words[at + 1].kind is Kind.STRING:
                at += 2
            kept.append(words[at])
            at += 1
    return kept


def without_walk_clauses(words: Words) -> Words:
    """A recursive CTE's `SEARCH DEPTH FIRST BY a, b SET n` and `CYCLE a SET c TO 1 DEFAULT 0 USING path`."""
    kept: list[Word] = []
    at = 0
    while at < len(words):
        starts = words[at].key in ("SEARCH", "CYCLE") and key_at(kept, len(kept) - 1) == ")"
        keys = [word.key for word in words[at : at + _LONGEST_WALK]] if starts else []
        if "SET" in keys:
            at += keys.index("SET") + 2
            at += 4 * (key_at(words, at) == "TO")
            at += 2 * (key_at(words, at) == "USING")
        else:
            kept.append(words[at])
            at += 1
    return kept


def _match(words: Words, at: int, pattern: list[str]) -> int | None:
    for part in pattern:
        key = key_at(words, at)
        if part == "_":
            at += 1 + (key in ("-", "DATE", "TIMESTAMP"))
        elif part in ("()", "[()]") and key == "(":
            at = after_brackets(words, at)
        elif key in part.strip("[]").split("|"):
            at += 1
        elif part[0] != "[":
            return None
    return at
