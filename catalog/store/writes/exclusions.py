"""Runs and SQL outlive a dataset that they name. An exclusion keeps them from bringing it back.

Its holder is the run or, for SQL outside a run, the sighting.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from catalog.store.database import Connection


async def excluded_names(connection: Connection, holder_ids: Collection[int]) -> Mapping[int, set[int]]:
    found: dict[int, set[int]] = defaultdict(set)
    if holder_ids:
        query = "SELECT holder_id, name_id FROM exclusions WHERE holder_id = ANY($1)"
        for holder_id, name_id in await connection.fetch(query, list(holder_ids)):
            found[holder_id].add(name_id)
    return found


async def lift_exclusions(connection: Connection, holder_ids: Collection[int]) -> set[int]:
    """Returns the holders that had any."""
    if not holder_ids:
        return set()
    query = "DELETE FROM exclusions WHERE holder_id = ANY($1) RETURNING holder_id"
    return {row[0] for row in await connection.fetch(query, list(holder_ids))}


async def exclude(connection: Connection, name_ids: Collection[int], statement_ids: Collection[int]) -> None:
    """Call this before anything is deleted, with the statements that name these datasets."""
    await connection.execute(
        """
        INSERT INTO exclusions (holder_id, name_id)
        SELECT run_id, name_id FROM run_datasets WHERE name_id = ANY($1)
        UNION
        SELECT coalesce(s.run_id, s.id), r.name_id
        FROM sql_reads r JOIN sightings s USING (scope_id) WHERE r.name_id = ANY($1)
        UNION
        SELECT runs.id, c.subject_id
        FROM scopes c JOIN sightings s ON s.scope_id = c.id JOIN runs ON runs.id = s.cause_id
        WHERE c.subject_id = ANY($1)
        UNION
        SELECT s.run_id, mark
        FROM sightings s JOIN statements t ON t.id = s.statement_id, unnest(t.marks) mark
        WHERE s.run_id IS NOT NULL
          AND t.id IN (SELECT unnest($2::bigint[])) AND mark IN (SELECT unnest($1::bigint[]))
        ON CONFLICT DO NOTHING
        """,
        list(name_ids),
        list(statement_ids),
    )
