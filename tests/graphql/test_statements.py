"""How a request uses the database: few statements, one snapshot, and a connection that always comes back."""

import asyncio
import re
from contextlib import asynccontextmanager
from itertools import pairwise
from types import SimpleNamespace

import pytest

from catalog.api.graphql.context import Context
from catalog.api.graphql.schema import schema
from catalog.model.records import Check, Record
from catalog.model.statements import RunOutput
from catalog.store.database import READ_CONNECTIONS
from catalog.store.reads.snapshot import Snapshot
from tests.graphql.building import ask, columns, day, exists, feeds, flow, note, run, table

EDGE = """evidence claims { job { name } lastSeen lastRun { id } } source { urn } target { urn }"""
WALK = """totalCount gaps { name } edges { distance path { urn } node { tags { name } } }
    lineageEdges { totalCount nodes { validFrom } }"""
QUERIES = [
    """{ datasets { totalCount nodes { id owners { name datasets { totalCount nodes { name } } }
        trust { score } tagAssignments { tag { name } } schemaHistory { nodes { origin } }
        checks { nodes { name } } columns { totalCount nodes { tags { name } dataset { name } } }
        jobs { nodes { name } } runs { nodes { runId } } } } }""",
    f"""{{ lineageEdges {{ nodes {{ {EDGE} jobs {{ name }}
        columnEdges {{ nodes {{ masking {EDGE} }} }} }} }} }}""",
    """{ jobs { nodes { inputs { nodes { name } } latestRun { state } runs { totalCount nodes { id facets
        parent { runId } outputs { dataset { name } } events { totalCount } } } } } }""",
    f"""{{ datasets {{ nodes {{ upstream {{ {WALK} }}
        downstream(filter: {{hasOwner: true}}) {{ {WALK} }} }} }} }}""",
    f"{{ columns {{ nodes {{ downstream(indirect: true) {{ {WALK} }} }} }} }}",
    "{ datasets { nodes { lineage(upstream: 2, downstream: 2) { nodes { name } edges { evidence } } } } }",
    """{ datasets { nodes { upstream(rootsOnly: true) { totalCount nodes { name } }
        lineage(upstream: 1, downstream: 1) { omitted { upstream } } } } }""",
    """{ browse { folders { totalCount nodes { datasetCount folders { nodes {
        datasets { totalCount nodes { name } } } } } } } }""",
    '{ dataset(ref: "t0") { downstream(depth: 50) { totalCount nodes { upstream { nodes { name } } } } } }',
]


@pytest.fixture
def statements_of(catalog, monkeypatch):
    """Runs a query, and gives the statements that it sent within its transaction."""
    database, sent = catalog.app.state.database, []

    @asynccontextmanager
    async def logged_read():
        async with database.read() as connection:
            with connection.query_logger(sent.append):
                yield connection

    # The pipeline's own reads go to the database that it already holds.
    monkeypatch.setattr(catalog.app.state, "database", SimpleNamespace(read=logged_read))

    def count(text, **variables):
        sent.clear()
        catalog.query(text, **variables)
        # On a new connection the driver looks up types, and switches JIT off and on again around that.
        return sum(not re.search("typeinfo_tree|'jit'", each.query) for each in sent)

    return count


def chain(start, stop):
    for n in range(start, stop):
        name, before = f"t{n + 1}", f"t{n}"
        yield columns(name, "x")
        yield note(name, owner=f"team{n}", tag="gold")
        yield run(
            name,
            "1",
            [before],
            [RunOutput(table(name), flows=(flow(f"{before}.x", "x"),))],
            on=1,
            parent=("dag", "1"),
        )
        yield Record("test", checks=(Check(table(name), "unique", True, day(1)),))


def test_statements_do_not_grow_with_results(catalog, statements_of):
    catalog.submit(*chain(0, 3))
    few = [statements_of(text) for text in QUERIES]
    catalog.submit(*chain(3, 30))
    assert [statements_of(text) for text in QUERIES] == few
    assert min(few) > 0


def test_a_long_chain_and_a_thousand_refs_take_a_few_statements(catalog, statements_of):
    catalog.submit(*(feeds(f"t{n + 1}", f"t{n}") for n in range(1000)))
    walk = '{ dataset(ref: "t0") { downstream(first: 1000) { totalCount edges { distance } } } }'
    assert statements_of(walk) == 5
    assert catalog.query(walk)["dataset"]["downstream"]["edges"][-1] == {"distance": 1000}
    by_ref = "query($refs: [String!]!) { datasetsByRef(refs: $refs) { name } }"
    assert statements_of(by_ref, refs=[f"t{n}" for n in range(1000)]) == 2
    assert statements_of("{ __typename }") == 0


