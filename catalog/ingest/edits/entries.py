"""Set and remove the entries of one entity."""

from collections.abc import Sequence
from typing import Self

from catalog.ingest.edits.draft import Draft, Slot, say_the_same
from catalog.ingest.edits.editor import Editor
from catalog.ingest.rules import check_name
from catalog.model.errors import CatalogError
from catalog.model.records import Notice
from catalog.model.secrets import redact, redact_text
from catalog.model.statements import Entry, Topic
from catalog.store.reads.audit import Entity
from catalog.store.reads.columns import ColumnRecord
from catalog.store.writes.flow import inferred_on


class Entries:
    """Each method does nothing, and logs nothing, where it would change nothing."""

    def __init__(self, editor: Editor, entity: Entity, draft: Draft) -> None:
        self.editor, self.entity, self.draft = editor, entity, draft
        self._column = entity.name if isinstance(entity, ColumnRecord) else None

    @classmethod
    async def of(cls, editor: Editor, entity: Entity) -> Self:
        draft = await editor.draft(entity)
        if isinstance(entity, ColumnRecord):
            inferred = await inferred_on(editor.write.connection, entity.dataset_id, entity.id)
            draft.add_inferred(Entry(Topic(kind), name, value, entity.name) for kind, name, value in inferred)
        return cls(editor, entity, draft)

    def value(self, topic: Topic, key: str = "") -> str | None:
        in_force = self.draft.in_force(self._slot(topic, key))
        if not in_force and topic is Topic.DESCRIPTION and isinstance(self.entity, ColumnRecord):
            # This one came with a schema.
            return self.entity.description
        return in_force[0].value if in_force else None

    def keys(self, topic: Topic) -> list[str]:
        return [self.draft.in_force(slot)[0].key for slot in self.draft.slots(topic)]

    def set(self, topic: Topic, value: str | None) -> None:
        """A blank value hides what sources say; None takes the edit back, and theirs shows again."""
        if value is None:
            self._change(topic, "", [])
        else:
            self.put(topic, "", [value if value.strip() else None])

    def put(self, topic: Topic, key: str, values: Sequence[str | None]) -> None:
        key = key.strip()
        entries = [
            Entry(topic, key, self._redacted(topic, key, value), self._column, edit=self.editor.edit)
            for value in dict.fromkeys(values)
        ]
        self._change(topic, key, entries)

    def add(self, topic: Topic, key: str) -> None:
        """Vouch for an owner, tag or the like, with whatever role or value it has."""
        check_name(key, f"the name of the {topic}")
        slot = self._slot(topic, key)
        if not any(not entry.removed for entry in self.draft.curated(slot)):
            self.put(topic, key, [entry.value for entry in self.draft.in_force(slot)] or [None])

    def remove(self, topic: Topic, key: str) -> None:
        if in_force := self.draft.in_force(self._slot(topic, key)):
            self._change(topic, key, [Entry(topic, in_force[0].key, None, self._column, removed=True)])

    def keep_only(self, topic: Topic, keys: Sequence[str]) -> None:
        wanted = {self._slot(topic, key) for key in keys}
        for key in self.keys(topic):
            if self._slot(topic, key) not in wanted:
                self.remove(topic, key)

    def retire(self, new_name: str | None) -> None:
        """Rename a label or, with no new name, delete it."""
        for slot in self.draft.slots():
            self.draft.replace_curated(slot, [])
        entry = Entry(Topic.REPLACED_BY, value=new_name, edit=self.editor.edit)
        self.draft.replace_curated(entry.slot, [entry])
        self.editor.log(self.entity, "name", self.entity.name, new_name)

    def refuse_conflict(self, topic: Topic, added: Sequence[str], removed: Sequence[str]) -> None:
        removed_slots = {self._slot(topic, key) for key in removed}
        for key in added:
            check_name(key, f"the name of the {topic}")
            if self._slot(topic, key) in removed_slots:
                raise CatalogError(f"The {topic} {key!r} is both added and removed.")

    def _slot(self, topic: Topic, key: str) -> Slot:
        return Entry(topic, key.strip(), column=self._column).slot

    def _change(self, topic: Topic, key: str, entries: list[Entry]) -> None:
        slot = self._slot(topic, key)
        if say_the_same(self.draft.curated(slot), entries):
            return
        before = self._shown(topic, key)
        self.draft.replace_curated(slot, entries)
        self.editor.log_slot(self.entity, self.draft, slot, before, self._shown(topic, key))

    def _shown(self, topic: Topic, key: str) -> str | None:
        if not key:
            return self.value(topic)
        in_force = self.draft.in_force(self._slot(topic, key))
        if not in_force:
            return None
        curated = self.draft.curated(self._slot(topic, key))
        values = dict.fromkeys(entry.value for entry in curated or in_force if entry.value)
        return f"{in_force[0].key}={', '.join(values)}" if values else in_force[0].key

    def _redacted(self, topic: Topic, key: str, value: str | None) -> str | None:
        if value is None:
            return None
        # A property's name can mark its value as a secret. A tag named `secret` holds none.
        masked: str = (
            next(iter(redact({key: value}).values())) if topic is Topic.PROPERTY else redact_text(value)
        )
        if masked != value:
            notice = Notice(self.entity.urn, f"part of its {topic} looks like a secret, and was masked")
            self.editor.edited.notices.append(notice)
        return masked
