"""Who may add an edge, and who may end it."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tests.fold.inputs import column_edges, dataset, day, derived_rows, dropped, edges, event, read

STREAMING = {"jobType": {"processingType": "STREAMING", "integration": "FLINK"}}
CLAIMS = "upstreamEdges { nodes { validFrom claims { evidence origin lastSeen lastRun { runId } } } }"


def test_a_completed_run_replaces_and_history_remains(catalog):
    catalog.submit(event(day(1), ["a"], ["t"]), event(day(3), ["b"], ["t"]), event(day(5), ["a"], ["t"]))
    assert [edges(catalog, day(number)) for number in (2, 3, 4, 5)] == [{"a>t"}, {"b>t"}, {"b>t"}, {"a>t"}]


@pytest.mark.parametrize("kind", ["FAIL", "ABORT", "START", "RUNNING", "OTHER"])
def test_other_runs_only_add(catalog, kind):
    catalog.submit(event(day(1), ["a"], ["t"]), event(day(2), ["b"], ["t"], kind=kind))
    assert edges(catalog) == {"a>t", "b>t"}


def test_a_run_without_inputs_ends_nothing(catalog):
    catalog.submit(event(day(1), ["a"], ["t"]), event(day(2), [], ["t"]))
    assert edges(catalog) == {"a>t"}


def test_a_run_replaces_only_its_own_claims_into_the_targets_it_names(catalog):
    catalog.submit(event(day(1), ["a"], ["t", "u"]), event(day(1), ["a"], ["t"], job="other"))
    catalog.submit(event(day(2), ["b"], ["t"]))
    assert edges(catalog) == {"a>t", "a>u", "b>t"}
    catalog.submit(event(day(3), ["b"], ["t"], job="other"))
    assert edges(catalog) == {"a>u", "b>t"}


def test_a_streaming_job_replaces_when_its_newer_run_starts(catalog):
    catalog.submit(
        event(day(1), ["a"], ["t"], run="blue", kind="START", **STREAMING),
        event(day(2), ["b"], ["t"], run="green", kind="START", **STREAMING),
        event(day(3), ["a"], ["t"], run="blue", kind="COMPLETE", **STREAMING),
    )
    assert edges(catalog) == {"b>t"}


def test_child_runs_of_one_parent_add_up_without_a_break(catalog):
    for number in (1, 2):
        for hour, source in enumerate("ab"):
            catalog.submit(event(day(number, hour), [source], ["t"], parent=f"day-{number}"))
    assert edges(catalog) == edges(catalog, day(2)) == {"a>t", "b>t"}
    catalog.submit(event(day(3), ["a"], ["t"], parent="day-3"))
    assert edges(catalog) == {"a>t"}


def test_column_lineage_narrows_only_the_inputs_that_it_names(catalog):
    outputs = [dataset("x", flows={"id": "a.id"}), dataset("y", flows={"id": "b.id"})]
    catalog.submit(event(day(1), ["a", "b", "c"], outputs))
    assert edges(catalog) == {"a>x", "b>y", "c>x", "c>y"}
    assert read(catalog, "x", "lineageStatus trust { transparency }") == {
        "lineageStatus": "PARTIAL",
        "trust": {"transparency": 0.5},
    }


def test_a_run_without_column_lineage_keeps_that_of_the_sources_it_still_reads(catalog):
    catalog.submit(event(day(1), ["a", "b"], [dataset("t", flows={"x": "a.x", "y": "b.y"})]))
    catalog.submit(event(day(2), ["a"], ["t"]))
    assert column_edges(catalog) == {"a.x>t.x"}


def test_a_drop_keeps_the_node_and_its_consumers_edges(catalog):
    catalog.submit(
        event(day(1), ["a"], [dataset("t", columns=["id"])]),
        event(day(1), ["t"], ["report"], job="report"),
        event(day(2), ["ignored"], [dropped("t")]),
        event(day(3), ["t"], ["report"], job="report"),
    )
    assert edges(catalog) == {"t>report"}
    assert read(catalog, "t", "status columns { totalCount }") == {
        "status": "DROPPED",
        "columns": {"totalCount": 1},
    }
    assert read(catalog, "t", "status", day(1, 12)) == {"status": "ACTIVE"}
    catalog.submit(event(day(4), ["a"], ["t"]))
    assert read(catalog, "t", "status") == {"status": "ACTIVE"}


def test_a_failed_drop_drops_nothing(catalog):
    catalog.submit(event(day(1), ["a"], ["t"]), event(day(2), [], [dropped("t")], kind="FAIL"))
    assert read(catalog, "t", "status") == {"status": "ACTIVE"}
    assert edges(catalog) == {"a>t"}


def test_a_cleanup_job_does_not_cut_the_chain_through_a_working_table(catalog):
    catalog.submit(
        event(day(1), ["a"], ["work"], job="first"),
        event(day(2), ["work"], ["t"], job="second"),
        event(day(3), [], [dropped("work")], job="cleanup"),
    )
    assert read(catalog, "t", "upstream { nodes { name status } }")["upstream"]["nodes"] == [
        {"name": "work", "status": "DROPPED"},
        {"name": "a", "status": "ACTIVE"},
    ]


def test_a_repeat_is_not_folded_and_moves_only_last_seen(catalog, monkeypatch):
    def run(number):
        output = dataset("t", columns=["id"], flows={"id": "a.id"})
        details = {
            "run": f"r{number}",
            "parent": f"p{number}",
            "sql": {"query": "INSERT INTO t (id) SELECT id FROM a"},
        }
        catalog.submit(event(day(number), [dataset("a", columns=["id"])], ["t"], kind="START", **details))
        catalog.submit(event(day(number, 1), ["a"], [output], **details))

    run(1)
    run(2)
    before = derived_rows(catalog)
    with monkeypatch.context() as patch:
        patch.delattr("catalog.ingest.datasets.fold_lineage")
        patch.delattr("catalog.ingest.refold.fold_job")
        run(3)
    after = derived_rows(catalog)
    assert {table for table in before if before[table] != after[table]} == {"runs", "run_datasets"}
    (edge,) = read(catalog, "t", CLAIMS)["upstreamEdges"]["nodes"]
    assert edge["validFrom"] == day(1).isoformat()
    assert [(claim["lastSeen"], claim["lastRun"]["runId"]) for claim in edge["claims"]] == [
        (day(3, 1).isoformat(), "r3")
    ] * 2
    assert catalog.rebuild() == 0


def test_failures_count_against_outputs_that_only_successes_name(catalog):
    today = datetime.now(UTC)
    catalog.submit(
        event(today - timedelta(days=40), [], [], kind="FAIL"),
        event(today - timedelta(days=2), ["a"], [dataset("t", flows={"id": "a.id"})]),
        event(today - timedelta(days=1), [], [], kind="FAIL"),
    )
    trust = read(catalog, "t", "trust { score anomalyRate observations }")["trust"]
    assert trust == {"score": 0.85, "anomalyRate": 0.5, "observations": 2}
    low = catalog.query("{ datasets(filter: {minTrust: 0.8, maxTrust: 0.9}) { nodes { name } } }")
    assert low["datasets"]["nodes"] == [{"name": "t"}]


def test_explicit_lineage_adds_up_over_a_run(catalog):
    def feeds(source, target):
        entry = dataset(target) | {"type": "DATASET", "inputs": [dataset(source) | {"type": "DATASET"}]}
        return {"entries": [entry]}

    catalog.submit(
        event(day(1), ["a", "b"], ["c", "d"], run="r", kind="START", lineage=feeds("a", "c")),
        event(day(2), ["a", "b"], ["c", "d"], run="r", lineage=feeds("b", "d")),
    )
    assert edges(catalog) == {"a>c", "b>d"}


def test_a_complete_after_a_fail_is_a_failure_unless_the_run_started_again(catalog):
    def send(hour, kind):
        catalog.submit(event(day(2, hour), ["b"], ["t"], run="r", kind=kind))
        return catalog.query('{ run(runId: "r") { state } }')["run"]["state"], edges(catalog)

    catalog.submit(event(day(1), ["a"], ["t"]))
    send(1, "START")
    assert send(2, "FAIL") == send(3, "COMPLETE") == ("FAILED", {"a>t", "b>t"})
    send(4, "FAIL")
    assert send(5, "START") == ("RUNNING", {"a>t", "b>t"})
    assert send(6, "COMPLETE") == ("COMPLETED", {"b>t"})


def test_a_stream_that_fails_before_it_runs_ends_nothing(catalog):
    catalog.submit(event(day(1), ["a"], ["t"], kind="START", **STREAMING))
    catalog.submit(event(day(2), ["b"], ["t"], run="new", kind="START", **STREAMING))
    catalog.submit(event(day(2, 1), run="new", kind="FAIL"))
    assert edges(catalog) == {"a>t", "b>t"}


def test_a_stream_brings_a_dropped_dataset_back(catalog):
    catalog.submit(
        event(day(1), [], [dropped("t")]), event(day(2), ["a"], ["t"], kind="RUNNING", **STREAMING)
    )
    assert read(catalog, "t", "status") == {"status": "ACTIVE"}


@pytest.mark.parametrize("later", [{}, {"sql": {"query": "CALL refresh()"}}])
def test_what_a_jobs_sql_showed_ends_when_its_runs_move_on(catalog, later):
    catalog.submit(event(day(1), ["a"], ["t"], sql={"query": "INSERT INTO t (x) SELECT x FROM a"}))
    catalog.submit(event(day(2), ["b"], ["t"], kind="FAIL", **later))
    assert column_edges(catalog) == {"a.x>t.x"}
    catalog.submit(event(day(3), ["b"], ["t"], **later))
    assert (edges(catalog), column_edges(catalog)) == ({"b>t"}, set())
    assert catalog.rebuild() == 0


def test_a_run_without_sql_keeps_the_columns_of_a_source_it_still_reads(catalog):
    catalog.submit(event(day(1), ["a"], ["t"], sql={"query": "INSERT INTO t (x) SELECT x FROM a"}))
    catalog.submit(event(day(2), ["a"], ["t"]))
    assert column_edges(catalog) == {"a.x>t.x"}


def test_a_drop_in_a_runs_sql_drops_its_output(catalog):
    catalog.submit(event(day(1), [], ["t"], sql={"query": "DROP TABLE t"}))
    assert read(catalog, "t", "status") == {"status": "DROPPED"}


def test_lineage_that_may_lack_a_source_is_a_gap(catalog):
    record = event(day(1), ["a"], ["t"])
    (reported,) = record.events
    report = replace(reported.report, problems=("one statement was not read",))
    catalog.submit(
        replace(record, events=(replace(reported, report=report),)), event(day(1), ["t"], ["u"], job="u")
    )
    assert {"name": "t"} in read(catalog, "u", "upstream { gaps { name } }")["upstream"]["gaps"]
