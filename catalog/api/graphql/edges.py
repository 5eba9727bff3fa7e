"""Edges between datasets and between columns, and the claims behind them."""

from datetime import datetime
from operator import attrgetter
from typing import Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.code import CodeVersion
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, paged, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import EdgeKind, Evidence
from catalog.api.graphql.fields import (
    AsOf,
    Parents,
    batched,
    follow,
    linked,
    loaded,
    plain,
    resolved,
    selects_only,
)
from catalog.model.times import PRESENT
from catalog.store.reads import claims as claim_reads
from catalog.store.reads import edges
from catalog.store.reads.code import behind_claims
from catalog.store.reads.columns import NamedColumn, load_columns
from catalog.store.reads.datasets import load_datasets
from catalog.store.reads.jobs import load_jobs

_EVIDENCE = "The kinds of evidence among its claims."
_CLAIMS = "Who says that it exists. For an edge that has ended, who said so last."
_VALID_FROM = "When it began to hold."
_VALID_TO = "When it stopped holding. Null if it still does."


@strawberry.type(description="One source's word that an edge exists.")
class Claim:
    evidence: Evidence = plain("How the source knows.")
    origin: str = plain("The system, repository or file that says so.")
    job: lazy.Job | None = linked("job_id", load_jobs, "The job that makes the edge, if one was named.")
    file: str | None = plain("The file that says so, within its origin.")
    code_version: CodeVersion | None = loaded(behind_claims, "The code of that job or file, with its commit.")
    operation: str | None = plain("What was done, such as INSERT, if that was said.")
    last_run: lazy.Run | None = loaded(claim_reads.last_runs, "The run that last said so, if it was a run.")
    last_seen: datetime = loaded(
        claim_reads.last_seen, "When it was last said. An old time suggests an abandoned job."
    )


def _end(end: str, description: str) -> Any:
    """A list that is sorted by its columns' names has read them, which spares loading the columns."""

    async def resolve(parents: Parents, info: Info) -> Any:
        if all(edge.source_name for edge in parents) and selects_only(info, "name"):
            names = list(map(attrgetter(f"{end}_name"), parents))
            return map({name: NamedColumn(name) for name in set(names) - {None}}.get, names)
        return await follow(parents, f"{end}_id", load_columns, info)

    return batched(resolve, description)


@strawberry.type(description="One column feeds or shapes another, or shapes a whole dataset.")
class ColumnEdge:
    source: lazy.Column = _end("source", "The column that is read.")
    target: lazy.Column | None = _end(
        "target", "The column written. Null where the source shapes the whole dataset."
    )
    target_dataset: lazy.Dataset = linked("target_dataset_id", load_datasets, "The dataset written.")
    kind: EdgeKind = plain("DIRECT if any claim says that the value flows.")
    subtype: str | None = loaded(claim_reads.logic, "Such as IDENTITY, AGGREGATION or JOIN.", part="subtype")
    expression: str | None = loaded(
        claim_reads.logic,
        "The logic, from the claim that says most. See `Viewer.withheld`.",
        part="expression",
    )
    masking: bool = loaded(
        claim_reads.logic,
        "True if some claim says that the value is masked, and none denies it.",
        part="masking",
    )
    evidence: list[Evidence] = loaded(claim_reads.evidence, _EVIDENCE)
    claims: list[Claim] = loaded(claim_reads.claims, _CLAIMS)
    valid_from: datetime = plain(_VALID_FROM)
    valid_to: datetime | None = plain(_VALID_TO)


@strawberry.type(description="One dataset feeds another.")
class LineageEdge:
    source: lazy.Dataset = linked("source_dataset_id", load_datasets, "The dataset that is read.")
    target: lazy.Dataset = linked("target_dataset_id", load_datasets, "The dataset that is written.")
    jobs: list[lazy.Job] = loaded(claim_reads.jobs, "The jobs that its claims name.")
    evidence: list[Evidence] = loaded(claim_reads.evidence, _EVIDENCE)
    claims: list[Claim] = loaded(claim_reads.claims, _CLAIMS)
    valid_from: datetime = plain(_VALID_FROM)
    valid_to: datetime | None = plain(_VALID_TO)
    column_edges: Connection[ColumnEdge] = paged(
        edges.within_edge, "The column edges between the two datasets."
    )


def _lineage_edges(as_of: AsOf = None, first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(edges.dataset_edges(as_of or PRESENT), first, after)


def _column_edges(as_of: AsOf = None, first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    return top_level(edges.column_edges(as_of or PRESENT), first, after)


@strawberry.type
class EdgeQueries:
    lineage_edges: Connection[LineageEdge] = resolved(
        _lineage_edges, "Every edge between datasets, grouped by target."
    )
    column_edges: Connection[ColumnEdge] = resolved(
        _column_edges, "Every edge from a column, grouped by target."
    )
