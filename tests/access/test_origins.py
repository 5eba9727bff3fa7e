"""Host, Origin and CORS."""

import pytest
from starlette.testclient import TestClient

from catalog.api.access.policy import Policy
from tests.access.calling import bearer, code
from tests.conftest import Catalog

APP, OTHER = "https://app.example", "https://other.example"
QUERY = "/graphql?query={__typename}"
ALLOWED = "Access-Control-Allow-Origin"


@pytest.fixture
def catalog(database_url):
    with Catalog(database_url, policy=Policy(cors_origins=(APP,))) as running:
        yield running


def test_without_tokens_only_this_machine_and_listed_pages_are_served(catalog):
    assert catalog.http.get(QUERY, headers={"Origin": APP}).headers[ALLOWED] == APP
    for reply in (
        catalog.http.get(QUERY, headers={"Origin": OTHER}),
        catalog.http.get(QUERY, headers={"Host": "app.example", "Origin": APP}),
        # The test client opens no socket: this only sets the address that the app sees as its own.
        catalog.http.get(f"http://192.0.2.1{QUERY}", headers={"Host": "localhost"}),
    ):
        assert code(reply) == (403, "FORBIDDEN")
        assert reply.json()["error"].endswith("run: catalog token create NAME --role admin")


def test_with_tokens_any_host_is_served(catalog, tokens):
    headers = {"Host": "catalog.example", "Origin": OTHER}
    assert catalog.http.get("/health", headers=headers).json() == {"status": "ok"}
    reply = catalog.http.get(QUERY, headers=headers | bearer(tokens["reader"]))
    assert (reply.status_code, reply.headers.get(ALLOWED)) == (200, None)


def test_a_preflight_needs_no_token(catalog, tokens):
    def preflight(origin):
        asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
        reply = catalog.http.options("/graphql", headers={"Origin": origin, **asked})
        assert "Access-Control-Allow-Credentials" not in reply.headers
        return reply.status_code, reply.headers.get(ALLOWED), reply.headers["Access-Control-Allow-Headers"]

    assert preflight(APP) == (200, APP, "authorization")
    assert preflight(OTHER)[:2] == preflight(f"{APP}.other.example")[:2] == (400, None)


def test_a_listed_page_can_read_errors(catalog, tokens):
    catalog.app.add_route("/broken", lambda _: 1 / 0)
    http = TestClient(catalog.app, raise_server_exceptions=False)
    http.portal = catalog.http.portal
    for status, method, path, caller in [
        (401, "GET", QUERY, None),
        (403, "POST", "/api/v1/lineage", "reader"),
        (404, "GET", "/absent", "reader"),
        (415, "POST", "/graphql", "reader"),
        (500, "GET", "/broken", "admin"),
    ]:
        reply = http.request(method, path, headers={"Origin": APP, **bearer(tokens.get(caller))})
        assert (reply.status_code, reply.headers[ALLOWED]) == (status, APP)
        assert "WWW-Authenticate" in reply.headers["Access-Control-Expose-Headers"]
