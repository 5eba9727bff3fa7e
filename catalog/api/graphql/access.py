"""Who is calling, and API tokens."""

from datetime import datetime
from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.access.tokens import outlast_leases
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import given_or, optional, plain, resolved
from catalog.api.graphql.mutations.base import ChangePayload, apply_each, reason
from catalog.ingest.edits import tokens as edits
from catalog.ingest.edits.editor import Editor
from catalog.model import access
from catalog.model.errors import CatalogError
from catalog.store.reads.tokens import all_tokens


@strawberry.enum(description="What a caller may do. Each role includes those before it.")
class Role(Enum):
    READER = strawberry.enum_value(access.Role.READER.value, description="Runs queries.")
    WRITER = strawberry.enum_value(access.Role.WRITER.value, description="Sends events, ingests and curates.")
    ADMIN = strawberry.enum_value(
        access.Role.ADMIN.value, description="Purges, rebuilds, manages tokens and reads rejected events."
    )


@strawberry.enum(description="How a caller was recognised.")
class Authentication(Enum):
    TOKEN = strawberry.enum_value("TOKEN", description="By one of the catalog's API tokens.")
    OIDC = strawberry.enum_value("OIDC", description="By a token of the identity provider.")
    PROCESS = strawberry.enum_value("PROCESS", description="It is a command that opened the database itself.")
    NONE = strawberry.enum_value("NONE", description="No token is set up, and it called over loopback.")


@strawberry.type(description="Whoever sent the request.")
class Viewer:
    name: str = plain("What the audit log calls them.")
    role: Role = plain("What they may do.")
    authentication: Authentication = plain("How they were recognised.")
    withheld: list[str] = plain(
        "The fields, such as `Job.code`, that give them null or a placeholder in place of SQL or raw events."
    )


@strawberry.type(description="An API token. Its secret is not stored.")
class Token:
    name: str = plain("What the audit log calls its user.")
    role: Role = plain("What its user may do.")
    active: bool = plain("False once it has expired or been revoked.")
    created_at: datetime = plain("When it was made.")
    created_by: str = plain("Who made it.")
    expires_at: datetime | None = plain("When it stops working. Null for never.")
    revoked_at: datetime | None = plain("When it was revoked.")


@strawberry.type(description="A token that was just made.")
class NewToken:
    token: Token = plain("Its name, role and expiry.")
    secret: str = plain("What to send as the bearer token. It cannot be read again.")


@strawberry.input(description="A token to make.")
class TokenInput:
    name: str = plain("No other unrevoked token may have it, in any letter case.")
    role: Role = plain("What its user may do.")
    expires_at: datetime | None = optional("When it stops working. Default: never.")
    reason: str | None = reason()


@strawberry.input(description="A token to revoke.")
class RevokeTokenInput:
    name: str = plain("Its name, in any letter case.")
    reason: str | None = reason()


_UP_TO = strawberry.argument(description="Up to 1,000.")


def _viewer(info: Info) -> Any:
    context = info.context
    return Viewer(
        name=context.caller.name,
        role=Role(context.caller.role),
        authentication=Authentication(context.caller.authentication),
        withheld=context.sight.withheld,
    )


def _tokens(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(all_tokens(), first, after)


async def _create_tokens(info: Info, input: Annotated[list[TokenInput], _UP_TO]) -> Any:
    if info.context.policy.is_demo:
        raise CatalogError("The demo has no tokens: it is always open, on loopback only.")
    made = []

    async def create(editor: Editor, given: TokenInput) -> None:
        role, expires_at = access.Role[given.role.name], given_or(given.expires_at, None)
        made.append(await edits.create_token(editor, given.name, role, expires_at, info.context.actor))

    await apply_each(info, input, create)
    await outlast_leases()
    return made


async def _revoke_tokens(info: Info, input: Annotated[list[RevokeTokenInput], _UP_TO]) -> Any:
    edited = await apply_each(info, input, lambda editor, given: edits.revoke_token(editor, given.name))
    await outlast_leases()
    return edited


@strawberry.type
class AccessQueries:
    viewer: Viewer = resolved(_viewer, "Who is calling.")
    tokens: Connection[Token] = resolved(_tokens, "Every API token ever made, newest first. For admins.")


@strawberry.type
class AccessMutations:
    create_tokens: list[NewToken] = resolved(
        _create_tokens,
        "Make API tokens. The first turns authentication on for good. A repeat is an error. For admins.",
    )
    revoke_tokens: ChangePayload = resolved(
        _revoke_tokens, "Revoke API tokens. Once this answers, no server process accepts them. For admins."
    )
