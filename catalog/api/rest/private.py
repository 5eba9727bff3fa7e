"""The routes behind the `catalog` commands. They are not a public interface."""

from datetime import datetime
from typing import Annotated, TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from catalog.api.access.gate import CALLER, Roles
from catalog.api.bodies import MIB, json_body
from catalog.api.replies import json_reply
from catalog.api.rest.exports import export_reply
from catalog.api.rest.intake import read_messages
from catalog.ingest import retention
from catalog.ingest.reserved import refuse_reserved
from catalog.model.access import Role
from catalog.model.errors import InvalidRecord
from catalog.model.exports import Selection
from catalog.model.ingests import Id, IngestEntry
from catalog.model.messages import Message
from catalog.model.records import Item
from catalog.sources.openlineage import read_event
from catalog.store.reads import harvests, hostless
from catalog.store.reads.defining_files import defining_files
from catalog.store.reads.snapshot import Snapshot

T = TypeVar("T")


class _Pruning(msgspec.Struct):
    dry_run: bool
    before: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    runs_before: Annotated[datetime, msgspec.Meta(tz=True)] | None = None


_PRUNING = msgspec.json.Decoder(_Pruning)
_ITEMS = msgspec.json.Decoder(list[Item])
_MESSAGES = msgspec.json.Decoder(list[Message])
_SQL_SCOPES = msgspec.json.Decoder(dict[int, str])
_INGEST = msgspec.json.Decoder(IngestEntry)
_IDS = msgspec.json.Decoder(list[Id])
_NAMESPACES = msgspec.json.Decoder(frozenset[str])
_STARTS = msgspec.json.Decoder(tuple[str, frozenset[str]])
_SELECTION = msgspec.json.Decoder(Selection)
_NO_OPTIONS = msgspec.json.Decoder(dict[str, object])


async def _decoded(request: Request, decoder: msgspec.json.Decoder[T]) -> T:
    body = await json_body(request)
    try:
        return await run_in_threadpool(decoder.decode, body)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InvalidRecord(
            f"cannot read the request: {error}. Are the command and the server the same version?"
        ) from None


async def load(request: Request) -> Response:
    items = await _decoded(request, _ITEMS)
    refuse_reserved(items)
    return json_reply(await request.app.state.pipeline.load(items))


async def deliver(request: Request) -> Response:
    """Events that came by Kafka land as posted ones do, and not as a command's load."""
    messages, state = await _decoded(request, _MESSAGES), request.app.state
    receipt = await state.pipeline.submit(await run_in_threadpool(read_messages, messages, read_event))
    refused = len(receipt.rejections)
    state.metrics.count_events(accepted=len(messages) - refused, refused=refused)
    return json_reply(receipt)


async def settle(request: Request) -> Response:
    sql_scopes = await _decoded(request, _SQL_SCOPES)
    if any(not -(2**63) <= scope < 2**63 for scope in sql_scopes):
        raise InvalidRecord("a scope's id must be a signed 64-bit number")
    return json_reply(await request.app.state.pipeline.settle(sql_scopes))


async def log_ingest(request: Request) -> Response:
    await request.app.state.pipeline.log_ingest(await _decoded(request, _INGEST), request.scope[CALLER].name)
    return json_reply({})


async def positions(request: Request) -> Response:
    ids = await _decoded(request, _IDS)
    async with Snapshot.open(request.app.state.database) as snapshot:
        return json_reply(await harvests.positions(snapshot, ids))


async def without_hosts(request: Request) -> Response:
    namespaces = await _decoded(request, _NAMESPACES)
    async with Snapshot.open(request.app.state.database) as snapshot:
        return json_reply({"groups": await hostless.hostless(snapshot, namespaces)})


async def definers(request: Request) -> Response:
    namespace, starts = await _decoded(request, _STARTS)
    async with Snapshot.open(request.app.state.database) as snapshot:
        return json_reply({"files": await defining_files(snapshot, namespace, starts)})


async def export(request: Request) -> Response:
    return await export_reply(request, await _decoded(request, _SELECTION))


async def rebuild(request: Request) -> Response:
    await _decoded(request, _NO_OPTIONS)
    return json_reply({"changed": await request.app.state.pipeline.rebuild()})


async def prune(request: Request) -> Response:
    asked, state = await _decoded(request, _PRUNING), request.app.state
    if asked.dry_run:
        pruned = await retention.count_prunable(state.database, asked.before, asked.runs_before)
    else:
        actor = request.scope[CALLER].name
        pruned = await retention.prune(state.database, state.pipeline, asked.before, asked.runs_before, actor)
    return json_reply(pruned._asdict())


ROUTES = [
    Route("/internal/v1/items", load, methods=["POST"]),
    Route("/internal/v1/messages", deliver, methods=["POST"]),
    Route("/internal/v1/settle", settle, methods=["POST"]),
    Route("/internal/v1/ingests", log_ingest, methods=["POST"]),
    Route("/internal/v1/positions", positions, methods=["POST"]),
    Route("/internal/v1/hostless", without_hosts, methods=["POST"]),
    Route("/internal/v1/definers", definers, methods=["POST"]),
    Route("/internal/v1/export", export, methods=["POST"]),
    Route("/internal/v1/rebuild", rebuild, methods=["POST"]),
    Route("/internal/v1/prune", prune, methods=["POST"]),
]
ROLES: Roles = {
    load: Role.WRITER,
    deliver: Role.WRITER,
    settle: Role.WRITER,
    log_ingest: Role.WRITER,
    positions: Role.WRITER,
    without_hosts: Role.WRITER,
    definers: Role.WRITER,
    export: Role.READER,
    rebuild: Role.ADMIN,
    prune: Role.ADMIN,
}
# A whole inventory is one item.
BODY_LIMITS = {
    "/internal/v1/items": 512 * MIB,
    "/internal/v1/messages": 64 * MIB,
    "/internal/v1/settle": 64 * MIB,
}
