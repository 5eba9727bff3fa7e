"""API tokens. Only a token's hash is stored."""

from datetime import datetime

from catalog.model.ids import digest
from catalog.store.database import Connection
from catalog.store.reads.tokens import TokenRecord


async def save_token(connection: Connection, hashed: str, token: TokenRecord) -> None:
    await connection.execute(
        "INSERT INTO tokens (id, hash, name, name_id, role, created_at, created_by, expires_at) "
        "VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        digest(hashed),
        hashed,
        token.name,
        digest(token.name.lower()),
        token.role.word,
        token.created_at,
        token.created_by,
        token.expires_at,
    )


async def mark_revoked(connection: Connection, name: str, at: datetime) -> None:
    await connection.execute(
        "UPDATE tokens SET revoked_at = $2 WHERE name_id = $1 AND revoked_at IS NULL",
        digest(name.lower()),
        at,
    )
