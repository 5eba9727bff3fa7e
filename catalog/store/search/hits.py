"""What a search finds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from catalog.store.search.lanes import Candidate
from catalog.store.search.scoring import FIELD_WEIGHTS
from catalog.store.search.texts import Field, Kind


class Match(NamedTuple):
    field: Field
    text: str


@dataclass(slots=True)
class Hit:
    kind: Kind
    id: int
    # The entity itself; for a column, its dataset.
    holder_id: int
    # The score of each text that matched.
    matches: dict[Match, float]
    # The best of those.
    score: float

    @property
    def best_matches(self) -> list[Match]:
        return sorted(self.matches, key=lambda match: (-self.matches[match], match))


class Hits(dict[int, Hit]):
    def add(self, kind: Kind, entity_id: int, holder_id: int, match: Match, score: float) -> None:
        if (hit := self.get(entity_id)) is None:
            self[entity_id] = Hit(kind, entity_id, holder_id, {match: score}, score)
        elif score >= hit.matches.get(match, 0):
            hit.matches[match] = score
            hit.score = max(hit.score, score)


class Credit(NamedTuple):
    """An entity that a text counts for, and for how much."""

    kind: Kind
    id: int
    match: Match
    weight: float


def credits(candidate: Candidate) -> Iterator[Credit]:
    text = candidate.text
    weight = FIELD_WEIGHTS[text.field]
    if text.kind == candidate.kind:
        yield Credit(candidate.kind, candidate.id, Match(text.field, text.body), weight)
    elif text.field != Field.DESCRIPTION:
        field = Field(text.kind)
        yield Credit(candidate.kind, candidate.id, Match(field, text.body), weight * FIELD_WEIGHTS[field])
    if text.kind == Kind.COLUMN and text.field == Field.NAME:
        yield Credit(
            Kind.DATASET, candidate.holder_id, Match(Field.COLUMN, text.body), FIELD_WEIGHTS[Field.COLUMN]
        )
