"""Trust scores."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, NamedTuple

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import Parents, batched, derived, loaded, plain
from catalog.insight.trust_context import (
    MAX_POINTS,
    DatasetTrust,
    Weakest,
    histories,
    trust_of,
    weakest_upstream,
)
from catalog.store.reads.snapshot import Snapshot

__all__ = ["TrustScore", "trust_of"]

_A_DAY = 24


class _Improvement(NamedTuple):
    action: str
    gain: float


def _improvements(scores: Parents) -> Any:
    return [[_Improvement(*each) for each in trust.improvements()] for trust in scores]


@strawberry.type(description="One way to raise a trust score.")
class TrustImprovement:
    action: str = plain("What to do.")
    gain: float = plain("What that would add to the score.")


async def _history(
    scores: Parents,
    info: Info,
    since: Annotated[
        datetime | None,
        strawberry.argument(description="The first point. Default: midnight, 30 days before."),
    ] = None,
    every_hours: Annotated[int, strawberry.argument(description="The step between points.")] = _A_DAY,
) -> Any:
    return await histories(info.context.snapshot, [each.dataset for each in scores], since, every_hours)


async def _weakest(snapshot: Snapshot, scores: Sequence[DatasetTrust]) -> list[Weakest | None]:
    return await weakest_upstream(snapshot, [each.dataset for each in scores])


@strawberry.type
class _Parts:
    score: float = plain("0.4 * coverage + 0.3 * transparency + 0.3 * (1 - anomalyRate), to two decimals.")
    coverage: float = plain("The share of its columns whose origin is known.")
    transparency: float = plain("The share of its incoming edges whose logic was parsed or reported.")
    anomaly_rate: float = plain(
        "The share of `observations` that failed or were anomalous; 0 where there are none."
    )
    observations: int = derived(
        "observations.total", "Its finished runs, checks and rounds of measurements in the last 30 days."
    )


@strawberry.type(description="A trust score as it was at one time.")
class TrustPoint(_Parts):
    at: datetime = plain("The time. Asking `asOf` it gives the same score.")


@strawberry.type(description="The least trusted dataset that another is made from.")
class WeakestUpstream:
    dataset: lazy.Dataset = plain("The dataset, dropped or not. Of several with one score, the nearest.")
    score: float = plain("Its trust score.")
    path: list[lazy.Dataset] = plain("A shortest way that its data takes to get here, with both ends.")


@strawberry.type(description="How far a dataset can be trusted. Each share runs from 0 to 1.")
class TrustScore(_Parts):
    improvements: list[TrustImprovement] = batched(_improvements, "What would raise the score, most first.")
    history: list[TrustPoint] = batched(
        _history,
        "The score at even steps, oldest first, and last at the time asked about. Times before the dataset "
        f"was known are left out. More than {MAX_POINTS} points is an error.",
    )
    weakest_upstream: WeakestUpstream | None = loaded(
        _weakest,
        "The lowest score at any depth upstream. Null where nothing is known to feed the dataset; "
        "`upstream { gaps }` says where a weaker one could hide.",
    )
