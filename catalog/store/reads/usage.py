"""What shows that datasets were used in a stretch of time, over the whole catalog."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from catalog.model.statements import Status
from catalog.store.reads import datasets
from catalog.store.reads.filters import DATASETS, NOT_DROPPED, DatasetFilter, dataset_condition
from catalog.store.reads.pages import Listing
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, among, holds

_LOGGED = """
    SELECT n.dataset_id, min(greatest(e.first_at, $since)) AS first_at, max(least(e.last_at, $at)) AS last_at
    FROM query_reads q JOIN dataset_names n ON n.id = q.name_id JOIN executions e ON e.scope_id = q.scope_id
    WHERE e.last_at >= greatest(q.since, $since) AND e.first_at < q.until AND e.first_at <= $at
    GROUP BY n.dataset_id"""
# A job that reads its own output, as an incremental load does, is no sign that anyone wants it.
_READ_BY_A_RUN = """
    SELECT true FROM dataset_names n, LATERAL (
        SELECT FROM run_datasets r
        WHERE r.name_id = n.id AND NOT r.is_output AND r.at BETWEEN $since AND $at AND (
            SELECT true FROM run_datasets w
            WHERE w.run_id = r.run_id AND w.is_output AND w.name_id = r.name_id LIMIT 1
        ) IS NULL LIMIT 1
    ) one WHERE n.dataset_id = d.id LIMIT 1"""

# A stream's run is dated by its start, which may be long before the window. It may also have died unheard.
_READ_BY_AN_OPEN_RUN = """
    SELECT n.dataset_id FROM (
        SELECT id, job_id, first_at FROM runs WHERE state = 'RUNNING' AND first_at < $since
    ) open JOIN run_datasets r ON r.run_id = open.id AND NOT r.is_output
    JOIN dataset_names n ON n.id = r.name_id WHERE NOT EXISTS (
        SELECT FROM runs later
        WHERE later.job_id = open.job_id AND later.first_at > open.first_at AND later.first_at <= $at
    )"""
# These are not read with SQL, so a query log of their namespace says nothing about them.
_NOT_QUERIED = "'FILE', 'STREAM', 'API_OBJECT', 'SEMANTIC_MODEL', 'METRIC', 'FEATURE_SET', 'ML_MODEL'"


class LoggedNamespace(NamedTuple):
    namespace: str
    first_read: datetime
    last_read: datetime


@dataclass(slots=True)
class Signs:
    """Most datasets are themselves used. They need no more thought, so only `targets` and `used` hold any."""

    # Those that match the filter.
    wanted: list[int]
    # The rest are of all that are not dropped, since use beneath a dataset counts wherever it is.
    unlogged: list[int]
    # The ends of each edge out of a dataset that is not itself used, and the used ones among the targets.
    sources: list[int]
    targets: list[int]
    used: list[int]


async def logged_namespaces(snapshot: Snapshot, since: datetime, at: datetime) -> list[LoggedNamespace]:
    """A merged dataset counts under each name."""
    rows = await snapshot.fetch(
        f"""SELECT n.namespace, min(first_at), max(last_at)
        FROM ({_LOGGED}) logged JOIN dataset_names n USING (dataset_id) GROUP BY n.namespace""",
        since=since,
        at=at,
    )
    return [LoggedNamespace(*row) for row in rows]


async def has_logged_read(snapshot: Snapshot, dataset_id: int, since: datetime, at: datetime) -> bool:
    """Of anything in a namespace of this dataset. A log that stopped before `since` says nothing."""
    rows = await snapshot.fetch(
        """SELECT FROM query_reads q JOIN executions e ON e.scope_id = q.scope_id
        JOIN dataset_names n ON n.id = q.name_id JOIN dataset_names other ON other.dataset_id = n.dataset_id
        WHERE e.last_at >= greatest(q.since, $since) AND e.first_at < q.until AND e.first_at <= $at
          AND other.namespace IN (SELECT namespace FROM dataset_names WHERE dataset_id = $dataset) LIMIT 1""",
        dataset=dataset_id,
        since=since,
        at=at,
    )
    return bool(rows)


async def signs(snapshot: Snapshot, wanted: DatasetFilter, since: datetime, at: datetime) -> Signs:
    parameters = Parameters(since=since)

    def is_used(column: str) -> str:
        return among(column, "(SELECT ids FROM used)")

    [row] = await snapshot.fetch(
        f"""
        WITH logged AS MATERIALIZED ({_LOGGED}),
        live AS MATERIALIZED (SELECT d.id, d.namespace, s.kind FROM {DATASETS} WHERE {NOT_DROPPED}),
        used AS MATERIALIZED (SELECT ARRAY(
            SELECT d.id FROM live d WHERE d.kind IN ('DASHBOARD', 'REPORT')
            OR d.id IN (SELECT dataset_id FROM logged) OR ({_READ_BY_A_RUN})
        ) AS ids)
        SELECT ARRAY(
                SELECT d.id FROM {DATASETS}
                WHERE {dataset_condition(wanted, parameters, at)} AND NOT {is_used("d.id")}
            ),
            ARRAY(SELECT id FROM live WHERE NOT {is_used("id")} AND (namespace NOT IN (
                SELECT DISTINCT n.namespace FROM logged JOIN dataset_names n USING (dataset_id)
            ) OR kind IN ({_NOT_QUERIED}) OR id IN ({_READ_BY_AN_OPEN_RUN}))),
            coalesce(array_agg(e.source_id), '{{}}'), coalesce(array_agg(e.target_id), '{{}}'),
            coalesce(array_agg(e.target_id) FILTER (WHERE {is_used("e.target_id")}), '{{}}')
        FROM edges e WHERE {holds("e")} AND NOT {is_used("e.source_id")} AND e.target_id NOT IN (
            SELECT s.dataset_id FROM dataset_states s WHERE s.status = 'DROPPED' AND {holds("s")}
        )""",
        **parameters,
    )
    found = Signs(*row)
    snapshot.steps.spend(len(found.sources))
    return found


def by_name(ids: Sequence[int], at: datetime) -> Listing[datasets.DatasetRecord]:
    listing = datasets.by_name(DatasetFilter(statuses=list(Status)), at)
    chosen = among("d.id", listing.parameters.add(list(ids)))
    return replace(listing, source=f"{listing.source} AND {chosen}")
