"""Runs on a clock of minutes, and their provenance in a short form."""

from datetime import UTC, datetime, timedelta

from catalog.sources.openlineage import read_event
from tests.openlineage_events import dataset, run_event

QUERY = """
query ($ref: String!, $version: String, $runId: String, $asOf: DateTime, $depth: Int, $limit: Int) {
  provenance(ref: $ref, version: $version, runId: $runId, asOf: $asOf, depth: $depth, limit: $limit) {
    exact truncated caveats { kind } version { key }
    steps {
      distance caveats { kind } parameters { facet name value inherited } code { basis text commit { sha } }
      version { key label operation dataset { name } run { runId } }
      inputs { dataset { name } basis caveats { kind } version { key label run { runId } } }
    }
  }
}
"""


def minute(number):
    return (datetime(2026, 1, 10, tzinfo=UTC) + timedelta(minutes=number)).isoformat()


def _named(each):
    if not isinstance(each, str):
        return each
    name, _, label = each.partition("@")
    return dataset(name, version={"datasetVersion": label}) if label else dataset(name)


def run(run_id, reads, writes, start, end, kind="COMPLETE", job=None, **facets):
    """A dataset is "name" or "name@version". Either time may be None."""
    reads, writes = list(map(_named, reads)), list(map(_named, writes))
    job = job or f"job_{writes[0]['name']}"
    return [
        run_event(reads, writes, job=job, kind=state, at=minute(at), run=run_id, **facets)
        for state, at in (("START", start), (kind, end))
        if at is not None
    ]


def send(catalog, *runs):
    receipt = catalog.submit(*(item for each in runs for event in each for item in read_event(event, "here")))
    assert receipt.rejections == []


def ask(catalog, ref, **variables):
    return catalog.query(QUERY, ref=ref, **variables)["provenance"]


def kinds(holder):
    return [caveat["kind"] for caveat in holder["caveats"]]


def maker(version):
    return version and version["run"] and version["run"]["runId"]


def makers(answer):
    return [maker(step["version"]) for step in answer["steps"]]


def inputs(answer, step=0):
    return {
        each["dataset"]["name"]: (each["basis"], maker(each["version"]), *kinds(each))
        for each in answer["steps"][step]["inputs"]
    }
