"""Whether the server can answer."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from catalog.api.replies import json_reply
from catalog.store.database import DatabaseUnavailable

TIMEOUT_SECONDS = 5


async def health(request: Request) -> Response:
    try:
        # Opening a snapshot is a round trip to Postgres.
        async with asyncio.timeout(TIMEOUT_SECONDS), request.app.state.database.read():
            pass
    except TimeoutError:
        raise DatabaseUnavailable(TimeoutError(f"no answer in {TIMEOUT_SECONDS} seconds")) from None
    return json_reply({"status": "ok"})


ROUTES = [Route("/health", health)]
