"""A small answer must not make Postgres read a large part of the catalog."""

from catalog.api.graphql.context import Context
from catalog.api.graphql.schema import schema
from catalog.store.reads.cursors import pack
from catalog.store.reads.snapshot import Snapshot
from tests.graphql.warehouse import fill

SIZE = 4_000
LATE = pack("datasets", "mart.t9", 0)
PAGE = "pageInfo { endCursor } nodes"
EDGE = "source { name } evidence claims { lastSeen job { name } }"
WALK = "totalCount gaps { name } edges { path { name } } lineageEdges { nodes { validFrom } }"
QUERIES = [
    f"datasets(first: 5, after: $after) {{ {PAGE} {{ name }} }}",
    f"datasets(first: 5, after: $after, orderBy: TRUST_DESC) {{ {PAGE} {{ name }} }}",
    f'datasets(first: 5, after: $after, orderBy: UPDATED_DESC, asOf: "2026-02-01") {{ {PAGE} {{ name }} }}',
    f'datasets(first: 5, after: $after, filter: {{owners: ["few"]}}) {{ {PAGE} {{ name }} }}',
    f'datasets(first: 5, after: $after, filter: {{owners: ["many"], minTrust: 0.2}}) {{ {PAGE} {{ name }} }}',
    f'datasets(first: 5, after: $after, filter: {{owners: ["last"]}}) {{ {PAGE} {{ name }} }}',
    f'datasets(first: 5, after: $after, filter: {{namePrefix: "mart.t39"}}) {{ {PAGE} {{ name }} }}',
    f"columns(first: 5, after: $after) {{ {PAGE} {{ tags {{ name }} dataset {{ name }} }} }}",
    f'columns(first: 5, after: $after, filter: {{names: ["c1"]}}) {{ {PAGE} {{ name }} }}',
    f"lineageEdges(first: 5, after: $after) {{ {PAGE} {{ {EDGE} columnEdges {{ nodes {{ kind }} }} }} }}",
    f"columnEdges(first: 5, after: $after) {{ {PAGE} {{ masking {EDGE} }} }}",
    f"jobs(first: 5, after: $after) {{ {PAGE} {{ inputs {{ nodes {{ name }} }} latestRun {{ id }} }} }}",
    f"runs(first: 5, after: $after) {{ {PAGE} {{ outputs {{ dataset {{ name }} }} }} }}",
    "namespaces { nodes { datasets(first: 5) { nodes { name } } } }",
    f'namespaces {{ nodes {{ datasets(first: 5, after: "{LATE}") {{ nodes {{ name }} }} }} }}',
    "owners { totalCount nodes { name } }",
    'owner(name: "few") { datasets { totalCount nodes { name } } }',
    f'owner(name: "many") {{ datasets(first: 5, after: "{LATE}") {{ nodes {{ name }} }} }}',
    'owner(name: "many") { datasets(first: 5) { nodes { name } } }',
    """browse { folders { totalCount nodes { folders { nodes { datasets(first: 5) { nodes { name } }
        folders { nodes { datasets(first: 5) { nodes { name } } } } } } } } }""",
    'paths(from: "t1", to: "t77") { paths { datasets { name } } edges { validFrom } gaps { name } }',
    'dataset(ref: "t77") { dependencies { complete } upstream(rootsOnly: true) { totalCount } }',
    'dataset(ref: "t77", asOf: "2026-01-20") { trust { observations history { score } } }',
    'run(runId: "77", job: "j77") { state }',
    """dataset(ref: "t77") { owners { name } trust { score } columns { totalCount nodes { name } }
        jobs { nodes { name } } runs { nodes { state } } downstreamEdges { nodes { validFrom } } }""",
    f'dataset(ref: "t77") {{ upstream {{ {WALK} }} }}',
    'dataset(ref: "t1") { downstream(first: 5) { nodes { name } } lineage(limit: 9) { edges { validTo } } }',
    f'column(ref: "t77.c1") {{ upstream(indirect: true) {{ {WALK} }} }}',
    f'column(ref: "t77.c1") {{ downstream(depth: 2, indirect: true) {{ {WALK} }} }}',
]
ROWS_READ = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = 'public'::regnamespace"""


async def rows_read(database, selection, after):
    text = f"query {'($after: String)' if '$after' in selection else ''} {{ top: {selection} }}"
    async with Snapshot.open(database) as snapshot:
        [[before]] = await snapshot.fetch(ROWS_READ)
        result = await schema.execute(text, {"after": after}, Context(snapshot, pipeline=None))
        [[total]] = await snapshot.fetch(ROWS_READ)
    assert result.errors is None, selection
    return total - before, result.data["top"].get("pageInfo", {}).get("endCursor")


def test_small_answers_read_few_rows(catalog, database_url):
    fill(database_url, SIZE, width=2)
    for selection in QUERIES:
        after = None
        # Postgres may switch to a plan that ignores the values once it has run a statement five times.
        for _ in range(8):
            read, last = catalog.call(rows_read, catalog.app.state.database, selection, after)
            is_past_the_end = after and not last
            assert read < SIZE / 4 and (read > 0 or is_past_the_end), selection
            after = last
