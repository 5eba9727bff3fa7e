import random
from datetime import timedelta

import pytest

from catalog.ingest import old_runs, retention
from catalog.model.times import now
from catalog.sources.openlineage import read_event
from tests.cli.running import Command
from tests.conftest import Catalog
from tests.fold.inputs import derived_rows
from tests.identity.stored import dataset_names, differences
from tests.openlineage_events import DB, column_lineage, dataset, dataset_event, field_of, run_event, schema
from tests.operations.histories import at, history, latecomers, run

HOURS = 24


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(old_runs, "LATEST_KEPT", 3)
    monkeypatch.setattr(old_runs, "STEPS_KEPT", 1)
    monkeypatch.setattr(old_runs, "RUNS_AT_ONCE", 7)


def send(catalog, groups):
    items = [item for events in groups for event in events for item in read_event(event, "event")]
    assert not catalog.submit(*items).rejections


def prune(catalog):
    state, before = catalog.app.state, now() - timedelta(days=30)
    return catalog.call(retention.prune, state.database, state.pipeline, None, before, "admin").runs


def graph(catalog):
    """Every row that an answer about any time comes from."""
    rows = derived_rows(catalog)
    for table in ("anomalies", "holdings"):
        rows[table] = sorted(row[0] for row in catalog.sql(f"SELECT t::text FROM {table} t"))
    return {table: found for table, found in rows.items() if table not in ("runs", "run_datasets")}


def count(catalog, table):
    return catalog.sql(f"SELECT count(*) FROM {table}")[0][0]


def hourly(hours, job="load", source="orders", target="sales", minute=0.0, **options):
    def output(hour):
        described = dataset(target, schema=schema("id"), version={"datasetVersion": f"v{hour}"})
        return described | {"outputFacets": {"outputStatistics": {"rowCount": 100}}}

    return [
        run(job, f"r{hour}", hour + minute, hour + minute + 0.1, [source], [output(hour)], **options)
        for hour in hours
    ]


def run_ids(catalog, job="load"):
    found = catalog.query("query ($j: String!) { job(ref: $j) { runs { nodes { runId } } } }", j=job)
    return sorted(int(each["runId"][1:]) for each in found["job"]["runs"]["nodes"])


def compare_with_a_whole_catalog(new_database, seed):
    runs, rng = history(seed, HOURS), random.Random(seed)
    with Catalog(new_database()) as whole, Catalog(new_database()) as pruned:

        def both_take(groups):
            send(whole, groups)
            send(pruned, groups)
            assert not differences(graph(pruned), graph(whole))

        both_take(runs)
        assert prune(pruned) > 10
        assert not differences(graph(pruned), graph(whole))
        assert (prune(pruned), pruned.rebuild()) == (0, 0)
        both_take([[rng.choice(events)] for events in rng.sample(runs, 8)])
        for late in latecomers(seed, HOURS):
            both_take([late])
        prune(pruned)
        assert pruned.rebuild() == 0
        both_take(history(seed + 1, HOURS + 2)[-2:])


@pytest.mark.parametrize("seed", [0])
def test_a_pruned_catalog_keeps_the_graph_of_a_whole_one(new_database, seed):
    compare_with_a_whole_catalog(new_database, seed)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 13))
def test_so_it_does_for_many_histories(new_database, seed):
    compare_with_a_whole_catalog(new_database, seed)


