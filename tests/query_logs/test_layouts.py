"""The headers here follow each vendor's documentation; none is an export of the real system."""

import json

import pytest

from catalog.model.names import DatasetName, Place
from catalog.model.times import instant_of
from catalog.sources.dates import read_time
from tests.query_logs.logs import START, in_turn, row, save, statements
from tests.sources.reading import read, write

TEXT = "INSERT INTO b SELECT x FROM a"
AT = "2026-01-10 09:00:00"
# A row that succeeded, what makes it one that did not, and where the name `b` then is.
LAYOUTS = {
    "snowflake": (
        {"QUERY_ID": "01a", "QUERY_TEXT": TEXT, "DATABASE_NAME": "D", "SCHEMA_NAME": "S", "SESSION_ID": 5,
         "USER_NAME": "ana", "ROLE_NAME": "R", "EXECUTION_STATUS": "SUCCESS", "ERROR_CODE": None,
         "END_TIME": "2026-01-10 01:05:00.000 -0800", "START_TIME": "2026-01-10 01:00:00.000 -0800"},
        {"EXECUTION_STATUS": "FAIL"}, "D.S.b"),
    "bigquery": (
        {"creation_time": f"{AT}.000000 UTC", "project_id": "p", "user_email": "ana", "job_id": "j",
         "statement_type": "INSERT", "query": TEXT, "state": "DONE", "error_result": None},
        {"error_result": {"reason": "notFound"}}, "p.b"),
    "redshift": (
        {"user_id": 100, "username": "ana", "query_label": "default", "session_id": 7, "database_name": "dev",
         "status": "success   ", "start_time": AT, "error_message": "",
         "query_text": TEXT.replace(" FROM", "\\nFROM")},
        {"status": "canceled"}, "dev.public.b"),
    "redshift-stl": (
        {"userid": "ana", "query": 77, "xid": 3, "pid": 7, "database": "dev ", "querytxt": TEXT,
         "starttime": AT, "aborted": 0},
        {"aborted": 1}, "dev.public.b"),
    "databricks": (
        {"statement_id": "s", "session_id": "x", "execution_status": "FINISHED", "executed_by_user_id": 4,
         "executed_by": "ana", "statement_text": TEXT, "start_time": "2026-01-10T09:00:00.000+00:00"},
        {"execution_status": "CANCELED"}, "b"),
    "trino": (
        {"query_id": "q", "state": "FINISHED", "user": "ana", "source": "cli", "query": TEXT,
         "queued_time_ms": 1, "created": "2026-01-10 10:00:00.000 Europe/Paris"},
        {"state": "FAILED"}, "b"),
    "clickhouse": (
        {"type": "QueryFinish", "event_time": AT, "query_duration_ms": 4, "current_database": "shop",
         "query": TEXT, "exception_code": 0, "is_initial_query": 1, "user": "ana"},
        {"type": "QueryStart"}, "shop.b"),
    "mysql": (
        {"event_time": f"{AT}.000000", "user_host": "ana[ana] @ localhost []", "thread_id": 9,
         "command_type": "Query", "argument": TEXT},
        {"command_type": "Prepare"}, "b"),
}  # fmt: skip


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_a_warehouses_own_columns(tmp_path, name, suffix):
    good, change, target = LAYOUTS[name]
    bad = {
        key: value.replace("FROM a", "FROM z") if isinstance(value, str) else value
        for key, value in good.items()
    }
    found = read(save(tmp_path / f"log.{suffix}", [bad | change, good])).clean
    (sql,) = statements(found)
    assert (sql.text, sql.dialect) == (TEXT, name.partition("-")[0])
    assert sql.place.qualify(("b",)).name == target
    assert [(each.user, each.instants) for each in found.records[0].executions] == [
        ("ana", (instant_of(START),))
    ]


def test_the_dialect_comes_from_the_option_then_the_namespace(tmp_path):
    log, where = save(tmp_path / "log.csv", [LAYOUTS["trino"][0]]), Place("mysql://db:3306")
    assert statements(read(log, where=where))[0].dialect == "mysql"
    assert statements(read(log, where=where, dialect="duckdb"))[0].dialect == "duckdb"


def test_trinos_event_listener(tmp_path):
    event = {
        "metadata": {"queryId": "q", "query": TEXT, "queryState": "FINISHED"},
        "context": {"user": "ana", "catalog": "hive", "schema": "s"},
        "createTime": "2026-01-10T09:00:00Z",
    }
    (sql,) = statements(read(write(tmp_path / "events.json", json.dumps([event]))).clean)
    assert (sql.dialect, sql.place.qualify(("b",)).name) == ("trino", "hive.s.b")


