"""API tokens."""

from datetime import datetime
from typing import NamedTuple

from asyncpg import Record

from catalog.model.access import ROLES_BY_WORD, Role
from catalog.model.ids import digest
from catalog.model.times import PRESENT, now
from catalog.store.database import Connection
from catalog.store.reads.pages import Listing, Order

_COLUMNS = "t.name, t.role, t.created_at, t.created_by, t.expires_at, t.revoked_at"


class TokenRecord(NamedTuple):
    name: str
    role: Role
    created_at: datetime
    created_by: str
    expires_at: datetime | None = None
    revoked_at: datetime | None = None

    @property
    def active(self) -> bool:
        return self.revoked_at is None and (self.expires_at is None or now() < self.expires_at)


class Tally(NamedTuple):
    """Changes whenever a token is made or revoked."""

    ever_made: int = 0
    sum_of_unrevoked_ids: int | None = None


def _token(row: Record) -> TokenRecord:
    return TokenRecord(row[0], ROLES_BY_WORD[row[1]], *row[2:6])


def all_tokens() -> Listing[TokenRecord]:
    order = Order("tokens", {"t.created_at": datetime, "t.id": int}, descending=True)
    return Listing(_COLUMNS, "tokens t WHERE true", order, lambda row, _: _token(row), PRESENT)


async def tally(connection: Connection) -> Tally:
    (row,) = await connection.fetch("SELECT count(*), sum(id) FILTER (WHERE revoked_at IS NULL) FROM tokens")
    return Tally(*row)


async def unrevoked_by_hash(connection: Connection) -> dict[str, TokenRecord]:
    rows = await connection.fetch(f"SELECT {_COLUMNS}, t.hash FROM tokens t WHERE t.revoked_at IS NULL")
    return {row["hash"]: _token(row) for row in rows}


async def token_named(connection: Connection, name: str) -> TokenRecord | None:
    """The unrevoked one, if there is one."""
    row = await connection.fetchrow(
        f"SELECT {_COLUMNS} FROM tokens t WHERE t.name_id = $1 ORDER BY t.revoked_at NULLS FIRST LIMIT 1",
        digest(name.lower()),
    )
    return _token(row) if row else None
