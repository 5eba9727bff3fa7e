import json
import logging
from itertools import pairwise

import pytest

from catalog.api.access.policy import Policy
from catalog.model.errors import CatalogError
from catalog.model.record_keys import Keying
from tests.conftest import Catalog
from tests.openlineage_events import DB
from tests.provenance.history import run, send

ROUTE = "/api/lineage/records"
KEY = "ann@example.com"
TRACE = """
query ($ref: String!, $key: JSON!, $depth: Int, $limit: Int) {
  recordLineage(ref: $ref, key: $key, depth: $depth, limit: $limit) {
    upstream { ...trace } downstream { ...trace }
  }
}
fragment trace on RecordTrace {
  truncated gaps { next { name } }
  links { distance source { key } target { key } job { name } runId run { state } }
}
"""
ERASE = """mutation ($ref: String!, $keys: [JSON!]!, $downstream: Boolean! = false, $dryRun: Boolean! = false,
    $reason: String) {
  eraseRecords(ref: $ref, keys: $keys, downstream: $downstream, dryRun: $dryRun, reason: $reason) { links }
}"""


def chain(catalog, *names):
    send(catalog, *(run(b, [a], [b], 0, 1) for a, b in pairwise(names)))


def post(catalog, source, target, *pairs, **shared):
    rows = [{"sourceKey": a, "targetKey": b} for a, b in pairs]
    return catalog.http.post(
        ROUTE, json={"source": source, "target": target, "records": rows, **shared}
    ).json()


def trace(catalog, ref, key, way="downstream", **limits):
    return catalog.query(TRACE, ref=ref, key=key, **limits)["recordLineage"][way]


def hops(*arguments, **options):
    return [
        (x["distance"], x["source"]["key"], x["target"]["key"]) for x in trace(*arguments, **options)["links"]
    ]


def everything_stored(catalog):
    tables = catalog.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    return str([catalog.sql(f'SELECT t::text FROM "{name}" t') for (name,) in tables])


def test_a_key_is_traced_both_ways_with_its_gaps(shared):
    chain(shared, "a1", "a2", "a3", "a4")
    assert post(shared, "a1", "a2", (1, "x"), ("2", "x"), (3, "y"), job="job_a2", runId="a2")["added"] == 3
    assert post(shared, "a1", "a2", ("1", "x"), job="job_a2", runId="a2")["repeated"] == 1
    post(shared, "a2", "a3", ("x", ["d", 7]))
    assert hops(shared, "a1", "1") == [(1, "1", "x"), (2, "x", '["d","7"]')]
    assert hops(shared, "a3", ["d", "7"], "upstream") == [(1, "x", '["d","7"]'), (2, "1", "x"), (2, "2", "x")]
    whole = trace(shared, "a1", 1, depth=2, limit=2)
    assert (whole["gaps"], whole["truncated"]) == ([{"next": {"name": "a4"}}], False)
    assert (whole["links"][0]["job"], whole["links"][0]["run"]) == (
        {"name": "job_a2"},
        {"state": "COMPLETED"},
    )
    for limit in ({"depth": 1}, {"limit": 1}):
        cut = trace(shared, "a1", 1, **limit)
        assert (len(cut["links"]), cut["truncated"]) == (1, True)


def test_cycles_end_and_a_run_may_be_reported_later(shared):
    chain(shared, "b1", "b2")
    post(shared, "b1", "b2", (1, 2), job="urn:job:etl:later", runId="9")
    post(shared, "b2", "b1", (2, 1))
    post(shared, "b1", "b1", (1, 1))
    assert hops(shared, "b1", 1) == [(1, "1", "1"), (1, "1", "2"), (2, "2", "1")]
    send(shared, run("9", ["b1"], ["b2"], 2, 3, "FAIL", job="later"))
    assert trace(shared, "b1", 1)["links"][1]["run"] == {"state": "FAILED"}


def test_a_bad_row_is_refused_alone_and_no_key_is_quoted(shared, caplog):
    caplog.set_level(logging.DEBUG)
    chain(shared, "c1", "c2")
    good = {"source_keys": [1, 2], "target_key": 3}
    bad = [
        {"sourceKey": KEY},
        {"sourceKey": {"email": KEY}, "targetKey": 1},
        {"sourceKey": KEY * 100, "targetKey": 1},
        {"sourceKey": KEY + "\0", "targetKey": 1},
        {"sourceKey": 1.5, "targetKey": KEY},
        {"sourceKey": 1, "targetKey": 1, "source": KEY},
        {"sourceKey": 1, "targetKey": 1, "job": KEY},
        {"sourceKey": 1, "targetKey": 1, "runId": KEY},
        {KEY: 1},
        [KEY, 1],
    ]
    lines = [*map(json.dumps, [good, *bad]), f'{{"sourceKey": {KEY}', ""]
    reply = shared.http.post(
        f"{ROUTE}?source=c1&target=c2",
        content="\r\n".join(lines).encode("utf-8-sig"),
        headers={"Content-Type": "application/x-ndjson"},
    )
    assert reply.json()["added"] == 2
    assert [each["index"] for each in reply.json()["refused"]] == list(range(1, len(bad) + 2))
    asked = shared.http.post("/graphql", json={"query": TRACE, "variables": {"ref": "c1", "key": {"a": KEY}}})
    assert asked.json()["errors"][0]["extensions"]["code"] == "BAD_INPUT"
    assert KEY not in reply.text + asked.text + caplog.text + everything_stored(shared)


