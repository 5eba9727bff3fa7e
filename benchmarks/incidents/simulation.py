"""Runs a pipeline day by day. Each job reads what its inputs hold, so effects travel by themselves."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from benchmarks.incidents.events import Event, Quality, completed, failed
from benchmarks.incidents.pipeline import Pipeline, Table

_MOST_NULLS = 0.1
_QUIET_DAY_SHARE = 0.6


class Change(NamedTuple):
    """Made before that day's first run."""

    days_ago: int
    make: Callable[[], None]


def setting(days_ago: int, target: object, **values: object) -> Change:
    return Change(days_ago, lambda: vars(target).update(values))


@dataclass
class _Contents:
    rows: float
    # Of the usual rows. A lookup table that lacks some leaves nulls after the join.
    share: float
    types: dict[str, str]
    nulls: dict[str, float] = field(default_factory=dict)
    invalid: set[str] = field(default_factory=set)
    is_stale: bool = False
    was_built: bool = True


class Simulation:
    def __init__(self, pipeline: Pipeline, random: Random) -> None:
        self._pipeline, self._random = pipeline, random
        self._first_quiet_day = random.randrange(7)
        self._unreadable_share = random.uniform(0.3, 1)
        self._held: dict[Table, _Contents] = {}
        for table in pipeline.tables:
            self._held[table] = self._build(table, pipeline.days)

    def run(self, changes: list[Change], end: datetime) -> Iterator[Event]:
        schedule = sorted(self._pipeline.tables, key=lambda table: -table.hours_before_end)
        for days_ago in reversed(range(self._pipeline.days)):
            for change in changes:
                if change.days_ago == days_ago:
                    change.make()
            for table in schedule:
                delay = timedelta(seconds=self._random.randrange(480))
                at = end - timedelta(days=days_ago, hours=table.hours_before_end) + delay
                yield from self._run_job(table, days_ago, at.replace(microsecond=0))

    def _run_job(self, table: Table, days_ago: int, at: datetime) -> Iterator[Event]:
        pipeline = self._pipeline
        is_blocked = pipeline.waits and not all(self._held[each].was_built for each in table.inputs)
        error = table.error or self._schema_error(table)
        if table.is_paused or is_blocked or error:
            self._held[table].is_stale, self._held[table].was_built = True, False
            if error and not (table.is_paused or is_blocked):
                yield failed(pipeline, table, at, error)
            return
        if table.needs_retry:
            yield failed(pipeline, table, at - timedelta(minutes=6), "connection reset by peer")
        self._held[table] = self._build(table, days_ago)
        yield completed(pipeline, table, at, self._quality(table))

    def _unreadable(self, table: Table) -> Iterator[tuple[str, str]]:
        """Columns whose source is gone or has become text, with the error that a strict job gives."""
        for name, column in table.columns.items():
            if column.source:
                place, source = column.source
                kind = self._held[table.inputs[place]].types.get(source)
                if kind is None:
                    yield name, f'column "{source}" does not exist'
                elif kind == "text" != column.type:
                    yield name, f'column "{name}" is of type {column.type} but expression is of type text'

    def _schema_error(self, table: Table) -> str | None:
        return (
            next((error for _, error in self._unreadable(table)), None) if self._pipeline.is_strict else None
        )

    def _build(self, table: Table, days_ago: int) -> _Contents:
        inputs = [self._held[each] for each in table.inputs]
        if inputs:
            rows, share = inputs[0].rows, inputs[0].share
        else:
            is_quiet = table.is_weekly and (days_ago + self._first_quiet_day) % 7 < 2
            trend = (1 - 0.002 * days_ago) * (_QUIET_DAY_SHARE if is_quiet else 1)
            rows, share = table.usual_rows * trend * self._random.gauss(1, 0.02), 1
        types = {name: column.type for name, column in table.columns.items()}
        built = _Contents(rows * table.share, share * table.share, types)
        built.is_stale = any(each.is_stale for each in inputs)
        unreadable = dict(self._unreadable(table))
        for name, column in table.columns.items():
            kept = 1 - min(1, column.nulls * self._random.uniform(0.9, 1.1))
            if column.is_invalid:
                built.invalid.add(name)
            if name in unreadable:
                kept *= 1 - self._unreadable_share
            elif column.source:
                place, source = column.source
                kept *= (1 - inputs[place].nulls[source]) * (min(1, inputs[place].share) if place else 1)
                if source in inputs[place].invalid:
                    built.invalid.add(name)
            built.nulls[name] = 1 - kept
        return built

    def _quality(self, table: Table) -> Quality:
        held = self._held[table]
        checks: list[tuple[str, str | None, bool]] = [(*check, False) for check in table.failing_checks]
        if table.sends_checks:
            checks += [("recency", None, not held.is_stale)] if table.inputs else []
            for name, column in table.columns.items():
                if column.type != "text" and not name.endswith("id") and column.type != "boolean":
                    checks.append(("mostly_not_null", name, held.nulls[name] < _MOST_NULLS))
                    checks.append(("accepted_range", name, name not in held.invalid))
        nulls = {name: round(ratio * held.rows) for name, ratio in held.nulls.items()}
        return Quality(round(held.rows), nulls, checks)
