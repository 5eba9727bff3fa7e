"""Without authentication, only programs and pages of this machine may call.

Listening on loopback is not enough: a web page can point its own host name at 127.0.0.1.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.types import Scope

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9.-]+))(?::\d*)?")


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return host.removesuffix(".") == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def _names_loopback(authority: str) -> bool:
    parts = _AUTHORITY.fullmatch(authority.lower())
    return parts is not None and is_loopback(parts[1] or parts[2])


def why_not_local(scope: Scope, headers: Headers, allowed_origins: Collection[str]) -> str | None:
    if not _names_loopback(headers.get("host", "")):
        return "the Host header must name localhost or a loopback address"
    origin = headers.get("origin")
    if not (origin is None or origin in allowed_origins or _names_loopback(origin.partition("://")[2])):
        return "the Origin header must name localhost or a loopback address"
    # A Unix socket has no port.
    address, port = scope.get("server") or ("", None)
    return None if port is None or is_loopback(address) else "requests must come over loopback"
