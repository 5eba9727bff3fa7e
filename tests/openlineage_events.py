"""Builders for OpenLineage events, and the public samples."""

import json

from catalog.model.records import Record
from catalog.sources.openlineage import read_event
from tests.shared import SAMPLES

DB = "postgres://db:5432"
RUN_ID = "0190a6f0-0000-7000-8000-000000000001"


def dataset(name, namespace=DB, **facets):
    return {"namespace": namespace, "name": name, "facets": facets}


def run_event(
    inputs=(), outputs=(), *, job="load", kind="COMPLETE", at="2026-01-10T01:00:00Z", run=RUN_ID, **more
):
    return {
        "eventType": kind,
        "eventTime": at,
        "run": {"runId": run, "facets": more.pop("run_facets", {})},
        "job": {"namespace": "etl", "name": job, "facets": more.pop("job_facets", {})},
        "inputs": [dataset(each) if isinstance(each, str) else each for each in inputs],
        "outputs": [dataset(each) if isinstance(each, str) else each for each in outputs],
        **more,
    }


def dataset_event(name, at="2026-01-10T01:00:00Z", **facets):
    return {"eventTime": at, "dataset": dataset(name, **facets)}


def schema(*names):
    return {"fields": [{"name": name, "type": "text"} for name in names]}


def field_of(name, column, *transformations):
    """Each transformation is "TYPE SUBTYPE", or an object."""
    steps = [
        dict(zip(("type", "subtype"), step.split(), strict=True)) if isinstance(step, str) else step
        for step in transformations
    ]
    return {"namespace": DB, "name": name, "field": column, "transformations": steps}


def column_lineage(**sources):
    return {"fields": {column: {"inputFields": fields} for column, fields in sources.items()}}


def sample_events(pattern="**/*.json*"):
    events = []
    for path in sorted((SAMPLES / "openlineage").glob(pattern)):
        text = path.read_text(encoding="utf-8")
        values = map(json.loads, text.splitlines()) if path.suffix == ".jsonl" else [json.loads(text)]
        for value in values:
            events += value if isinstance(value, list) else [value]
    return events


def landed(event, origin=None):
    """The record of an event that draws no notice."""
    [record] = read_event(event, "here", origin)
    assert isinstance(record, Record), record
    return record


def statements(record, subject):
    return [said.statement for said in record.said if said.subject == subject]
