"""Why a dataset or column went wrong."""

from datetime import datetime
from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.code import CodeVersion
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import described_value
from catalog.api.graphql.fields import AsOf, derived, linked, plain, resolved
from catalog.api.graphql.observations import Check
from catalog.insight.causes.inquiry import find_root_cause
from catalog.model.errors import CatalogError
from catalog.model.times import PRESENT
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.entities import find_subject
from catalog.store.reads.jobs import load_jobs
from catalog.store.reads.runs import load_runs


@strawberry.enum(description="What happened. Each says what a cause's `urn` then names.")
class CauseKind(Enum):
    COLUMN_RENAMED = described_value(
        "COLUMN_RENAMED", "A removal and an addition look like one rename: the old column."
    )
    COLUMN_REMOVED = described_value("COLUMN_REMOVED", "A column went: the column.")
    COLUMN_RETYPED = described_value("COLUMN_RETYPED", "A column's type changed: the column.")
    COLUMN_ADDED = described_value("COLUMN_ADDED", "A column came, which seldom does harm: the column.")
    DATASET_DROPPED = described_value("DATASET_DROPPED", "A dataset was dropped: the dataset.")
    CODE_CHANGED = described_value(
        "CODE_CHANGED", "Code changed: its job, or the dataset that a SQL file builds."
    )
    INPUTS_CHANGED = described_value(
        "INPUTS_CHANGED", "A dataset's sources changed: its job, or else the dataset."
    )
    RUN_FAILED = described_value("RUN_FAILED", "One or more runs in a row failed: the job.")
    RUN_MISSING = described_value(
        "RUN_MISSING", "A job did not run when its rhythm says it should have: the job."
    )
    CHECK_FAILED = described_value("CHECK_FAILED", "A check began to fail: its column, or else its dataset.")
    ROW_COUNT_JUMP = described_value(
        "ROW_COUNT_JUMP", "A row count was far from what was expected: the dataset."
    )
    NULL_RATIO_JUMP = described_value("NULL_RATIO_JUMP", "The share of nulls rose sharply: the column.")


@strawberry.enum(description="Why a cause may have been missed.")
class CauseGapReason(Enum):
    UNKNOWN = described_value(
        "UNKNOWN", "Nothing is known to feed the dataset, and it is not a source of record."
    )
    TABLE_LEVEL = described_value(
        "TABLE_LEVEL", "The datasets that feed it are known, but not their columns."
    )
    PARTIAL = described_value("PARTIAL", "Some of its columns or statements are untraced.")
    MISSING_COLUMN = described_value(
        "MISSING_COLUMN", "A column that it does not have is still read from it."
    )
    UNWATCHED = described_value("UNWATCHED", "No run, check or measurement of it is recorded.")
    SILENT = described_value("SILENT", "The last run, check or measurement on the way is older than `since`.")
    NOT_EXAMINED = described_value(
        "NOT_EXAMINED", "Something lies before the `since` given, or beyond a limit."
    )


@strawberry.type(description="A place where a cause could hide.")
class CauseGap:
    dataset: lazy.Dataset = plain("Where: the subject's dataset, or one upstream.")
    reason: CauseGapReason = plain("What is missing there.")
    message: str = plain("The reason, as a sentence.")


@strawberry.type(description="A dataset on the way from a cause to the subject.")
class CauseStep:
    urn: str = plain("The column's URN, or else the dataset's.")
    dataset: lazy.Dataset = plain("The dataset.")
    column: lazy.Column | None = plain("The column, where the way leads through one that is known.")


@strawberry.type
class _Happening:
    kind: CauseKind = derived("finding.kind", "What happened.")
    at: datetime = derived(
        "finding.at", "When it happened, or was first seen. For a missing run, when it was due."
    )
    until: datetime | None = derived("finding.until", "When it healed or was undone. Null while it lasts.")
    urn: str = derived("finding.urn", "The dataset, column or job concerned.")
    summary: str = derived("finding.summary", "What happened, as a sentence. It quotes no code and no error.")
    dataset: lazy.Dataset = plain("The dataset that it happened to, or that the job builds.")
    column: lazy.Column | None = plain("The column that it happened to.")
    job: lazy.Job | None = linked("job_id", load_jobs, "The job that changed, failed or did not run.")
    run: lazy.Run | None = linked("run_id", load_runs, "The first run that failed, or reported the check.")
    check: Check | None = derived("finding.check", "The first result that failed.")
    value: float | None = derived("finding.value", "The row count or null ratio that was measured.")
    expected: float | None = derived("finding.expected", "What earlier measurements led one to expect.")


@strawberry.type(description="The recorded trouble that dates an incident.")
class Symptom(_Happening):
    pass


@strawberry.type(description="Something that may have caused the trouble.")
class Cause(_Happening):
    score: float = plain("From 0 to 1. It orders the causes, and is not a probability.")
    reasons: list[str] = plain("What raised or lowered the score, as sentences.")
    path: list[CauseStep] = plain("The way from the cause to the subject, with both ends.")
    code_version: CodeVersion | None = derived("finding.code_version", "The new code, its diff and commit.")
    new_column: str | None = derived("finding.new_column", "A renamed column's new name.")
    old_type: str | None = derived("finding.old_type", "The column's type before.")
    new_type: str | None = derived("finding.new_type", "The column's type after.")
    added_inputs: list[lazy.Dataset] = plain("The sources that began to be read.")
    removed_inputs: list[lazy.Dataset] = plain("The sources that ceased to be read.")


@strawberry.type(description="What changed upstream of a dataset or column before its trouble began.")
class RootCause:
    urn: str = plain("The dataset or column that was asked about.")
    symptom: Symptom | None = plain("The start of its trouble. Null if none is recorded.")
    since: datetime = plain("The time from which causes were looked for.")
    causes: list[Cause] = plain("Likeliest first. Empty if none was found, which `gaps` may account for.")
    gaps: list[CauseGap] = plain("Where a cause could hide.")


async def _root_cause(
    info: Info,
    ref: Annotated[str, strawberry.argument(description="The dataset or column that is wrong.")],
    since: Annotated[
        datetime | None,
        strawberry.argument(
            description="Look for causes from this time on. Default: a week before the symptom, or longer "
            "where jobs run seldom; with no symptom, the last 7 days."
        ),
    ] = None,
    as_of: AsOf = None,
) -> Any:
    if since and as_of and since > as_of:
        raise CatalogError("since: cannot be later than asOf.")
    snapshot = info.context.snapshot
    subject = await find_subject(snapshot, ref, ("dataset", "column"), as_of or PRESENT)
    if not isinstance(subject, DatasetRecord | ColumnRecord):
        return None
    return await find_root_cause(snapshot, subject, since)


@strawberry.type
class CauseQueries:
    root_cause: RootCause | None = resolved(
        _root_cause, "Why a dataset or column went wrong: what changed upstream, likeliest first."
    )
