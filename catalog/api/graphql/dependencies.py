"""What lies under a report."""

from collections.abc import Awaitable, Callable, Sequence
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.fields import Parents, batched, loaded, plain
from catalog.api.graphql.health import Health, health_of
from catalog.insight.health import Examination
from catalog.model.health import TROUBLED, State
from catalog.store.reads import dependencies as reads
from catalog.store.reads.snapshot import Snapshot


@strawberry.enum(description="Why a list of dependencies may lack something.")
class DependencyGapReason(Enum):
    UNKNOWN = strawberry.enum_value(
        "UNKNOWN", description="Nothing is known to feed the dataset, and it is not a source of record."
    )
    TABLE_LEVEL = strawberry.enum_value(
        "TABLE_LEVEL", description="The datasets that feed it are known, but not their columns."
    )
    PARTIAL = strawberry.enum_value("PARTIAL", description="Some of its columns or statements are untraced.")
    MISSING_COLUMN = strawberry.enum_value(
        reads.MISSING_COLUMN, description="A column that it does not have is read from it."
    )


@strawberry.type(description="A place beyond which dependencies may be missing.")
class DependencyGap:
    dataset: lazy.Dataset = plain("Where: the dataset itself, or one under it.")
    reason: DependencyGapReason = plain("What is wrong there.")
    message: str = plain("The reason, as a sentence.")
    details: list[str] = plain("Its `lineageProblems`, or the names of the missing columns.")


class _Request(NamedTuple):
    """One dataset's share of a read that serves it and its siblings."""

    read: reads.Dependencies
    number: int


def _part(method: Callable[[reads.Dependencies, Snapshot], Awaitable[Sequence[object]]], what: str) -> Any:
    async def read(snapshot: Snapshot, requests: Sequence[_Request]) -> list[object]:
        values = await method(requests[0].read, snapshot)
        return [values[request.number] for request in requests]

    return loaded(read, what)


async def _health(read: reads.Dependencies, _: Snapshot) -> Sequence[object]:
    return health_of(read.tops)


async def _in_own_state(
    wanted: Sequence[State], read: reads.Dependencies, snapshot: Snapshot
) -> Sequence[object]:
    lists = await read.datasets(snapshot)
    distinct = {dataset.id: dataset for datasets in lists for dataset in datasets}
    if not distinct:
        return lists
    states = dict(zip(distinct, await Examination(list(distinct.values())).own_states(snapshot), strict=True))
    return [[each for each in datasets if states[each.id] in wanted] for datasets in lists]


@strawberry.type(description="Everything under one dataset. Each list is whole, or the query fails.")
class Dependencies:
    datasets: list[lazy.Dataset] = _part(
        reads.Dependencies.datasets, "Every dataset upstream, dropped or not, nearest first and then by name."
    )
    columns: list[lazy.Column] = _part(
        reads.Dependencies.columns,
        "The upstream columns that it uses at any depth, join keys and filters included, by name.",
    )
    complete: bool = _part(reads.Dependencies.complete, "True if there are no `gaps`.")
    gaps: list[DependencyGap] = _part(reads.Dependencies.gaps, "Why the lists may lack something.")
    health: Health = _part(_health, "The dataset's health, whose `reasons` name all the trouble under it.")
    troubled: list[lazy.Dataset] = _part(
        partial(_in_own_state, TROUBLED), "Those of `datasets` whose `ownState` is FAILING or DEGRADED."
    )
    unobserved: list[lazy.Dataset] = _part(
        partial(_in_own_state, [State.UNKNOWN]), "Those of `datasets` whose `ownState` is UNKNOWN."
    )


def dependencies() -> Any:
    def resolve(datasets: Parents) -> Any:
        read = reads.Dependencies(datasets)
        return [_Request(read, number) for number in range(len(datasets))]

    return batched(resolve, "The tables and columns under it, and whether that list is complete.")
