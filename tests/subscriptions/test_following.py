import asyncio
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import httpx2
import pytest
from gql import Client, GraphQLRequest
from gql.transport.websockets import WebsocketsTransport

from catalog.api.live import feeds
from catalog.store.alerting import marks
from catalog.store.reads.alerts import alert_cursor
from tests.graphql.building import columns, note
from tests.graphql.building import feeds as fed_by
from tests.postgres import run_sql, wait_until
from tests.subscriptions.following import (
    FOLLOW,
    event_stream,
    initialised,
    latest_cursor,
    raise_alerts,
    socket_url,
    summaries,
)


@pytest.mark.parametrize("protocol", ["graphql-transport-ws", "graphql-ws"])
def test_gql_follows_what_is_upstream(server, writer, protocol):
    writer.submit(fed_by("mid", "raw"), fed_by("report", "mid"), fed_by("aside", "raw"))
    after = latest_cursor(server.url)
    for name in ("aside", "raw", "report"):
        raise_alerts(server.database, name, on=name)
    text = """subscription ($after: String) {
      alerts(ref: "report", after: $after, kinds: [ANOMALY]) { dataset { name } downstreamCount }
    }"""

    async def first_two():
        # Made outside a running loop, the transport would open one that nobody closes.
        client = Client(transport=WebsocketsTransport(socket_url(server.url), subprotocols=[protocol]))
        request = GraphQLRequest(text, variable_values={"after": after})
        async with asyncio.timeout(60), client as session, aclosing(session.subscribe(request)) as answers:
            return [(await anext(answers))["alerts"] for _ in range(2)]

    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, first_two()).result() == [
            {"dataset": {"name": "raw"}, "downstreamCount": 3},
            {"dataset": {"name": "report"}, "downstreamCount": 0},
        ]


def test_without_a_cursor_it_starts_now(server):
    raise_alerts(server.database, "before")
    with initialised(server.url) as socket:
        socket.subscribe()
        wait_until(lambda: server.poller.subscriptions)
        raise_alerts(server.database, "other kind", kind="STALENESS")
        raise_alerts(server.database, "for one webhook", webhook_id=1)
        raise_alerts(server.database, "after")
        assert summaries(socket.alerts(1)) == ["after"]
        socket.send("complete", id="1")
        wait_until(lambda: not server.poller.subscriptions)


def test_resuming_loses_and_doubles_nothing(server, monkeypatch):
    monkeypatch.setattr(feeds, "BATCH", 4)
    after, seen, raised = latest_cursor(server.url), [], []
    for turn, taken in enumerate([1, 4, 9, 3, 18]):
        raised += [f"{turn}.{number}" for number in range(7)]
        raise_alerts(server.database, *raised[-7:])
        raise_alerts(server.database, *"unwanted", kind="STALENESS")
        with initialised(server.url) as socket:
            socket.subscribe(after=after)
            seen += socket.alerts(taken)
        after = seen[-1]["cursor"]
    assert summaries(seen) == raised


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_events_resume_from_the_last_id(server, method):
    after = latest_cursor(server.url)
    with event_stream(server.url, method=method) as events:
        assert next(events) == {"": "subscribed", "id": after}
        raise_alerts(server.database, "one\n\ndata: two", "three")
        first = next(events)
    assert first["data"] == {"data": {"alerts": {"summary": "one\n\ndata: two", "cursor": first["id"]}}}
    with event_stream(
        server.url, headers={"Last-Event-ID": first["id"]}, method=method, after=after
    ) as events:
        next(events)
        assert next(events)["data"]["data"]["alerts"]["summary"] == "three"


def test_each_event_reads_the_present(server, writer):
    writer.submit(columns("described", "id"))
    with event_stream(
        server.url, "subscription { alerts(kinds: ANOMALY) { dataset { description } } }"
    ) as events:
        next(events)
        for on, text in enumerate(["old", "new"]):
            writer.submit(note("described", on, description=text))
            raise_alerts(server.database, text, on="described")
            assert next(events)["data"]["data"]["alerts"]["dataset"]["description"] == text


