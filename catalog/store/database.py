"""Connections to Postgres."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import asyncpg
import msgspec

from catalog.model.errors import CatalogError
from catalog.store.keepalive import notice_silence
from catalog.store.poolers import open_connection
from catalog.store.revisions import VERSION_TABLE, revisions

if TYPE_CHECKING:
    from asyncpg.pool import PoolConnectionProxy

    Connection: TypeAlias = asyncpg.Connection[asyncpg.Record] | PoolConnectionProxy[asyncpg.Record]
else:
    Connection = asyncpg.Connection

READ_CONNECTIONS = 10
READ_TIMEOUT_SECONDS = 30
# For one statement. One that is stuck would hold the writer lock against every process.
WRITE_TIMEOUT_SECONDS = 900
# Between two statements. A server whose machine has died would otherwise hold that lock for hours.
SILENT_WRITER_SECONDS = 300
CONNECT_SECONDS = 10
# A write and its follow-up work use more than the driver's 100, in a cycle, which would evict each in turn.
_WRITER_STATEMENTS = 400
WRITER_LOCK = 0x6361_7461_6C6F_6701
_FIND_NEWER = f"SELECT FROM {VERSION_TABLE} WHERE version_num > '{revisions()[-1]}'"

# Failures of the server or the way to it, as against a fault in a statement.
CONNECTION_ERRORS = (
    OSError,
    asyncpg.PostgresConnectionError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.CannotConnectNowError,
    asyncpg.AdminShutdownError,
    asyncpg.CrashShutdownError,
    asyncpg.InsufficientResourcesError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.IdleInTransactionSessionTimeoutError,
    asyncpg.LockNotAvailableError,
    asyncpg.TransactionRollbackError,
    asyncpg.PostgresSystemError,
)


class DatabaseUnavailable(CatalogError):
    code = "UNAVAILABLE"

    def __init__(self, cause: BaseException) -> None:
        super().__init__(f"cannot use the database: {str(cause) or type(cause).__name__}")


async def connect(url: str) -> "asyncpg.Connection[asyncpg.Record]":
    try:
        return await open_connection(_plain(url), timeout=CONNECT_SECONDS)
    except ValueError:
        # The driver's message may quote part of the URL, password included.
        raise CatalogError(
            "CATALOG_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
            "with special characters percent-encoded"
        ) from None
    except (*CONNECTION_ERRORS, asyncpg.PostgresError) as error:
        raise DatabaseUnavailable(error) from None


def _plain(url: str) -> str:
    scheme, separator, rest = url.partition("://")
    return scheme.partition("+")[0] + separator + rest


async def _prepare(connection: Connection) -> None:
    notice_silence(connection)
    await connection.set_type_codec(
        "jsonb",
        schema="pg_catalog",
        format="binary",
        # The first byte is the format's version.
        encoder=lambda value: b"\x01" + msgspec.json.encode(value),
        decoder=lambda data: msgspec.json.decode(data[1:]),
    )


async def _keep_session(_: Connection) -> None:
    """Nothing outlives a transaction here, so a returned connection needs no reset."""


class Database:
    """Readers share a pool. Writers have a connection of their own, so that reads cannot starve them."""

    def __init__(
        self, url: str, readers: "asyncpg.Pool[asyncpg.Record]", writer: "asyncpg.Pool[asyncpg.Record]"
    ):
        self._url = url
        self._readers = readers
        self._writer = writer
        self._ending: set[asyncio.Task[None]] = set()

    @classmethod
    @asynccontextmanager
    async def open(cls, url: str) -> AsyncIterator[Self]:
        options: dict[str, Any] = {
            "min_size": 0,
            "connect": open_connection,
            "timeout": CONNECT_SECONDS,
            "init": _prepare,
            "reset": _keep_session,
        }
        async with (
            asyncpg.create_pool(_plain(url), max_size=READ_CONNECTIONS, **options) as readers,
            asyncpg.create_pool(
                _plain(url), max_size=1, statement_cache_size=_WRITER_STATEMENTS, **options
            ) as writer,
        ):
            database = cls(url, readers, writer)
            try:
                yield database
            finally:
                await asyncio.gather(*database._ending)

    def pool_use(self) -> tuple[int, int]:
        """How many of the readers' connections are taken, and how many there may be."""
        return self._readers.get_size() - self._readers.get_idle_size(), self._readers.get_max_size()

    def reopen(self) -> AbstractAsyncContextManager[Self]:
        """Connections belong to one event loop. This gives another loop its own."""
        return self.open(self._url)

    def read(self) -> AbstractAsyncContextManager[Connection]:
        """One consistent snapshot. A connection runs one statement at a time."""
        return self.read_after(None)

    @asynccontextmanager
    async def read_after(
        self, check: Callable[[Connection], Awaitable[None]] | None
    ) -> AsyncIterator[Connection]:
        """The check begins a transaction of its own, so that the snapshot is no older than what it saw."""
        begin = (
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; "
            f"SET LOCAL statement_timeout = '{READ_TIMEOUT_SECONDS}s'; SET LOCAL jit = off"
        )
        with _reporting_absence():
            connection = await self._readers.acquire()
            try:
                if check:
                    await check(connection)
                    begin = f"ROLLBACK; {begin}"
                await connection.execute(begin)
                yield connection
            finally:
                # A read has nothing to commit, so its answer need not wait for this round trip.
                ending = asyncio.create_task(self._end_read(connection))
                self._ending.add(ending)
                ending.add_done_callback(self._ending.discard)

    async def _end_read(self, connection: "PoolConnectionProxy[asyncpg.Record]") -> None:
        with suppress(*CONNECTION_ERRORS):
            try:
                await _abandon(connection)
            finally:
                await self._readers.release(connection)

    @asynccontextmanager
    async def write(self, *, locked: bool = True) -> AsyncIterator[Connection]:
        """One transaction under the writer lock, which every process that shares the database takes.

        A write can merge datasets and so touch rows that it could not have named beforehand. One lock
        rules out deadlocks; callers keep it busy by writing in batches. Only a log may do without it.
        """
        begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off"
        begin += f"; SET LOCAL idle_in_transaction_session_timeout = '{SILENT_WRITER_SECONDS}s'"
        if locked:
            begin += f"; SELECT pg_advisory_xact_lock({WRITER_LOCK})"
        begin += f"; SET LOCAL statement_timeout = '{WRITE_TIMEOUT_SECONDS}s'"
        with _reporting_absence():
            async with self._writer.acquire() as connection:
                try:
                    # Old code would leave out what the new tables need. A retry may reach a newer server.
                    if await connection.execute(f"{begin}; {_FIND_NEWER}") != "SELECT 0":
                        raise ConnectionError("a newer release has migrated it: upgrade the catalog")
                    yield connection
                    await connection.execute("COMMIT")
                except BaseException as error:
                    await _abandon(connection)
                    if isinstance(error, asyncpg.QueryCanceledError):
                        # Not the fault of what was sent, so its sender must try again.
                        raise DatabaseUnavailable(error) from error
                    raise


@contextmanager
def _reporting_absence() -> Iterator[None]:
    try:
        yield
    except asyncpg.DataError:
        raise
    except CONNECTION_ERRORS as error:
        raise DatabaseUnavailable(error) from error


async def _abandon(connection: Connection) -> None:
    try:
        await connection.execute("ROLLBACK")
    except (*CONNECTION_ERRORS, asyncio.CancelledError):
        # The pool may have taken a dead connection back already.
        with suppress(asyncpg.InterfaceError):
            connection.terminate()
