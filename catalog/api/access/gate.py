"""Every request passes here before its body is read."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.routing import Match
from starlette.types import ASGIApp, Receive, Scope, Send

from catalog.api.access.callers import Callers
from catalog.api.replies import DATABASE_AWAY, coded_reply, throttled_reply, unavailable_reply
from catalog.model.access import Caller, Forbidden, ProviderUnavailable, Role, Unauthenticated
from catalog.store.database import DatabaseUnavailable

# The least role for each endpoint. None lets anyone in, and an endpoint that is not listed needs an admin.
Roles: TypeAlias = Mapping[Callable[..., Any], Role | None]

# Where a request's scope holds who is calling. Nothing that arrives over HTTP can set it.
CALLER = "catalog.caller"
# Asking who may call can need the database, and restarting a server would not bring that back.
LIVENESS = "/health/live"
log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: ASGIApp, callers: Callers, roles: Roles) -> None:
        self.app = app
        self._callers = callers
        self._roles = roles

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else await self._refusal(scope)
        await (refusal or self.app)(scope, receive, send)

    async def _refusal(self, scope: Scope) -> Response | None:
        headers, tokens = Headers(scope=scope), scope["app"].state.tokens
        try:
            role = self._least_role(scope)
            if role is None:
                if scope["path"] != LIVENESS:
                    await self._callers.admit_stranger(tokens, scope, headers)
                return None
            if CALLER not in scope:
                scope[CALLER] = await self._callers.identify(tokens, scope, headers)
            scope[CALLER].require(role, "This route")
        except Unauthenticated as error:
            too_often = await scope["app"].state.sign_ins.note_failure(scope)
            # Whoever sent no token may share a proxy's address, and needs the 401 to be asked for one.
            if too_often and "authorization" in headers:
                return throttled_reply(f"{error} {too_often}", too_often)
            fault = ', error="invalid_token"' if "authorization" in headers else ""
            return coded_reply(
                401, str(error), error.code, {"WWW-Authenticate": f'Bearer realm="catalog"{fault}'}
            )
        except Forbidden as error:
            return coded_reply(403, str(error), error.code)
        except ProviderUnavailable as error:
            return unavailable_reply(str(error))
        except DatabaseUnavailable as error:
            log.warning("tokens cannot be checked: %s", error)
            return unavailable_reply(DATABASE_AWAY)
        return None

    def _least_role(self, scope: Scope) -> Role | None:
        """The router's own matching decides, so that the two cannot read a path differently."""
        for route in scope["app"].routes:
            match, found = route.matches(scope)
            if match is Match.FULL:
                # As the router would, so that a refusal is counted under its route.
                scope["route"] = route
                return self._roles.get(found.get("endpoint"), Role.ADMIN)
        # Enough to be told that there is no such route.
        return Role.READER


def acting_as(caller: Caller, app: ASGIApp) -> ASGIApp:
    """For a command that runs the app in its own process, and so holds the database anyway."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        await app({**scope, CALLER: caller}, receive, send)

    return call
