"""Slow reads are made by locking a table, so that the tests decide who finishes, and no clock does."""

import asyncio
import gzip
import json
import threading
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection

import asyncpg
import httpx2
import pytest
from anyio.from_thread import start_blocking_portal

from catalog.api.access.gate import acting_as
from catalog.api.app import create_app
from catalog.api.fairness import accounts, visits
from catalog.api.fairness.shares import RESERVED, SLOTS, Shares
from catalog.api.graphql import limits
from catalog.client import LineageClient
from catalog.model.access import Authentication, Caller, Role
from catalog.store import database
from tests.access.calling import CREATE, bearer, code, post
from tests.conftest import serving
from tests.postgres import run_sql, wait_until

SLOW = {"query": "{ jobs { totalCount } }"}
QUICK = "{ datasets { totalCount } }"
SHARE = SLOTS - RESERVED


@contextmanager
def locked(url, table):
    with start_blocking_portal() as portal:
        connection = portal.call(asyncpg.connect, url)
        try:
            portal.call(connection.execute, f"BEGIN; LOCK TABLE {table}")
            yield
        finally:
            portal.call(connection.close)


def blocked(url, table="jobs"):
    waiting = f"SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = '{table}'::regclass"
    return run_sql(url, waiting)[0][0]


def begin(url, path, body=None, token=None):
    """Sends a request, and leaves its answer unread."""
    connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
    headers = {"Content-Type": "application/json", **bearer(token)}
    connection.request(
        "GET" if body is None else "POST", path, None if body is None else json.dumps(body), headers
    )
    return closing(connection)


def account_of(app, name):
    return app.state.accounts.charge(Caller(name, Role.READER, Authentication.TOKEN))


def test_a_greedy_caller_leaves_connections_for_the_rest(database_url, monkeypatch):
    app = create_app(database_url)
    with serving(app) as url, LineageClient(url) as local, ExitStack() as stack:
        wanted = [{"name": name, "role": "READER"} for name in ("greedy", "modest")]
        greedy, modest = (each["secret"] for each in local.query(CREATE, {"input": wanted})["createTokens"])
        account = account_of(app, "greedy")
        with locked(database_url, "jobs"), LineageClient(url, modest) as other:
            sent = [stack.enter_context(begin(url, "/graphql", SLOW, greedy)) for _ in range(20)]
            wait_until(lambda: blocked(database_url) == SHARE and account.waiting == 20 - SHARE)
            assert other.query(QUICK) == {"datasets": {"totalCount": 0}}

            monkeypatch.setattr(accounts, "MAX_WAITING", 20 - SHARE)
            with begin(url, "/graphql", SLOW, greedy) as one_more:
                refusal = one_more.getresponse()
                assert (refusal.status, refusal.headers["Retry-After"]) == (429, "1")

            sent.pop().close()
            wait_until(lambda: account.in_progress == 19)
        assert [json.load(each.getresponse()) for each in sent] == [
            {"data": {"jobs": {"totalCount": 0}}}
        ] * 19


def test_the_bodies_that_wait_for_the_writer_are_bounded(database_url, server_url, monkeypatch):
    monkeypatch.setattr(visits, "MAX_BODY_BYTES", 3000)
    monkeypatch.setattr(visits, "SMALL_BODY_BYTES", 1000)
    large = {"source": "a", "target": "b", "transformation": "x" * 2900}
    zipped = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    with httpx2.Client(base_url=server_url, trust_env=False) as http, ExitStack() as stack:
        with locked(database_url, "datasets"):
            first = stack.enter_context(begin(server_url, "/api/lineage/events", large))
            wait_until(lambda: blocked(database_url, "datasets"))
            for path in "/api/v1/lineage", "/api/lineage/records", "/internal/v1/items", "/graphql":
                assert code(http.post(path, json=large)) == (429, "RATE_LIMITED")
            refusal = http.post("/graphql", content=gzip.compress(b" " * 2000), headers=zipped)
            assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "5")
            assert code(http.post("/graphql", json={"query": "{ __typename }" + " " * 900})) == (200, None)
        assert first.getresponse().status == 200
        assert http.post("/api/lineage/events", json=large).status_code == 200


