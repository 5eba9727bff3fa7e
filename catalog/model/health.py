"""The words of health."""

from enum import StrEnum


class State(StrEnum):
    HEALTHY = "HEALTHY"
    DEGRADED = "DEGRADED"
    FAILING = "FAILING"
    UNKNOWN = "UNKNOWN"


TROUBLED = (State.FAILING, State.DEGRADED)


class Trouble(StrEnum):
    MISSING_INPUT = "MISSING_INPUT"
    RUN_FAILURE = "RUN_FAILURE"
    CHECK_FAILURE = "CHECK_FAILURE"
    OVERDUE = "OVERDUE"
    ANOMALY = "ANOMALY"
    CONTRACT_BREACH = "CONTRACT_BREACH"


class FreshnessState(StrEnum):
    FRESH = "FRESH"
    LATE = "LATE"
    STALE = "STALE"
    NO_TARGET = "NO_TARGET"
    UNKNOWN = "UNKNOWN"
