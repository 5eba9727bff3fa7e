"""Bring a database to this release's tables."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import asyncpg

from catalog.model.errors import CatalogError
from catalog.store.database import WRITER_LOCK, connect

if TYPE_CHECKING:
    from alembic.config import Config
    from sqlalchemy import Connection
    from sqlalchemy.ext.asyncio import AsyncEngine

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the migrations inside the package; a checkout has them beside it.
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent / "migrations"
VERSION_TABLE = "catalog_version"


def revisions() -> list[str]:
    """Oldest first. Read from the file names, since importing Alembic would slow every command."""
    names = (re.match(r"(\d{4})_", path.name) for path in (MIGRATIONS / "versions").glob("*.py"))
    return sorted(name[1] for name in names if name)


async def migrate(url: str) -> None:
    connection = await connect(url)
    try:
        await _check_server(connection)
        try:
            revision = await connection.fetchval(f"SELECT version_num FROM {VERSION_TABLE}")
        except asyncpg.UndefinedTableError:
            revision = None
    finally:
        await connection.close()
    if revision is not None and revision not in revisions():
        raise CatalogError(
            f"the database was written by a newer release (revision {revision}): upgrade the catalog"
        )
    if revision != revisions()[-1]:
        await _upgrade(url)


async def _check_server(connection: "asyncpg.Connection[asyncpg.Record]") -> None:
    if (major := connection.get_server_version().major) < 15:
        raise CatalogError(f"the catalog needs Postgres 15 or later, and this is Postgres {major}")
    if (encoding := connection.get_settings().server_encoding) != "UTF8":
        raise CatalogError(
            f"the catalog needs a database created with ENCODING 'UTF8', and this one has {encoding}"
        )


async def _upgrade(url: str) -> None:
    from alembic import command
    from sqlalchemy import exc, text

    engine = alembic_engine(url)
    try:
        async with engine.begin() as connection:
            # Whoever comes second waits here, then finds nothing left to do.
            await connection.execute(text(f"SELECT pg_advisory_xact_lock({WRITER_LOCK})"))
            await connection.run_sync(lambda sync: command.upgrade(alembic_config(sync), "head"))
    except exc.DBAPIError as error:
        raise CatalogError(f"cannot set up the database, which is unchanged: {error.orig}") from None
    finally:
        await engine.dispose()


def alembic_engine(url: str) -> "AsyncEngine":
    from sqlalchemy import NullPool
    from sqlalchemy.ext.asyncio import create_async_engine

    return create_async_engine(
        "postgresql+asyncpg://", async_creator=lambda: connect(url), poolclass=NullPool
    )


def alembic_config(connection: "Connection") -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    config.set_main_option("path_separator", "os")
    return config
