"""Paths, roots and what a drawing omits, against plain searches."""

import random
from itertools import pairwise

import pytest

from catalog.model.graphs import shortest_paths
from catalog.store.reads import datasets, walks
from tests.graphql.building import (
    PAGE_INFO,
    all_edges,
    columns,
    error_of,
    exists,
    feeds,
    flow,
    iso,
    names,
    note,
    select,
    table,
)

PATHS = """query($from: String!, $to: String!, $limit: Int! = 10,
    $indirect: Boolean! = false, $at: DateTime) {
    paths(from: $from, to: $to, limit: $limit, indirect: $indirect, asOf: $at) { truncated gaps { name }
        paths { length datasets { name } columns { urn } } datasets { name } columns { urn }
        edges { source { name } target { name } }
        columnEdges { source { dataset { name } } targetDataset { name } } } }"""
TABLES = [f"t{n}" for n in range(12)]


def paths(catalog, source, to, **more):
    return catalog.query(PATHS, **{"from": source, "to": to}, **more)["paths"]


def routes(found):
    return [tuple(names(path["datasets"])) for path in found["paths"]]


def reached(pairs, start, stop=None):
    found = {start}
    while more := {b for a, b in pairs if a in found and a != stop} - found:
        found |= more
    return found


def flipped(pairs):
    return {(b, a) for a, b in pairs}


def every_path(pairs, path, to):
    if path[-1] == to:
        return [path]
    onward = [b for a, b in pairs if a == path[-1] and b not in path]
    return [found for node in onward for found in every_path(pairs, (*path, node), to)]


def random_graph(catalog, rng, edge_count):
    """Each table has one column, so the two levels of lineage have the same shape."""
    pairs = {(rng.choice(TABLES), rng.choice(TABLES)) for _ in range(edge_count)}
    catalog.submit(
        *(columns(name, "x") for name in TABLES),
        *(feeds(name, *(flow(f"{a}.x", "x") for a, b in sorted(pairs) if b == name)) for name in TABLES),
    )
    return pairs


@pytest.mark.parametrize("seed", range(3))
def test_paths_match_a_plain_search(catalog, seed):
    rng = random.Random(seed)
    pairs = random_graph(catalog, rng, 24 + 8 * seed)
    listed = 0
    for _ in range(25):
        (source, to), limit, suffix = rng.sample(TABLES, 2), rng.choice([1, 4, 1000]), rng.choice(["", ".x"])
        expected = every_path(pairs, (source,), to)
        found = paths(catalog, source + suffix, to + suffix, limit=limit)
        assert len(set(routes(found)) & set(expected)) == len(routes(found))
        assert [path["length"] + 1 for path in found["paths"]] == sorted(map(len, expected))[:limit]
        assert found["truncated"] == (len(expected) > limit)
        inside = reached(pairs, source, stop=to) & reached(flipped(pairs), to, stop=source)
        assert set(names(found["datasets"])) == inside
        assert len(found["columns"]) == (len(inside) if suffix else 0)
        edges = [(each["source"]["name"], each["target"]["name"]) for each in found["edges"]] + [
            (each["source"]["dataset"]["name"], each["targetDataset"]["name"])
            for each in found["columnEdges"]
        ]
        assert sorted(edges) == sorted(
            (a, b) for a, b in pairs if a in inside - {to} and b in inside - {source, a}
        )
        listed += len(found["paths"])
    assert listed > 10


def test_a_billion_paths_and_as_many_dead_ends_are_no_harder_than_a_few(catalog):
    diamonds = [
        record
        for n in range(30)
        for record in (feeds(f"l{n}", f"t{n}"), feeds(f"r{n}", f"t{n}"), feeds(f"t{n + 1}", f"l{n}", f"r{n}"))
    ]
    catalog.submit(*diamonds, feeds("t0", "start", "t30"), feeds("end", "t0"))
    found = paths(catalog, "t0", "t30", limit=200)
    assert (len(set(routes(found))), found["truncated"]) == (200, True)
    assert (len(found["datasets"]), len(found["edges"])) == (91, 120)
    found = paths(catalog, "start", "end")
    assert (routes(found), found["truncated"]) == ([("start", "t0", "end")], False)


def test_a_hub_that_thousands_write_back_to_takes_little_work():
    consumers, work = range(3, 3000), []
    graph = {0: [1], 1: [2, *consumers], 2: [], **{node: [1] for node in consumers}}
    assert list(shortest_paths(graph, 0, 2, work.append)) == [[0, 1, 2]]
    assert sum(work) < 10 * len(graph)


def test_no_path_is_told_from_an_unknown_ref_and_from_missing_lineage(catalog):
    catalog.submit(exists("orders"), note("crm", source_of_record="true"), feeds("report", "crm", "upload"))
    catalog.submit(columns("report", "x"), feeds("upload", "orders", on=2))
    before = paths(catalog, "orders", "report", at=iso(1))
    assert (before["paths"], before["datasets"], names(before["gaps"])) == ([], [], ["upload"])
    after = paths(catalog, "orders", "report")
    assert (routes(after), after["gaps"]) == ([("orders", "upload", "report")], [])
    assert routes(paths(catalog, "report", "orders")) == []
    assert routes(paths(catalog, "report", "report")) == [("report",)]
    code, message = error_of(catalog, PATHS, **{"from": "ordres", "to": "report"})
    assert (code, table("orders").urn in message) == ("NOT_FOUND", True)
    assert error_of(catalog, PATHS, **{"from": "orders", "to": "report.x"})[0] == "BAD_INPUT"
    for limit, code in ((0, "BAD_INPUT"), (1001, "LIMIT_EXCEEDED")):
        assert error_of(catalog, PATHS, **{"from": "orders", "to": "report"}, limit=limit)[0] == code


