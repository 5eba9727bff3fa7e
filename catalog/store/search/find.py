"""A search, from the query to its hits."""

from collections.abc import Callable, Collection, Iterable
from itertools import groupby
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple, Self

from catalog.model.times import PRESENT
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.labels import LabelRecord, load_labels
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search import probes
from catalog.store.search.hits import Hit, Hits, Match, credits
from catalog.store.search.lanes import Candidate, Catch, Lane, read_lanes, read_lookalikes
from catalog.store.search.ranking import contenders
from catalog.store.search.reading import LIKELY, LONG_SHOT, Reading, read_query
from catalog.store.search.scope import Scope, scope_of
from catalog.store.search.scoring import (
    FULL_NAME,
    NOT_BY_NAME,
    PART_OF_A_NAME,
    SAME_LETTERS,
    match_name,
    score_lookalike,
    score_name,
)
from catalog.store.search.spread import add_spread_hits
from catalog.store.search.texts import LABEL_KINDS, SHELVES, Field, Kind, Shelf, Text
from catalog.store.search.vocabulary import present_vocabulary
from catalog.store.search.words import key_of

# Shared among the lanes, so that a search for fewer kinds reads more of each.
BUDGET = 1400
MAX_LOOKALIKES = 50

_MANY_WORDS = 3
_LIKENESS = attrgetter("kind", "text", "is_long_shot")


class _Tier(NamedTuple):
    lanes: list[Lane]
    # No match in these lanes scores more.
    ceiling: float


class Search:
    """Reads the best sorts of match first, and no more of them than it is asked for."""

    def __init__(self, reading: Reading, scope: Scope) -> None:
        self._reading, self._scope = reading, scope
        self._unread = _tiers(reading, scope) if reading.terms and scope.kinds else []
        self._limit = BUDGET // max(sum(len(tier.lanes) for tier in self._unread), 1)
        self._hits = Hits()
        self._truncated = False
        self.labels: dict[int, LabelRecord] = {}

    @classmethod
    async def of(
        cls, snapshot: Snapshot, query: str, kinds: Collection[Kind], datasets: DatasetFilter
    ) -> Self:
        reading = read_query(query, await present_vocabulary(snapshot))
        return cls(reading, await scope_of(snapshot, kinds, datasets))

    async def best_hits(self, snapshot: Snapshot, count: int) -> list[Hit]:
        """Enough hits that the first `count` of their ranking are the first of all."""
        tiers = 1
        while self._unread:
            await self._read(snapshot, tiers)
            ceiling = round(self._unread[0].ceiling, 3) if self._unread else 0
            sure = [hit for hit in self._kept() if hit.score > ceiling and round(hit.score, 3) > ceiling]
            chosen, is_enough = contenders(sure, count)
            if is_enough and not self._may_be_spread(chosen):
                return chosen
            tiers = self._tiers_to_read_next(count)
        return contenders(self._kept(), count)[0]

    async def all_hits(self, snapshot: Snapshot) -> list[Hit]:
        """In no order. A hit has all its matches only after this."""
        if self._unread:
            await self._read(snapshot, len(self._unread))
        return self._kept()

    async def is_truncated(self, snapshot: Snapshot) -> bool:
        await self.all_hits(snapshot)
        return self._truncated

    def _tiers_to_read_next(self, count: int) -> int:
        """Few names hold three given words, so parts of names will seldom fill what whole ones did not."""
        is_rare = len(self._reading.terms) >= _MANY_WORDS and len(self._hits) < count / 4
        return len(self._unread) if is_rare else 1

    def _kept(self) -> list[Hit]:
        """A label that nothing declares or uses is not loaded, and is no hit."""
        return [hit for hit in self._hits.values() if hit.kind not in LABEL_KINDS or hit.id in self.labels]

    def _may_be_spread(self, hits: Iterable[Hit]) -> bool:
        return len(self._reading.terms) > 1 and not _names_a_dataset(self._reading, hits)

    async def _read(self, snapshot: Snapshot, tiers: int) -> None:
        lanes = [(lane, tier.ceiling) for tier in self._unread[:tiers] for lane in tier.lanes]
        catches = await read_lanes(
            snapshot, [lane for lane, _ in lanes], self._scope, limit=self._limit, per_text=self._limit // 2
        )
        for catch, (_, ceiling) in zip(catches, lanes, strict=True):
            self._add(catch, self._score, ceiling)
        del self._unread[:tiers]
        if not self._unread:
            await self._read_the_rest(snapshot)
        unknown = [hit.id for hit in self._hits.values() if hit.kind in LABEL_KINDS]
        self.labels |= await load_labels(snapshot, set(unknown) - self.labels.keys(), PRESENT)

    async def _read_the_rest(self, snapshot: Snapshot) -> None:
        reading, scope = self._reading, self._scope
        if self._may_be_spread(self._hits.values()):
            self._truncated |= await add_spread_hits(snapshot, reading, scope, self._hits)
        if not self._hits and len(key := key_of(reading.words)) >= 3:
            catch = await read_lookalikes(
                snapshot, key, scope, limit=MAX_LOOKALIKES, per_text=MAX_LOOKALIKES // 2
            )
            self._add(catch, lambda candidate: score_lookalike(reading, candidate.text))

    def _score(self, candidate: Candidate) -> float:
        if candidate.text.field != Field.DESCRIPTION:
            return score_name(self._reading, candidate.text)
        return LONG_SHOT if candidate.is_long_shot else 1

    def _add(self, catch: Catch, score: Callable[[Candidate], float], ceiling: float = 1) -> None:
        self._truncated |= catch.truncated
        kinds, add = self._scope.kinds, self._hits.add
        # Entities that share a text come together, and it is weighed once for them all.
        for (own_kind, text, _), alike in groupby(catch.candidates, key=_LIKENESS):
            candidates = list(alike)
            scored = score(candidates[0])
            for kind, field, weight in credits(own_kind, text.kind, text.field):
                if kind in kinds:
                    match, worth = Match(field, text.body), min(weight * scored, ceiling)
                    for _, entity_id, holder_id, _, _ in candidates:
                        add(kind, entity_id if kind == own_kind else holder_id, holder_id, match, worth)


