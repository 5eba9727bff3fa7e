"""A contract drafted from a dataset. It promises only what the dataset is seen to keep."""

from collections.abc import Sequence
from math import ceil
from typing import Any
from uuid import NAMESPACE_URL, uuid5

import yaml

from catalog.insight.contracts.types import logical_type
from catalog.insight.contracts.verdicts import Judge
from catalog.insight.freshness import ERROR_AFTER, WARN_AFTER, Freshness
from catalog.model.contracts import NONE, Metric, Term, TermKind, TermState
from catalog.model.health import FreshnessState
from catalog.model.names import unquote
from catalog.model.statements import DatasetKind
from catalog.sources.contracts.placing import placed
from catalog.sources.json_values import filled
from catalog.sources.quoting import in_quotes
from catalog.store.reads.contracts import Facts, contracts_on, facts_of
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.symptoms import clock

Json = dict[str, Any]

_PHYSICAL_TYPES: dict[str, str] = {
    DatasetKind.TABLE: "table",
    DatasetKind.VIEW: "view",
    DatasetKind.FILE: "file",
    DatasetKind.STREAM: "topic",
}
_FLAGS = {"required": (TermKind.REQUIRED, Metric.NULLS), "unique": (TermKind.UNIQUE, Metric.DUPLICATES)}
_SIZES = ("row_count", "distinct_count")
_UNITS = {"d": 86400, "h": 3600, "min": 60, "s": 1}


async def drafts(snapshot: Snapshot, datasets: Sequence[DatasetRecord]) -> list[str | None]:
    """None for a dataset that is dropped, or that only contracts name."""
    at, ids = datasets[0].at, [each.id for each in datasets]
    facts, contracts = await facts_of(snapshot.fetch, ids, at), await contracts_on(snapshot.fetch, ids, at)
    snapshot.steps.spend(sum(len(facts[each].columns) for each in ids))
    found: list[str | None] = []
    for dataset in datasets:
        judge = Judge(facts[dataset.id], clock(at))
        exists = not facts[dataset.id].dropped_at and all(
            map(judge.knows_dataset, contracts.get(dataset.id, ()))
        )
        found.append(_text(_contract(dataset, facts[dataset.id], judge)) if exists else None)
    return found


def _text(contract: Json) -> str:
    return yaml.safe_dump(contract, sort_keys=False, allow_unicode=True, width=110)


def _contract(dataset: DatasetRecord, facts: Facts, judge: Judge) -> Json:
    servers, names = placed(facts.name)
    described = filled(
        physicalType=_PHYSICAL_TYPES.get(dataset.kind),
        description=dataset.description,
        properties=_properties(facts, judge),
    )
    return filled(
        apiVersion="v3.1.0",
        kind="DataContract",
        id=str(uuid5(NAMESPACE_URL, dataset.urn)),
        name=dataset.display_name,
        version="0.1.0",
        status="draft",
        servers=servers,
        schema=[names | described],
        slaProperties=_latency(Freshness(dataset.property_values, facts.last_update, clock(dataset.at))),
    )


def _properties(facts: Facts, judge: Judge) -> list[Json]:
    top: list[Json] = []
    objects: dict[str, Json] = {}
    # With no values, any promise about them would hold.
    empty = {each.column for each in facts.measured if each.name in _SIZES and each.value == 0}
    for column, data_type, is_nested in facts.columns:
        outer, _, inner = column.rpartition(".")
        parent = objects.get(outer) if is_nested else None
        logical = data_type and logical_type(data_type)
        written = filled(
            name=_quoted(inner if parent else column), logicalType=logical, physicalType=data_type
        )
        for flag, (kind, metric) in _FLAGS.items() if empty.isdisjoint((None, column)) else ():
            if judge.verdict(Term(kind, flag, column, metric=metric, bounds=NONE)).state is TermState.MET:
                written[flag] = True
        (parent.setdefault("properties", []) if parent else top).append(written)
        if logical == "object":
            objects[column] = written
    return top


def _quoted(column: str) -> str:
    """The reader takes quotes and outer spaces off a name."""
    return column if unquote(column.strip()) == column else in_quotes(column)


def _latency(freshness: Freshness) -> list[Json]:
    target = freshness.target(ERROR_AFTER) or freshness.target(WARN_AFTER)
    if target is None or freshness.state is not FreshnessState.FRESH:
        return []
    seconds = ceil(target.total_seconds())
    unit = next(unit for unit, length in _UNITS.items() if seconds % length == 0)
    return [{"property": "latency", "value": seconds // _UNITS[unit], "unit": unit}]
