"""A statement as tokens, with a record of which literals' text was looked at."""

import re
from enum import Enum, auto
from typing import NamedTuple

from catalog.sources.query_logs.literals import DOUBLE_QUOTED_STRINGS, Parts

_CODE = re.compile(r"(\s*+)(?:([\w$#@]++)|(::|\S))")
# Such as the E of E'...' and the character set of _utf8'...'.
_STRING_PREFIX = re.compile(r"[ENXBRQ]|NQ|RB|BR|_\w+")


class Kind(Enum):
    WORD = auto()
    SYMBOL = auto()
    QUOTED = auto()
    STRING = auto()
    NUMBER = auto()


class Token(NamedTuple):
    kind: Kind
    # A symbol, or a word in upper case. Empty for the others, whose text only `Tokens.text` gives.
    key: str
    # The word or symbol as written, or the number of the literal.
    source: str | int
    spaced: bool


_NOTHING = Token(Kind.SYMBOL, "", "", True)


class Tokens:
    def __init__(self, parts: Parts, dialect: str) -> None:
        self.dialect = dialect
        self.all: list[Token] = []
        self.looked_at: set[int] = set()
        # The field names of the objects that the statement has built so far.
        self.built_keys: set[str] = set()
        # What the statement has shown so far of what its double quotes hold.
        self.quotes_names = False
        self.quoted_aliases: set[str] = set()
        self._literals = parts.literals
        kinds = {"0": Kind.NUMBER, "'": Kind.STRING, "$": Kind.STRING} | dict.fromkeys('"`[@', Kind.QUOTED)
        if dialect in DOUBLE_QUOTED_STRINGS:
            kinds['"'] = Kind.STRING
        spaced = False
        for number, code in enumerate(parts.code):
            for space, word, symbol in _CODE.findall(code.rstrip()):
                kind, text = (Kind.WORD, word) if word else (Kind.SYMBOL, symbol)
                self.all.append(Token(kind, text.upper(), text, spaced or bool(space)))
                spaced = False
            spaced = spaced or code[-1:].isspace()
            if number < len(parts.kinds) and (literal := kinds.get(parts.kinds[number])):
                self.all.append(Token(literal, "", number, spaced or self._absorb_prefix(literal)))
                spaced = False
            else:
                spaced = True

    def _absorb_prefix(self, kind: Kind) -> bool:
        """Take away what is a part of the literal that follows. Returns whether a space came before it."""
        last = len(self.all) - 1
        size = 0
        if kind is Kind.STRING:
            is_unicode = self.key(last) == "&" and self.key(last - 1) == "U"
            size = 2 if is_unicode else bool(_STRING_PREFIX.fullmatch(self.key(last)))
        elif kind is Kind.NUMBER and self.key(last) == ".":
            size = self[last].spaced or not self.ends_value(last - 1)
        elif kind is Kind.NUMBER and self.key(last) == "-":
            size = self.key(last - 1) in ("(", ",", "=", "<", ">", "[")
        spaced = bool(size) and self.all[-size].spaced
        del self.all[len(self.all) - size :]
        return spaced

    def __getitem__(self, at: int) -> Token:
        return self.all[at] if 0 <= at < len(self.all) else _NOTHING

    def key(self, at: int) -> str:
        return self[at].key

    def ends_value(self, at: int) -> bool:
        return self[at].kind is not Kind.SYMBOL or self.key(at) in (")", "]")

    def text(self, at: int) -> str:
        source = self[at].source
        if isinstance(source, str):
            return source
        self.looked_at.add(source)
        return self._literals[source]

    def content(self, at: int) -> str:
        """Of a string."""
        text = self.text(at)
        if text[0] == "$":
            size = text.find("$", 1) + 1
            return text[size:-size]
        if self.dialect == "bigquery" and text.startswith(3 * text[0]):
            return text[3:-3]
        return text[1:-1].replace(2 * text[0], text[0]).replace(f"\\{text[0]}", text[0])
