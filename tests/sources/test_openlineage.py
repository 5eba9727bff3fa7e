"""The reader's handling of whole events: what is required, runs, jobs and dataset events."""

import copy
import json
import random
from datetime import UTC, datetime

import msgspec
import pytest

from catalog.model.names import DatasetName, JobName, RunName
from catalog.model.records import DatasetUse, Item, Notice, Record, Rejection, RunState
from catalog.model.statements import (
    Authority,
    Entry,
    Evidence,
    Existence,
    Field,
    Lineage,
    Presence,
    Schema,
    Speaker,
    Topic,
)
from catalog.sources.openlineage import looks_like_event, read_event
from tests.openlineage_events import (
    DB,
    RUN_ID,
    column_lineage,
    dataset,
    dataset_event,
    field_of,
    landed,
    run_event,
    sample_events,
    schema,
    statements,
)
from tests.shared import needs_shared

LOAD = JobName("etl", "load")
A, B = DatasetName(DB, "a"), DatasetName(DB, "b")


def reference(job, run_id="r1"):
    return {"job": {"namespace": "etl", "name": job}, "run": {"runId": run_id}}


def test_only_the_time_the_names_and_the_run_id_are_required():
    event = {"eventTime": "2026-01-10T11:00:00.123456789+10:00", "run": {"runId": "7"}}
    record = landed({**event, "job": {"namespace": "etl", "name": "load"}})
    [job_event] = record.events
    assert (job_event.job, job_event.origin) == (LOAD, "etl")
    assert job_event.at == datetime(2026, 1, 10, 1, 0, 0, 123456, UTC)
    assert (job_event.run.run_id, job_event.run.state) == ("7", RunState.UNKNOWN)
    assert record.said == ()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"eventTime": None}, "eventTime is missing"),
        ({"eventTime": 20260110}, "eventTime must be text"),
        ({"eventTime": "noon"}, "eventTime: 'noon' is not an ISO 8601 time"),
        ({"eventTime": "2999-01-01T00:00:00Z"}, "eventTime: 2999-01-01T00:00:00+00:00 is more than a day"),
        ({"job": None}, "job is missing"),
        ({"job": "load"}, "job must be an object"),
        ({"job": {"name": "load"}}, "job.namespace is missing"),
        ({"job": {"namespace": "etl", "name": " "}}, "job.name is empty"),
        ({"run": {}}, "run.runId is missing"),
        ({"inputs": {}}, "inputs must be an array"),
        ({"inputs": [dataset("a"), None]}, "inputs[1] must be an object"),
        ({"outputs": [{"namespace": DB}]}, "outputs[0].name is missing"),
        (
            {"inputs": [dataset("a")] * 501, "outputs": [dataset("b")] * 500},
            "inputs and outputs make more than",
        ),
    ],
)
def test_a_bad_required_field_is_named(change, reason):
    [rejection] = read_event({"password": "hunter2", **run_event(), **change}, "here")
    assert rejection.reason.startswith(reason)
    assert rejection.raw.startswith('{"password":"***"')


@pytest.mark.parametrize(
    ("kind", "state", "starts"),
    [
        ("START", RunState.RUNNING, True),
        ("RUNNING", RunState.RUNNING, False),
        ("complete", RunState.COMPLETED, False),
        ("FAIL", RunState.FAILED, False),
        ("ABORT", RunState.ABORTED, False),
        ("OTHER", RunState.UNKNOWN, False),
    ],
)
def test_event_types(kind, state, starts):
    run = landed(run_event(kind=kind)).events[0].run
    assert (run.state, run.starts) == (state, starts)


def test_an_unknown_event_type_is_pointed_out():
    record, notice = read_event(run_event(kind="DONE"), "here")
    assert record.events[0].run.state is RunState.UNKNOWN
    assert notice.message.startswith("eventType must be one of START")


def test_a_job_event_has_no_run_whatever_its_type():
    event = run_event(["a"], ["b"]) | {"run": None}
    [job_event] = landed(event, origin="ops").events
    assert (job_event.run, job_event.origin) == (None, "ops")


def test_two_runs_of_a_job_make_the_same_report_and_statements():
    def event(number, order):
        fields = [field_of("a", "x"), field_of("c", "x")][::order]
        output = dataset("b", version={"datasetVersion": number}, columnLineage=column_lineage(x=fields))
        output["outputFacets"] = {"outputStatistics": {"rowCount": number, "size": "20"}}
        facets = {"parent": reference("dag", f"r{number}")}
        return landed(run_event(["a", "c"][::order], [output], run=str(number), run_facets=facets))

    first, second = event(1, 1), event(2, -1)
    assert (first.events[0].report, first.said) == (second.events[0].report, second.said)
    assert second.events[0].run.uses == (DatasetUse(B, True, "2", 2, 20),)


@pytest.mark.parametrize("spelling", ["parent", "parentRun"])
def test_parents(spelling):
    record = landed(run_event(run_facets={spelling: reference("dag", RUN_ID.upper())}))
    assert record.events[0].run.parent == RunName(JobName("etl", "dag"), RUN_ID)
    assert statements(record, LOAD)[0].entries == (Entry(Topic.PARENT, value="urn:job:etl:dag"),)


def test_nothing_is_its_own_parent():
    record = landed(run_event(run_facets={"parent": reference("load", RUN_ID)}))
    assert (record.events[0].run.parent, record.said) == (None, ())


def test_a_root_is_only_a_guess_at_the_parents_parent():
    record = landed(run_event(run_facets={"parent": reference("task") | {"root": reference("dag")}}))
    [said] = [said for said in record.said if said.subject == JobName("etl", "task")]
    assert said.statement.entries == (Entry(Topic.PARENT, value="urn:job:etl:dag"),)
    assert said.speaker == Speaker("etl", LOAD, authority=Authority.INFERRED)


