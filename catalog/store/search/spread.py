"""Finds what has a query's words spread over several texts, as `orders email` or `finance revenue` may be."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from catalog.store.reads.snapshot import Snapshot
from catalog.store.search import probes
from catalog.store.search.hits import Hits, Match, credits
from catalog.store.search.lanes import Candidate, Lane, read_holders, read_lanes
from catalog.store.search.reading import Reading
from catalog.store.search.scope import Scope
from catalog.store.search.scoring import FIELD_WEIGHTS, match_name
from catalog.store.search.texts import SHELVES, Field, Kind, Shelf, Text

MAX_WORDS = 8
MAX_SEEDS = 100
# One text that holds all the words is the better match.
DISCOUNT = 0.85

_OWN_SHELVES = (*SHELVES[Kind.DATASET], *SHELVES[Kind.COLUMN])


class _Evidence(NamedTuple):
    match: Match
    # What the text does for each term; 0 where it lacks it.
    scores: list[float]


async def add_spread_hits(snapshot: Snapshot, reading: Reading, scope: Scope, hits: Hits) -> bool:
    """Returns whether a bound left some out."""
    scope = scope._replace(kinds=scope.kinds & {Kind.DATASET, Kind.COLUMN})
    if not scope.kinds or not 2 <= len(reading.terms) <= MAX_WORDS:
        return False
    words = [probes.every_word([term]) for term in reading.terms]
    dataset_ids, truncated = await _seeds(snapshot, reading, words, scope)
    anywhere = [probes.on_shelves(word, *_OWN_SHELVES, Shelf.LABEL_NAMES) for word in words]
    evidence: defaultdict[tuple[Kind, int, int], list[_Evidence]] = defaultdict(list)
    scored: dict[Text, list[float]] = {}
    for candidate, met in await read_holders(snapshot, dataset_ids, anywhere):
        if (scores := scored.get(candidate.text)) is None:
            scores = scored[candidate.text] = _scores(reading, candidate, met)
        for kind, field, weight in credits(candidate.kind, candidate.text.kind, candidate.text.field):
            match = Match(field, candidate.text.body)
            entity_id = candidate.id if kind == candidate.kind else candidate.holder_id
            evidence[kind, entity_id, candidate.holder_id].append(
                _Evidence(match, [s * weight for s in scores])
            )
    for (kind, entity_id, holder_id), found in evidence.items():
        if kind == Kind.COLUMN:
            found = _with_dataset(reading, found, evidence.get((Kind.DATASET, holder_id, holder_id), []))
        if kind in scope.kinds and found:
            _add(hits, kind, entity_id, holder_id, found)
    return truncated


async def _seeds(
    snapshot: Snapshot, reading: Reading, words: list[str], scope: Scope
) -> tuple[set[int], bool]:
    """Every answer has the rarest word, so the datasets that have it are all that need a look."""
    lanes = [Lane(probes.on_shelves(probes.leading_name(reading), Shelf.DATASET_NAMES))]
    for word in words:
        lanes.append(Lane(probes.on_shelves(word, *_OWN_SHELVES)))
        lanes.append(Lane(probes.on_shelves(word, Shelf.LABEL_NAMES), follows_labels=True))
    both = scope._replace(kinds=frozenset({Kind.DATASET, Kind.COLUMN}))
    named, *catches = await read_lanes(snapshot, lanes, both, limit=MAX_SEEDS, per_text=MAX_SEEDS)
    by_word = [
        (
            own.truncated or labelled.truncated,
            {each.holder_id for each in own.candidates + labelled.candidates},
        )
        for own, labelled in zip(catches[::2], catches[1::2], strict=True)
    ]
    truncated, rarest = min(by_word, key=lambda pair: (pair[0], len(pair[1])))
    # Where even that word is common, at least `dataset.column` is sure to be found.
    return rarest | {each.holder_id for each in named.candidates if truncated}, truncated


def _scores(reading: Reading, candidate: Candidate, met: list[bool]) -> list[float]:
    if candidate.text.field == Field.DESCRIPTION:
        return [float(is_met) for is_met in met]
    match = match_name(reading, candidate.text)
    return [quality * match.fit * is_met for quality, is_met in zip(match.qualities, met, strict=True)]


def _with_dataset(reading: Reading, own: list[_Evidence], of_dataset: list[_Evidence]) -> list[_Evidence]:
    """A column has its dataset's names too, unless they answer the query by themselves."""
    names = [each for each in of_dataset if each.match.field in (Field.NAME, Field.DISPLAY_NAME, Field.ALIAS)]
    # A label may outlast its column, so a label alone shows nothing.
    exists = any(each.match.field in (Field.NAME, Field.DESCRIPTION) for each in own)
    if not exists or any(all(each.scores) for each in names):
        return []
    found = own + [_Evidence(Match(Field.DATASET, each.match.text), each.scores) for each in names]
    if not any(any(each.scores) for each in names) or _asks_for_column(reading, own):
        return found
    # `customer orders` is after `orders`, more than after its `customer_id`.
    weight = FIELD_WEIGHTS[Field.COLUMN]
    return [_Evidence(match, [score * weight for score in scores]) for match, scores in found]


def _asks_for_column(reading: Reading, own: list[_Evidence]) -> bool:
    """With a dot, or by its whole name."""
    names = (Text(Kind.COLUMN, *each.match) for each in own if each.match.field == Field.NAME)
    return "." in reading.text or any(match_name(reading, name).coverage == 1 for name in names)


def _add(hits: Hits, kind: Kind, entity_id: int, holder_id: int, found: list[_Evidence]) -> None:
    best = [max((each.scores[term], each.match) for each in found) for term in range(len(found[0].scores))]
    matches = {match for _, match in best}
    if len(matches) > 1 and all(score for score, _ in best):
        for match in matches:
            hits.add(kind, entity_id, holder_id, match, DISCOUNT * fmean(score for score, _ in best))
