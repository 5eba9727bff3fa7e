"""The fields of a record that a person wrote: keys in any spelling, values in any reasonable form."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import TypeVar

from rapidfuzz import fuzz, process

from catalog.model.errors import InvalidRecord
from catalog.sources.dates import read_time
from catalog.sources.json_values import loads

T = TypeVar("T")
Warn = Callable[[str], None]

_FLAGS = dict.fromkeys(("true", "yes", "y", "on", "1", "t", "x"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0", "f"), False
)
# What exports write in a cell that has no date, number or flag.
_NOTHING = frozenset(("null", "none", "nan", "nat", "n/a", "na", "#n/a", "-", "\\n"))
_COUNT = re.compile(r"\d{1,18}(?=(?:[.,]00?)?$)|\d{1,3}(?:([,._' \xa0\u202f])\d{3}(?:\1\d{3}){0,4})$")
_EXPONENT = re.compile(r"(\d)(?:[.,](\d{1,17}))?[eE]\+?(\d\d?)")
_LISTED_NAME = re.compile(r"""(?:"[^"]*"|[^,;|\n])+""")


@lru_cache(maxsize=4096)
def plain(key: str) -> str:
    """
    >>> plain("Table Name") == plain("tableName") == plain("TABLE_NAME")
    True
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", key).lower()))


def suggestion(word: str, known: Iterable[str]) -> str:
    nearest = process.extractOne(word, list(known), scorer=fuzz.ratio, processor=plain, score_cutoff=70)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def quoted(value: object) -> str:
    return repr(str(value)[:80])


class Keys:
    """The keys of one kind of record, each with its other spellings, the preferred ones first."""

    def __init__(self, **synonyms: str) -> None:
        self.spellings = {word: key for key, words in synonyms.items() for word in (key, *words.split())}
        self._ranked = {plain(word): (rank, key) for rank, (word, key) in enumerate(self.spellings.items())}

    def find(self, written: object) -> str | None:
        ranked = self._ranked.get(plain(str(written)))
        return ranked[1] if ranked else None

    def among(self, written: Iterable[object]) -> set[str]:
        return {key for key in map(self.find, written) if key}

    def rank(self, written: object) -> int:
        return self._ranked[plain(str(written))][0]

    def unknown(self, written: object) -> str:
        return f"unknown key {quoted(written)} is ignored.{suggestion(str(written), self.spellings)}"


class Fields:
    """Typed access to a record. A blank value counts as absent; a bad one raises InvalidRecord."""

    def __init__(self, record: object, keys: Keys, warn: Warn) -> None:
        if not isinstance(record, Mapping):
            raise InvalidRecord(f"expected keys and values, found {_describe(record)}")
        self._keys, self._warn = keys, warn
        self._given: dict[str, list[tuple[object, object]]] = {}
        for written, value in record.items():
            key = keys.find(written)
            if key is None:
                warn(keys.unknown(written))
            elif not is_blank(value):
                self._given.setdefault(key, []).append((written, value))

    def __contains__(self, key: str) -> bool:
        return key in self._given

    def values(self, key: str) -> list[object]:
        """What is given under the key and each of its synonyms."""
        return [value for _, value in self._given.get(key, ())]

    def value(self, key: str) -> object:
        given = self._given.get(key)
        if given is None:
            return None
        if len(given) == 1:
            return given[0][1]
        (chosen, value), *others = sorted(given, key=lambda pair: self._keys.rank(pair[0]))
        for written, other in others:
            if other != value:
                self._warn(f"{quoted(written)} is ignored, since {quoted(chosen)} is given too")
        return value

    def text(self, key: str) -> str | None:
        value = self.value(key)
        return None if value is None else as_text(value, key)

    def required(self, key: str) -> str:
        text = self.text(key)
        if text is None:
            raise InvalidRecord(f"{key} is missing")
        return text

    def items(self, key: str) -> list[object]:
        return [item for value in self.values(key) for item in as_list(value)]

    def choice(self, key: str, meanings: Mapping[str, T], expected: str) -> T | None:
        text = self.text(key)
        if text is None:
            return None
        if plain(text) not in meanings:
            raise InvalidRecord(f"{key}: {quoted(text)} is not {expected}.{suggestion(text, meanings)}")
        return meanings[plain(text)]

    def flag(self, key: str) -> bool | None:
        return self.choice(key, _FLAGS, "true or false") if self._filled(key) else None

    def time(self, key: str) -> datetime | None:
        text = self._filled(key)
        return None if text is None else read_time(text, key)

    def count(self, key: str) -> int | None:
        text = self._filled(key)
        if text is None:
            return None
        # A spreadsheet's exponent is taken only if it has rounded no digit away.
        if (power := _EXPONENT.fullmatch(text)) and len(power[2] or "") == int(power[3]):
            return int(power[1] + (power[2] or ""))
        digits = _COUNT.match(text)
        if digits is None or re.fullmatch(r"\d+\.\d{3}", text):
            raise InvalidRecord(f"{key}: {quoted(text)} is not plainly a whole number. Write only digits.")
        return int(re.sub(r"\D", "", digits[0]))

    def _filled(self, key: str) -> str | None:
        text = self.text(key)
        return None if text is None or text.lower() in _NOTHING else text


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def is_flag(value: object) -> bool:
    return isinstance(value, str | int) and str(value).strip().lower() in _FLAGS


def as_text(value: object, field: str) -> str:
    if isinstance(value, str) and (text := value.strip()):
        return text
    if isinstance(value, bool):
        return str(value).lower()
    if is_blank(value) or isinstance(value, Mapping | list | tuple):
        raise InvalidRecord(f"{field}: expected text, found {_describe(value)}")
    return str(value)


def as_list(value: object) -> list[object]:
    """A list, one item, or text that lists items as a spreadsheet cell does.

    >>> as_list("a; b"), as_list('["a", "b"]'), as_list("['a', 'b']")
    (['a', 'b'], ['a', 'b'], ['a', 'b'])
    """
    if isinstance(value, list | tuple):
        return [item for item in value if not is_blank(item)]
    if not isinstance(value, str):
        return [value]
    text = value.strip()
    if re.match(r'\[\s*["{\]]', text):
        return as_list(loads(text))
    if text.startswith("['") and text.endswith("']"):
        return list(re.split(r"',\s*'", text[2:-2]))
    # Postgres writes arrays in braces.
    if re.fullmatch(r"\{[^{}]*\}|\[[^\[\]]*,[^\[\]]*\]", text):
        text = text[1:-1]
    return [name.strip() for name in _LISTED_NAME.findall(text) if name.strip()]


def _describe(value: object) -> str:
    if isinstance(value, Mapping):
        return "keys and values"
    if isinstance(value, list | tuple):
        return "a list"
    return "nothing" if is_blank(value) else quoted(value)