def test_job_dependencies_go_both_ways():
    facet = {"upstream": [reference("before"), reference("load")], "downstream": [reference("after")]}
    record = landed(run_event(run_facets={"jobDependencies": facet}))
    assert [
        (s.subject.name, s.speaker.job, s.statement.entries, s.statement.covers) for s in record.said
    ] == [
        ("load", LOAD, (Entry(Topic.DEPENDS_ON, "urn:job:etl:before"),), (Topic.DEPENDS_ON,)),
        ("after", LOAD, (Entry(Topic.DEPENDS_ON, "urn:job:etl:load"),), ()),
    ]


def test_errors_and_triggers():
    facets = {
        "errorMessage": {"message": "cannot reach postgres://app:hunter2@db"},
        "extractionError": {"failedTasks": 1, "errors": [{"errorMessage": "bad token"}]},
        "airflow": {"dagRun": {"run_type": "manual", "triggering_user_name": "finance"}},
        "unknown": {"kept": [1]},
    }
    [event] = landed(run_event(kind="FAIL", run_facets=facets)).events
    assert (event.run.error, event.run.triggered_by) == ("cannot reach postgres://app:***@db", "finance")
    assert event.run.facets["unknown"] == {"kept": [1]}
    assert event.report.problems == ("the producer could not extract all lineage: bad token",)


def test_a_login_in_a_job_namespace_is_no_part_of_the_name():
    job = {"namespace": "http://app:hunter2@airflow:8080", "name": "load"}
    record = landed(run_event(run_facets={"parent": {"job": job, "run": {"runId": "p"}}}) | {"job": job})
    [event] = record.events
    assert event.job.namespace == event.origin == event.run.parent.job.namespace == "http://airflow:8080"
    assert b"hunter2" not in msgspec.json.encode(record)


@pytest.mark.parametrize(("processing", "streams"), [("STREAMING", True), ("SERVICE", True), ("NONE", False)])
def test_a_streaming_job_says_its_schema_at_once(processing, streams):
    facets = {"jobType": {"processingType": processing}}
    record = landed(run_event([], [dataset("b", schema=schema("x"))], kind="RUNNING", job_facets=facets))
    assert record.events[0].report.streaming is streams
    assert statements(record, B) == [Schema((Field("x", "text"),), complete=True)] * streams


def test_a_dataset_event_declares_schema_and_lineage():
    event = dataset_event("b", schema=schema("x"), columnLineage=column_lineage(x=[field_of("a", "y")]))
    event["dataset"]["namespace"] = "postgresql://app:hunter2@DB"
    presence, columns, lineage = landed(event).said
    assert (presence.statement, presence.speaker) == (Presence(Existence.EXISTS), Speaker(DB))
    assert columns.statement.complete
    assert lineage.statement.flows[0].source == A
    assert (lineage.speaker.evidence, lineage.replaces) == (Evidence.DECLARED, True)


def test_damaged_declared_lineage_replaces_nothing():
    facet = column_lineage(x=[field_of("a", "y"), {"name": "c"}])
    record, _ = read_event(dataset_event("b", columnLineage=facet), "here")
    assert record.said[-1].statement.problems
    assert not record.said[-1].replaces


def test_a_dataset_event_drops_and_renames():
    dropped = landed(dataset_event("a", lifecycleStateChange={"lifecycleStateChange": "DROP"}))
    assert statements(dropped, A) == [Presence(Existence.DROPPED)]
    rename = {"lifecycleStateChange": "RENAME", "previousIdentifier": {"namespace": DB, "name": "a"}}
    renamed = landed(dataset_event("b", lifecycleStateChange=rename))
    assert statements(renamed, A) == [Presence(Existence.DROPPED)]
    assert statements(renamed, B) == [Presence(Existence.EXISTS), Lineage((A,), operation="RENAME")]


def test_notices_are_bounded():
    _, *notices = read_event(run_event([], [dataset("b", schema={"fields": [1] * 100})]), "here")
    assert [notice.message for notice in notices[20:]] == ["and 80 more problems in this event"]


def test_what_looks_like_an_event():
    assert looks_like_event({"run": {}, "job": {}})
    assert not looks_like_event({"run_id": "1", "job": "load"})
    assert not looks_like_event([run_event()])


@needs_shared
def test_every_sample_lands_with_no_complaint_but_stray_column_lineage():
    events = sample_events()
    items = [item for event in events for item in read_event(event, "here")]
    assert all(map(looks_like_event, events))
    assert sum(isinstance(item, Record) for item in items) == len(events) == 103
    assert sorted(
        item.message.split(" names ")[1].split()[0] for item in items if isinstance(item, Notice)
    ) == [
        "/demo-warehouse/documentstage",
        "/output/field1.parquet",
        "/output/field2.parquet",
        "public.menu_item_id",
    ]


@needs_shared
def test_any_value_in_any_place_gives_a_record_or_a_rejection():
    wrong = [None, True, -1, 1.5, 10**30, "", "\0", "x", [], [None], [[]], {}, {"_deleted": True}, {"": {}}]
    chance, events = random.Random(1), sample_events()
    for _ in range(1500):
        event = copy.deepcopy(chance.choice(events))
        parent, key = event, chance.choice(list(event))
        while isinstance(child := parent[key], dict | list) and child and chance.random() < 0.9:
            parent, key = child, chance.choice(list(child) if isinstance(child, dict) else range(len(child)))
        parent[key] = chance.choice(wrong)
        items = read_event(event, "here")
        assert isinstance(items[0], Record | Rejection), json.dumps(event)
        # Decoding checks the type of every field.
        assert msgspec.json.decode(msgspec.json.encode(items), type=list[Item]) == items