def test_bigquery_destinations_and_scripts(tmp_path):
    def job(name, text, dataset, **more):
        table = {"project_id": "p", "dataset_id": dataset, "table_id": "t$20260110"}
        own = {"job_id": name, "query": text, "statement_type": "SELECT", "destination_table": table}
        return LAYOUTS["bigquery"][0] | own | more

    made, used = "CREATE TEMP TABLE m AS SELECT x FROM d.c", "SELECT x FROM m"
    rows = [
        job("1", "SELECT x FROM d.a", "kept"),
        job("2", "SELECT x FROM d.b", "_9f2c"),
        job("3", f"{made}; {used}", "_script1", statement_type="SCRIPT"),
        job("4", made, "_script1", parent_job_id="3", statement_type="CREATE_TABLE_AS_SELECT"),
        job("5", used, "_9f2c", parent_job_id="3"),
    ]
    found = read(save(tmp_path / "jobs.jsonl", rows + rows[:1])).clean
    assert {sql.text: sql.into for sql in statements(found)} == {
        "SELECT x FROM d.a": DatasetName("default", "p.kept.t"),
        "SELECT x FROM d.b": None,
        made: None,
        f"{made};\n{used}": None,
    }
    assert {each.repeats for record in found.records for each in record.executions} == {(1,)}


def test_mysql_connections(tmp_path):
    commands = [
        ("Connect", "ana@localhost on shop using Socket"),
        ("Query", "CREATE TEMPORARY TABLE t SELECT x FROM a"),
        ("Init DB", "mart"),
        ("Execute", "SELECT x FROM b"),
        ("Quit", ""),
        ("Query", "SELECT x FROM t"),
    ]
    rows = [LAYOUTS["mysql"][0] | {"command_type": kind, "argument": text} for kind, text in commands]
    found = statements(read(save(tmp_path / "log.tsv", rows, delimiter="\t")).clean)
    assert {sql.text: sql.place.schema for sql in found} == {
        commands[1][1]: "shop",
        commands[3][1]: "mart",
        commands[5][1]: None,
    }


def test_rows_of_one_instant_in_a_log_that_is_newest_first(tmp_path):
    rows = [row("SELECT x FROM a", 9), row("SELECT x FROM t"), row("CREATE TEMP TABLE t AS SELECT x FROM a")]
    assert "SELECT x FROM t" not in {sql.text for sql in statements(read(save(tmp_path / "log.csv", rows)))}


def test_defining_a_routine_does_not_run_it(tmp_path):
    rows = in_turn(f"CREATE PROCEDURE p AS BEGIN SELECT 1; {TEXT}; END", "ALTER USER bo IDENTIFIED BY hush")
    found = read(save(tmp_path / "log.csv", rows), dialect="tsql")
    assert found.said == []
    assert "holds no statement" in found.notices[0]


def test_other_kinds_of_file_are_left_alone(tmp_path):
    extra = {"user": "ana", "query": TEXT, "timestamp": AT}
    run = read(save(tmp_path / "runs.csv", [{"job": "j", "run_id": 1, "status": "ok", **extra}]))
    event = read(save(tmp_path / "events.jsonl", [{"source": "a", "target": "b", **extra}]))
    chat = read(save(tmp_path / "chat.csv", [row("Lunch at noon?")]))
    assert run.events
    assert event.said[0].subject.name == "b"
    assert chat.said == []


def test_a_bad_row_is_refused_without_its_text(tmp_path):
    good = json.dumps(row(TEXT))
    lines = [good, '{"text": "SELECT \'hush\' FROM', json.dumps(row(TEXT) | {"time": "hush'"})]
    lines += [json.dumps(row(TEXT, status="hush")), *['{"hush": "hush"}'] * 60, good]
    found = read(write(tmp_path / "log.jsonl", "\n".join(lines)))
    assert "hush" not in str(found.items)
    assert "line 3: its time is not a date" in found.refused[1]
    assert len(found.refused) == 51
    assert found.records[0].executions[0].repeats == (2,)


def test_a_statement_may_be_longer_than_a_usual_cell(tmp_path):
    text = f"SELECT x FROM a WHERE y IN ({', '.join(map(str, range(30_000)))})"
    (sql,) = statements(read(save(tmp_path / "log.csv", [row(text)])).clean)
    assert sql.text == "SELECT x FROM a WHERE y IN ('?')"


@pytest.mark.parametrize(
    "text", ["2026-01-10 10:00:00.000 CET", "2026-01-10 04:00 America/New_York", "1.7680356E9"]
)
def test_times_as_databases_write_them(text):
    assert read_time(text, "time") == START
