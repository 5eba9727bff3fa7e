"""Which rows a load wrote, as Postgres itself tells by each row's transaction."""

import time
from io import BytesIO

from benchmarks.lab import on_database
from catalog.store.database import Connection

_SCHEMA_AND_EDGES = (
    "columns",
    "column_states",
    "schema_versions",
    "edges",
    "claims",
    "column_edges",
    "column_claims",
)
_SINCE = "age(xmin) < age('{}'::xid)"


def mark(url: str) -> str:
    """A transaction that all later writes follow."""
    return str(on_database(url, lambda each: each.fetchval("SELECT pg_current_xact_id()::xid::text")))


def graph_rows(url: str, since: str) -> tuple[int, int]:
    """How many schema and edge rows there are, and how many of them were written since the mark."""
    counts = " UNION ALL ".join(
        f"SELECT count(*), count(*) FILTER (WHERE {_SINCE.format(since)}) FROM {table}"
        for table in _SCHEMA_AND_EDGES
    )
    sql = f"SELECT sum(total), sum(written) FROM ({counts}) counts (total, written)"
    [(total, written)] = on_database(url, lambda connection: connection.fetch(sql))
    return int(total), int(written)


def dump(url: str, since: str) -> dict[str, bytes]:
    """By table, the rows written since the mark, in COPY's binary format."""

    async def read(connection: Connection) -> dict[str, bytes]:
        dumped = {}
        for (table,) in await connection.fetch(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'alembic_version'"
        ):
            sql, output = f"SELECT * FROM {table} WHERE {_SINCE.format(since)}", BytesIO()
            await connection.copy_from_query(sql, output=output, format="binary")
            dumped[table] = output.getvalue()
        return dumped

    return on_database(url, read)


def copy_seconds(url: str, dumped: dict[str, bytes]) -> float:
    """Into emptied tables that have all their indexes."""

    async def write(connection: Connection) -> float:
        await connection.execute(f"TRUNCATE {', '.join(dumped)}")
        start = time.perf_counter()
        async with connection.transaction():
            for table, data in dumped.items():
                await connection.copy_to_table(table, source=BytesIO(data), format="binary")
        return time.perf_counter() - start

    return on_database(url, write)
