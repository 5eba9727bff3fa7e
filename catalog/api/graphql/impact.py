"""What dropping, renaming or retyping a column or a dataset would affect."""

from collections.abc import Awaitable, Callable, Sequence
from enum import Enum
from typing import Annotated, Any, NamedTuple

import strawberry

from catalog.api.graphql import impact_lists as lists
from catalog.api.graphql import lazy
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, page_requests
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import DatasetKind, EntityKind, described_value
from catalog.api.graphql.fields import AsOf, Parents, batched, derived, linked, loaded, plain, resolved
from catalog.api.graphql.impact_lists import listed
from catalog.api.graphql.readers import Reader
from catalog.insight.impact import assessment
from catalog.insight.impact.graph import lately
from catalog.insight.impact.hits import Change, ChangeKind
from catalog.insight.impact.ranking import Affected
from catalog.insight.impact.summary import summarise
from catalog.model.times import PRESENT
from catalog.store.reads import readers as reader_reads
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.consumers import load_links
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.edges import ColumnEdgeRecord, EdgeRecord
from catalog.store.reads.entities import find_subject
from catalog.store.reads.jobs import load_jobs
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.usage import has_logged_read


@strawberry.enum(description="What would be done to a column or a dataset.")
class ImpactChange(Enum):
    DROP = described_value("DROP", "It is removed.")
    RENAME = described_value("RENAME", "It gets another name.")
    RETYPE = described_value("RETYPE", "It gets another type. For a dataset, every column does.")


@strawberry.enum(description="How a change hits something. Where several apply, the first is given.")
class ImpactEffect(Enum):
    BREAKS = described_value("BREAKS", "It names what is dropped or renamed, so it fails until it is edited.")
    TYPE = described_value("TYPE", "It holds a copy of what is retyped, so the new type reaches it.")
    VALUES = described_value("VALUES", "Its values come from what is dropped or retyped.")
    ROWS = described_value(
        "ROWS", "It depends on what is dropped or retyped through a join, filter, grouping or condition."
    )
    STALE = described_value(
        "STALE", "It gets no new data until the statement that breaks, here or upstream, is edited."
    )
    POSSIBLE = described_value(
        "POSSIBLE", "Possibly affected: lineage on the way to it does not say what is used."
    )


@strawberry.type(description="One step from the change towards something that it affects.")
class ImpactStep:
    edge: lazy.LineageEdge = plain("The edge between the two datasets.")
    column_edge: lazy.ColumnEdge | None = plain("The column edge. Null where the whole dataset passes it on.")


class _Step(NamedTuple):
    edge: EdgeRecord
    column_edge: ColumnEdgeRecord | None


async def _paths(snapshot: Snapshot, items: Sequence[Affected]) -> list[list[_Step]]:
    snapshot.steps.spend(sum(item.hit.distance for item in items))
    paths = [item.hit.path() for item in items]
    edges = await load_links(snapshot, {link for path in paths for link in path}, items[0].at)
    return [[_Step(*edges[link]) for link in path] for path in paths]


@strawberry.type
class _Affected:
    effect: ImpactEffect = derived("hit.effect.name", "How it is hit.")
    distance: int = plain("How many steps it is from the change.")
    path: list[ImpactStep] = loaded(
        _paths, "The evidence: one way from the change to it. For a job that only reads, to what it reads."
    )


@strawberry.type(description="A table, dashboard, model or other dataset that a change affects.")
class AffectedDataset(_Affected):
    dataset: lazy.Dataset = linked("id", load_datasets, "The dataset.")


@strawberry.type(description="A column that a change affects.")
class AffectedColumn(_Affected):
    column: lazy.Column = linked("id", load_columns, "The column.")


@strawberry.type(description="A job that a change affects.")
class AffectedJob(_Affected):
    job: lazy.Job = linked("id", load_jobs, "The job.")


@strawberry.type(description="How many things of one kind a change affects.")
class ImpactCount:
    entity_kind: EntityKind = derived("entity", "DATASET, JOB or COLUMN.")
    kind: DatasetKind | None = plain("Which kind of dataset. Null for jobs and columns.")
    certain: int = plain("How many are known to be affected.")
    possible: int = plain("How many more are possibly affected.")


@strawberry.type(description="Whom to tell, and about what. A thing with several owners is under each.")
class ImpactOwnerGroup:
    owner: lazy.Owner | None = plain("The owner. Null for the group of things that have none.")
    breaking: int = plain("How many of its datasets and jobs break.")
    certain: int = plain("How many are known to be affected, with those that break.")
    possible: int = plain("How many more are possibly affected.")
    datasets: Connection[AffectedDataset] = listed(lists.DATASETS, "Its affected datasets, ranked.")
    jobs: Connection[AffectedJob] = listed(lists.JOBS, "Its affected jobs, ranked.")


