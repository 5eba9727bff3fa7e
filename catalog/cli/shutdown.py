"""How long a stopping server waits, and what the requests that outlast it are told."""

import asyncio
import logging
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Timer

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from catalog.api.replies import unavailable_reply
from catalog.cli.metric_files import using_folder
from catalog.cli.settings import Setting
from catalog.model.errors import CatalogError

DEFAULT_SECONDS = 10
MAX_SECONDS = 3600
# After the requests: for webhook posts, the writer, and closing the connections to Postgres.
CLOSING_SECONDS = 8

log = logging.getLogger(__name__)


def shutdown_seconds() -> int:
    text = Setting.CATALOG_SHUTDOWN_SECONDS.get() or str(DEFAULT_SECONDS)
    if not (re.fullmatch("[0-9]{1,4}", text) and 1 <= int(text) <= MAX_SECONDS):
        raise CatalogError(f"CATALOG_SHUTDOWN_SECONDS must be a whole number from 1 to {MAX_SECONDS}.")
    return int(text)


@contextmanager
def _ending_within(seconds: float) -> Iterator[None]:
    """Ends the process if the block outlasts this, as closing a connection to a Postgres that hangs does.

    Nothing is lost: what was acknowledged is committed, and Postgres undoes the rest.
    """

    def give_up() -> None:
        log.warning("not closed after %g seconds, so ending now: the database may hang", seconds)
        os._exit(0)

    timer = Timer(seconds, give_up)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class Closing:
    """uvicorn waits for the app to close for as long as that takes."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            await self.app(scope, receive, send)
            return
        with using_folder(), ExitStack() as stack:

            async def noting() -> Message:
                message = await receive()
                if message["type"] == "lifespan.shutdown":
                    stack.enter_context(_ending_within(CLOSING_SECONDS))
                return message

            await self.app(scope, noting, send)


class CutShort:
    """uvicorn cancels what is still running and answers 500, which a producer may not send again."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        has_answered = False

        async def noting(message: Message) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        try:
            await self.app(scope, receive, noting)
        except asyncio.CancelledError:
            log.warning("the server is stopping, and cut this request short")
            if not has_answered:
                await unavailable_reply("The server is stopping. Send the request again.")(
                    scope, receive, send
                )
