"""The way by which an inherited label came."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from catalog.model.fold.flow.shown import nearest_first
from catalog.model.fold.flow.spread import DISGUISED
from catalog.model.fold.rows import Holding
from catalog.model.times import PRESENT
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.labels import Assignment
from catalog.store.reads.snapshot import Snapshot

_UPSTREAM = f"""
    WITH RECURSIVE reached (id) AS (
        SELECT unnest($ids::bigint[])
        UNION
        SELECT h.source_id FROM reached, LATERAL (
            SELECT source_id FROM holdings
            WHERE column_id = reached.id AND source_id IS NOT NULL AND label_id <> {DISGUISED} OFFSET 0
        ) h
    )
    SELECT h.* FROM reached, LATERAL (
        SELECT {", ".join(Holding._fields)} FROM holdings
        WHERE column_id = reached.id AND label_id <> {DISGUISED} OFFSET 0
    ) h
"""


async def paths(snapshot: Snapshot, assignments: Sequence[Assignment]) -> list[list[ColumnRecord]]:
    inherited = {each.subject_id for each in assignments if each.source_id is not None}
    if not inherited:
        return [[] for _ in assignments]
    holdings = defaultdict(list)
    for row in await snapshot.fetch(_UPSTREAM, ids=list(inherited)):
        holdings[row["column_id"]].append(Holding(*row))
    found = [_path(each, holdings) if each.source_id is not None else [] for each in assignments]
    columns = await load_columns(snapshot, set().union(*found), assignments[0].at)
    return [[columns[column_id] for column_id in path if column_id in columns] for path in found]


def _path(assignment: Assignment, holdings: Mapping[int, Sequence[Holding]]) -> list[int]:
    wanted = (assignment.label.id, assignment.value or "", assignment.source_id)
    here = holdings.get(assignment.subject_id, ())
    candidates = [each for each in here if (each.label_id, each.value, each.source_id) == wanted]
    path = []
    while candidates:
        step = min(candidates, key=lambda each: _fit(each, assignment.at))
        path.append(step.column_id)
        candidates = [
            each
            for each in (holdings.get(step.source_id, ()) if step.source_id is not None else ())
            if (each.origin_id, each.value) == (step.origin_id, step.value) and each.distance < step.distance
        ]
        # Where there is none of the same label, this is the step that masks.
        candidates = [each for each in candidates if each.label_id == step.label_id] or candidates
    return path[::-1]


def _fit(holding: Holding, at: datetime) -> tuple[object, ...]:
    """A column on the way may no longer hold the data that it passed on."""
    is_labelled = holding.labelled_from <= at and (at < holding.labelled_to or holding.labelled_to == PRESENT)
    is_held = holding.held_from <= at and (at < holding.held_to or holding.held_to == PRESENT)
    return not is_labelled, not is_held, nearest_first(holding), holding.origin_id
