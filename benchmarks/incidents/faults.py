"""The true causes. Each makes one change, and says which answers name it."""

from collections.abc import Callable
from itertools import product
from random import Random
from typing import NamedTuple

from benchmarks.incidents.pipeline import Pipeline, Table
from benchmarks.incidents.simulation import Change, setting

_ERRORS = ("permission denied for schema", "could not extend file: no space left on device", "out of memory")
_COLUMN_QUALITY = ("CHECK_FAILED", "NULL_RATIO_JUMP")


class Fault(NamedTuple):
    table: Table
    change: Change
    # Pairs of a kind and a URN.
    answers: set[tuple[str, str]]


def renaming(days_ago: int, table: Table, old: str, new: str | None) -> Change:
    """With no new name, the column is removed."""

    def make() -> None:
        renamed = ((new if name == old else name, column) for name, column in table.columns.items())
        table.columns = {name: column for name, column in renamed if name}

    return Change(days_ago, make)


def _column_renamed(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    table, old = pipeline.path[0]
    new = random.choice((f"{old}_value", f"total_{old}", f"{old}_v2", old[:3] + "_num", "metric_1"))
    answer = ("COLUMN_RENAMED", pipeline.column_urn(table, old))
    return Fault(table, renaming(days_ago, table, old, new), {answer})


def _column_removed(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    table, old = pipeline.path[0]
    answer = ("COLUMN_REMOVED", pipeline.column_urn(table, old))
    return Fault(table, renaming(days_ago, table, old, None), {answer})


def _column_retyped(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    table, name = pipeline.path[0]
    answer = ("COLUMN_RETYPED", pipeline.column_urn(table, name))
    return Fault(table, setting(days_ago, table.columns[name], type="text"), {answer})


def _code_changed(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    table, name = random.choice(pipeline.path[1:])
    column, lost = table.columns[name], random.uniform(0.55, 0.8)
    changes = (
        setting(days_ago, column, expression="case when {0} > 100 then {0} end", nulls=lost),
        setting(days_ago, column, expression="{} * 1000", is_invalid=True),
        setting(days_ago, table, condition=f"< {random.randint(500, 900)}", share=1 - lost),
    )
    return Fault(table, random.choice(changes), {("CODE_CHANGED", pipeline.job_urn(table))})


def _inputs_changed(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    (source, name), (table, _), spare = *pipeline.path[:2], pipeline.spare
    assert spare
    # The copy has always been incomplete, and nobody checks it.
    spare.sends_checks = False
    if random.random() < 0.5:
        spare.share = random.uniform(0.15, 0.4)
    else:
        spare.columns[name].nulls = random.uniform(0.3, 0.7)
    inputs = [spare if each is source else each for each in table.inputs]
    job, dataset = pipeline.job_urn(table), pipeline.dataset_urn(table)
    answers = {("INPUTS_CHANGED", job), ("INPUTS_CHANGED", dataset), ("CODE_CHANGED", job)}
    return Fault(table, setting(days_ago, table, inputs=inputs), answers)


def _run_failed(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    table, _ = random.choice(pipeline.path)
    change = setting(days_ago, table, error=random.choice(_ERRORS))
    return Fault(table, change, {("RUN_FAILED", pipeline.job_urn(table))})


def _run_missing(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    table, _ = random.choice(pipeline.path[:-1])
    return Fault(table, setting(days_ago, table, is_paused=True), {("RUN_MISSING", pipeline.job_urn(table))})


def _bad_values(pipeline: Pipeline, days_ago: int, **values: object) -> Fault:
    table, name = pipeline.path[0]
    urns = (pipeline.dataset_urn(table), pipeline.column_urn(table, name))
    return Fault(table, setting(days_ago, table.columns[name], **values), set(product(_COLUMN_QUALITY, urns)))


def _check_failed(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    pipeline.path[0][0].sends_checks = True
    return _bad_values(pipeline, days_ago, is_invalid=True)


def _null_ratio_jump(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    pipeline.path[0][0].sends_nulls = True
    return _bad_values(pipeline, days_ago, nulls=random.uniform(0.15, 0.8))


def _row_count_jump(pipeline: Pipeline, days_ago: int, random: Random) -> Fault:
    table, _ = pipeline.path[0]
    table.sends_rows = True
    # New rows in a lookup table match nothing, and so would harm nothing.
    can_grow = "id" in table.columns
    share = random.uniform(2.5, 4) if can_grow and random.random() < 0.5 else random.uniform(0.05, 0.35)
    answer = ("ROW_COUNT_JUMP", pipeline.dataset_urn(table))
    return Fault(table, setting(days_ago, table, share=share), {answer})


FAULTS: dict[str, Callable[[Pipeline, int, Random], Fault]] = {
    "COLUMN_RENAMED": _column_renamed,
    "COLUMN_REMOVED": _column_removed,
    "COLUMN_RETYPED": _column_retyped,
    "CODE_CHANGED": _code_changed,
    "INPUTS_CHANGED": _inputs_changed,
    "RUN_FAILED": _run_failed,
    "RUN_MISSING": _run_missing,
    "CHECK_FAILED": _check_failed,
    "ROW_COUNT_JUMP": _row_count_jump,
    "NULL_RATIO_JUMP": _null_ratio_jump,
}