def test_a_free_connection_goes_to_whoever_holds_the_fewest():
    async def scenario():
        shares, served = Shares(), []

        async def wait(name):
            await shares.wait(name)
            served.append(name)

        assert sum(shares.take_now("greedy") for _ in range(SLOTS)) == SHARE
        assert all(shares.take_now(number) for number in range(RESERVED))
        assert not shares.take_now("late")
        tasks = [asyncio.create_task(wait(name)) for name in ("greedy", "gone", "unlucky", "late")]
        await asyncio.sleep(0)
        # One leaves just before its turn, and one just after.
        tasks[1].cancel()
        shares.give_back("greedy")
        tasks[2].cancel()
        await tasks[3]
        assert served == ["late"]
        for holder in (*range(RESERVED), "late"):
            shares.give_back(holder)
        await tasks[0]
        assert sum(shares.take_now(number) for number in range(SLOTS)) == RESERVED

    asyncio.run(asyncio.wait_for(scenario(), 60))


async def ask_as(app, name, query):
    transport = httpx2.ASGITransport(acting_as(Caller(name, Role.READER, Authentication.TOKEN), app))
    request = httpx2.Request("POST", "http://localhost/graphql", json={"query": query})
    return (await transport.handle_async_request(request)).status_code


def test_a_flood_of_queries_that_never_wait_lets_a_later_caller_by(catalog):
    served = []

    async def ask(name):
        assert await ask_as(catalog.app, name, "{ __typename }") == 200
        served.append(name)

    async def scenario():
        await asyncio.gather(*map(ask, ["greedy"] * 100 + ["modest"]))

    catalog.call(scenario)
    assert served.index("modest") < 10


def test_others_are_served_while_a_long_query_is_validated(catalog, monkeypatch):
    check, began, other_served, waits = limits._check, threading.Event(), threading.Event(), []

    def slow_check(schema, query):
        if "long" in query:
            began.set()
            waits.append(other_served.wait(30))
        return check(schema, query)

    monkeypatch.setattr(limits, "_check", slow_check)
    long = catalog.http.portal.start_task_soon(
        ask_as, catalog.app, "greedy", "{ long: __typename }" + " " * 6000
    )
    began.wait(30)
    catalog.query(QUICK)
    other_served.set()
    assert (long.result(), waits) == (200, [True])


def test_a_read_stops_in_postgres_when_its_client_leaves(database_url, server_url, caplog):
    with locked(database_url, "jobs"):
        for path, body in ("/graphql", SLOW), ("/api/v1/jobs", None):
            with begin(server_url, path, body):
                wait_until(lambda: blocked(database_url) == 1)
                [(pid,)] = run_sql(
                    database_url, "SELECT pid FROM pg_locks WHERE NOT granted AND relation = 'jobs'::regclass"
                )
            state = f"SELECT state FROM pg_stat_activity WHERE pid = {pid}"
            wait_until(lambda state=state: run_sql(database_url, state) == [("idle",)])
    with LineageClient(server_url) as client:
        assert client.query(SLOW["query"]) == {"jobs": {"totalCount": 0}}
    assert [record for record in caplog.records if record.exc_info] == []


@pytest.fixture(autouse=True)
def no_rescue_by_the_time_out(monkeypatch):
    monkeypatch.setattr(database, "READ_TIMEOUT_SECONDS", 600)


def test_a_write_is_finished_though_its_client_leaves(database_url, server_url, monkeypatch):
    monkeypatch.setattr(visits, "_UNWATCHED_SECONDS", 0)
    mutation = {"query": 'mutation { putDatasets(input: [{namespace: "n", name: "c"}]) { __typename } }'}
    for path, body, total in (
        ("/api/lineage/events", {"source": "a", "target": "b"}, 2),
        ("/graphql", mutation, 3),
    ):
        with locked(database_url, "datasets"), begin(server_url, path, body) as connection:
            wait_until(lambda: blocked(database_url, "datasets"))
            connection.close()
            assert httpx2.get(f"{server_url}/health", trust_env=False).is_success
        wait_until(lambda total=total: run_sql(database_url, "SELECT count(*) FROM datasets") == [(total,)])


def test_time_outs(catalog, database_url, monkeypatch):
    edge = {"source": "a", "target": "b"}
    with locked(database_url, "datasets"), monkeypatch.context() as patch:
        patch.setattr(database, "READ_TIMEOUT_SECONDS", 0.2)
        patch.setattr(database, "WRITE_TIMEOUT_SECONDS", 0.2)
        assert code(post(catalog, None, QUICK)) == (200, "LIMIT_EXCEEDED")
        refusal = catalog.http.post("/api/lineage/events", json=edge)
        assert (refusal.status_code, "Retry-After" in refusal.headers) == (503, True)
    assert catalog.http.post("/api/lineage/events", json=edge).status_code == 200

    monkeypatch.setattr(visits, "READ_TIMEOUT_SECONDS", 0.01)
    assert all(map(catalog.app.state.shares.take_now, range(SLOTS)))
    assert "behind others" in post(catalog, None, QUICK).json()["errors"][0]["message"]
