"""Follow-up work: trace queued SQL and sight what it says."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from msgspec.structs import replace

from catalog.ingest.clean import Cleaner
from catalog.ingest.pending import Write
from catalog.ingest.refold import refold
from catalog.ingest.sighting import Sightings
from catalog.ingest.traced import Findings, Known, PlacedSql, Schemas
from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName
from catalog.model.records import Receipt
from catalog.model.statements import (
    RENAME,
    Annotation,
    Existence,
    Lineage,
    Presence,
    Said,
    Schema,
    Speaker,
    Sql,
)
from catalog.store.database import Connection, Database
from catalog.store.writes import tasks
from catalog.store.writes.sightings import SightingRow, load_scopes, parse_speaker, sightings_between
from catalog.store.writes.statements import load_statements
from catalog.store.writes.tasks import Task, TaskKind, Traced

log = logging.getLogger(__name__)

TASKS_AT_ONCE = 100
# A parsed script takes some hundred times the memory of its text.
_CACHED_CHARACTERS = 200_000


@dataclass
class _Job:
    row: SightingRow
    speaker: Speaker
    sql: Sql
    name_ids: Collection[int] = ()
    findings: Findings = Findings()  # noqa: RUF009 (frozen)


class Tracer:
    def __init__(self, database: Database, cleaner: Cleaner) -> None:
        self._database = database
        self._cleaner = cleaner
        self._parsed: OrderedDict[int, tuple[PlacedSql, dict[Known, Findings]]] = OrderedDict()

    async def trace_some(self, among: Collection[int] | None = None) -> Receipt | None:
        """Do one round of the queue. None means that nothing (of the scopes in `among`) was waiting."""
        # Tracing is slow, so it is done before taking the writer lock. Under the lock the same steps
        # find their results ready, unless a schema or a sighting changed in between.
        async with self._database.read() as connection:
            queued = await tasks.waiting(connection, TaskKind.TRACE, TASKS_AT_ONCE, among)
            if not queued:
                return None
            if among is not None:
                queued += await tasks.waiting(connection, TaskKind.TRACE, TASKS_AT_ONCE - len(queued))
            await self._work_out(connection, set(queued))
        try:
            async with self._database.write() as connection:
                ids = {task.subject_id for task in queued}
                queued = await tasks.waiting(connection, TaskKind.TRACE, len(ids), ids)
                return await self._apply(connection, queued) if queued else Receipt()
        finally:
            self._forget_oldest()

    async def _work_out(self, connection: Connection, queued: Collection[Task]) -> list[_Job]:
        found = await sightings_between(connection, [task[:3] for task in queued])
        scopes = await load_scopes(connection, {row.scope_id for row in found})
        statements = await load_statements(connection, {row.statement_id for row in found})
        jobs = [
            _Job(row, parse_speaker(scopes[row.scope_id].speaker), cast(Sql, statements[row.statement_id]))
            for row in found
        ]
        await asyncio.to_thread(self._each, jobs, None)
        schemas = await tasks.schema_versions(
            connection, {name_id for job in jobs for name_id in job.name_ids}
        )
        await asyncio.to_thread(self._each, jobs, schemas)
        return jobs

    def _each(self, jobs: Sequence[_Job], schemas: Schemas | None) -> None:
        """Parse each job's SQL and, given the schemas, trace it."""
        for job in jobs:
            try:
                key = job.row.statement_id
                if key not in self._parsed:
                    self._parsed[key] = (PlacedSql(job.sql, self._cleaner), {})
                placed, results = self._parsed[key]
                job.name_ids = placed.name_ids.values()
                if schemas is not None:
                    known = placed.known_at(job.row.at, schemas)
                    if known not in results:
                        results[known] = placed.trace(known)
                    job.findings = results[known]
            except InvalidRecord as error:
                job.findings = Findings(problems=(str(error),), unreadable=True)
            except Exception:
                # One statement that trips a fault must not block the queue behind it.
                log.exception("tracing failed for SQL from %s", job.speaker.origin)
                job.findings = Findings(problems=("an internal error stopped the tracing",), unreadable=True)

    def _forget_oldest(self) -> None:
        size = sum(len(placed.sql.text) * max(1, len(results)) for placed, results in self._parsed.values())
        while size > _CACHED_CHARACTERS:
            placed, results = self._parsed.popitem(last=False)[1]
            size -= len(placed.sql.text) * max(1, len(results))

    async def _apply(self, connection: Connection, queued: Sequence[Task]) -> Receipt:
        jobs = await self._work_out(connection, queued)
        write = Write(connection, hops=max(task.hops for task in queued))
        sightings = Sightings(write)
        written_before: dict[int, set[DatasetName]] = {}
        last_at_each_time = {(job.row.scope_id, job.row.at): job for job in jobs}
        for job in jobs:
            if job.speaker.file is None:
                all_said = _said_by_run(job)
            elif job is not last_at_each_time[job.row.scope_id, job.row.at]:
                continue
            else:
                all_said = _said_by_file(job, written_before.setdefault(job.row.scope_id, set()))
            for said in self._cleaner.all_said(all_said):
                sightings.add(said, job.row.at, cause_id=job.row.id)
        traces = [
            Traced(job.row.scope_id, job.row.at, job.row.id, list(job.findings.problems)) for job in jobs
        ]
        sightings.supersede(await tasks.replace_traces(connection, queued, traces))
        await tasks.save_reads(
            connection, {(name_id, job.row.scope_id) for job in jobs for name_id in job.name_ids}
        )
        await tasks.finish(connection, TaskKind.TRACE, queued)
        await sightings.save()
        await refold(write)
        return write.receipt()


def _said_by_run(job: _Job) -> Iterator[Said]:
    """SQL in an event has the force of its run: unless that completed, it only adds."""
    row = job.row
    about_dataset = replace(job.speaker, job=None)
    for dataset, statement in job.findings.statements:
        match statement:
            case Lineage(operation=operation) if operation == RENAME:
                if row.replaces:
                    yield Said(dataset, about_dataset, statement)
            case Lineage() if statement.sources or statement.constants or statement.problems:
                replaces = row.replaces and bool(statement.sources) and _is_whole(statement, job.findings)
                group_id = row.id if row.group_id is None else row.group_id
                yield Said(dataset, job.speaker, statement, None, replaces, row.since, row.run_id, group_id)
            case Schema():
                yield Said(
                    dataset, about_dataset, replace(statement, complete=statement.complete and row.replaces)
                )
            case Presence():
                yield Said(dataset, about_dataset, statement if row.replaces else Presence(Existence.USED))
            case Annotation():
                yield Said(dataset, about_dataset, statement)


def _said_by_file(job: _Job, written_before: set[DatasetName]) -> Iterator[Said]:
    """Call this for a file's versions in order. One that cannot be read whole withdraws no target."""
    findings = job.findings
    written = {dataset for dataset, _ in findings.statements}
    for dataset, statement in findings.statements:
        replaces = isinstance(statement, Lineage) and _is_whole(statement, findings)
        yield Said(
            dataset, job.speaker, statement, replaces=replaces, group_id=job.row.id if replaces else None
        )
    is_withdrawn = not job.sql.text
    if is_withdrawn or (written and not findings.unreadable):
        for dataset in written_before - written:
            yield Said(dataset, job.speaker, Lineage(flows=()), replaces=True, group_id=job.row.id)
        written_before.clear()
    written_before |= written


def _is_whole(lineage: Lineage, findings: Findings) -> bool:
    """A script may always hold something unreadable, so a target that it clearly writes is still replaced."""
    return not findings.unreadable or (bool(lineage.sources) and not lineage.problems)
