"""The versions of a job's or a file's code."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

from catalog.model.diffs import unified_diff
from catalog.model.names import DocumentName
from catalog.model.statements import Code, Commit
from catalog.store.reads.claims import ClaimRecord
from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.pages import Entry, Page
from catalog.store.reads.snapshot import Snapshot
from catalog.store.writes.sightings import parse_speaker
from catalog.store.writes.statements import load_statements

_LIST_NAME = "code"
# Reading this many characters counts as reading one row.
_CHARACTERS_IN_A_ROW = 200

# Sightings in a row that have one text are one version. Its first mark stands for a statement's text, and
# a second one says that it has a commit.
_VERSIONS = """
    SELECT holder.id, version.*, lag(version.statement_id) OVER (PARTITION BY holder.id ORDER BY version.n)
    FROM unnest($ids::bigint[]) holder (id), LATERAL (
        SELECT n, min(at), (array_agg(speaker ORDER BY at))[1], bool_or(is_job),
            (array_agg(statement_id ORDER BY cardinality(marks) DESC, at))[1] AS statement_id
        FROM (
            SELECT *, count(*) FILTER (WHERE is_new) OVER (ORDER BY at, statement_id) AS n FROM (
                SELECT g.at, g.statement_id, c.speaker, c.subject_kind = 'job' AS is_job, t.marks,
                    t.marks[1] IS DISTINCT FROM lag(t.marks[1]) OVER (ORDER BY g.at, g.statement_id) AS is_new
                FROM scopes c JOIN sightings g ON g.scope_id = c.id,
                LATERAL (SELECT marks FROM statements WHERE id = g.statement_id OFFSET 0) t
                WHERE c.subject_id = holder.id AND c.aspect = 'code' AND g.at <= $at
            ) seen
        ) numbered
        GROUP BY n
    ) version
"""


@dataclass(slots=True)
class CodeVersionRecord:
    at: datetime
    # The job or document.
    holder_id: int
    number: int
    changed_at: datetime
    origin: str
    file: str | None
    job_id: int | None
    statement_id: int
    previous_id: int | None


async def versions_of(
    snapshot: Snapshot, holder_ids: Collection[int], at: datetime
) -> dict[int, list[CodeVersionRecord]]:
    """Oldest first."""
    found: dict[int, list[CodeVersionRecord]] = defaultdict(list)
    rows = await snapshot.fetch(_VERSIONS, ids=list(holder_ids), at=at)
    for holder_id, number, changed_at, spoken_by, is_job, *ids in sorted(rows, key=lambda row: row[1]):
        speaker, job_id = parse_speaker(spoken_by), holder_id if is_job else None
        found[holder_id].append(
            CodeVersionRecord(at, holder_id, number, changed_at, speaker.origin, speaker.file, job_id, *ids)
        )
    return found


async def builders_of(snapshot: Snapshot, dataset_ids: Sequence[int]) -> list[set[int]]:
    """The jobs and documents that ever said what feeds each dataset."""
    rows = await snapshot.fetch(
        """
        SELECT n.dataset_id, c.speaker FROM dataset_names n,
        LATERAL (SELECT speaker FROM scopes WHERE subject_id = n.id AND aspect = 'lineage' OFFSET 0) c
        WHERE n.dataset_id = ANY($ids)
        """,
        ids=dataset_ids,
    )
    found: dict[int, set[int]] = defaultdict(set)
    for dataset_id, spoken_by in rows:
        speaker = parse_speaker(spoken_by)
        if holder := speaker.job or (speaker.file and DocumentName(speaker.origin, speaker.file)):
            found[dataset_id].add(holder.id)
    return [found[dataset_id] for dataset_id in dataset_ids]


async def behind_claims(snapshot: Snapshot, claims: Sequence[ClaimRecord]) -> list[CodeVersionRecord | None]:
    holder_ids = [
        DocumentName(claim.origin, claim.file or "").id if claim.job_id is None else claim.job_id
        for claim in claims
    ]
    versions = await versions_of(snapshot, set(holder_ids), claims[0].at)
    return [
        next((each for each in reversed(versions[holder_id]) if each.changed_at <= claim.edge.moment), None)
        for claim, holder_id in zip(claims, holder_ids, strict=True)
    ]


async def _load(snapshot: Snapshot, ids: Sequence[int | None]) -> list[Code]:
    async with snapshot.connection() as connection:
        found = await load_statements(connection, {each for each in ids if each is not None})
    loaded = [Code() if each is None else cast(Code, found[each]) for each in ids]
    snapshot.rows.spend(sum(len(code.text) for code in loaded) // _CHARACTERS_IN_A_ROW)
    return loaded


async def texts(snapshot: Snapshot, versions: Sequence[CodeVersionRecord]) -> list[str]:
    return [code.text for code in await _load(snapshot, [version.statement_id for version in versions])]


async def commits(snapshot: Snapshot, versions: Sequence[CodeVersionRecord]) -> list[Commit | None]:
    return [code.commit for code in await _load(snapshot, [version.statement_id for version in versions])]


async def diffs(snapshot: Snapshot, versions: Sequence[CodeVersionRecord]) -> list[str | None]:
    before = await _load(snapshot, [version.previous_id for version in versions])
    return [
        None if version.previous_id is None else unified_diff(old.text.strip(), new.strip())
        for version, old, new in zip(versions, before, await texts(snapshot, versions), strict=True)
    ]


@dataclass(frozen=True)
class _Pager:
    at: datetime
    holders_of: Callable[[Snapshot, Sequence[int]], Awaitable[list[set[int]]]]

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _LIST_NAME, (datetime, int, int))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[CodeVersionRecord]]:
        pages = []
        for versions in await self._versions(snapshot, parents):
            left = [each for each in versions if after is None or _position(each) < after]
            left.sort(key=_position, reverse=True)
            entries = [Entry(each, (_LIST_NAME, *_position(each))) for each in left[:first]]
            pages.append(Page(entries, len(left) > first, after is not None))
        return pages

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        return list(map(len, await self._versions(snapshot, parents)))

    async def _versions(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[list[CodeVersionRecord]]:
        holders = await self.holders_of(snapshot, [parent.id for parent in parents])
        found = await versions_of(snapshot, set().union(*holders), self.at)
        return [[version for holder_id in each for version in found[holder_id]] for each in holders]


def _position(version: CodeVersionRecord) -> tuple[datetime, int, int]:
    return version.changed_at, version.holder_id, version.number


async def _themselves(_: Snapshot, ids: Sequence[int]) -> list[set[int]]:
    return [{each} for each in ids]


def of_job(at: datetime) -> _Pager:
    return _Pager(at, _themselves)


def of_dataset(at: datetime) -> _Pager:
    return _Pager(at, builders_of)
