"""The order of what is affected: how certain, then how much people see and use it, then how near."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from catalog.insight.impact.hits import Hit
from catalog.model.statements import DatasetKind
from catalog.store.reads.consumers import Outline

_SEEN = (DatasetKind.DASHBOARD, DatasetKind.REPORT)
_USED = (DatasetKind.ML_MODEL, DatasetKind.METRIC, DatasetKind.SEMANTIC_MODEL, DatasetKind.FEATURE_SET)
_AUDIENCES: dict[str, int] = dict.fromkeys(_SEEN, 0) | dict.fromkeys(_USED, 2)
_BACKSTAGE = 4


class Rank(NamedTuple):
    certainty: int
    audience: int
    distance: int
    sort_key: str
    id: int


RANK_TYPES = (int, int, int, str, int)


@dataclass(slots=True)
class Affected:
    """A dataset, job or column."""

    at: datetime
    id: int
    distance: int
    hit: Hit


def dataset_rank(id_: int, outline: Outline, certainty: int, distance: int) -> Rank:
    audience = _AUDIENCES.get(outline.kind, _BACKSTAGE) + (not outline.is_queried)
    return Rank(certainty, audience, distance, outline.sort_key, id_)


def start_of(ranks: Sequence[tuple[Any, ...]], after: tuple[Any, ...] | None) -> int:
    return 0 if after is None else bisect_right(ranks, after)
