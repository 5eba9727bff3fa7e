"""Writes a reading as Postgres text-search queries. Words hold only letters, digits and symbols."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from operator import itemgetter

from catalog.store.search.reading import LIKELY, Reading, Term
from catalog.store.search.texts import Shelf
from catalog.store.search.words import key_of, name_parts

MAX_KEYS = 48
MAX_PERMUTED_WORDS = 4
MAX_NAME_WORDS = 8
# No indexed word lacks a shelf.
NOTHING = "nothing"
# A probe is written once, with this in place of the shelf's letter.
_ANY_SHELF = "?"
_QUALITY = itemgetter(1)


def on_shelves(probe: str, *shelves: Shelf) -> str:
    return _any(probe.replace(_ANY_SHELF, shelf) for shelf in shelves)


def every_word(terms: Sequence[Term], *, long_shots: bool = False) -> str:
    return " & ".join(dict.fromkeys(_word(term, long_shots) for term in terms))


def typed_name(reading: Reading) -> str:
    """Names whose last part is the query, or ends it while their other parts hold the rest."""
    words = reading.words
    tails = [words[start:] for start in range(1, len(words))][-MAX_NAME_WORDS:] + name_parts(reading.text)[
        -1:
    ]
    qualified = f"{_keys(map(key_of, tails))} & {every_word(reading.terms)}"
    return _any([_keys([key_of(words)]), qualified])


def corrected_name(reading: Reading) -> str:
    """The same, for the likeliest corrections and completions, and for other orders of the words."""
    terms = reading.terms
    if len(terms) > MAX_NAME_WORDS:
        return NOTHING
    keys = _likeliest_keys(terms, MAX_KEYS)
    if len(terms) <= MAX_PERMUTED_WORDS:
        keys += [key for order in permutations(terms) for key in _likeliest_keys(order, 2)]
    tails = [key for start in range(1, len(terms)) for key in _likeliest_keys(terms[start:], 4)]
    return _any([_keys(keys), f"{_keys(tails)} & {every_word(terms)}"])


def leading_name(reading: Reading) -> str:
    """Names that the query holds before its last word, as `orders` in `stg.orders.email`."""
    terms = reading.terms[:-1][-MAX_NAME_WORDS:]
    runs = (terms[start:end] for end in range(1, len(terms) + 1) for start in range(end))
    return _keys(key for run in runs for key in _likeliest_keys(run, 2))


def _likeliest_keys(terms: Sequence[Term], limit: int) -> list[str]:
    keys = [("", 1.0)]
    for term in terms:
        endings = term.keys[:limit]
        keys = [(key + ending, so_far * quality) for key, so_far in keys for ending, quality in endings]
        keys = sorted(keys, key=_QUALITY, reverse=True)[:limit]
    return [key_of([key]) for key, _ in keys]


def _word(term: Term, long_shots: bool) -> str:
    typed, *others = (
        " & ".join(f"'{_ANY_SHELF}:{word}'" for word in spelling)
        for spelling, quality in term.spellings.items()
        if long_shots or quality >= LIKELY
    )
    if term.every_completion:
        # For a prefix, Postgres collects every text that has it. For whole words, it skips to the rarest.
        return _any([*(f"'{_ANY_SHELF}:{word}'" for word in term.every_completion), *others])
    return _any([f"{typed}:*" if term.is_prefix else typed, *others])


def _keys(keys: Iterable[str]) -> str:
    return _any(f"'{_ANY_SHELF}={key}'" for key in keys)


def _any(probes: Iterable[str]) -> str:
    return f"({' | '.join(dict.fromkeys(probes)) or NOTHING})"
