"""Datasets that are likely to be one table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from catalog.model import twins
from catalog.model.names import INDEXED_LENGTH, DatasetName
from catalog.model.namespaces import DEFAULT_NAMESPACE
from catalog.model.times import PRESENT
from catalog.model.twins import Reason
from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.pages import Entry, Page
from catalog.store.reads.snapshot import Snapshot

# A name that fits more datasets than this is a common one, and says nothing about any of them.
MOST_FITS = 5
# So is one that more names than this end in, wherever they live.
MOST_ALIKE = 100
_VETTED_AT_ONCE = 2000
_LIST = "suggestedMerges"

_IS_LIVE = "s.valid_to IS NULL AND s.status <> 'DROPPED'"
_LIVE = f"(SELECT true FROM dataset_states s WHERE s.dataset_id = {{}}.dataset_id AND {_IS_LIVE} LIMIT 1)"
_PAIR = """a.dataset_id, a.namespace, a.name,
    b.dataset_id AS other_id, b.namespace AS other_namespace, b.name AS other_name"""
# Tails are names backwards, so the names that end in one are a range of the index: "/" follows ".".
# Only a name with no host, or with under three parts, is taken to lack something.
_SHORTENED = f"""
    SELECT * FROM (
        SELECT {_PAIR}, count(*) OVER (PARTITION BY a.id) AS fits
        FROM dataset_names a, LATERAL (
            SELECT *, count(*) OVER () AS alike FROM (
                SELECT * FROM dataset_names
                WHERE tail >= a.tail AND tail < a.tail || '/' AND (tail = a.tail OR tail > a.tail || '.')
                ORDER BY tail LIMIT {MOST_ALIKE + 1}
            ) ending
        ) b
        WHERE (a.namespace NOT LIKE '%://%' OR a.name NOT LIKE '%.%.%') AND a.namespace NOT LIKE 'id:%'
          AND length(a.tail) < {INDEXED_LENGTH} AND b.alike <= {MOST_ALIKE}
          AND a.namespace IN (b.namespace, split_part(b.namespace, ':', 1), '{DEFAULT_NAMESPACE}')
          AND b.namespace NOT LIKE 'id:%' AND (a.namespace, a.tail) <> (b.namespace, b.tail)
          AND CASE WHEN a.dataset_id <> b.dataset_id THEN {_LIVE.format("a")} AND {_LIVE.format("b")} END
    ) fitting WHERE fits <= {MOST_FITS}
"""
# Common names are dropped before hosts are paired. A full join cannot be planned as a nested loop.
_REHOSTED = f"""
    WITH hosted AS MATERIALIZED (
        SELECT * FROM (
            SELECT n.*, split_part(namespace, ':', 1) AS platform,
                   count(*) OVER (PARTITION BY n.tail, split_part(namespace, ':', 1)) AS hosts
            FROM (SELECT tail FROM dataset_names GROUP BY tail HAVING count(*) > 1) repeated,
            LATERAL (SELECT * FROM dataset_names WHERE tail = repeated.tail OFFSET 0) n
            WHERE namespace LIKE '%://%' AND namespace NOT LIKE 'id:%' AND length(n.tail) < {INDEXED_LENGTH}
              AND {_LIVE.format("n")}
        ) counted WHERE hosts BETWEEN 2 AND {MOST_FITS + 1}
    )
    SELECT {_PAIR}, a.hosts - 1 FROM hosted a FULL JOIN hosted b USING (tail, platform)
    WHERE coalesce(a.namespace < b.namespace AND a.dataset_id <> b.dataset_id, false)
"""
# Most hints only repeat the namespace and database that the name has.
_HINTS = f"""
    SELECT d.id, d.namespace, d.name, uri
    FROM dataset_states s JOIN datasets d ON d.id = s.dataset_id,
        jsonb_extract_path_text(s.properties, 'dataSource') uri
    WHERE {_IS_LIVE} AND s.properties ? 'dataSource'
      AND uri <> d.namespace || '/' || split_part(d.name, '.', 1)
