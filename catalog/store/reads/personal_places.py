"""The list of places that are marked as personal: a page by probes, and the whole by joins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.filters import DATASETS, passes
from catalog.store.reads.pages import Entry, Page
from catalog.store.reads.personal_data import Place, Scope
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, among, holds

_NAME = "personal data"
# A tag outlasts its column. One on a column that no schema ever listed is taken at its word.
_EXISTED = f"""(
    SELECT bool_or({holds("cs", "$since")}) FROM column_states cs WHERE cs.column_id = {{}}
) IS NOT FALSE"""
# With ties, so that a dataset's marks come together. The index gives this order with no sort.
_NEXT = "ORDER BY a.sort_key, a.holder_id FETCH FIRST ($most::bigint) ROWS WITH TIES"
# Marks are tested against a filter one by one for this many datasets. Past those, it is worked out whole.
NEAR = 5_000
_BEFORE_ALL = ("", -(2**63), "")

_Reach = Callable[[Scope, Parameters], str]


def _marked(scope: Scope, parameters: Parameters) -> str:
    held = holds("a", "$since")
    if scope.subjects is None:
        return held
    return f"{held} AND {among('a.subject_id', parameters.add(scope.subjects))}"


def _anywhere(scope: Scope, parameters: Parameters) -> str:
    return "true"


def _near(scope: Scope, parameters: Parameters) -> str:
    return f"""a.sort_key <= (SELECT max(sort_key) FROM (
        SELECT sort_key FROM datasets WHERE sort_key >= $key ORDER BY sort_key LIMIT {NEAR:d}
    ) near)"""


def _far(scope: Scope, parameters: Parameters) -> str:
    return among("a.holder_id", f"ARRAY(SELECT d.id FROM {DATASETS} WHERE {scope.condition(parameters)})")


def _all_marked(scope: Scope, parameters: Parameters) -> str:
    """Few columns are gone, so they are found in one pass, and the others need no probe."""
    return f"""
        SELECT a.holder_id, a.subject_id FROM (
            SELECT DISTINCT a.subject_id, a.holder_id FROM assignments a
            WHERE a.label_id = ANY($tags) AND a.subject_kind <> 'job' AND {_marked(scope, parameters)}
        ) a LEFT JOIN (
            SELECT DISTINCT cs.column_id FROM column_states cs WHERE NOT ({holds("cs", "$since")})
        ) changed ON changed.column_id = a.subject_id
        WHERE changed.column_id IS NULL OR {_EXISTED.format("changed.column_id")}"""


@dataclass(frozen=True)
class Places:
    scope: Scope

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _NAME, (str, int, str))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[Place]]:
        found: dict[tuple[Any, ...], Place] = {}
        start, beyond = after or _BEFORE_ALL, ">="
        # A place may have several marks, so a page's worth of them may not fill a page.
        while len(found) <= first:
            for reach in (_anywhere,) if self.scope.wanted.is_empty else (_near, _far):
                rows = await self._next_marks(snapshot, start, beyond, first + first // 4 + 1, reach)
                if len(rows) > first:
                    break
            for key, dataset_id, name, column_id in rows:
                if after is None or (key, dataset_id, name) > after:
                    found[key, dataset_id, name] = Place(self.scope.at, self.scope, dataset_id, column_id)
            if len(rows) <= first:
                break
            start, beyond = max(tuple(row[:2]) for row in rows), ">"
        entries = [Entry(found[key], (_NAME, *key)) for key in sorted(found)[:first]]
        return [Page(entries, len(found) > first, after is not None)]

    async def _next_marks(
        self, snapshot: Snapshot, start: tuple[Any, ...], beyond: str, most: int, reach: _Reach
    ) -> Sequence[Any]:
        parameters, existed = self.scope.parameters(), _EXISTED.format("a.subject_id")
        sql = f"""
            SELECT a.sort_key, a.holder_id, coalesce((SELECT name FROM columns WHERE id = a.subject_id), ''),
                nullif(a.subject_id, a.holder_id)
            FROM (
                SELECT a.* FROM unnest($tags::bigint[]) tag(id),
                    unnest('{{dataset,column}}'::text[]) kind(name),
                LATERAL (
                    SELECT a.sort_key, a.holder_id, a.subject_id FROM assignments a
                    WHERE a.label_id = tag.id AND a.subject_kind = kind.name
                    AND (a.sort_key, a.holder_id) {beyond} ($key::text, $id::bigint)
                    AND {_marked(self.scope, parameters)} AND {reach(self.scope, parameters)}
                    AND {passes("a.holder_id", f"{self.scope.condition(parameters)} AND {existed}")}
                    {_NEXT}
                ) a {_NEXT}
            ) a"""
        return await snapshot.fetch(sql, key=start[0], id=start[1], most=most, **parameters)

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        parameters = self.scope.parameters()
        sql = f"""SELECT count(*) FROM ({_all_marked(self.scope, parameters)}) a
            WHERE a.holder_id IN (SELECT d.id FROM {DATASETS} WHERE {self.scope.condition(parameters)})"""
        [row] = await snapshot.fetch(sql, **parameters)
        return [row[0]]


def _marked_within(scope: Scope, parameters: Parameters, within: Sequence[int]) -> str:
    return f"""
        SELECT a.* FROM unnest({parameters.add(within)}::bigint[]) holder (id), LATERAL (
            SELECT DISTINCT a.holder_id, a.subject_id FROM assignments a
            WHERE a.holder_id = holder.id AND a.label_id + 0 = ANY($tags) AND {_marked(scope, parameters)}
        ) a WHERE {_EXISTED.format("a.subject_id")}"""


async def unmasked_subjects(
    snapshot: Snapshot, scope: Scope, within: Sequence[int] | None
) -> tuple[Sequence[int], Sequence[int]]:
    """The datasets with unmasked personal data, and the marked columns or datasets, whatever the filter."""
    parameters = scope.parameters()
    parameters["tags"] = [id_ for id_ in scope.tags if not scope.is_masked(id_)]
    marked = _all_marked(scope, parameters) if within is None else _marked_within(scope, parameters, within)
    sql = f"""SELECT array_agg(DISTINCT a.holder_id), array_agg(a.subject_id)
        FROM ({marked}) a WHERE {scope.reaches("a.holder_id", parameters)}"""
    [row] = await snapshot.fetch(sql, **parameters)
    return row[0] or [], row[1] or []
