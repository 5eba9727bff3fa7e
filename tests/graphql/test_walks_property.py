"""Walks against a plain breadth-first search, on random graphs with cycles, self-loops and diamonds."""

import random
from collections import deque
from itertools import pairwise

import pytest

from catalog.store.reads import traversal
from tests.graphql.building import PAGE_INFO, all_edges, columns, feeds, flow, iso, table

TABLES = [f"t{n}" for n in range(24)]
COLUMNS = ["a", "b", "c"]
DAYS = [0, 2]


def random_flows(rng, index):
    """(source table, source column, target column or None, direct). Mostly near, so walks run deep."""
    flows = {}
    for _ in range(rng.randint(1, 4)):
        source = TABLES[index - rng.randint(0, 2)] if rng.random() < 0.9 else rng.choice(TABLES)
        target = rng.choice([*COLUMNS, *COLUMNS, None])
        flows[source, rng.choice(COLUMNS), target] = target is not None and rng.random() < 0.85
    return [(*ends, direct) for ends, direct in flows.items()]


def arrows(history, days, by_column, indirect):
    """Each stored edge, and the pairs of URNs that it joins."""
    joined = {}
    for (name, on), flows in history.items():
        for source, column, target, direct in flows if on in days else ():
            if not by_column:
                joined[table(source).urn, table(name).urn] = {(table(source).urn, table(name).urn)}
            elif direct or indirect:
                start = table(source).column_urn(column)
                ends = [table(name).column_urn(each) for each in ([target] if target else COLUMNS)]
                joined[start, ends[0] if target else table(name).urn] = {(start, end) for end in ends}
    return joined


def distances(pairs, start, depth):
    found, queue = {start: 0}, deque([start])
    while queue:
        near = queue.popleft()
        for far in (b for a, b in pairs if a == near and b not in found and found[near] != depth):
            found[far] = found[near] + 1
            queue.append(far)
    return found


@pytest.mark.parametrize("seed", range(4))
def test_walks_match_a_plain_search(catalog, monkeypatch, seed):
    rng = random.Random(seed)
    if seed % 2:
        # Reading ahead then stops in the middle of a level, as it does on a large graph.
        monkeypatch.setattr(traversal, "_MIN_AHEAD", 1)
    history = {(name, on): random_flows(rng, index) for index, name in enumerate(TABLES) for on in DAYS}
    catalog.submit(
        *(columns(name, *COLUMNS) for name in TABLES),
        *(
            feeds(name, *(flow(f"{t}.{c}", target, direct=direct) for t, c, target, direct in flows), on=on)
            for (name, on), flows in history.items()
        ),
    )
    reached = 0
    for _ in range(20):
        by_column, indirect, upstream = (rng.random() < 0.5 for _ in range(3))
        depth = rng.choice([None, None, 0, 1, 2, 3, 7])
        days, at, since = rng.choice([([2], None, None), ([0], iso(1), None), (DAYS, None, iso(1))])
        joined = arrows(history, days, by_column, indirect)
        if upstream:
            joined = {edge: {(b, a) for a, b in pairs} for edge, pairs in joined.items()}
        pairs = set().union(*joined.values())
        start = rng.choice(sorted(pairs))[0]
        expected = distances(pairs, start, depth)
        walk = Walk(catalog, by_column, indirect, upstream, ref=start, depth=depth, at=at, since=since)

        found = walk.nodes(first=rng.choice([3, 7, 100]))
        assert [(each["distance"], each["node"]["urn"]) for each in found] == [
            (each["distance"], each["node"]["urn"]) for each in walk.nodes(first=1000)
        ]
        assert {start: 0} | {each["node"]["urn"]: each["distance"] for each in found} == expected
        assert len(found) == walk.total() == len(expected) - 1
        assert [each["distance"] for each in found] == sorted(each["distance"] for each in found)
        for each in found:
            path = [step["urn"] for step in each["path"]]
            assert (path[0], path[-1], len(path) - 1) == (start, each["node"]["urn"], each["distance"])
            assert set(pairwise(path)) <= pairs
        followed = {near for near, distance in expected.items() if distance != depth}
        assert walk.edges() == {edge for edge, ends in joined.items() if followed & {a for a, _ in ends}}
        reached += len(found)
    assert reached > 50

    pairs = set().union(*arrows(history, [2], by_column=False, indirect=False).values())
    siblings = "{ datasets { nodes { urn downstream(depth: 6) { edges { distance node { urn } } } } } }"
    for node in catalog.query(siblings)["datasets"]["nodes"]:
        found = {each["node"]["urn"]: each["distance"] for each in node["downstream"]["edges"]}
        assert {node["urn"]: 0} | found == distances(pairs, node["urn"], 6)


class Walk:
    def __init__(self, catalog, by_column, indirect, upstream, **variables):
        self.catalog, self.by_column, self.variables = catalog, by_column, variables
        more = f", indirect: {str(indirect).lower()}" if by_column else ""
        self.text = f"""query($ref: String!, $at: DateTime, $depth: Int, $since: DateTime, $after: String) {{
            start: {"column" if by_column else "dataset"}(ref: $ref, asOf: $at) {{
                walk: {"upstream" if upstream else "downstream"}(depth: $depth, since: $since{more} %s)
                {{ %s }}
            }} }}"""

    def nodes(self, first):
        selection = f"edges {{ distance node {{ urn }} path {{ urn }} }} {PAGE_INFO}"
        text = self.text % (f"first: {first}, after: $after", selection)
        return all_edges(self.catalog, text, "start", "walk", **self.variables)

    def total(self):
        text = self.text % ("after: $after", "totalCount")
        return self.catalog.query(text, **self.variables)["start"]["walk"]["totalCount"]

    def edges(self):
        ends = "source { urn } target { urn }" + (" targetDataset { urn }" if self.by_column else "")
        selection = f"lineageEdges(first: 25, after: $after) {{ edges {{ node {{ {ends} }} }} {PAGE_INFO} }}"
        found = all_edges(
            self.catalog, self.text % ("", selection), "start", "walk", "lineageEdges", **self.variables
        )
        nodes = [each["node"] for each in found]
        return {(each["source"]["urn"], (each["target"] or each["targetDataset"])["urn"]) for each in nodes}
