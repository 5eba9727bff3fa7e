"""Seeded queries, each with the table name that was meant."""

from collections.abc import Callable
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from benchmarks.vocabulary import ENTITIES, QUALIFIERS, SUBJECTS
from benchmarks.warehouse import Warehouse

QUERIES_OF_A_KIND = 100
TWO_TYPOS = "two typos"
_COMMON = {*ENTITIES[:10], *QUALIFIERS[:5], *SUBJECTS[:5]}

_Slip = Callable[[Random, str], str]


class Search(NamedTuple):
    kind: str
    text: str
    meant: str


def _typo(random: Random, word: str) -> str:
    """A letter is dropped, replaced or added."""
    at = random.randrange(len(word))
    letter = random.choice(ascii_lowercase.replace(word[at], ""))
    return word[:at] + random.choice(("", letter, letter + word[at])) + word[at + 1 :]


def _swap(random: Random, word: str) -> str:
    at = random.choice([at for at in range(len(word) - 1) if word[at] != word[at + 1]])
    return word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _spoiled(random: Random, words: list[str], slip: _Slip, count: int = 1) -> str:
    places = random.sample(range(len(words)), count)
    return " ".join(slip(random, word) if at in places else word for at, word in enumerate(words))


def searches(warehouse: Warehouse, seed: int) -> list[Search]:
    random = Random(seed)
    names = [name.split("_") for name in sorted({table.short_name for table in warehouse.tables})]
    longer = [words for words in names if len(words) > 1]
    short = [words for words in names if len(words) == 1 and 4 <= len(words[0]) <= 7]
    kinds: dict[str, tuple[list[list[str]], Callable[[list[str]], str]]] = {
        "one typo": (longer, lambda words: _spoiled(random, words, _typo)),
        "swapped letters": (longer, lambda words: _spoiled(random, words, _swap)),
        "a slip in a short name": (
            short,
            lambda words: _spoiled(random, words, random.choice((_typo, _swap))),
        ),
        "common words": ([words for words in names if _COMMON.issuperset(words)], " ".join),
        "glued words": (longer, "".join),
        TWO_TYPOS: (longer, lambda words: _spoiled(random, words, _typo, 2)),
    }
    return [
        Search(kind, write(words := random.choice(pool)), "_".join(words))
        for _ in range(QUERIES_OF_A_KIND)
        for kind, (pool, write) in kinds.items()
    ]
