"""Every route and every mutation, for each role and for no token."""

import msgspec
import pytest
from graphql import get_named_type, is_leaf_type, is_list_type, is_non_null_type, is_required_input_field
from starlette.responses import Response

from catalog.api.app import ROLES
from catalog.api.graphql.permissions import least_role
from catalog.api.graphql.schema import schema
from catalog.api.rest import marquez
from catalog.model.access import Role
from catalog.model.names import DatasetName, DocumentName, JobName
from catalog.model.records import Harvest, Record, Sweep
from catalog.model.statements import (
    CURATOR,
    Annotation,
    Entry,
    Lineage,
    Listing,
    Said,
    Speaker,
    Topic,
    Veto,
)
from tests.access.calling import ask, bearer, code, post
from tests.graphql.building import exists
from tests.openlineage_events import run_event

CALLERS = [None, "reader", "writer", "admin"]
ROUTES = {
    "/": None,
    "/explorer/{name:path}": None,
    "/health": None,
    "/health/live": None,
    "/metrics": "reader",
    "/openapi.json": None,
    "/graphql": "reader",
    "/api/lineage/column": "reader",
    "/api/lineage/node/{id:path}/history": "reader",
    "/api/lineage/validate": "reader",
    "/api/v1/lineage": "writer",
    "/api/v1/lineage/batch": "writer",
    "/api/lineage/events": "writer",
    "/api/lineage/alert": "admin",
    "/api/lineage/records": "writer",
    "/internal/v1/items": "writer",
    "/internal/v1/messages": "writer",
    "/internal/v1/settle": "writer",
    "/internal/v1/ingests": "writer",
    "/internal/v1/positions": "writer",
    "/internal/v1/hostless": "writer",
    "/internal/v1/definers": "writer",
    "/internal/v1/export": "reader",
    "/internal/v1/rebuild": "admin",
    "/internal/v1/prune": "admin",
}
FORBIDDEN = (403, "FORBIDDEN")
UNAUTHENTICATED = (401, "UNAUTHENTICATED")


def check(reply, caller, needed, what):
    if CALLERS.index(caller) >= CALLERS.index(needed):
        assert code(reply)[0] in (200, 400), (what, caller)
        assert code(reply)[1] in (None, "BAD_INPUT", "NOT_FOUND"), (what, caller, reply.text)
    else:
        assert code(reply) == (FORBIDDEN if caller else UNAUTHENTICATED), (what, caller)
        assert reply.headers.get("WWW-Authenticate") == (None if caller else 'Bearer realm="catalog"')


def test_every_route(catalog, tokens):
    catalog.submit(exists("orders"))
    # Marquez's routes need names that exist, and tests/marquez calls each as every role.
    routes = [route for route in catalog.app.routes if route not in marquez.ROUTES]
    assert {route.path for route in routes} == ROUTES.keys()
    for route in routes:
        assert route.endpoint in ROLES
        for method in getattr(route, "methods", set()) - {"HEAD"}:
            for caller in CALLERS:
                path = route.path.replace("{name:path}", "main.js").replace("{id:path}", "orders")
                reply = catalog.http.request(method, path, json={}, headers=bearer(tokens.get(caller)))
                check(reply, caller, ROUTES[route.path], route.path)


def least_value(kind):
    kind = kind.of_type if is_non_null_type(kind) else kind
    if is_list_type(kind):
        return "[]"
    if is_leaf_type(kind):
        samples = {"Int": "1", "Boolean": "true", "DateTime": '"2026-01-01T00:00:00Z"'}
        return next(iter(getattr(kind, "values", ())), samples.get(kind.name, '"x"'))
    required = (
        f"{name}: {least_value(f.type)}" for name, f in kind.fields.items() if is_required_input_field(f)
    )
    return f"{{{' '.join(required)}}}"


def least_call(name, field):
    given = " ".join(
        f"{key}: {least_value(a.type)}" for key, a in field.args.items() if is_non_null_type(a.type)
    )
    selection = "" if is_leaf_type(get_named_type(field.type)) else "{ __typename }"
    return f"{{ {name}{f'({given})' if given else ''} {selection} }}"


def test_every_mutation(catalog, tokens):
    for name, field in schema._schema.mutation_type.fields.items():
        needed = (
            "admin"
            if name.startswith(("purge", "erase", "forget"))
            or name.endswith(("Tokens", "Webhooks", "Webhook"))
            else "writer"
        )
        for caller in CALLERS:
            check(
                post(catalog, tokens.get(caller), f"mutation {least_call(name, field)}"), caller, needed, name
            )


