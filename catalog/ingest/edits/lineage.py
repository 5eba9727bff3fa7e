"""Edges that a person draws or strikes out."""

from typing import NamedTuple

from msgspec.structs import replace

from catalog.ingest.edits.editor import Editor
from catalog.model.errors import CatalogError
from catalog.model.ids import digest
from catalog.model.names import DatasetName, JobName, parse_job_urn
from catalog.model.namespaces import DEFAULT_NAMESPACE
from catalog.model.secrets import redact_text
from catalog.model.statements import CURATOR, ColumnFlow, Lineage, Veto
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.entities import find_subject
from catalog.store.reads.labels import Subject
from catalog.store.writes.dependents import claims_in_force


class _Edge(NamedTuple):
    source: Subject
    target: Subject
    subject: DatasetName
    veto: Veto
    # The speaker id and operation of each claim in force.
    claims: list[tuple[int, str | None]]


async def add_edge(editor: Editor, source: str, target: str, job: str | None, operation: str | None) -> None:
    edge = await _find(editor, source, target)
    speaker = replace(CURATOR, job=await _job(editor, job)) if job else CURATOR
    operation = redact_text(operation) if operation else None
    stated = [each for speaker_id, each in edge.claims if speaker_id == digest(speaker)]
    if stated and operation in (None, *stated):
        return
    if edge.veto.source_column is None:
        lineage = Lineage((edge.veto.source,), operation=operation)
    else:
        flow = ColumnFlow(edge.veto.source, edge.veto.source_column, edge.veto.target_column)
        lineage = Lineage(flows=(flow,), operation=operation)
    if editor.say(edge.subject, lineage, speaker):
        editor.say(edge.subject, replace(edge.veto, lifted=True))
        urn = edge.source.urn
        editor.log(edge.target, "upstream", urn if edge.claims else None, urn, under=edge.subject)


async def remove_edge(editor: Editor, source: str, target: str) -> None:
    edge = await _find(editor, source, target)
    if edge.claims and editor.say(edge.subject, edge.veto):
        editor.log(edge.target, "upstream", edge.source.urn, None, under=edge.subject)


async def _find(editor: Editor, source_ref: str, target_ref: str) -> _Edge:
    source, target = [await editor.find(ref, ["dataset", "column"]) for ref in (source_ref, target_ref)]
    if type(source) is not type(target):
        raise CatalogError(f"An edge joins two datasets or two columns, not {source.urn} and {target.urn}.")
    editor.edited.entities += [source, target]
    source_name, subject = await editor.name_of(source), await editor.name_of(target)
    connection = editor.write.connection
    if isinstance(source, ColumnRecord) and isinstance(target, ColumnRecord):
        claims = await claims_in_force(
            connection, source.dataset_id, target.dataset_id, (source.id, target.id)
        )
        return _Edge(source, target, subject, Veto(source_name, source.name, target.name), claims)
    return _Edge(
        source, target, subject, Veto(source_name), await claims_in_force(connection, source.id, target.id)
    )


async def _job(editor: Editor, ref: str) -> JobName | None:
    """A job that the catalog has not heard of is created."""
    if found := await find_subject(editor.snapshot, ref, ["job"]):
        return JobName(found.namespace, found.name)
    return editor.cleaner.job(parse_job_urn(ref.strip()) or JobName(DEFAULT_NAMESPACE, ref.strip()))
