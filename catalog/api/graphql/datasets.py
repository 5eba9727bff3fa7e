"""Datasets and namespaces."""

from datetime import datetime
from functools import partial
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.code import CodeVersion
from catalog.api.graphql.columns import Column, SchemaVersion
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, paged, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.contracts import Contract
from catalog.api.graphql.dependencies import Dependencies, dependencies
from catalog.api.graphql.enums import DatasetKind, DatasetOrder, LineageStatus, Status
from catalog.api.graphql.fields import AsOf, batched, derived, linked, loaded, plain, resolved
from catalog.api.graphql.filters import DatasetFilterArgument, dataset_filter
from catalog.api.graphql.freshness import Freshness
from catalog.api.graphql.health import Health, health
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
from catalog.api.graphql.observations import Anomaly, Check, Measurement
from catalog.api.graphql.readers import Reader, readers
from catalog.api.graphql.series import Series, anomalies, series
from catalog.api.graphql.trust import TrustScore, trust_of
from catalog.api.graphql.versions import DatasetVersion
from catalog.api.graphql.walks import DatasetLineageConnection, LineageGraph, dataset_walk, draw
from catalog.insight.contracts.drafting import drafts
from catalog.insight.contracts.verdicts import contracts_of
from catalog.insight.freshness import freshness_of
from catalog.model.names import LabelKind
from catalog.model.times import PRESENT
from catalog.store.reads import code as code_reads
from catalog.store.reads import columns as column_reads
from catalog.store.reads import datasets as dataset_reads
from catalog.store.reads import edges, observations, refs
from catalog.store.reads import jobs as job_reads
from catalog.store.reads import pruned as pruned_reads
from catalog.store.reads import readers as reader_reads
from catalog.store.reads import runs as run_reads
from catalog.store.reads import versions as version_reads

_ORDERS: dict[DatasetOrder | None, Any] = {
    None: dataset_reads.matching,
    DatasetOrder.NAME: dataset_reads.matching,
    DatasetOrder.UPDATED_DESC: dataset_reads.by_update,
    DatasetOrder.TRUST_ASC: partial(dataset_reads.by_trust, descending=False),
    DatasetOrder.TRUST_DESC: partial(dataset_reads.by_trust, descending=True),
}


@strawberry.type(description="A fact that a source gave, with no field of its own.")
class Property:
    key: str = plain("Its name.")
    value: str = plain("Its value.")


