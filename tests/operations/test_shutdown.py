"""The real command, and SIGTERM."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager

import httpx2
import pytest
from websockets.asyncio.client import connect as connect_socket
from websockets.exceptions import ConnectionClosed

from catalog.store.database import WRITER_LOCK, connect
from tests.openlineage_events import run_event
from tests.operations.watching import Scrape, real_server
from tests.postgres import run_sql, wait_until
from tests.scaling.servers import running_postgres

SUBSCRIPTION = {"query": "subscription { alerts { cursor } }"}
SERVICE_RESTART = 1012


def refuses_connections(url):
    try:
        socket.create_connection((url.host, url.port)).close()
    except ConnectionError:
        return True
    return False


@asynccontextmanager
async def an_event_in_flight(server, database_url):
    """It waits for the writer lock, which is held until the connection that comes with it is closed."""
    holder = await connect(database_url)
    try:
        await holder.execute(f"SELECT pg_advisory_lock({WRITER_LOCK})")
        async with httpx2.AsyncClient(base_url=server.http.base_url, timeout=60, trust_env=False) as http:
            posting = asyncio.create_task(http.post("/api/v1/lineage", json=run_event(["a"], ["b"])))
            # The scrape is the other one.
            await asyncio.to_thread(wait_until, lambda: Scrape(server.http)("http_requests_open") == 2)
            yield http, posting, holder
    finally:
        await holder.close()


@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_events_finish_and_subscriptions_close(database_url, tmp_path, workers):
    async def stop(server):
        url = server.http.base_url
        async with (
            an_event_in_flight(server, database_url) as (http, posting, holder),
            http.stream(
                "POST", "/graphql", json=SUBSCRIPTION, headers={"Accept": "text/event-stream"}
            ) as sse,
            connect_socket(
                f"ws://{url.host}:{url.port}/graphql", subprotocols=["graphql-transport-ws"], proxy=None
            ) as websocket,
        ):
            await websocket.send(json.dumps({"type": "connection_init"}))
            await websocket.recv()
            await websocket.send(json.dumps({"type": "subscribe", "id": "1", "payload": SUBSCRIPTION}))
            await asyncio.to_thread(wait_until, lambda: Scrape(server.http)("subscriptions") == 2)

            server.process.terminate()
            with pytest.raises(ConnectionClosed) as closed:
                await websocket.recv()
            assert closed.value.rcvd.code == SERVICE_RESTART
            # `complete` would tell the client not to come back.
            assert b"complete" not in await sse.aread()
            await asyncio.to_thread(wait_until, lambda: refuses_connections(url))
            assert not posting.done()
            await holder.close()
            assert (await posting).status_code == 200

    with real_server(database_url, tmp_path, "--workers", workers, CATALOG_SHUTDOWN_SECONDS="120") as server:
        asyncio.run(stop(server))
        assert server.process.wait(60) == 0
    assert server.records() == []
    assert run_sql(database_url, "SELECT count(*) FROM runs") == [(1,)]


@pytest.mark.slow
def test_an_event_that_outlasts_the_wait_is_told_to_come_again(database_url, tmp_path):
    async def stop(server):
        async with an_event_in_flight(server, database_url) as (_, posting, _):
            server.process.terminate()
            reply = await posting
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")
            assert await asyncio.to_thread(server.process.wait, 60) == 0

    with real_server(database_url, tmp_path, CATALOG_SHUTDOWN_SECONDS="1") as server:
        asyncio.run(stop(server))
    assert not any("traceback" in each for each in server.records())
    assert run_sql(database_url, "SELECT count(*) FROM runs") == [(0,)]


@pytest.mark.slow
@pytest.mark.parametrize("hanging", ["primary", "replica"])
def test_a_postgres_that_hangs_does_not_keep_the_server_from_ending(tmp_path, hanging):
    with (
        running_postgres() as primary,
        running_postgres(following=primary) as replica,
        real_server(primary.url(), tmp_path, CATALOG_READ_DATABASE_URL=replica.url()) as server,
    ):

        def has_reached_the_replica():
            server.http.post("/graphql", json={"query": "{ datasets { totalCount } }"}).raise_for_status()
            return len(replica.sql("SELECT FROM pg_stat_activity WHERE backend_type = 'client backend'")) > 1

        wait_until(has_reached_the_replica)
        with (primary if hanging == "primary" else replica).frozen():
            assert server.http.get("/health").status_code == (503 if hanging == "primary" else 200)
            server.process.terminate()
            assert server.process.wait(60) == 0
    assert "the database may hang" in server.records()[-1]["message"]
