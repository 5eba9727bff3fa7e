"""Health, and the reasons for it."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from enum import Enum
from typing import Any, NamedTuple

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.contracts import Contract, ContractTerm
from catalog.api.graphql.enums import HealthState
from catalog.api.graphql.fields import Parents, batched, derived, linked, loaded, plain
from catalog.api.graphql.observations import Anomaly, Check
from catalog.insight.health import Examination, Reason
from catalog.store.reads.columns import load_columns
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.runs import load_runs
from catalog.store.reads.snapshot import Snapshot


@strawberry.enum(description="What is wrong with a dataset.")
class HealthReasonKind(Enum):
    MISSING_INPUT = strawberry.enum_value(
        "MISSING_INPUT", description="A column or dataset that it reads is gone."
    )
    RUN_FAILURE = strawberry.enum_value(
        "RUN_FAILURE", description="The latest run of a job that writes it failed."
    )
    CHECK_FAILURE = strawberry.enum_value("CHECK_FAILURE", description="A check failed when it last ran.")
    OVERDUE = strawberry.enum_value("OVERDUE", description="Its data is older than a freshness target.")
    ANOMALY = strawberry.enum_value("ANOMALY", description="The latest value of a measurement is anomalous.")
    CONTRACT_BREACH = strawberry.enum_value(
        "CONTRACT_BREACH", description="It breaks a term of a contract that is enforced."
    )


async def _paths(snapshot: Snapshot, reasons: Sequence[Reason]) -> list[list[DatasetRecord]]:
    paths = [each.walk.path(each.dataset_id)[::-1] for each in reasons]
    snapshot.steps.spend(sum(map(len, paths)))
    found = await load_datasets(snapshot, {node for path in paths for node in path}, reasons[0].at)
    return [[found[node] for node in path] for path in paths]


@strawberry.type(description="One thing that is wrong with a dataset, or with one upstream of it.")
class HealthReason:
    kind: HealthReasonKind = derived("finding.kind", "What is wrong.")
    state: HealthState = derived("finding.state", "What it makes `dataset`: FAILING or DEGRADED.")
    message: str = derived("finding.message", "What is wrong with `dataset`, as a sentence.")
    observed_at: datetime = derived("finding.observed_at", "When it was seen, or when the target was missed.")
    dataset: lazy.Dataset = linked("dataset_id", load_datasets, "Where the trouble is.")
    distance: int = plain("How many edges upstream that is; 0 for the dataset's own trouble.")
    path: list[lazy.Dataset] = loaded(_paths, "A shortest way from there to here, with both ends.")
    run: lazy.Run | None = linked("run_id", load_runs, "The run that failed, or that reported the check.")
    check: Check | None = derived("finding.check", "The check that failed.")
    column: lazy.Column | None = linked("column_id", load_columns, "The column that is gone.")
    anomalies: list[Anomaly] = derived("finding.anomalies", "The anomalous measurements.")
    contract: Contract | None = derived("finding.contract", "The contract that is breached.")
    contract_term: ContractTerm | None = derived("finding.verdict", "The term of it that is breached.")


class _Request(NamedTuple):
    """One dataset's share of a read that serves it and its siblings."""

    examination: Examination
    number: int


def _part(method: Callable[[Examination, Snapshot], Awaitable[Sequence[object]]], what: str) -> Any:
    async def read(snapshot: Snapshot, requests: Sequence[_Request]) -> list[object]:
        values = await method(requests[0].examination, snapshot)
        return [values[request.number] for request in requests]

    return loaded(read, what)


@strawberry.type(description="Whether a dataset's data can be relied on at the time asked about.")
class Health:
    state: HealthState = _part(
        Examination.states,
        "`ownState`, but at least DEGRADED if there is trouble at any depth upstream. "
        "`upstream { gaps }` says where more could hide.",
    )
    own_state: HealthState = _part(Examination.own_states, "Its state without what it inherits.")
    reasons: list[HealthReason] = _part(
        Examination.reasons, "All that is wrong here and upstream: nearest, then worst, then earliest first."
    )


def health_of(datasets: Sequence[DatasetRecord]) -> list[_Request]:
    examination = Examination(datasets)
    return [_Request(examination, number) for number in range(len(datasets))]


def health() -> Any:
    def resolve(datasets: Parents) -> Any:
        return health_of(datasets)

    return batched(resolve, "Whether it is healthy, and if not, why.")
