"""Trust scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import strawberry

from catalog.api.graphql.fields import Parents, batched, derived, plain
from catalog.insight.trust import Trust
from catalog.store.reads.datasets import DatasetRecord, observations
from catalog.store.reads.snapshot import Snapshot


async def trust_of(snapshot: Snapshot, datasets: Sequence[DatasetRecord]) -> list[Trust]:
    return [
        Trust(dataset.coverage, dataset.transparency, observed)
        for dataset, observed in zip(datasets, await observations(snapshot, datasets), strict=True)
    ]


class _Improvement(NamedTuple):
    action: str
    gain: float


def _improvements(scores: Parents) -> Any:
    return [[_Improvement(*each) for each in trust.improvements()] for trust in scores]


@strawberry.type(description="One way to raise a trust score.")
class TrustImprovement:
    action: str = plain("What to do.")
    gain: float = plain("What that would add to the score.")


@strawberry.type(description="How far a dataset can be trusted. Each share runs from 0 to 1.")
class TrustScore:
    score: float = plain("0.4 * coverage + 0.3 * transparency + 0.3 * (1 - anomalyRate), to two decimals.")
    coverage: float = plain("The share of its columns whose origin is known.")
    transparency: float = plain("The share of its incoming edges whose logic was parsed or reported.")
    anomaly_rate: float = plain("The share of `observations` that failed; 0 where there are none.")
    observations: int = derived("observations.total", "Its finished runs and checks in the last 30 days.")
    improvements: list[TrustImprovement] = batched(_improvements, "What would raise the score, most first.")
