"""What the sources that read another catalog have in common."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from catalog.model.hosts import family_of, template, written
from catalog.model.names import DatasetName, DocumentName, JobName, LabelKind, LabelName
from catalog.model.records import Item, Notice
from catalog.model.statements import (
    Annotation,
    Authority,
    ColumnFlow,
    DatasetKind,
    Evidence,
    JobDatasets,
    Said,
    Schema,
    Sql,
    Topic,
)
from catalog.sources.draft import Described, Draft
from catalog.sources.input_file import InputFile
from catalog.sources.notes import Notes
from catalog.sources.options import Options
from catalog.sources.services.visit import Visit
from catalog.sources.wording import first_few


class SecondHand(Draft):
    """Its columns and their types yield to the table's own, whichever arrives first."""

    def __init__(self, document: DocumentName) -> None:
        super().__init__(document, Evidence.DECLARED)

    def _said(self) -> Iterator[Said]:
        for said in super()._said():
            match said.subject, said.statement:
                case _, Schema() as schema:
                    speaker = replace(said.speaker, authority=Authority.INFERRED)
                    yield replace(said, speaker=speaker, statement=replace(schema, second_hand=True))
                case DatasetName() as name, Annotation() as notes:
                    yield replace(said, statement=_adding_no_column(notes, self.about(name)))
                case _:
                    yield said


def _adding_no_column(notes: Annotation, described: Described) -> Annotation:
    entries = (
        replace(each, if_present=True)
        if each.column and described.name.column_key(each.column) in described.columns
        else each
        for each in notes.entries
    )
    return replace(notes, entries=tuple(entries))


class _Draft(SecondHand):
    def __init__(self, document: DocumentName) -> None:
        super().__init__(document)
        # A job may only read, so its edges do not show all that it uses.
        self.uses: dict[JobName, tuple[set[DatasetName], set[DatasetName]]] = {}

    def _said(self) -> Iterator[Said]:
        yield from (said for said in super()._said() if not isinstance(said.statement, JobDatasets))
        for job, (inputs, outputs) in self.uses.items():
            yield from self._saying(job, [JobDatasets(tuple(sorted(inputs)), tuple(sorted(outputs)))], job)


@dataclass
class Import:
    """What one file or server says. A server gets a document for each dataset, job and label.

    Another catalog holds no table, so it neither says that one exists nor gives a complete schema.
    """

    source: InputFile | Visit
    # Set this to False once something could not be read. Nothing said earlier is then withdrawn.
    whole: bool = True
    _drafts: dict[str, _Draft] = field(default_factory=dict)
    _labelled: set[str] = field(default_factory=set)
    _left_out: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def options(self) -> Options:
        return self.source.options

    @property
    def place(self) -> str:
        return self.source.label if isinstance(self.source, Visit) else self.source.place

    def dataset(self, name: DatasetName, kind: DatasetKind | None = None) -> Described:
        scheme, _, label = name.namespace.partition(":")
        if label and "/" not in label and family_of(scheme):
            self._labelled.add(name.namespace)
        if kind in (DatasetKind.DASHBOARD, DatasetKind.REPORT):
            return self._draft(name).define(name, kind)
        described = self._draft(name).about(name)
        described.notes.set(Topic.KIND, kind)
        return described

    def notes(self, subject: JobName | LabelName) -> Notes:
        return self._draft(subject).notes(subject)

    def label(self, kind: LabelKind, name: str) -> Notes:
        return self.notes(LabelName(kind, name.strip()))

    def edge(self, source: DatasetName, target: DatasetName, job: JobName | None = None) -> None:
        self._draft(job or target).feed(target, job).sources.add(source)
        if job:
            self.uses(job, [source], [target])

    def flow(self, flow: ColumnFlow, target: DatasetName, job: JobName | None = None) -> None:
        self.edge(flow.source, target, job)
        self._draft(job or target).feed(target, job).flows.append(flow)

    def uses(self, job: JobName, inputs: Iterable[DatasetName], outputs: Iterable[DatasetName]) -> None:
        reads, writes = self._draft(job).uses.setdefault(job, (set(), set()))
        reads.update(inputs)
        writes.update(outputs)

    def query(self, view: DatasetName, sql: Sql) -> None:
        self._draft(view).query(view.urn, sql)

    def gap(self, target: DatasetName, reason: str, *, hides_sources: bool = True) -> None:
        """Lineage into the target that could not be brought over."""
        feed = self._draft(target).feed(target)
        feed.problems.append(reason)
        feed.hides_sources |= hides_sources
        self.warn(reason, target.name)

    def warn(self, message: str, example: str) -> None:
        """One warning for all that share the message."""
        self._left_out[message].append(example)

    def items(self) -> Iterator[Item]:
        if isinstance(self.source, Visit):
            for key, draft in self._drafts.items():
                draft.whole = self.whole
                yield draft.harvest(f"{self.place}: {key}", self.options)
            if self.whole:
                yield self.source.sweep("entities", self._drafts)
        else:
            yield self._only(self.source).harvest(self.place, self.options, self.source.at)
        for message, examples in self._left_out.items():
            yield Notice(self.place, f"{message}: {first_few(list(dict.fromkeys(examples)), 1)}")
        for namespace in sorted(self._labelled):
            scheme = namespace.partition(":")[0]
            halves = written(namespace, "", is_prefix=True), template(scheme, "", 3, is_prefix=True)
            line = '["{}", "{}"]'.format(*halves)
            yield Notice(self.place, f"{namespace} names no host. This alias would place it: {line}")

    def _only(self, file: InputFile) -> _Draft:
        if "" not in self._drafts:
            self._drafts[""] = _Draft(file.document)
        self._drafts[""].whole = self.whole
        return self._drafts[""]

    def _draft(self, subject: DatasetName | JobName | LabelName) -> _Draft:
        if not isinstance(self.source, Visit):
            return self._only(self.source)
        if subject.urn not in self._drafts:
            self._drafts[subject.urn] = _Draft(self.source.document("entities", subject.urn))
        return self._drafts[subject.urn]