def test_a_filter_column_reaches_others_only_with_indirect(catalog):
    catalog.submit(columns("b", "x"), feeds("b", flow("a.key", None, direct=False)))
    catalog.submit(feeds("c", flow("b.x", "x")))
    assert paths(catalog, "a.key", "c.x")["paths"] == []
    found = paths(catalog, "a.key", "c.x", indirect=True)
    assert (routes(found), len(found["columnEdges"])) == ([("a", "b", "c")], 2)


def plain_ends(pairs, marked):
    cycle = {a: {b for b in reached(pairs, a) if a in reached(pairs, b)} for a in TABLES}
    chosen = {name for name in marked if {b for a, b in pairs if a == name} <= cycle[name]}
    return chosen | {a for a in TABLES if reached(pairs, a) == cycle[a] and not cycle[a] & chosen}


@pytest.mark.parametrize("seed", range(5))
def test_roots_leaves_and_omissions_match_a_plain_search(catalog, seed):
    rng = random.Random(seed)
    pairs = random_graph(catalog, rng, 12 + 2 * seed)
    of_record = rng.sample(TABLES, 3)
    catalog.submit(*(note(name, source_of_record="true") for name in of_record))
    ways = [("upstream", "rootsOnly", flipped(pairs), of_record), ("downstream", "leavesOnly", pairs, [])]
    for start in TABLES:
        root, ref = rng.choice([("dataset", start), ("column", f"{start}.x")])
        urn = {t: table(t).urn if root == "dataset" else table(t).column_urn("x") for t in TABLES}
        for field, option, arrows, marked in ways:
            depth = rng.choice(["null", 1])
            near = reached(arrows, start) if depth == "null" else {b for a, b in arrows if a == start}
            expected = sorted(urn[name] for name in (near & plain_ends(arrows, marked)) - {start})
            selection = f"{field}({option}: true, depth: {depth}) {{ totalCount nodes {{ urn }} }}"
            found = select(catalog, ref, selection, root)[field]
            assert (sorted(names(found, "urn")), found["totalCount"]) == (expected, len(expected))

        size = f"upstream: {rng.randint(0, 2)}, downstream: {rng.randint(0, 2)}, limit: {rng.randint(1, 8)}"
        selection = f"lineage({size}) {{ nodes {{ urn }} omitted {{ node {{ urn }} upstream downstream }} }}"
        graph = select(catalog, ref, selection, root)["lineage"]
        drawn = names(graph["nodes"], "urn")
        assert graph["omitted"] == [
            {
                "node": {"urn": node},
                "upstream": sum(urn[b] == node and urn[a] not in drawn for a, b in pairs),
                "downstream": sum(urn[a] == node and urn[b] not in drawn for a, b in pairs),
            }
            for node in drawn
        ]


def test_roots_of_loops_cycles_and_sources_of_record(catalog):
    catalog.submit(
        feeds("report", "snapshot", "ping", "mart", "landed"),
        feeds("snapshot", "snapshot"),
        *(feeds("ping", "pong"), feeds("pong", "ping")),
        *(feeds("mart", "crm", "web"), feeds("crm", "mart"), note("crm", source_of_record="true")),
        *(feeds("landed", "app"), note("landed", source_of_record="true")),
    )
    found = select(catalog, "report", "upstream(rootsOnly: true) { nodes { name } }")["upstream"]
    assert sorted(names(found)) == ["app", "crm", "ping", "pong", "snapshot", "web"]
    selection = 'upstream(rootsOnly: true, filter: {namePrefix: "p"}) { totalCount nodes { name } }'
    found = select(catalog, "report", selection)["upstream"]
    assert (sorted(names(found)), found["totalCount"]) == (["ping", "pong"], 2)


def test_a_filter_finds_matches_beyond_its_first_look(catalog, monkeypatch):
    monkeypatch.setattr(walks, "_SMALLEST_FIRST_LOOK", 1)
    monkeypatch.setattr(walks, "_FIRST_LOOK", 2)
    monkeypatch.setattr(datasets, "MOST_PROBED", 10)
    chain, gold = [f"t{n}" for n in range(40)], ["t1", "t2", "t3", "t20", "t39"]
    catalog.submit(
        *(feeds(b, a) for a, b in pairwise(chain)), *(note(t, tag="gold") for t in [*gold, "apart"])
    )
    walk = f"""query($after: String) {{ dataset(ref: "t0") {{
        downstream(filter: {{tags: ["gold"]}}, first: 2, after: $after) {{
            edges {{ node {{ name }} }} {PAGE_INFO} totalCount }} }} }}"""
    assert [edge["node"]["name"] for edge in all_edges(catalog, walk, "dataset", "downstream")] == gold
    assert catalog.query(walk)["dataset"]["downstream"]["totalCount"] == len(gold)
