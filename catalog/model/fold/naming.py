"""The datasets, jobs and labels that a statement names besides its subject."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from catalog.model.errors import InvalidRecord
from catalog.model.fold.claims import source_names
from catalog.model.fold.curation import label_in
from catalog.model.fold.lineage import marks
from catalog.model.ids import digest
from catalog.model.names import DatasetName, JobName, LabelKind, LabelName, parse_dataset_urn, parse_job_urn
from catalog.model.statements import (
    Aliases,
    Annotation,
    Code,
    Entry,
    JobDatasets,
    Lineage,
    Listing,
    RunReport,
    Statement,
    Topic,
    Veto,
)


def datasets_in(statement: Statement) -> Iterable[DatasetName]:
    match statement:
        case Lineage():
            return source_names(statement)
        case Veto():
            return (statement.source,)
        case Aliases():
            return statement.names
        case JobDatasets():
            return (*statement.inputs, *statement.outputs)
        case RunReport():
            return [each.name for each in statement.inputs] + [each.name for each in statement.outputs]
    return ()


def labels_in(statement: Statement, own_kind: LabelKind | None) -> Iterator[LabelName]:
    """`own_kind` is given where the subject is itself a label."""
    if isinstance(statement, Annotation):
        yield from filter(None, (label_in(entry, own_kind) for entry in statement.entries))


def jobs_in(statement: Statement) -> Iterator[JobName]:
    if isinstance(statement, Annotation):
        for entry in statement.entries:
            urn = {Topic.PARENT: entry.value, Topic.DEPENDS_ON: entry.key}.get(entry.topic)
            # A term's parent is free text, which may look like a broken URN.
            with suppress(InvalidRecord):
                if urn and (job := parse_job_urn(urn)):
                    yield job


def successor_in(entry: Entry) -> DatasetName | None:
    return parse_dataset_urn(entry.value or "") if entry.topic is Topic.SUCCESSOR else None


def marks_of(statement: Statement) -> list[int]:
    """What finds a stored statement: the id of all that it may name, and the marks of its flows."""
    if isinstance(statement, Lineage):
        return marks(statement)
    if isinstance(statement, Code):
        return [
            digest("code", statement.text.strip()),
            *([digest(statement.commit)] if statement.commit else ()),
        ]
    if isinstance(statement, Listing):
        return [scope_id for scope_id, _ in statement.members]
    if not isinstance(statement, Annotation):
        return sorted({name.id for name in datasets_in(statement)})
    ids = {label.id for kind in LabelKind for label in labels_in(statement, kind)}
    ids.update(job.id for job in jobs_in(statement))
    ids.update(name.id for name in map(successor_in, statement.entries) if name)
    return sorted(ids)