def test_the_command_keeps_changes_failures_and_the_latest(catalog, database_url):
    command = Command(CATALOG_DATABASE_URL=database_url)
    code = {"sql": {"query": "INSERT INTO sales SELECT id FROM orders"}}
    send(catalog, hourly([*range(8), *range(9, 14)], facets=code) + hourly([8], kind="FAIL", facets=code))
    send(catalog, hourly(range(14, 24), source="refunds"))
    catalog.query('mutation { putTags(input: [{name: "core"}]) { changed } }')
    audited, sightings = catalog.sql("SELECT * FROM audit_log ORDER BY id"), count(catalog, "sightings")

    assert "Would delete 0 runs" in command("prune", "--runs-older-than", "9000d", "--dry-run").stdout
    assert "Would delete 13 runs" in command("prune", "--runs-older-than", "30d", "--dry-run").stdout
    assert len(run_ids(catalog)) == 24
    assert "Deleted 13 runs" in command("prune", "--runs-older-than", "30d").stdout
    assert run_ids(catalog) == [0, 1, 7, 8, 9, 13, 14, 15, 21, 22, 23]
    assert (count(catalog, "events"), count(catalog, "traces")) == (22, 6)
    assert count(catalog, "sightings") < 0.55 * sightings
    *earlier, entry = catalog.sql("SELECT * FROM audit_log ORDER BY id")
    assert (earlier, entry["action"], entry["field"]) == (audited, "prune", "runs")
    counts = catalog.query('{ job(ref: "load") { prunedRunCount } dataset(ref: "sales") { prunedRunCount } }')
    assert counts == {"job": {"prunedRunCount": 13}, "dataset": {"prunedRunCount": 13}}


def test_what_is_kept_does_not_grow_with_the_runs(catalog):
    owned = {"ownership": {"owners": [{"name": "red"}]}, "sql": {"query": "SELECT id FROM orders"}}
    sizes = []
    for hours in (range(15), range(15, 40)):
        send(catalog, [each for hour in hours for each in hourly([hour], parent=f"r{hour}", facets=owned)])
        prune(catalog)
        sizes.append(
            [count(catalog, table) for table in ("runs", "run_datasets", "sightings", "traces", "events")]
        )
    assert sizes[0] == sizes[1]
    assert run_ids(catalog, "dag") == [0, 1, 37, 38, 39]


def test_a_job_keeps_its_few_completed_runs_though_it_is_now_known_only_as_a_parent(catalog, monkeypatch):
    monkeypatch.setattr(old_runs, "LATEST_KEPT", 5)
    send(catalog, [run("dag", f"r{hour}", hour, hour + 0.1, [], []) for hour in range(4)])
    send(catalog, [each for hour in range(4, 12) for each in hourly([hour], parent=f"r{hour}")])
    assert prune(catalog)
    assert run_ids(catalog, "dag")[:4] == [0, 1, 2, 3]


PROVENANCE = """query ($ref: String!, $at: DateTime, $version: String, $run: String) {
  provenance(ref: $ref, asOf: $at, version: $version, runId: $run, depth: 1) {
    version { label } caveats { kind }
    steps { inputs { basis version { label } caveats { kind } } } } }"""
OBSERVED = """query ($at: DateTime) { dataset(ref: "sales", asOf: $at) {
  trust { score observations } health { state } } }"""


def test_answers_hold_or_say_that_runs_were_pruned(catalog):
    def provenance(ref, **asked):
        return catalog.query(PROVENANCE, ref=ref, **asked)["provenance"]

    def unchanged():
        causes = catalog.query(
            'query ($at: DateTime) { rootCause(ref: "sales", asOf: $at) { causes { kind } } }', at=at(18.5)
        )
        return provenance("report"), catalog.query(OBSERVED, at=at(18.5)), causes

    send(catalog, hourly(range(24)) + hourly([5], "monthly", "sales", "report", 0.5))
    send(catalog, hourly([-1, 9, 13], "weekly", "sales", "digest", 0.5))
    send(catalog, [run("weekly", "r30", 30, 31, ["sales"], ["digest"])])
    send(catalog, hourly(range(31, 36), "weekly", "sales", "digest", 0.5))
    before = unchanged()
    assert before[0]["steps"][0]["inputs"][0]["version"] == {"label": "v5"}
    assert prune(catalog)
    assert unchanged() == before

    says_so = {"version": None, "caveats": [{"kind": "PRUNED"}], "steps": []}
    assert provenance("sales", version="v16") == provenance("sales", run="r16") == says_so
    assert provenance("sales", at=at(16.5)) == says_so
    assert provenance("sales", version="v99")["caveats"] == [{"kind": "NO_SUCH_VERSION"}]
    [read] = provenance("digest", version="v13")["steps"][0]["inputs"]
    assert read == {"basis": "UNKNOWN", "version": None, "caveats": [{"kind": "PRUNED"}]}

    send(catalog, [hourly([16])[0][:1]])
    assert provenance("sales", at=at(16.5))["version"] == {"label": "v16"}


