"""Unrendered templates. Each becomes a marker name that parses wherever a name or a value may stand."""

import re

from catalog.sql.lexer import TEMPLATE, TEMPLATE_CALL, Kind, Word
from catalog.sql.words import Words, key_at

_INSIDE_QUOTES = {Kind.QUOTED: re.compile(TEMPLATE), Kind.STRING: re.compile(TEMPLATE_CALL)}
_MARKER = re.compile(r"tpl__(\d+)__", re.IGNORECASE)
_BEFORE_A_VALUE = frozenset(
    {*"(,=<>+-*/|[", "AND", "BETWEEN", "BY", "ELSE", "FROM", "IN", "INTO", "JOIN", "LIKE", "LIMIT", "NOT"}
    | {"ON", "OR", "SELECT", "TABLE", "THEN", "VIEW", "WHEN", "WHERE", "HAVING", "UPDATE", "USING", "."}
    | {"INTERVAL", "OFFSET", "EXISTS", "TOP", "OVERWRITE"}
)
_QUOTED_PARAMETER = re.compile(r".%\(\w+\)[sd].")
_BEFORE_A_TABLE = frozenset({"EXISTS", "FROM", "INTO", "JOIN", "TABLE", "UPDATE", "USING", "VIEW"})
_BEFORE_A_NUMBER = frozenset({"BUCKET", "FIRST", "NEXT", "OF", "SAMPLE", "TOP"})
_AFTER_A_NUMBER = frozenset({"FOLLOWING", "PERCENT", "PRECEDING", "ROW", "ROWS"})
_TAKE_NUMBERS = frozenset(
    {"BERNOULLI", "CHAR", "DECIMAL", "NUMBER", "NUMERIC", "REPEATABLE", "SAMPLE", "SEED", "SYSTEM"}
    | {"TABLESAMPLE", "VARCHAR", "VARCHAR2"}
)


class Templates:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._texts: list[str] = []

    def marked(self, words: Words) -> list[Word]:
        """The words with markers for templates. `{% tags %}` stay for the caller to drop."""
        marked: list[Word] = []
        words = _with_sigils_joined(words)
        for at, word in enumerate(words):
            if word.kind is Kind.TEMPLATE:
                word = word._replace(text=self._marker(word.text))
            elif (pattern := _INSIDE_QUOTES.get(word.kind)) and not _is_odd_column(words, at):
                word = word._replace(text=pattern.sub(lambda match: self._marker(match.group()), word.text))
            marked.append(word)
        return marked

    def restored(self, text: str) -> str:
        return _MARKER.sub(self._original, text) if self._texts else text

    def _original(self, marker: re.Match[str]) -> str:
        number = int(marker[1][:9])
        return self._texts[number] if number < len(self._texts) else marker.group()

    def _marker(self, text: str) -> str:
        text = " ".join(text.split())
        if text not in self._numbers:
            self._numbers[text] = len(self._texts)
            self._texts.append(text)
        return f"tpl__{self._numbers[text]}__"


def has_marker(name: str) -> bool:
    return _MARKER.search(name) is not None


def is_marker(name: str) -> bool:
    return _MARKER.fullmatch(name) is not None


def _is_odd_column(words: Words, at: int) -> bool:
    """A driver fills `%(a)s` with a value and never a name, so in quotes it is a column's real name."""
    if words[at].kind is not Kind.QUOTED or not _QUOTED_PARAMETER.fullmatch(words[at].text):
        return False
    if key_at(words, at + 1) == ".":
        return False
    while key_at(words, at - 1) == ".":
        at -= 2
    return key_at(words, at - 1) not in _BEFORE_A_TABLE


def _with_sigils_joined(words: Words) -> list[Word]:
    """`%s`, `:1` and `&name` are templates where a value is due, and operators anywhere else."""
    joined: list[Word] = []
    for word in words:
        sigil = key_at(joined, len(joined) - 1)
        if word.glued and _follows_sigil(word, sigil, key_at(joined, len(joined) - 2)):
            size = 2 if key_at(joined, len(joined) - 2) == "&" else 1
            if key_at(joined, len(joined) - size - 1) in _BEFORE_A_VALUE:
                first = joined[-size]
                joined[-size:] = [Word(Kind.TEMPLATE, sigil * size + word.text, "", first.line, first.glued)]
                continue
        joined.append(word)
    return joined


def _follows_sigil(word: Word, sigil: str, before: str) -> bool:
    if sigil == ":":  # Oracle's `:1` and psql's `:'name'`, but not the slice `[:1]`
        return before != "[" and (word.kind is Kind.STRING or word.text.isdecimal())
    return word.kind is Kind.WORD and (sigil == "&" or (sigil == "%" and word.text == "s"))


def with_literals_for_templates(words: Words) -> Words:
    """Where only a literal may stand, a marker name does not parse."""
    kept = list(words)
    for at, word in enumerate(words):
        if word.kind is not Kind.TEMPLATE or "." in (key_at(words, at - 1), key_at(words, at + 1)):
            continue
        before = key_at(words, at - 1)
        opener = at - 3 if before == "," else at - 1
        is_size = key_at(words, opener) == "(" and key_at(words, opener - 1) in _TAKE_NUMBERS
        if is_size or before in _BEFORE_A_NUMBER or key_at(words, at + 1) in _AFTER_A_NUMBER:
            kept[at] = word._replace(kind=Kind.WORD, text="1", key="1")
        elif before in ("DATE", "TIMESTAMP") and not word.glued:
            kept[at] = word._replace(kind=Kind.STRING, text=f"'{word.text}'")
    return kept


def without_tags(words: Words) -> list[Word]:
    return [word for word in words if word.kind is not Kind.TAG]


def first_branches(words: Words) -> list[Word]:
    """Without `{% else %}` branches, and without templates that stand for a whole clause."""
    kept: list[Word] = []
    skipping: list[bool] = []
    for word in words:
        if word.kind is Kind.TAG:
            tag = word.text.strip("{%-+ \t\r\n")
            if tag.startswith("if"):
                skipping.append(bool(skipping) and skipping[-1])
            elif tag.startswith(("else", "elif")) and skipping:
                skipping[-1] = True
            elif tag.startswith("endif") and skipping:
                skipping.pop()
        elif not (skipping and skipping[-1]):
            is_clause = word.kind is Kind.TEMPLATE and not word.glued
            if not is_clause or key_at(kept, len(kept) - 1) in _BEFORE_A_VALUE:
                kept.append(word)
    return kept
