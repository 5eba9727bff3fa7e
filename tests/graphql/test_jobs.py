from catalog.model.names import DatasetName
from catalog.model.records import DatasetUse
from catalog.model.statements import Aliases, Speaker
from tests.graphql.building import (
    PAGE_INFO,
    all_edges,
    feeds,
    iso,
    job,
    names,
    note,
    run,
    say,
    select,
    table,
)
from tests.openlineage_events import RUN_ID, run_event


def test_jobs_and_datasets_are_linked_by_runs_and_by_claims(catalog):
    catalog.submit(
        run("load", "1", ["a"], ["b"], on=1),
        run("export", "1", ["b"], [], on=1),
        feeds("c", "b", on=2, by=Speaker("repo", job("model"))),
        note(job("model"), on=2, parent=job("dag").urn, depends_on=job("load").urn, code="SELECT 1"),
    )
    assert names(select(catalog, "b", "jobs { nodes { name } }")["jobs"]) == ["export", "load", "model"]
    assert names(select(catalog, "b", "jobs { nodes { name } }", on=1.5)["jobs"]) == ["export", "load"]
    model = select(
        catalog,
        "model",
        """code inputs { nodes { name } } outputs { nodes { name } } dependsOn { nodes { name } }
        parent { name children { nodes { name } } } latestRun { runId }""",
        "job",
    )
    assert [names(model[key]) for key in ("inputs", "outputs", "dependsOn")] == [["b"], ["c"], ["load"]]
    assert (model["parent"]["name"], names(model["parent"]["children"])) == ("dag", ["model"])
    assert (model["code"], model["latestRun"]) == ("SELECT 1", None)
    assert names(catalog.query("{ jobs { nodes { name } } }")["jobs"]) == ["dag", "export", "load", "model"]


def test_runs_now_and_as_of_a_time(catalog):
    written = DatasetUse(table("b"), is_output=True, version="v7", rows=2**40, bytes=9)
    catalog.submit(
        run("load", "1", ["a"], ["b"], on=1, uses=(written,), facets={"k": {"n": 1}}, parent=("dag", "p")),
        run("load", "2", ["a"], ["b"], on=2, state="FAILED", error="disk full"),
        run("load", "3", ["a"], ["b"], on=3, state="RUNNING"),
    )
    fields = """latestRun { runId } runs { totalCount nodes { runId state endedAt durationSeconds error
        rowsWritten facets parent { state job { name } }
        inputs { dataset { name } } outputs { version rows bytes } } }"""
    now = select(catalog, "load", fields, "job")
    assert now["latestRun"] == {"runId": "3"}
    assert names(now["runs"], "state") == ["RUNNING", "FAILED", "COMPLETED"]
    assert now["runs"]["nodes"][1]["error"] == "disk full"
    assert now["runs"]["nodes"][2] == {
        "runId": "1",
        "state": "COMPLETED",
        "endedAt": iso(1.25),
        "durationSeconds": 21600,
        "error": None,
        "rowsWritten": 2**40,
        "facets": {"k": {"n": 1}},
        "parent": {"state": "UNKNOWN", "job": {"name": "dag"}},
        "inputs": [{"dataset": {"name": "a"}}],
        "outputs": [{"version": "v7", "rows": 2**40, "bytes": 9}],
    }
    during = select(catalog, "load", fields, "job", on=1.1)
    assert (during["latestRun"], during["runs"]["totalCount"]) == ({"runId": "1"}, 1)
    [first] = during["runs"]["nodes"]
    assert [first[key] for key in ("state", "endedAt", "rowsWritten")] == ["RUNNING", None, None]
    assert first["outputs"] == [{"version": None, "rows": None, "bytes": None}]
    text = "query($after: String) { runs(first: 1, after: $after) { edges { node { runId } } %s } }"
    text %= PAGE_INFO
    assert [edge["node"]["runId"] for edge in all_edges(catalog, text, "runs")][:2] == ["3", "2"]


def test_a_dataset_lists_each_run_once_under_all_its_names(catalog):
    path = DatasetName("s3://lake", "b")
    catalog.submit(
        say("b", Aliases((path,))),
        run("load", "1", [], [path], on=1),
        run("load", "2", [], ["b", path], on=2),
        run("load", "3", [], ["b"], on=3),
        run("read", "4", ["b"], [], on=4),
    )
    text = """query($after: String) { dataset(ref: "b") { runs(first: 1, after: $after)
        { totalCount edges { node { runId outputs { version } } } %s } } }"""
    edges = all_edges(catalog, text % PAGE_INFO, "dataset", "runs")
    assert [(edge["node"]["runId"], len(edge["node"]["outputs"])) for edge in edges] == [
        ("3", 1),
        ("2", 1),
        ("1", 1),
    ]
    assert select(catalog, "b", "runs { totalCount }", on=2.1)["runs"] == {"totalCount": 2}


def test_raw_and_rejected_events(catalog):
    events = [run_event(kind="START", run_facets={"unknown": {"n": 1}}), run_event(kind="COMPLETE")]
    for event in [*events, run_event(at="yesterday")]:
        catalog.http.post("/api/v1/lineage", json=event)
    text = """query($id: String!, $after: String) { run(runId: $id) { events(first: 1, after: $after)
        { edges { node { body } } %s } } }"""
    assert [
        edge["node"]["body"] for edge in all_edges(catalog, text % PAGE_INFO, "run", "events", id=RUN_ID)
    ] == events
    [rejected] = catalog.query("{ rejectedEvents { nodes { reason body } } }")["rejectedEvents"]["nodes"]
    assert "eventTime" in rejected["reason"]
    assert "yesterday" in rejected["body"]
