"""Damaged requests, to the real app. Nothing here names a webhook, so the server contacts nobody."""

import json
import re
from pathlib import Path
from random import Random

import pytest

from catalog.demo import demo_items
from catalog.model.times import now
from tests.limits import specimens
from tests.limits.damage import WORDS, damaged, damaged_text
from tests.limits.fuzzing import files_round
from tests.shared import needs_shared

ORDERS = {"namespace": "postgres://db:5432", "name": "shop.public.orders"}
FIELDS = {"fields": [{"name": "id", "type": "int"}]}
EVENT = {
    "eventType": "COMPLETE",
    "eventTime": "2026-01-10T01:00:00Z",
    "run": {"runId": "0194f3a0-0000-7000-8000-000000000001"},
    "job": {
        "namespace": "etl",
        "name": "load",
        "facets": {"sql": {"query": "insert into b select id from orders"}},
    },
    "inputs": [{**ORDERS, "facets": {"schema": FIELDS}}],
    "outputs": [
        {
            **ORDERS,
            "name": "shop.public.b",
            "facets": {"columnLineage": {"fields": {"id": {"inputFields": [{**ORDERS, "field": "id"}]}}}},
            "outputFacets": {"outputStatistics": {"rowCount": 5}},
        }
    ],
}
POSTS = [
    ("/api/v1/lineage", EVENT),
    ("/api/v1/lineage/batch", [EVENT]),
    ("/api/lineage/events", {"source": "a", "target": "b", "job": "j", "timestamp": "2026-01-10T01:00:00Z"}),
    (
        "/api/lineage/records",
        {"source": "orders", "target": "b", "records": [{"source_key": 1, "target_key": ["x", 2]}]},
    ),
    (
        "/graphql",
        {"query": "query ($n: Int) { datasets(first: $n) { nodes { urn } } }", "variables": {"n": 2}},
    ),
]
JSON = {"Content-Type": "application/json"}


@pytest.fixture(autouse=True)
def nothing_is_logged_as_a_fault(caplog):
    """The writer turns a fault of its own into a refusal, and GraphQL into an error."""
    yield
    faults = [record for record in caplog.get_records("call") if record.exc_info]
    assert [(record.getMessage(), record.exc_info[1]) for record in faults] == []


def post_damaged(catalog, posts, rounds):
    statuses = set()
    for random in map(Random, range(rounds)):
        path, body = random.choice(posts)
        statuses.add(catalog.http.post(path, content=damaged(random, body), headers=JSON).status_code)
    return statuses


@pytest.mark.parametrize("rounds", [40, pytest.param(1500, marks=pytest.mark.slow)])
def test_posts(catalog, rounds):
    catalog.http.post("/api/v1/lineage", json=EVENT).raise_for_status()
    posts = [(path, json.dumps(body).encode()) for path, body in POSTS]
    assert {200, 400} <= post_damaged(catalog, posts, rounds) <= {200, 400, 404}


@needs_shared
@pytest.mark.slow
def test_real_events(catalog):
    files = [content for each in specimens.public()["openlineage"] for content in each.values()]
    events = [line for content in files for line in content.splitlines() if line.startswith(b'{"')]
    assert post_damaged(catalog, [("/api/v1/lineage", event) for event in events], 400) == {200, 400}


@pytest.mark.slow
def test_what_is_read_from_damaged_files_can_be_stored(catalog):
    kinds = list(specimens.own().values())
    found = (files_round(random, random.choice(kinds)) for random in map(Random, range(300)))
    assert sum(catalog.submit(*each.items).accepted for each in found)


@pytest.mark.slow
def test_the_documented_queries_with_odd_arguments(catalog):
    catalog.submit(*demo_items(now().date()))
    pages = "".join(path.read_text() for path in sorted((Path(__file__).parents[2] / "docs").rglob("*.md")))
    queries = [
        text for text in re.findall(r"```graphql\n(.*?)```", pages, re.DOTALL) if "mutation" not in text
    ]
    answered = 0
    for random in map(Random, range(1000)):

        def odd(match, random=random):
            if random.random() < 0.6:
                return match[0]
            if match[0].isdigit():
                return str(random.choice((0, -1, 1, 1000, 2**31 - 1)))
            return json.dumps(random.choice((random.choice(WORDS), damaged_text(random, match[0][1:-1]))))

        reply = catalog.http.post(
            "/graphql", json={"query": re.sub(r'"[^"\n]*"|\b\d+\b', odd, random.choice(queries))}
        )
        assert reply.status_code in (200, 400)
        answered += "errors" not in reply.json()
    assert answered
