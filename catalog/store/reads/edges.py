"""Edges between datasets and between columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TypeVar

from asyncpg import Record

from catalog.model.times import TICK
from catalog.store.reads.pages import Listing, Order
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import among, holds


@dataclass(slots=True)
class EdgeRecord:
    at: datetime
    source_dataset_id: int
    target_dataset_id: int
    valid_from: datetime
    valid_to: datetime | None
    # Rows that `claims` has read for this edge, kept for its other fields.
    claim_rows: list[Record] | None = field(default=None, kw_only=True)

    @property
    def moment(self) -> datetime:
        """When to read its claims: an edge that has ended is described as it last stood."""
        return self.valid_to - TICK if self.valid_to and self.valid_to <= self.at else self.at


@dataclass(slots=True)
class ColumnEdgeRecord(EdgeRecord):
    source_id: int
    target_id: int | None
    direct: bool
    # Of its source and target, where the list has read them anyway.
    source_name: str | None = None
    target_name: str | None = None
    flow_rows: list[Record] | None = field(default=None, kw_only=True)

    @property
    def kind(self) -> str:
        return "DIRECT" if self.direct else "INDIRECT"


Edge = TypeVar("Edge", bound=EdgeRecord)


def dataset_edges(at: datetime, source: str = f"edges e WHERE {holds('e')}") -> Listing[EdgeRecord]:
    return Listing(
        "e.source_id, e.target_id, e.valid_from, e.valid_to",
        source,
        Order("edges", {"e.target_id": int, "e.source_id": int, "e.valid_from": datetime}, indexed=1),
        lambda row, at: EdgeRecord(at, *row[:4]),
        at,
    )


def column_edges(
    at: datetime, source: str = f"column_edges e WHERE {holds('e')}"
) -> Listing[ColumnEdgeRecord]:
    keys = {
        "e.target_dataset_id": int,
        "coalesce(e.target_id, 0)": int,
        "e.source_id": int,
        "e.valid_from": datetime,
    }
    return Listing(
        "e.source_dataset_id, e.target_dataset_id, e.valid_from, e.valid_to, "
        "e.source_id, e.target_id, e.direct",
        source,
        Order("column edges", keys, indexed=1),
        lambda row, at: ColumnEdgeRecord(at, *row[:7]),
        at,
    )


def into_dataset(at: datetime) -> Listing[EdgeRecord]:
    return _touching("target_id", "source_id", at)


def out_of_dataset(at: datetime) -> Listing[EdgeRecord]:
    return _touching("source_id", "target_id", at)


def _touching(near: str, far: str, at: datetime) -> Listing[EdgeRecord]:
    source = f"edges e WHERE e.{near} = parent.id AND {holds('e')}"
    name = f"(SELECT sort_key FROM datasets WHERE id = e.{far})"
    return replace(dataset_edges(at, source), order=Order("neighbours", {name: str, f"e.{far}": int}))


def within_edge(at: datetime) -> Listing[ColumnEdgeRecord]:
    """By the target's name, with those that shape the whole dataset last."""
    source = """column_edges e
        JOIN columns sc ON sc.id = e.source_id LEFT JOIN columns tc ON tc.id = e.target_id
        WHERE e.target_dataset_id = parent.target_dataset_id
          AND e.source_dataset_id = parent.source_dataset_id
          AND e.valid_from <= parent.moment AND (e.valid_to IS NULL OR e.valid_to > parent.moment)"""
    keys = {
        "(e.target_id IS NULL)::int::bigint": int,
        """coalesce(tc.name, '') COLLATE "C\"""": str,
        'sc.name COLLATE "C"': str,
    }
    listing = column_edges(at, source)
    return replace(
        listing,
        columns=f"{listing.columns}, sc.name AS source_name, tc.name AS target_name",
        make=lambda row, at: ColumnEdgeRecord(at, *row[:9]),
        order=Order("flows", keys),
        parent_attributes=("source_dataset_id", "target_dataset_id", "moment"),
    )


async def between(
    snapshot: Snapshot, edges: Listing[Edge], groups: Sequence[Sequence[int]]
) -> list[list[Edge]]:
    """For each group of nodes, those of the listing's edges that have both ends in it."""
    rows = await snapshot.fetch(
        f"""
        SELECT found.* FROM unnest($ids::bigint[]) node(id), LATERAL (
            SELECT {edges.columns} FROM {edges.source} AND e.target_id = node.id OFFSET 0
        ) found WHERE {among("found.source_id", "$ids")}
        """,
        ids=list({node for group in groups for node in group}),
        at=edges.at,
    )
    into: dict[int, list[tuple[int, Edge]]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["source_id"]):
        into[row["target_id"]].append((row["source_id"], edges.make(row, edges.at)))
    found = []
    for group in groups:
        snapshot.steps.spend(sum(len(into[node]) for node in group))
        members = set(group)
        found.append([edge for node in group for source, edge in into[node] if source in members])
    return found
