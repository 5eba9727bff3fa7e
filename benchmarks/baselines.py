"""What the catalog is compared with: stock Strawberry, with its caches on, over bare asyncpg."""

import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg
import msgspec
import strawberry
import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from strawberry.asgi import GraphQL
from strawberry.extensions import ParserCache, ValidationCache

from catalog.model.names import parse_dataset_urn

_LOOKUP = """
    SELECT d.name, d.namespace, s.kind, s.description
    FROM datasets d JOIN dataset_states s ON s.dataset_id = d.id AND s.valid_to IS NULL WHERE d.id = $1"""
_CLOSURE = """
    WITH RECURSIVE reached(id) AS (
        SELECT $1::bigint
        UNION SELECT e.target_id FROM reached JOIN edges e ON e.source_id = reached.id AND e.valid_to IS NULL
    ) SELECT count(*) - 1 FROM reached"""


@strawberry.type
class Dataset:
    urn: str
    name: str
    namespace: str
    kind: str
    description: str | None


@strawberry.type
class Label:
    name: str


@strawberry.type
class Trust:
    score: float


@strawberry.type
class Node:
    urn: str
    name: str
    owners: list[Label]
    tags: list[Label]
    trust: Trust


@strawberry.type
class Nodes:
    nodes: list[Node]


def _id(urn: str) -> int:
    name = parse_dataset_urn(urn)
    assert name
    return name.id


@strawberry.type
class Query:
    @strawberry.field
    async def dataset(self, ref: str) -> Dataset:
        return Dataset(urn=ref, **await app.state.pool.fetchrow(_LOOKUP, _id(ref)))

    @strawberry.field
    async def closure_size(self, ref: str) -> int:
        return int(await app.state.pool.fetchval(_CLOSURE, _id(ref)))

    @strawberry.field
    def datasets(self, first: int) -> Nodes:
        return Nodes(nodes=app.state.nodes[:first])


async def _keep_nodes(request: Request) -> JSONResponse:
    app.state.nodes = msgspec.json.decode(await request.body(), type=list[Node])
    return JSONResponse({})


async def _no_reset(_: object) -> None:
    """By default asyncpg spends a round trip on each connection that is given back."""


@asynccontextmanager
async def _lifespan(app: Starlette) -> AsyncIterator[None]:
    url = os.environ["CATALOG_DATABASE_URL"]
    async with asyncpg.create_pool(url, min_size=1, reset=_no_reset, server_settings={"jit": "off"}) as pool:
        app.state.pool = pool
        yield


_schema = strawberry.Schema(Query, extensions=[ParserCache, ValidationCache])
app = Starlette(
    routes=[Route("/graphql", GraphQL(_schema)), Route("/nodes", _keep_nodes, methods=["POST"])],
    lifespan=_lifespan,
)

if __name__ == "__main__":
    # Without the protocol named, asyncio leaves Nagle's algorithm on, and each answer waits 40 ms.
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        config = uvicorn.Config(app, log_level="warning", access_log=False, server_header=False)
        uvicorn.Server(config).run([listener])
