"""What a pipeline's jobs report, as OpenLineage events."""

from datetime import datetime
from typing import Any, NamedTuple
from uuid import NAMESPACE_URL, uuid5

from benchmarks.incidents.pipeline import Pipeline, Table

Event = dict[str, Any]

_PRODUCER = "https://example.com/scheduler"
_SPEC = "https://openlineage.io/spec"


class Quality(NamedTuple):
    rows: int
    nulls: dict[str, int]
    # Each check's name, its column, and whether it passed.
    checks: list[tuple[str, str | None, bool]]


def failed(pipeline: Pipeline, table: Table, at: datetime, error: str) -> Event:
    event = _event(pipeline, table, at, "FAIL")
    message = _facet("ErrorMessageRun", message=error, programmingLanguage="SQL")
    event["run"]["facets"] = {"errorMessage": message}
    return event


def completed(pipeline: Pipeline, table: Table, at: datetime, quality: Quality) -> Event:
    event = _event(pipeline, table, at, "COMPLETE")
    [output] = event["outputs"]
    fields = [{"name": name, "type": column.type} for name, column in table.columns.items()]
    facets = output["facets"] = {"schema": _facet("SchemaDataset", fields=fields)}
    if table.inputs and table.sends_lineage:
        facets["columnLineage"] = _lineage(pipeline, table)
    if table.sends_rows:
        statistics = _facet("OutputStatisticsOutputDataset", rowCount=quality.rows)
        output["outputFacets"] = {"outputStatistics": statistics}
    if table.sends_nulls:
        columns = {name: {"nullCount": count} for name, count in quality.nulls.items()}
        facets["dataQualityMetrics"] = _facet(
            "DataQualityMetricsDataset", rowCount=quality.rows, columnMetrics=columns
        )
    if quality.checks:
        assertions = [
            {"assertion": name, "success": passed} | ({"column": column} if column else {})
            for name, column, passed in quality.checks
        ]
        facets["dataQualityAssertions"] = _facet("DataQualityAssertionsDataset", assertions=assertions)
    return event


def _event(pipeline: Pipeline, table: Table, at: datetime, state: str) -> Event:
    has_sql = table.inputs and table.sends_sql
    facets = {"sql": _facet("SQLJob", query=pipeline.sql(table))} if has_sql else {}
    return {
        "eventType": state,
        "eventTime": at.isoformat(),
        "producer": _PRODUCER,
        "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": str(uuid5(NAMESPACE_URL, f"{pipeline.job_urn(table)} {at}"))},
        "job": {"namespace": pipeline.scheduler, "name": table.job, "facets": facets},
        "inputs": [{"namespace": pipeline.namespace, "name": each.name} for each in table.inputs],
        "outputs": [{"namespace": pipeline.namespace, "name": table.name}],
    }


def _facet(name: str, **fields: object) -> dict[str, Any]:
    return {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}/facets/1-0-0/{name}Facet.json", **fields}


def _lineage(pipeline: Pipeline, table: Table) -> dict[str, Any]:
    def source(place: int, column: str, kind: str, subtype: str) -> dict[str, Any]:
        return {
            "namespace": pipeline.namespace,
            "name": table.inputs[place].name,
            "field": column,
            "transformations": [{"type": kind, "subtype": subtype}],
        }

    fields = {}
    for name, column in table.columns.items():
        if column.source:
            subtype = "IDENTITY" if column.expression == "{}" else "TRANSFORMATION"
            fields[name] = {"inputFields": [source(*column.source, "DIRECT", subtype)]}
    shaping = [source(0, pipeline.key, "INDIRECT", "FILTER")] if table.condition else []
    if len(table.inputs) > 1:
        shaping += [source(place, pipeline.key, "INDIRECT", "JOIN") for place in (0, 1)]
    return _facet("ColumnLineageDataset", fields=fields, dataset=shaping)