"""


@dataclass(slots=True)
class Suggestion:
    reason: Reason
    dataset_id: int
    name: DatasetName
    same_as_id: int
    fuller: DatasetName
    # How many other datasets the name fits as well.
    rivals: int = 0
    shared_columns: int | None = None
    at = PRESENT

    @property
    def key(self) -> tuple[int, str, int, int]:
        return list(Reason).index(self.reason), self.name.name.lower(), self.dataset_id, self.same_as_id

    @property
    def explanation(self) -> str:
        return twins.explain(self.reason, self.name, self.fuller)

    @property
    def prefixes(self) -> twins.Prefixes | None:
        return None if self.rivals else twins.prefixes_joining(self.reason, self.name, self.fuller)


@dataclass
class Suggestions:
    """Candidates are found by name all at once. Columns and edges are looked at only as far as is asked."""

    _candidates: list[Suggestion] | None = field(default=None, init=False)

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _LIST, [int, str, int, int])

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[Suggestion]]:
        waiting = [each for each in await self._all(snapshot) if after is None or each.key > after]
        found: list[Suggestion] = []
        size = first + 1
        while waiting and len(found) <= first:
            found += await _vetted(snapshot, waiting[:size])
            waiting, size = waiting[size:], max(size * 4, _VETTED_AT_ONCE)
        entries = [Entry(each, (_LIST, *each.key)) for each in found[:first]]
        return [Page(entries, len(found) > first, after is not None)]

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        return [len(await _vetted(snapshot, await self._all(snapshot)))]

    async def _all(self, snapshot: Snapshot) -> list[Suggestion]:
        if self._candidates is None:
            found = sorted([*await _hinted(snapshot), *await _by_name(snapshot)], key=lambda each: each.key)
            strongest = {frozenset((each.dataset_id, each.same_as_id)): each for each in reversed(found)}
            self._candidates = sorted(strongest.values(), key=lambda each: each.key)
        return self._candidates


async def _by_name(snapshot: Snapshot) -> list[Suggestion]:
    found = []
    for row in await snapshot.fetch(f"({_SHORTENED}) UNION ALL ({_REHOSTED})"):
        name, fuller = DatasetName(row[1], row[2]), DatasetName(row[4], row[5])
        if reason := twins.reason_by_name(name, fuller):
            found.append(Suggestion(reason, row[0], name, row[3], fuller, rivals=row[6] - 1))
    return found


async def _hinted(snapshot: Snapshot) -> list[Suggestion]:
    hinting: dict[int, list[tuple[int, DatasetName]]] = defaultdict(list)
    for dataset_id, namespace, text, uri in await snapshot.fetch(_HINTS):
        name = DatasetName(namespace, text)
        for hinted in twins.hinted_names(name, uri):
            if hinted.id != dataset_id:
                hinting[hinted.id].append((dataset_id, name))
    rows = await snapshot.fetch(
        f"""SELECT n.id, n.dataset_id, n.namespace, n.name FROM dataset_names n
        JOIN dataset_states s ON s.dataset_id = n.dataset_id AND {_IS_LIVE} WHERE n.id = ANY($ids)""",
        ids=list(hinting),
    )
    return [
        Suggestion(Reason.DATA_SOURCE, dataset_id, name, row[1], DatasetName(row[2], row[3]))
        for row in rows
        for dataset_id, name in hinting[row[0]]
        if dataset_id != row[1]
    ]


async def _vetted(snapshot: Snapshot, candidates: Sequence[Suggestion]) -> list[Suggestion]:
    """Those that no edge ever joined, and whose known columns agree."""
    columns = """ARRAY(SELECT (SELECT name_id FROM columns WHERE id = s.column_id)
        FROM column_states s WHERE s.dataset_id = {} AND s.valid_to IS NULL)"""
    edge = "(SELECT true FROM edges WHERE target_id = {} AND source_id + 0 = {} LIMIT 1)"
    rows = await snapshot.fetch(
        f"""
        SELECT n, {columns.format("a")} AS own, {columns.format("b")} AS others
        FROM unnest($ids::bigint[], $other_ids::bigint[]) WITH ORDINALITY pair (a, b, n)
        WHERE coalesce({edge.format("a", "b")}, {edge.format("b", "a")}) IS NULL ORDER BY n
        """,
        ids=[each.dataset_id for each in candidates],
        other_ids=[each.same_as_id for each in candidates],
    )
    kept = []
    for number, own, others in rows:
        if not twins.columns_disagree(set(own), set(others)):
            kept.append(candidates[number - 1])
            kept[-1].shared_columns = len(set(own) & set(others)) if own and others else None
    return kept
