"""Whether the server can answer. Anyone may ask, so the cause of a failure goes only to the log."""

import asyncio
import logging

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from catalog.api.access.gate import LIVENESS, Roles
from catalog.api.replies import DATABASE_AWAY, json_reply, unavailable_reply
from catalog.store.database import DatabaseUnavailable

TIMEOUT_SECONDS = 5

log = logging.getLogger(__name__)


async def health(request: Request) -> Response:
    try:
        # Opening a snapshot is a round trip to Postgres.
        async with asyncio.timeout(TIMEOUT_SECONDS), request.app.state.spare_database.read():
            pass
    except (TimeoutError, DatabaseUnavailable) as error:
        log.warning(
            "unhealthy: %s", str(error) or f"no answer from the database in {TIMEOUT_SECONDS} seconds"
        )
        return unavailable_reply(DATABASE_AWAY)
    return json_reply({"status": "ok"})


async def liveness(_: Request) -> Response:
    return json_reply({"status": "ok"})


ROUTES = [Route("/health", health), Route(LIVENESS, liveness)]
ROLES: Roles = {health: None, liveness: None}
