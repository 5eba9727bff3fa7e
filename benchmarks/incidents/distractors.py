"""Harmless changes, placed so that none is as good an answer as the true cause."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from benchmarks.incidents.faults import renaming
from benchmarks.incidents.pipeline import UNUSED, Column, Pipeline, Table
from benchmarks.incidents.simulation import Change, setting

# Before the week that is searched when no symptom is recorded, with a day's lag to spare.
_LONG_AGO = 9


class Distractor(NamedTuple):
    what: str
    table: Table
    changes: list[Change]


@dataclass
class Scene:
    pipeline: Pipeline
    random: Random
    days_ago: int
    # Of the true cause; None in a pipeline that has none.
    culprit: Table | None
    has_symptom: bool
    asks_column: bool

    def near(self) -> int:
        return max(0, self.days_ago + self.random.randint(-2, 3))

    def old(self) -> int:
        return self.random.randint(_LONG_AGO, self.pipeline.days - 3)

    def earlier(self) -> int:
        """Long enough before the trouble that good runs lie between."""
        return self.days_ago + self.random.randint(3, 5) if self.has_symptom else self.old()

    def innocent(self) -> list[Table]:
        pipeline = self.pipeline
        aside = (self.culprit, pipeline.unrelated, pipeline.spare)
        return [table for table in pipeline.tables if table not in aside]


def choose_distractors(scene: Scene) -> list[Distractor]:
    possible = [*_unused(scene), *_unrelated(scene), *_code(scene), *_failures(scene), *_checks(scene)]
    return scene.random.sample(possible, scene.random.randint(2, 5))


def _unused(scene: Scene) -> Iterator[Distractor]:
    table, day = scene.pipeline.path[0][0], scene.near()
    changes = (
        renaming(day, table, UNUSED[0], "notes_text"),
        renaming(day, table, UNUSED[0], None),
        setting(day, table.columns[UNUSED[0]], type="jsonb"),
        setting(day, table.columns[UNUSED[0]], nulls=0.6),
    )
    yield Distractor("an unused column changed", table, [scene.random.choice(changes)])
    added = Change(scene.near(), lambda: table.columns.update(is_test=Column("boolean")))
    yield Distractor("a column was added", table, [added])


def _unrelated(scene: Scene) -> Iterator[Distractor]:
    if table := scene.pipeline.unrelated:
        failure = setting(scene.near(), table, error="permission denied for schema exports")
        yield Distractor("an unrelated job fails", table, [failure])
        filtered = setting(scene.near(), table, condition="< 100", share=0.2)
        yield Distractor("an unrelated table shrank", table, [filtered])
        dropped = renaming(scene.near(), table, scene.pipeline.path[0][1], None)
        yield Distractor("an unrelated table lost a column", table, [dropped])


def _code(scene: Scene) -> Iterator[Distractor]:
    coded = [table for table in scene.innocent() if table.inputs and table.sends_sql]
    if coded:
        table = scene.random.choice(coded)
        yield Distractor("code was reformatted", table, [setting(scene.near(), table, is_reformatted=True)])
        table = scene.random.choice(coded)
        other = next(column for column in table.columns.values() if column.type == "text")
        # Every column is on the path of a question about the whole dataset.
        day = scene.near() if scene.asks_column else scene.earlier()
        yield Distractor(
            "another column's code changed", table, [setting(day, other, expression="lower({})")]
        )
    if on_path := [(table, name) for table, name in scene.pipeline.path if table in coded]:
        table, name = scene.random.choice(on_path)
        change = setting(scene.old(), table.columns[name], expression="abs({})")
        yield Distractor("the column's code changed long ago", table, [change])
    table, name = scene.pipeline.path[0]
    if table is not scene.culprit:
        widened = setting(scene.old(), table.columns[name], type="bigint")
        yield Distractor("the column was widened long ago", table, [widened])


def _failures(scene: Scene) -> Iterator[Distractor]:
    table, day = scene.random.choice(scene.innocent()), scene.near()
    changes = [setting(day, table, needs_retry=True), setting(day - 1, table, needs_retry=False)]
    yield Distractor("a failure was retried", table, changes)
    table, day = scene.random.choice(scene.innocent()), scene.earlier()
    changes = [setting(day, table, error="deadlock detected"), setting(day - 1, table, error=None)]
    yield Distractor("a failure healed", table, changes)


def _checks(scene: Scene) -> Iterator[Distractor]:
    def failing(day: int, table: Table, name: str) -> list[Change]:
        # Only a source's unused columns are off the path of a question about the whole dataset.
        column = UNUSED[1] if not table.inputs else "status" if "status" in table.columns else "region"
        return [Change(day, lambda: table.failing_checks.append((name, column)))]

    tables = [table for table in scene.innocent() if scene.asks_column or not table.inputs]
    table = scene.random.choice(tables)
    yield Distractor("a check always fails", table, failing(scene.pipeline.days - 1, table, "unique"))
    table = scene.random.choice(tables)
    yield Distractor("another column's check fails", table, failing(scene.near(), table, "accepted_values"))
