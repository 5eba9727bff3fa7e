"""Puts hits in order: by how well they match, then by kind, status and use."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from catalog.model.names import sort_key
from catalog.store.reads.labels import LabelRecord
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import unseen
from catalog.store.search.hits import Hit
from catalog.store.search.scoring import proper_name
from catalog.store.search.texts import LABEL_KINDS, Field, Kind, Text

# Past this many direct consumers, more make no difference.
MAX_USES = 50
# After this many hits by one name, the rest make way for other names.
REPEATS_OF_A_COLUMN = 3
REPEATS_OF_A_NAME = 20
REPEAT_DISCOUNT = 0.4

_KIND_ORDER = {kind: place for place, kind in enumerate(Kind)}
_NAMING_FIELDS = frozenset({Field.NAME, Field.COLUMN})
_POSITION = attrgetter("position")


class Position(NamedTuple):
    """Ascending."""

    negative_score: float
    kind: int
    status: int
    negative_uses: int
    name: str
    id: int


@dataclass(slots=True)
class RankedHit:
    hit: Hit
    position: Position

    @property
    def score(self) -> float:
        return -self.position.negative_score


_Standing = tuple[int, int, str]


def contenders(hits: Collection[Hit], count: int) -> tuple[list[Hit], bool]:
    """The best matches, and whether they are enough to fill `count` places that no worse one can take."""
    chosen: list[Hit] = []
    repeats, undiscounted = _Repeats(), 0
    for _, equals in groupby(sorted(hits, key=attrgetter("score"), reverse=True), key=_negative_score):
        if undiscounted >= count:
            break
        for hit in equals:
            chosen.append(hit)
            undiscounted += not repeats.is_one_too_many(hit)
    return chosen, undiscounted >= count


async def rank(
    snapshot: Snapshot, hits: Collection[Hit], labels: Mapping[int, LabelRecord]
) -> list[RankedHit]:
    standings = await _standings(snapshot, hits)
    standings |= {label.id: (0, 0, sort_key(label.name)) for label in labels.values()}
    ranked = [
        RankedHit(
            hit,
            Position(_negative_score(hit), _KIND_ORDER[hit.kind], *standings[hit.holder_id], hit.id),
        )
        for hit in hits
    ]
    repeats = _Repeats()
    for each in sorted(ranked, key=_POSITION):
        if repeats.is_one_too_many(each.hit):
            each.position = each.position._replace(negative_score=-round(each.score * REPEAT_DISCOUNT, 3))
    return sorted(ranked, key=_POSITION)


def _negative_score(hit: Hit) -> float:
    return -round(hit.score, 3)


async def _standings(snapshot: Snapshot, hits: Collection[Hit]) -> dict[int, _Standing]:
    """A column stands where its dataset does."""
    rows = await snapshot.fetch(
        f"""
        SELECT holder.id, standing.* FROM unnest({unseen("$ids")}) holder (id), LATERAL (
            SELECT array_position('{{ACTIVE,DEPRECATED,DROPPED}}', s.status), -(
                SELECT count(*) FROM (
                    SELECT FROM edges WHERE source_id = holder.id AND valid_to IS NULL LIMIT {MAX_USES}
                ) uses
            ), d.sort_key
            FROM datasets d JOIN dataset_states s ON s.dataset_id = d.id AND s.valid_to IS NULL
            WHERE d.id = holder.id
            UNION ALL
            SELECT 0, 0, sort_key FROM jobs WHERE id = holder.id
            LIMIT 1
        ) standing
        """,
        ids=list({hit.holder_id for hit in hits if hit.kind not in LABEL_KINDS}),
    )
    return {row[0]: (row[1], row[2], row[3]) for row in rows}


class _Repeats(Counter[tuple[Kind, Field, str]]):
    def is_one_too_many(self, hit: Hit) -> bool:
        """Counts a hit under the name that it was found by."""
        kind, best = hit.kind, hit.best_match
        if best.field == Field.COLUMN and len(hit.matches) > 1:
            # A dataset whose own name did its part is no repeat of the others that have the column.
            own = (match for match, score in hit.matches.items() if score == hit.score)
            best = next((match for match in own if match.field == Field.NAME), best)
        if best.field not in _NAMING_FIELDS:
            return False
        by_column = kind == Kind.COLUMN or best.field == Field.COLUMN
        name = kind, best.field, proper_name(Text(kind, Field.NAME, best.text))
        self[name] += 1
        return self[name] > (REPEATS_OF_A_COLUMN if by_column else REPEATS_OF_A_NAME)
