"""GraphQL over WebSocket, in the protocols of graphql-ws and of the older subscriptions-transport-ws."""

import asyncio
from contextlib import aclosing, suppress
from typing import Any, NamedTuple

import msgspec
from starlette.datastructures import Headers
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from catalog.api.access.gate import Roles
from catalog.api.bodies import MIB
from catalog.api.live.streams import (
    RECHECK_SECONDS,
    SEND_SECONDS,
    Answer,
    Failure,
    Operation,
    Stream,
    identify,
)
from catalog.api.replies import DATABASE_AWAY, RETRY_AFTER_SECONDS, coded_reply
from catalog.model.access import Forbidden, ProviderUnavailable, Unauthenticated
from catalog.model.errors import CatalogError, LimitExceeded
from catalog.store.database import DatabaseUnavailable

MAX_SOCKETS = 1_000
MAX_OPERATIONS = 100
MAX_MESSAGE_BYTES = MIB
INIT_SECONDS = 10.0
_KEEP_ALIVE_SECONDS = 15.0
_MAX_REASON_BYTES = 123
_NO_TOKEN = 'Send {"Authorization": "Bearer TOKEN"} as the payload of connection_init, or as a header.'

# The codes to close with.
NORMAL, TOO_SLOW, TRY_LATER = 1000, 1008, 1013
BAD_MESSAGE, NOT_INITIALISED, FORBIDDEN = 4400, 4401, 4403
INIT_TIMEOUT, ID_IN_USE, INIT_TWICE = 4408, 4409, 4429


class _Words(NamedTuple):
    subscribe: str
    stop: str
    next: str


_LEGACY = _Words("start", "stop", "data")
_PROTOCOLS = {"graphql-transport-ws": _Words("subscribe", "complete", "next"), "graphql-ws": _LEGACY}


class _Message(msgspec.Struct):
    type: str
    id: str | int | None = None
    payload: dict[str, Any] | None = None


class _Close(Exception):
    """Takes a code and a reason."""


class _Session:
    def __init__(self, socket: WebSocket, words: _Words) -> None:
        self._socket, self._words = socket, words
        # Those that say who is calling, once `connection_init` has come.
        self._headers: Headers | None = None
        self._running: dict[str | int, asyncio.Task[None]] = {}
        self._tasks = asyncio.TaskGroup()

    async def serve(self) -> None:
        closing: tuple[Any, ...] = ()
        try:
            async with self._tasks:
                self._tasks.create_task(self._require_init())
                while True:
                    await self._handle(await self._receive())
        except* _Close as closed:
            closing = closed.exceptions[0].args
        except* WebSocketDisconnect:
            pass
        if (
            closing
            and self._socket.application_state is self._socket.client_state is WebSocketState.CONNECTED
        ):
            code, reason = closing
            with suppress(TimeoutError, WebSocketDisconnect):
                async with asyncio.timeout(1):
                    await self._socket.close(
                        code, reason.encode()[:_MAX_REASON_BYTES].decode(errors="ignore")
                    )

    async def _require_init(self) -> None:
        await asyncio.sleep(INIT_SECONDS)
        if self._headers is None:
            raise _Close(INIT_TIMEOUT, "Connection initialisation timeout")

    async def _require_token(self, headers: Headers) -> None:
        """An operation checks for itself. Without one, a revoked token would keep its connection."""
        while True:
            await asyncio.sleep(RECHECK_SECONDS)
            try:
                await identify(self._socket, headers)
            except Unauthenticated as error:
                if not self._running:
                    raise _Close(FORBIDDEN, str(error)) from None
            except (Forbidden, ProviderUnavailable, DatabaseUnavailable):
                continue

    async def _keep_alive(self) -> None:
        while True:
            await self._send("ka")
            await asyncio.sleep(_KEEP_ALIVE_SECONDS)

    async def _receive(self) -> _Message:
        frame = await self._socket.receive()
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        try:
            return msgspec.json.decode(frame.get("text") or frame.get("bytes") or "", type=_Message)
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise _Close(BAD_MESSAGE, f"Cannot read the message: {error}") from None

    async def _send(self, kind: str, **fields: object) -> None:
        if self._socket.application_state is not WebSocketState.CONNECTED:
            raise WebSocketDisconnect
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self._socket.send_text(msgspec.json.encode({"type": kind, **fields}).decode())
        except TimeoutError:
            raise _Close(TOO_SLOW, "Messages were not read in time. Resume from the last cursor.") from None

    async def _handle(self, message: _Message) -> None:
        if message.type == "connection_init":
            await self._initialise(message.payload or {})
        elif message.type == self._words.subscribe:
            await self._start(message)
        elif message.type == self._words.stop and message.id is not None:
            if task := self._running.pop(message.id, None):
                task.cancel()
                if self._words is _LEGACY:
                    await self._send("complete", id=message.id)
        elif message.type == "ping":
            await self._send("pong")
        elif message.type == "connection_terminate":
            raise _Close(NORMAL, "")
        elif message.type != "pong":
            raise _Close(BAD_MESSAGE, f"Unexpected message of type {message.type!r}")

    async def _initialise(self, payload: dict[str, Any]) -> None:
        if self._headers is not None:
            raise _Close(INIT_TWICE, "Too many initialisation requests")
        headers = self._socket.headers.mutablecopy()
        if authorization := _authorization(payload):
            headers["authorization"] = authorization.encode("ascii", "replace").decode()
        try:
            await identify(self._socket, headers)
        except (Unauthenticated, Forbidden) as error:
            await self._socket.app.state.sign_ins.note_failure(self._socket.scope)
            raise _Close(FORBIDDEN, str(error) if "authorization" in headers else _NO_TOKEN) from None
        except ProviderUnavailable as error:
            raise _Close(TRY_LATER, str(error)) from None
        except DatabaseUnavailable:
            raise _Close(TRY_LATER, DATABASE_AWAY) from None
        self._headers = headers
        await self._send("connection_ack")
        self._tasks.create_task(self._require_token(headers))
        if self._words is _LEGACY:
            self._tasks.create_task(self._keep_alive())

    async def _start(self, message: _Message) -> None:
        if self._headers is None:
            raise _Close(NOT_INITIALISED, "Unauthorized")
        if message.id is None:
            raise _Close(BAD_MESSAGE, "The message has no id")
        if message.id in self._running:
            raise _Close(ID_IN_USE, f"Subscriber for {message.id} already exists")
        try:
            operation = msgspec.convert(message.payload, Operation)
        except msgspec.ValidationError as error:
            raise _Close(BAD_MESSAGE, f"Cannot read the payload: {error}") from None
        if len(self._running) >= MAX_OPERATIONS:
            refusal = LimitExceeded(f"A connection may run at most {MAX_OPERATIONS} operations at once.")
            await self._fail(message.id, Failure.of(refusal))
            return
        stream = Stream(self._socket, self._headers, operation)
        self._running[message.id] = self._tasks.create_task(self._relay(message.id, stream))

    async def _relay(self, id_: str | int, stream: Stream) -> None:
        failure = None
        async with aclosing(stream.run()) as items:
            async for item in items:
                if isinstance(item, Answer):
                    await self._send(self._words.next, id=id_, payload=item.body)
                elif isinstance(item, Failure):
                    failure = item
        self._running.pop(id_, None)
        await (self._fail(id_, failure) if failure else self._send("complete", id=id_))

    async def _fail(self, id_: str | int, failure: Failure) -> None:
        first = failure.errors[0]
        await self._send("error", id=id_, payload=first if self._words is _LEGACY else failure.errors)
        if first["extensions"]["code"] == Unauthenticated.code:
            raise _Close(FORBIDDEN, first["message"])