def test_every_query(catalog, tokens):
    for name, field in schema._schema.query_type.fields.items():
        needed = "admin" if name in ("tokens", "webhooks", "rejectedEvents") else "reader"
        for caller in CALLERS:
            check(post(catalog, tokens.get(caller), least_call(name, field)), caller, needed, name)
    assert code(post(catalog, None, "{ __schema { types { name } } }")) == UNAUTHENTICATED


def test_what_nobody_declared_needs_an_admin(catalog, tokens):
    assert least_role("Mutation", "somethingNew") is Role.ADMIN
    catalog.app.add_route("/new", lambda _: Response("{}"))
    catalog.app.add_route("/health", lambda _: Response("{}"), methods=["POST"])
    for caller in CALLERS:
        headers = bearer(tokens.get(caller))
        check(catalog.http.get("/new", headers=headers), caller, "admin", "a path")
        check(catalog.http.post("/health", headers=headers), caller, "admin", "a method")
        assert catalog.http.get("/absent", headers=headers).status_code == (404 if caller else 401)


@pytest.mark.parametrize(
    "forbidden",
    [
        "annotate: revokeTokens(input: []) { changed }",
        "... on Mutation { revokeTokens(input: []) { changed } }",
    ],
)
def test_one_forbidden_field_stops_the_whole_request(catalog, tokens, forbidden):
    reply = post(
        catalog, tokens["writer"], f'mutation {{ putTags(input: [{{name: "a"}}]) {{ changed }} {forbidden} }}'
    )
    assert code(reply) == FORBIDDEN
    assert reply.json()["error"] == "revokeTokens needs the admin role, and writer is a writer."
    assert ask(catalog, tokens["reader"], "{ tags { totalCount } }") == {"tags": {"totalCount": 0}}


def test_a_refused_body_is_neither_read_nor_kept(catalog, tokens):
    read = []

    def body():
        read.append(True)
        yield b"not an event"

    def send(caller):
        headers = {"Content-Type": "application/json", **bearer(tokens.get(caller))}
        status = catalog.http.post("/api/v1/lineage", content=body(), headers=headers).status_code
        kept = ask(catalog, tokens["admin"], "{ rejectedEvents { totalCount } }")["rejectedEvents"]
        return status, len(read), kept["totalCount"]

    assert [send(caller) for caller in (None, "reader", "writer")] == [(401, 0, 0), (403, 0, 0), (400, 1, 1)]


def test_items_cannot_say_what_only_a_mutation_may(catalog, tokens):
    source, target, tool = DatasetName("default", "a"), DatasetName("default", "b"), Speaker("tool")
    edge, document = Lineage((source,)), DocumentName("tool", "file")
    reserved = [
        Said(target, CURATOR, edge),
        Said(target, tool, Veto(source)),
        Said(document, tool, Listing(((1, 2),))),
        Said(target, tool, Annotation((Entry(Topic.TAG, "pii", removed=True),))),
        Said(JobName("etl", "load"), tool, Annotation((Entry(Topic.RETIRED, value="true"),))),
        Said(target, Speaker("api", file=target.urn), edge),
    ]
    items = [
        *(Record("here", (said,)) for said in reserved),
        *(Harvest("here", document, (said,)) for said in reserved),
        Harvest("here", DocumentName("api", target.urn), allow_removals=True),
        Sweep("here", "api", "", (), allow_removals=True),
    ]

    def send(caller, *items):
        body = msgspec.json.encode([Record("fine", (Said(target, Speaker("api"), edge),)), *items])
        headers = {"Content-Type": "application/json", **bearer(tokens[caller])}
        return code(catalog.http.post("/internal/v1/items", content=body, headers=headers))

    for item in items:
        assert send("writer", item) == send("admin", item) == FORBIDDEN, item
    assert catalog.sql("SELECT 1 FROM sightings") == []
    assert send("writer") == (200, None)


def test_a_token_in_an_event_is_not_stored(catalog, tokens):
    event = run_event(
        ["a"], ["b"], run_facets={"errorMessage": {"message": f"tried {tokens['writer']} twice"}}
    )
    assert catalog.http.post("/api/v1/lineage", json=event, headers=bearer(tokens["writer"])).is_success
    stored = post(
        catalog, tokens["admin"], "{ runs { nodes { error facets events { nodes { body } } } } }"
    ).text
    assert stored.count("tried *** twice") == 3
