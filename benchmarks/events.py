"""The OpenLineage events that a warehouse's jobs send."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from hashlib import blake2b
from itertools import islice
from typing import Any
from uuid import UUID

import msgspec

from benchmarks.warehouse import NAMESPACE, Table, Warehouse

BATCH = 200
HISTORY = timedelta(days=21)
RUNS_IN_HISTORY = 8

_PRODUCER = "https://example.com/scheduler"
_SPEC = "https://openlineage.io/spec"
_TYPES = {"id": "bigint", "at": "timestamp", "date": "date", "amount": "numeric", "count": "integer"}
_COPIED = [{"type": "DIRECT", "subtype": "IDENTITY"}]
_COMPUTED = [{"type": "DIRECT", "subtype": "TRANSFORMATION"}]


def history(warehouse: Warehouse, end: datetime) -> Iterator[bytes]:
    """Every job runs on the first night. Those with a history run on until `end`."""
    built = warehouse.built
    recurring = [table for table in built if table.has_history]
    for run in range(RUNS_IN_HISTORY):
        at = end - HISTORY + HISTORY * run / (RUNS_IN_HISTORY - 1)
        for table in recurring if run else built:
            yield event(table, at, formerly=run < RUNS_IN_HISTORY // 2)


def runs(tables: list[Table], first: datetime, count: int = 1) -> Iterator[bytes]:
    """Each job runs `count` times, a minute apart, and a moment after the job before it."""
    return (
        event(table, first + timedelta(minutes=run, milliseconds=place))
        for run in range(count)
        for place, table in enumerate(tables)
    )


def batches(events: Iterable[bytes]) -> Iterator[bytes]:
    events = iter(events)
    while batch := list(islice(events, BATCH)):
        yield b"[" + b",".join(batch) + b"]"


def event(table: Table, at: datetime, *, formerly: bool = False) -> bytes:
    inputs = (formerly and table.former_inputs) or table.inputs
    lineage = {column: _origin(column, place, inputs) for place, column in enumerate(table.columns)}
    facets = _described(table) | {"columnLineage": _facet("ColumnLineage", fields=lineage)}
    return msgspec.json.encode(
        {
            "eventType": "COMPLETE",
            "eventTime": at,
            "producer": _PRODUCER,
            "schemaURL": f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent",
            "run": {"runId": _run_id(table, at)},
            "job": {"namespace": "scheduler", "name": f"{table.schema}.build_{table.short_name}"},
            # No job writes a raw table, so its readers describe it.
            "inputs": [_dataset(each, {} if each.inputs else _described(each)) for each in inputs],
            "outputs": [_dataset(table, facets)],
        }
    )


def _run_id(table: Table, at: datetime) -> UUID:
    """Version 7, which Data.Rentgen requires."""
    noise = int.from_bytes(blake2b(f"{table.name} {at}".encode(), digest_size=7).digest())
    return UUID(int=int(at.timestamp() * 1000) << 80 | 7 << 76 | 2 << 62 | noise)


def _dataset(table: Table, facets: dict[str, Any]) -> dict[str, Any]:
    return {"namespace": NAMESPACE, "name": table.name, "facets": facets}


def _facet(name: str, **fields: object) -> dict[str, Any]:
    return {"_producer": _PRODUCER, "_schemaURL": f"{_SPEC}/facets/1-0-0/{name}DatasetFacet.json", **fields}


def _described(table: Table) -> dict[str, Any]:
    fields = [{"name": name, "type": _TYPES.get(name.rpartition("_")[2], "text")} for name in table.columns]
    description = f"One row for each {table.short_name.replace('_', ' ')}, kept by {table.owner}."
    return {
        "schema": _facet("Schema", fields=fields),
        "documentation": _facet("Documentation", description=description),
        "ownership": _facet("Ownership", owners=[{"name": table.owner, "type": "MAINTAINER"}]),
        "tags": _facet("Tags", tags=[{"key": tag, "value": "true"} for tag in table.tags]),
    }


def _origin(column: str, place: int, inputs: list[Table]) -> dict[str, Any]:
    """A column is copied from the first input that has it, or else computed from one of each."""
    copied = [(table, column, _COPIED) for table in inputs if column in table.columns][:1]
    sources = copied or [(table, table.columns[place], _COMPUTED) for table in inputs]
    return {
        "inputFields": [
            {"namespace": NAMESPACE, "name": table.name, "field": name, "transformations": how}
            for table, name, how in sources
        ]
    }