def reports_on_shared_tables(count):
    """Each report reads five of 50 marts. A mart is the end of a chain of six tables."""
    fields = ["a", "b", "c", "d"]
    for mart in range(50):
        layers = [f"layer{n}.t{mart}" for n in range(6)]
        yield note(layers[0], source_of_record="true")
        yield from (columns(name, *fields) for name in layers)
        yield from (note(name, owner=f"team{mart}") for name in layers)
        yield from (feeds(b, *(flow(f"{a}.{x}", x) for x in fields)) for a, b in pairwise(layers))
    for n in range(count):
        read = [f"layer5.t{(n + step) % 50}.{x}" for step in range(5) for x in fields][:17]
        yield feeds(f"report{n}", *(flow(column, f"f{number}") for number, column in enumerate(read)))


def test_the_dependencies_of_a_thousand_reports_come_in_one_call(catalog, statements_of):
    catalog.submit(*reports_on_shared_tables(1000))
    text = """query($refs: [String!]!) { datasetsByRef(refs: $refs) { dependencies {
        complete gaps { reason dataset { name } } columns { urn }
        datasets { urn status deprecationNote successor { urn }
            owners { name email } trust { score } } } } }"""
    refs = [f"report{n}" for n in range(1000)]
    assert statements_of(text, refs=refs[:1]) == statements_of(text, refs=refs) < 10
    sizes = """query($refs: [String!]!) { datasetsByRef(refs: $refs) {
        dependencies { complete columns { urn } datasets { urn } } } }"""
    found = [each["dependencies"] for each in catalog.query(sizes, refs=refs)["datasetsByRef"]]
    assert {(each["complete"], len(each["datasets"]), len(each["columns"])) for each in found} == {
        (True, 30, 102)
    }
    assert table("layer0.t49").urn in {each["urn"] for each in found[-1]["datasets"]}


def test_one_request_reads_one_snapshot(catalog, monkeypatch):
    catalog.submit(exists("a"))
    fetch = Snapshot.fetch

    async def fetch_then_write(self, *args, **parameters):
        rows = await fetch(self, *args, **parameters)
        await catalog.app.state.pipeline.submit([exists("b")])
        return rows

    monkeypatch.setattr(Snapshot, "fetch", fetch_then_write)
    text = "{ before: datasets { totalCount } after: datasets { totalCount } }"
    assert catalog.query(text) == {"before": {"totalCount": 1}, "after": {"totalCount": 1}}
    assert catalog.query(text)["before"] == {"totalCount": 2}


def test_cancelled_requests_give_their_connections_back(catalog):
    database = catalog.app.state.database

    async def request():
        async with Snapshot.open(database) as snapshot:
            await schema.execute(
                "{ datasets { totalCount } }", context_value=Context(snapshot, pipeline=None)
            )

    async def cancel_while_blocked():
        async with database.write() as blocker:
            await blocker.execute("LOCK datasets")
            for _ in range(READ_CONNECTIONS + 1):
                task = asyncio.create_task(request())
                while not await blocker.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted"):
                    await asyncio.sleep(0.001)
                task.cancel()
                with pytest.raises(asyncio.CancelledError):
                    await task

    catalog.call(asyncio.wait_for, cancel_while_blocked(), 30)
    assert catalog.query("{ datasets { totalCount } }") == {"datasets": {"totalCount": 0}}


def test_an_unexpected_failure_is_logged_and_masked(catalog, caplog):
    catalog.sql("ALTER TABLE jobs RENAME TO secret_name")
    reply = ask(catalog, '{ job(ref: "j") { name } dataset(ref: "d") { name } }')
    assert [error["extensions"]["code"] for error in reply["errors"]] == ["INTERNAL"] * 2
    assert "relation" not in str(reply)
    assert 'relation "jobs" does not exist' in caplog.text
    assert catalog.query('{ dataset(ref: "d") { name } }') == {"dataset": None}


def test_a_lost_connection_is_reported_as_unavailable(catalog, monkeypatch):
    fetch = Snapshot.fetch

    async def lose_connection(self, *args, **parameters):
        await fetch(self, "SELECT pg_terminate_backend(pg_backend_pid())")

    with monkeypatch.context() as patch:
        patch.setattr(Snapshot, "fetch", lose_connection)
        reply = catalog.http.post("/graphql", json={"query": "{ datasets { totalCount } }"})
    assert (reply.status_code, reply.json()["errors"][0]["extensions"]["code"]) == (503, "UNAVAILABLE")
    assert "retry-after" in reply.headers
    assert catalog.query("{ datasets { totalCount } }") == {"datasets": {"totalCount": 0}}
