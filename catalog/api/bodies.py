"""Request bodies: bounded in size and time, and unzipped before a route sees them."""

import asyncio
import zlib
from collections.abc import Mapping
from time import monotonic

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from catalog.api.fairness.visits import hold_body

MIB = 1024 * 1024
DEFAULT_LIMIT = MIB
# Starting a member copies the rest of the chunk, so a stream of tiny ones would take quadratic time.
MAX_GZIP_MEMBERS = 10_000
# How far a body may fall behind the least rate. Getting ahead earns nothing, so no pause is longer.
LAG_SECONDS = 60
LEAST_BYTES_A_SECOND = 10 * 1024


class BoundedBodies:
    """Applies a path's limit to the bytes sent, and again to what they unzip to.

    Starlette's own limit knows nothing of gzip, and answers in plain text.
    """

    def __init__(self, app: ASGIApp, limits: Mapping[str, int]) -> None:
        self.app = app
        self.limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            path = scope["path"].removeprefix(scope.get("root_path", ""))
            receive = _Body(receive, Headers(scope=scope), self.limits.get(path, DEFAULT_LIMIT))
        await self.app(scope, receive, send)


class _Body:
    def __init__(self, receive: Receive, headers: Headers, limit: int) -> None:
        self.receive = receive
        self.limit = limit
        self.declared = headers.get("content-length", "")
        self.encoding = headers.get("content-encoding", "").strip().lower() or "identity"
        self.received = self.unzipped = self.members = 0
        self.member = zlib.decompressobj(wbits=31)
        self.lag = 0.0
        self.is_whole = False

    async def __call__(self) -> Message:
        if self.is_whole:
            # A stream of answers listens here for its client to leave.
            return await self.receive()
        if self.encoding not in ("identity", "gzip", "x-gzip"):
            raise HTTPException(415, "Content-Encoding must be gzip, or absent")
        if self.declared.isdecimal():
            self._check(float(self.declared), "is")
        message = await self._in_time()
        if message["type"] != "http.request":
            return message
        self.is_whole = not message.get("more_body")
        chunk = message.get("body", b"")
        self.received += len(chunk)
        self._check(self.received, "is")
        if self.encoding == "identity":
            hold_body(len(chunk))
            return message
        try:
            plain = self._unzip(chunk)
        except zlib.error:
            raise HTTPException(400, "Content-Encoding says gzip, but the body is not valid gzip") from None
        if self.is_whole and not self.member.eof:
            raise HTTPException(400, "the gzip body is cut short")
        hold_body(len(plain))
        return {**message, "body": plain}

    async def _in_time(self) -> Message:
        began = monotonic()
        try:
            async with asyncio.timeout(LAG_SECONDS - self.lag):
                message = await self.receive()
        except TimeoutError:
            cause = f"the body fell {LAG_SECONDS} seconds behind {LEAST_BYTES_A_SECOND // 1024} KiB a second"
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        earned = len(message.get("body", b"")) / LEAST_BYTES_A_SECOND
        self.lag = max(0.0, self.lag + monotonic() - began - earned)
        return message

    def _unzip(self, chunk: bytes) -> bytes:
        pieces = []
        while chunk:
            if self.member.eof:
                self._start_member()
            pieces.append(self.member.decompress(chunk, self.limit - self.unzipped + 1))
            self.unzipped += len(pieces[-1])
            self._check(self.unzipped, "unzips to")
            chunk = self.member.unused_data
        return b"".join(pieces)

    def _start_member(self) -> None:
        self.members += 1
        if self.members >= MAX_GZIP_MEMBERS:
            raise HTTPException(413, f"the gzip body has more than {MAX_GZIP_MEMBERS:,} members")
        self.member = zlib.decompressobj(wbits=31)

    def _check(self, size: float, verb: str) -> None:
        if size > self.limit:
            raise HTTPException(413, f"the body {verb} more than {self.limit // MIB} MiB")


async def json_body(request: Request) -> bytes:
    """A page on another site can post a form or plain text without asking first, but not JSON."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type != "application/json":
        raise HTTPException(415, "Content-Type must be application/json")
    return await request.body()