def _tiers(reading: Reading, scope: Scope) -> list[_Tier]:
    """Whole names, then parts of names, then descriptions and what carries a label."""
    typed, corrected = probes.typed_name(reading), probes.corrected_name(reading)
    likely, possible = probes.every_word(reading.terms), probes.every_word(reading.terms, long_shots=True)
    if possible == likely:
        possible = probes.NOTHING

    def lanes(shelves: Iterable[Shelf], *in_order: str) -> list[Lane]:
        return [
            Lane(first, second, unless)
            for shelf in sorted(shelves)
            for first, second, unless in [(probes.on_shelves(probe, shelf) for probe in in_order)]
        ]

    names = {SHELVES[kind][0] for kind in scope.kinds_read}
    others = lanes({SHELVES[kind][1] for kind in scope.kinds}, likely, possible, probes.NOTHING)
    if scope.kinds & {Kind.DATASET, Kind.COLUMN, Kind.JOB}:
        (labelled,) = lanes([Shelf.LABEL_NAMES], typed, likely, probes.NOTHING)
        others.append(labelled._replace(follows_labels=True))
    in_part = max(PART_OF_A_NAME * fmean(term.best_quality for term in reading.terms), NOT_BY_NAME)
    return [
        _Tier(lanes(names, typed, corrected, probes.NOTHING), FULL_NAME),
        _Tier(lanes(names, likely, possible, f"{typed} | {corrected}"), in_part),
        _Tier(others, NOT_BY_NAME),
    ]


def _names_a_dataset(reading: Reading, hits: Iterable[Hit]) -> bool:
    """Typos and word order aside. A dot may lead to a column, so then only the very name counts."""
    best = max((hit for hit in hits if hit.kind == Kind.DATASET), key=lambda hit: hit.score, default=None)
    if best is None or best.score >= SAME_LETTERS:
        return best is not None
    field, body = best.best_match
    if field != Field.NAME or "." in reading.text:
        return False
    match = match_name(reading, Text(Kind.DATASET, field, body))
    return match.coverage == 1 and min(match.qualities) >= LIKELY
