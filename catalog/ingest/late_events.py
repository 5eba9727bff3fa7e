"""Bring back as much of pruned runs as a late event needs."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from datetime import datetime
from typing import cast

from catalog.ingest.pending import Write
from catalog.ingest.sighting import Sightings
from catalog.model.fold.run import Run, said
from catalog.model.ids import digest
from catalog.model.names import RunName
from catalog.model.records import JobEvent, RunState, RunUpdate
from catalog.model.statements import Existence, Presence, Speaker
from catalog.model.times import RUNS_ALWAYS_KEPT
from catalog.store.writes import pruned_runs
from catalog.store.writes.pruned_runs import PrunedRun
from catalog.store.writes.runs import OpenRun, load_runs
from catalog.store.writes.sightings import SightingRow, load_scopes, parse_speaker

_USED_ID = digest(Presence(Existence.USED))
# Past every phase of a real event, so that sending one again leaves the order of the reports alone.
_AFTER_ALL_PHASES = 10


def _is_late(write: Write, at: datetime | None) -> bool:
    return at is not None and at < write.arrived_at - RUNS_ALWAYS_KEPT


def speakers_of(run: Run) -> list[int]:
    """Those in whose name its events speak directly."""
    return [digest(Speaker(origin, job)) for origin in run.origins for job in (None, run.name.job)]


async def reopen_pruned(
    write: Write, sightings: Sightings, events: Sequence[tuple[JobEvent, RunUpdate]], stored: Container[int]
) -> dict[int, OpenRun]:
    """One event of a pruned run tells only part of it, so the rest is taken from the run that it repeated."""
    late = [(event, update) for event, update in events if _is_late(write, event.at)]
    names = (name for event, update in late for name in (RunName(event.job, update.run_id), update.parent))
    by_id = {name.id: name for name in names if name and name.id not in stored}
    taken = await pruned_runs.take(write.connection, by_id) if by_id else []
    if not taken:
        return {}
    sightings.supersede(each.id for each in taken)
    likes = await load_runs(write.connection, {each.like_id for each in taken})
    runs = {each.id: _like(likes[each.like_id].run, by_id[each.id], each) for each in taken}
    usual = await _said_by(write, likes)
    for each in taken:
        direct = (row for row in usual[each.like_id] if row.cause_id is None)
        sightings.add_rows(_again(row, likes[each.like_id].run, each) for row in direct)
    for run_id, name_id, version, rows in await pruned_runs.take_writes(write.connection, taken):
        run = runs[run_id]
        use, stamp = run.use_of(name_id, is_output=True), (cast(datetime, run.ended_at), 0, 0)
        use.version = None if version is None else (stamp, version)
        use.rows = None if rows is None else (stamp, rows)
    return {run_id: OpenRun(run) for run_id, run in runs.items()}


def _like(like: Run, name: RunName, pruned: PrunedRun) -> Run:
    began, ended, origin = pruned.first_at, pruned.ended_at, said(like.origin) or ""
    first, *later = like.report_ids
    return Run(
        name,
        first_at=began,
        last_at=ended,
        end=((ended, 0, 0), RunState.COMPLETED),
        origin=((began, 0, 0), origin),
        origins=[origin],
        reports=[
            (began, 0, first),
            *((ended, phase, each) for phase, each in enumerate(later, _AFTER_ALL_PHASES)),
        ],
    )


async def answer_late(write: Write, added: Sequence[SightingRow]) -> None:
    """What was said late held only until the next run said otherwise, so that run must speak again."""
    connection = write.connection
    late = [row for row in added if _is_late(write, row.since or row.at) and row.statement_id != _USED_ID]
    if not late or not await pruned_runs.any_pruned(connection):
        return
    news = await _news_for_jobs(write, late)
    nearby = await pruned_runs.around(connection, news)
    likes = await load_runs(connection, {pruned.like_id for *_, pruned in nearby})
    usual = await _said_by(write, likes)
    contradicted = {
        pruned
        for job_id, at, pruned in nearby
        if not news[job_id, at] <= set(map(_saying, usual[pruned.like_id]))
    }
    sightings = Sightings(write)
    for pruned in contradicted:
        sightings.add_rows(_again(row, likes[pruned.like_id].run, pruned) for row in usual[pruned.like_id])
    await sightings.save()


async def _said_by(write: Write, runs: Mapping[int, OpenRun]) -> dict[int, list[SightingRow]]:
    return {
        run_id: await pruned_runs.said_by(write.connection, run_id, speakers_of(opened.run))
        for run_id, opened in runs.items()
    }


def _saying(row: SightingRow) -> tuple[int, int, bool]:
    return row.scope_id, row.statement_id, row.replaces


async def _news_for_jobs(
    write: Write, late: Sequence[SightingRow]
) -> dict[tuple[int, datetime], set[tuple[int, int, bool]]]:
    """By job and time. Lineage concerns only the job that states it; a schema or a drop, all that use it."""
    scopes = await load_scopes(write.connection, {row.scope_id for row in late})
    users = await pruned_runs.jobs_using(write.connection, {scope.subject_id for scope in scopes.values()})
    news = defaultdict(set)
    for row in late:
        scope = scopes[row.scope_id]
        job = parse_speaker(scope.speaker).job
        is_shared = scope.aspect in ("schema", "presence") or (job is None and scope.aspect != "lineage")
        for job_id in users.get(scope.subject_id, ()) if is_shared else [job.id] if job else ():
            for at in (row.at, row.since or row.at):
                news[job_id, at].add(_saying(row))
    return dict(news)


def _again(row: SightingRow, like: Run, pruned: PrunedRun) -> SightingRow:
    at = pruned.ended_at if row.at == like.ended_at else pruned.first_at
    is_by_job = row.group_id is not None
    return SightingRow.of(
        row.scope_id,
        at,
        row.statement_id,
        row.replaces,
        since=pruned.first_at if is_by_job and pruned.first_at < at else None,
        group_id=pruned.group_id if is_by_job else None,
        cause_id=None if row.cause_id is None else pruned.id,
    )
