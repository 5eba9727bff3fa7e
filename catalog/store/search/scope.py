"""What a search may find, as the SQL that leads from texts to their entities."""

from collections.abc import Collection
from typing import NamedTuple

from catalog.store.reads.filters import DATASETS, DatasetFilter, dataset_condition, passes
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, among, unseen
from catalog.store.search.texts import Kind

# A common word may have millions of entries before the first that passes a narrow filter. So the datasets
# that pass are listed first. With very few, their own texts are read instead of the index.
MOST_LISTED = 10_000
MOST_CHOSEN = 1_000

_TEXT = "id, kind, field, body, key"
_CHOSEN = f"""WITH chosen_texts AS MATERIALIZED (
        SELECT t.*, held.entity_ids, held.holder_ids FROM (
            SELECT text_id, array_agg(entity_id) AS entity_ids, array_agg(holder_id) AS holder_ids FROM (
                SELECT * FROM search_entries WHERE holder_id = ANY({unseen("$listed")})
                ORDER BY text_id, holder_id, entity_id
            ) entries GROUP BY text_id ORDER BY text_id
        ) held, LATERAL (SELECT * FROM search_texts WHERE id = held.text_id OFFSET 0) t
    ), chosen_assignments AS MATERIALIZED (
        SELECT * FROM assignments WHERE holder_id = ANY({unseen("$listed")}) ORDER BY holder_id, digest
    )"""
# Without its OFFSET 0, Postgres may scan the table in the hope of an early match.
_ENTRIES = "(SELECT entity_id, holder_id FROM search_entries WHERE text_id = t.id OFFSET 0)"
_OWN = f"SELECT t.kind, held.* FROM {_ENTRIES} held"
_OWN_OF_CHOSEN = "SELECT t.kind, held.* FROM unnest(t.entity_ids, t.holder_ids) held"
_LABELLED = f"""
    SELECT a.subject_kind, a.subject_id, a.holder_id
    FROM {_ENTRIES} label, LATERAL (
        SELECT * FROM {{}} WHERE label_id = label.entity_id AND valid_to IS NULL OFFSET 0
    ) a
    WHERE a.subject_kind = ANY({unseen("$kinds", "text")}) AND (
        a.subject_kind <> 'column'
        OR (SELECT true FROM column_states WHERE column_id = a.subject_id AND valid_to IS NULL LIMIT 1)
    )"""
# Only present datasets are indexed, so with no filter this one small index decides.
_NOT_DROPPED = """(
    SELECT true FROM dataset_states
    WHERE dataset_id = e.holder_id AND status = 'DROPPED' AND valid_to IS NULL LIMIT 1
) IS NULL"""


class Scope(NamedTuple):
    """Where its methods take `follows_labels`, that is SQL for whether the texts are those of labels."""

    kinds: frozenset[Kind]
    datasets: DatasetFilter
    # All that pass the filter, unless they are many.
    listed: list[int] | None = None

    @property
    def is_chosen(self) -> bool:
        return self.listed is not None and len(self.listed) <= MOST_CHOSEN

    @property
    def kinds_read(self) -> frozenset[Kind]:
        """A dataset is also found by its columns."""
        return self.kinds | {Kind.COLUMN} if Kind.DATASET in self.kinds else self.kinds

    @property
    def prelude(self) -> str:
        """Starts a statement that uses `texts` and `entities`."""
        return _CHOSEN if self.is_chosen else ""

    def texts(self, condition: str, follows_labels: str = "false") -> str:
        if not self.is_chosen:
            return f"SELECT {_TEXT} FROM search_texts WHERE {condition}"
        return f"""
            SELECT {_TEXT}, entity_ids, holder_ids FROM chosen_texts
            WHERE NOT {follows_labels} AND ({condition})
            UNION ALL
            SELECT {_TEXT}, NULL, NULL FROM search_texts WHERE {follows_labels} AND ({condition})"""

    def entities(self, parameters: Parameters, per_text: int, follows_labels: str = "false") -> str:
        """Those of the text `t` that pass the filter, and one more than a text may have."""
        parameters.update(kinds=list(self.kinds), kinds_read=list(self.kinds_read), listed=self.listed)
        own, assignments = (_OWN_OF_CHOSEN, "chosen_assignments") if self.is_chosen else (_OWN, "assignments")
        if self.listed is not None:
            is_wanted = among("e.holder_id", unseen("$listed"))
        elif self.datasets.is_empty:
            is_wanted = _NOT_DROPPED
        else:
            is_wanted = passes("e.holder_id", dataset_condition(self.datasets, parameters))
        return f"""LATERAL (
            SELECT * FROM (
                {own} WHERE NOT {follows_labels}
                UNION ALL {_LABELLED.format(assignments)} AND {follows_labels}
            ) e (kind, entity_id, holder_id)
            WHERE e.kind = ANY({unseen("$kinds_read", "text")})
              AND (e.kind NOT IN ('dataset', 'column') OR {is_wanted})
            LIMIT {per_text + 1:d}
        ) e"""


async def scope_of(snapshot: Snapshot, kinds: Collection[Kind], datasets: DatasetFilter) -> Scope:
    """Only datasets and their columns can pass a filter."""
    if datasets.is_empty:
        return Scope(frozenset(kinds), datasets)
    parameters = Parameters(most=MOST_LISTED + 1)
    condition = dataset_condition(datasets, parameters)
    [[ids]] = await snapshot.fetch(
        f"SELECT ARRAY(SELECT d.id FROM {DATASETS} WHERE {condition} LIMIT (SELECT $most::bigint))",
        **parameters,
    )
    listed = ids if len(ids) <= MOST_LISTED else None
    return Scope(frozenset(kinds) & {Kind.DATASET, Kind.COLUMN}, datasets, listed)
