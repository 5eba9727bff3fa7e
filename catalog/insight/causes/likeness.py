"""How alike two column names are."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from rapidfuzz.distance import Indel

T = TypeVar("T")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
# These say what kind of value a column holds, and not which.
_GENERIC = frozenset({"id", "at", "is", "key", "code", "name", "date", "count", "num", "total", "of", "v"})


@lru_cache(maxsize=16384)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower().removesuffix("s") or "s" for word in _WORD.findall(name))


def likeness(one: str, other: str, tables: str = "") -> float:
    """From 0 to 1. Words of `tables` count for nothing, as they prefix many columns.

    >>> [likeness(name, "customer_tenure", "customers") for name in ("tenure", "customer_id")]
    [0.9, 0.0]
    """
    if one.lower() == other.lower():
        return 1.0
    common = _GENERIC | _words(tables)
    ours, theirs = _words(one) - common, _words(other) - common
    if not ours or not theirs:
        return 0.7 if _words(one) <= _words(other) or _words(other) <= _words(one) else 0.0
    if ours & theirs:
        return 0.9 if ours == theirs else 0.8 if ours <= theirs or theirs <= ours else 0.6
    short, long = sorted(("".join(sorted(ours)), "".join(sorted(theirs))), key=len)
    is_abbreviation = len(short) > 2 and short[0] == long[0] and _is_within(short, long)
    return 0.6 if is_abbreviation or Indel.normalized_similarity(short, long) >= 0.8 else 0.0


def best_pairs(likely: Iterable[tuple[float, T, T]]) -> dict[T, T]:
    """Each old thing with one new one, the likeliest first.

    >>> best_pairs([(0.6, "a", "x"), (0.9, "b", "x"), (0.8, "b", "y")])
    {'b': 'x'}
    """
    pairs: dict[T, T] = {}
    for _, old, new in sorted(likely, key=lambda each: -each[0]):
        if old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs


def _is_within(short: str, long: str) -> bool:
    letters = iter(long)
    return all(letter in letters for letter in short)


def mentions(text: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE) is not None
