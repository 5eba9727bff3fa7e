"""What a Postgres database holds, read within one transaction."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import asyncpg

from catalog.sources.databases import postgres_queries as queries
from catalog.sources.databases.contents import (
    Column,
    Contents,
    ForeignKey,
    Form,
    Group,
    Name,
    Routine,
    Selects,
    Table,
)

if TYPE_CHECKING:
    Connection = asyncpg.Connection[asyncpg.Record]
else:
    Connection = asyncpg.Connection

# Printing a definition locks the tables in it, and a server has room for only some thousands of locks.
DEFINITIONS_AT_ONCE = 250

_FORMS = {"r": Form.TABLE, "p": Form.PARTITIONED, "f": Form.FOREIGN, "v": Form.VIEW, "m": Form.MATERIALIZED}
_SQL_LANGUAGES = ("sql", "plpgsql")
_PATH_ENTRY = re.compile(r'"((?:[^"]|"")*)"|([^,\s]+)')
_NO_DEFINITION = "its definition was not read, because another session is changing it or a table in it"


async def read_catalog(connection: Connection, namespace: str, selects: Selects) -> Contents:
    (settings,) = await connection.fetch(queries.SETTINGS)
    contents = Contents(namespace, settings["database"], "postgres", True, fully_listed=set(Group))
    relations = {row["oid"]: row for row in await connection.fetch(queries.RELATIONS)}
    names = {oid: Name(row["nspname"], row["relname"]) for oid, row in relations.items()}
    tables = _tables(contents, relations, names)
    wanted = {oid: table for oid, table in tables.items() if selects(contents.database, table.name)}
    await _add_details(connection, wanted, names)
    await _add_routines(connection, contents, names, settings["search_path"], selects)
    return contents


def _tables(contents: Contents, relations: dict[int, Any], names: dict[int, Name]) -> dict[int, Table]:
    tables = {}
    pieces = defaultdict(list)
    for oid, row in relations.items():
        root = oid
        while relations[root]["parent"] in relations:
            root = relations[root]["parent"]
        if row["relkind"] != "p":
            pieces[root].append(row)
        if root != oid:
            contents.partitions[names[oid]] = names[root]
        elif row["is_left_out"]:
            contents.others.append(names[oid])
        else:
            form = _FORMS[row["relkind"]]
            tables[oid] = Table(names[oid], form, row["description"], search_path=("pg_catalog",))
    for oid, table in tables.items():
        # A sum that leaves out a partition with rows would mislead.
        rows = [row for row in pieces[oid] if row["estimate"] is not None or not row["seems_empty"]]
        if rows and all(row["estimate"] is not None for row in rows):
            table.estimate = sum(row["estimate"] for row in rows)
            table.estimated_at = max(filter(None, (row["estimated_at"] for row in rows)), default=None)
    contents.tables = list(tables.values())
    return tables


async def _add_details(connection: Connection, tables: dict[int, Table], names: dict[int, Name]) -> None:
    oids = list(tables)
    columns = defaultdict(list)
    for oid, *column in await connection.fetch(queries.COLUMNS, oids):
        columns[oid].append(Column(*column))
    for oid, table in tables.items():
        table.columns = columns[oid]
    for oid, is_primary, key in await connection.fetch(queries.UNIQUE_KEYS, oids):
        if is_primary:
            tables[oid].primary_key = tuple(key)
        else:
            tables[oid].unique_keys.append(tuple(key))
    for oid, key, other, referred in await connection.fetch(queries.FOREIGN_KEYS, oids):
        tables[oid].foreign_keys.append(ForeignKey(tuple(key), names[other], tuple(referred)))
    views = [oid for oid, table in tables.items() if table.form.is_view]
    partitioned = [oid for oid, table in tables.items() if table.form is Form.PARTITIONED]
    definitions = await _definitions(connection, queries.VIEW_DEFINITIONS, views)
    keys = await _definitions(connection, queries.PARTITION_KEYS, partitioned)
    for oid in (*views, *partitioned):
        tables[oid].definition, tables[oid].partition_key = definitions.get(oid), keys.get(oid)
        tables[oid].problem = None if oid in definitions or oid in keys else _NO_DEFINITION


async def _add_routines(
    connection: Connection, contents: Contents, names: dict[int, Name], server_path: str, selects: Selects
) -> None:
    functions = {row["oid"]: row for row in await connection.fetch(queries.ROUTINES)}
    schemas = {name.schema for name in names.values()}
    # Each routine, with the ids of its function and, for a trigger, of itself.
    found: list[tuple[Routine, int, int | None]] = []
    for oid, row in functions.items():
        # A function in another language is most often a calculation, and a procedure a job.
        if not row["is_for_triggers"] and (row["lanname"] in _SQL_LANGUAGES or row["prokind"] == "p"):
            kind = "procedure" if row["prokind"] == "p" else "function"
            name = Name(row["nspname"], row["proname"])
            found.append((Routine(name, kind, row["signature"], row["description"]), oid, None))
    others = set(contents.others)
    for row in await connection.fetch(queries.TRIGGERS):
        if row["tgfoid"] in functions and (table := names.get(row["tgrelid"])) and table not in others:
            trigger = Routine(Name(table.schema, row["tgname"]), "trigger", comment=row["description"])
            trigger.table = table
            trigger.transition_tables = tuple(filter(None, (row["tgoldtable"], row["tgnewtable"])))
            found.append((trigger, row["tgfoid"], row["oid"]))
    contents.routines = [routine for routine, _, _ in found]
    found = [each for each in found if selects(contents.database, each[0].table or each[0].name)]
    bodies = await _definitions(connection, queries.ROUTINE_DEFINITIONS, {oid for _, oid, _ in found})
    triggers = await _definitions(connection, queries.TRIGGER_DEFINITIONS, {oid for *_, oid in found if oid})
    for routine, oid, trigger_oid in found:
        routine.definition, routine.declaration = bodies.get(oid), triggers.get(trigger_oid or 0)
        routine.search_path = _search_path(functions[oid], server_path, schemas)
        if routine.definition is None or (trigger_oid and routine.declaration is None):
            routine.problem = _NO_DEFINITION
        elif functions[oid]["lanname"] not in _SQL_LANGUAGES:
            routine.problem = f"it is written in {functions[oid]['lanname']}, so its lineage is not known"


def _search_path(function: Any, server_path: str, schemas: set[str]) -> tuple[str, ...]:
    setting = function["own_path"] or function["usual_path"] or server_path
    path = [quoted.replace('""', '"') or bare.lower() for quoted, bare in _PATH_ENTRY.findall(setting)]
    path = [function["owner"] if each == "$user" else each for each in path]
    if function["own_path"] is None:
        # If a table is nowhere else, the routine's callers must have its schema on their path.
        path.append(function["nspname"])
    path = path if "pg_catalog" in path else ["pg_catalog", *path]
    return tuple(each for each in path if each in schemas)


async def _definitions(connection: Connection, query: str, oids: Iterable[int]) -> dict[int, str]:
    """Without those that are locked, as a materialized view is while it is refreshed."""
    waiting = sorted(oids)
    definitions: dict[int, str] = {}
    for start in range(0, len(waiting), DEFINITIONS_AT_ONCE):
        batch = waiting[start : start + DEFINITIONS_AT_ONCE]
        found = await _unless_locked(connection, query, batch)
        if found is None:
            # It has had its time, so nothing more is waited for.
            await connection.execute("SET LOCAL lock_timeout = 20")
            found = {}
            for oid in batch:
                found |= await _unless_locked(connection, query, [oid]) or {}
        definitions |= found
    return definitions


async def _unless_locked(connection: Connection, query: str, oids: Sequence[int]) -> dict[int, str] | None:
    await connection.execute("SAVEPOINT definitions")
    try:
        found = {oid: text.strip() for oid, text in await connection.fetch(query, oids) if text}
    except (
        asyncpg.LockNotAvailableError,
        asyncpg.DeadlockDetectedError,
        asyncpg.OutOfMemoryError,  # of locks
        asyncpg.InternalServerError,  # dropped while it was being printed
    ):
        found = None
    # This gives the locks back.
    await connection.execute("ROLLBACK TO definitions; RELEASE definitions")
    return found
