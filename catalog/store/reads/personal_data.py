"""The columns and datasets that are marked as personal, and the marks on them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from catalog.model.personal import MASKED_TAG, is_personal_tag
from catalog.model.statements import Status
from catalog.store.reads.filters import DATASETS, DatasetFilter, dataset_condition
from catalog.store.reads.pages import WINDOW, Listing, Order
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, among, holds

_BY_NAME = Order("personal data", {"a.sort_key": str, "a.holder_id": int, "a.column_name": str}, indexed=2)
_MARKED = holds("a", "$since")
# A tag outlasts its column. One on a column that no schema ever listed is taken at its word.
_SUBJECT_EXISTED = f"""(
    SELECT bool_or({holds("cs", "$since")}) FROM column_states cs WHERE cs.column_id = a.subject_id
) IS NOT FALSE"""
_UNDROPPED = f"""(SELECT true FROM dataset_states live
    WHERE live.dataset_id = {{}} AND live.status <> 'DROPPED' AND {holds("live", "$since")} LIMIT 1)"""


@dataclass(frozen=True)
class Scope:
    """What one report covers."""

    wanted: DatasetFilter
    at: datetime
    # None covers only the moment `at`, and counts all reads before it.
    since: datetime | None
    # The names of the tags that mark personal data, masked or not, by id.
    tags: dict[int, str]

    def is_masked(self, tag_id: int) -> bool:
        return self.tags[tag_id].lower() == MASKED_TAG

    def parameters(self) -> Parameters:
        return Parameters(at=self.at, since=self.since or self.at, tags=list(self.tags))

    def condition(self, parameters: Parameters) -> str:
        """On `DATASETS`. One that was dropped within the period counts."""
        if self.wanted.names_statuses or self.since is None:
            return dataset_condition(self.wanted, parameters, self.at)
        condition = dataset_condition(replace(self.wanted, statuses=list(Status)), parameters, self.at)
        return f"{condition} AND {_UNDROPPED.format('d.id')}"


class Mark(NamedTuple):
    """One tag on one subject, for one stretch of time."""

    subject_id: int
    tag_id: int
    value: str | None
    authority: int
    origin: str
    inherited_from: int | None
    valid_from: datetime
    # Null if it held at the report's time.
    valid_to: datetime | None
    # Whether the edge from `inherited_from` held then.
    is_fed: bool
    # Why the catalog put it there. Null for one that a source gave.
    reason: str | None


@dataclass(slots=True)
class Place:
    at: datetime
    scope: Scope
    dataset_id: int
    column_id: int | None
    # What was worked out from its marks, kept for its other fields.
    finding: Any = None

    @property
    def id(self) -> int:
        return self.dataset_id if self.column_id is None else self.column_id


async def personal_tags(snapshot: Snapshot) -> dict[int, str]:
    rows = await snapshot.fetch("SELECT id, name FROM labels WHERE kind = 'tag'")
    return {id_: name for id_, name in rows if is_personal_tag(name) or name.lower() == MASKED_TAG}


def places(scope: Scope) -> Listing[Place]:
    """Each tag's assignments are read from their index in order, and only as far as the page goes."""
    parameters = scope.parameters()
    source = f"""(
        SELECT DISTINCT found.*
        FROM unnest($tags::bigint[]) tag(id), unnest('{{dataset,column}}'::text[]) kind(name),
        LATERAL (
            SELECT DISTINCT ON (a.sort_key, a.holder_id, a.column_name) a.* FROM (
                SELECT a.sort_key, a.holder_id, nullif(a.subject_id, a.holder_id) AS column_id,
                    coalesce((SELECT name FROM columns WHERE id = a.subject_id), '') COLLATE "C"
                    AS column_name
                FROM assignments a
                WHERE a.label_id = tag.id AND a.subject_kind = kind.name AND {_MARKED} AND {_SUBJECT_EXISTED}
                AND (SELECT true FROM {DATASETS}
                     WHERE d.id = a.holder_id AND {scope.condition(parameters)} LIMIT 1)
            ) a WHERE true {WINDOW}
        ) found
    ) a WHERE true"""
    return Listing(
        "a.holder_id, a.column_id",
        source,
        _BY_NAME,
        lambda row, at: Place(at, scope, *row[:2]),
        scope.at,
        parameters,
    )


async def marks(snapshot: Snapshot, scope: Scope, ids: Collection[int]) -> dict[int, list[Mark]]:
    """Those ever on these subjects, and on all that they inherited from."""
    on_near = """FROM assignments a
        WHERE a.holder_id = coalesce((SELECT dataset_id FROM columns WHERE id = near.id), near.id)
          AND a.subject_id = near.id AND a.valid_from <= $at"""
    rows = await snapshot.fetch(
        f"""
        WITH RECURSIVE reached(id) AS (
            SELECT unnest($ids::bigint[])
            UNION SELECT a.inherited_from FROM reached near, LATERAL (SELECT * {on_near} OFFSET 0) a
            WHERE a.inherited_from IS NOT NULL AND a.label_id = ANY($tags)
        )
        SELECT a.subject_id, a.label_id, a.value, a.authority, a.origin, a.inherited_from, a.valid_from,
            CASE WHEN a.valid_to <= $at THEN a.valid_to END,
            (SELECT true FROM column_edges e WHERE e.target_id = a.subject_id
             AND e.source_id = a.inherited_from AND e.direct AND {holds("e")} LIMIT 1) IS NOT NULL,
            a.reason
        FROM reached near, LATERAL (SELECT * {on_near} OFFSET 0) a WHERE a.label_id = ANY($tags)
        """,
        ids=list(ids),
        **scope.parameters(),
    )
    found = defaultdict(list)
    for row in rows:
        found[row[0]].append(Mark(*row))
    return found


async def unmasked_subjects(snapshot: Snapshot, scope: Scope) -> tuple[Sequence[int], Sequence[int]]:
    """The datasets with unmasked personal data, and the marked columns or datasets, whatever the filter."""
    parameters = scope.parameters() | {"tags": [id_ for id_ in scope.tags if not scope.is_masked(id_)]}
    [row] = await snapshot.fetch(
        f"""SELECT array_agg(DISTINCT a.holder_id), array_agg(DISTINCT a.subject_id) FROM assignments a
        WHERE a.label_id = ANY($tags) AND a.subject_kind <> 'job' AND {_MARKED} AND {_SUBJECT_EXISTED}""",
        **parameters,
    )
    return row[0] or [], row[1] or []


async def sort_keys(snapshot: Snapshot, scope: Scope, ids: Collection[int]) -> dict[int, str]:
    """Of those among the datasets that the report covers."""
    parameters = scope.parameters()
    condition = f"{among('d.id', parameters.add(list(ids)))} AND {scope.condition(parameters)}"
    rows = await snapshot.fetch(f"SELECT d.id, d.sort_key FROM {DATASETS} WHERE {condition}", **parameters)
    return {row[0]: row[1] for row in rows}


async def count_without_columns(snapshot: Snapshot, scope: Scope) -> int:
    parameters = scope.parameters()
    [row] = await snapshot.fetch(
        f"""SELECT count(*) FROM {DATASETS} WHERE {scope.condition(parameters)} AND (
            SELECT true FROM column_states cs WHERE cs.dataset_id = d.id AND {holds("cs", "$since")} LIMIT 1
        ) IS NULL""",
        **parameters,
    )
    return int(row[0])
