"""Checks and measurements."""

from datetime import datetime

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.fields import linked, plain
from catalog.store.reads.runs import load_runs


@strawberry.type
class _Observation:
    name: str = plain("What was looked at, such as `not_null` or `row_count`.")
    column: str | None = plain("The column's name. Null where it is about the whole dataset.")
    observed_at: datetime = plain("When it was reported.")
    run: lazy.Run | None = linked("run_id", load_runs, "The run that reported it.")


@strawberry.type(description="The result of a data test.")
class Check(_Observation):
    passed: bool = plain("Whether the data met the test.")
    severity: str | None = plain("How serious a failure is, in the tool's own word.")
    detail: str | None = plain("What else the tool said.")


@strawberry.type(description="A number about a dataset or one of its columns.")
class Measurement(_Observation):
    value: float = plain("The number.")


@strawberry.type(description="A measurement that lay far from what the earlier ones predicted.")
class Anomaly:
    name: str = plain("What was measured, such as `row_count`, `rows_written` or `null_ratio`.")
    column: str | None = plain("The column's name. Null where it is about the whole dataset.")
    observed_at: datetime = plain("When it was reported.")
    value: float = plain("The number.")
    expected: float = plain("The baseline: what the earlier ones predicted.")
