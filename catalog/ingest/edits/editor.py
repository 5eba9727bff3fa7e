"""One transaction of a person's edits."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Self

from catalog.ingest.clean import Cleaner
from catalog.ingest.datasets import annotations_of
from catalog.ingest.edits.draft import Draft, Slot
from catalog.ingest.harvests import withdraw_unlisted
from catalog.ingest.pending import Write
from catalog.ingest.refold import refold
from catalog.ingest.sighting import Sightings
from catalog.model.errors import CatalogError, NotFound, VersionConflict
from catalog.model.ids import digest
from catalog.model.names import (
    DatasetName,
    JobName,
    LabelKind,
    LabelName,
    Subject,
    is_external_id,
    preference,
)
from catalog.model.records import Harvest, Notice
from catalog.model.secrets import redact_text
from catalog.model.statements import CURATOR, Said, Speaker, Statement
from catalog.model.times import TICK
from catalog.store.reads.audit import Entity, audit_key, versions
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.entities import SUBJECT_KINDS, find_subject
from catalog.store.reads.jobs import JobRecord
from catalog.store.reads.labels import Subject as SubjectRecord
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search.nearest import nearest_urns
from catalog.store.writes import names
from catalog.store.writes.audit import AuditRow, last_entry, save_audit
from catalog.store.writes.joins import only_given_by_prefix
from catalog.store.writes.sightings import load_sightings

_ENTITY_KINDS = {DatasetRecord: "DATASET", ColumnRecord: "COLUMN", JobRecord: "JOB"}


@dataclass
class Edited:
    # How many inputs changed something.
    changed: int = 0
    # As they were before the edit.
    entities: list[Entity | DatasetName] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    sql_scopes: dict[int, str] = field(default_factory=dict)


class Editor:
    """Collects statements and audit entries. `finish` folds them, all at one instant."""

    def __init__(
        self, write: Write, snapshot: Snapshot, cleaner: Cleaner, actor: str, action: str, last_id: int
    ) -> None:
        self.write, self.snapshot, self.cleaner, self.action = write, snapshot, cleaner, action
        self.sightings = Sightings(write)
        self.edited = Edited()
        self.harvests: list[Harvest] = []
        # Run on the folded result, before it is committed.
        self.final_checks: list[Callable[[], Awaitable[None]]] = []
        # Numbers the input in hand.
        self.edit = last_id + 1
        self._actor = actor
        self._last_id = last_id
        self._reason: str | None = None
        self._log: list[AuditRow] = []
        # The slot that each of these rows of the log is about.
        self._slots: dict[int, tuple[Draft, Slot]] = {}
        self._said: set[Said] = set()
        self._drafts: dict[int, Draft] = {}

    @classmethod
    async def open(cls, write: Write, snapshot: Snapshot, cleaner: Cleaner, actor: str, action: str) -> Self:
        last_id, last_at = await last_entry(write.connection)
        if last_at:
            # A later edit must win even if this machine's clock is behind another's.
            write.arrived_at = max(write.arrived_at, last_at + TICK)
        return cls(write, snapshot, cleaner, actor, action, last_id)

    @asynccontextmanager
    async def input(self, number: int, reason: str | None) -> AsyncIterator[None]:
        """Make one input's edits inside this. An error says which input it is about."""
        self.edit, self._reason = self._last_id + len(self._log) + 1, reason
        try:
            yield
        except CatalogError as error:
            error.args = (f"input[{number}]: {str(error).removesuffix('.')}. Nothing was changed.",)
            raise

    async def find(self, ref: str, kinds: Collection[str] = SUBJECT_KINDS) -> SubjectRecord:
        if found := await find_subject(self.snapshot, ref, kinds):
            return found
        *others, last = kinds
        what = f"{', '.join(others)} or {last}" if others else last
        raise NotFound(ref, what, await nearest_urns(self.snapshot, ref, kinds))

    async def find_dataset(self, ref: str) -> DatasetRecord:
        found = await self.find(ref, ["dataset"])
        assert isinstance(found, DatasetRecord)
        return found

    async def name_of(self, entity: Entity) -> DatasetName:
        """The name to speak of a dataset or its column under. A tool's own id outlasts a change of title."""
        dataset_id = audit_key(entity)[0]
        known = await names.names_of_datasets(self.write.connection, [dataset_id])
        ids = [each.name for each in known.values() if is_external_id(each.name)]
        if ids or len(known) == 1:
            return min(ids, default=known[dataset_id].name)
        # A name that only a prefix alias gave goes when that is undone, and would take the edit with it.
        given = await only_given_by_prefix(self.write.connection, known)
        return min(
            (each.name for each in known.values()), key=lambda name: (name.id in given, preference(name))
        )

    async def subject_of(self, entity: Entity) -> Subject:
        if isinstance(entity, DatasetRecord | ColumnRecord):
            return await self.name_of(entity)
        if isinstance(entity, JobRecord):
            return JobName(entity.namespace, entity.name)
        return LabelName(LabelKind(entity.kind), entity.name)

    async def draft(self, entity: Entity) -> Draft:
        subject_id = audit_key(entity)[0]
        if subject_id not in self._drafts:
            connection = self.write.connection
            if isinstance(entity, DatasetRecord | ColumnRecord):
                sightings = await annotations_of(connection, subject_id)
            else:
                sightings = (await load_sightings(connection, [subject_id], ["annotation"])).by_subject[
                    subject_id
                ]
            self._drafts[subject_id] = Draft(
                await self.subject_of(entity), sightings, await self.write.redirects()
            )
        return self._drafts[subject_id]

    def say(
        self, subject: Subject, statement: Statement, speaker: Speaker = CURATOR, *, replaces: bool = False
    ) -> bool:
        """False where this transaction has said it already."""
        said = Said(subject, speaker, statement, replaces=replaces)
        if said in self._said:
            return False
        self._said.add(said)
        self.sightings.add(said, self.write.arrived_at)
        return True

    def log(
        self,
        entity: Entity | DatasetName | None,
        field: str,
        old: str | None,
        new: str | None,
        under: Subject | None = None,
    ) -> None:
        """Note a change. An input that notes none counts as a repeat."""
        subject_id, column_id = audit_key(entity) if entity else (None, None)
        self._log.append(
            AuditRow(
                self._last_id + len(self._log) + 1,
                self.edit,
                self.write.arrived_at,
                self._actor,
                digest(self._actor.lower()),
                self.action,
                _entity_kind(entity) if entity else None,
                under.id if under else subject_id,
                column_id,
                entity.urn if entity else None,
                field,
                old,
                new,
                self._reason and redact_text(self._reason),
            )
        )

    def log_slot(self, entity: Entity, draft: Draft, slot: Slot, old: str | None, new: str | None) -> None:
        self.log(entity, slot[0], old, new, under=draft.subject)
        self._slots[self._log[-1].id] = (draft, slot)

    async def check_version(self, entity: Entity, expected: int | None) -> None:
        """Call this after an input's edits: one that changed nothing is a repeat, and passes."""
        if expected is not None and self._log and self._log[-1].edit == self.edit:
            (version,) = await versions(self.snapshot, [entity])
            if version != expected:
                raise VersionConflict(f"{entity.urn} is at version {version}, not {expected}: read it again.")

    async def finish(self) -> Edited:
        undone = {row_id for row_id, (draft, slot) in self._slots.items() if draft.undo_if_unchanged(slot)}
        log = [row for row in self._log if row.id not in undone]
        self.edited.changed = len({row.edit for row in log})
        for draft in self._drafts.values():
            if statement := draft.statement():
                self.say(draft.subject, statement)
        await self.sightings.save()
        await withdraw_unlisted(self.write, self.harvests)
        await refold(self.write)
        for check in self.final_checks:
            await check()
        await save_audit(self.write.connection, log)
        return self.edited


def _entity_kind(entity: Entity | DatasetName) -> str:
    if isinstance(entity, DatasetName):
        return "DATASET"
    if isinstance(entity, DatasetRecord | ColumnRecord | JobRecord):
        return _ENTITY_KINDS[type(entity)]
    return LabelKind(entity.kind).entity_kind
