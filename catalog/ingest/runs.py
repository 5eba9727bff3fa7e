"""Take events into their runs, and sight what each run now says."""

from collections.abc import Iterable, Sequence
from typing import cast

from catalog.ingest.late_events import reopen_pruned
from catalog.ingest.pending import Write
from catalog.ingest.sighting import Sightings
from catalog.model.fold import rows
from catalog.model.fold.reports import occasion_of, statements_of
from catalog.model.fold.run import Run
from catalog.model.fold.run import said as said_of
from catalog.model.fold.stripping import without_purged
from catalog.model.names import RunName
from catalog.model.records import JobEvent, RunState, RunUpdate
from catalog.model.signals import Signal, SignalKind
from catalog.model.statements import RunReport
from catalog.model.times import PRESENT
from catalog.store.writes.dependents import outputs_of
from catalog.store.writes.differences import replace_rows
from catalog.store.writes.exclusions import excluded_names, lift_exclusions
from catalog.store.writes.runs import OpenRun, load_runs, save_runs
from catalog.store.writes.statements import load_statements
from catalog.store.writes.tasks import Task, sql_scopes_of


async def take_in_events(
    write: Write, sightings: Sightings, events: Sequence[tuple[JobEvent, RunUpdate]]
) -> None:
    if not events:
        return
    names = {RunName(event.job, update.run_id) for event, update in events}
    names.update(update.parent for _, update in events if update.parent)
    stored = await load_runs(write.connection, [name.id for name in names])
    reopened = await reopen_pruned(write, sightings, events, stored)
    runs = {name: stored.get(name.id) or reopened.get(name.id) or OpenRun(Run(name)) for name in names}
    had_failed = {run_id for run_id, opened in stored.items() if opened.run.state is RunState.FAILED}
    reports: dict[int, RunReport] = {}
    for event, update in events:
        opened = runs[RunName(event.job, update.run_id)]
        report_id = sightings.keep(event.report)
        reports[report_id] = event.report
        known = report_id in opened.run.report_ids and (
            update.starts or update.state is said_of(opened.run.end)
        )
        if event.at is None and known:
            continue
        at = event.at or write.arrived_at
        opened.run.take_in(update, at, event.origin, report_id, opened.facets)
        sightings.name_job(event.job, at)
        if update.parent:
            runs[update.parent].run.name_as_parent(at)
            sightings.name_job(update.parent.job, at)
    revived = await lift_exclusions(
        write.connection, stored.keys() & {RunName(event.job, update.run_id).id for event, update in events}
    )
    if revived:
        job_ids = {stored[run_id].run.name.job.id for run_id in revived}
        write.to_trace += map(Task, await sql_scopes_of(write.connection, job_ids))
    changed = [
        opened
        for opened in runs.values()
        if (opened.run.first_at or opened.run.named_at)
        and (opened.memory() != opened.stored_memory or opened.run.name.id in revived)
    ]
    write.added["runs"] += sum(1 for opened in changed if opened.stored_memory is None)
    write.rows_changed += len(changed)
    for run in (opened.run for opened in changed):
        if run.failed_at and run.state is RunState.FAILED and run.name.id not in had_failed:
            write.signals.append(Signal(SignalKind.FAILURE, run.name.id, run.failed_at))
    await save_runs(write.connection, await restate_runs(write, sightings, changed, reports))


async def restate_runs(
    write: Write, sightings: Sightings, runs: Sequence[OpenRun], reports: dict[int, RunReport]
) -> list[tuple[OpenRun, list[rows.RunDataset]]]:
    """`reports` holds those that are not stored yet."""
    wanted = {report_id for opened in runs for report_id in opened.run.report_ids} - reports.keys()
    reports = reports | cast(dict[int, RunReport], await load_statements(write.connection, wanted))
    excluded = await excluded_names(write.connection, [opened.run.name.id for opened in runs])
    with_datasets = []
    for opened in runs:
        run_id = opened.run.name.id
        report = opened.run.report(reports)
        with_datasets.append((opened, opened.run.datasets(report)))
        if opened.stored_memory is not None:
            sightings.supersede([run_id])
        if occasion := occasion_of(opened.run):
            for said in without_purged(statements_of(report, occasion), excluded[run_id]):
                sightings.add(said, said.at or occasion.start, cause_id=run_id)
    difference = await replace_rows(
        write.connection,
        rows.RunDataset,
        [opened.run.name.id for opened in runs],
        (row for _, datasets in with_datasets for row in datasets if row.name_id not in excluded[row.run_id]),
    )
    write.count(difference)
    for row in difference.both():
        if row.is_output and row.failed is not None:
            write.rescore([row.name_id], PRESENT if row.failed or row.rows is None else row.at)
    # A run that ends without naming an output speaks for all its job's outputs.
    silent = {
        opened.run.name.job.id
        for opened, datasets in with_datasets
        if opened.run.ended_at and not any(row.is_output for row in datasets)
    }
    write.rescore(await outputs_of(write.connection, _jobs_with_failures(runs) | silent))
    return with_datasets


def _jobs_with_failures(runs: Iterable[OpenRun]) -> set[int]:
    """A failed run may count against its job's other outputs, and stops counting once it is retried."""
    return {opened.run.name.job.id for opened in runs if opened.run.failed_at}
