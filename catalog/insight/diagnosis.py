"""A dataset's own health, from its symptoms and the time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from catalog.insight.contracts.verdicts import Judge, Verdict, turning_points
from catalog.insight.freshness import ERROR_AFTER, WARN_AFTER, Freshness
from catalog.insight.wording import title_of
from catalog.model.contracts import TermState
from catalog.model.durations import format_duration
from catalog.model.health import TROUBLED, FreshnessState, State, Trouble
from catalog.model.times import BEGINNING, PRESENT, TICK
from catalog.store.reads.contracts import ContractRecord
from catalog.store.reads.observations import AnomalyRecord, CheckRecord
from catalog.store.reads.symptoms import Symptoms
from catalog.store.trust import WINDOW

_MILD = frozenset({"warn", "warning", "info", "low", "minor"})
_MISSED = {
    FreshnessState.LATE: (WARN_AFTER, State.DEGRADED),
    FreshnessState.STALE: (ERROR_AFTER, State.FAILING),
}


@dataclass(frozen=True)
class Finding:
    """Its message never quotes a tool, since some callers may not see errors and details."""

    kind: Trouble
    state: State
    observed_at: datetime
    message: str
    run_id: int | None = None
    column_id: int | None = None
    check: CheckRecord | None = None
    anomalies: Sequence[AnomalyRecord] = ()
    contract: ContractRecord | None = None
    verdict: Verdict | None = None


def findings(seen: Symptoms, time: datetime) -> Iterator[Finding]:
    for gone in seen.missing:
        what = f"{gone.dataset}.{gone.column}" if gone.column_id else gone.dataset
        message = f"It reads {what}, which is gone."
        yield Finding(Trouble.MISSING_INPUT, State.FAILING, gone.at, message, column_id=gone.column_id)
    for run in seen.runs:
        state, message = State.FAILING, f"The latest run of {run.job} failed."
        if seen.last_update and seen.last_update > run.at:
            state, message = State.DEGRADED, f"{message} Something else has updated the data since."
        yield Finding(Trouble.RUN_FAILURE, state, run.at, message, run.run_id)
    for check in seen.checks:
        state = State.DEGRADED if (check.severity or "").lower() in _MILD else State.FAILING
        message = f"The check {title_of(check)} failed."
        yield Finding(Trouble.CHECK_FAILURE, state, check.observed_at, message, check.run_id, check=check)
    yield from _overdue(Freshness(seen.properties, seen.last_update, time))
    yield from _anomalous([each for each in seen.anomalies if each.observed_at + WINDOW > time])
    yield from _breaches(seen, time)


def _breaches(seen: Symptoms, time: datetime) -> Iterator[Finding]:
    if seen.facts is None:
        return
    judge = Judge(seen.facts, time)
    for contract in seen.contracts:
        for verdict in judge.verdicts(contract):
            term, kept, evidence, observed_at = verdict
            if kept is TermState.BREACHED:
                state = State.DEGRADED if term.severity in _MILD else State.FAILING
                since = max(observed_at or BEGINNING, contract.valid_from)
                message = f"The contract {contract.promise.name} promises that {term.text}. {evidence}"
                yield Finding(
                    Trouble.CONTRACT_BREACH, state, since, message, contract=contract, verdict=verdict
                )


def _overdue(freshness: Freshness) -> Iterator[Finding]:
    if freshness.state in _MISSED and (updated := freshness.last_updated_at):
        key, state = _MISSED[freshness.state]
        deadline = freshness.deadline(key) or updated
        age, target = format_duration(freshness.time - updated), format_duration(deadline - updated)
        yield Finding(Trouble.OVERDUE, state, deadline, f"It was last updated {age} ago; {key} is {target}.")


def _anomalous(anomalies: list[AnomalyRecord]) -> Iterator[Finding]:
    """One finding for all, since a short load moves every column's numbers at once."""
    if not anomalies:
        return
    anomalies.sort(key=lambda each: (each.column or "", each.name))
    message = anomaly_message(anomalies[0])
    if len(anomalies) > 1:
        message += f" In all, {len(anomalies):,} measurements are unusual."
    latest = max(each.observed_at for each in anomalies)
    yield Finding(Trouble.ANOMALY, State.DEGRADED, latest, message, anomalies=anomalies)


def anomaly_message(seen: AnomalyRecord) -> str:
    shown = "{:.1%}".format if seen.name == "null_ratio" else _number
    return f"{title_of(seen)} is {shown(seen.value)}, where about {shown(seen.expected)} was expected."


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e15 else f"{value:.3g}"


def own_state(seen: Symptoms | None, time: datetime) -> State:
    if seen is None:
        return State.UNKNOWN
    states = {finding.state for finding in findings(seen, time)}
    for state in TROUBLED:
        if state in states:
            return state
    is_watched = seen.last_observed is not None and seen.last_observed + WINDOW > time
    is_fresh = Freshness(seen.properties, seen.last_update, time).state is FreshnessState.FRESH
    return State.HEALTHY if is_watched or is_fresh else State.UNKNOWN


def outlook(seen: Symptoms, time: datetime) -> list[tuple[datetime, datetime, State]]:
    """Its state at `time` and each one after it if nothing more is heard, as (start, end, state)."""
    freshness = Freshness(seen.properties, seen.last_update, time)
    turns = {deadline + TICK for key in (WARN_AFTER, ERROR_AFTER) if (deadline := freshness.deadline(key))}
    turns.update(each.observed_at + WINDOW for each in seen.anomalies)
    if seen.facts:
        turns.update(turning_points(seen.contracts, seen.facts))
    if seen.last_observed:
        turns.add(seen.last_observed + WINDOW)
    spans = [(BEGINNING, PRESENT, own_state(seen, time))]
    for turn in sorted(turn for turn in turns if turn > time):
        start, _, before = spans[-1]
        if (state := own_state(seen, turn)) is not before:
            spans[-1:] = [(start, turn, before), (turn, PRESENT, state)]
    return [span for span in spans if span[2] is not State.UNKNOWN]
