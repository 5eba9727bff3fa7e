"""How well one text answers a query, from 0 to 1."""

from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import OSA

from catalog.store.search.reading import LONG_SHOT, Reading, Term, completion_quality
from catalog.store.search.texts import Field, Kind, Text
from catalog.store.search.words import is_unspaced, key_of, split

# The query is a dataset's full name; is a name or its trailing parts; is that but for case and punctuation.
FULL_NAME = 1.0
EXACT = 0.99
SAME_LETTERS = 0.97
# The most for a match on part of a name, before typos count; and on anything that is not the hit's name.
PART_OF_A_NAME = 0.93
NOT_BY_NAME = 0.55

FIELD_WEIGHTS = {
    Field.NAME: 1.0,
    Field.DISPLAY_NAME: 0.98,
    Field.ALIAS: 0.96,
    Field.SYNONYM: 0.94,
    Field.EMAIL: 0.7,
    Field.DESCRIPTION: 0.4,
    Field.COLUMN: 0.45,
    Field.DATASET: 1.0,
    Field.OWNER: 0.5,
    Field.TAG: 0.5,
    Field.TERM: 0.55,
}
# Short of an exact name, people more often look for a dataset than for its job or one of its columns.
_INEXACT_WEIGHTS = {Kind.JOB: 0.95, Kind.COLUMN: 0.92}


class _Name(NamedTuple):
    words: list[str]
    # The words of its last part.
    proper: list[str]
    letters: str
    key: str


class NameMatch(NamedTuple):
    # For each term; 0 where the name lacks it.
    qualities: list[float]
    # The share of the name that the terms account for.
    coverage: float
    in_order: bool

    @property
    def fit(self) -> float:
        return 0.55 + 0.37 * self.coverage + 0.02 * self.in_order


@lru_cache(maxsize=8192)
def _analyse(text: Text) -> _Name:
    words, proper = split(text.body), text.proper
    return _Name(words, proper, "".join(words), key_of(proper))


def _tails(text: Text) -> list[str]:
    """The keys of its last part, last two parts, and so on."""
    return list(accumulate(map("".join, reversed(text.parts)), lambda tail, part: part + tail))


def proper_name(text: Text) -> str:
    """The same for `a.daily_sales` and `b.DailySales`."""
    return _analyse(text).key


def score_name(reading: Reading, text: Text) -> float:
    name = _analyse(text)
    if reading.letters in name.letters and (exactness := _exactness(reading, text, name)):
        return exactness
    match = _match(reading, name)
    quality = sum(match.qualities) / len(match.qualities) if all(match.qualities) else 0
    # A name found by its key alone has the right letters, but breaks them into other words.
    score = quality * match.fit if quality else score_lookalike(reading, text)
    return score * _INEXACT_WEIGHTS.get(text.kind, 1)


def score_lookalike(reading: Reading, text: Text) -> float:
    key = key_of(reading.words)
    return 0.3 + 0.5 * max(OSA.normalized_similarity(key, tail) for tail in _tails(text))


def _exactness(reading: Reading, text: Text, analysed: _Name) -> float:
    query, name = reading.lowered, text.body.lower()
    if query == name:
        return FULL_NAME if text.kind == Kind.DATASET else EXACT
    if name.endswith(query) and name[-len(query) - 1] in "./" and text.is_qualified:
        # Not by a file's type alone.
        return EXACT if analysed.key in key_of(reading.words) else 0
    return SAME_LETTERS if reading.letters in _tails(text) else 0


def match_name(reading: Reading, text: Text) -> NameMatch:
    return _match(reading, _analyse(text))


def _match(reading: Reading, name: _Name) -> NameMatch:
    words, proper, _, _ = name
    qualities: list[float] = []
    covered: list[str] = []
    for term in reading.terms:
        quality, by = _find(term, words)
        qualities.append(quality)
        covered += by
    is_accounted_for = {*covered, *reading.words}.__contains__
    coverage = sum(map(is_accounted_for, proper)) / (len(proper) or 1)
    if coverage < 0.5:
        # Words of the schema or folder count for less than those of the name proper.
        coverage = max(coverage, sum(map(is_accounted_for, words)) / (len(words) or 1) / 2)
    in_order = len(covered) < 2 or (places := list(map(words.index, covered))) == sorted(places)
    return NameMatch(qualities, coverage, in_order)


def _find(term: Term, words: list[str]) -> tuple[float, tuple[str, ...]]:
    """The best way that the words satisfy the term, and which of them do."""
    typed = term.typed
    if typed in words:
        return 1, (typed,)
    if is_unspaced(typed):
        return _find_unspaced(term, words)
    best: tuple[float, tuple[str, ...]] = (0, ())
    for spelling, quality in term.spellings.items():
        if spelling[0] in words and (len(spelling) == 1 or all(word in words for word in spelling)):
            best = quality, spelling
            break
    if term.is_prefix and (longer := [word for word in words if word.startswith(typed)]):
        word = min(longer, key=len)
        best = max(best, (completion_quality(typed, word), (word,)))
    return best


def _find_unspaced(term: Term, words: list[str]) -> tuple[float, tuple[str, ...]]:
    if holders := [word for word in words if term.typed in word]:
        word = min(holders, key=len)
        return 0.7 + 0.25 * len(term.typed) / len(word), (word,)
    glued = "".join(words)
    has_pieces = all(piece in glued for spelling in term.spellings for piece in spelling)
    return (LONG_SHOT if has_pieces else 0), ()
