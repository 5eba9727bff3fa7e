"""Walks upstream and downstream, and graphs to draw."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Annotated, Any, Generic, TypeAlias, TypeVar

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.connections import (
    DEFAULT_PAGE_SIZE,
    After,
    Connection,
    ConnectionEdge,
    First,
    PageRequest,
    page_requests,
    pages,
)
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import Parents, batched, loaded, plain
from catalog.api.graphql.filters import DatasetFilter, dataset_filter
from catalog.model.errors import CatalogError, LimitExceeded
from catalog.store.reads import walks
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.drawings import drawings, omissions
from catalog.store.reads.gaps import gaps
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.traversal import Route, Traversal
from catalog.store.reads.walk_edges import WalkEdges

MAX_DRAWN_NODES = 10_000

T = TypeVar("T")

Depth: TypeAlias = Annotated[
    int | None, strawberry.argument(description="How many edges away to go. Default: no limit.")
]
Since: TypeAlias = Annotated[
    datetime | None,
    strawberry.argument(description="Also follow every edge that held at some time from then on."),
]
WalkFilter: TypeAlias = Annotated[
    DatasetFilter | None,
    strawberry.argument(
        description="Narrows the answer, not the walk. With none, dropped datasets are listed."
    ),
]
Indirect: TypeAlias = Annotated[
    bool,
    strawberry.argument(
        description="Also follow joins and filters. One that shapes a dataset reaches all its columns."
    ),
]
RootsOnly: TypeAlias = Annotated[
    bool,
    strawberry.argument(
        name="rootsOnly",
        description="Keep only original sources: those that nothing feeds, and cycles that nothing feeds. "
        "Stopping at `depth` does not make a node one.",
    ),
]
LeavesOnly: TypeAlias = Annotated[
    bool,
    strawberry.argument(
        name="leavesOnly",
        description="Keep only final consumers: those that feed nothing, and cycles that feed nothing. "
        "Stopping at `depth` does not make a node one.",
    ),
]


def check_limit(limit: int, most: int) -> None:
    if limit < 1:
        raise CatalogError("limit: must be at least 1.")
    if limit > most:
        raise LimitExceeded(f"limit: at most {most:,}.")


def _not_negative(**arguments: int | None) -> None:
    for name, value in arguments.items():
        if value is not None and value < 0:
            raise CatalogError(f"{name}: cannot be negative.")


def _traversal(
    start: walks.Node, upstream: bool, depth: int | None, since: datetime | None, indirect: bool
) -> Traversal:
    _not_negative(depth=depth)
    columns = not isinstance(start, DatasetRecord)
    return Traversal(Route(columns, upstream, start.at, min(since or start.at, start.at), indirect), depth)


def _walk(resolve: Callable[..., Any], description: str, upstream: bool) -> Any:
    """`ends_only` has a name and a description for each direction."""
    resolve.__annotations__["ends_only"] = RootsOnly if upstream else LeavesOnly
    return batched(resolve, description)


def dataset_walk(description: str, *, upstream: bool) -> Any:
    def resolve(
        starts: Parents,
        depth: Depth = None,
        since: Since = None,
        filter: WalkFilter = None,
        ends_only: bool = False,
        first: First = DEFAULT_PAGE_SIZE,
        after: After = None,
    ) -> Any:
        traversal = _traversal(starts[0], upstream, depth, since, indirect=False)
        wanted = dataset_filter(filter) if filter else None
        return page_requests(walks.WalkNodes(traversal, wanted, ends_only), starts, first, after)

    return _walk(resolve, description, upstream)


def column_walk(description: str, *, upstream: bool) -> Any:
    def resolve(
        starts: Parents,
        depth: Depth = None,
        since: Since = None,
        indirect: Indirect = False,
        ends_only: bool = False,
        first: First = DEFAULT_PAGE_SIZE,
        after: After = None,
    ) -> Any:
        traversal = _traversal(starts[0], upstream, depth, since, indirect)
        return page_requests(walks.WalkNodes(traversal, None, ends_only), starts, first, after)

    return _walk(resolve, description, upstream)


def _traversal_of(requests: Sequence[PageRequest]) -> Traversal:
    assert isinstance(requests[0].pager, walks.WalkNodes)
    return requests[0].pager.traversal


def _edges_followed(requests: Parents, first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
    starts = [request.parent for request in requests]
    return page_requests(WalkEdges(_traversal_of(requests)), starts, first, after)


async def _gaps(snapshot: Snapshot, requests: Sequence[PageRequest]) -> list[list[DatasetRecord]]:
    return await gaps(snapshot, _traversal_of(requests), [request.parent.id for request in requests])


@strawberry.type(description="One node of a walk, and how it is reached.")
class LineageConnectionEdge(ConnectionEdge[T], Generic[T]):
    distance: int = plain("The fewest edges between the start and this node.")
    path: list[T] = loaded(walks.paths, "One shortest path, from the start to this node, both included.")


_WITH_PATHS = "The nodes on this page, with their distances and paths."
_FOLLOWED = "Every edge that the whole walk follows, whatever the page or filter."


@strawberry.type(
    description="The datasets that a walk reaches, each once and nearest first, without the start."
)
class DatasetLineageConnection(Connection[lazy.Dataset]):
    edges: list[LineageConnectionEdge[lazy.Dataset]] = loaded(pages, _WITH_PATHS, part="entries")  # type: ignore[assignment]
    lineage_edges: Connection[lazy.LineageEdge] = batched(_edges_followed, _FOLLOWED)
    gaps: list[lazy.Dataset] = loaded(
        _gaps,
        "The datasets on the whole walk, the start included, whose `lineageStatus` is PARTIAL or UNKNOWN.",
    )


@strawberry.type(
    description="The columns that a walk reaches, each once and nearest first, without the start."
)
class ColumnLineageConnection(Connection[lazy.Column]):
    edges: list[LineageConnectionEdge[lazy.Column]] = loaded(pages, _WITH_PATHS, part="entries")  # type: ignore[assignment]
    lineage_edges: Connection[lazy.ColumnEdge] = batched(_edges_followed, _FOLLOWED)
    gaps: list[lazy.Dataset] = loaded(
        _gaps,
        "The datasets on the whole walk, the start's included, whose `lineageStatus` is PARTIAL, "
        "TABLE_LEVEL or UNKNOWN. Downstream, also their consumers that have such a status or no "
        "column edge from them.",
    )


async def draw(
    centres: Parents,
    info: Info,
    upstream: Annotated[int, strawberry.argument(description="How many edges to go upstream.")] = 3,
    downstream: Annotated[int, strawberry.argument(description="How many edges to go downstream.")] = 3,
    limit: Annotated[
        int, strawberry.argument(description=f"The most nodes to return, from 1 to {MAX_DRAWN_NODES:,}.")
    ] = 500,
) -> Any:
    _not_negative(upstream=upstream, downstream=downstream)
    check_limit(limit, MAX_DRAWN_NODES)
    return await drawings(info.context.snapshot, centres, upstream, downstream, limit)


_NEAREST = "The centre, then the others, nearest first."
_TRUNCATED = "Whether `limit` left out nodes that lie within the given depths."
_OMITTED = "For each of `nodes`, in the same order: how many of its neighbours are not among them."


@strawberry.type(description="What a drawn graph leaves out around one node, for depth or for `limit`.")
class OmittedNeighbours(Generic[T]):
    node: T = plain("The node.")
    upstream: int = plain("How many nodes that feed it are not drawn.")
    downstream: int = plain("How many nodes that it feeds are not drawn.")


@strawberry.type(description="The datasets around one dataset.")
class LineageGraph:
    nodes: list[lazy.Dataset] = plain(_NEAREST)
    edges: list[lazy.LineageEdge] = plain("Every edge between two of the nodes.")
    truncated: bool = plain(_TRUNCATED)
    omitted: list[OmittedNeighbours[lazy.Dataset]] = loaded(omissions, _OMITTED)


@strawberry.type(description="The columns around one column.")
class ColumnLineageGraph:
    nodes: list[lazy.Column] = plain(_NEAREST)
    edges: list[lazy.ColumnEdge] = plain("Every direct edge between two of the nodes.")
    truncated: bool = plain(_TRUNCATED)
    omitted: list[OmittedNeighbours[lazy.Column]] = loaded(omissions, _OMITTED)
