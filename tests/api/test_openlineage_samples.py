"""What the catalog answers once the public sample events are posted."""

import pytest

from tests.openlineage_events import sample_events
from tests.shared import needs_shared

pytestmark = needs_shared

DATASET = """query($ref: String!, $at: DateTime) { dataset(ref: $ref, asOf: $at) {
  urn kind status aliases properties { key value } columns { nodes { name } }
  checks { nodes { name column passed run { state } } } measurements { nodes { name value } }
  upstreamEdges { nodes { source { name } evidence
    columnEdges { nodes { source { name } target { name } kind subtype evidence } } } } } }"""
JOB = """query($ref: String!) { job(ref: $ref) { owners { name } parent { name }
  runs { nodes { runId state startedAt endedAt durationSeconds rowsWritten triggeredBy
    parent { state } } } } }"""
EVERYTHING = """{ datasets { nodes { urn status aliases columns { nodes { name dataType } } } }
  lineageEdges { nodes { source { urn } target { urn } evidence validFrom } }
  columnEdges(first: 1000) { nodes { source { urn } target { urn } kind subtype evidence validFrom } }
  runs { nodes { runId state startedAt endedAt rowsWritten facets } } }"""


class Samples:
    def __init__(self, catalog):
        self.catalog = catalog

    def post(self, *patterns, reverse=False):
        events = [event for pattern in patterns for event in sample_events(pattern)]
        reply = self.catalog.http.post("/api/v1/lineage/batch", json=events[::-1] if reverse else events)
        assert reply.json()["summary"]["successful"] == len(events) > 0
        self.catalog.submit()
        return reply.json()

    def dataset(self, ref, at=None):
        return self.catalog.query(DATASET, ref=ref, at=at)["dataset"]

    def job(self, ref):
        return self.catalog.query(JOB, ref=ref)["job"]

    def run(self, job):
        [run] = self.job(job)["runs"]["nodes"]
        return run

    def columns(self, ref):
        return [column["name"] for column in self.dataset(ref)["columns"]["nodes"]]

    def sources(self, ref):
        return {
            edge["source"]["name"]: edge["evidence"] for edge in self.dataset(ref)["upstreamEdges"]["nodes"]
        }

    def observed_flows(self, ref):
        return {
            (
                edge["source"]["name"],
                flow["source"]["name"],
                (flow["target"] or {}).get("name"),
                flow["subtype"],
            )
            for edge in self.dataset(ref)["upstreamEdges"]["nodes"]
            for flow in edge["columnEdges"]["nodes"]
            if "OBSERVED" in flow["evidence"]
        }

    def checks(self, ref):
        return {
            (each["name"], each["column"]): each["passed"] for each in self.dataset(ref)["checks"]["nodes"]
        }


@pytest.fixture
def samples(catalog):
    return Samples(catalog)


def test_all_land_and_neither_order_nor_repeats_matter(samples, new_database):
    assert samples.post("**/*.json*")["summary"]["received"] == 103
    graph = samples.catalog.query(EVERYTHING)
    samples.post("**/*.json*", reverse=True)
    assert samples.catalog.query(EVERYTHING) == graph
    assert samples.catalog.rebuild() == 0
    with type(samples.catalog)(new_database()) as other:
        for event in reversed(sample_events()):
            assert other.http.post("/api/v1/lineage", json=event).status_code == 200
        other.submit()
        assert other.query(EVERYTHING) == graph


def test_no_password_reaches_any_table(samples):
    samples.post("debezium/*", "marquez/metadata.json")
    tables = samples.catalog.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
    stored = "".join(
        row[0] for (table,) in tables for row in samples.catalog.sql(f'SELECT t::text FROM "{table}" t')
    )
    assert "database.password=***" in stored
    assert "database.password=postgres" not in stored
    assert "postgres://food_delivery:***@" in stored
    assert ":food_delivery@" not in stored


def test_airflow(samples):
    samples.post("airflow/**/*.json*")
    # Its BigQuery tasks name their datasets on COMPLETE only.
    assert samples.sources("test.upload") == {"copied.csv": ["OBSERVED"], "test.csv": ["OBSERVED"]}
    assert samples.observed_flows("result.csv") == {
        ("mock-project.test.upload_cp", c, c, "IDENTITY") for c in "abcd"
    }
    upload = samples.job("BQ.upload")
    assert (upload["owners"], upload["parent"]) == ([], {"name": "BQ"})
    assert samples.job("mydag.mytask")["owners"] == [{"name": "myuser"}]
    assert samples.run("mydag.mytask")["triggeredBy"] == "manual"
    # The SQL says only `FROM top_delivery_times`.
    assert samples.sources("popular_orders_day_of_week") == {
        "food_delivery.public.top_delivery_times": ["PARSED", "OBSERVED"]
    }


def test_spark_column_lineage(samples):
    samples.post("spark/column-lineage/*")
    assert samples.observed_flows("default.tbl1") == {
        ("default.cll_source1", "a", "ident", "IDENTITY"),
        ("default.cll_source1", "b", "trans", "TRANSFORMATION"),
        ("default.cll_source2", "c", "agg", "AGGREGATION"),
        ("default.cll_source1", "a", None, "JOIN"),
        ("default.cll_source2", "a", None, "JOIN"),
        ("default.cll_source1", "b", None, "GROUP_BY"),
    }
    never_started = samples.run("execute_create_table_command.cll_test_cll_source2")
    assert (never_started["state"], never_started["startedAt"]) == ("COMPLETED", None)


