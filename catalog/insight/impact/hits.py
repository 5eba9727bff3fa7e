"""A change, and the ways in which it can hit something."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple, TypeVar

from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.consumers import Link
from catalog.store.reads.datasets import DatasetRecord

K = TypeVar("K")


class ChangeKind(StrEnum):
    DROP = "DROP"
    RENAME = "RENAME"
    RETYPE = "RETYPE"


class Change(NamedTuple):
    subject: DatasetRecord | ColumnRecord
    kind: ChangeKind

    @property
    def dataset_id(self) -> int:
        return self.subject.dataset_id if isinstance(self.subject, ColumnRecord) else self.subject.id

    @property
    def is_table_level(self) -> bool:
        """Whether it breaks every reader of the dataset, whichever columns that reads."""
        return isinstance(self.subject, DatasetRecord) and self.kind is not ChangeKind.RETYPE


class Effect(IntEnum):
    """The strongest first."""

    BREAKS = 0
    TYPE = 1
    VALUES = 2
    ROWS = 3
    STALE = 4
    POSSIBLE = 5

    @property
    def certainty(self) -> int:
        """0 for what breaks, 1 for what is surely affected, 2 for what may be."""
        return (self > Effect.BREAKS) + (self is Effect.POSSIBLE)


@dataclass(slots=True, eq=False)
class Hit:
    """An effect, and the way back to the change. Paths share their beginnings, so each takes one of these."""

    effect: Effect
    distance: int = 0
    link: Link | None = None
    before: "Hit | None" = None

    def then(self, effect: Effect, link: Link | None = None) -> "Hit":
        return Hit(effect, self.distance + 1, link, self)

    def weakened(self, effect: Effect) -> "Hit":
        return Hit(effect, self.distance, self.link, self.before)

    def path(self) -> list[Link]:
        links = []
        hit: Hit | None = self
        while hit:
            if hit.link:
                links.append(hit.link)
            hit = hit.before
        return links[::-1]


def strength(hit: Hit) -> tuple[int, int]:
    return hit.effect, hit.distance


def keep_best(hits: dict[K, Hit], key: K, hit: Hit) -> bool:
    """Keep the stronger, then the nearer, and say whether that is the new one."""
    held = hits.get(key)
    if held is None or (hit.effect, hit.distance) < (held.effect, held.distance):
        hits[key] = hit
        return True
    return False
