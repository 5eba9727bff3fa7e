"""Each service's stand-in, with a function that reads it. Readers follow no link to another server."""

from contextlib import contextmanager
from functools import partial

from tests.catalogs import test_atlas, test_datahub, test_glue, test_marquez, test_openmetadata, test_unity
from tests.kafka.test_kafka import Registry, record
from tests.orchestrators.dagster_server import dagster_server
from tests.orchestrators.prefect_server import prefect_server
from tests.saas import test_hubspot
from tests.saas.salesforce_org import salesforce
from tests.sources.stand_in import stand_in, visit
from tests.tableau.site import LOGIN, Site
from tests.warehouses.bigquery_server import Project


@contextmanager
def _started(start):
    with start() as playing:
        yield playing.server, playing.read


@contextmanager
def _played(make, attribute="server"):
    playing = make()
    with stand_in(playing.answer) as server:
        setattr(playing, attribute, server)
        yield server, playing.read


@contextmanager
def _visited(make_answer, url, environment):
    with stand_in(make_answer()) as server:
        yield server, partial(visit, url.format(server.host), environment)


def _registry():
    registry = Registry()
    registry.add("address", record("geo.Address", city="string"))
    price = {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}
    lines = {"type": "array", "items": record("Line", price=price)}
    order = record("Order", id=["null", "long"], lines=lines, to="geo.Address")
    registry.add("orders-value", order, **{"geo.Address": "address"})
    fields = {"by": {"oneOf": [{"type": "null"}, {"$ref": "#/$defs/a"}]}, "all": {"items": {"$ref": "#"}}}
    registry.add("posts-value", {"properties": fields, "$defs": {"a": {"type": "string"}}}, "JSON")
    return registry


def _datahub():
    aspects = {
        "upstreamLineage": {"upstreams": [{"dataset": test_datahub.A}]},
        "datasetProperties": {"description": "Orders", "customProperties": {"a": "b"}},
        "schemaMetadata": {"fields": [{"fieldPath": "id", "nativeDataType": "int"}]},
    }
    dataset = {"urn": test_datahub.B} | {name: {"value": value} for name, value in aspects.items()}
    first_page = {"entities": [dataset], "scrollId": "1"}
    return lambda request: (
        first_page
        if request.path.endswith("/dataset") and "scrollId" not in request.query
        else {"entities": []}
    )


@contextmanager
def _glue():
    with stand_in(test_glue.Scripted(sales=test_glue.SALES).answer) as server:
        yield server, partial(test_glue.harvest, f"http://{server.host}", "glue://eu-west-1?tags=true")


SERVICES = {
    "atlas": partial(_played, test_atlas.Atlas),
    "bigquery": partial(
        _visited, Project, "bigquery://my-shop?endpoint=http://{}", {"CATALOG_BIGQUERY_TOKEN": "granted"}
    ),
    "dagster": partial(_started, dagster_server),
    "datahub": partial(_visited, _datahub, "datahub+http://{}/api/gms", {}),
    "glue": _glue,
    "hubspot": partial(_played, test_hubspot.Account),
    "kafka": partial(_played, _registry),
    "marquez": partial(_played, test_marquez.Marquez),
    "openmetadata": partial(_played, test_openmetadata.Server, "http"),
    "prefect": partial(_started, prefect_server),
    "salesforce": partial(_started, salesforce),
    "tableau": partial(_visited, Site, "tableau+http://{}/acme", LOGIN),
    "unity": partial(
        _visited,
        lambda: test_unity.Unity().answer,
        "unity+http://{}",
        {"CATALOG_UNITY_TOKEN": test_unity.TOKEN},
    ),
}
