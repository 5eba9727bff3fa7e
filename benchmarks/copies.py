"""Multiplies a loaded warehouse inside Postgres, since ingesting a million datasets takes hours.

Copy n of `dw.sales_raw.order` is `dwn.sales_raw.order`. Its ids are scrambled and not hashed from its names,
so it is listed, searched and walked like any other, but cannot be asked for by URN or written to.
"""

from collections.abc import Callable

from catalog.model.ids import digest
from catalog.model.names import DatasetName
from catalog.store.database import Connection
from catalog.store.revisions import VERSION_TABLE

_SHARED_TABLES = (VERSION_TABLE, "labels", "search_words")
# Whole numbers that are no ids, and ids of what all copies share.
_KEPT = {
    "label_id",
    "namespace_id",
    "digest",
    "mark",
    "rows",
    "bytes",
    "rows_written",
    "bytes_written",
    "distance",
}
_RENAMED = {"name", "sort_key", "urn"}
# Their `name` is a column's.
_OF_COLUMNS = ("columns", "column_mentions")
_NUMBERED = ("changes", "alerts")
# Where each kind of edge names its source's dataset. Copies read the original hubs, whose reach so grows.
_EDGES = {
    "edges": "source_id",
    "claims": "source_id",
    "column_edges": "source_dataset_id",
    "column_claims": "source_dataset_id",
}
_IS_OWN_TEXT = "field = 'name' AND kind IN ('dataset', 'job')"


def copied_name(name: str, copy: int) -> str:
    return f"dw{copy}{name.removeprefix('dw')}" if copy else name


async def multiply(
    connection: Connection, times: int, hubs: list[DatasetName], note: Callable[[str], None]
) -> None:
    await connection.execute("SET maintenance_work_mem = '1GB'; SET work_mem = '256MB'")
    tables = await connection.fetch(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> ALL($1) ORDER BY 1",
        _SHARED_TABLES,
    )
    await connection.execute(
        f"CREATE TEMP TABLE own_texts AS SELECT id FROM search_texts WHERE {_IS_OWN_TEXT}"
    )
    for (table,) in tables:
        if await connection.fetchval(f"SELECT true FROM {table} LIMIT 1"):
            note(f"  {table}")
            await _multiply_table(connection, table, times, ", ".join(str(hub.id) for hub in hubs))


async def _multiply_table(connection: Connection, table: str, times: int, hubs: str) -> None:
    columns = await connection.fetch(
        "SELECT column_name, data_type FROM information_schema.columns "
        "WHERE table_schema = 'public' AND table_name = $1 AND (column_name <> 'id' OR $2)",
        table,
        table not in _NUMBERED,
    )
    names = ", ".join(f'"{name}"' for name, _ in columns)
    rows = {
        "search_texts": _IS_OWN_TEXT,
        "search_entries": "holder_id NOT IN (SELECT id FROM labels)",
    }.get(table, "true")
    await connection.execute(f"CREATE TEMP TABLE original AS SELECT * FROM {table} WHERE {rows}")
    indexes = await _drop_indexes(connection, table)
    for copy in range(1, times):
        values = ", ".join(_value(table, name, kind, copy, hubs) for name, kind in columns)
        await connection.execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM original")
    await connection.execute("DROP TABLE original")
    for definition in indexes:
        await connection.execute(definition)


async def _drop_indexes(connection: Connection, table: str) -> list[str]:
    """Returns the statements that make them again."""
    found = await connection.fetch(
        """
        SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid), pg_get_constraintdef(c.oid)
        FROM pg_index LEFT JOIN pg_constraint c ON conindid = indexrelid WHERE indrelid = $1::text::regclass
        """,
        table,
    )
    again = []
    for name, index, constraint in found:
        await connection.execute(
            f"ALTER TABLE {table} DROP CONSTRAINT {name}" if constraint else f"DROP INDEX {name}"
        )
        again.append(f"ALTER TABLE {table} ADD CONSTRAINT {name} {constraint}" if constraint else index)
    return again


def _value(table: str, column: str, kind: str, copy: int, hubs: str) -> str:
    same, database = f'"{column}"', copied_name("dw", copy)
    if kind == "uuid":
        return f"md5({same} || '{copy}')::uuid"
    if kind == "bigint" and column not in _KEPT and (table, column) != ("columns", "name_id"):
        scrambled = f"{same} # {digest(copy)}::bigint"
        if table in _EDGES and column.startswith("source"):
            return f"CASE WHEN {_EDGES[table]} IN ({hubs}) THEN {same} ELSE {scrambled} END"
        if column == "text_id":
            return f"CASE WHEN text_id IN (SELECT id FROM own_texts) THEN {scrambled} ELSE text_id END"
        return scrambled
    if (column in _RENAMED and table not in _OF_COLUMNS) or (table, column) == ("search_texts", "body"):
        return f"replace({same}, 'dw.', '{database}.')"
    if column == "tail":
        return f"replace(tail, '.wd', '.{database[::-1]}')"
    if column == "folder":
        return f"replace(folder, e'\\x01dw\\x01', e'\\x01{database}\\x01')"
    return same
