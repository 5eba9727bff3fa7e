"""What every route does with a request: who may call, how large a body may be, and how errors read."""

import gzip
import json
from contextlib import AsyncExitStack

import msgspec
import pytest

from catalog.api.bodies import MIB
from catalog.api.rest import intake
from catalog.ingest.pipeline import Pipeline
from catalog.model.records import Receipt
from catalog.sources.openlineage import read_event
from catalog.store.database import Database
from tests.openlineage_events import run_event

JSON = {"Content-Type": "application/json"}
GZIP = JSON | {"Content-Encoding": "gzip"}
ONE, BATCH, EDGES = "/api/v1/lineage", "/api/v1/lineage/batch", "/api/lineage/events"
PRIVATE = ["/internal/v1/items", "/internal/v1/settle", "/internal/v1/rebuild"]
EVENT = json.dumps(run_event(["a"], ["b"])).encode()


def edges(catalog):
    nodes = catalog.query("{ lineageEdges { nodes { source { name } target { name } } } }")["lineageEdges"]
    return sorted((edge["source"]["name"], edge["target"]["name"]) for edge in nodes["nodes"])


def refused(catalog):
    return [
        tuple(row) for row in catalog.sql("SELECT place, reason, body FROM rejected_events ORDER BY place")
    ]


def test_an_event_is_visible_once_acknowledged(catalog):
    assert catalog.http.get("/health").json() == {"status": "ok"}
    reply = catalog.http.post(ONE, content=EVENT, headers={"Content-Type": "Application/JSON; charset=utf-8"})
    assert (reply.status_code, reply.json()) == (200, {"status": "success", "warnings": []})
    assert edges(catalog) == [("a", "b")]


def test_a_bad_event_is_named_and_kept_without_its_secrets(catalog):
    event = run_event(outputs=[{"namespace": "postgres://app:hunter2@db"}])
    reply = catalog.http.post(ONE, json=event)
    assert (reply.status_code, reply.json()) == (400, {"error": "outputs[0].name is missing"})
    reply = catalog.http.post(BATCH, content=b'[{"password": "hunter2",\0', headers=JSON)
    assert reply.status_code == 400
    assert "line 1, column 25" in reply.json()["error"]
    [(place, reason, body), (_, _, broken)] = refused(catalog)
    assert (place, reason) == (f"POST {ONE}", "outputs[0].name is missing")
    assert json.loads(body)["outputs"] == [{"namespace": "postgres://app:***@db"}]
    assert broken == '[{"password": "***",'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_in_a_batch_the_good_land_and_the_bad_are_listed(catalog, monkeypatch, encoding):
    monkeypatch.setattr(intake, "SLICE_EVENTS", 2)
    monkeypatch.setattr(intake, "INLINE_BYTES", 0)
    events = [
        run_event(["a"], ["b"]),
        "text",
        run_event(at=None),
        run_event(["b"], ["c"], job="next", kind="DONE"),
    ]
    reply = catalog.http.post(BATCH, content=gzip.compress(json.dumps(events).encode(encoding)), headers=GZIP)
    answer = reply.json()
    assert (reply.status_code, answer["status"]) == (200, "partial_success")
    assert answer["summary"] == {
        "received": 4,
        "successful": 2,
        "failed": 2,
        "retriable": 0,
        "non_retriable": 2,
    }
    assert answer["failed_events"] == [
        {"index": 1, "reason": "an event must be a JSON object", "retriable": False},
        {"index": 2, "reason": "eventTime is missing", "retriable": False},
    ]
    assert [warning["index"] for warning in answer["warnings"]] == [3]
    assert edges(catalog) == [("a", "b"), ("b", "c")]
    assert [place for place, *_ in refused(catalog)] == [f"POST {BATCH}, index {index}" for index in (1, 2)]


def test_one_event_nested_too_deeply_does_not_sink_its_batch(catalog):
    body = b"[" + b"[" * 300 + b"]" * 300 + b"," + EVENT + b"]"
    [failure] = catalog.http.post(BATCH, content=body, headers=JSON).json()["failed_events"]
    assert (failure["index"], failure["reason"]) == (0, "the JSON is nested more than 200 levels deep")
    assert edges(catalog) == [("a", "b")]


def test_edge_events_come_singly_or_in_an_array(catalog):
    assert catalog.http.post(EDGES, json={"source": "a", "target": "b"}).status_code == 200
    assert catalog.http.post(EDGES, json={"source": "a"}).json() == {"error": "target is missing"}
    answer = catalog.http.post(EDGES, json=[{"target": "b"}, {"source": "c", "target": "b"}]).json()
    assert [failure["index"] for failure in answer["failed_events"]] == [0]
    assert edges(catalog) == [("a", "b"), ("c", "b")]


def test_awkward_text_and_numbers_land(catalog):
    text = json.dumps(
        run_event(["a\0'\ud800"], ["b" * 10_000], run_facets={"x": {"\0": [float("nan"), 10**40]}})
    )
    assert catalog.http.post(ONE, content=text, headers=JSON).status_code == 200
    assert edges(catalog) == [("a\ufffd'\ufffd", "b" * 10_000)]