def test_a_batch_stays_if_the_fold_needs_it(catalog, monkeypatch):
    send(catalog, hourly(range(3)) + hourly([3], source="refunds") + hourly(range(4, 22)))
    before = graph(catalog)
    monkeypatch.setattr(old_runs, "_changed_nothing", lambda *_: True)
    assert prune(catalog)
    assert 3 in run_ids(catalog)
    assert (graph(catalog), catalog.rebuild()) == (before, 0)


@pytest.mark.parametrize(("source", "sizes"), [("orders", [6, 7, 7, 7, 1]), ("refunds", [6, 14, 8])])
def test_batches_grow_only_where_each_folds_the_whole_history(catalog, monkeypatch, source, sizes):
    batches, delete = [], old_runs._delete_unless_needed

    def counting(connection, job_id, repeats):
        batches.append(len(repeats))
        return delete(connection, job_id, repeats)

    monkeypatch.setattr(old_runs, "_delete_unless_needed", counting)
    send(catalog, hourly(range(32)) + hourly([32], source=source))
    prune(catalog)
    assert batches == sizes


@pytest.mark.parametrize("is_late", [False, True])
def test_a_run_that_cleared_a_table_still_ends_the_stay_of_personal_data(catalog, is_late):
    def copying(hour, column):
        output = dataset("sales", columnLineage=column_lineage(id=[field_of("people", column)]))
        return [run_event(["people"], [output], job="copy", run=f"r{hour}", at=at(hour))]

    def tags(hour):
        asked = 'query ($at: DateTime) { column(ref: "sales.id", asOf: $at) { tags { name } } }'
        return catalog.query(asked, at=at(hour))["column"]["tags"]

    emptied = dataset(
        "sales",
        schema=schema("id"),
        columnLineage=column_lineage(id=[field_of("orders", "id")]),
        lifecycleStateChange={"lifecycleStateChange": "OVERWRITE"},
    )
    send(catalog, [run("load", f"r{hour}", hour, hour + 0.1, ["orders"], [emptied]) for hour in range(20)])
    copies = [copying(-1, "note"), copying(8.5, "id")]
    send(catalog, copies[:1] if is_late else copies)
    assert prune(catalog)
    send(catalog, copies)
    tagged = {"tags": [{"key": "pii", "value": "true", "field": "note"}]}
    send(catalog, [[dataset_event("people", at(-2), schema=schema("id", "note"), tags=tagged)]])
    assert (tags(8.8), tags(9.5)) == ([{"name": "pii"}], [])


def test_a_purge_is_not_undone_by_the_notes_and_takes_them(catalog):
    code = {"sql": {"query": "INSERT INTO sales SELECT id FROM orders"}}
    send(catalog, hourly(range(12), facets=code))
    assert prune(catalog) == count(catalog, "pruned_runs") == count(catalog, "pruned_writes") > 0
    purge = "mutation ($urn: String!) { purgeDatasets(input: [{urn: $urn}]) { changed } }"
    catalog.query(purge, urn=f"urn:dataset:{DB}:orders")
    send(catalog, [run("load", "late", 5.5, 5.6, ["refunds"], ["sales"])])
    assert (catalog.rebuild(), dataset_names(catalog)) == (0, {"refunds", "sales"})
    catalog.query('mutation { purgeOrigins(input: [{origin: "etl"}]) { changed } }')
    assert count(catalog, "pruned_runs") == count(catalog, "pruned_writes") == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "--runs-older-than for runs"), (("--runs-older-than", "29d"), "at least 30d")],
)
def test_a_wrong_call_is_explained(arguments, message):
    assert message in Command()("prune", *arguments, status=2).stderr
