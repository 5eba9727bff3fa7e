"""The same dated inputs, in any order and repeated, give the same graph, and it is the right one."""

import random
from collections import defaultdict

import pytest

from tests.conftest import Catalog
from tests.curation.mutating import mutate
from tests.fold.inputs import derived_rows
from tests.fold.plain_model import PlainModel
from tests.fold.world import LAST_HOUR, PATHS, TABLES, inputs_of, make_world, moment
from tests.identity.stored import differences, everything

GRAPH = """
query($at: DateTime) {
  lineageEdges(asOf: $at) { nodes { source { name } target { name } claims { ...who } } }
  columnEdges(asOf: $at, first: 1000) {
    nodes { source { name dataset { name } } target { name dataset { name } } claims { ...who } }
  }
  datasets(asOf: $at, filter: {statuses: [ACTIVE, DROPPED]}) {
    nodes { name status owners { name } columns { nodes { name } } }
  }
}
fragment who on Claim { origin job { name } }
"""


def deliver(catalog, inputs, rng, *, in_order=False):
    arrivals = inputs + rng.sample(inputs, len(inputs) // 4)
    if in_order:
        arrivals.sort(key=first_time)
    else:
        rng.shuffle(arrivals)
    while arrivals:
        size = rng.choice([1, 1, 2, 5, 15])
        batch, arrivals = arrivals[:size], arrivals[size:]
        receipt = catalog.submit(*(item for items in batch for item in items))
        assert not receipt.rejections


def first_time(items):
    item = items[0]
    return getattr(item, "at", None) or (item.events or item.said)[0].at


def claims_by_speaker_and_target(graph):
    found = defaultdict(set)
    for edge in graph["lineageEdges"]["nodes"]:
        for claim in edge["claims"]:
            speaker = claim["job"]["name"] if claim["job"] else claim["origin"]
            found[speaker, edge["target"]["name"].lower()].add((edge["source"]["name"].lower(),))
    for edge in graph["columnEdges"]["nodes"]:
        source, target = edge["source"], edge["target"]
        for claim in edge["claims"]:
            speaker = claim["job"]["name"] if claim["job"] else claim["origin"]
            fact = (source["dataset"]["name"].lower(), source["name"], target["name"])
            found[speaker, target["dataset"]["name"].lower()].add(fact)
    return found


def compare(graph, model, hour):
    claims = claims_by_speaker_and_target(graph)
    datasets = {each["name"].lower(): each for each in graph["datasets"]["nodes"]}
    assert (model.world.linked | model.world.merged).isdisjoint(datasets)
    for name in {model.node(name) for name in TABLES + PATHS}:
        for job in ("j0", "j1", "j2"):
            assert frozenset(claims.pop((job, name), ())) in model.possible_claims(job, name, hour), (
                job,
                name,
            )
        stored = datasets.get(name, {"status": "ACTIVE", "columns": {"nodes": []}})
        assert {column["name"] for column in stored["columns"]["nodes"]} == model.columns(name, hour), name
        assert (stored["status"] == "DROPPED") == model.is_dropped(name, hour), name
    for view in ("v0", "v1"):
        assert claims.pop(("repo", view), set()) == model.view_claims(view, hour), view
    listed = model.inventory(hour)
    for name, (_, upstream) in listed.items():
        assert claims.pop(("team", name)) == {(upstream,)}
    owned = {
        name: [owner["name"] for owner in each["owners"]] for name, each in datasets.items() if each["owners"]
    }
    assert owned == {name: [owner] for name, (owner, _) in listed.items()}
    assert not claims


@pytest.mark.parametrize("seed", [0, 1, 2, 18, 30, 39])
def test_the_graph_matches_a_plain_model_at_every_time(catalog, seed):
    world = make_world(seed)
    deliver(catalog, inputs_of(world, seed), random.Random(seed), in_order=seed % 3 == 0)
    model = PlainModel(world)
    for hour in [*range(0, LAST_HOUR, 3), *(whole + 0.95 for whole in range(1, LAST_HOUR, 4))]:
        compare(catalog.query(GRAPH, at=moment(hour).isoformat()), model, hour)
    compare(catalog.query(GRAPH), model, LAST_HOUR + 1)
    assert catalog.rebuild() == 0


@pytest.mark.parametrize("seed", [111, 115, 116])
def test_every_derived_row_is_the_same_in_any_order(new_database, seed):
    inputs = inputs_of(make_world(seed, ties_everywhere=True), seed)
    with Catalog(new_database()) as at_once:
        at_once.submit(*(item for items in inputs for item in items))
        expected = derived_rows(at_once)
    assert expected["column_edges"]
    for in_order in (True, False):
        with Catalog(new_database()) as piecemeal:
            deliver(piecemeal, inputs, random.Random(seed), in_order=in_order)
            assert derived_rows(piecemeal) == expected
            assert piecemeal.rebuild() == 0


def unlinked_pairs(catalog, world):
    """Each path that the catalog knows apart from its table, with the input that joins the two."""
    known = {row[0].lower() for row in catalog.sql("SELECT name FROM datasets")}
    return {
        path: {"ref": f"s3://lake/{path}", "sameAs": path.replace("p", "t")}
        for path in PATHS
        if path not in world.linked and {path, path.replace("p", "t")} <= known
    }


@pytest.mark.parametrize("seed", [2])
def test_merges_and_undos_amid_events_match_the_model(catalog, seed):
    world, rng = make_world(seed), random.Random(seed)
    inputs = inputs_of(world, seed)
    rng.shuffle(inputs)
    deliver(catalog, inputs[::2], rng)
    pairs = unlinked_pairs(catalog, world)
    assert mutate(catalog, "mergeDatasets", *pairs.values())["changed"] == len(pairs) > 0
    world.merged = set(pairs)
    deliver(catalog, inputs[1::2], rng)
    for path in [None, *pairs]:
        if path:
            mutate(catalog, "unmergeDatasets", pairs[path])
            world.merged.remove(path)
        for hour in range(0, LAST_HOUR + 1, 4):
            compare(catalog.query(GRAPH, at=moment(hour).isoformat()), PlainModel(world), hour)
    assert catalog.rebuild() == 0


@pytest.mark.parametrize("seed", [115])
def test_undone_merges_leave_no_trace_in_any_row(new_database, seed):
    world, rng = make_world(seed, ties_everywhere=True), random.Random(seed)
    inputs = inputs_of(world, seed)
    rng.shuffle(inputs)
    with Catalog(new_database()) as never_merged:
        never_merged.submit(*(item for items in inputs for item in items))
        expected = everything(never_merged)
    with Catalog(new_database()) as catalog:
        deliver(catalog, inputs[::2], rng)
        urns = sorted(
            each["urn"] for each in catalog.query("{ datasets { nodes { urn } } }")["datasets"]["nodes"]
        )
        pairs = [dict(zip(("ref", "sameAs"), rng.sample(urns, 2), strict=True)) for _ in range(3)]
        prefixes = [
            {"prefix": "s3://lake:p*", "sameAs": "default:t*"},
            {"prefix": "default:t*", "sameAs": "postgres://db:5432:shop.public.t*"},
        ]
        assert mutate(catalog, "mergeDatasets", *pairs)["changed"]
        assert mutate(catalog, "mergePrefixes", *prefixes)["changed"] == 2
        deliver(catalog, inputs[1::2], rng)
        assert everything(catalog)["datasets"] != expected["datasets"]
        assert catalog.rebuild() == 0
        for prefix in rng.sample(prefixes, 2):
            mutate(catalog, "unmergePrefixes", prefix)
        standing = catalog.query("{ merges { nodes { ref: name sameAs } } }")["merges"]["nodes"]
        mutate(catalog, "unmergeDatasets", *standing)
        # Tracing one of two tied versions of a file can leave a name that no dataset has.
        assert differences(everything(catalog), expected).keys() <= {"dataset_names"}
        assert catalog.rebuild() == 0
