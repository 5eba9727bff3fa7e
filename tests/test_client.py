import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from catalog.client import LineageClient, LineageClientError

PAGED = """query ($after: String) {
  datasets(first: 2, after: $after) { nodes { name } pageInfo { hasNextPage endCursor } }
}"""


@pytest.fixture
def client(server_url):
    with LineageClient(server_url) as connected:
        yield connected


def test_an_emitted_event_is_an_edge_at_once(client):
    client.emit_lineage_event(
        source_urn="urn:dataset:landing:raw_events",
        destination_urn="urn:dataset:warehouse:events",
        transformation_job="clean",
        operation="FILTER",
    )
    text = """query ($at: DateTime) {
        lineageEdges(asOf: $at) { nodes { source { urn } claims { operation job { name } } } }
    }"""
    assert client.query(text)["lineageEdges"]["nodes"] == [
        {
            "source": {"urn": "urn:dataset:landing:raw_events"},
            "claims": [{"operation": "FILTER", "job": {"name": "clean"}}],
        }
    ]
    assert client.query(text, {"at": datetime(2024, 1, 1, tzinfo=UTC)})["lineageEdges"]["nodes"] == []


def test_pages(client):
    for source, target in ("ab", "cd", "de"):
        client.emit_lineage_event(source_urn=source, destination_urn=target)
    pages = [[node["name"] for node in page["datasets"]["nodes"]] for page in client.pages(PAGED)]
    assert pages == [["a", "b"], ["c", "d"], ["e"]]
    with pytest.raises(LineageClientError, match="select pageInfo"):
        list(client.pages("{ datasets(first: 2) { nodes { name } } }"))
    with pytest.raises(LineageClientError, match="same page came twice"):
        list(client.pages("{ datasets(first: 2) { pageInfo { hasNextPage endCursor } } }"))


def test_errors_carry_their_codes_and_status(client):
    client.emit_lineage_event(source_urn="a.orders", destination_urn="b.orders")
    with pytest.raises(LineageClientError) as ambiguous:
        client.query('{ dataset(ref: "orders") { name } }')
    assert ambiguous.value.codes == ("AMBIGUOUS_REF",)
    with pytest.raises(LineageClientError, match="source") as refused:
        client.emit_lineage_event(source_urn="urn:dataset:broken", destination_urn="b")
    assert 400 <= refused.value.status < 500


@contextmanager
def stand_in(*replies):
    """Gives these (status, body) replies in turn, and lists the Authorization header of each request."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            status, body = replies[min(len(seen), len(replies) - 1)]
            seen.append(self.headers["Authorization"])
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            with LineageClient(f"http://127.0.0.1:{server.server_port}", token="t0ken") as client:
                yield client, seen
        finally:
            server.shutdown()


def test_a_503_is_tried_again_but_not_for_ever():
    busy = 503, json.dumps({"error": "cannot use the database"})
    with stand_in(busy, busy, (200, '{"data": {"a": 1}}')) as (client, seen):
        assert client.query("{ a }") == {"a": 1}
    assert seen == ["Bearer t0ken"] * 3
    with stand_in(busy) as (client, seen), pytest.raises(LineageClientError, match="cannot use the database"):
        client.query("{ a }")
    assert len(seen) == 4


def test_an_answer_from_something_else_is_an_error():
    with (
        stand_in((200, "<html>")) as (client, _),
        pytest.raises(LineageClientError, match="not as a catalog"),
    ):
        client.emit_lineage_event(source_urn="a", destination_urn="b")


def test_importing_it_loads_nothing_else_of_the_catalog():
    script = "import sys, catalog.client; print(*sys.modules)"
    loaded = subprocess.run(
        (sys.executable, "-c", script), capture_output=True, text=True, check=True
    ).stdout.split()
    assert [name for name in sorted(loaded) if name.startswith("catalog")] == ["catalog", "catalog.client"]
    assert not {"starlette", "strawberry", "sqlalchemy", "asyncpg", "sqlglot"} & set(loaded)
