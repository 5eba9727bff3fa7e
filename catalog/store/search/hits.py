"""What a search finds."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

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

    @property
    def best_match(self) -> Match:
        return next(iter(self.matches)) if len(self.matches) == 1 else self.best_matches[0]


class Hits(dict[int, Hit]):
    def add(self, kind: Kind, entity_id: int, holder_id: int, match: Match, score: float) -> None:
        if (hit := self.get(entity_id)) is None:
            self[entity_id] = Hit(kind, entity_id, holder_id, {match: score}, score)
        elif score >= hit.matches.get(match, 0):
            hit.matches[match] = score
            hit.score = max(hit.score, score)


class Credit(NamedTuple):
    """What a text counts for, as what, and how much. A kind other than the entity's own means its dataset."""

    kind: Kind
    field: Field
    weight: float


@cache
def credits(kind: Kind, text_kind: Kind, text_field: Field) -> tuple[Credit, ...]:
    """For an entity of this kind that has such a text, or has a label that does."""
    weight = FIELD_WEIGHTS[text_field]
    found = []
    if text_kind == kind:
        found.append(Credit(kind, text_field, weight))
    elif text_field != Field.DESCRIPTION:
        field = Field(text_kind)
        found.append(Credit(kind, field, weight * FIELD_WEIGHTS[field]))
    if text_kind == Kind.COLUMN and text_field == Field.NAME:
        found.append(Credit(Kind.DATASET, Field.COLUMN, FIELD_WEIGHTS[Field.COLUMN]))
    return tuple(found)
