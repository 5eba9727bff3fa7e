"""Runs, and the events that report them."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, paged, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import RunState
from catalog.api.graphql.fields import linked, loaded, plain, resolved
from catalog.api.graphql.nodes import Node
from catalog.api.graphql.scalars import JSON, BigInt
from catalog.model.times import PRESENT
from catalog.store.reads import events as event_reads
from catalog.store.reads import refs, runs
from catalog.store.reads.jobs import load_jobs


@strawberry.type(description="One dataset as a run read or wrote it.")
class RunDataset:
    dataset: lazy.Dataset = plain("The dataset.")
    version: str | None = plain("Its version or snapshot, in its own system's terms.")
    rows: BigInt | None = plain("How many rows the run read or wrote.")
    bytes: BigInt | None = plain("How many bytes the run read or wrote.")


@strawberry.type(description="An event as it arrived, less its secrets.")
class RawEvent:
    received_at: datetime = plain("When it first arrived.")
    body: JSON | None = plain("The event, unknown facets included. Null where `viewer` says it is withheld.")


@strawberry.type(description="An event that was refused.")
class RejectedEvent:
    received_at: datetime = plain("When it arrived.")
    place: str = plain("The request, or the file and line, that it came from.")
    reason: str = plain("What is wrong with it.")
    body: str = plain("Its text, less its secrets. It need not be valid JSON.")


@strawberry.type(description="One execution of a job. Under `asOf`, one that ended later is still running.")
class Run(Node):
    run_id: str = plain("The id that its events gave. Other jobs may use the same one.")
    job: lazy.Job = linked("job_id", load_jobs, "The job that ran.")
    parent: lazy.Run | None = linked("parent_id", runs.load_runs, "The run that it is part of.")
    state: RunState = plain("How far it has got.")
    started_at: datetime | None = plain("When it started, if that was reported.")
    ended_at: datetime | None = plain("When it ended.")
    duration_seconds: float | None = plain("From start to end, where both are known.")
    triggered_by: str | None = plain("Who or what started it.")
    error: str | None = plain("Why it failed. Null too where `viewer` says it is withheld.")
    rows_written: BigInt | None = plain("Rows written, over all its outputs.")
    bytes_written: BigInt | None = plain("Bytes written, over all its outputs.")
    facets: JSON = loaded(
        runs.facets,
        'The latest value of each run facet, whatever `asOf` is. Withheld, it is `{"_withheld": true}`.',
    )
    inputs: list[RunDataset] = loaded(partial(runs.uses, outputs=False), "What it read.")
    outputs: list[RunDataset] = loaded(partial(runs.uses, outputs=True), "What it wrote.")
    events: Connection[RawEvent] = paged(
        event_reads.of_run, "All its events as they arrived, whatever `asOf` is."
    )

    @classmethod
    def is_type_of(cls, value: object, _: object) -> bool:
        return isinstance(value, runs.RunRecord)


async def _run(
    info: Info,
    run_id: Annotated[str, strawberry.argument(description="The id that its events gave.")],
    job: Annotated[
        str | None, strawberry.argument(description="A ref to its job, needed where jobs share the id.")
    ] = None,
) -> Any:
    return await refs.find_run(info.context.snapshot, run_id, job, PRESENT)


def _runs(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(runs.all_runs(PRESENT), first, after)


def _rejected_events(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(event_reads.rejected(), first, after)


@strawberry.type
class RunQueries:
    run: Run | None = resolved(_run, "One run.")
    runs: Connection[Run] = resolved(_runs, "Every run, newest first.")
    rejected_events: Connection[RejectedEvent] = resolved(
        _rejected_events, "Refused events, newest first. For admins."
    )