def _authorization(payload: dict[str, Any]) -> str | None:
    """Clients put it at the top, or under `headers`, in either letter case."""
    for holder in (payload, payload.get("headers")):
        for key, value in holder.items() if isinstance(holder, dict) else ():
            if key.lower() == "authorization" and isinstance(value, str):
                return value
    return None


async def _is_foreign_page(socket: WebSocket) -> bool:
    """Browsers apply no CORS to a WebSocket. With no tokens, the gate has applied its own rule."""
    state, origin = socket.app.state, socket.headers.get("origin")
    if origin is None or {origin, "*"} & set(state.policy.cors_origins):
        return False
    is_own = origin.partition("://")[2].lower() == socket.headers.get("host", "").lower()
    return not is_own and await state.callers.are_authenticated(state.tokens)


async def _connect(socket: WebSocket) -> None:
    protocol = next((name for name in _PROTOCOLS if name in socket.scope.get("subprotocols", ())), None)
    poller = socket.app.state.poller
    if await _is_foreign_page(socket):
        refusal = "The Origin header must name this server, or an origin in CATALOG_CORS_ORIGINS."
        await socket.send_denial_response(coded_reply(403, refusal, Forbidden.code))
    elif protocol is None:
        refusal = f"Ask for the subprotocol {' or '.join(_PROTOCOLS)}."
        await socket.send_denial_response(coded_reply(400, refusal, CatalogError.code))
    elif poller.sockets >= MAX_SOCKETS:
        refusal = f"This server process already has {MAX_SOCKETS:,} WebSocket connections."
        retry = {"Retry-After": str(RETRY_AFTER_SECONDS)}
        await socket.send_denial_response(coded_reply(503, refusal, LimitExceeded.code, retry))
    else:
        poller.sockets += 1
        try:
            await socket.accept(protocol)
            await _Session(socket, _PROTOCOLS[protocol]).serve()
        finally:
            poller.sockets -= 1


ROUTES = [WebSocketRoute("/graphql", _connect)]
# A browser can send its token only once it is connected. Each operation then checks it.
ROLES: Roles = {_connect: None}
