"""A dataset as any event gives it, and what can be said of it without folding a run."""

from collections.abc import Iterator
from datetime import datetime

from catalog.model.names import DatasetName, unquote
from catalog.model.statements import Aliases, Said, Speaker
from catalog.sources.openlineage.annotations import dataset_description, dataset_labels
from catalog.sources.openlineage.parts import Part, identity

_FACET_HOLDERS = ("facets", "inputFacets", "outputFacets")
_STRUCTURE = frozenset(("schema", "columnLineage"))
# Flink's in-memory catalog: another job can use the same name for another topic.
_JOB_LOCAL = "default_catalog."


class EventDataset:
    def __init__(self, part: Part) -> None:
        self.name = DatasetName(part.required_text("namespace"), part.required_text("name"))
        self.holders = [holder for key in _FACET_HOLDERS if part.has(key) and (holder := part.part(key))]
        # Producers disagree on which holder a facet belongs in. Where two have it, `facets` counts.
        members = {key: facet for holder in self.holders[::-1] for key, facet in holder.members.items()}
        self.facets = Part(members, self.holders[0].path if self.holders else part.path, part.warnings)
        self.aliases = tuple(sorted(set(self._symlinks()))) if "symlinks" in members else ()

    def _symlinks(self) -> Iterator[DatasetName]:
        for symlink in self.facets.facet("symlinks").parts("identifiers"):
            alias = symlink.dataset_name()
            if alias and alias != self.name and not unquote(alias.name).lower().startswith(_JOB_LOCAL):
                yield alias

    @property
    def identities(self) -> set[int]:
        return {identity(self.name), *map(identity, self.aliases)}

    def wherever(self, facet: str) -> list[Part]:
        """Every copy of a facet."""
        if facet not in self.facets.members:
            return []
        return [holder.facet(facet) for holder in self.holders if holder.has(facet)]

    def lifecycle(self) -> tuple[bool | None, DatasetName | None]:
        """Whether it was dropped, if the event says, and the name it had before a rename."""
        if not self.facets.has("lifecycleStateChange"):
            return None, None
        facet = self.facets.facet("lifecycleStateChange")
        change = facet.word("lifecycleStateChange")
        previous = facet.part("previousIdentifier")
        old_name = previous.dataset_name() if previous and change == "RENAME" else None
        if old_name and identity(old_name) == identity(self.name):
            old_name = None
        return None if change is None else change == "DROP", old_name

    def is_rebuilt(self) -> bool:
        if not self.facets.has("lifecycleStateChange"):
            return False
        change = self.facets.facet("lifecycleStateChange").word("lifecycleStateChange")
        return change in ("CREATE", "OVERWRITE", "TRUNCATE")

    def said(self, speaker: Speaker, at: datetime) -> Iterator[Said]:
        if self.facets.members.keys() <= _STRUCTURE:
            return
        # With no job in it, the thousands of jobs that read one table share a scope.
        anyone = Speaker(speaker.origin)
        if self.aliases:
            yield Said(self.name, anyone, Aliases(self.aliases), at)
        elif self.facets.part("symlinks").is_deleted:
            yield Said(self.name, anyone, Aliases(), at, replaces=True)
        description, labels = dataset_description(self.name, self.facets), dataset_labels(self.facets)
        if description:
            yield Said(self.name, anyone, description, at)
        if labels:
            yield Said(self.name, speaker, labels, at)
