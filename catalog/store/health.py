"""The stored health of each dataset, without what it inherits."""

from collections.abc import Collection
from datetime import datetime

from asyncpg import Record

from catalog.model.health import State
from catalog.store.database import Connection
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import among, bind

Span = tuple[int, datetime, datetime, str]

_IN_FORCE = "h.starts_at <= $clock AND h.expires_at > $clock"
_TROUBLED = (
    f"SELECT h.dataset_id FROM health_states h WHERE h.state IN ('FAILING', 'DEGRADED') AND {_IN_FORCE}"
)
_AFFECTED = among(
    "d.id",
    f"""ARRAY(WITH RECURSIVE affected(id) AS (
        {_TROUBLED} UNION SELECT e.target_id FROM affected,
        LATERAL (SELECT target_id FROM edges WHERE source_id = affected.id AND valid_to IS NULL OFFSET 0) e
    ) SELECT id FROM affected)""",
)


def _own(state: State) -> str:
    return f"""EXISTS (
        SELECT FROM health_states h WHERE h.dataset_id = d.id AND h.state = '{state}' AND {_IN_FORCE}
    )"""


# For each state, the condition that the dataset `d` is in it at `$clock`.
IN_STATE: dict[str, str] = {
    State.FAILING: _own(State.FAILING),
    State.DEGRADED: f"({_AFFECTED} AND NOT {_own(State.FAILING)})",
    State.HEALTHY: f"({_own(State.HEALTHY)} AND NOT ({_AFFECTED}))",
    State.UNKNOWN: f"(NOT {_own(State.HEALTHY)} AND NOT ({_AFFECTED}))",
}


async def possibly_troubled(snapshot: Snapshot, dataset_ids: Collection[int], clock: datetime) -> set[int]:
    """Those stored as troubled, and those that wait to be scored."""
    rows = await snapshot.fetch(
        f"""SELECT id FROM (
            {_TROUBLED} UNION SELECT (SELECT dataset_id FROM dataset_names WHERE id = t.subject_id)
            FROM tasks t WHERE t.kind = 'trust'
        ) suspect(id) WHERE {among("id", "$ids")}""",
        ids=list(dataset_ids),
        clock=clock,
    )
    return {row[0] for row in rows}


async def fetch_unbounded(connection: Connection, sql: str, /, **parameters: object) -> list[Record]:
    text, arguments = bind(sql, parameters)
    return await connection.fetch(text, *arguments)


async def readers_of_reshaped(connection: Connection, dataset_ids: Collection[int]) -> set[int]:
    """What reads any of these that ever lost a column or was dropped, or is failing and may be mended."""
    rows = await connection.fetch(
        """
        SELECT e.target_id FROM unnest($1::bigint[]) source(id), LATERAL (
            SELECT target_id FROM edges WHERE source_id = source.id AND valid_to IS NULL AND (
                (SELECT true FROM column_states WHERE dataset_id = source.id AND valid_to IS NOT NULL LIMIT 1)
                OR (SELECT true FROM dataset_states WHERE dataset_id = source.id
                    AND status = 'DROPPED' LIMIT 1)
                OR (SELECT true FROM health_states WHERE dataset_id = target_id AND state = 'FAILING' LIMIT 1)
            ) OFFSET 0
        ) e
        """,
        list(dataset_ids),
    )
    return {row[0] for row in rows}


async def save_outlooks(connection: Connection, dataset_ids: Collection[int], spans: set[Span]) -> None:
    rows = await connection.fetch(
        "SELECT dataset_id, starts_at, expires_at, state FROM health_states WHERE dataset_id = ANY($1)",
        list(dataset_ids),
    )
    changed = {span[0] for span in spans ^ {(row[0], row[1], row[2], row[3]) for row in rows}}
    if changed:
        await connection.execute("DELETE FROM health_states WHERE dataset_id = ANY($1)", list(changed))
        await connection.copy_records_to_table(
            "health_states",
            columns=("dataset_id", "starts_at", "expires_at", "state"),
            records=[span for span in spans if span[0] in changed],
        )
