"""Facets that describe datasets and jobs, and those about data quality."""

import pytest

from catalog.model.names import DatasetName, JobName
from catalog.model.statements import Aliases, Annotation, Code, Entry, Field, Schema, Speaker, Topic
from catalog.sources.openlineage import read_event
from tests.openlineage_events import DB, dataset, landed, run_event, schema, statements

A = DatasetName(DB, "a")
LOAD = JobName("etl", "load")


def written(event_extras=None, **facets):
    event = run_event([], [dataset("a", **facets)], **event_extras or {})
    return read_event(event, "here")[0].events[0].report.outputs[0]


def said_of_input(**facets):
    return landed(run_event([dataset("a", **facets)])).said


def test_nested_fields_follow_their_parent():
    row = {
        "name": "after",
        "type": "STRUCT",
        "ordinal_position": 1,
        "fields": [{"name": "id", "description": "Key"}],
    }
    output = written(schema={"fields": [{"name": "op", "ordinal_position": 2}, row]})
    assert output.fields == (
        Field("after", "STRUCT"),
        Field("after.id", None, "Key", nested=True),
        Field("op"),
    )
    assert output.fields_complete


def test_a_facet_in_the_wrong_holder_is_read():
    output = dataset("a") | {"outputFacets": {"schema": schema("x")}}
    assert landed(run_event([], [output])).events[0].report.outputs[0].fields == (Field("x", "text"),)


def test_an_empty_field_list_says_nothing():
    assert written(schema={"fields": []}).fields is None
    assert (
        said_of_input(schema={"fields": []}, documentation={"description": ""}, dataSource={"uri": DB}) == ()
    )


@pytest.mark.parametrize(
    ("extras", "facet"),
    [
        ({"producer": "https://example.com/integration/dbt"}, schema("x")),
        ({"job_facets": {"jobType": {"integration": "DBT"}}}, schema("x")),
        ({}, schema("x") | {"_producer": "https://example.com/integration/dbt"}),
        ({}, schema("x", None)),
    ],
)
def test_a_schema_from_dbt_or_with_damage_is_partial(extras, facet):
    output = written(extras, schema=facet)
    assert (output.fields, output.fields_complete) == ((Field("x", "text"),), False)


def test_readers_share_a_scope_but_each_job_lists_its_own_owners():
    said = said_of_input(
        schema=schema("x"),
        documentation={"description": "Orders"},
        datasetType={"datasetType": "view"},
        dataSource={"uri": "postgres://app:hunter2@db/shop"},
        storage={"storageLayer": "iceberg"},
        ownership={"owners": [{"name": "team:sales", "type": "MAINTAINER"}]},
    )
    described = (
        Entry(Topic.DESCRIPTION, value="Orders"),
        Entry(Topic.KIND, value="VIEW"),
        Entry(Topic.PROPERTY, "dataSource", "postgres://app:***@db/shop"),
        Entry(Topic.PROPERTY, "storageLayer", "iceberg"),
    )
    assert [(each.speaker, each.statement) for each in said] == [
        (Speaker("etl"), Annotation(described)),
        (Speaker("etl", LOAD), Annotation((Entry(Topic.OWNER, "team:sales", "MAINTAINER"),), (Topic.OWNER,))),
        (Speaker("etl"), Schema((Field("x", "text"),), complete=False)),
    ]
    assert not any(each.replaces for each in said)


def test_tags():
    values = {"gold": "true", "core": "", "daily": "Daily", "env": "prod", "pii": "false", "old": False}
    tags = [{"key": key, "value": value} for key, value in values.items()]
    [said] = said_of_input(tags={"tags": [*tags, {"key": "pii", "value": "email", "field": "x"}]})
    assert [(entry.key, entry.value, entry.column) for entry in said.statement.entries] == [
        ("core", None, None),
        ("daily", None, None),
        ("env", "prod", None),
        ("gold", None, None),
        ("pii", "email", "x"),
    ]
    assert said.statement.covers == (Topic.TAG,)


@pytest.mark.parametrize(
    ("facet", "topic"),
    [("tags", Topic.TAG), ("ownership", Topic.OWNER), ("documentation", Topic.DESCRIPTION)],
)
def test_a_deleted_facet_ends_its_topic(facet, topic):
    [said] = said_of_input(**{facet: {"_deleted": True, "description": "stale"}})
    assert said.statement == Annotation((), (topic,))


def test_a_masked_or_unreadable_owner_ends_nothing():
    assert said_of_input(ownership={"owners": [{"name": "***"}]}) == ()
    record, notice = read_event(run_event([dataset("a", ownership={"owners": "sales"})]), "here")
    assert record.said == ()
    assert notice.message.startswith("inputs[0].facets.ownership.owners must be an array")


