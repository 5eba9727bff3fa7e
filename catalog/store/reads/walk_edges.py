"""The edges that a walk follows."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from catalog.store.reads import edges
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.pages import WINDOW, Listing, Order, Page
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, among
from catalog.store.reads.traversal import Route, Traversal


class _Expanded(NamedTuple):
    # An array literal, since Postgres has no arrays of arrays of unequal length.
    ids: str


def _literal(ids: Collection[int]) -> _Expanded:
    return _Expanded(f"{{{','.join(map(str, ids))}}}")


def _listing(route: Route, select: str) -> Listing[Any]:
    make = edges.column_edges if route.columns else edges.dataset_edges
    listing: Listing[Any] = make(route.at, f"({select}) e WHERE true")
    return replace(listing, parameters=Parameters(since=route.since), parent_attributes=("ids",))


def _leaving(route: Route, ids: str) -> str:
    distinct = "DISTINCT" if route.shares_edges else ""
    return f"SELECT {distinct} e.* FROM unnest({ids}::bigint[]) near(id), LATERAL ({route.edges} OFFSET 0) e"


def _node_by_node(route: Route) -> Listing[Any]:
    """Given sorted ids, this stops at the node that fills the page."""
    far = "e.source_id" if route.upstream else "e.target_id"
    keys: dict[str, type] = {"e.target_id" if route.upstream else "e.source_id": int}
    if route.columns and not route.upstream:
        keys |= {"e.target_dataset_id": int, "coalesce(e.target_id, 0)": int}
    else:
        keys[far] = int
    select = f"""SELECT e.* FROM unnest(parent.ids::bigint[]) near(id),
        LATERAL (SELECT * FROM ({route.edges} OFFSET 0) e WHERE true {WINDOW}) e LIMIT $page_size"""
    return replace(_listing(route, select), order=Order("walk edges", keys | {"e.valid_from": datetime}))


class WalkEdges:
    """Pages the edges that each parent's walk follows."""

    def __init__(self, traversal: Traversal) -> None:
        self._traversal = traversal
        route = traversal.route
        self._all = _listing(route, _leaving(route, "parent.ids"))
        self._paged = self._all if route.shares_edges else _node_by_node(route)

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return self._paged.read_cursor(cursor)

    async def pages(
        self,
        snapshot: Snapshot,
        parents: Sequence[DatasetRecord | ColumnRecord],
        first: int,
        after: tuple[Any, ...] | None,
    ) -> list[Page[edges.EdgeRecord]]:
        groups = await self._traversal.expanded(snapshot, [each.id for each in parents])
        if after and self._paged is not self._all:
            groups = [[node for node in group if node >= after[0]] for group in groups]
        return await self._paged.pages(snapshot, [_literal(sorted(each)) for each in groups], first, after)

    async def counts(self, snapshot: Snapshot, parents: Sequence[DatasetRecord | ColumnRecord]) -> list[int]:
        groups = await self._traversal.expanded(snapshot, [each.id for each in parents])
        return await self._all.counts(snapshot, [_literal(each) for each in groups])


async def edges_followed(
    snapshot: Snapshot, route: Route, targets: Collection[int], sources: Collection[int]
) -> list[edges.EdgeRecord]:
    """Every edge of an upstream route from one of `sources` to another node that is among `targets`."""
    listing = _listing(route, _leaving(route, "$targets"))
    rows = await snapshot.fetch(
        f"""SELECT {listing.columns} FROM {listing.source} AND {among("e.source_id", "$sources")}
        AND e.source_id IS DISTINCT FROM e.target_id ORDER BY {", ".join(listing.order.keys)}""",
        targets=list(targets),
        sources=list(sources),
        at=route.at,
        since=route.since,
    )
    return [listing.make(row, route.at) for row in rows]
