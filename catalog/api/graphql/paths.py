"""Paths between two datasets or two columns."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import AsOf, loaded, plain, resolved
from catalog.api.graphql.walks import Indirect, check_limit
from catalog.model.errors import CatalogError, NotFound
from catalog.model.times import PRESENT
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.edges import EdgeRecord
from catalog.store.reads.entities import find_subject
from catalog.store.reads.paths import Nodes, Path, Paths, find_paths
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search.nearest import nearest_urns

MAX_PATHS = 1_000
_KINDS = ("dataset", "column")


async def _paths(snapshot: Snapshot, found: Sequence[Paths]) -> list[list[Path]]:
    return [await each.paths(snapshot) for each in found]


async def _nodes(snapshot: Snapshot, found: Sequence[Paths]) -> list[Nodes]:
    return [await each.nodes(snapshot) for each in found]


async def _gaps(snapshot: Snapshot, found: Sequence[Paths]) -> list[list[DatasetRecord]]:
    return [await each.gaps(snapshot) for each in found]


def _edges(description: str, *, columns: bool) -> Any:
    async def read(snapshot: Snapshot, found: Sequence[Paths]) -> list[list[EdgeRecord]]:
        return [await each.edges(snapshot) if each.route.columns == columns else [] for each in found]

    return loaded(read, description)


@strawberry.type(description="One way that data takes. It passes no node twice.")
class LineagePath:
    length: int = plain("How many edges it has.")
    datasets: list[lazy.Dataset] = plain("Its datasets in order, with both ends; or each column's dataset.")
    columns: list[lazy.Column] = plain("Its columns in order, with both ends. Empty between datasets.")


@strawberry.type(description="How one dataset or column reaches another.")
class LineagePaths:
    paths: list[LineagePath] = loaded(_paths, "Shortest first, at most `limit`. Empty if none is known.")
    truncated: bool = plain("Whether there are more paths than `limit`.")
    datasets: list[lazy.Dataset] = loaded(
        _nodes, "Every dataset on the way, with both ends, whatever the `limit`.", part="datasets"
    )
    columns: list[lazy.Column] = loaded(
        _nodes, "Every column on the way, whatever the `limit`. Empty between datasets.", part="columns"
    )
    edges: list[lazy.LineageEdge] = _edges("Every edge on the way. Empty between columns.", columns=False)
    column_edges: list[lazy.ColumnEdge] = _edges(
        "Every column edge on the way. Empty between datasets.", columns=True
    )
    gaps: list[lazy.Dataset] = loaded(
        _gaps, "`to` and the datasets upstream of it where missing lineage could hide another path."
    )


async def _end(snapshot: Snapshot, ref: str, at: datetime) -> Any:
    if found := await find_subject(snapshot, ref, _KINDS, at):
        return found
    what = "dataset or column" + ("" if at == PRESENT else " at that time")
    raise NotFound(ref, what, await nearest_urns(snapshot, ref, _KINDS))


async def _find(
    info: Info,
    source: Annotated[
        str, strawberry.argument(name="from", description="The ref of the upstream dataset or column.")
    ],
    to: Annotated[str, strawberry.argument(description="The ref of the downstream one, of the same kind.")],
    limit: Annotated[
        int, strawberry.argument(description=f"The most paths to list, from 1 to {MAX_PATHS:,}.")
    ] = 10,
    indirect: Indirect = False,
    as_of: AsOf = None,
) -> Any:
    check_limit(limit, MAX_PATHS)
    snapshot = info.context.snapshot
    start, end = [await _end(snapshot, ref, as_of or PRESENT) for ref in (source, to)]
    if isinstance(start, ColumnRecord) != isinstance(end, ColumnRecord):
        raise CatalogError(f"Give two datasets or two columns, not {start.urn} and {end.urn}.")
    return await find_paths(snapshot, start, end, limit, indirect)


@strawberry.type
class PathQueries:
    paths: LineagePaths | None = resolved(
        _find, "How data gets from one dataset or column to another. A ref that matches nothing is an error."
    )
