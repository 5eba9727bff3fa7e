"""Puts a pipeline, a true cause and distractors together."""

from collections.abc import Iterator
from datetime import datetime
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from benchmarks.incidents.distractors import Scene, choose_distractors
from benchmarks.incidents.events import Event
from benchmarks.incidents.faults import FAULTS
from benchmarks.incidents.pipeline import make_pipeline
from benchmarks.incidents.simulation import Simulation

_OF_WHOLE_TABLES = ("RUN_FAILED", "RUN_MISSING", "ROW_COUNT_JUMP")
_SEEN_IN_METRICS = ("NULL_RATIO_JUMP", "ROW_COUNT_JUMP", "INPUTS_CHANGED")


class Incident(NamedTuple):
    number: int
    # None for a pipeline in which nothing is wrong.
    kind: str | None
    ref: str
    # The pairs of a kind and a URN that name the true cause.
    answers: set[tuple[str, str]]
    story: list[str]
    events: list[Event]


def incidents(seed: int, count: int, end: datetime) -> Iterator[Incident]:
    """`count` incidents, of each kind in turn, then a sixth as many pipelines with distractors alone."""
    kinds = [*islice(cycle(FAULTS), count), *[None] * max(1, count // 6)]
    return (_incident(number, kind, Random(f"{seed} {number}"), end) for number, kind in enumerate(kinds))


def _incident(number: int, kind: str | None, random: Random, end: datetime) -> Incident:
    pipeline = make_pipeline(
        number, random, needs_sql=kind == "CODE_CHANGED", needs_spare=kind == "INPUTS_CHANGED"
    )
    asked, column = pipeline.path[-1]
    is_watched = random.random() < 0.8
    asked.sends_rows = asked.sends_nulls = is_watched
    asked.sends_checks = is_watched and (kind not in _SEEN_IN_METRICS or asked.sends_checks)
    asks_column = random.random() < (0.4 if kind in _OF_WHOLE_TABLES else 0.8)
    ref = pipeline.column_urn(asked, column) if asks_column else pipeline.dataset_urn(asked)

    days_ago = random.randint(1 if pipeline.is_lagging or kind == "RUN_MISSING" else 0, 4)
    fault = FAULTS[kind](pipeline, days_ago, random) if kind else None
    scene = Scene(
        pipeline, random, days_ago, fault.table if fault else None, is_watched and bool(fault), asks_column
    )
    distractors = choose_distractors(scene)
    changes = [change for each in distractors for change in each.changes]
    story = [
        f"{each.changes[0].days_ago} days ago, {each.table.short_name}: {each.what}" for each in distractors
    ]
    if fault:
        changes.append(fault.change)
        story.insert(0, f"{days_ago} days ago, {fault.table.short_name}: {kind}")
    if not is_watched:
        story.append(f"{asked.short_name} has no measurements")
    events = list(Simulation(pipeline, random).run(changes, end))
    return Incident(number, kind, ref, fault.answers if fault else set(), story, events)
