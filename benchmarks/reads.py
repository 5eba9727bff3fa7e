"""Lookups, pages and walks. Each answer is checked against the generator before it is timed."""

from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from random import Random

import msgspec

from benchmarks.client import Client, check
from benchmarks.events import HISTORY
from benchmarks.lab import Lab, Site
from benchmarks.results import Row, compare, interleave
from benchmarks.warehouse import LADDER_DEPTH, Table

PAGE = 100
_LOOKUP = "query ($ref: String!) { dataset(ref: $ref) { urn name namespace kind description } }"
_PAGE = """query ($after: String) {
  datasets(first: 100, after: $after) { nodes { urn name kind description } pageInfo { endCursor } }
}"""
_CURSOR = """query ($prefix: String) {
  datasets(first: 1, filter: {namePrefix: $prefix}) { pageInfo { endCursor } }
}"""
_WALK = """query ($ref: String!, $asOf: DateTime) {
  dataset(ref: $ref, asOf: $asOf) { downstream(first: 100) { totalCount edges { distance node { name } } } }
}"""
_CLOSURE_SIZE = "query ($ref: String!) { closureSize(ref: $ref) }"
_NODES = "{ datasets(first: 1000) { nodes { urn name owners { name } tags { name } trust { score } } } }"

Side = Callable[[int], float]


def looking_up(site: Site, client: Client) -> Side:
    tables = Random(0).choices(site.warehouse.tables, k=5000)
    found = client.query(_LOOKUP, ref=tables[0].urn)
    check(
        found["name"] == tables[0].name and tables[0].owner in found["description"], "the dataset asked for"
    )
    return lambda number: client.timed(_LOOKUP, ref=tables[number % len(tables)].urn)


def walking(site: Site, start: Table, as_of: datetime | None = None) -> Side:
    right = site.distances(start, formerly=as_of is not None)
    walk = site.client.query(_WALK, ref=start.urn, asOf=as_of)["downstream"]
    found = {edge["node"]["name"]: edge["distance"] for edge in walk["edges"]}
    check(walk["totalCount"] == len(right), f"{len(right)} nodes on the walk, not {walk['totalCount']}")
    check(found.items() <= right.items(), "the right distances")
    check(list(found.values()) == sorted(right.values())[:PAGE], "the nearest nodes first")
    return lambda _: site.client.timed(_WALK, ref=start.urn, asOf=as_of)


def _paging(site: Site) -> Side:
    """Pages that start all over the list."""
    names = sorted(site.warehouse.by_name)
    places = Random(0).sample(range(len(names) - PAGE), 50)
    cursors = [site.client.query(_CURSOR, prefix=names[at])["pageInfo"]["endCursor"] for at in places]
    found = [node["name"] for node in site.client.query(_PAGE, after=cursors[0])["nodes"]]
    check(found == names[places[0] + 1 :][:PAGE], "the next names in order")
    return lambda number: site.client.timed(_PAGE, after=cursors[number % len(cursors)])


def across_sizes(lab: Lab, work: str, side: Callable[[Site], Side], at_most: float) -> Iterator[Row]:
    ours, *others = interleave([side(site) for site in (lab.largest, *lab.smaller)], lab.options.seconds)
    if not others:
        yield Row(work, str(ours), "no smaller size was given")
    for site, theirs in zip(lab.smaller, others, strict=True):
        yield compare(work, ours, site.label, theirs, at_most)


def lookup(lab: Lab) -> Iterator[Row]:
    site = lab.largest
    with lab.baseline() as bare:
        ours, theirs = interleave(
            [looking_up(site, site.client), looking_up(site, bare)], lab.options.seconds
        )
    yield compare("Lookup by URN", ours, "bare Strawberry and asyncpg", theirs, 2)


def page(lab: Lab) -> Iterator[Row]:
    yield from across_sizes(lab, "A page of 100", _paging, 1.2)


def walk(lab: Lab) -> Iterator[Row]:
    def from_the_tree(site: Site, *, in_the_past: bool) -> Side:
        return walking(site, site.warehouse.tree, site.end - HISTORY * 0.7 if in_the_past else None)

    yield from across_sizes(lab, "A walk of 100", partial(from_the_tree, in_the_past=False), 1.2)
    yield from across_sizes(lab, "A walk of 100 with `asOf`", partial(from_the_tree, in_the_past=True), 1.2)


def hub(lab: Lab) -> Iterator[Row]:
    site = lab.largest
    start = site.warehouse.hubs[0]
    size = len(site.distances(start))
    with lab.baseline() as bare:
        check(bare.query(_CLOSURE_SIZE, ref=start.urn) == size, f"a bare closure of {size}")
        sides = [walking(site, start), lambda _: bare.timed(_CLOSURE_SIZE, ref=start.urn)]
        ours, theirs = interleave(sides, lab.options.seconds)
    yield compare(f"A hub's closure of {size:,}: count and first page", ours, "bare recursion", theirs, 1.5)


def paths(lab: Lab) -> Iterator[Row]:
    site = lab.largest
    sides = [walking(site, start) for start in (site.warehouse.many_paths, site.warehouse.few_paths)]
    many, few = interleave(sides, lab.options.seconds)
    yield compare(f"A graph with 2^{LADDER_DEPTH} paths", many, "2 paths", few, 1.5)


def nodes(lab: Lab) -> Iterator[Row]:
    site = lab.largest
    found = site.client.query(_NODES)["nodes"]
    check(len(found) == min(1000, len(site.warehouse.tables) * site.times), "a full page")
    for node in found[: len(site.warehouse.tables)]:
        table = site.warehouse.by_name[node["name"]]
        labels = [label["name"] for label in node["owners"] + node["tags"]]
        check(labels == [table.owner, *table.tags], f"the owner and tags of {table.name}")
        check(0 < node["trust"]["score"] <= 1, f"a trust score for {table.name}")
    with lab.baseline() as stock:
        stock.post("/nodes", msgspec.json.encode(found))
        check(stock.query(_NODES)["nodes"] == found, "the same answer from memory")
        sides: list[Side] = [lambda _: site.client.timed(_NODES), lambda _: stock.timed(_NODES)]
        ours, theirs = interleave(sides, lab.options.seconds)
    work = f"{len(found):,} nodes with owners, tags and trust"
    yield compare(work, ours, "stock Strawberry from memory", theirs, 1.5)
