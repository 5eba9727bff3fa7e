"""Store what was said, and note what it makes stale. A repeat makes nothing stale."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import lru_cache

import msgspec

from catalog.ingest.pending import Stale, Write
from catalog.model.fold.changes import ChangeKind
from catalog.model.fold.naming import datasets_in, jobs_in, labels_in
from catalog.model.ids import digest
from catalog.model.names import DatasetName, DocumentName, JobName, LabelName, Subject
from catalog.model.statements import (
    Said,
    Speaker,
    Sql,
    Statement,
    aspect_of,
)
from catalog.store.writes import names, sightings
from catalog.store.writes.exclusions import lift_exclusions
from catalog.store.writes.flow import tells_of_rebuilds
from catalog.store.writes.sightings import Scope, SightingRow
from catalog.store.writes.statements import save_statements
from catalog.store.writes.tasks import Task, tracing_task


@lru_cache(maxsize=4096)
def scope_of(subject: Subject, speaker: Speaker, aspect: str) -> Scope:
    speaker_id = digest(speaker)
    return Scope(
        digest(subject.id, speaker_id, aspect),
        subject.id,
        str(subject.__struct_config__.tag),
        aspect,
        speaker_id,
        msgspec.json.encode(speaker).decode(),
        list(msgspec.structs.astuple(subject)) if isinstance(subject, DatasetName | LabelName) else [],
    )


def scope_id_of(said: Said) -> int:
    return scope_of(said.subject, said.speaker, aspect_of(said.statement)).id


class Sightings:
    """Collects sightings, to save them in a fixed number of statements."""

    def __init__(self, write: Write) -> None:
        self._write = write
        self._rows: list[SightingRow] = []
        self._causes: set[int] = set()
        self._revived: dict[int, int] = {}
        self._scopes: dict[int, Scope] = {}
        self._statements: dict[int, Statement] = {}
        self._subjects: set[Subject] = set()
        self._jobs: dict[JobName, datetime] = {}

    def add(
        self, said: Said, at: datetime, *, cause_id: int | None = None, stated_at: datetime | None = None
    ) -> SightingRow:
        scope = scope_of(said.subject, said.speaker, aspect_of(said.statement))
        if scope.spelling >= self._scopes.get(scope.id, scope).spelling:
            self._scopes[scope.id] = scope
        self._subjects.add(said.subject)
        own_kind = said.subject.kind if isinstance(said.subject, LabelName) else None
        self._subjects.update(labels_in(said.statement, own_kind))
        for job in _jobs_in(said):
            self.name_job(job, said.since or at)
        self._rows.append(
            row := SightingRow.of(
                scope.id,
                at,
                self.keep(said.statement),
                said.replaces,
                since=said.since,
                run_id=said.run_id,
                group_id=said.group_id,
                cause_id=cause_id,
                stated_at=stated_at,
            )
        )
        if cause_id is None and said.replaces:
            self._causes.add(stand_in_cause(row))
        if cause_id is None and isinstance(said.statement, Sql):
            self.revive(row)
        return row

    def revive(self, row: SightingRow) -> None:
        """This SQL is ingested again, so it may bring back the purged datasets that it names."""
        self._revived[row.id] = row.scope_id

    def add_to_scope(self, scope_id: int, statement: Statement, at: datetime, cause_id: int | None) -> None:
        self._rows.append(SightingRow.of(scope_id, at, self.keep(statement), True, cause_id=cause_id))

    def add_rows(self, rows: Iterable[SightingRow]) -> None:
        """Their scopes and statements are stored already."""
        self._rows += rows

    def keep(self, statement: Statement) -> int:
        statement_id = digest(statement)
        self._statements[statement_id] = statement
        return statement_id

    def name_job(self, job: JobName, at: datetime) -> None:
        self._jobs[job] = min(at, self._jobs.get(job, at))

    def supersede(self, cause_ids: Iterable[int]) -> None:
        """What these causes gave rise to before is removed, unless it is added again."""
        self._causes.update(cause_ids)

    async def save(self) -> list[SightingRow]:
        """Returns those that are new."""
        write, connection = self._write, self._write.connection
        await self._register(await save_statements(connection, self._statements))
        scopes = await sightings.save_scopes(connection, self._scopes)
        difference = await sightings.save_sightings(connection, self._rows, self._causes, write.arrived_at)
        write.count(difference)
        lifted = await lift_exclusions(connection, self._revived)
        write.to_trace += (Task(self._revived[each]) for each in lifted)
        changed = difference.both()
        scopes |= await sightings.load_scopes(connection, {row.scope_id for row in changed} - scopes.keys())
        for row in changed:
            if scopes[row.scope_id].aspect == "sql":
                kind = scopes[row.scope_id].subject_kind
                write.to_trace.append(tracing_task(row.scope_id, kind, row.at, row.at))
            elif tells_of_rebuilds(scopes[row.scope_id], row.statement_id):
                write.rebuilt.add(scopes[row.scope_id].subject_id)
        for scope_id in await self._unsettled(changed, scopes):
            mark_stale(write.stale, scopes[scope_id])
        return difference.added

    async def unsettle(self, deleted: list[SightingRow]) -> None:
        """Mark stale whatever may differ without these."""
        scopes = await sightings.load_scopes(self._write.connection, {row.scope_id for row in deleted})
        for scope_id in await self._unsettled(deleted, scopes):
            mark_stale(self._write.stale, scopes[scope_id])

    async def _register(self, new_statements: Collection[Statement]) -> None:
        write, connection = self._write, self._write.connection
        datasets = {subject for subject in self._subjects if isinstance(subject, DatasetName)}
        datasets.update(name for statement in new_statements for name in datasets_in(statement))
        registered = await names.register_datasets(connection, datasets)
        # A twin that a prefix alias gives is spelled like its name, so it is worked out again.
        write.new_names += [*registered.new, *filter(registered.was_respelled, datasets)]
        write.stale.names.update(registered.respelled)
        for job_id in await names.register_jobs(connection, self._jobs):
            write.jobs_to_index.add(job_id)
            write.changes["job", job_id].add(ChangeKind.CREATED)
        labels = [subject for subject in self._subjects if isinstance(subject, LabelName)]
        write.stale.labels.update(await names.register_labels(connection, labels))
        await names.register_documents(
            connection, [each for each in self._subjects if isinstance(each, DocumentName)]
        )

    async def _unsettled(self, changed: list[SightingRow], scopes: dict[int, Scope]) -> set[int]:
        unsettled = {row.scope_id for row in changed if not _is_idle(row, scopes[row.scope_id])}
        # Even an idle statement changes what the others of its group replace.
        groups = {
            (row.group_id, row.scope_id)
            for row in changed
            if row.group_id is not None and row.scope_id not in unsettled
        }
        siblings = await sightings.replacing_in_groups(self._write.connection, groups)
        return unsettled | {row.scope_id for row in siblings if not _is_idle(row, scopes[row.scope_id])}


def mark_stale(stale: Stale, scope: Scope) -> None:
    match scope.subject_kind, scope.aspect:
        case "dataset", "aliases":
            stale.aliases.add(scope.subject_id)
            stale.names.add(scope.subject_id)
        case "dataset", "schema" | "presence" | "annotation" | "contracts":
            stale.names_apart_from_lineage.add(scope.subject_id)
        case "dataset", _:
            stale.names.add(scope.subject_id)
        case "job", "annotation" | "code" | "job_datasets":
            stale.jobs.add(scope.subject_id)
        case "label", _:
            stale.labels.add(scope.subject_id)
        case "document", "prefixes":
            stale.prefix_documents.add(scope.subject_id)


def stand_in_cause(original: SightingRow) -> int:
    """The cause of what a purge left of this sighting. Making the sighting again replaces that."""
    return ~original.id


def _is_idle(row: SightingRow, scope: Scope) -> bool:
    if scope.settled_at is None or (row.since or row.at) <= scope.settled_at:
        return False
    if (row.since is not None or not row.replaces) and row.statement_id not in scope.idle_adding:
        return False
    return not row.replaces or row.statement_id in scope.idle_replacing


def _jobs_in(said: Said) -> Iterator[JobName]:
    if said.speaker.job:
        yield said.speaker.job
    if isinstance(said.subject, JobName):
        yield said.subject
        yield from jobs_in(said.statement)
