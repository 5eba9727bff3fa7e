"""What the rest of the graph says about a dataset, and so what a change to it touches."""

from collections.abc import Collection
from datetime import datetime

from catalog.model.fold import rows
from catalog.store.database import Connection


async def _ids(connection: Connection, query: str, ids: Collection[int]) -> set[int]:
    return {row[0] for row in await connection.fetch(query, list(ids))} if ids else set()


async def consumers_of(connection: Connection, dataset_ids: Collection[int]) -> set[int]:
    return await _ids(connection, "SELECT target_id FROM edges WHERE source_id = ANY($1)", dataset_ids)


async def vetoing(connection: Connection, name_ids: Collection[int]) -> set[int]:
    """The names into which an edge from one of these was struck out, so that `edges` may not show it."""
    query = """
        SELECT subject_id FROM scopes c JOIN sightings s ON s.scope_id = c.id
        WHERE c.aspect = 'veto' AND (SELECT marks[1] FROM statements WHERE id = s.statement_id) = ANY($1)
    """
    return await _ids(connection, query, name_ids)


async def jobs_using(connection: Connection, dataset_ids: Collection[int]) -> set[int]:
    return await _ids(connection, "SELECT job_id FROM job_links WHERE other_id = ANY($1)", dataset_ids)


async def outputs_of(connection: Connection, job_ids: Collection[int]) -> set[int]:
    return await _ids(
        connection, "SELECT other_id FROM job_links WHERE job_id = ANY($1) AND role = 'output'", job_ids
    )


async def holders_of(connection: Connection, label_ids: Collection[int], *, jobs: bool) -> set[int]:
    """The jobs, or else the datasets, that ever had one of these labels."""
    query = f"SELECT holder_id FROM assignments WHERE label_id = ANY($1) AND (subject_kind = 'job') = {jobs}"
    return await _ids(connection, query, label_ids)


async def labels_pointing_at(connection: Connection, label_ids: Collection[int]) -> set[int]:
    query = "SELECT label_id FROM label_states WHERE parent_id = ANY($1) OR related_ids && $1"
    return await _ids(connection, query, label_ids)


async def scopes_claiming_for(connection: Connection, job_id: int) -> list[tuple[int, str, datetime]]:
    """The id, aspect and last sighting time of each scope through which a job now has edges or datasets."""
    found = await connection.fetch(
        """
        SELECT id, aspect, (SELECT max(at) FROM sightings WHERE scope_id = claiming.id) FROM (
            SELECT s.id, s.aspect FROM claims c
            JOIN dataset_names n ON n.dataset_id = c.target_id
            JOIN scopes s ON s.subject_id = n.id AND s.speaker_id = c.speaker_id AND s.aspect = 'lineage'
            WHERE c.job_id = $1 AND c.valid_to IS NULL
            UNION
            SELECT id, aspect FROM scopes WHERE subject_id = $1 AND aspect = 'job_datasets' AND EXISTS (
                SELECT FROM job_links WHERE job_id = $1 AND role <> 'depends_on' AND valid_to IS NULL)
        ) claiming
        """,
        job_id,
    )
    return [(row[0], row[1], row[2]) for row in found if row[2]]


async def names_related_to(connection: Connection, label_id: int) -> list[str]:
    """The labels that now name this one as related."""
    query = "SELECT name FROM label_states WHERE related_ids @> ARRAY[$1::bigint] AND valid_to IS NULL"
    return [row[0] for row in await connection.fetch(query, label_id)]


async def claims_in_force(
    connection: Connection, source_id: int, target_id: int, column_ids: tuple[int, int] | None = None
) -> list[tuple[int, str | None]]:
    """The speaker id and operation of each claim on a dataset edge, or on one of its column edges."""
    found = await connection.fetch(
        """
        SELECT speaker_id, operation FROM claims
        WHERE source_id = $1 AND target_id = $2 AND valid_to IS NULL
          AND ($3::bigint IS NULL OR speaker_id IN (
            SELECT speaker_id FROM column_claims
            WHERE target_dataset_id = $2 AND source_id = $3 AND target_id = $4 AND valid_to IS NULL))
        """,
        source_id,
        target_id,
        *(column_ids or (None, None)),
    )
    return [(row[0], row[1]) for row in found]


async def was_renamed(connection: Connection, dataset_id: int) -> bool:
    query = "SELECT target_id FROM claims WHERE target_id = ANY($1) AND operation = 'RENAME'"
    return bool(await _ids(connection, query, [dataset_id]))


async def renamed_to(connection: Connection, dataset_ids: Collection[int]) -> set[int]:
    return await _ids(
        connection,
        """
        SELECT target_id FROM claims
        WHERE target_id = ANY(ARRAY(SELECT target_id FROM edges WHERE source_id = ANY($1)))
          AND source_id = ANY($1) AND operation = 'RENAME'
        """,
        dataset_ids,
    )


async def refresh_mention_times(connection: Connection, dataset_ids: Collection[int]) -> set[int]:
    """Record each one's first use as a source. Returns those whose beginning that may move."""
    return await _ids(
        connection,
        """
        WITH moved AS (
            UPDATE dataset_names n SET mentioned_at = first.at
            FROM dataset_names old,
            LATERAL (SELECT min(valid_from) AS at FROM edges WHERE source_id = old.id) first
            WHERE n.id = ANY($1) AND old.id = ANY($1) AND n.id = old.id
              AND old.mentioned_at IS DISTINCT FROM first.at
            RETURNING n.id, least(old.mentioned_at, first.at) AS at
        )
        SELECT id FROM moved
        WHERE (SELECT true FROM dataset_states WHERE dataset_id = id AND valid_from < at LIMIT 1) IS NULL
        """,
        dataset_ids,
    )


async def with_unknown_columns(connection: Connection, mentions: Collection[rows.ColumnMention]) -> set[int]:
    """The datasets where a mentioned column has not been there, unchanged, since before the mention."""
    if not mentions:
        return set()
    found = await connection.fetch(
        "SELECT column_id, valid_from FROM column_states WHERE dataset_id = ANY($1) AND valid_to IS NULL",
        list({mention.dataset_id for mention in mentions}),
    )
    since = {row[0]: row[1] for row in found}
    return {each.dataset_id for each in mentions if since.get(each.column_id, each.at) >= each.at}


async def all_column_mentions(
    connection: Connection, dataset_ids: Collection[int]
) -> list[rows.ColumnMention]:
    """Worked out afresh from the claims of every consumer."""
    if not dataset_ids:
        return []
    found = await connection.fetch(
        """
        SELECT DISTINCT ON (source_id, parsed) source_dataset_id, source_id, parsed, valid_from, source_name
        FROM column_claims
        WHERE target_dataset_id = ANY(ARRAY(SELECT target_id FROM edges WHERE source_id = ANY($1)))
          AND source_dataset_id = ANY($1)
        ORDER BY source_id, parsed, valid_from, source_name COLLATE "C"
        """,
        list(dataset_ids),
    )
    return [rows.ColumnMention(*row) for row in found]
