"""The queue of follow-up work, and what tracing remembers."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from catalog.model.fold import rows
from catalog.model.times import BEGINNING, PRESENT
from catalog.store.database import Connection
from catalog.store.writes.differences import copy


class TaskKind(StrEnum):
    # Trace a scope's SQL sightings in a range of time.
    TRACE = "trace"
    # Score the dataset that has this name.
    TRUST = "trust"
    # Classify the dataset's columns, and carry labels into and on from them.
    TAGS = "tags"
    # Fold the dataset that has this name again. A migration asks for this.
    FOLD = "fold"


class Task(NamedTuple):
    subject_id: int
    since: datetime = BEGINNING
    until: datetime = PRESENT
    hops: int = 0


class Traced(NamedTuple):
    scope_id: int
    at: datetime
    sighting_id: int
    problems: list[str]


def tracing_task(scope_id: int, subject_kind: str, since: datetime, until: datetime, hops: int = 0) -> Task:
    """A file's versions are always traced together, as each ends what the one before it wrote.

    A logged statement has one sighting for all its executions.
    """
    is_whole = subject_kind in ("document", "query")
    return Task(scope_id, hops=hops) if is_whole else Task(scope_id, since, until, hops)


async def enqueue(connection: Connection, kind: TaskKind, tasks: Sequence[Task]) -> None:
    """They are taken in the order given, so SQL that comes in order of dependency is seldom traced twice."""
    if not tasks:
        return
    await connection.execute(
        """
        INSERT INTO tasks (kind, subject_id, since, until, hops, queued_at)
        SELECT $1, id, min(since), max(until), max(hops), now() + min(place) * interval '1 microsecond'
        FROM unnest($2::bigint[], $3::timestamptz[], $4::timestamptz[], $5::int[])
            WITH ORDINALITY AS given (id, since, until, hops, place)
        GROUP BY id
        ON CONFLICT (kind, subject_id) DO UPDATE
        SET since = least(tasks.since, excluded.since), until = greatest(tasks.until, excluded.until)
        WHERE excluded.since < tasks.since OR excluded.until > tasks.until
        """,
        kind,
        *zip(*tasks, strict=True),
    )


async def waiting(
    connection: Connection, kind: TaskKind, limit: int, among: Collection[int] | None = None
) -> list[Task]:
    query = "SELECT subject_id, since, until, hops FROM tasks WHERE kind = $1 {} LIMIT $2"
    if among is None:
        found = await connection.fetch(query.format("ORDER BY queued_at"), kind, limit)
    else:
        found = await connection.fetch(query.format("AND subject_id = ANY($3)"), kind, limit, list(among))
    return [Task(*row) for row in found]


async def any_waiting(connection: Connection, kinds: Sequence[TaskKind]) -> bool:
    return bool(await connection.fetchval("SELECT true FROM tasks WHERE kind = ANY($1) LIMIT 1", kinds))


async def finish(connection: Connection, kind: TaskKind, tasks: Collection[Task]) -> None:
    await connection.execute(
        "DELETE FROM tasks WHERE kind = $1 AND subject_id = ANY($2)",
        kind,
        [task.subject_id for task in tasks],
    )


async def enqueue_readers(connection: Connection, changed_since: Mapping[int, datetime], hops: int) -> None:
    """Queue the SQL that names any of these datasets."""
    if not changed_since:
        return
    found = await connection.fetch(
        """
        SELECT r.scope_id, n.dataset_id, (SELECT subject_kind FROM scopes WHERE id = r.scope_id)
        FROM dataset_names n, LATERAL (SELECT scope_id FROM sql_reads WHERE name_id = n.id OFFSET 0) r
        WHERE n.dataset_id = ANY($1)
        """,
        list(changed_since),
    )
    queued = [
        tracing_task(scope_id, subject_kind, changed_since[dataset_id], PRESENT, hops)
        for scope_id, dataset_id, subject_kind in found
    ]
    await enqueue(connection, TaskKind.TRACE, queued)


async def sql_scopes_of(connection: Connection, subject_ids: Collection[int]) -> list[int]:
    found = await connection.fetch(
        "SELECT id FROM scopes WHERE subject_id = ANY($1) AND aspect = 'sql'", list(subject_ids)
    )
    return [row[0] for row in found]


async def save_reads(connection: Connection, reads: Collection[tuple[int, int]]) -> None:
    """Each is a (name id, scope id)."""
    if reads:
        await connection.execute(
            "INSERT INTO sql_reads (name_id, scope_id) SELECT * FROM unnest($1::bigint[], $2::bigint[]) "
            "ON CONFLICT DO NOTHING",
            *zip(*reads, strict=True),
        )


async def replace_traces(
    connection: Connection, tasks: Collection[Task], traces: Sequence[Traced]
) -> set[int]:
    """Returns the sightings that had been traced in the tasks' ranges, including those now gone."""
    before = await connection.fetch(
        """
        DELETE FROM traces WHERE ctid = ANY(ARRAY(
            SELECT traced.ctid FROM unnest($1::bigint[], $2::timestamptz[], $3::timestamptz[])
                AS task (id, since, until),
            LATERAL (
                SELECT ctid FROM traces
                WHERE scope_id = task.id AND at BETWEEN task.since AND task.until OFFSET 0
            ) traced))
        RETURNING sighting_id
        """,
        *zip(*(task[:3] for task in tasks), strict=True),
    )
    await copy(connection, "traces", Traced._fields, traces)
    return {row[0] for row in before}


async def latest_problems(connection: Connection, scope_ids: Collection[int]) -> dict[int, list[str]]:
    found = await connection.fetch(
        """
        SELECT scope.id, latest.problems FROM unnest($1::bigint[]) scope (id),
        LATERAL (SELECT problems FROM traces WHERE scope_id = scope.id ORDER BY at DESC LIMIT 1) latest
        """,
        list(scope_ids),
    )
    return {row[0]: row[1] for row in found}


async def schema_versions(
    connection: Connection, name_ids: Collection[int]
) -> dict[int, list[rows.SchemaVersion]]:
    """For each name, its dataset's versions, oldest first."""
    found = await connection.fetch(
        """
        SELECT n.id, v.* FROM dataset_names n, LATERAL (
            SELECT dataset_id, valid_from, origin, complete, columns FROM schema_versions
            WHERE dataset_id = n.dataset_id ORDER BY valid_from
        ) v
        WHERE n.id = ANY($1)
        """,
        list(name_ids),
    )
    versions: dict[int, list[rows.SchemaVersion]] = defaultdict(list)
    for name_id, *version in found:
        versions[name_id].append(rows.SchemaVersion._make([*version, []]))
    return versions
