"""Prune old runs that only repeated their neighbours. Keeping a run is always safe, so any doubt keeps it."""

from bisect import bisect_left
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from catalog.ingest.late_events import speakers_of
from catalog.ingest.pending import Stale, Write
from catalog.ingest.refold import refold
from catalog.ingest.sighting import Sightings
from catalog.model.times import BEGINNING
from catalog.store.database import Connection, Database
from catalog.store.reads.timings import RUNS_TIMED
from catalog.store.writes import names, old_runs
from catalog.store.writes.old_runs import OldRun, Repeat
from catalog.store.writes.runs import load_runs

LATEST_KEPT = RUNS_TIMED
# As far back as provenance goes unless it is asked for more.
STEPS_KEPT = 20
RUNS_AT_ONCE = 200
# Checking runs from before a change folds the whole history again, however few go. Such batches grow.
MOST_RUNS_AT_ONCE = 3200
_IDS_AT_ONCE = 1000
_FIRST = (BEGINNING, -(2**63))


class _WouldChangeTheGraph(Exception):
    pass


class _Page(NamedTuple):
    runs: list[OldRun]
    repeats: list[Repeat]
    needed_a_fold: bool = False

    @property
    def ids(self) -> set[int]:
        return {each.run.id for each in self.repeats}


async def count_repeats(database: Database, before: datetime) -> int:
    return await _Pruning(database, before, None).run()


async def prune_runs(database: Database, before: datetime, announce: Callable[[], Awaitable[None]]) -> int:
    """Returns how many went. `announce` is called before each batch goes."""
    return await _Pruning(database, before, announce).run()


@dataclass
class _Pruning:
    database: Database
    before: datetime
    # None in a dry run.
    announce: Callable[[], Awaitable[None]] | None
    needed: set[int] = field(default_factory=set)
    # What a dry run would have deleted by now.
    counted: set[int] = field(default_factory=set)
    # The jobs with a run that only its children keep.
    waiting: dict[int, datetime] = field(default_factory=dict)

    async def run(self) -> int:
        jobs: dict[int, datetime] = {}
        async for ids in _ids_of(self.database, "jobs"):
            async with self.database.read() as connection:
                jobs |= await old_runs.jobs_with_more_runs(connection, ids, LATEST_KEPT, self.before)
        if jobs:
            self.needed = await _behind_the_present(self.database)
        total = 0
        while gone := sum([await self._of_job(*job) for job in jobs.items()]):
            total += gone
            jobs, self.waiting = self.waiting, {}
        return total

    async def _of_job(self, job_id: int, until: datetime) -> int:
        """The runs at a page's ends are only neighbours, so pages overlap."""
        total, start, size = 0, _FIRST, RUNS_AT_ONCE
        while True:
            async with self.database.read() as connection:
                page = await self._page(connection, job_id, start, until, size)
            deleted: set[int] = set()
            if self.announce is None:
                total += len(page.ids - self.counted)
                self.counted |= page.ids
            elif page.repeats:
                await self.announce()
                try:
                    page = await self._delete(job_id, start, until, size)
                    deleted = page.ids
                except _WouldChangeTheGraph:
                    if size > RUNS_AT_ONCE:
                        size = RUNS_AT_ONCE
                        continue
                total += len(deleted)
            if len(page.runs) < size + 2 or page.runs[-1].first_at >= until:
                return total
            start = next(run[:2] for run in reversed(page.runs[:-1]) if run.id not in deleted)
            size = min(2 * size, MOST_RUNS_AT_ONCE) if page.needed_a_fold else RUNS_AT_ONCE

    async def _delete(self, job_id: int, start: tuple[datetime, int], until: datetime, size: int) -> _Page:
        async with self.database.write() as connection:
            # An event may have come since the page was read.
            page = await self._page(connection, job_id, start, until, size)
            if page.repeats and await _delete_unless_needed(connection, job_id, page.repeats):
                page = page._replace(needed_a_fold=True)
        return page

    async def _page(
        self, connection: Connection, job_id: int, start: tuple[datetime, int], until: datetime, size: int
    ) -> _Page:
        runs = await old_runs.runs_from(connection, job_id, start, size + 2)
        last_at = max((run.last_at for run in runs), default=start[0])
        changes = await old_runs.changes_near(connection, job_id, start[0], last_at)
        page = _Page(runs, [])
        for repeat in map(Repeat, runs, runs[1:], runs[2:]):
            run = repeat.run
            if run.last_at >= until or run.id in self.needed or not _changed_nothing(repeat, changes):
                continue
            if self.counted.issuperset(run.children):
                page.repeats.append(repeat)
            else:
                self.waiting[job_id] = until
        return page


def _changed_nothing(repeat: Repeat, changes: Sequence[datetime]) -> bool:
    """The runs beside a change are kept too: they show what held until it, and from it."""
    if not all(run.is_plain and run.likeness == repeat.run.likeness for run in repeat):
        return False
    following = bisect_left(changes, repeat.before.first_at)
    return following == len(changes) or changes[following] > max(run.last_at for run in repeat)


async def _delete_unless_needed(connection: Connection, job_id: int, repeats: Sequence[Repeat]) -> bool:
    """The fold has the last word: if it gives another row without these runs, the transaction is undone.

    Returns whether anything had to be folded.
    """
    samples = {each.run.likeness: each.run.id for each in repeats}.values()
    speaker_ids = {
        speaker_id
        for opened in (await load_runs(connection, list(samples))).values()
        for speaker_id in speakers_of(opened.run)
    }
    write = Write(connection)
    await Sightings(write).unsettle(await old_runs.take_sightings(connection, job_id, repeats, speaker_ids))
    needed_a_fold = write.stale != Stale()
    await refold(write)
    if write.rows_changed:
        raise _WouldChangeTheGraph
    await old_runs.replace_with_notes(connection, [each.run.id for each in repeats])
    return needed_a_fold


async def _behind_the_present(database: Database) -> set[int]:
    """The runs in the provenance of each dataset's latest version."""
    frontier: set[int] = set()
    async for name_ids in _ids_of(database, "dataset_names"):
        async with database.read() as connection:
            frontier |= await old_runs.last_writers(connection, name_ids)
    needed = set(frontier)
    # The last step names the versions that it read.
    for _ in range(STEPS_KEPT + 1):
        frontier = await _met_by(database, frontier) - needed
        needed |= frontier
    return needed


async def _met_by(database: Database, run_ids: Collection[int]) -> set[int]:
    ids, met = list(run_ids), set()
    for start in range(0, len(ids), _IDS_AT_ONCE):
        async with database.read() as connection:
            met |= await old_runs.writers_met_by(connection, ids[start : start + _IDS_AT_ONCE])
    return met


async def _ids_of(database: Database, table: str) -> AsyncIterator[list[int]]:
    after = None
    while True:
        async with database.read() as connection:
            ids = await names.ids_after(connection, table, after, _IDS_AT_ONCE)
        if not ids:
            return
        yield ids
        after = ids[-1]
