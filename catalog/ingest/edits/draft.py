"""A subject's entries, with the changes that one transaction makes to them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from catalog.model.fold.annotations import fold_annotations
from catalog.model.fold.curation import Redirects, redirected
from catalog.model.fold.replay import Sighting
from catalog.model.names import LabelName, Subject
from catalog.model.statements import CURATOR, Annotation, Entry, Topic

Slot = tuple[Topic, str, str | None]


class Draft:
    def __init__(self, subject: Subject, sightings: Sequence[Sighting], redirects: Redirects) -> None:
        self.subject = subject
        # Entries by where they stand now, which for a renamed label is not where they were said.
        self._curated: dict[Slot, list[Entry]] = defaultdict(list)
        self._as_said: dict[Slot, list[Entry]] = defaultdict(list)
        self._others: dict[Slot, list[Entry]] = defaultdict(list)
        # What each changed slot held before.
        self._changed: dict[Slot, list[Entry]] = {}
        own_kind = subject.kind if isinstance(subject, LabelName) else None
        strongest_first = sorted(
            (span for span in fold_annotations(sightings)[0] if span.end is None),
            key=lambda span: (-span.fact.speaker.authority, span.start, span.fact.speaker_id),
            reverse=True,
        )
        for span in strongest_first:
            for noted, _, end in redirected(span, redirects, own_kind):
                if end is None and noted.speaker == CURATOR:
                    self._curated[noted.entry.slot].append(noted.entry)
                    self._as_said[noted.entry.slot].append(span.fact.entry)
                elif end is None:
                    self._others[noted.entry.slot].append(noted.entry)

    def add_inferred(self, entries: Iterable[Entry]) -> None:
        """What classification and tag flow give, which no statement holds."""
        for entry in entries:
            if entry not in self._others[entry.slot]:
                self._others[entry.slot].append(entry)

    def curated(self, slot: Slot) -> list[Entry]:
        return self._curated.get(slot, [])

    def in_force(self, slot: Slot) -> list[Entry]:
        """Strongest first."""
        curated = self.curated(slot)
        return [] if any(entry.removed for entry in curated) else [*curated, *self._others.get(slot, [])]

    def slots(self, topic: Topic | None = None) -> list[Slot]:
        """Those of the subject itself in which something is in force."""
        used = dict.fromkeys([*self._curated, *self._others])
        return [slot for slot in used if topic in (None, slot[0]) and slot[2] is None and self.in_force(slot)]

    def replace_curated(self, slot: Slot, entries: list[Entry]) -> None:
        self._changed.setdefault(slot, self.curated(slot))
        self._curated[slot] = entries

    def undo_if_unchanged(self, slot: Slot) -> bool:
        """One list can set a thing and set it back. Then nothing has happened to it."""
        if slot in self._changed and say_the_same(self._changed[slot], self.curated(slot)):
            self._curated[slot] = self._changed.pop(slot)
        return slot not in self._changed

    def was_changed(self, slot: Slot) -> bool:
        return slot in self._changed

    def statement(self) -> Annotation | None:
        if not self._changed:
            return None
        return Annotation(
            entries=tuple(entry for slot in self._changed for entry in self._curated[slot]),
            retracts=tuple(entry for slot in self._changed for entry in self._as_said.get(slot, [])),
        )


def say_the_same(some: Sequence[Entry], others: Sequence[Entry]) -> bool:
    return {(entry.value, entry.removed) for entry in some} == {
        (entry.value, entry.removed) for entry in others
    }
