"""Puts hits in order: by how well they match, then by kind, status and use."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from catalog.model.names import sort_key
from catalog.model.times import PRESENT
from catalog.store.reads.labels import load_labels
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search.hits import Hit, Match
from catalog.store.search.scoring import proper_name
from catalog.store.search.texts import LABEL_KINDS, Field, Kind, Text

# Past this many direct consumers, more make no difference.
MAX_USES = 50
# After this many hits by one name, the rest make way for other names.
REPEATS_OF_A_COLUMN = 3
REPEATS_OF_A_NAME = 20
REPEAT_DISCOUNT = 0.4

_KIND_ORDER = {kind: place for place, kind in enumerate(Kind)}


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
    kind: Kind
    id: int
    holder_id: int
    matches: list[Match]
    position: Position

    @property
    def score(self) -> float:
        return -self.position.negative_score


_Standing = tuple[int, int, str]


async def rank(snapshot: Snapshot, hits: Collection[Hit]) -> list[RankedHit]:
    standings = await _standings(snapshot, hits)
    ranked = [
        RankedHit(
            hit.kind,
            hit.id,
            hit.holder_id,
            hit.best_matches,
            Position(-round(hit.score, 3), _KIND_ORDER[hit.kind], *standings[hit.holder_id], hit.id),
        )
        for hit in hits
        if hit.holder_id in standings
    ]
    _discount_repeats(sorted(ranked, key=lambda hit: hit.position))
    return sorted(ranked, key=lambda hit: hit.position)


async def _standings(snapshot: Snapshot, hits: Collection[Hit]) -> dict[int, _Standing]:
    """A column stands where its dataset does. A label that nothing declares or uses has no standing."""
    rows = await snapshot.fetch(
        f"""
        SELECT holder.id, standing.* FROM unnest($ids::bigint[]) holder (id), LATERAL (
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
    labels = await load_labels(snapshot, [hit.id for hit in hits if hit.kind in LABEL_KINDS], PRESENT)
    standings: dict[int, _Standing] = {row[0]: (row[1], row[2], row[3]) for row in rows}
    return standings | {label.id: (0, 0, sort_key(label.name)) for label in labels.values()}


def _discount_repeats(ordered: list[RankedHit]) -> None:
    seen: Counter[tuple[Kind, Field, str]] = Counter()
    for hit in ordered:
        field, text = hit.matches[0]
        if field not in (Field.NAME, Field.COLUMN):
            continue
        by_column = hit.kind == Kind.COLUMN or field == Field.COLUMN
        name = hit.kind, field, proper_name(Text(hit.kind, Field.NAME, text))
        seen[name] += 1
        if seen[name] > (REPEATS_OF_A_COLUMN if by_column else REPEATS_OF_A_NAME):
            hit.position = hit.position._replace(negative_score=-round(hit.score * REPEAT_DISCOUNT, 3))
