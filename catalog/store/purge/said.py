"""Find and delete scopes, sightings and statements. Purges are rare, so these scan, and need no index."""

from collections.abc import Collection

import msgspec

from catalog.store.database import Connection
from catalog.store.writes.sightings import SightingRow

_SIGHTING = ", ".join(SightingRow._fields)


async def ids_from(connection: Connection, query: str, *arguments: object) -> set[int]:
    return {row[0] for row in await connection.fetch(query, *arguments)}


async def scopes_of_origin(connection: Connection, origin: str) -> set[int]:
    # The origin is a speaker's first field, and its closing quote makes the match exact.
    start = '{"origin":' + msgspec.json.encode(origin).decode()
    return await ids_from(connection, "SELECT id FROM scopes WHERE starts_with(speaker, $1)", start)


async def scopes_about(connection: Connection, subject_ids: Collection[int]) -> set[int]:
    return await ids_from(connection, "SELECT id FROM scopes WHERE subject_id = ANY($1)", list(subject_ids))


async def statements_naming(connection: Connection, ids: Collection[int]) -> set[int]:
    if not ids:
        return set()
    query = "SELECT s.id FROM statements s, unnest(s.marks) mark WHERE mark IN (SELECT unnest($1::bigint[]))"
    return await ids_from(connection, query, list(ids))


async def take_sightings(connection: Connection, column: str, ids: Collection[int]) -> list[SightingRow]:
    """Delete and return those whose `column` holds one of these ids."""
    if not ids:
        return []
    query = f"DELETE FROM sightings WHERE {column} IN (SELECT unnest($1::bigint[])) RETURNING {_SIGHTING}"
    return [SightingRow(*row) for row in await connection.fetch(query, list(ids))]


async def delete_scopes(connection: Connection, scope_ids: Collection[int]) -> set[int]:
    """With all that hangs on them. Returns the statements that they had made."""
    ids = list(scope_ids)
    for table in ("scopes", "traces", "sql_reads", "executions", "query_reads"):
        column = "id" if table == "scopes" else "scope_id"
        await connection.execute(f"DELETE FROM {table} WHERE {column} IN (SELECT unnest($1::bigint[]))", ids)
    return await ids_from(
        connection,
        """
        WITH gone AS (
            DELETE FROM sightings WHERE scope_id IN (SELECT unnest($1::bigint[])) RETURNING statement_id
        )
        SELECT DISTINCT statement_id FROM gone
        """,
        ids,
    )


async def silenced_files(connection: Connection, name_ids: Collection[int]) -> set[int]:
    """The scopes of SQL files that name one of these datasets and write no other, and of what they said."""
    return await ids_from(
        connection,
        """
        SELECT unnest(array_agg(DISTINCT spoken.id) FILTER (WHERE spoken.id IS NOT NULL) || ARRAY(
            SELECT id FROM scopes
            WHERE subject_id = c.subject_id AND speaker_id = c.speaker_id AND aspect IN ('sql', 'code')))
        FROM scopes c JOIN sightings s ON s.scope_id = c.id
        LEFT JOIN sightings traced ON traced.cause_id = s.id
        LEFT JOIN scopes spoken ON spoken.id = traced.scope_id
        WHERE c.id IN (SELECT scope_id FROM sql_reads WHERE name_id = ANY($1)) AND c.subject_kind = 'document'
        GROUP BY c.id HAVING count(*) FILTER (WHERE spoken.aspect = 'lineage') = 0
        """,
        list(name_ids),
    )


async def delete_reads(connection: Connection, name_ids: Collection[int]) -> set[int]:
    """Returns the scopes of the logged statements that name one of these datasets and concern no other."""
    await connection.execute("DELETE FROM query_reads WHERE name_id = ANY($1)", list(name_ids))
    return await ids_from(
        connection,
        """
        SELECT c.id FROM scopes c JOIN sightings s ON s.scope_id = c.id
        WHERE c.id IN (SELECT scope_id FROM sql_reads WHERE name_id = ANY($1)) AND c.subject_kind = 'query'
          AND NOT EXISTS (SELECT FROM sightings WHERE cause_id = s.id)
        """,
        list(name_ids),
    )


async def empty_listings(connection: Connection, scope_ids: Collection[int]) -> set[int]:
    return await ids_from(
        connection,
        """
        SELECT s.scope_id FROM sightings s JOIN statements t ON t.id = s.statement_id
        JOIN scopes c ON c.id = s.scope_id AND c.aspect = 'listing'
        WHERE s.scope_id = ANY($1) GROUP BY 1 HAVING bool_and(t.marks = '{}')
        """,
        list(scope_ids),
    )


async def prefix_statements(connection: Connection) -> set[int]:
    query = "SELECT statement_id FROM scopes c JOIN sightings ON scope_id = c.id WHERE aspect = 'prefixes'"
    return await ids_from(connection, query)


async def sweep(connection: Connection) -> None:
    """Delete what nothing refers to any more."""
    await connection.execute(
        """
        DELETE FROM statements t
        WHERE NOT EXISTS (SELECT FROM sightings WHERE statement_id = t.id)
          AND NOT EXISTS (SELECT FROM (SELECT unnest(report_ids) AS id FROM runs) used WHERE used.id = t.id);
        DELETE FROM documents d WHERE NOT EXISTS (SELECT FROM scopes WHERE subject_id = d.id);
        DELETE FROM exclusions e
        WHERE NOT EXISTS (SELECT FROM runs WHERE id = e.holder_id)
          AND NOT EXISTS (SELECT FROM traces WHERE sighting_id = e.holder_id)
        """
    )


async def subjects_of(connection: Connection, statement_ids: Collection[int]) -> set[int]:
    return await ids_from(
        connection,
        """
        SELECT DISTINCT subject_id FROM sightings JOIN scopes c ON c.id = scope_id
        WHERE statement_id IN (SELECT unnest($1::bigint[]))
        """,
        list(statement_ids),
    )