def test_symlinks_are_aliases_unless_local_to_a_flink_job():
    names = ["db.t", "default_catalog.default_database.t", "`default_catalog`.`db`.`t`"]
    facet = {"identifiers": [{"namespace": "hive://h", "name": name} for name in names]}
    aliases = (DatasetName("hive://h", "db.t"),)
    [said] = said_of_input(symlinks=facet)
    assert (said.statement, said.speaker, said.replaces) == (Aliases(aliases), Speaker("etl"), False)
    assert written(symlinks=facet).aliases == aliases


def test_lifecycle():
    def change(state, old="a"):
        previous = {"namespace": DB, "name": old}
        output = written(lifecycleStateChange={"lifecycleStateChange": state, "previousIdentifier": previous})
        return output.dropped, output.renamed_from

    assert written().dropped is None
    assert change("DROP") == (True, None)
    assert change("RENAME", "old") == (False, DatasetName(DB, "old"))
    assert change("RENAME", "A") == change("CREATE", "old") == (False, None)


def test_a_jobs_code():
    facets = {
        "sql": {"query": "SELECT 1", "dialect": "duckdb"},
        "sourceCode": {"sourceCode": "run()"},
        "sourceCodeLocation": {
            "url": "https://git.corp/load.sql",
            "branch": "main",
            "pullRequestNumber": "4",
        },
    }
    record = landed(run_event(job_facets=facets))
    assert (record.events[0].report.sql, record.events[0].report.dialect) == ("SELECT 1", "duckdb")
    code, annotation = statements(record, LOAD)
    assert code == Code("SELECT 1")
    assert annotation.entries == (
        Entry(Topic.PROPERTY, "branch", "main"),
        Entry(Topic.URL, value="https://git.corp/load.sql"),
    )


def test_assertions_count_once_wherever_they_sit_and_stay_distinct():
    assertions = [
        {
            "assertion": "between",
            "column": "x",
            "success": False,
            "severity": "WARN",
            "expected": 0,
            "actual": "3",
        },
        {"assertion": "between", "column": "x", "success": True},
        {"assertion": "custom_sql", "name": "balanced", "success": "true"},
    ]
    facets = {"dataQualityAssertions": {"assertions": assertions}}
    checks = landed(run_event([dataset("a", **facets) | {"inputFacets": facets}])).checks
    assert [(c.name, c.column, c.passed, c.severity, c.detail) for c in checks] == [
        ("between", "x", False, "warn", "expected 0, actual 3"),
        ("between #2", "x", True, None, None),
        ("balanced", None, True, None, None),
    ]
    assert landed(run_event([], [dataset("a", **facets)])).checks == checks


@pytest.mark.parametrize(("inputs", "expected"), [("a", [(A, "totals", False)]), ("ab", []), ("", [])])
def test_a_test_counts_only_where_one_dataset_can_be_meant(inputs, expected):
    tests = [{"name": "totals", "status": "fail"}, {"name": "later", "status": "skip"}]
    checks = landed(run_event(inputs, run_facets={"test": {"tests": tests}})).checks
    assert [(check.dataset, check.name, check.passed) for check in checks] == expected


def test_metrics():
    columns = {"token": {"nullCount": 2, "min": -1.5, "quantiles": {"0.5": 7}}}
    facets = {"dataQualityMetrics": {"rowCount": 10, "columnMetrics": columns}}
    measurements = landed(run_event([dataset("a") | {"inputFacets": facets}])).measurements
    assert [(each.name, each.column, each.value) for each in measurements] == [
        ("row_count", None, 10),
        ("null_count", "token", 2),
        ("min", "token", -1.5),
        ("quantile_0.5", "token", 7),
    ]


@pytest.mark.parametrize("rows", [2**63, 10**400, -1, 1.5, "NaN", "many", True, [1]], ids=range(8))
def test_a_number_that_does_not_fit_is_left_out(rows):
    output = dataset("a") | {"outputFacets": {"outputStatistics": {"rowCount": rows, "size": 2**63 - 1}}}
    record, notice = read_event(run_event([], [output]), "here")
    [use] = record.events[0].run.uses
    assert (use.rows, use.bytes) == (None, 2**63 - 1)
    assert notice.message.startswith("outputs[0].outputFacets.outputStatistics.rowCount must be")


def test_a_repeated_facet_is_redacted_and_warned_of_wherever_it_turns_up():
    fields = [{"name": "a", "description": "password=hunter2"}, {"type": "int"}]
    table = {"namespace": "db", "name": "t", "facets": {"schema": {"fields": fields}}}
    for side in ("inputs", "outputs", "inputs"):
        given = {"eventTime": "2025-01-01T00:00:00Z", "job": {"namespace": "n", "name": "j"}, side: [table]}
        record, notice = read_event(given, "event")
        assert notice.message.startswith(f"{side}[0].facets.schema.fields[1].name is missing")
        assert "password=***" in record.raw
        assert "hunter2" not in str(record)
