import asyncio
import json
import os
import re
import signal
from contextlib import AsyncExitStack
from pathlib import Path

import httpx2
import pytest

from catalog.alerts.webhooks.retries import WAITS
from catalog.cli.connection import Connection
from catalog.model.messages import Message
from catalog.store.database import READ_CONNECTIONS
from tests.access.calling import bearer, one_token_for_each_role
from tests.openlineage_events import run_event
from tests.operations.watching import Scrape, real_server
from tests.postgres import run_sql, wait_until
from tests.webhooks.receiving import Receiver, Sender


def test_requests_events_and_errors_are_counted(catalog):
    http, event = catalog.http, run_event(["a"], ["b"])
    http.post("/api/v1/lineage", json=event)
    http.post("/api/v1/lineage", json=[event])
    http.post("/api/v1/lineage/batch", json=[event, {}, event])
    http.post("/graphql", json={"query": "{ nonsense more }"})
    value = Scrape(http)
    assert (value("events_total", outcome="accepted"), value("events_total", outcome="refused")) == (3, 2)
    for status in ("200", "400"):
        assert value("http_requests_total", method="POST", route="/api/v1/lineage", status=status) == 1
    assert value("http_request_duration_seconds_count", route="/api/v1/lineage") == 2
    assert value("graphql_errors_total", code="GRAPHQL_VALIDATION_FAILED") == 1
    assert value("graphql_errors_total", code="INTERNAL") == 0
    assert (value("workers"), value("http_requests_open"), value("database_up")) == (1, 1, 1)


def test_events_from_kafka_are_counted(server_url):
    event = json.dumps(run_event(["a"], ["b"])).encode()
    with Connection(server_url) as connection, httpx2.Client(base_url=server_url, trust_env=False) as http:
        connection.deliver([Message("one", event), Message("two", b"{"), Message("three", event)])
        value = Scrape(http)
    assert (value("events_total", outcome="accepted"), value("events_total", outcome="refused")) == (2, 1)


def test_only_readers_may_scrape_and_no_caller_adds_a_series(catalog):
    reader = bearer(one_token_for_each_role(catalog)["reader"])
    assert catalog.http.get("/metrics").status_code == 401
    for number in range(3):
        catalog.http.get(f"/zebra{number}?zebra", headers=reader)
        catalog.http.request(f"ZEBRA{number}", "/graphql", headers=reader)
        catalog.http.get(f"/api/lineage/node/zebra{number}/history")
    value = Scrape(catalog.http, headers=reader)
    assert "zebra" not in value.text.lower()
    assert value("http_requests_total", route="other", status="404") == 3
    assert value("http_requests_total", method="other", status="405") == 3
    assert value("http_requests_total", route="/api/lineage/node/{id}/history", status="401") == 3


def test_the_backlog_and_a_full_pool_are_seen(catalog, database_url):
    database, stack = catalog.app.state.database, AsyncExitStack()

    async def hold_everything():
        # The writer lock keeps the tasks from being finished.
        await stack.enter_async_context(database.write())
        await asyncio.gather(*(stack.enter_async_context(database.read()) for _ in range(READ_CONNECTIONS)))

    catalog.call(hold_everything)
    try:
        run_sql(
            database_url,
            "INSERT INTO tasks (kind, subject_id, since, until, hops, queued_at) "
            "SELECT 'tags', n, now(), now(), 0, now() - n * interval '1 hour' FROM generate_series(1, 3) n",
        )
        value = Scrape(catalog.http)
        # A busy server that called itself unready would pass its load to the others.
        assert catalog.http.get("/health").status_code == 200
    finally:
        catalog.call(stack.aclose)
    assert value("pool_connections_in_use") == value("pool_connections_limit") == READ_CONNECTIONS
    assert (value("follow_up_tasks", kind="tags"), value("follow_up_tasks", kind="trace")) == (3, 0)
    assert value("follow_up_oldest_seconds", kind="tags") // 3600 == 3
    catalog.submit()
    assert Scrape(catalog.http)("follow_up_oldest_seconds") == 0


def test_webhook_failures_are_seen(database_url):
    def seen():
        value = Scrape(sender.http)
        return (
            [
                value("webhook_attempts_total", outcome=each)
                for each in ("delivered", "will_retry", "gave_up")
            ],
            [value("webhook_deliveries", state=each) for each in ("waiting", "retrying", "failed")],
        )

    with Receiver() as receiver, Sender(database_url) as sender:
        sender.create(receiver.url)
        receiver.answers += [(500, {})] * (len(WAITS) + 1)
        sender.alert("trouble")
        sender.deliver()
        assert seen() == ([0, 1, 0], [0, 1, 0])
        for _ in WAITS:
            sender.pass_time()
            sender.deliver()
        sender.alert("more")
        sender.deliver()
        assert seen() == ([1, len(WAITS), 1], [0, 0, 1])


def test_without_its_database_a_server_is_alive_but_not_ready(catalog, database_url, postgres):
    name = run_sql(database_url, "SELECT current_database()")[0][0]
    run_sql(
        postgres.url("postgres"),
        f"ALTER DATABASE {name} ALLOW_CONNECTIONS false",
        f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{name}'",
    )
    # A probe names the machine's own address, which only a server with tokens would otherwise serve.
    assert catalog.http.get("/health/live", headers={"Host": "catalog.test"}).json() == {"status": "ok"}
    assert catalog.http.get("/health").status_code == 503
    run_sql(postgres.url("postgres"), f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert catalog.http.get("/health").json() == {"status": "ok"}


def test_a_backlog_that_cannot_be_read_is_left_out(catalog, monkeypatch):
    monkeypatch.setattr("catalog.api.monitoring.scrape.TIMEOUT_SECONDS", 0.05)
    stack = AsyncExitStack()

    async def lock_tasks():
        connection = await stack.enter_async_context(catalog.app.state.database.write())
        await connection.execute("LOCK tasks")

    catalog.call(lock_tasks)
    try:
        value = Scrape(catalog.http)
    finally:
        catalog.call(stack.aclose)
    assert (value("database_up"), value("follow_up_tasks"), value("workers")) == (0, None, 1)


@pytest.mark.slow
def test_workers_are_summed_and_counts_outlive_one_that_dies(database_url, tmp_path):
    foreign = {"PROMETHEUS_MULTIPROC_DIR": str(tmp_path / "absent")}
    with real_server(database_url, tmp_path, "--workers", "2", CATALOG_LOG_LEVEL="info", **foreign) as server:
        sent = 0

        def served_by(count):
            nonlocal sent
            server.http.post("/api/v1/lineage", json=run_event(["a"], ["b"])).raise_for_status()
            sent += 1
            pids = {each["pid"] for each in server.records() if each["message"] == "request"}
            return len(pids) == count and pids

        os.kill(min(wait_until(lambda: served_by(2))), signal.SIGKILL)
        wait_until(lambda: served_by(3))
        for _ in range(10):
            value = Scrape(server.http)
            assert value("events_total") == value("http_requests_total", route="/api/v1/lineage") == sent
            assert (value("workers"), value("pool_connections_limit")) == (2, 2 * READ_CONNECTIONS)
            assert value("database_up") == 1
    assert list(tmp_path.glob("catalog-metrics-*")) == []


def test_the_manual_lists_every_metric_and_no_other(catalog):
    manual = (Path(__file__).parents[2] / "docs/operations.md").read_text()
    assert set(re.findall(r"\bcatalog_\w+", manual)) == set(
        re.findall(r"^# TYPE (\w+)", Scrape(catalog.http).text, re.MULTILINE)
    )