@strawberry.type(description="A table, view, file, stream, report, model: anything that holds or shows data.")
class Dataset(Node):
    urn: str = plain("`urn:dataset:{namespace}:{name}`.")
    namespace: str = plain("Where it lives, such as `postgres://db:5432`.")
    name: str = plain("Its name within the namespace.")
    display_name: str = plain("The title that it was given, else its name.")
    platform: str | None = plain("The system that the namespace points to, such as `postgres`.")
    kind: DatasetKind = plain("What it is.")
    status: Status = plain("Whether it is in use, deprecated or gone.")
    deprecation_note: str | None = plain("Why it is deprecated.")
    successor: lazy.Dataset | None = linked(
        "successor_id", dataset_reads.load_datasets, "What to use instead, while it is deprecated."
    )
    source_of_record: bool = derived(
        "is_source_of_record", "Whether its data starts here, so that nothing is expected to feed it."
    )
    description: str | None = plain("What it holds.")
    url: str | None = plain("Its page in its own system.")
    aliases: list[str] = plain("The URNs of its other names.")
    properties: list[Property] = plain("Other facts about it, by key.")
    updated_at: datetime = plain("When what the catalog knows about it last changed.")
    columns: Connection[Column] = paged(column_reads.of_dataset, "Its columns, in order.")
    schema_history: Connection[SchemaVersion] = paged(
        column_reads.schema_history, "Its first schema and each one that changed a column, newest first."
    )
    owners: list[Owner] = assigned(LabelKind.OWNER, "Its owners, by name.")
    tags: list[Tag] = assigned(LabelKind.TAG, "Its tags, by name, without those on its columns.")
    terms: list[GlossaryTerm] = assigned(LabelKind.TERM, "Its glossary terms, without those on its columns.")
    ownerships: list[Ownership] = assignments(LabelKind.OWNER, "Who named each owner, and in what role.")
    tag_assignments: list[TagAssignment] = assignments(LabelKind.TAG, "Who gave it each tag.")
    trust: TrustScore = loaded(trust_of, "How far it can be trusted.")
    health: Health = health()
    freshness: Freshness = loaded(freshness_of, "How old its data is, beside its targets.")
    contracts: list[Contract] = loaded(contracts_of, "The data contracts on it, by name.")
    contract_draft: str | None = loaded(
        drafts,
        "A contract that it keeps, as YAML in the Open Data Contract Standard 3.1. "
        "Null if it is dropped, or only contracts name it.",
    )
    lineage_status: LineageStatus = plain("How much is known about what feeds it.")
    lineage_problems: list[str] = plain("Why its lineage may be incomplete.")
    jobs: Connection[lazy.Job] = paged(job_reads.of_dataset, "The jobs that read or write it, by name.")
    code_versions: Connection[CodeVersion] = paged(
        code_reads.of_dataset, "Each version of the jobs and SQL that build it or once did, newest first."
    )
    data_versions: Connection[DatasetVersion] = paged(
        version_reads.of_dataset,
        "One for each completed write or commit, newest first. `provenance` explains one.",
    )
    runs: Connection[lazy.Run] = paged(
        run_reads.that_wrote, "The runs that name it as an output, last to end first."
    )
    pruned_run_count: int = loaded(
        pruned_reads.write_counts, "How many old runs that wrote it were pruned from `runs` and `versions`."
    )
    checks: Connection[Check] = paged(observations.checks, "Results of tests on it, newest first.")
    measurements: Connection[Measurement] = paged(
        observations.measurements, "Numbers about it, newest first."
    )
    series: list[Series] = series()
    anomalies: Connection[Anomaly] = anomalies()
    readers: Connection[Reader] = readers(reader_reads.of_dataset)
    last_read_at: datetime | None = loaded(reader_reads.last_reads, "When a logged statement last read it.")
    upstream_edges: Connection[lazy.LineageEdge] = paged(edges.into_dataset, "The edges into it, by source.")
    downstream_edges: Connection[lazy.LineageEdge] = paged(
        edges.out_of_dataset, "The edges out of it, by target."
    )
    upstream: DatasetLineageConnection = dataset_walk("The datasets that it is made from.", upstream=True)
    downstream: DatasetLineageConnection = dataset_walk("The datasets that are made from it.", upstream=False)
    lineage: LineageGraph = batched(draw, "Both directions in one call, for drawing.")
    dependencies: Dependencies = dependencies()
    edit_version: int = edit_version()

    @classmethod
    def is_type_of(cls, value: object, _: object) -> bool:
        return isinstance(value, dataset_reads.DatasetRecord)


@strawberry.type(description="A place where datasets live.")
class Namespace:
    name: str = plain("Its address, such as `postgres://db:5432`, or its plain name.")
    platform: str | None = plain("The system that it points to.")
    datasets: Connection[Dataset] = paged(
        dataset_reads.in_namespace, "Its datasets by name, less dropped ones."
    )


async def _dataset(
    info: Info,
    ref: Annotated[
        str, strawberry.argument(description="A URN, an alias, a name or a trailing part of one.")
    ],
    as_of: AsOf = None,
) -> Any:
    return await refs.find_dataset(info.context.snapshot, ref, as_of or PRESENT)


async def _datasets_by_ref(
    info: Info,
    wanted: Annotated[list[str], strawberry.argument(name="refs", description="Up to 1,000 refs.")],
    as_of: AsOf = None,
) -> Any:
    return await refs.find_datasets(info.context.snapshot, wanted, as_of or PRESENT)


def _datasets(
    filter: DatasetFilterArgument = None,
    order_by: Annotated[DatasetOrder | None, strawberry.argument(description="Default: by name.")] = None,
    as_of: AsOf = None,
    first: First = DEFAULT_PAGE_SIZE,
    after: After = None,
) -> Any:
    return top_level(_ORDERS[order_by](dataset_filter(filter), as_of or PRESENT), first, after)


def _namespaces(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(dataset_reads.all_namespaces(), first, after)


@strawberry.type
class DatasetQueries:
    dataset: Dataset | None = resolved(
        _dataset, "One dataset, dropped or not. A ref that fits several is an error."
    )
    datasets_by_ref: list[Dataset | None] = resolved(
        _datasets_by_ref,
        "One dataset or null for each ref, in order. A ref that fits several also adds an error.",
    )
    datasets: Connection[Dataset] = resolved(_datasets, "Datasets. Dropped ones are hidden unless asked for.")
    namespaces: Connection[Namespace] = resolved(_namespaces, "The namespaces that hold a dataset, by name.")
