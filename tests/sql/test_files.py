"""Files as datasets: their credentials, and the nodes that they meet on ingestion."""

import pytest

from catalog.model.names import Place
from catalog.model.secrets import redact_sql
from catalog.sql.standalone import trace_text
from tests.fold.inputs import column_edges, dataset, day, edges, event, read, sql_file

WAREHOUSE = "redshift://dw:5439"


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        (
            "redshift",
            "copy t from 's3://b/x' credentials 'aws_access_key_id=a;aws_secret_access_key=hunter2'",
        ),
        ("redshift", "copy t from 's3://b/x' with credentials as 'token=hunter2'"),
        ("redshift", "unload ('select a from s') to 's3://b/x' session_token 'hunter2'"),
        ("redshift", "unload ('select a from s') to 's3://b/x' master_symmetric_key 'hunter2' encrypted"),
        ("redshift", "copy t from 's3://b/x' access_key_id as 'hunter2' secret_access_key as 'hunter2'"),
        ("snowflake", "copy into t from 's3://b/x' encryption = (master_key = 'hunter2')"),
        (
            "snowflake",
            "copy into 'azure://a.blob.core.windows.net/c' from s credentials=(azure_sas_token='?hunter2')",
        ),
        (
            "databricks",
            "copy into t from 's3://b/x' with (credential (aws_secret_key = 'hunter2')) fileformat = csv",
        ),
        ("spark", "create table t as select a from parquet.`s3a://key:hunter2/x@b/x`"),
        ("duckdb", "create table t as select a from 's3://b/x.csv?s3_secret_access_key=hunter2'"),
        ("duckdb", "create table t as select a from read_csv('https://me:hunter2@example.com/x.csv')"),
        ("duckdb", "copy s to 's3://b/x.parquet' (encryption_config {footer_key_value: 'hunter2'})"),
        (
            "tsql",
            "copy into t from 'https://a.blob.core.windows.net/c/x' with (credential = (secret = 'hunter2'))",
        ),
        ("tsql", "bulk insert t from 'https://a.blob.core.windows.net/c/x.csv?sv=1&sig=hunter2'"),
        (
            "clickhouse",
            "insert into function s3('https://b.s3.amazonaws.com/x', 'k', 'hunter2', 'CSV') select a from s",
        ),
        ("clickhouse", "insert into t (a) select a in (select a from s3('s3://b/x', 'k', 'hunter2')) from s"),
        (
            "clickhouse",
            "insert into t (a) select a in (select a from mysql('h', 'd', 't', 'u', 'hunter2')) from s",
        ),
        (
            "clickhouse",
            "insert into t select * from url('https://example.com/x', headers('Authorization'='hunter2'))",
        ),
    ],
)
def test_credentials_reach_neither_the_result_nor_stored_sql(dialect, sql):
    result = trace_text(sql, dialect).to_dict()
    assert result["tables"]
    assert "hunter2" not in f"{result} {redact_sql(sql)}"
    assert trace_text(redact_sql(sql), dialect).to_dict()["tables"] == result["tables"]


def test_file_names_keep_their_case():
    result = trace_text("create table t as select 1 as x from 's3://b/A.csv', 's3://b/a.csv'", "duckdb")
    assert result.reads == (("s3://b/A.csv",), ("s3://b/a.csv",))


@pytest.mark.parametrize(
    ("written", "namespace", "name"),
    [
        ("s3a://lake/events/dt=2026-01-01/*.csv", "s3://lake", "events"),
        ("/data/events.csv", "file", "/data/events.csv"),
    ],
)
def test_a_load_meets_the_file_that_an_event_wrote(catalog, written, namespace, name):
    catalog.submit(sql_file(f"COPY t (a, b) FROM '{written}' CSV", place=Place(WAREHOUSE)))
    assert read(catalog, "t", "lineageStatus")["lineageStatus"] != "COMPLETE"
    catalog.submit(event(day(1), ["app"], [dataset(name, namespace, columns=["p", "q"])]))
    assert edges(catalog) == {f"app>{name}", f"{name}>t"}
    assert column_edges(catalog) == {f"{name}.p>t.a", f"{name}.q>t.b"}
    assert read(catalog, "t", "lineageProblems")["lineageProblems"] == []


@pytest.mark.parametrize("step", [1, -1])
def test_an_unload_serves_a_load_in_another_file(catalog, step):
    texts = ["COPY INTO @out/x FROM (SELECT a, b FROM s)", "COPY INTO t (c, d) FROM @db.public.OUT/x/"]
    for number, text in enumerate(texts[::step]):
        catalog.submit(sql_file(text, path=f"{number}.sql", place=Place("snowflake://acme", "db")))
    assert {edge.lower() for edge in column_edges(catalog)} == {
        "db.public.s.a>@db.public.out/x.a",
        "db.public.s.b>@db.public.out/x.b",
        "@db.public.out/x.a>db.public.t.c",
        "@db.public.out/x.b>db.public.t.d",
    }


@pytest.mark.parametrize(
    ("query", "file"),
    [
        ("UNLOAD ('SELECT a FROM s') TO 's3://lake/out/' IAM_ROLE default", dataset("out", "s3://lake")),
        ("COPY (SELECT a FROM s) TO 'out.csv'", dataset("/srv/out.csv", "file")),
    ],
)
def test_sql_in_an_event_writes_the_events_own_file(catalog, query, file):
    catalog.submit(event(day(1), [dataset("dw.public.s", WAREHOUSE)], [file], sql={"query": query}))
    assert edges(catalog) == {f"dw.public.s>{file['name']}"}
    assert column_edges(catalog) == {f"dw.public.s.a>{file['name']}.a"}


EXTERNAL = "CREATE EXTERNAL TABLE web.hits (url string) STORED AS PARQUET LOCATION 's3://lake/hits'"
METASTORE = "hive://metastore:9083"


def stored_hits():
    link = {"namespace": METASTORE, "name": "web.hits", "type": "TABLE"}
    return dataset("hits", "s3://lake", symlinks={"identifiers": [link]})


@pytest.mark.parametrize("step", [1, -1])
def test_a_location_that_is_the_table_does_not_feed_it(catalog, step):
    definition = sql_file(EXTERNAL, day(1), place=Place(METASTORE))
    for each in [definition, event(day(2), ["app"], [stored_hits()])][::step]:
        catalog.submit(each)
    assert edges(catalog) == {"app>web.hits"}
    assert column_edges(catalog) == set()


def test_a_location_under_no_other_name_feeds_its_table(catalog):
    catalog.submit(sql_file(EXTERNAL, place=Place(METASTORE)))
    assert column_edges(catalog) == {"hits.url>web.hits.url"}


def test_a_table_rewritten_from_its_own_files_feeds_itself(catalog):
    text = f"{EXTERNAL}; INSERT OVERWRITE TABLE web.hits SELECT lower(url) FROM parquet.`s3://lake/hits`"
    catalog.submit(sql_file(text, day(1), place=Place(METASTORE)))
    catalog.submit(event(day(2), ["app"], [stored_hits()]))
    assert edges(catalog) == {"app>web.hits", "web.hits>web.hits"}
