"""The words of the catalog, held in memory to correct a query against."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from catalog.store.reads.snapshot import Snapshot

MAX_DATABASES = 4


class Vocabulary:
    def __init__(self) -> None:
        self.revision = 0
        self._words: set[str] = set()
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)
        self._forwards: list[str] = []
        self._backwards: list[str] = []

    def __contains__(self, word: str) -> bool:
        return word in self._words

    def update(self, *, added: Iterable[str], removed: Iterable[str] = ()) -> None:
        for word in self._words.intersection(removed):
            self._words.remove(word)
            self._by_length[len(word)].remove(word)
            del self._forwards[bisect_left(self._forwards, word)]
            del self._backwards[bisect_left(self._backwards, word[::-1])]
        for word in set(added) - self._words:
            self._words.add(word)
            self._by_length[len(word)].append(word)
            self._forwards.append(word)
            self._backwards.append(word[::-1])
        self._forwards.sort()
        self._backwards.sort()

    def near(self, word: str, edits: int) -> list[str]:
        """The words exactly this many edits away, likeliest first. Swapping neighbours is one edit."""
        found = [
            match
            for length in range(len(word) - edits, len(word) + edits + 1)
            for match, distance, _ in process.extract(
                word, self._by_length.get(length, []), scorer=OSA.distance, score_cutoff=edits, limit=None
            )
            if distance == edits
        ]
        letters = sorted(word)
        return sorted(found, key=lambda match: (sorted(match) != letters, match[0] != word[0], match))

    def starting(self, prefix: str) -> list[str]:
        return _starting(self._forwards, prefix)

    def ending(self, suffix: str) -> list[str]:
        return [word[::-1] for word in _starting(self._backwards, suffix[::-1])]

    def splits(self, word: str, count: int) -> Iterator[tuple[str, ...]]:
        """Each way to cut it into `count` known words of two letters or more."""
        if count == 1:
            if word in self._words:
                yield (word,)
            return
        for cut in range(len(word) - 2, 1, -1):
            if word[:cut] in self._words:
                yield from ((word[:cut], *rest) for rest in self.splits(word[cut:], count - 1))


def _starting(ordered: list[str], prefix: str) -> list[str]:
    return ordered[bisect_left(ordered, prefix) : bisect_left(ordered, f"{prefix}\U0010ffff")]


# By database, the most recently used last.
_KEPT: dict[str, Vocabulary] = {}


async def present_vocabulary(snapshot: Snapshot) -> Vocabulary:
    """Catches up with every process's writes. With no news, that is one empty index probe.

    A restart or an emptied table makes it another database, since revisions may then have gone back.
    """
    kept = dict(_KEPT)
    async with snapshot.connection() as connection:
        rows = await connection.fetch(
            """
            SELECT identity, word, in_use, revision
            FROM concat_ws(
                ' ', pg_postmaster_start_time(), current_database(), pg_relation_filenode('search_words')
            ) identity
            LEFT JOIN LATERAL (
                SELECT * FROM search_words
                WHERE revision > coalesce(($2::bigint[])[array_position($1::text[], identity)], 0)
                ORDER BY revision
            ) news ON true
            """,
            list(kept),
            [vocabulary.revision for vocabulary in kept.values()],
        )
    identity = rows[0][0]
    _KEPT.pop(identity, None)
    vocabulary = _KEPT[identity] = kept.get(identity) or Vocabulary()
    if len(_KEPT) > MAX_DATABASES:
        del _KEPT[next(iter(_KEPT))]
    # Another search may have caught up further in the meantime.
    if news := [row for row in rows if (row[3] or 0) > vocabulary.revision]:
        vocabulary.revision = max(row[3] for row in news)
        vocabulary.update(
            added=(row[1] for row in news if row[2]), removed=(row[1] for row in news if not row[2])
        )
    return vocabulary
