"""There are no tokens, so only programs and pages of this machine may call.

Listening on loopback is not enough: a web page can point its own host name at 127.0.0.1.
"""

import re
from functools import lru_cache
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from catalog.api.replies import error_reply

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::\d*)?")


@lru_cache(maxsize=64)
def _is_loopback(authority: str) -> bool:
    parts = _AUTHORITY.fullmatch(authority.lower())
    if parts is None:
        return False
    host = parts[1] or parts[2]
    try:
        return host.removesuffix(".") == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _foreign_header(headers: Headers) -> str | None:
    if not _is_loopback(headers.get("host", "")):
        return "Host"
    origin = headers.get("origin")
    if origin is not None and not _is_loopback(origin.partition("://")[2]):
        return "Origin"
    return None


class LoopbackOnly:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan" and (header := _foreign_header(Headers(scope=scope))):
            app = error_reply(403, f"the {header} header must name localhost or a loopback address")
        await app(scope, receive, send)
