"""Write cleaned items in one transaction."""

from collections.abc import Iterator, Sequence
from itertools import chain

from catalog.ingest.executions import take_in_executions
from catalog.ingest.harvests import take_in_harvests, vanished_files, withdraw_unlisted
from catalog.ingest.late_events import answer_late
from catalog.ingest.pending import Write
from catalog.ingest.refold import refold
from catalog.ingest.runs import take_in_events
from catalog.ingest.sighting import Sightings, scope_id_of, scope_of
from catalog.model.fold.naming import datasets_in
from catalog.model.fold.reports import Occasion, statements_of
from catalog.model.ids import digest
from catalog.model.names import RunName
from catalog.model.namespaces import DEFAULT_NAMESPACE
from catalog.model.records import Harvest, Item, Receipt, Record, Rejection, Sweep
from catalog.model.statements import Annotation, Evidence, Said, Speaker, Sql
from catalog.store.database import Connection
from catalog.store.writes import runs
from catalog.store.writes.commits import save_commits
from catalog.store.writes.sightings import already_said


async def write_items(connection: Connection, items: Sequence[Item]) -> Receipt:
    write = Write(connection)
    records = [item for item in items if isinstance(item, Record)]
    given = [item for item in items if isinstance(item, Harvest)]
    harvests = [harvest for harvest in given if harvest.at_is_given]
    # Two versions of one document might both take the arrival time, so only the later counts.
    harvests += {(each.document, each.at): each for each in given if not each.at_is_given}.values()
    sightings = Sightings(write)
    await _take_in_records(write, sightings, [record for record in records if not record.executions])
    await take_in_executions(write, sightings, [record for record in records if record.executions])
    await take_in_harvests(write, sightings, harvests)
    await answer_late(write, await sightings.save())
    notices = []
    for sweep in (item for item in items if isinstance(item, Sweep)):
        emptied, warnings = await vanished_files(write, sweep)
        sightings = Sightings(write)
        await take_in_harvests(write, sightings, emptied)
        await sightings.save()
        harvests += emptied
        notices += warnings
    notices += await withdraw_unlisted(write, list({each.document: each for each in harvests}.values()))
    await refold(write)
    await runs.save_rejections(
        connection, (item for item in items if isinstance(item, Rejection)), write.arrived_at
    )
    receipt = write.receipt()
    receipt.notices = [*write.notices.values(), *notices]
    return receipt


async def _take_in_records(write: Write, sightings: Sightings, records: Sequence[Record]) -> None:
    connection = write.connection
    events = [(event, event.run) for record in records for event in record.events if event.run]
    await take_in_events(write, sightings, events)
    all_said = [said for record in records for said in _said_in(record, write)]
    undated = {(scope_id_of(said), digest(said.statement)) for said in all_said if said.at is None}
    repeated = await already_said(connection, undated)
    for said in all_said:
        if said.at or (scope_id_of(said), digest(said.statement)) not in repeated:
            sightings.add(said, said.at or write.arrived_at)
    checked = await runs.save_checks(
        connection, ((check, _origin_of(record)) for record in records for check in record.checks)
    )
    measured = await runs.save_measurements(
        connection, ((each, _origin_of(record)) for record in records for each in record.measurements)
    )
    committed = await save_commits(
        connection, ((each, _origin_of(record)) for record in records for each in record.commits)
    )
    raw = [_raw_event(write, record, record.raw) for record in records if record.raw is not None]
    write.added.update(events=await runs.save_events(connection, raw, write.arrived_at), checks=len(checked))
    write.rows_changed += len(checked) + len(measured) + len(committed)
    write.rescore(committed)
    write.rescore(name_id for name_id, _ in checked)
    for name_id, since in measured:
        write.rescore([name_id], since)


def _said_in(record: Record, write: Write) -> Iterator[Said]:
    yield from record.said
    for event in record.events:
        if event.run is None:
            at = event.at or write.arrived_at
            yield from statements_of(
                event.report, Occasion(event.job, event.origin, at, at, Evidence.DECLARED)
            )
            yield Said(event.job, Speaker(event.origin, event.job), Annotation(), at)
    named = {each.name.id for event in record.events for each in event.report.inputs}
    named.update(each.name.id for event in record.events for each in event.report.outputs)
    observed = {(each.dataset, each.at) for each in record.checks}
    observed.update((each.dataset, each.at) for each in record.measurements)
    observed.update((each.dataset, each.at) for each in record.commits)
    for dataset, at in observed:
        if dataset.id not in named:
            yield Said(dataset, Speaker(_origin_of(record)), Annotation(), at)


def _origin_of(record: Record) -> str:
    origins = chain(
        (event.origin for event in record.events),
        (said.speaker.origin for said in record.said),
        (each.dataset.namespace for each in record.checks),
        (each.dataset.namespace for each in record.measurements),
    )
    return record.origin or next(origins, DEFAULT_NAMESPACE)


def _raw_event(write: Write, record: Record, body: str) -> runs.RawEvent:
    run_id = next((RunName(event.job, event.run.run_id).id for event in record.events if event.run), None)
    all_said = _said_in(record, write) if run_id is None else ()
    name_ids = {name.id for said in all_said for name in (said.subject, *datasets_in(said.statement))}
    return runs.RawEvent(body, _origin_of(record), run_id, sorted(name_ids), record.event_time)


def query_scopes_in(items: Sequence[Item]) -> dict[int, str]:
    logged = (item for item in items if isinstance(item, Record) and item.executions)
    return {scope_id_of(record.said[0]): record.place for record in logged}


def sql_scopes_in(item: Item) -> dict[int, str]:
    if isinstance(item, Record):
        return {
            scope_of(event.job, Speaker(event.origin, event.job, evidence=Evidence.PARSED), "sql").id: (
                f"SQL of job {event.job.name}"
            )
            for event in item.events
            if event.report.sql
        }
    if isinstance(item, Harvest):
        scripts = (said for said in item.said if isinstance(said.statement, Sql))
        return {scope_id_of(said): item.place_of(said) for said in scripts}
    return {}