def test_no_body_causes_a_server_error(catalog):
    bodies = [b"", b"null", b"7", b'"x"', b"\xff\xfe\0", b"\x1f\x8b", b'{"1e30": "x"}', b"[" * 100_000]
    for path in (ONE, BATCH, EDGES, "/graphql", *PRIVATE[:2]):
        for body in bodies:
            assert catalog.http.post(path, content=body, headers=JSON).status_code == 400, (path, body[:20])
    assert "/api/v1/lineage/batch" in catalog.http.post(ONE, json=[]).json()["error"]
    assert catalog.http.post(BATCH, json=[]).json()["status"] == "success"
    assert catalog.http.get("/nowhere").json() == {"error": "Not Found"}


def test_gzip(catalog):
    def post(body, headers=GZIP):
        reply = catalog.http.post(ONE, content=body, headers=headers)
        return reply.status_code, reply.json().get("error")

    assert post(gzip.compress(EVENT[:50]) + gzip.compress(EVENT[50:])) == (200, None)
    assert post(gzip.compress(EVENT)[:-4]) == (400, "the gzip body is cut short")
    assert post(EVENT) == (400, "Content-Encoding says gzip, but the body is not valid gzip")
    assert post(gzip.compress(b"") * 10_001) == (413, "the gzip body has more than 10,000 members")
    assert post(EVENT, JSON | {"Content-Encoding": "br"})[0] == 415


@pytest.mark.parametrize(("path", "limit"), [(BATCH, 32), ("/graphql", 8)])
def test_bodies_are_bounded_before_and_after_unzipping(catalog, path, limit):
    body = b" " * (limit * MIB + 1)
    for content, headers in ((body, JSON), (iter([body]), JSON), (gzip.compress(body, 1), GZIP)):
        reply = catalog.http.post(path, content=content, headers=headers)
        assert reply.status_code == 413
        assert reply.json()["error"].endswith(f"more than {limit} MiB")


def test_the_numbers_of_events_and_values_are_bounded(catalog):
    assert "at most 10,000 events" in catalog.http.post(BATCH, json=[{}] * 10_001).json()["error"]
    reply = catalog.http.post(ONE, content=b'{"a":[' + b"0," * 2_000_000 + b"0]}", headers=JSON)
    assert (reply.status_code, reply.json()) == (413, {"error": "the body holds more than 2,000,000 values"})


def test_what_a_form_can_post_is_refused(catalog):
    for path in (ONE, BATCH, EDGES, *PRIVATE):
        for headers in (
            {},
            {"Content-Type": "text/plain"},
            {"Content-Type": "application/x-www-form-urlencoded"},
        ):
            assert catalog.http.post(path, content=EVENT, headers=headers).status_code == 415
    assert edges(catalog) == []


def test_host_and_origin_must_be_loopback(catalog):
    def status(**headers):
        return catalog.http.get("/health", headers=headers).status_code

    for host in ("localhost:8000", "LOCALHOST", "127.0.0.2:1", "[::1]:8000"):
        assert status(host=host, origin=f"http://{host}") == 200
    for host in ("site.example", "localhost.site.example", "127.0.0.1.example", "localhost@site.example", ""):
        assert status(host=host) == status(origin=f"http://{host}") == 403
    assert status(origin="null") == 403


def test_the_private_routes(catalog):
    items = msgspec.json.encode([*read_event(json.loads(EVENT), "good"), *read_event({}, "bad")])
    reply = catalog.http.post(PRIVATE[0], content=gzip.compress(items), headers=GZIP)
    receipt = msgspec.json.decode(reply.content, type=Receipt)
    assert (receipt.accepted, [rejection.place for rejection in receipt.rejections]) == (1, ["bad"])
    assert catalog.http.post(PRIVATE[1], json={"1": "a.sql"}).json()["notices"] == []
    assert catalog.http.post(PRIVATE[1], json={str(2**70): "a.sql"}).status_code == 400
    assert catalog.http.post(PRIVATE[2], json={}).json() == {"changed": 0}


def test_with_the_database_away_the_answer_is_503(catalog, tmp_path):
    async def serve_without_database():
        stack = AsyncExitStack()
        database = await stack.enter_async_context(Database.open(f"postgresql:///none?host={tmp_path}"))
        catalog.app.state.database = catalog.app.state.spare_database = database
        catalog.app.state.pipeline = await stack.enter_async_context(Pipeline.open(database))
        return stack

    stack = catalog.call(serve_without_database)
    try:
        for reply, start in (
            (catalog.http.get("/health"), "The database is unavailable. Try again shortly."),
            (catalog.http.post(ONE, content=EVENT, headers=JSON), "cannot use the database"),
        ):
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")
            assert reply.json()["error"].startswith(start)
    finally:
        catalog.call(stack.aclose)
