from datetime import UTC, datetime

import pytest

from catalog.model.names import DatasetName, JobName, Place
from catalog.model.statements import ColumnFlow, JobDatasets, Lineage, Said, Speaker
from catalog.sources.edge_events import read_edge_event

RAW, CLEAN = DatasetName("landing", "raw"), DatasetName("landing", "clean")
EDGE = {"source": RAW.urn, "target": CLEAN.urn}
AT = datetime(2026, 1, 10, tzinfo=UTC)
NOWHERE = Place()


def read(event, origin=None, where=NOWHERE, at=None):
    return read_edge_event(event, "here", origin=origin, where=where, at=at)


def test_an_edge_only_adds():
    [record] = read(
        {"Source": RAW.urn, "TARGET": CLEAN.urn, "Transformation": "tidy", "timestamp": "2026-01-10"}
    )
    assert record.said == (Said(CLEAN, Speaker("default"), Lineage((RAW,), operation="tidy"), AT),)


def test_names_are_qualified():
    [record] = read({"source": "orders", "target": "rpt.sales"}, "ops", Place("postgres://db", "shop"))
    [said] = record.said
    assert (said.statement.sources[0].name, said.subject.name) == ("shop.public.orders", "shop.rpt.sales")
    assert said.speaker.origin == "ops"


def test_two_columns_make_a_column_edge():
    [record] = read(
        {"source": RAW.column_urn("a"), "target": CLEAN.column_urn("b"), "transformation": "TRIM(a)"}
    )
    assert record.said[0].statement.flows == (ColumnFlow(RAW, "a", "b", expression="TRIM(a)"),)


def test_a_job_speaks_for_itself():
    [record] = read(
        {**EDGE, "job": "urn:job:http://a:hunter2@cron:tidy", "operation": "COPY", "transformation": "x"}
    )
    job = JobName("http://cron", "tidy")
    assert [(said.subject, said.speaker, said.statement) for said in record.said] == [
        (CLEAN, Speaker("http://cron", job), Lineage((RAW,), operation="COPY")),
        (job, Speaker("http://cron", job), JobDatasets((RAW,), (CLEAN,))),
    ]
    assert "hunter2" not in record.raw


@pytest.mark.parametrize("at", [None, AT])
def test_an_undated_event_takes_the_given_time(at):
    assert read(EDGE, at=at)[0].said[0].at == at


def test_a_misspelt_key_is_pointed_out():
    _, notice = read({**EDGE, "timestmap": "2026-01-10"})
    assert "Did you mean 'timestamp'" in notice.message


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"source": None}, "source is missing"),
        ({"target": ["a"]}, "target: expected text"),
        ({"target": " "}, "target is missing"),
        ({"target": "urn:dataset:only"}, "target: a dataset URN has the form"),
        ({"source": "urn:datset:a:b"}, "source: 'urn:datset:a:b' is neither"),
        ({"source": RAW.column_urn("a")}, "two datasets or two columns"),
        ({"timestamp": "soon"}, "timestamp: 'soon' is not a date"),
        ({"timestamp": "2999-01-01"}, "more than a day in the future"),
        ({"job": "urn:job:x"}, "a job URN has the form"),
    ],
)
def test_a_bad_event_is_refused_and_kept(change, reason):
    [rejection] = read({**EDGE, "password": "hunter2", **change})
    assert reason in rejection.reason
    assert '"password":"***"' in rejection.raw
