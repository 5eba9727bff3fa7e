"""Where the time goes on the way to a dashboard."""

from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import AsOf, linked, plain
from catalog.insight.bottlenecks import find_bottlenecks
from catalog.model.times import PRESENT
from catalog.store.reads.datasets import load_datasets
from catalog.store.reads.jobs import load_jobs
from catalog.store.reads.refs import find_dataset
from catalog.store.reads.timings import RUNS_TIMED


@strawberry.type(description="One job of a critical path.")
class CriticalStep:
    job: lazy.Job = linked("job_id", load_jobs, "The job.")
    dataset: lazy.Dataset = linked("dataset_id", load_datasets, "What it writes on this path.")
    runs: int = plain(f"How many completed runs were timed: the latest, up to {RUNS_TIMED}.")
    run_seconds: float = plain("The median time from its start to its end.")
    wait_seconds: float | None = plain(
        "The median time from the end of the last job that it reads from to its start. Null if unknown."
    )
    share: float = plain("Its run and its wait, as a share of the whole path's time.")


@strawberry.type(description="A step whose time is unknown, and so counts as none.")
class UntimedStep:
    dataset: lazy.Dataset = plain("What it writes.")
    job: lazy.Job | None = linked(
        "job_id",
        load_jobs,
        "A job with no completed run that has a start and an end. Null if no job is known.",
    )


@strawberry.type(
    description="The slowest chain of jobs to a dataset. Each list is whole, or the query fails."
)
class Bottlenecks:
    dataset: lazy.Dataset = plain("Where the chain leads.")
    steps: list[CriticalStep] = plain("The critical path, first job first.")
    total_seconds: float = plain("The sum of its run times and waits.")
    untimed: list[UntimedStep] = plain("Steps anywhere upstream whose time is unknown.")
    gaps: list[lazy.Dataset] = plain("Datasets beyond which there may be steps that the catalog cannot see.")
    complete: bool = plain("True if nothing is untimed and there are no gaps.")


async def bottlenecks(
    info: Info,
    ref: Annotated[str, strawberry.argument(description="A dashboard, or any other dataset.")],
    as_of: AsOf = None,
) -> Any:
    dataset = await find_dataset(info.context.snapshot, ref, as_of or PRESENT)
    return dataset and await find_bottlenecks(info.context.snapshot, dataset)
