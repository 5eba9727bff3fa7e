"""Promises about how fresh a dataset's data is."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import AsOf, linked, loaded, plain, resolved
from catalog.insight import service_levels as levels
from catalog.model.names import LabelKind
from catalog.model.times import PRESENT
from catalog.store.reads import labels
from catalog.store.reads.jobs import load_jobs
from catalog.store.reads.refs import find_dataset
from catalog.store.reads.runs import load_runs
from catalog.store.reads.snapshot import Snapshot


@strawberry.enum(description="Whether a service level holds.")
class ServiceLevelState(Enum):
    MET = strawberry.enum_value(levels.State.MET, description="All of its data is fresh enough.")
    BREACHED = strawberry.enum_value(levels.State.BREACHED, description="Some of its data is too old.")
    UNKNOWN = strawberry.enum_value(
        levels.State.UNKNOWN, description="Nothing is known to be late, but there are `gaps` or a `problem`."
    )


@strawberry.enum(description="What is not known about a dataset under a service level.")
class ServiceLevelGapReason(Enum):
    FRESHNESS = strawberry.enum_value(levels.Blind.FRESHNESS, description="When it was last updated.")
    LINEAGE = strawberry.enum_value(levels.Blind.LINEAGE, description="All that feeds it.")


@strawberry.type(description="A place where older data could hide.")
class ServiceLevelGap:
    dataset: lazy.Dataset = plain("Where: the dataset itself, or one upstream.")
    reason: ServiceLevelGapReason = plain("What is not known there.")
    message: str = plain("The reason, as a sentence.")


async def _owners(snapshot: Snapshot, steps: Sequence[levels.LateStep]) -> Sequence[object]:
    return await labels.assigned(LabelKind.OWNER, snapshot, [step.dataset for step in steps])


@strawberry.type(description="A dataset that is late by itself, and does not merely wait for another.")
class LateStep:
    dataset: lazy.Dataset = plain("The dataset.")
    last_updated_at: datetime = plain("When its data was last written.")
    age_seconds: float = plain("How long before the time asked about that was.")
    job: lazy.Job | None = linked("job_id", load_jobs, "The job that writes it; of several, the last to run.")
    latest_run: lazy.Run | None = linked("run_id", load_runs, "That job's latest run, whatever came of it.")
    owners: list[lazy.Owner] = loaded(_owners, "The dataset's owners, by name. The job has its own.")
    path: list[lazy.Dataset] = plain("A shortest way from it to the promised dataset, with both ends.")


def _judged(part: str, description: str) -> Any:
    return loaded(levels.verdicts, description, part=part)


@strawberry.type(
    description=f"The promise in a dataset's `{levels.FRESH_WITHIN}` property, and how it stands."
)
class ServiceLevel:
    dataset: lazy.Dataset = plain("The dashboard or other dataset that the promise is about.")
    fresh_within: str = plain("How old its data may be, as written, such as `12h`.")
    problem: str | None = plain("Why `freshWithin` cannot be read.")
    state: ServiceLevelState = _judged("state", "Whether the promise holds.")
    data_as_of: datetime | None = _judged(
        "data_as_of", "The oldest last update of it and of all upstream. With `gaps`, the truth may be older."
    )
    age_seconds: float | None = _judged("age_seconds", "How long before the time asked about that was.")
    breached_by: list[LateStep] = _judged(
        "breached_by", "The steps that break it: those with nothing late upstream first, then the oldest."
    )
    gaps: list[ServiceLevelGap] = _judged("gaps", "Where freshness or lineage is not known, nearest first.")


async def _service_level(
    info: Info,
    ref: Annotated[str, strawberry.argument(description="The ref of a dashboard or other dataset.")],
    as_of: AsOf = None,
) -> Any:
    return levels.service_level_of(await find_dataset(info.context.snapshot, ref, as_of or PRESENT))


def _service_levels(as_of: AsOf = None, first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(levels.all_service_levels(as_of or PRESENT), first, after)


@strawberry.type
class ServiceLevelQueries:
    service_level: ServiceLevel | None = resolved(
        _service_level, "One dataset's service level. Null where it has none, or the ref matches nothing."
    )
    service_levels: Connection[ServiceLevel] = resolved(
        _service_levels, "Every service level, by the name of its dataset, less dropped ones."
    )