@strawberry.type(description="SQL that seems to name the changed thing, although no edge shows that.")
class ImpactMention:
    origin: str = plain("Where the SQL came from.")
    file: str | None = plain("The file that holds it. Null if it came with a run.")
    job: lazy.Job | None = linked("job_id", load_jobs, "The job whose SQL it is.")
    line: int | None = plain("Where the statement begins in the SQL as traced. Null if only searched.")
    parsed: bool = plain("False where the names were only found in the text, as in SQL that does not parse.")


def _each(read: Callable[[Snapshot, assessment.Impact], Awaitable[object]], description: str) -> Any:
    async def read_all(snapshot: Snapshot, impacts: Sequence[assessment.Impact]) -> list[object]:
        return [await read(snapshot, impact) for impact in impacts]

    return loaded(read_all, description)


def _changed_column(impacts: Parents) -> Any:
    subjects = (impact.change.subject for impact in impacts)
    return [subject if isinstance(subject, ColumnRecord) else None for subject in subjects]


async def _readers(
    impacts: Parents, info: Info, first: First = DEFAULT_PAGE_SIZE, after: After = None
) -> Any:
    [impact] = impacts
    subject, snapshot = impact.change.subject, info.context.snapshot
    listing = reader_reads.of_dataset if isinstance(subject, DatasetRecord) else reader_reads.of_column
    pager = listing(impact.at, lately(impact.at))
    requests = page_requests(pager, [subject], first, after)
    if await pager.counts(snapshot, [subject]) != [0]:
        return requests
    is_logged = await has_logged_read(snapshot, impact.dataset_id, lately(impact.at), impact.at)
    return requests if is_logged else [None]


@strawberry.type(
    description="What one change would affect. Lists are ranked: what breaks, what is surely affected, then "
    "what may be; within those, what people see and use; then the nearest."
)
class Impact:
    change: ImpactChange = derived("change.kind.value", "The change that was asked about.")
    dataset: lazy.Dataset = linked("dataset_id", load_datasets, "The dataset to be changed, or the column's.")
    column: lazy.Column | None = batched(_changed_column, "The column to be changed. Null for a dataset.")
    summary: str = _each(summarise, "The answer in a few sentences, with what it cannot vouch for.")
    breaking: int = _each(lambda snapshot, it: it.breaking(snapshot), "How many datasets and jobs break.")
    counts: list[ImpactCount] = _each(lambda snapshot, it: it.counts(snapshot), "For each kind that is hit.")
    datasets: Connection[AffectedDataset] = listed(
        lists.DATASETS, "Dashboards, reports, models, tables and other datasets, less dropped ones."
    )
    jobs: Connection[AffectedJob] = listed(lists.JOBS, "Jobs, less retired ones. Some may only read.")
    columns: Connection[AffectedColumn] = listed(lists.COLUMNS, "Existing columns, less the changed ones.")
    owners: Connection[ImpactOwnerGroup] = listed(
        lists.OWNERS, "The affected datasets and jobs by owner, the hardest hit first."
    )
    gaps: Connection[lazy.Dataset] = listed(
        lists.GAPS, "The affected datasets whose column lineage is missing or partial."
    )
    mentions: Connection[ImpactMention] = listed(
        lists.MENTIONS,
        "SQL to check by hand: it selects the column without using it, writes nothing, writes the changed "
        "thing itself, or does not parse. Query logs are left to `readers`.",
    )
    readers: Connection[Reader] | None = batched(
        _readers,
        "Who queried it in the 30 days before, most recent first. "
        "Null means unknown: no query log has a read in its namespace in that time.",
    )


async def _impact(
    info: Info,
    ref: Annotated[
        str, strawberry.argument(description="A column or a dataset: a URN, alias or end of a name.")
    ],
    change: Annotated[
        ImpactChange, strawberry.argument(description="What would be done to it.")
    ] = ImpactChange.DROP,
    as_of: AsOf = None,
) -> Any:
    snapshot, at = info.context.snapshot, as_of or PRESENT
    subject = await find_subject(snapshot, ref, ("dataset", "column"), at)
    if not isinstance(subject, DatasetRecord | ColumnRecord):
        return None
    [impact] = await assessment.assess(snapshot, [Change(subject, ChangeKind(change.value))], at)
    return impact


@strawberry.type
class ImpactQueries:
    impact: Impact | None = resolved(
        _impact, "What a change to a column or a dataset would affect. Null if the ref matches nothing."
    )