def test_changes(server, writer):
    text = "subscription { changes(entityKinds: [TAG]) { cursor node { urn kinds } } }"
    with event_stream(server.url, text) as events:
        next(events)
        writer.submit(columns("not_a_tag", "id"))
        writer.query('mutation { putTags(input: [{name: "gold"}]) { changed } }')
        event = next(events)
    [polled] = writer.query("{ changes(entityKinds: [TAG]) { edges { cursor node { urn kinds } } } }")[
        "changes"
    ]["edges"]
    assert event["data"]["data"]["changes"] == polled
    assert event["id"] == polled["cursor"]


@pytest.mark.parametrize(
    ("variables", "code"),
    [
        ({"ref": "no_such_table"}, "NOT_FOUND"),
        ({"after": "nonsense"}, "BAD_INPUT"),
        ({"after": alert_cursor(10**9)}, "BAD_INPUT"),
        ({"ref": 7}, "BAD_INPUT"),
    ],
)
def test_a_bad_argument_ends_it_at_once(server, variables, code):
    with initialised(server.url) as socket:
        socket.subscribe(**variables)
        assert socket.error_code() == code
    with event_stream(server.url, **variables) as events:
        failure, end = events
    assert (failure["data"]["errors"][0]["extensions"]["code"], end["event"]) == (code, "complete")


def test_a_cursor_expires_by_trimming_but_not_by_a_purge(server, monkeypatch):
    after = latest_cursor(server.url)
    raise_alerts(server.database, "gone", "kept")
    run_sql(server.database, "DELETE FROM alerts WHERE id < (SELECT max(id) FROM alerts)")
    with initialised(server.url) as socket:
        socket.subscribe(after=after)
        assert summaries(socket.alerts(1)) == ["kept"]
        monkeypatch.setattr(marks, "KEPT_ALERTS", 1)
        for stale in (after, alert_cursor(0)):
            socket.subscribe(id_="2", after=stale)
            assert socket.error_code() == "CURSOR_EXPIRED"


def test_only_a_subscription_needs_a_stream(server):
    def post(query, accept):
        with httpx2.stream(
            "POST", f"{server.url}/graphql", json={"query": query}, headers={"Accept": accept}
        ) as r:
            return r.status_code, r.headers["Content-Type"].partition(";")[0]

    either = "application/json, text/event-stream"
    assert post("{ __typename }", either) == (200, "application/json")
    assert post(FOLLOW, either) == (200, "text/event-stream")
    assert post(FOLLOW, "*/*") == (400, "application/json")
    with event_stream(server.url, "{ __typename }") as events:
        assert [event["data"] for event in events] == [{"data": {"__typename": "Query"}}, ""]
    with event_stream(server.url, "mutation { __typename }", method="GET") as events:
        assert next(events)["data"]["errors"][0]["message"] == "A mutation must be sent by POST."


def test_it_outlasts_the_loss_of_its_connections_to_the_database(server):
    with event_stream(server.url) as events:
        next(events)
        run_sql(
            server.database,
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()",
        )
        raise_alerts(server.database, "afterwards")
        assert next(events)["data"]["data"]["alerts"]["summary"] == "afterwards"


def test_another_process_tells_of_a_real_change_and_stops_when_asked(catalog, database_url, tmp_path):
    catalog.submit(columns("raw", "id", "amount"), fed_by("report", "raw"))
    text = 'subscription { alerts(ref: "report", kinds: SCHEMA_CHANGE) { columnNames dataset { name } } }'
    with subprocess.Popen(
        [sys.executable, "-c", "from catalog.cli.main import main; main()", "serve", "--port", "0"],
        env=os.environ | {"CATALOG_DATABASE_URL": database_url, "CATALOG_HOME": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            url = process.stdout.readline().split()[4]
            with event_stream(url, text) as events, initialised(url) as socket:
                socket.subscribe(text.replace("ref:", f'after: "{next(events)["id"]}", ref:'))
                catalog.submit(columns("raw", "id", on=25))
                expected = {"columnNames": ["amount"], "dataset": {"name": "raw"}}
                assert socket.alerts(1) == [expected]
                assert next(e for e in events if "data" in e)["data"]["data"]["alerts"] == expected
                process.send_signal(signal.SIGTERM)
                assert socket.close_code() == 1012
                # With no `complete`, a client knows to come back.
                assert [event for event in events if "event" in event] == []
            assert process.communicate(timeout=60)[1] == ""
        finally:
            process.kill()
