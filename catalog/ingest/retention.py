"""Prune old raw events and old runs. The graph needs neither those events nor runs that changed nothing."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from catalog.ingest.edits.editor import Editor
from catalog.ingest.old_runs import count_repeats, prune_runs
from catalog.ingest.pipeline import Pipeline
from catalog.model.times import RUNS_ALWAYS_KEPT, now
from catalog.sources.openlineage.making import outline
from catalog.store.database import Database
from catalog.store.writes import retention

SCANNED_AT_ONCE = 2000
# One event can be a megabyte, and other writers take turns between transactions.
DELETED_AT_ONCE = 50


class Pruned(NamedTuple):
    events: int
    runs: int


async def count_prunable(
    database: Database, events_before: datetime | None, runs_before: datetime | None
) -> Pruned:
    return Pruned(
        sum([len(ids) async for ids in _prunable(database, events_before)]) if events_before else 0,
        await count_repeats(database, _at_the_latest(runs_before)) if runs_before else 0,
    )


async def prune(
    database: Database,
    pipeline: Pipeline,
    events_before: datetime | None,
    runs_before: datetime | None,
    actor: str,
) -> Pruned:
    events = runs = 0
    if events_before:
        entry = _AuditEntry(pipeline, actor, "rawEvents", "arrived", events_before)
        events = await _prune_events(database, events_before, entry)
    if runs_before:
        entry = _AuditEntry(pipeline, actor, "runs", "ended", _at_the_latest(runs_before))
        runs = await prune_runs(database, entry.before, entry.write_once)
    return Pruned(events, runs)


def _at_the_latest(runs_before: datetime) -> datetime:
    """The caller's clock may be ahead."""
    return min(runs_before, now() - RUNS_ALWAYS_KEPT)


@dataclass
class _AuditEntry:
    pipeline: Pipeline
    actor: str
    field: str
    verb: str
    before: datetime
    is_written: bool = False

    async def write_once(self) -> None:
        """Before anything goes, so that a prune which is interrupted is in the audit log too."""
        if not self.is_written:
            await self.pipeline.edit(self.actor, "prune", self._log)
            self.is_written = True

    async def _log(self, editor: Editor) -> None:
        async with editor.input(0, None):
            editor.log(
                None, self.field, f"{self.verb} before {self.before.isoformat(timespec='seconds')}", None
            )


async def _prune_events(database: Database, before: datetime, entry: _AuditEntry) -> int:
    pruned = 0
    async for ids in _prunable(database, before):
        await entry.write_once()
        async with database.read() as connection:
            bodies = await retention.bodies_of_runs(connection, ids)
        outlines = await asyncio.to_thread(_outlines, bodies)
        async with database.write() as connection:
            pruned += await retention.replace_with_outlines(connection, ids, outlines)
    return pruned


def _outlines(bodies: Mapping[UUID, str]) -> dict[UUID, str]:
    return {event_id: outline(body) for event_id, body in bodies.items()}


async def _prunable(database: Database, before: datetime) -> AsyncIterator[list[UUID]]:
    after = None
    while True:
        async with database.read() as connection:
            found = await retention.events_after(connection, after, SCANNED_AT_ONCE, before)
        if not found:
            return
        ids = [event_id for event_id, is_prunable in found if is_prunable]
        for start in range(0, len(ids), DELETED_AT_ONCE):
            yield ids[start : start + DELETED_AT_ONCE]
        after = found[-1][0]
