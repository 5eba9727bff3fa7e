"""How far a dataset can be trusted, and what would raise that."""

from dataclasses import dataclass

from catalog.store.trust import Observations

COVERAGE_WEIGHT = 0.4
TRANSPARENCY_WEIGHT = 0.3
RELIABILITY_WEIGHT = 0.3


@dataclass(frozen=True)
class Trust:
    coverage: float
    transparency: float
    observations: Observations

    @property
    def anomaly_rate(self) -> float:
        return self.observations.failed / self.observations.total if self.observations.total else 0.0

    @property
    def score(self) -> float:
        return round(
            COVERAGE_WEIGHT * self.coverage
            + TRANSPARENCY_WEIGHT * self.transparency
            + RELIABILITY_WEIGHT * (1 - self.anomaly_rate),
            2,
        )

    def improvements(self) -> list[tuple[str, float]]:
        """Each action with what it would add to the score, largest first."""
        actions = [
            (
                "Document where every column comes from, or mark it as a source of record.",
                COVERAGE_WEIGHT * (1 - self.coverage),
            ),
            (
                "Ingest the SQL that builds it, or have its engine report column lineage.",
                TRANSPARENCY_WEIGHT * (1 - self.transparency),
            ),
            (
                f"Fix what failed or was anomalous in {self.observations.failed} of its last "
                f"{self.observations.total} runs, checks and rounds of measurements.",
                RELIABILITY_WEIGHT * self.anomaly_rate,
            ),
        ]
        ranked = sorted(actions, key=lambda action: -action[1])
        return [(action, round(gain, 2)) for action, gain in ranked if gain > 0]
