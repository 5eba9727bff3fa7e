"""What a query may mean: each of its words, with the spellings that would satisfy it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from rapidfuzz.distance import OSA

from catalog.model.errors import InvalidRecord, LimitExceeded
from catalog.model.names import parse_column_urn, parse_dataset_urn, parse_job_urn
from catalog.store.search.vocabulary import Vocabulary
from catalog.store.search.words import is_spelled, is_unspaced, pieces, split

MAX_QUERY_LENGTH = 500
# A longer query was pasted, not typed: its words are taken as they are.
MAX_CORRECTED_WORDS = 12
CANDIDATES = 8
# Short words have many neighbours, and nothing says which one was meant.
CLOSE_CANDIDATES = 32
FILLERS = frozenset(
    {"a", "an", "and", "by", "for", "from", "in", "of", "on", "or", "per", "the", "to", "with"}
)

# How well a spelling stands in for what was typed.
TYPED = 1.0
REGROUPED = 0.95
INFLECTED = 0.92
ONE_EDIT = 0.85
TWO_EDITS = 0.72
# Spellings below this are long shots: they are read last, and only within one text.
LIKELY = 0.7
INSIDE = 0.65
LONG_SHOT = 0.55

# Words that must all be there.
Spelling = tuple[str, ...]


@dataclass(frozen=True)
class Term:
    typed: str
    # Best first.
    spellings: dict[Spelling, float]
    # Whether any word that starts with it will do.
    is_prefix: bool
    # The shortest known words that start with it.
    completions: tuple[str, ...] = ()
    # All the known words that start with it, unless they are many.
    every_completion: tuple[str, ...] = ()
    # How well any known word can stand in for it.
    best_quality: float = TYPED

    @cached_property
    def keys(self) -> list[tuple[str, float]]:
        """The letters that it may stand for in a name's key, with their quality, best first."""
        found = dict.fromkeys(self.completions, LIKELY)
        found |= {"".join(spelling): quality for spelling, quality in self.spellings.items()}
        return sorted(found.items(), key=lambda pair: -pair[1])


@dataclass(frozen=True)
class Reading:
    text: str
    words: list[str]
    terms: list[Term]

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()

    @cached_property
    def letters(self) -> str:
        return "".join(self.words)


def read_query(query: str, vocabulary: Vocabulary) -> Reading:
    if len(query) > MAX_QUERY_LENGTH:
        raise LimitExceeded(f"a search may have {MAX_QUERY_LENGTH} characters; this one has {len(query)}")
    text = _name_in(query.strip())
    words = split(text)
    known = vocabulary if len(words) <= MAX_CORRECTED_WORDS else Vocabulary()
    last = len(words) - 1
    # The last word may be the start of a longer one, so it is never a filler.
    terms = [_term(words, at, known) for at, word in enumerate(words) if word not in FILLERS or at == last]
    return Reading(text, words, terms)


def _name_in(text: str) -> str:
    """A pasted URN is searched by its name."""
    with suppress(InvalidRecord):
        if column := parse_column_urn(text):
            return f"{column[0].name}.{column[1]}"
        if named := parse_dataset_urn(text) or parse_job_urn(text):
            return named.name
    return text


def _term(words: list[str], at: int, vocabulary: Vocabulary) -> Term:
    word, is_last = words[at], at == len(words) - 1
    if not is_spelled(word):
        return Term(word, {tuple(pieces(word)): TYPED}, len(word) == 1 if is_unspaced(word) else is_last)
    is_prefix = is_last or len(word) >= 3
    completions = sorted(vocabulary.starting(word), key=len) if is_prefix else []
    found = [((word,), TYPED), *_regroupings(words, at, vocabulary)]
    found += [((other,), INFLECTED) for other in _inflections(word) if other in vocabulary]
    found += _corrections(word, vocabulary)
    if len(found) == 1 and not completions:
        found += [((other,), TWO_EDITS) for other in _misspelled_starts(word, vocabulary)]
    spellings: dict[Spelling, float] = {}
    for spelling, quality in sorted(found, key=lambda pair: -pair[1]):
        spellings.setdefault(spelling, quality)
    every_completion = completions if len(completions) <= CLOSE_CANDIDATES else []
    qualities = [quality for _, quality in found[1:]]
    qualities += (completion_quality(word, shortest) for shortest in completions[:1])
    best = TYPED if word in vocabulary else max(qualities, default=TYPED)
    return Term(word, spellings, is_prefix, tuple(completions[:CANDIDATES]), tuple(every_completion), best)


def completion_quality(typed: str, word: str) -> float:
    return 0.8 + 0.1 * len(typed) / len(word)


def _regroupings(words: list[str], at: int, vocabulary: Vocabulary) -> Iterator[tuple[Spelling, float]]:
    """The same letters, run together with other words or cut apart."""
    word = words[at]
    for neighbour in words[max(at - 1, 0) : at] + words[at + 1 : at + 2]:
        for joined in (word + neighbour, neighbour + word):
            if joined in vocabulary:
                yield (joined,), REGROUPED
    for count in range(2, 3 if word in vocabulary else 6):
        if splits := list(islice(vocabulary.splits(word, count), CANDIDATES)):
            yield from ((parts, REGROUPED) for parts in splits)
            break
    if len(word) >= 3:
        longer = (other for other in vocabulary.ending(word) if len(other) >= len(word) + 3)
        compounds = (other for other in longer if other.removesuffix(word) in vocabulary)
        yield from (((other,), INSIDE) for other in islice(compounds, CLOSE_CANDIDATES))


def _inflections(word: str) -> list[str]:
    if len(word) < 3:
        return []
    endings = (("", "s"), ("", "es"), ("y", "ies"), ("s", ""), ("es", ""), ("ies", "y"))
    return [word.removesuffix(old) + new for old, new in endings if word.endswith(old)]


def _corrections(word: str, vocabulary: Vocabulary) -> list[tuple[Spelling, float]]:
    """A typo can spell another real word, so known words are corrected too, as long shots."""
    is_known = word in vocabulary
    if len(word) < 2 or (is_known and len(word) < 3):
        return []
    close = vocabulary.near(word, 1)[:CLOSE_CANDIDATES]
    found: list[tuple[Spelling, float]] = [((other,), LONG_SHOT if is_known else ONE_EDIT) for other in close]
    if not is_known:
        forms = (form for other in close[:CANDIDATES] for form in _inflections(other) if form in vocabulary)
        found += [((form,), ONE_EDIT * INFLECTED) for form in forms]
    if not is_known and len(close) < CANDIDATES and len(word) >= (5 if close else 4):
        far = vocabulary.near(word, 2)[: CANDIDATES - len(close)]
        found += [((other,), LONG_SHOT if close else TWO_EDITS) for other in far]
    return found


def _misspelled_starts(word: str, vocabulary: Vocabulary) -> list[str]:
    """For a word that is both mistyped and unfinished."""
    if len(word) < 4:
        return []
    lengths = (len(word), len(word) + 1)
    found = [
        other
        for other in vocabulary.starting(word[:2])
        if any(OSA.distance(word, other[:length]) == 1 for length in lengths)
    ]
    return sorted(found, key=len)[:CANDIDATES]
