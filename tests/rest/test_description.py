import re
import socket
from importlib.metadata import version

from openapi_spec_validator import validate
from starlette.routing import Route
from starlette.testclient import TestClient

from catalog.alerts.webhooks.targets import Targets
from catalog.api.app import ROLES, create_app
from tests.marquez.reading import crawl, path_of
from tests.openlineage_events import run_event
from tests.rest.describing import DOCUMENT, described

OPERATIONS = {(path, method) for path, methods in DOCUMENT["paths"].items() for method in methods}
NOT_PUBLIC = re.compile("/$|/explorer/|/internal/")


def test_it_is_valid_openapi():
    validate(DOCUMENT)
    assert DOCUMENT["info"]["version"] == version("lineage-catalog")


def test_it_has_every_public_route_and_says_which_need_no_token():
    # Of two routes at one place, the later is the general one.
    is_open = {
        (route.path_format, method.lower()): ROLES[route.endpoint] is None
        for route in create_app("unused").routes
        if isinstance(route, Route) and not NOT_PUBLIC.match(route.path)
        for method in route.methods - {"HEAD"}
    }
    assert is_open == {
        (path, method): DOCUMENT["paths"][path][method].get("security") == [] for path, method in OPERATIONS
    }


def test_every_operation_answers_as_described(database_url):
    called = set()
    app = create_app(database_url, targets=Targets.allowing(["127.0.0.1"]))
    with socket.create_server(("127.0.0.1", 0)) as receiver, TestClient(app, "http://localhost") as http:

        def call(path, body=None, status=200, url=None, **parameters):
            method = "get" if body is None else "post"
            called.add((path, method))
            return described(path, http.request(method, url or path, json=body, params=parameters), status)

        def call_marquez(template, *names, **parameters):
            return call(f"/api/v1{template}", url=path_of(template, *names), **parameters)

        assert call("/openapi.json") == DOCUMENT
        call("/health")
        call("/health/live")
        (media_type,) = DOCUMENT["paths"]["/metrics"]["get"]["responses"]["200"]["content"]
        assert http.get("/metrics").raise_for_status().headers["Content-Type"].startswith(media_type)
        called.add(("/metrics", "get"))
        call("/graphql", query="{ __typename }")
        call("/graphql", {"query": "{ nonsense }"})
        call("/graphql", {}, 400)
        call("/api/v1/lineage", run_event(["a"], ["b"]))
        call("/api/v1/lineage", {}, 400)
        assert call("/api/v1/lineage/batch", [run_event(["b"], ["c"]), {}])["failed_events"]
        edge = {"source": "urn:column:shop:orders:id", "target": "urn:column:shop:sales:id"}
        call("/api/lineage/events", edge)
        call("/api/lineage/events", [edge, {}])
        assert call("/api/lineage/column", name="id")["edges"]
        assert call("/api/lineage/node/{id}/history", url="/api/lineage/node/b/history")["history"]
        call("/api/lineage/validate", {"node_id": "sales"})
        links = [{"source_key": "1", "target_key": "2"}, {}]
        assert call("/api/lineage/records", links, source="orders", target="sales")["refused"]
        crawl(call_marquez)
        target = f"http://127.0.0.1:{receiver.getsockname()[1]}"
        for status in (201, 200):
            call(
                "/api/lineage/alert",
                {"node_id": "sales", "event": "schema_change", "webhook": target},
                status,
            )
    assert called == OPERATIONS
