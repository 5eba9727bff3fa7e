"""A read-only connection to Postgres."""

import asyncio
import socket
from collections.abc import Coroutine, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import unquote

import asyncpg
from sqlalchemy.dialects.postgresql.base import PGDialect

from catalog.model.namespaces import normalise_namespace
from catalog.sources.databases import contents as limits
from catalog.sources.databases.address import Address, ScanError
from catalog.sources.databases.contents import Contents, Opening, Selects
from catalog.sources.databases.postgres_catalog import read_catalog
from catalog.sources.databases.profiling import sql_text

T = TypeVar("T")

_ERRORS = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError)
_SSL_MODES = {"true": "require", "false": "disable"}
# For a server that stops answering, and so cannot apply its own time-out.
_GRACE_SECONDS = 5


class _Postgres:
    def __init__(self, address: Address, runner: asyncio.Runner) -> None:
        self._address = address
        self._runner = runner
        try:
            self._connection = self._run(self._connect(), "cannot connect: ")
        except (ValueError, OverflowError) as error:
            raise ScanError(f"cannot use the URL: {address.without_secrets(str(error))}") from None

    async def _connect(self) -> "asyncpg.Connection[asyncpg.Record]":
        parameters = dict(self._address.parameters)
        seconds = float(parameters.pop("connect_timeout", 0)) or limits.CONNECT_SECONDS
        if ssl := parameters.pop("ssl", None):  # as SQLAlchemy and JDBC spell it
            parameters.setdefault("sslmode", _SSL_MODES.get(ssl.lower(), ssl))
        parameters.setdefault("application_name", "lineage-catalog")
        return await asyncpg.connect(
            self._address.url("postgresql", parameters),
            timeout=seconds,
            command_timeout=limits.CATALOG_SECONDS + _GRACE_SECONDS,
            # A pooler may hand each transaction to another connection.
            statement_cache_size=0,
        )

    def _run(self, work: Coroutine[Any, Any, T], lead: str = "") -> T:
        try:
            return self._runner.run(work)
        except TimeoutError:
            raise ScanError(f"{lead}the server did not answer in time") from None
        except _ERRORS as error:
            reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
            if isinstance(error, ConnectionRefusedError) or reason.startswith("Multiple exceptions"):
                reason = "nothing is listening at that host and port"
            elif isinstance(error, socket.gaierror):
                reason = f"the host was not found ({reason})"
            elif isinstance(error, FileNotFoundError):
                reason = "its socket, or a certificate that the URL names, does not exist"
            elif isinstance(error, asyncpg.InvalidPasswordError) and self._address.password is None:
                reason += "; the URL has no password, so set PGPASSWORD or use ~/.pgpass"
            raise ScanError(lead + self._address.without_secrets(reason or type(error).__name__)) from None

    async def _begin(self, seconds: float) -> None:
        """With no search path, definitions spell out their schemas, and no user's function can stand in."""
        await self._connection.execute(
            f"""
            BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
            SET LOCAL search_path = '';
            SET LOCAL statement_timeout = {int(seconds * 1000)};
            SET LOCAL lock_timeout = {int(limits.LOCK_SECONDS * 1000)};
            SET LOCAL row_security = off;
            SET LOCAL jit = off
            """
        )

    async def _in_transaction(self, seconds: float, work: Coroutine[Any, Any, T]) -> T:
        try:
            await self._begin(seconds)
            return await work
        finally:
            work.close()
            if not self._connection.is_closed():
                await self._connection.execute("ROLLBACK", timeout=_GRACE_SECONDS)

    def contents(self, selects: Selects) -> Contents:
        reading = read_catalog(self._connection, self._namespace(), selects)
        return self._run(self._in_transaction(limits.CATALOG_SECONDS, reading), "cannot read its catalog: ")

    def _namespace(self) -> str:
        hosts = unquote(self._address.hosts)
        if "," not in hosts:
            # It may have come from PGHOST or a service file, and only the driver knows.
            reached = self._connection._addr  # type: ignore[attr-defined]
            host, port = ("localhost", reached.rpartition(".")[2]) if isinstance(reached, str) else reached
            hosts = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        return normalise_namespace(f"postgres://{hosts}")

    def close(self) -> None:
        with suppress(ScanError):
            self._run(self._connection.close(timeout=_GRACE_SECONDS))

    def compile(self, query: Any) -> str:
        return sql_text(query, PGDialect())  # type: ignore[no-untyped-call]

    def rows(self, sql: str) -> Sequence[Sequence[Any]]:
        fetching = self._connection.fetch(sql, timeout=limits.PROFILE_SECONDS + _GRACE_SECONDS)
        return [tuple(row) for row in self._run(self._in_transaction(limits.PROFILE_SECONDS, fetching))]


@contextmanager
def open_postgres(address: Address) -> Opening:
    with asyncio.Runner() as runner:
        session = _Postgres(address, runner)
        try:
            yield session
        finally:
            session.close()
