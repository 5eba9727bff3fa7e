"""How the hits of a search divide by kind, place, status and label."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from catalog.store.reads.snapshot import Snapshot
from catalog.store.search.hits import Hit
from catalog.store.search.texts import Kind


class Count(NamedTuple):
    value: str
    hits: int


def most_first(counts: Counter[str]) -> list[Count]:
    return sorted((Count(*item) for item in counts.items()), key=lambda each: (-each.hits, each.value))


async def dataset_facets(snapshot: Snapshot, hits: Sequence[Hit]) -> dict[str, list[Count]]:
    """By the filter that would keep them. A column counts under its dataset's values, as it is filtered."""
    weights = Counter(hit.holder_id for hit in hits if hit.kind in (Kind.DATASET, Kind.COLUMN))
    rows = await snapshot.fetch(
        """
        SELECT facet.*, holder.id FROM unnest($ids::bigint[]) holder (id), LATERAL (
            SELECT own.* FROM datasets d JOIN dataset_states s ON s.dataset_id = d.id AND s.valid_to IS NULL,
            LATERAL (
                VALUES ('namespace', d.namespace COLLATE "default"), ('platform', d.platform),
                       ('dataset_kind', s.kind), ('status', s.status)
            ) own
            WHERE d.id = holder.id
            UNION
            SELECT a.label_kind, coalesce(
                (SELECT name FROM label_states WHERE label_id = a.label_id AND valid_to IS NULL),
                (SELECT name FROM labels WHERE id = a.label_id) COLLATE "default"
            )
            FROM assignments a
            WHERE a.holder_id = holder.id AND a.subject_id = holder.id AND a.valid_to IS NULL
        ) facet (name, value)
        WHERE facet.value IS NOT NULL
        """,
        ids=list(weights),
    )
    counts: dict[str, Counter[str]] = {}
    for name, value, holder_id in rows:
        counts.setdefault(name, Counter())[value] += weights[holder_id]
    return {name: most_first(values) for name, values in counts.items()}
