"""Jobs."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.code import CodeVersion
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, paged, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.datasets import Dataset, Property
from catalog.api.graphql.fields import AsOf, linked, loaded, plain, resolved
from catalog.api.graphql.labels import (
    GlossaryTerm,
    Owner,
    Ownership,
    Tag,
    TagAssignment,
    assigned,
    assignments,
)
from catalog.api.graphql.nodes import Node, edit_version
from catalog.model.names import LabelKind
from catalog.model.times import PRESENT
from catalog.store.reads import code as code_reads
from catalog.store.reads import datasets, jobs, pruned, refs
from catalog.store.reads import runs as run_reads


@strawberry.type(description="A task, model or script that reads or writes datasets.")
class Job(Node):
    urn: str = plain("`urn:job:{namespace}:{name}`.")
    namespace: str = plain("The scheduler or project that it belongs to.")
    name: str = plain("Its name within the namespace.")
    description: str | None = plain("What it does.")
    code: str | None = plain("Its SQL or source code, with secrets removed. See `Viewer.withheld`.")
    code_versions: Connection[CodeVersion] = paged(
        code_reads.of_job, "Each version of its code, newest first."
    )
    url: str | None = plain("Where its code lives.")
    properties: list[Property] = plain("Other facts about it, by key.")
    retired_at: datetime | None = plain("When a person retired it. Null again once it starts another run.")
    parent: lazy.Job | None = linked("parent_id", jobs.load_jobs, "The job that it is part of.")
    children: Connection[lazy.Job] = paged(jobs.children, "The jobs that are part of it, by name.")
    depends_on: Connection[lazy.Job] = paged(jobs.depended_on, "The jobs that it waits for, by name.")
    inputs: Connection[Dataset] = paged(datasets.job_inputs, "What it reads, dropped or not, by name.")
    outputs: Connection[Dataset] = paged(datasets.job_outputs, "What it writes, dropped or not, by name.")
    owners: list[Owner] = assigned(LabelKind.OWNER, "Its owners, by name.")
    tags: list[Tag] = assigned(LabelKind.TAG, "Its tags, by name.")
    terms: list[GlossaryTerm] = assigned(LabelKind.TERM, "Its glossary terms, by name.")
    ownerships: list[Ownership] = assignments(LabelKind.OWNER, "Who named each owner, and in what role.")
    tag_assignments: list[TagAssignment] = assignments(LabelKind.TAG, "Who gave it each tag.")
    latest_run: lazy.Run | None = loaded(run_reads.latest, "The run that began last.")
    runs: Connection[lazy.Run] = paged(run_reads.of_job, "Its runs, newest first.")
    pruned_run_count: int = loaded(pruned.run_counts, "How many old runs were pruned, and are not in `runs`.")
    edit_version: int = edit_version()

    @classmethod
    def is_type_of(cls, value: object, _: object) -> bool:
        return isinstance(value, jobs.JobRecord)


async def _job(
    info: Info,
    ref: Annotated[str, strawberry.argument(description="A URN, a name or a trailing part of one.")],
    as_of: AsOf = None,
) -> Any:
    return await refs.find_job(info.context.snapshot, ref, as_of or PRESENT)


def _jobs(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(jobs.all_jobs(PRESENT), first, after)


@strawberry.type
class JobQueries:
    job: Job | None = resolved(_job, "One job. A ref that fits several is an error.")
    jobs: Connection[Job] = resolved(_jobs, "Every job, by name.")
