"""The columns and datasets that are marked as personal, and the marks on them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from catalog.model.personal import MASKED_TAG, is_personal_tag
from catalog.model.statements import Status
from catalog.model.times import BEGINNING
from catalog.store.reads.filters import DATASETS, DatasetFilter, dataset_condition
from catalog.store.reads.pages import Listing, Order
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, among, holds
from catalog.store.reads.traversal import Route

# A filter that leaves more datasets than this to look at saves too little.
MOST_NARROWED = 50_000

_BY_NAME = Order("personal data gaps", {"d.sort_key": str, "d.id": int})
_NO_COLUMNS = f"""(
    SELECT true FROM column_states cs WHERE cs.dataset_id = d.id AND {holds("cs", "$since")} LIMIT 1
) IS NULL"""
_UNTRACED = "s.lineage_status IN ('UNKNOWN', 'PARTIAL')"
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
    # With a start: it and the datasets downstream. If it is a column, also the places that it leads to.
    datasets: list[int] | None = None
    subjects: list[int] | None = None

    def is_masked(self, tag_id: int) -> bool:
        return self.tags[tag_id].lower() == MASKED_TAG

    def parameters(self) -> Parameters:
        return Parameters(at=self.at, since=self.since or self.at, tags=list(self.tags))

    def reaches(self, dataset_id: str, parameters: Parameters) -> str:
        return "true" if self.datasets is None else among(dataset_id, parameters.add(self.datasets))

    def condition(self, parameters: Parameters) -> str:
        """On `DATASETS`. One that was dropped within the period counts."""
        reached = self.reaches("d.id", parameters)
        if self.wanted.names_statuses or self.since is None:
            return f"{reached} AND {dataset_condition(self.wanted, parameters, self.at)}"
        condition = dataset_condition(replace(self.wanted, statuses=list(Status)), parameters, self.at)
        return f"{reached} AND {condition} AND (s.status <> 'DROPPED' OR {_UNDROPPED.format('d.id')})"


@dataclass(slots=True)
class Gap:
    at: datetime
    dataset_id: int
    columns_unknown: bool
    sources_unknown: bool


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
    rows = await snapshot.fetch("SELECT id, name FROM labels WHERE kind = 'tag' ORDER BY id")
    return {id_: name for id_, name in rows if is_personal_tag(name) or name.lower() == MASKED_TAG}


def gaps(scope: Scope) -> Listing[Gap]:
    parameters = scope.parameters()
    return Listing(
        f"d.id, {_NO_COLUMNS}, {_UNTRACED}",
        f"{DATASETS} WHERE {scope.condition(parameters)} AND ({_UNTRACED} OR {_NO_COLUMNS})",
        _BY_NAME,
        lambda row, at: Gap(at, *row[:3]),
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


async def sort_keys(snapshot: Snapshot, scope: Scope, ids: Collection[int]) -> dict[int, str]:
    """Of those among the datasets that the report covers."""
    parameters = scope.parameters()
    condition = f"{among('d.id', parameters.add(list(ids)))} AND {scope.condition(parameters)}"
    rows = await snapshot.fetch(f"SELECT d.id, d.sort_key FROM {DATASETS} WHERE {condition}", **parameters)
    return {row[0]: row[1] for row in rows}


async def covered_and_upstream(snapshot: Snapshot, scope: Scope) -> list[int] | None:
    """The datasets that pass the filter, and all that ever fed them. None stands for the whole catalog."""
    if scope.wanted.is_empty:
        return None
    parameters = scope.parameters()
    [[covered]] = await snapshot.fetch(
        f"SELECT ARRAY(SELECT d.id FROM {DATASETS} WHERE {scope.condition(parameters)} LIMIT $most)",
        most=MOST_NARROWED + 1,
        **parameters,
    )
    if len(covered) > MOST_NARROWED:
        return None
    ever = Route(columns=False, upstream=True, at=scope.at, since=BEGINNING)
    [[ids]] = await snapshot.fetch(
        f"SELECT ARRAY({ever.closure('SELECT unnest($covered::bigint[])')} LIMIT $most)",
        covered=covered,
        most=MOST_NARROWED + 1,
        at=ever.at,
        since=ever.since,
    )
    return list(ids) if len(ids) <= MOST_NARROWED else None


async def count_without_columns(snapshot: Snapshot, scope: Scope) -> int:
    parameters = scope.parameters()
    [row] = await snapshot.fetch(
        f"SELECT count(*) FROM {DATASETS} WHERE {scope.condition(parameters)} AND {_NO_COLUMNS}",
        **parameters,
    )
    return int(row[0])
