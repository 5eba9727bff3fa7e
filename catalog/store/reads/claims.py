"""Who says that an edge exists, what they say about it, and when they last said it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from asyncpg import Record

from catalog.model.statements import Evidence
from catalog.store.reads.edges import ColumnEdgeRecord, EdgeRecord
from catalog.store.reads.jobs import JobRecord, load_jobs
from catalog.store.reads.runs import RunRecord, load_runs
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import among, holds

_EVIDENCE_ORDER = [evidence.value for evidence in Evidence]


class Sighting(NamedTuple):
    at: datetime
    run_id: int | None


@dataclass(slots=True)
class ClaimRecord:
    edge: EdgeRecord
    # For a column edge, what identifies it in the speaker's statements. For a dataset edge, one None.
    marks: Sequence[int | None]
    speaker_id: int
    evidence: str
    origin: str
    job_id: int | None
    file: str | None
    operation: str | None
    valid_from: datetime
    last_sighting: Sighting | None = None

    @property
    def at(self) -> datetime:
        return self.edge.at


class Logic(NamedTuple):
    subtype: str | None
    expression: str | None
    masking: bool


async def claims(snapshot: Snapshot, edges: Sequence[EdgeRecord]) -> list[list[ClaimRecord]]:
    await _read_claims(snapshot, [edge for edge in edges if edge.claim_rows is None])
    await _read_flows(snapshot, [edge for edge in edges if isinstance(edge, ColumnEdgeRecord)])
    return [_claims_on(edge) for edge in edges]


def _claims_on(edge: EdgeRecord) -> list[ClaimRecord]:
    if not isinstance(edge, ColumnEdgeRecord):
        return [ClaimRecord(edge, [None], *row[:7]) for row in edge.claim_rows or ()]
    marks = defaultdict(list)
    for flow in edge.flow_rows or ():
        marks[flow["speaker_id"]].append(flow["mark"])
    return [ClaimRecord(edge, marks[row[0]], *row[:7]) for row in edge.claim_rows or () if row[0] in marks]


async def evidence(snapshot: Snapshot, edges: Sequence[EdgeRecord]) -> list[list[str]]:
    return [list(dict.fromkeys(claim.evidence for claim in made)) for made in await claims(snapshot, edges)]


async def jobs(snapshot: Snapshot, edges: Sequence[EdgeRecord]) -> list[list[JobRecord]]:
    ids = [
        {claim.job_id for claim in made if claim.job_id is not None} for made in await claims(snapshot, edges)
    ]
    found = await load_jobs(snapshot, set().union(*ids), edges[0].at)
    return [sorted((found[job_id] for job_id in each), key=lambda job: job.urn) for each in ids]


async def logic(snapshot: Snapshot, edges: Sequence[ColumnEdgeRecord]) -> list[Logic]:
    await _read_flows(snapshot, edges)
    return [logic_of(edge.flow_rows or []) for edge in edges]


def logic_of(flows: list[Record]) -> Logic:
    best = flows[0] if len(flows) == 1 else max(flows, key=_how_telling)
    verdicts = {flow["masking"] for flow in flows} - {None}
    return Logic(best["subtype"], best["expression"], verdicts == {True})


def _how_telling(flow: Record) -> tuple[object, ...]:
    expression, subtype = flow["expression"] or "", flow["subtype"] or ""
    return flow["direct"], bool(expression), bool(subtype), len(expression), expression, subtype


async def _read_claims(snapshot: Snapshot, edges: Sequence[EdgeRecord]) -> None:
    if not edges:
        return
    columns = "speaker_id, evidence, origin, job_id, file, operation"
    sources = [edge.source_dataset_id for edge in edges]
    rows = await _read(snapshot, "claims", "target_id", columns, edges, sources)
    rows.sort(key=lambda row: (_EVIDENCE_ORDER.index(row["evidence"]), row["origin"], row["digest"]))
    by_ends = defaultdict(list)
    for row in rows:
        by_ends[row["source_id"], row["target_id"]].append(row)
    for edge in edges:
        edge.claim_rows = _in_force(by_ends[edge.source_dataset_id, edge.target_dataset_id], edge.moment)


async def _read_flows(snapshot: Snapshot, edges: Sequence[ColumnEdgeRecord]) -> None:
    edges = [edge for edge in edges if edge.flow_rows is None]
    if not edges:
        return
    columns = "speaker_id, mark, direct, subtype, expression, masking, target_dataset_id"
    sources = [edge.source_id for edge in edges]
    by_ends = defaultdict(list)
    for row in await _read(snapshot, "column_claims", "target_dataset_id", columns, edges, sources):
        by_ends[row["source_id"], row["target_dataset_id"], row["target_id"]].append(row)
    for edge in edges:
        edge.flow_rows = _in_force(
            by_ends[edge.source_id, edge.target_dataset_id, edge.target_id], edge.moment
        )


async def _read(
    snapshot: Snapshot, table: str, key: str, columns: str, edges: Sequence[EdgeRecord], sources: list[int]
) -> list[Record]:
    return await snapshot.fetch(
        f"""
        SELECT {columns}, valid_from, valid_to, source_id, target_id, digest FROM {table} c
        WHERE c.{key} = ANY($targets) AND {among("c.source_id", "$sources")} AND {holds("c", "$since")}
        """,
        targets=list({edge.target_dataset_id for edge in edges}),
        sources=sources,
        since=min(edge.moment for edge in edges),
        at=edges[0].at,
    )


def _in_force(rows: list[Record], moment: datetime) -> list[Record]:
    return [
        row
        for row in rows
        if row["valid_from"] <= moment and (not row["valid_to"] or row["valid_to"] > moment)
    ]


async def last_seen(snapshot: Snapshot, made: Sequence[ClaimRecord]) -> list[datetime]:
    return [sighting.at for sighting in await _last_sightings(snapshot, made)]


async def last_runs(snapshot: Snapshot, made: Sequence[ClaimRecord]) -> list[RunRecord | None]:
    ids = [sighting.run_id for sighting in await _last_sightings(snapshot, made)]
    found = await load_runs(snapshot, {run_id for run_id in ids if run_id is not None}, made[0].at)
    return [None if run_id is None else found.get(run_id) for run_id in ids]


async def _last_sightings(snapshot: Snapshot, made: Sequence[ClaimRecord]) -> list[Sighting]:
    """Not stored with the claim, so that a repeat run writes no edge row."""
    if any(claim.last_sighting is None for claim in made):
        marks = [(claim, mark) for claim in made for mark in claim.marks]
        rows = await snapshot.fetch(
            _LAST_SIGHTING,
            sources=[claim.edge.source_dataset_id for claim, _ in marks],
            targets=[claim.edge.target_dataset_id for claim, _ in marks],
            speakers=[claim.speaker_id for claim, _ in marks],
            moments=[claim.edge.moment for claim, _ in marks],
            marks=[mark for _, mark in marks],
        )
        for number, seen_at, run_id in sorted(rows, key=lambda row: row[1]):
            claim = marks[number - 1][0]
            claim.last_sighting = Sighting(min(seen_at, claim.at), run_id)
    return [claim.last_sighting or Sighting(claim.valid_from, None) for claim in made]


_LAST_SIGHTING = """
    SELECT claim.n, greatest(seen.at, (SELECT last_at FROM runs WHERE id = seen.run_id)), seen.run_id
    FROM unnest($sources::bigint[], $targets::bigint[], $speakers::bigint[], $moments::timestamptz[],
                $marks::bigint[]) WITH ORDINALITY claim(source_id, target_id, speaker_id, moment, mark, n),
    LATERAL (
        SELECT latest.* FROM dataset_names target
        JOIN scopes ON scopes.subject_id = target.id AND scopes.speaker_id = claim.speaker_id
                   AND scopes.aspect = 'lineage',
        LATERAL (
            SELECT g.at, g.id, g.run_id FROM sightings g
            WHERE g.scope_id = scopes.id AND coalesce(g.since, g.at) <= claim.moment AND (
                SELECT said.marks && ARRAY(SELECT id FROM dataset_names WHERE dataset_id = claim.source_id)
                   AND (claim.mark IS NULL OR claim.mark = ANY(said.marks))
                FROM statements said WHERE said.id = g.statement_id
            )
            ORDER BY g.at DESC, g.id DESC LIMIT 1
        ) latest
        WHERE target.dataset_id = claim.target_id ORDER BY latest.at DESC, latest.id DESC LIMIT 1
    ) seen
"""
