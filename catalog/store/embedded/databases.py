"""The databases of a running embedded server."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import asyncpg

from catalog.store.embedded.errors import EmbeddedError

ROLE = "catalog"
PORT = 5432  # only names the socket; URLs state it so that PGPORT cannot redirect them

_MAX_NAME_BYTES = 63
_RESTART_SECONDS = 60
_HALF_DROPPED = -2  # the connection limit by which Postgres marks an interrupted DROP DATABASE
_WHILE_RESTARTING = (
    OSError,
    asyncpg.OperatorInterventionError,
    asyncpg.PostgresConnectionError,
    # asyncpg's words for a connection that was lost between two statements
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
)

_UNUSED = """
SELECT datname FROM pg_database d
WHERE starts_with(datname, $1) AND datname NOT IN ($2, current_database()) AND NOT datistemplate
  AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE datid = d.oid AND backend_type = 'client backend')
"""

_Task = Callable[[asyncpg.Connection], Awaitable[None]]


@dataclass(frozen=True)
class EmbeddedServer:
    socket_folder: Path

    def url(self, database: str) -> str:
        """The address of a database, which is created if it is missing."""
        if not 0 < len(database.encode()) <= _MAX_NAME_BYTES or "\0" in database:
            raise EmbeddedError(f"{database!r} cannot name a database: use 1 to 63 bytes, without NUL.")
        self._administer(lambda connection: _create_if_missing(connection, database))
        return self._address(database)

    def drop_unused(self, prefix: str, keep: str) -> None:
        """Drop the databases whose names start with `prefix`, except `keep` and those in use."""
        self._administer(lambda connection: _drop_unused(connection, prefix, keep))

    def _address(self, database: str) -> str:
        host = quote(str(self.socket_folder))
        return f"postgresql://{ROLE}@/{quote(database, safe='')}?host={host}&port={PORT}"

    def _administer(self, task: _Task) -> None:
        # A thread of its own leaves the caller's event loop alone, whether or not one is running.
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(lambda: asyncio.run(_run_alone(self._address("postgres"), task))).result()
            except (asyncpg.PostgresError, *_WHILE_RESTARTING) as error:
                log = self.socket_folder.resolve().with_name("server.log")
                raise EmbeddedError(f"The embedded Postgres failed: {error}. See {log}.") from error


async def _run_alone(url: str, task: _Task) -> None:
    """Run a task while no other process runs one, and again if the server restarts under it."""
    deadline = time.monotonic() + _RESTART_SECONDS
    while True:
        try:
            connection = await asyncpg.connect(url, ssl=False)
            try:
                await connection.execute("SELECT pg_advisory_lock(0)")
                return await task(connection)
            finally:
                await connection.close()
        except _WHILE_RESTARTING:
            if time.monotonic() > deadline:
                raise
            await asyncio.sleep(0.1)


async def _create_if_missing(connection: asyncpg.Connection, name: str) -> None:
    limit = await connection.fetchval("SELECT datconnlimit FROM pg_database WHERE datname = $1", name)
    if limit == _HALF_DROPPED:
        await connection.execute(f"DROP DATABASE {_quoted(name)}")
    if limit in (None, _HALF_DROPPED):
        await connection.execute(
            f"CREATE DATABASE {_quoted(name)} TEMPLATE template0 ENCODING UTF8 LOCALE 'C'"
        )


async def _drop_unused(connection: asyncpg.Connection, prefix: str, keep: str) -> None:
    for row in await connection.fetch(_UNUSED, prefix, keep):
        with suppress(asyncpg.ObjectInUseError):  # someone has connected since
            await connection.execute(f"DROP DATABASE {_quoted(row['datname'])}")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
