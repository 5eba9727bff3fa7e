"""Short ways to write inputs and to read the graph back."""

from datetime import UTC, datetime
from itertools import count

from catalog.model.names import DocumentName, Place
from catalog.model.records import Harvest
from catalog.model.statements import Evidence, Said, Speaker, Sql
from catalog.sources.inventory import read_inventory
from catalog.sources.openlineage import read_event
from catalog.sources.options import Options
from catalog.store.writes.differences import TABLES

_run_ids = count()


def day(number, hour=0):
    return datetime(2026, 1, number, hour, tzinfo=UTC)


def dataset(name, namespace="default", *, columns=None, flows=None, **facets):
    """`columns` is a list of names or a mapping to types; `flows` maps a column to "table.column"."""
    if columns:
        types = columns if isinstance(columns, dict) else dict.fromkeys(columns)
        facets["schema"] = {"fields": [{"name": column, "type": kind} for column, kind in types.items()]}
    if flows:
        sources = {column: source.rsplit(".", 1) for column, source in flows.items()}
        facets["columnLineage"] = {
            "fields": {
                column: {"inputFields": [{"namespace": namespace, "name": table, "field": field}]}
                for column, (table, field) in sources.items()
            }
        }
    return {"namespace": namespace, "name": name, "facets": facets}


def dropped(name, namespace="default"):
    return dataset(name, namespace, lifecycleStateChange={"lifecycleStateChange": "DROP"})


def event(
    at, inputs=(), outputs=(), *, job="load", run=None, kind="COMPLETE", origin="etl", parent=None, **facets
):
    def datasets(given):
        return [dataset(each) if isinstance(each, str) else each for each in given]

    run_facets = (
        {"parent": {"run": {"runId": parent}, "job": {"namespace": origin, "name": "dag"}}} if parent else {}
    )
    (record, *_) = read_event(
        {
            "eventType": kind,
            "eventTime": at.isoformat(),
            "job": {"namespace": origin, "name": job, "facets": facets},
            "run": {"runId": run or f"run-{next(_run_ids)}", "facets": run_facets},
            "inputs": datasets(inputs),
            "outputs": datasets(outputs),
        },
        "event",
    )
    return record


def sql_file(text, at=None, *, path="models.sql", place=None):
    document = DocumentName("repo", path)
    speaker = Speaker("repo", file=path, evidence=Evidence.PARSED)
    said = (Said(document, speaker, Sql(text, place=place or Place()), replaces=True),) if text else ()
    return Harvest(path, document, said, at=at, at_is_given=at is not None)


def inventory(*datasets, at=None, allow_removals=False, path="inventory.yml", **sections):
    options = Options(at=at, allow_removals=allow_removals)
    return read_inventory({"datasets": list(datasets), **sections}, DocumentName("team", path), options)[-1]


def _iso(at):
    return at and at.isoformat()


def edges(catalog, at=None):
    text = "query($at: DateTime) { lineageEdges(asOf: $at) { nodes { source { name } target { name } } } }"
    found = catalog.query(text, at=_iso(at))["lineageEdges"]["nodes"]
    return {f"{edge['source']['name']}>{edge['target']['name']}" for edge in found}


def column_edges(catalog, at=None):
    text = """query($at: DateTime) { columnEdges(asOf: $at) { nodes {
        kind source { name dataset { name } } target { name dataset { name } } } } }"""
    found = catalog.query(text, at=_iso(at))["columnEdges"]["nodes"]
    return {
        ">".join(f"{edge[end]['dataset']['name']}.{edge[end]['name']}" for end in ("source", "target"))
        for edge in found
        if edge["kind"] == "DIRECT"
    }


def read(catalog, ref, selection, at=None):
    text = f"query($ref: String!, $at: DateTime) {{ dataset(ref: $ref, asOf: $at) {{ {selection} }} }}"
    return catalog.query(text, ref=ref, at=_iso(at))["dataset"]


def columns(catalog, ref, at=None):
    found = read(catalog, ref, "columns { nodes { name dataType } }", at)["columns"]["nodes"]
    return {column["name"]: column["dataType"] for column in found}


def derived_rows(catalog):
    tables = [*TABLES.values(), "trust_scores", "runs", "jobs"]
    return {
        table: sorted(row[0] for row in catalog.sql(f"SELECT t::text FROM {table} t")) for table in tables
    }
