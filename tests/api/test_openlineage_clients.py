"""Real clients against a real server."""

import random
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from openlineage.client import OpenLineageClient
from openlineage.client import event_v2 as ol
from openlineage.client.facet_v2 import column_lineage_dataset, error_message_run, schema_dataset

from tests.openlineage_events import DB, RUN_ID, column_lineage, dataset, field_of, run_event, schema


def query(server_url, text):
    answer = httpx2.post(f"{server_url}/graphql", json={"query": text}).json()
    assert "errors" not in answer, answer
    return answer["data"]


def client_events():
    source = column_lineage_dataset.InputField(DB, "shop.public.users", "password")
    fields = {"password": column_lineage_dataset.Fields([source])}
    output = ol.OutputDataset(
        DB,
        "shop.public.logins",
        facets={"columnLineage": column_lineage_dataset.ColumnLineageDatasetFacet(fields)},
    )
    users = [ol.InputDataset(DB, "shop.public.users")]
    error = {"errorMessage": error_message_run.ErrorMessageRunFacet("disk full", "python")}
    columns = schema_dataset.SchemaDatasetFacet([schema_dataset.SchemaDatasetFacetFields("id", "int")])
    job = ol.Job("etl", "copy 🕷")
    start, end = "2026-01-10T01:00:00Z", "2026-01-10T01:01:30Z"
    return [
        ol.RunEvent(
            eventType=ol.RunState.START,
            eventTime=start,
            run=ol.Run(RUN_ID),
            job=job,
            inputs=users,
            outputs=[output],
        ),
        ol.RunEvent(eventType=ol.RunState.FAIL, eventTime=end, run=ol.Run(RUN_ID, error), job=job),
        ol.JobEvent(
            eventTime=end,
            job=ol.Job("etl", "export"),
            inputs=users,
            outputs=[ol.OutputDataset("s3://b", "u")],
        ),
        ol.DatasetEvent(
            eventTime=end, dataset=ol.StaticDataset(DB, "shop.public.plans", facets={"schema": columns})
        ),
    ]


@pytest.mark.parametrize("transport", ["http", "async_http"])
@pytest.mark.parametrize("options", [{}, {"compression": "gzip"}], ids=["plain", "gzip"])
def test_the_python_client_works_unchanged(server_url, transport, options):
    client = OpenLineageClient(config={"transport": {"type": transport, "url": server_url, **options}})
    for event in client_events():
        client.emit(event)
    assert client.close(30)
    data = query(
        server_url,
        """{ runs { nodes { job { name } state error durationSeconds } }
             lineageEdges { nodes { target { name } evidence } }
             column(ref: "logins.password") { upstream { nodes { urn } } }
             dataset(ref: "plans") { columns { nodes { name dataType } } } }""",
    )
    assert data["runs"]["nodes"] == [
        {"job": {"name": "copy 🕷"}, "state": "FAILED", "error": "disk full", "durationSeconds": 90}
    ]
    evidence = {edge["target"]["name"]: edge["evidence"] for edge in data["lineageEdges"]["nodes"]}
    assert evidence == {"shop.public.logins": ["OBSERVED"], "u": ["DECLARED"]}
    assert data["column"]["upstream"]["nodes"] == [{"urn": f"urn:column:{DB}:shop.public.users:password"}]
    assert data["dataset"]["columns"]["nodes"] == [{"name": "id", "dataType": "int"}]


def ring_events(size, runs):
    """Each job reads one table of a ring and a hub, and writes the next table under its path."""
    for number in range(size):
        source, target = f"t{number}", f"t{(number + 1) % size}"
        output = dataset(
            f"/warehouse/{target}",
            "hdfs://lake",
            symlinks={"identifiers": [{"namespace": DB, "name": target}]},
            schema=schema("x"),
            columnLineage=column_lineage(x=[field_of(source, "x"), field_of("hub", "x")]),
        )
        for run in range(runs):
            for kind, minute in (("START", 0), ("COMPLETE", 1)):
                at = f"2026-01-10T0{run}:0{minute}:00Z"
                yield run_event([source, "hub"], [output], job=target, kind=kind, at=at, run=f"run {run}")


def test_16_clients_posting_the_same_events_make_one_graph(server_url):
    events = list(ring_events(size=6, runs=2))

    def post_all(seed):
        shuffled = random.Random(seed).sample(events, len(events))
        with httpx2.Client(base_url=server_url, timeout=60) as http:
            replies = [http.post("/api/v1/lineage", json=event) for event in shuffled[:12]]
            replies.append(http.post("/api/v1/lineage/batch", json=shuffled[12:]))
        return {(reply.status_code, reply.json().get("status")) for reply in replies}

    with ThreadPoolExecutor(16) as pool:
        assert set().union(*pool.map(post_all, range(16))) == {(200, "success")}
    data = query(
        server_url,
        """{ datasets { totalCount } jobs { totalCount } columnEdges { totalCount }
             lineageEdges { nodes { claims { evidence } } } runs { nodes { state durationSeconds } } }""",
    )
    assert [data[name]["totalCount"] for name in ("datasets", "jobs", "columnEdges")] == [7, 6, 12]
    assert data["lineageEdges"]["nodes"] == [{"claims": [{"evidence": "OBSERVED"}]}] * 12
    assert data["runs"]["nodes"] == [{"state": "COMPLETED", "durationSeconds": 60}] * 12
    assert httpx2.post(f"{server_url}/internal/v1/rebuild", json={}).json() == {"changed": 0}
