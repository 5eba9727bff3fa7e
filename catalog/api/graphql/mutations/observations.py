"""Checks and measurements from tools that send no events."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import given_or, optional, plain, resolved
from catalog.api.graphql.mutations.base import ChangePayload, apply_each, reason
from catalog.ingest.edits.editor import Editor
from catalog.ingest.edits.observations import RETRY_MINUTES, Recorder

_REF = "The dataset or column that it is about."
_AT = (
    "When it was observed. Another result for the same time corrects the first. Default: now, "
    f"and then the same result again within {RETRY_MINUTES} minutes is a repeat."
)
_LIST = strawberry.argument(description="Up to 1,000.")


@strawberry.input(description="A number about a dataset or one of its columns.")
class MeasurementInput:
    ref: str = plain(_REF)
    name: str = plain("What was measured, such as `row_count`, `null_count` or `null_ratio`.")
    value: float = plain("The number, which must be finite.")
    at: datetime | None = optional(_AT)
    reason: str | None = reason()


@strawberry.input(description="The result of a data test.")
class CheckInput:
    ref: str = plain(_REF)
    name: str = plain("The test, such as `not_null`.")
    passed: bool = plain("Whether the data met it.")
    severity: str | None = optional("How serious a failure is, such as `warn` or `error`.")
    detail: str | None = optional("What else the tool said.")
    at: datetime | None = optional(_AT)
    reason: str | None = reason()


async def _add_measurements(info: Info, input: Annotated[list[MeasurementInput], _LIST]) -> Any:
    recorder = Recorder()

    async def add(editor: Editor, given: MeasurementInput) -> None:
        await recorder.measure(editor, given.ref, given.name, given_or(given.at, None), given.value)

    return await apply_each(info, input, add)


async def _add_checks(info: Info, input: Annotated[list[CheckInput], _LIST]) -> Any:
    recorder = Recorder()

    async def add(editor: Editor, given: CheckInput) -> None:
        severity, detail = given_or(given.severity, None), given_or(given.detail, None)
        at = given_or(given.at, None)
        await recorder.check(editor, given.ref, given.name, at, given.passed, severity, detail)

    return await apply_each(info, input, add)


@strawberry.type
class ObservationMutations:
    add_measurements: ChangePayload = resolved(_add_measurements, "Record numbers about datasets or columns.")
    add_checks: ChangePayload = resolved(_add_checks, "Record results of tests on datasets or columns.")
