"""The edges over which personal data may pass unseen, and the jobs that would bring it back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.model.statements import DatasetKind
from catalog.store.reads.claims import logic
from catalog.store.reads.edges import between, column_edges
from catalog.store.reads.jobs import JobRecord, load_jobs
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import among, holds
from catalog.store.reads.traversal import Route

# These store no rows of their own.
SHOWING_KINDS = (
    DatasetKind.VIEW,
    DatasetKind.DASHBOARD,
    DatasetKind.REPORT,
    DatasetKind.METRIC,
    DatasetKind.SEMANTIC_MODEL,
)
_BETWEEN = f"""SELECT true FROM column_edges c WHERE c.target_dataset_id = e.target_id
    AND c.source_dataset_id = e.source_id AND {holds("c", "$since")}"""
_PARTLY_TRACED = f"""(SELECT s.lineage_status IN ('PARTIAL', 'TABLE_LEVEL') FROM dataset_states s
    WHERE s.dataset_id = e.target_id AND {holds("s")} LIMIT 1)"""
_NO_COLUMNS = "(SELECT true FROM column_states WHERE dataset_id = e.target_id LIMIT 1) IS NULL"


class BlindEdge(NamedTuple):
    source_id: int
    target_id: int
    reason: str


class Flow(NamedTuple):
    """A direct column edge, for one stretch of time."""

    source_id: int
    target_id: int
    holds: bool
    subtype: str | None
    masking: bool


def _leaving(into: Sequence[int] | None, otherwise: str) -> str:
    """With targets given, they lead: a source may be a hub."""
    return otherwise if into is None else f"e.target_id = ANY($into) AND {among('e.source_id', '$ids')}"


async def blind_edges_out(
    snapshot: Snapshot,
    route: Route,
    datasets: Collection[int],
    subjects: Collection[int],
    into: Sequence[int] | None = None,
) -> list[BlindEdge]:
    """Out of the datasets, which hold the data in `subjects`: columns, or a dataset as a whole."""
    rows = await snapshot.fetch(
        f"""
        SELECT * FROM (
            SELECT e.source_id, e.target_id, CASE
                WHEN {among("e.source_id", "$subjects")} THEN 'WHOLE_DATASET'
                WHEN ({_BETWEEN} LIMIT 1) IS NULL THEN 'TABLE_LEVEL'
                WHEN {_PARTLY_TRACED} THEN 'PARTIAL'
                WHEN EXISTS (
                    SELECT FROM column_edges c WHERE c.target_dataset_id = e.target_id AND c.target_id IS NULL
                    AND c.source_dataset_id = e.source_id AND {holds("c", "$since")}
                    AND (c.direct OR {_NO_COLUMNS})
                    AND c.source_id IN (SELECT unnest($subjects::bigint[])) IS TRUE OFFSET 0
                ) THEN 'USES_COLUMN' END AS reason
            FROM edges e
            WHERE {_leaving(into, "e.source_id = ANY($ids)")}
              AND e.source_id <> e.target_id AND {holds("e", "$since")} OFFSET 0
        ) judged WHERE reason IS NOT NULL
        """,
        ids=list(datasets),
        subjects=list(subjects),
        into=into,
        at=route.at,
        since=route.since,
    )
    return [BlindEdge(*row) for row in rows]


async def ended_blind_edges(
    snapshot: Snapshot, route: Route, datasets: Collection[int], into: Sequence[int] | None
) -> list[BlindEdge]:
    """Out of the datasets, into stores that may have kept the rows. One that was struck out never held."""
    rows = await snapshot.fetch(
        f"""
        SELECT DISTINCT e.source_id, e.target_id, 'EDGE_ENDED' FROM edges e
        WHERE {_leaving(into, among("e.source_id", "$ids"))}
          AND e.source_id <> e.target_id AND e.valid_to <= $since
          AND (SELECT true FROM column_edges c WHERE c.target_dataset_id = e.target_id
               AND c.source_dataset_id = e.source_id AND c.valid_from <= $at LIMIT 1) IS NULL
          AND (SELECT true FROM flow_stops f WHERE f.dataset_id = e.target_id
               AND f.stopped_id = e.source_id AND {holds("f")} LIMIT 1) IS NULL
          AND (SELECT true FROM dataset_states s WHERE s.dataset_id = e.target_id
               AND s.status <> 'DROPPED' AND s.kind <> ALL($showing) AND {holds("s", "$since")} LIMIT 1)
        """,
        ids=list(datasets),
        into=into,
        showing=list(SHOWING_KINDS),
        at=route.at,
        since=route.since,
    )
    return [BlindEdge(*row) for row in rows]


async def readers_among(snapshot: Snapshot, route: Route, ids: Sequence[int]) -> dict[int, list[int]]:
    """For any dataset, those of these that read it."""
    rows = await snapshot.fetch(
        f"""SELECT e.source_id, array_agg(e.target_id) FROM edges e
        WHERE e.target_id = ANY($ids) AND {holds("e", "$since")} GROUP BY 1""",
        ids=ids,
        at=route.at,
        since=route.since,
    )
    return defaultdict(list, ((row[0], row[1]) for row in rows))


async def blind_edges_in(
    snapshot: Snapshot, route: Route, datasets: Collection[int], untraced: Collection[int]
) -> list[BlindEdge]:
    """Into the datasets. In those that are `untraced`, the column in question has no known source."""
    rows = await snapshot.fetch(
        f"""
        SELECT e.source_id, e.target_id, 'UPSTREAM' FROM edges e
        WHERE e.target_id = ANY($ids) AND e.source_id <> e.target_id AND {holds("e", "$since")}
          AND (({_BETWEEN} LIMIT 1) IS NULL OR e.target_id = ANY($untraced) AND {_PARTLY_TRACED})
        """,
        ids=list(datasets),
        untraced=list(untraced),
        at=route.at,
        since=route.since,
    )
    return [BlindEdge(*row) for row in rows]


async def flows_among(snapshot: Snapshot, route: Route, columns: Collection[int]) -> list[Flow]:
    """Every direct edge that has ever joined two of the columns."""
    listing = column_edges(route.at, "column_edges e WHERE e.direct AND e.valid_from <= $at")
    [edges] = await between(snapshot, listing, [list(columns)])
    return [
        Flow(edge.source_id, edge.target_id, edge.moment == route.at, said.subtype, said.masking)
        for edge, said in zip(edges, await logic(snapshot, edges), strict=True)
        if edge.target_id is not None and edge.target_id != edge.source_id
    ]


async def edges_among(snapshot: Snapshot, ids: Collection[int], at: datetime) -> dict[tuple[int, int], bool]:
    """Each (source, target) that was ever an edge between two of the datasets, and whether it still is."""
    rows = await snapshot.fetch(
        f"""SELECT e.source_id, e.target_id, bool_or({holds("e")}) FROM edges e
        WHERE e.target_id = ANY($ids) AND {among("e.source_id", "$ids")} AND e.valid_from <= $at
        GROUP BY 1, 2""",
        ids=list(ids),
        at=at,
    )
    return {(row[0], row[1]): row[2] for row in rows}


async def writers(snapshot: Snapshot, ids: Sequence[int], at: datetime) -> list[list[JobRecord]]:
    rows = await snapshot.fetch(
        f"""
        SELECT c.target_id, c.job_id FROM claims c
        WHERE c.target_id = ANY($ids) AND c.job_id IS NOT NULL AND {holds("c")}
        UNION SELECT k.other_id, k.job_id FROM job_links k
        WHERE k.other_id = ANY($ids) AND k.role = 'output' AND {holds("k")}
        """,
        ids=list(ids),
        at=at,
    )
    jobs = await load_jobs(snapshot, {row[1] for row in rows}, at)
    found = defaultdict(list)
    for dataset_id, job_id in rows:
        found[dataset_id].append(jobs[job_id])
    return [sorted(found[id_], key=lambda job: job.urn) for id_ in ids]