def test_a_post_past_the_limit_stores_nothing(shared):
    chain(shared, "d1", "d2")
    rows = [{"sourceKeys": list(range(10_000)), "targetKey": n} for n in range(11)]
    assert shared.http.post(ROUTE, json={"source": "d1", "target": "d2", "records": rows}).status_code == 413
    assert shared.http.post(ROUTE, content="[]").status_code == 415
    assert hops(shared, "d1", 0) == []


def test_erasing(shared):
    chain(shared, "e1", "e2", "e3")
    key = "bo@example.com"
    post(shared, "e1", "e2", (key, "his"), ("other", "hers"))
    post(shared, "e2", "e3", ("his", key), ("hers", "kept"))

    def erase(**options):
        return shared.query(ERASE, ref="e1", keys=[key], **options)["eraseRecords"]["links"]

    assert (erase(dryRun=True), erase(dryRun=True, downstream=True)) == (1, 2)
    assert key in everything_stored(shared)
    assert [erase(downstream=True, reason=f"Asked by {key}") for _ in range(2)] == [2, 0]
    stored = everything_stored(shared)
    assert key not in stored
    assert "Asked by ***" in stored
    assert hops(shared, "e1", "other") == [(1, "other", "hers"), (2, "hers", "kept")]


def test_links_follow_a_merge_and_its_undoing(shared):
    chain(shared, "f1", "f_path")
    chain(shared, "f_table", "f3")
    post(shared, "f1", "f_path", (1, 2))
    shared.query('mutation { mergeDatasets(input: [{ref: "f_path", sameAs: "f_table"}]) { changed } }')
    post(shared, "f_table", "f3", (2, 3))
    assert hops(shared, "f1", 1) == [(1, "1", "2"), (2, "2", "3")]
    shared.query('mutation { unmergeDatasets(input: [{ref: "f_path", sameAs: "f_table"}]) { changed } }')
    assert (hops(shared, "f1", 1), hops(shared, "f_table", 2)) == ([(1, "1", "2")], [(1, "2", "3")])
    assert shared.rebuild() == 0
    assert hops(shared, "f1", 1) == [(1, "1", "2")]


def test_a_purge_takes_its_links(shared):
    chain(shared, "g1", "g2", "g3")
    post(shared, "g1", "g2", (1, 2), origin="mistake")
    post(shared, "g1", "g2", (1, 5))
    post(shared, "g2", "g3", (5, "purged key"))

    def purge(call):
        return shared.query(f"mutation {{ purged: {call} {{ changed recordLinks }} }}")["purged"]

    for dry_run in ("true", "false"):
        purged = purge(f'purgeOrigins(input: [{{origin: "mistake"}}], dryRun: {dry_run})')
        assert purged == {"changed": 1, "recordLinks": 1}
    assert purge(f'purgeDatasets(input: [{{urn: "urn:dataset:{DB}:g3"}}])')["recordLinks"] == 1
    assert hops(shared, "g1", 1) == [(1, "1", "5")]
    assert "purged key" not in everything_stored(shared)


def test_hashed_keys(database_url):
    with Catalog(database_url, policy=Policy(keying=Keying("s" * 32))) as catalog:
        chain(catalog, "a", "b")
        post(catalog, "a", "b", (KEY, 1), ("erased", 2))
        [(_, hashed, target)] = hops(catalog, "a", KEY)
        assert hashed.startswith("hmac:")
        assert (
            hops(catalog, "b", target, "upstream")
            == hops(catalog, "b", 1, "upstream")
            == [(1, hashed, target)]
        )
        assert KEY not in everything_stored(catalog)
        assert catalog.query(ERASE, ref="a", keys=["erased"])["eraseRecords"]["links"] == 1
    with Catalog(database_url, policy=Policy(keying=Keying("t" * 32))) as catalog:
        assert "another CATALOG_RECORD_KEY_SECRET" in post(catalog, "a", "b", (KEY, 1))["error"]
        with pytest.raises(AssertionError, match="another CATALOG_RECORD_KEY_SECRET"):
            trace(catalog, "a", KEY)
        assert catalog.query("mutation { eraseAllRecords { links } }")["eraseAllRecords"]["links"] == 1
        post(catalog, "a", "b", (KEY, 1))
        assert hops(catalog, "a", KEY)[0][1] != hashed
    with pytest.raises(CatalogError, match="at least 32"):
        Keying("short")
