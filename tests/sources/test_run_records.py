import json
from datetime import UTC, datetime

import pytest

from catalog.model.names import DatasetName, JobName, Place
from catalog.model.records import RunState
from catalog.sources.options import Options
from catalog.sources.runs import read_run
from tests.sources.reading import Read, read, write

START, END = datetime(2024, 1, 10, 1, tzinfo=UTC), datetime(2024, 1, 10, 1, 7, 32, tzinfo=UTC)
RUN = {
    "run_id": "007",
    "job": "build",
    "reads": ["stg.a", "stg.b"],
    "writes": ["rpt.c"],
    "started": "2024-01-10T01:00:00Z",
    "ended": "2024-01-10T01:07:32Z",
    "status": "success",
}


def run(options=None, **changes):
    return Read(read_run(RUN | changes, "run.json", options or Options()))


def timeline(result):
    return [(event.at, event.run.state, event.run.starts) for event in result.events]


def test_a_run_is_a_start_and_an_end():
    result = run(triggered_by="cron", rows_written="1,200", bytes_written=9).clean
    assert timeline(result) == [(START, RunState.RUNNING, True), (END, RunState.COMPLETED, False)]
    last = result.events[-1]
    assert (last.job, last.origin, last.run.run_id) == (JobName("default", "build"), "default", "007")
    assert [each.name.name for each in (*last.report.inputs, *last.report.outputs)] == [
        "stg.a",
        "stg.b",
        "rpt.c",
    ]
    assert (last.run.triggered_by, last.run.uses[0].rows, last.run.uses[0].bytes) == ("cron", 1200, 9)


def test_the_namespace_option_places_datasets_and_not_the_job():
    event = run(Options(Place("postgres://db:5432", "shop")), namespace="cron").clean.events[0]
    assert (event.job.namespace, event.origin) == ("cron", "cron")
    assert event.report.outputs[0].name == DatasetName("postgres://db:5432", "shop.rpt.c")


@pytest.mark.parametrize(
    ("status", "state"),
    [("SUCCEEDED", "COMPLETED"), ("Timed out", "FAILED"), ("canceled", "ABORTED"), (None, "UNKNOWN")],
)
def test_status_spellings(status, state):
    assert run(status=status).clean.events[-1].run.state == state


@pytest.mark.parametrize(
    "text", ["1234567", "1,234,567", "1.234.567", "1 234 567", "1234567.0", "1.234567E+06"]
)
def test_spellings_of_a_count(text):
    assert run(rows=text).clean.events[-1].run.uses[0].rows == 1234567


def test_unfinished_and_undated_runs():
    assert timeline(run(ended=None, status=None)) == [(START, RunState.RUNNING, True)]
    assert timeline(run(started="", ended="NULL")) == [(None, RunState.COMPLETED, False)]
    assert timeline(run(Options(at=END), started=None, ended=None)) == [(END, RunState.COMPLETED, False)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"status": "green"}, "status: 'green' is not success, failed"),
        ({"job": " "}, "job is missing"),
        ({"ended": "2024-01-09"}, "is before started"),
        ({"started": "01/02/2024"}, "ambiguous"),
        ({"rows": "1.200"}, "whole number"),
        ({"rows": "1.23E+06"}, "whole number"),
        ({"rows": -1}, "whole number"),
        ({"run_id": None, "started": None, "ended": None}, "run_id is missing"),
    ],
)
def test_a_bad_run_is_refused(changes, message):
    result = run(**changes)
    assert message in result.refused[0]
    assert result.records == []


def test_secrets_stay_out_of_errors_and_of_the_raw_record():
    result = run(status="failed", error="no route to postgres://app:hunter2@db/shop", api_key="hunter2")
    assert result.events[-1].run.error.endswith("***@db/shop")
    assert "hunter2" not in repr(result.items)


def test_every_format_says_the_same(tmp_path):
    files = {
        "a.json": json.dumps([RUN]),
        "b.json": json.dumps({"runs": [RUN], "count": 1}),
        "c.yml": "\n".join(f"{key}: {value}" for key, value in RUN.items()),
        "d.csv": "Run ID,Job,Inputs,Outputs,Start Time,End Time,State\n"
        "007,build,stg.a; stg.b,rpt.c,10 Jan 2024 01:00,10.01.2024 01:07:32,OK",
    }
    for name, text in files.items():
        assert read(write(tmp_path / name, text)).clean.events == run().events, name
