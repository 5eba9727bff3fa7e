"""Derive the whole graph again from what was said. On a sound catalog that changes nothing."""

from collections.abc import Awaitable, Callable

from catalog.ingest.mentions import recount_mentions
from catalog.ingest.merges import regroup
from catalog.ingest.pending import Write
from catalog.ingest.refold import refold
from catalog.ingest.runs import restate_runs
from catalog.ingest.sighting import Sightings
from catalog.store.database import Database
from catalog.store.writes import names, tasks
from catalog.store.writes.runs import load_runs
from catalog.store.writes.tasks import Task

# Each chunk is a transaction of its own, so that other writers take turns with a long rebuild.
CHUNK = 500

# Marks a chunk stale, and returns any datasets to fold that its names no longer lead to.
_Pass = Callable[[Write, list[int]], Awaitable[set[int]]]


async def _runs(write: Write, ids: list[int]) -> set[int]:
    sightings = Sightings(write)
    await restate_runs(write, sightings, list((await load_runs(write.connection, ids)).values()), {})
    await sightings.save()
    return set()


async def _documents(write: Write, ids: list[int]) -> set[int]:
    write.stale.prefix_documents.update(ids)
    write.to_trace += map(Task, await tasks.sql_scopes_of(write.connection, ids))
    return set()


async def _identities(write: Write, ids: list[int]) -> set[int]:
    write.stale.aliases.update(ids)
    write.new_names += [each.name for each in (await names.load_names(write.connection, ids)).values()]
    return await regroup(write, ids)


async def _datasets(write: Write, ids: list[int]) -> set[int]:
    write.datasets_to_index.update(ids)
    write.to_score.update(ids)
    write.to_tag.update(ids)
    return set(ids) | await recount_mentions(write, ids)


async def _jobs(write: Write, ids: list[int]) -> set[int]:
    write.stale.jobs.update(ids)
    write.jobs_to_index.update(ids)
    write.to_trace += map(Task, await tasks.sql_scopes_of(write.connection, ids))
    return set()


async def _queries(write: Write, ids: list[int]) -> set[int]:
    write.to_trace += map(Task, ids)
    return set()


async def _labels(write: Write, ids: list[int]) -> set[int]:
    write.stale.labels.update(ids)
    return set()


_PASSES: tuple[tuple[str, _Pass], ...] = (
    ("runs", _runs),
    ("documents", _documents),
    ("dataset_names", _identities),
    ("dataset_names", _datasets),
    ("jobs", _jobs),
    (names.QUERY_SCOPES, _queries),
    ("labels", _labels),
)


async def refold_everything(database: Database) -> int:
    """Returns how many rows changed. All SQL is left queued to be traced again."""
    changed = 0
    for table, mark_stale in _PASSES:
        after = None
        while True:
            async with database.write() as connection:
                ids = await names.ids_after(connection, table, after, CHUNK)
                if not ids:
                    break
                write = Write(connection)
                await refold(write, frozenset(await mark_stale(write, ids)))
            changed += write.rows_changed
            after = ids[-1]
    return changed
