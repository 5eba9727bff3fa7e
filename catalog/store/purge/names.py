"""What is still said about a name, and deleting the names that nobody uses."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from catalog.model.names import DatasetName, LabelName
from catalog.store.database import Connection
from catalog.store.purge.said import ids_from, scopes_about


class Use(NamedTuple):
    """Scopes about one kind of subject make this statement."""

    statement_id: int
    subject_kind: str
    # Given where the subject is a label.
    label_kind: str | None
    first_at: datetime


async def spellings(connection: Connection, subject_ids: Collection[int]) -> list[list[str]]:
    found = await connection.fetch(
        """
        SELECT DISTINCT spelling FROM scopes c
        WHERE subject_id = ANY($1) AND EXISTS (SELECT FROM sightings WHERE scope_id = c.id)
        """,
        list(subject_ids),
    )
    return [row[0] for row in found]


async def uses_of(connection: Connection, statement_ids: Collection[int]) -> list[Use]:
    found = await connection.fetch(
        """
        SELECT statement_id, subject_kind, CASE WHEN subject_kind = 'label' THEN spelling[1] END,
               min(coalesce(since, at))
        FROM sightings JOIN scopes c ON c.id = scope_id
        WHERE statement_id IN (SELECT unnest($1::bigint[])) GROUP BY 1, 2, 3
        """,
        list(statement_ids),
    )
    return [Use(*row) for row in found]


async def reports_in_use(connection: Connection, statement_ids: Collection[int]) -> set[int]:
    query = (
        "SELECT DISTINCT used FROM runs, unnest(report_ids) used WHERE used IN (SELECT unnest($1::int8[]))"
    )
    return await ids_from(connection, query, list(statement_ids))


async def first_activity(connection: Connection, job_ids: Collection[int]) -> dict[int, datetime]:
    """When each job first ran, spoke or was spoken about."""
    if not job_ids:
        return {}
    found = await connection.fetch(
        """
        WITH involved (job_id, scope_id) AS (
            SELECT subject_id, id FROM scopes WHERE subject_id = ANY($1)
            UNION ALL
            SELECT j.id, c.id
            FROM (SELECT id, speaker::jsonb -> 'job' AS job FROM scopes WHERE speaker LIKE '%"job":%') c
            JOIN jobs j ON jsonb_build_array('job', j.namespace, j.name) = c.job
            WHERE j.id = ANY($1)
        )
        SELECT job_id, min(at) FROM (
            SELECT job_id, coalesce(since, at) AS at FROM involved JOIN sightings USING (scope_id)
            UNION ALL
            SELECT job_id, least(first_at, (memory::json ->> 'named_at')::timestamptz)
            FROM runs WHERE job_id = ANY($1)
        ) seen GROUP BY 1
        """,
        list(job_ids),
    )
    return {row[0]: row[1] for row in found}


async def prefix_links(
    connection: Connection, name_ids: Collection[int] | None = None
) -> set[tuple[int, int]]:
    """Those that touch these names, or all."""
    query = "SELECT name_id, other_id FROM prefix_links"
    if name_ids is None:
        found = await connection.fetch(query)
    else:
        found = await connection.fetch(
            f"{query} WHERE name_id = ANY($1) OR other_id = ANY($1)", list(name_ids)
        )
    return {(row[0], row[1]) for row in found}


async def unlink_prefixes(connection: Connection, name_ids: Collection[int]) -> None:
    query = "DELETE FROM prefix_links WHERE name_id = ANY($1) OR other_id = ANY($1)"
    await connection.execute(query, list(name_ids))


async def respell_datasets(connection: Connection, names: Collection[DatasetName]) -> None:
    await connection.executemany(
        "UPDATE dataset_names SET namespace = $2, name = $3 WHERE id = $1",
        [(name.id, name.namespace, name.name) for name in names],
    )


async def respell_labels(connection: Connection, labels: Collection[LabelName]) -> None:
    await connection.executemany(
        "UPDATE labels SET name = $2 WHERE id = $1 AND name <> $2", [(each.id, each.name) for each in labels]
    )


async def redate_jobs(connection: Connection, first_seen: Mapping[int, datetime]) -> None:
    query = "UPDATE jobs SET first_seen = $2 WHERE id = $1 AND first_seen <> $2"
    await connection.executemany(query, first_seen.items())


async def delete_names(connection: Connection, table: str, ids: Collection[int]) -> None:
    """From `dataset_names`, `jobs` or `labels`. Any scope about them is empty, and goes too."""
    if ids:
        await connection.execute(f"DELETE FROM {table} WHERE id = ANY($1)", list(ids))
        empty = await scopes_about(connection, ids)
        await connection.execute("DELETE FROM scopes WHERE id = ANY($1)", list(empty))
