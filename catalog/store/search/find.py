"""A search, from the query to its hits."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from catalog.model.times import PRESENT
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.labels import LabelRecord, load_labels
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search import probes
from catalog.store.search.hits import Hit, Hits, credits
from catalog.store.search.lanes import Candidate, Catch, Lane, Scope, read_lanes, read_lookalikes
from catalog.store.search.reading import LIKELY, LONG_SHOT, Reading, read_query
from catalog.store.search.scoring import SAME_LETTERS, match_name, score_lookalike, score_name
from catalog.store.search.spread import add_spread_hits
from catalog.store.search.texts import LABEL_KINDS, SHELVES, Field, Kind, Shelf, Text
from catalog.store.search.vocabulary import present_vocabulary
from catalog.store.search.words import key_of

# Shared among the lanes, so that a search for fewer kinds reads more of each.
BUDGET = 1400
MAX_LOOKALIKES = 50


class Results(NamedTuple):
    # In no order.
    hits: list[Hit]
    labels: dict[int, LabelRecord]
    truncated: bool


async def search(snapshot: Snapshot, query: str, kinds: Collection[Kind], datasets: DatasetFilter) -> Results:
    reading, scope = read_query(query, await present_vocabulary(snapshot)), _scope(kinds, datasets)
    if not reading.terms or not scope.kinds:
        return Results([], {}, truncated=False)
    hits = Hits()
    lanes = list(_lanes(reading, scope))
    limit = BUDGET // len(lanes)
    catches = await read_lanes(snapshot, lanes, scope, limit=limit, per_text=limit // 2)
    truncated = _add(hits, catches, scope, partial(_score, cache(partial(score_name, reading))))
    if not _names_a_dataset(reading, hits):
        truncated |= await add_spread_hits(snapshot, reading, scope, hits)
    if not hits and len(key := key_of(reading.words)) >= 3:
        catch = await read_lookalikes(
            snapshot, key, scope, limit=MAX_LOOKALIKES, per_text=MAX_LOOKALIKES // 2
        )
        truncated |= _add(hits, [catch], scope, lambda candidate: score_lookalike(reading, candidate.text))
    # A label that nothing declares or uses is not loaded, and is no hit.
    labels = await load_labels(
        snapshot, [hit.id for hit in hits.values() if hit.kind in LABEL_KINDS], PRESENT
    )
    kept = [hit for hit in hits.values() if hit.kind not in LABEL_KINDS or hit.id in labels]
    return Results(kept, labels, truncated)


def _scope(kinds: Collection[Kind], datasets: DatasetFilter) -> Scope:
    """Only datasets and their columns can pass a filter."""
    is_empty = not datasets.all_of and replace(datasets, all_of=()) == DatasetFilter()
    possible = Kind if is_empty else (Kind.DATASET, Kind.COLUMN)
    return Scope(frozenset(kinds).intersection(possible), datasets)


def _lanes(reading: Reading, scope: Scope) -> Iterator[Lane]:
    typed, corrected = probes.typed_name(reading), probes.corrected_name(reading)
    likely, possible = probes.every_word(reading.terms), probes.every_word(reading.terms, long_shots=True)
    if possible == likely:
        possible = probes.NOTHING

    def lane(shelf: Shelf, *in_order: str) -> Lane:
        first, second, unless = (probes.on_shelves(probe, shelf) for probe in in_order)
        return Lane(first, second, unless)

    for names in sorted({SHELVES[kind][0] for kind in scope.kinds_read}):
        yield lane(names, typed, corrected, probes.NOTHING)
        yield lane(names, likely, possible, f"{typed} | {corrected}")
    for descriptions in sorted({SHELVES[kind][1] for kind in scope.kinds}):
        yield lane(descriptions, likely, possible, probes.NOTHING)
    if scope.kinds & {Kind.DATASET, Kind.COLUMN, Kind.JOB}:
        yield lane(Shelf.LABEL_NAMES, typed, likely, probes.NOTHING)._replace(follows_labels=True)


def _score(of_name: Callable[[Text], float], candidate: Candidate) -> float:
    if candidate.text.field != Field.DESCRIPTION:
        return of_name(candidate.text)
    return LONG_SHOT if candidate.is_long_shot else 1


def _add(hits: Hits, catches: list[Catch], scope: Scope, score: Callable[[Candidate], float]) -> bool:
    """Returns whether a bound left some out."""
    for catch in catches:
        for candidate in catch.candidates:
            for kind, entity_id, match, weight in credits(candidate):
                if kind in scope.kinds:
                    hits.add(kind, entity_id, candidate.holder_id, match, weight * score(candidate))
    return any(catch.truncated for catch in catches)


def _names_a_dataset(reading: Reading, hits: Hits) -> bool:
    """Typos and word order aside. A dot may lead to a column, so then only the very name counts."""
    best = max(
        (hit for hit in hits.values() if hit.kind == Kind.DATASET), key=lambda hit: hit.score, default=None
    )
    if best is None or best.score >= SAME_LETTERS:
        return best is not None
    field, body = best.best_matches[0]
    if field != Field.NAME or "." in reading.text:
        return False
    match = match_name(reading, Text(Kind.DATASET, field, body))
    return match.coverage == 1 and min(match.qualities) >= LIKELY
