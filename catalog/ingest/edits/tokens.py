"""Make and revoke API tokens."""

from datetime import datetime
from typing import NamedTuple

from catalog.ingest.edits.editor import Editor
from catalog.model.access import MAX_CALLER_NAME, TOKEN_SHAPE, Role, is_caller_name, new_token, token_hash
from catalog.model.errors import CatalogError, NotFound
from catalog.store.reads.tokens import TokenRecord, token_named
from catalog.store.writes.tokens import mark_revoked, save_token

AUDIT_FIELD = "token"


class NewToken(NamedTuple):
    token: TokenRecord
    secret: str


async def create_token(
    editor: Editor, name: str, role: Role, expires_at: datetime | None, created_by: str
) -> NewToken:
    write = editor.write
    token = TokenRecord(_checked(name), role, write.arrived_at, created_by, expires_at)
    if not token.active:
        raise CatalogError("The token's expiry must be in the future.")
    namesake = await token_named(write.connection, token.name)
    if namesake and not namesake.revoked_at:
        raise CatalogError(f"There is a token named {namesake.name!r}. Revoke it, or choose another name.")
    secret = new_token()
    await save_token(write.connection, token_hash(secret), token)
    editor.log(None, AUDIT_FIELD, None, _shown(token))
    return NewToken(token, secret)


async def revoke_token(editor: Editor, name: str) -> None:
    write = editor.write
    token = await token_named(write.connection, _checked(name))
    if token is None:
        raise NotFound(name, "token", [])
    if not token.revoked_at:
        await mark_revoked(write.connection, token.name, write.arrived_at)
        editor.log(None, AUDIT_FIELD, _shown(token), None)


def _checked(name: str) -> str:
    if TOKEN_SHAPE.search(name):
        raise CatalogError("Give the token's name, not the token itself.")
    if not is_caller_name(name.strip()):
        raise CatalogError(f"A token's name is 1 to {MAX_CALLER_NAME} printable characters.")
    return name.strip()


def _shown(token: TokenRecord) -> str:
    until = f" until {token.expires_at.isoformat(timespec='seconds')}" if token.expires_at else ""
    return f"{token.name}={token.role.word}{until}"
