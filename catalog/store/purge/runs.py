"""Delete runs, raw events, checks, measurements and commits."""

from collections.abc import Collection
from datetime import datetime

from catalog.model.ids import digest
from catalog.store.database import Connection
from catalog.store.purge.said import ids_from


async def runs_of_origin(connection: Connection, origin: str) -> tuple[set[int], set[int]]:
    """Those that only this origin reported, and those that another did too."""
    query = "SELECT id, cardinality(origin_ids) > 1 FROM runs WHERE $1 = ANY(origin_ids)"
    found = await connection.fetch(query, digest(origin))
    return {row[0] for row in found if not row[1]}, {row[0] for row in found if row[1]}


async def delete_sent_by(connection: Connection, origin: str) -> set[int]:
    """The events, observations and commits that no other origin sent. Returns the names that lost one."""
    origin_id = digest(origin)
    query = """SELECT name_id FROM checks WHERE origin_ids = ARRAY[$1::bigint]
        UNION SELECT name_id FROM measurements WHERE origin_ids = ARRAY[$1::bigint]
        UNION SELECT name_id FROM commits WHERE origin_ids = ARRAY[$1::bigint]"""
    checked = await ids_from(connection, query, origin_id)
    for table in ("events", "checks", "measurements", "commits"):
        await connection.execute(f"DELETE FROM {table} WHERE origin_ids = ARRAY[$1::bigint]", origin_id)
        await connection.execute(
            f"UPDATE {table} SET origin_ids = array_remove(origin_ids, $1) WHERE $1 = ANY(origin_ids)",
            origin_id,
        )
    return checked


async def delete_about(connection: Connection, name_ids: Collection[int]) -> set[int]:
    """What was observed of these datasets. Returns the runs that have nothing left to say of any other."""
    ids = list(name_ids)
    for table in ("checks", "measurements", "commits", "pruned_writes"):
        await connection.execute(f"DELETE FROM {table} WHERE name_id = ANY($1)", ids)
    await connection.execute(
        """
        DELETE FROM events WHERE id IN (
            SELECT e.id FROM events e, unnest(e.name_ids) named
            WHERE e.run_id IS NULL AND named IN (SELECT unnest($1::bigint[])))
        """,
        ids,
    )
    runs = await ids_from(
        connection, "DELETE FROM run_datasets WHERE name_id = ANY($1) RETURNING run_id", ids
    )
    return runs - await ids_from(
        connection,
        """
        SELECT run_id FROM run_datasets WHERE run_id = ANY($1)
        UNION
        SELECT s.run_id FROM sightings s JOIN scopes c ON c.id = s.scope_id
        WHERE s.run_id IN (SELECT unnest($1::bigint[])) AND c.subject_kind = 'dataset'
        """,
        list(runs),
    )


async def events_of(connection: Connection, run_ids: Collection[int]) -> list[tuple[int, str, list[int]]]:
    """Each is (run id, text, origin ids). A run with a pruned event gives none: the rest tell only part."""
    query = """SELECT run_id, body, origin_ids FROM events e
        WHERE run_id = ANY($1) AND NOT EXISTS (SELECT FROM event_outlines WHERE run_id = e.run_id)"""
    return [(row[0], row[1], row[2]) for row in await connection.fetch(query, list(run_ids))]


async def delete_events(connection: Connection, run_ids: Collection[int]) -> None:
    await connection.execute("DELETE FROM events WHERE run_id = ANY($1)", list(run_ids))


async def delete_outlines(connection: Connection, run_ids: Collection[int]) -> None:
    await connection.execute("DELETE FROM event_outlines WHERE run_id = ANY($1)", list(run_ids))


async def parents_of(connection: Connection, run_ids: Collection[int]) -> set[int]:
    query = "SELECT DISTINCT parent_id FROM runs WHERE id = ANY($1) AND parent_id IS NOT NULL"
    return await ids_from(connection, query, list(run_ids))


async def first_named(
    connection: Connection, run_ids: Collection[int], *, not_by: Collection[int]
) -> dict[int, datetime]:
    """When a child first named each of these as its parent."""
    found = await connection.fetch(
        """
        SELECT parent_id, min((memory::json ->> 'parent_since')::timestamptz) FROM runs
        WHERE parent_id = ANY($1) AND NOT EXISTS (SELECT FROM unnest($2::bigint[]) gone WHERE gone = runs.id)
        GROUP BY 1
        """,
        list(run_ids),
        list(not_by),
    )
    return {row[0]: row[1] for row in found}


async def delete_runs(
    connection: Connection, run_ids: Collection[int]
) -> tuple[set[int], set[int], set[int]]:
    """Returns their jobs, their reports and the names that they used."""
    ids = list(run_ids)
    gone = await connection.fetch("DELETE FROM runs WHERE id = ANY($1) RETURNING job_id, report_ids", ids)
    used = await ids_from(
        connection, "DELETE FROM run_datasets WHERE run_id = ANY($1) RETURNING name_id", ids
    )
    return {row[0] for row in gone}, {each for row in gone for each in row[1]}, used
