"""Collects what a source learns in any order, and says each scope once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import replace

from catalog.model.names import DatasetName, DocumentName, JobName, LabelName, Subject, normalise
from catalog.model.records import Harvest
from catalog.model.statements import (
    Aliases,
    Annotation,
    ColumnFlow,
    DatasetKind,
    Evidence,
    Existence,
    Field,
    JobDatasets,
    Lineage,
    Presence,
    Said,
    Schema,
    Speaker,
    Sql,
    Statement,
    Topic,
)
from catalog.sources.notes import Notes
from catalog.sources.options import Options


@dataclass
class Feed:
    """What feeds one dataset."""

    sources: set[DatasetName] = field(default_factory=set)
    flows: list[ColumnFlow] = field(default_factory=list)
    constants: set[str] = field(default_factory=set)
    operation: str | None = None
    # Why this may not be the whole story, and whether that may hide whole sources.
    problems: list[str] = field(default_factory=list)
    hides_sources: bool = False

    def hide_sources(self, *problems: str) -> None:
        self.problems += problems
        self.hides_sources = True

    def statement(self) -> Lineage:
        return Lineage(
            tuple(sorted(self.sources | {flow.source for flow in self.flows})),
            tuple(sorted(set(self.flows), key=repr)) if self.flows or self.constants else None,
            tuple(sorted(self.constants)),
            self.operation,
            tuple(dict.fromkeys(self.problems)),
            self.hides_sources,
        )


@dataclass
class Described:
    name: DatasetName
    notes: Notes = field(default_factory=Notes)
    columns: dict[str, Field] = field(default_factory=dict)
    # Only the system that holds a dataset knows that it has no other columns.
    has_all_columns: bool = False
    # None where the source only speaks of a dataset that something else holds.
    existence: Existence | None = None
    aliases: set[DatasetName] = field(default_factory=set)

    def add_column(self, name: str, data_type: str | None = None, *, nested: bool = False) -> None:
        self.columns.setdefault(self.name.column_key(name), Field(name, data_type, nested=nested))

    def statements(self) -> Iterator[Statement]:
        yield self.notes.annotation()
        if self.existence:
            yield Presence(self.existence)
        if self.columns or self.has_all_columns:
            yield Schema(tuple(self.columns.values()), complete=self.has_all_columns)
        if self.aliases:
            yield Aliases(tuple(sorted(self.aliases)))


class Draft:
    """One version of a document: a file, or one object of a service."""

    def __init__(
        self, document: DocumentName, evidence: Evidence = Evidence.PARSED, *, is_scan: bool = False
    ) -> None:
        """A scan asks the system that holds a dataset, which is believed however much the dataset has lost.

        Where it says that the dataset exists, its document's path must end with the dataset's name. Once
        that document is withdrawn the dataset is dropped, whoever else has named it.
        """
        self.document = document
        self._is_scan = is_scan
        self._speaker = Speaker(document.origin, file=document.path, evidence=evidence)
        # Set this to False once something could not be read. Nothing said earlier is then withdrawn.
        self.whole = True
        self._datasets: dict[int, Described] = {}
        self._feeds: dict[tuple[int, JobName | None], tuple[DatasetName, Feed]] = {}
        self._notes: dict[int, tuple[JobName | LabelName, Notes]] = {}
        self._queries: dict[str, Sql] = {}

    def about(self, name: DatasetName) -> Described:
        return self._datasets.setdefault(normalise(name).id, Described(name))

    def define(self, name: DatasetName, kind: DatasetKind) -> Described:
        """A dataset that ends when no document lists it any more."""
        described = self.about(name)
        described.existence = Existence.EXISTS
        described.notes.set(Topic.KIND, kind)
        return described

    def feed(self, target: DatasetName, job: JobName | None = None) -> Feed:
        return self._feeds.setdefault((normalise(target).id, job), (target, Feed()))[1]

    def notes(self, subject: JobName | LabelName) -> Notes:
        return self._notes.setdefault(subject.id, (subject, Notes()))[1]

    def query(self, label: str, sql: Sql) -> None:
        """The server traces it, and again as it learns schemas. `label` is unique within the document."""
        self._queries[label] = sql

    def harvest(self, place: str, options: Options, at: datetime | None = None) -> Harvest:
        return Harvest(
            place,
            self.document,
            tuple(self._said()),
            options.at or at,
            at_is_given=options.at is not None,
            complete=self.whole,
            allow_removals=options.allow_removals or self._is_scan,
        )

    def _said(self) -> Iterator[Said]:
        for described in self._datasets.values():
            yield from self._saying(described.name, described.statements())
        for subject, notes in self._notes.values():
            yield from self._saying(subject, [notes.annotation()])
        by_job: dict[JobName, tuple[set[DatasetName], set[DatasetName]]] = {}
        for (_, job), (target, feed) in self._feeds.items():
            lineage = feed.statement()
            yield from self._saying(target, [lineage], job)
            if job:
                inputs, outputs = by_job.setdefault(job, (set(), set()))
                inputs.update(lineage.sources)
                outputs.add(target)
        for job, (inputs, outputs) in by_job.items():
            yield from self._saying(job, [JobDatasets(tuple(sorted(inputs)), tuple(sorted(outputs)))], job)
        for label, sql in self._queries.items():
            file = f"{self.document.path}#{label}"
            speaker = Speaker(self.document.origin, file=file, evidence=Evidence.PARSED)
            yield Said(DocumentName(self.document.origin, file), speaker, sql, replaces=True)

    def _saying(
        self, subject: Subject, statements: Iterable[Statement], job: JobName | None = None
    ) -> Iterator[Said]:
        for statement in statements:
            added = statement if self.whole else _only_adding(statement)
            speaker = replace(self._speaker, job=job)
            if self._is_scan and isinstance(statement, Presence):
                speaker = replace(speaker, evidence=Evidence.OBSERVED)
            yield Said(subject, speaker, added, replaces=self.whole)


def _only_adding(statement: Statement) -> Statement:
    if isinstance(statement, Schema):
        return replace(statement, complete=False)
    return replace(statement, covers=()) if isinstance(statement, Annotation) else statement
