"""Forms that sqlglot cannot parse, written the long way."""

from catalog.sql.lexer import Kind, Word
from catalog.sql.words import (
    Words,
    after_brackets,
    after_name,
    comma_separated,
    find,
    key_at,
    keys_at,
    phrase,
    unquoted,
)

_STAR_MODIFIERS = {"DROP": "EXCEPT", "RENAME": "RENAME", "SET": "REPLACE"}


def with_plain_pipes(words: Words) -> Words:
    """The pipe operators SET, DROP and RENAME are each a `*` with a modifier, and WINDOW is EXTEND."""
    kept: list[Word] = []
    at = 0
    while at < len(words):
        word, is_operator = words[at], at > 1 and keys_at(words, at - 2, "|", ">")
        if not is_operator or word.key not in _STAR_MODIFIERS:
            kept += phrase("EXTEND", word.line) if is_operator and word.key == "WINDOW" else [word]
            at += 1
            continue
        end = at + 1
        while end < len(words) and words[end].key != ")" and not keys_at(words, end, "|", ">"):
            end = after_brackets(words, end)
        parts = list(comma_separated(words[at + 1 : end]))
        if word.key == "SET":
            parts = [[*part[2:], *phrase("AS", word.line), *_spaced(part[:1])] for part in parts]
        elif word.key == "RENAME":
            parts = [[*part[:1], *phrase("AS", word.line), *part[-1:]] for part in parts]
        kept += phrase(f"SELECT * {_STAR_MODIFIERS[word.key]} (", word.line)
        kept += [*_listed(parts), *phrase(")", word.line)]
        at = end
    return kept


def without_with_expressions(words: Words) -> Words:
    """BigQuery's `WITH(a AS x, a + 1)` is `(SELECT a + 1 FROM (SELECT x AS a))`."""
    kept: list[Word] = []
    at = 0
    while at < len(words):
        if not keys_at(words, at, "WITH", "(") or key_at(words, at + 3) != "AS":
            kept.append(words[at])
            at += 1
            continue
        line, end = words[at].line, after_brackets(words, at + 1)
        *variables, result = comma_separated(without_with_expressions(words[at + 2 : end - 1]))
        kept += [*phrase("( SELECT " * len(variables), line), *_spaced(result)]
        for variable in reversed(variables):
            kept += [*phrase("FROM ( SELECT", line), *_spaced(variable[2:]), *phrase("AS", line)]
            kept += [*_spaced(variable[:1]), *phrase(") )", line)]
        at = end
    return kept


def with_table_for_inline_view(words: Words) -> Words:
    """Oracle's `INSERT INTO (SELECT a, b FROM t WHERE ...)` is `INSERT INTO t (a, b)`."""
    if not keys_at(words, 0, "INSERT", "INTO", "(", "SELECT"):
        return words
    end = after_brackets(words, 2)
    view, rest = words[4 : end - 1], words[end:]
    start = find(view, {"FROM"})
    outputs = [each for each in comma_separated(view[:start]) if each]
    if key_at(rest, 0) not in ("(", "SELECT", "VALUES", "WITH"):
        rest = rest[1:]  # the view's alias
    if key_at(rest, 0) == "(" and key_at(rest, 1) not in ("(", "SELECT", "WITH"):
        named = {_last_name(each): each for each in outputs}
        chosen = [each for each in comma_separated(rest[1 : after_brackets(rest, 0) - 1]) if each]
        if not all("*" in named or _last_name(each) in named for each in chosen):
            return words
        outputs = [named.get(_last_name(each)) or [*named["*"][:-1], each[-1]] for each in chosen]
        rest = rest[after_brackets(rest, 0) :]
    owners = {_last_name(each[:1]) if key_at(each, 1) == "." else "" for each in outputs}
    columns = [each[2 * (key_at(each, 1) == ".") :] for each in outputs]
    table = _only_table(view[start + 1 : find(view, {"WHERE", "WITH"}, start)], owners)
    if table and [[word.key for word in each] for each in columns] == [["*"]]:
        return [*words[:2], *table, *_spaced(rest)]
    if not table or any(
        not each or len(each) > 3 or any(word.kind is Kind.SYMBOL for word in each) for each in columns
    ):
        return words
    names = _listed([each[:1] for each in columns])
    return [*words[:2], *table, *phrase("(", words[2].line), *names, *phrase(")", words[2].line), *rest]


def _only_table(items: Words, owners: set[str]) -> Words:
    """The table of a FROM clause that has all the columns, given their qualifiers."""
    starts = [0]
    while (at := find(items, {",", "JOIN"}, starts[-1])) < len(items):
        starts.append(at + 1)
    for start in starts:
        end = after_name(items, start)
        names = {_last_name([word]) for word in items[end - 1 : end + 1]}
        if key_at(items, start) != "(" and (len(starts) == 1 or (len(owners) == 1 and owners <= names)):
            return items[start:end]
    return ()


def _last_name(words: Words) -> str:
    return unquoted(words[-1]).casefold()


def _spaced(words: Words) -> Words:
    return [*(word._replace(glued=False) for word in words[:1]), *words[1:]]


def _listed(parts: list[Words]) -> Words:
    return [word for part in parts if part for word in (*phrase(",", part[0].line), *part)][1:]