def test_a_whole_spark_application(samples):
    samples.post("spark/dataproc-hive/*")
    t1 = samples.dataset("default.t1")
    assert (t1["urn"], t1["status"]) == (
        "urn:dataset:hive://dataproc-producer-test-m:9083:default.t1",
        "ACTIVE",
    )
    assert len(t1["aliases"]) == 2
    assert samples.dataset("default.t1", "2024-10-17T09:18:16Z")["status"] == "DROPPED"
    # The half of the CTAS that has no inputs completes last, and ends nothing.
    assert "OBSERVED" in samples.sources("default.t2")["default.t1"]
    assert samples.observed_flows("default.t2") == {("default.t1", c, c, "IDENTITY") for c in "ab"}


@pytest.mark.parametrize("reverse", [False, True])
def test_hive_and_spark_meet_at_one_table(samples, reverse):
    samples.post("hive/*", "spark/events_spark.jsonl", reverse=reverse)
    path = "urn:dataset:hdfs://test-hadoop:9820:/user/hive/warehouse/mydatabase.db/source_table"
    assert samples.dataset(path)["urn"] == "urn:dataset:hive://test-hadoop:9083:mydatabase.source_table"
    assert (
        list(samples.sources("target_table"))
        == list(samples.sources("mytable"))
        == ["mydatabase.source_table"]
    )
    # Column lineage first arrives with RUNNING.
    assert {flow[2] for flow in samples.observed_flows("mytable")} == {"dt", "customer_id", "total_spent"}
    assert samples.run("execute_save_into_data_source_command")["rowsWritten"] == 10_000


def test_lone_spark_events(samples):
    warnings = samples.post("spark/single/*")["warnings"]
    assert "/demo-warehouse/documentstage" in warnings[0]["message"]
    assert set(samples.sources("documentraw.document")) == {
        "documentraw.document",
        "/demo-warehouse/documentstage",
    }
    assert [name.lower() for name in samples.sources("spark_redshift_load_test")] == [
        "datahub.metadata_aspect_v2"
    ]
    assert samples.dataset("urn:dataset:s3://my-bucket-test:mydata _output")["urn"].endswith(
        "my_output_glue_table"
    )
    assert samples.dataset("urn:dataset:s3://my-bucket-test:/sample_data/input_data.parquet")["urn"] == (
        "urn:dataset:aws:glue:us-west-2:123456789012:my_glue_database.my_glue_table"
    )
    only_started = samples.run("sample_data_output")
    assert (only_started["state"], only_started["parent"]) == ("RUNNING", {"state": "UNKNOWN"})


def test_streams(samples):
    samples.post("flink/*", "debezium/*")
    assert samples.sources("output_topic") == {"input_topic": ["OBSERVED"]}
    assert samples.dataset("input_topic")["aliases"] == []
    assert samples.dataset("debezium.public.product")["kind"] == "STREAM"
    assert {"before", "before.id", "after.price"} < set(samples.columns("debezium.public.product"))
    assert samples.job("debezium.0")["owners"] == [{"name": "Data Team"}]
    assert samples.run("debezium.0")["state"] == "RUNNING"


def test_dbt(samples):
    samples.post("dbt/*")
    # Its SQL is a bare SELECT.
    assert samples.sources("target_table") == {"demo_schema.source_table": ["PARSED", "OBSERVED"]}
    # FAIL shares its instant with START, drops the output, and has the run id of another job.
    failed = samples.run("dbt_test1.dbt_bigquery_test.test_second_parallel_dbt_model")
    other = samples.run("model.dbt_bigquery_test.test_third_dbt_model")
    assert (failed["state"], failed["durationSeconds"]) == ("FAILED", 0)
    assert (other["state"], other["runId"]) == ("COMPLETED", failed["runId"])
    assert list(samples.sources("test_second_parallel_dbt_model")) == [
        "random-gcp-project.dbt_test1.source_table"
    ]
    assert samples.checks("test_second_dbt_model") == {("not_null", "id"): True, ("unique", "id"): False}
    assert {
        check["run"]["state"] for check in samples.dataset("test_second_dbt_model")["checks"]["nodes"]
    } == {"COMPLETED"}


def test_the_marquez_demo(samples):
    samples.post("marquez/metadata.json", "airflow/events_airflow.jsonl")
    # Datasets are named on START only; the column lineage has a slip, and the SQL names more than the inputs.
    assert samples.sources("public.delivery_7_days")["public.menu_item_id"] == ["OBSERVED"]
    assert samples.sources("public.menus") == {"public.tmp_menus": ["PARSED"]}
    assert samples.checks("public.delivery_7_days")["not_null", "driver_id"] is False
    # Only `dataSource` hints that these are one table, which is not enough to join them.
    twins = [
        samples.dataset("urn:dataset:food_delivery:public.top_delivery_times"),
        samples.dataset("food_delivery.public.top_delivery_times"),
    ]
    assert twins[0]["urn"] != twins[1]["urn"]
    for twin in twins:
        [source] = twin["properties"]
        assert source["key"] == "dataSource"
        assert source["value"].endswith("postgres:5432/food_delivery")


def test_job_events_dataset_events_and_odd_ones(samples):
    samples.post("marquez/event_*")
    assert samples.sources("output-1") == {
        "instance.schema.input-1": ["DECLARED", "OBSERVED"],
        "instance.schema.input-2": ["OBSERVED"],
    }
    assert samples.columns("my-dataset-name") == ["col_a"]
    assert samples.run("myjob.buggy_task🕷")["endedAt"].startswith("2020-12-28T09:52:00.001")
    assert samples.checks("schema.table") == {
        ("row_count_equal_to", None): True,
        ("no_null_values", "id"): True,
    }
    measurements = samples.dataset("schema.table")["measurements"]["nodes"]
    assert {each["name"]: each["value"] for each in measurements} == {
        "row_count": 1000,
        "byte_count": 1048576,
    }
    # It has neither a type nor a time zone.
    assert samples.run("urn:job:my-namespace:myjob")["state"] == "UNKNOWN"
