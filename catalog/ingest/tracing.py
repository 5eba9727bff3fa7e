"""Follow-up work: trace queued SQL and sight what it says."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import cast

from catalog.ingest.clean import Cleaner
from catalog.ingest.executions import QueryHistory, Timeline, timelines
from catalog.ingest.findings import FileHistory, Findings, said_by_run
from catalog.ingest.parsers import Parsers, Request
from catalog.ingest.pending import Write
from catalog.ingest.refold import refold
from catalog.ingest.sighting import Sightings
from catalog.model.fold.stripping import without_purged
from catalog.model.records import Receipt
from catalog.model.statements import (
    Lineage,
    Said,
    Speaker,
    Sql,
)
from catalog.model.times import PRESENT
from catalog.store.database import Connection, Database
from catalog.store.writes import tasks
from catalog.store.writes.exclusions import excluded_names
from catalog.store.writes.queries import QueryRead, replace_query_reads
from catalog.store.writes.sightings import SightingRow, load_scopes, parse_speaker, sightings_between
from catalog.store.writes.statements import load_statements
from catalog.store.writes.tasks import Task, TaskKind, Traced

TASKS_AT_ONCE = 100


@dataclass
class _Job:
    row: SightingRow
    speaker: Speaker
    sql: Sql
    # When the next version of its file takes over.
    until: datetime = PRESENT
    name_ids: Collection[int] = ()
    findings: Findings = field(default_factory=Findings)
    # For a file: what it would say against each later schema that has more columns.
    # For a logged statement: what it says at each later turn of its timeline.
    later: list[tuple[datetime, Findings]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    timeline: Timeline | None = None

    @property
    def request(self) -> Request:
        return Request(self.row.statement_id, self.speaker.file is None, self.sql)


_Wanted = tuple[_Job, datetime, Request]


class Tracer:
    def __init__(self, database: Database, cleaner: Cleaner, *, may_use_processes: bool = False) -> None:
        self._database = database
        self._cleaner = cleaner
        self._parsers = Parsers(cleaner, may_use_processes=may_use_processes)

    def close(self) -> None:
        self._parsers.rest()

    async def trace_some(self, among: Collection[int] | None = None) -> Receipt | None:
        """Do one round of the queue. None means that nothing (of the scopes in `among`) was waiting."""
        # Tracing is slow, so it is done before taking the writer lock. Under the lock the same steps
        # find their results ready, unless a schema or a sighting changed in between.
        async with self._database.read() as connection:
            queued = await tasks.waiting(connection, TaskKind.TRACE, TASKS_AT_ONCE, among)
            if not queued:
                if among is None:
                    self._parsers.rest()
                return None
            if among is not None:
                queued += await tasks.waiting(connection, TaskKind.TRACE, TASKS_AT_ONCE - len(queued))
            jobs = await _load(connection, set(queued))
            characters = sum(len(job.sql.text) for job in jobs)
            self._parsers.expect(characters, is_more_waiting=len(queued) == TASKS_AT_ONCE)
            await self._work_out(connection, jobs)
            if self._parsers.has_processes:
                following = {*await tasks.waiting(connection, TaskKind.TRACE, 2 * TASKS_AT_ONCE)} - {*queued}
                ahead = await _load(connection, following) if following else []
                self._parsers.parse_ahead([job.request for job in ahead])
        try:
            async with self._database.write() as connection:
                ids = {task.subject_id for task in queued}
                queued = await tasks.waiting(connection, TaskKind.TRACE, len(ids), ids)
                return await self._apply(connection, queued) if queued else Receipt()
        finally:
            self._parsers.end_round()

    async def trace_all(self, connection: Connection) -> None:
        """Empty the queue within the caller's write transaction."""
        while queued := await tasks.waiting(connection, TaskKind.TRACE, TASKS_AT_ONCE):
            await self._apply(connection, queued)
            self._parsers.end_round()

    async def _work_out(self, connection: Connection, jobs: Sequence[_Job]) -> list[_Wanted]:
        wanted = await self._wanted(connection, jobs)
        traced = await self._parsers.trace([request for _, _, request in wanted])
        for (job, at, _), findings in zip(wanted, traced, strict=True):
            if at == job.row.at:
                job.findings = findings
            else:
                job.later.append((at, findings))
        return wanted

    async def _wanted(self, connection: Connection, jobs: Sequence[_Job]) -> list[_Wanted]:
        """Each time at which each job must be traced, with the schemas of that time."""
        requests = [job.request for job in jobs]
        named = await self._parsers.name(requests)
        schemas = await tasks.schema_versions(
            connection, {name_id for tables in named for name_id in tables.name_ids.values()}
        )
        logged = {job.row.scope_id: tables for job, tables in zip(jobs, named, strict=True) if job.sql.logged}
        ran = await timelines(connection, logged, schemas)
        wanted: list[_Wanted] = []
        for job, request, tables in zip(jobs, requests, named, strict=True):
            job.name_ids = tables.name_ids.values()
            job.timeline = ran.get(job.row.scope_id)
            later = job.timeline.turns[1:] if job.timeline else []
            if not request.in_event:
                later = tables.times_columns_were_added(job.row.at, job.until, schemas)
            wanted += [
                (job, at, request._replace(known=tables.known_at(at, schemas))) for at in (job.row.at, *later)
            ]
        return wanted

    async def _unqueue_settled(self, connection: Connection, traced: Sequence[_Wanted]) -> None:
        """A file that defines a table has just been queued again as its reader, mostly for nothing."""
        files = [each for each in traced if not each[2].in_event]
        if not files:
            return
        jobs = list({id(job): job for job, _, _ in files}.values())
        before, after = (
            {(job.row.scope_id, job.row.id, at, request.known) for job, at, request in side}
            for side in (files, await self._wanted(connection, jobs))
        )
        settled = {job.row.scope_id for job in jobs} - {scope_id for scope_id, *_ in before ^ after}
        await tasks.finish(connection, TaskKind.TRACE, list(map(Task, settled)))

    async def _apply(self, connection: Connection, queued: Sequence[Task]) -> Receipt:
        jobs = await _load(connection, queued)
        traced = await self._work_out(connection, jobs)
        write = Write(connection, hops=max(task.hops for task in queued))
        sightings = Sightings(write)
        files: dict[int, FileHistory] = {}
        excluded = await excluded_names(connection, {job.row.run_id or job.row.id for job in jobs})
        reads: list[QueryRead] = []
        for job in jobs:
            history = files.setdefault(job.row.scope_id, FileHistory(job.speaker))
            purged = excluded[job.row.run_id or job.row.id]
            if job.timeline:
                query = QueryHistory([(job.row.at, job.findings), *job.later], job.timeline)
                reads += query.reads(job.row.scope_id, self._cleaner, purged)
                all_said, job.problems = query.said(job.speaker), query.problems
            else:
                all_said = _said(job, history)
            for said in without_purged(self._cleaner.all_said(all_said), purged):
                sightings.add(said, said.at or job.row.at, cause_id=job.row.id)
            if purged:
                history.forget(purged, self._cleaner)
        logged = [job.row.scope_id for job in jobs if job.timeline]
        write.rows_changed += await replace_query_reads(connection, logged, reads)
        traces = [Traced(job.row.scope_id, job.row.at, job.row.id, job.problems) for job in jobs]
        sightings.supersede(await tasks.replace_traces(connection, queued, traces))
        await tasks.save_reads(
            connection, {(name_id, job.row.scope_id) for job in jobs for name_id in job.name_ids}
        )
        await tasks.finish(connection, TaskKind.TRACE, queued)
        await sightings.save()
        await refold(write)
        await self._unqueue_settled(connection, traced)
        return write.receipt()


async def _load(connection: Connection, queued: Collection[Task]) -> list[_Job]:
    found = await sightings_between(connection, [task[:3] for task in queued])
    scopes = await load_scopes(connection, {row.scope_id for row in found})
    statements = await load_statements(connection, {row.statement_id for row in found})
    jobs = [
        _Job(row, parse_speaker(scopes[row.scope_id].speaker), cast(Sql, statements[row.statement_id]))
        for row in found
    ]
    for job, following in pairwise(jobs):
        if job.row.scope_id == following.row.scope_id:
            job.until = following.row.at
    return jobs


def _said(job: _Job, history: FileHistory) -> Iterator[Said]:
    """Also notes the job's problems."""
    job.problems = list(job.findings.problems)
    if job.speaker.file is None:
        yield from said_by_run(job.findings, job.sql, job.speaker, job.row)
    elif job.until > job.row.at:
        yield from history.said(job.findings, job.row.at, job.row.id)
        warnings = next(
            filter(None, (history.outgrown(job.findings, later, at) for at, later in job.later)), []
        )
        job.problems += [problem for said in warnings for problem in cast(Lineage, said.statement).problems]
        yield from warnings
