"""All that an alert may be about, and still concern one dataset, column or job."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from heapq import heappop, heappush

from catalog.model.statements import LineageStatus
from catalog.model.times import BEGINNING, PRESENT, TICK
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.jobs import JobRecord, load_jobs
from catalog.store.reads.labels import Subject
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds
from catalog.store.reads.traversal import Route

# In place of a column's name.
WHOLE = ""
_UNTRACED = (LineageStatus.PARTIAL, LineageStatus.TABLE_LEVEL)

# For each node, when it ceased to matter. One that still does has PRESENT.
_Until = dict[int, datetime]


@dataclass(frozen=True)
class Watched:
    urns: frozenset[str]
    # By the id of each name of each dataset: its columns that matter, or WHOLE, and until when.
    parts: Mapping[int, Mapping[str, datetime]] = field(default_factory=dict)


async def watched(
    snapshot: Snapshot, subject: Subject, upstream: bool, since: datetime = BEGINNING
) -> Watched:
    """Holds for alerts about what happened from `since` on.

    A source counts up to and including the moment that its edge ended, as what ended it may be the alert.
    """
    since = max(since, BEGINNING + TICK) - TICK
    urns = {subject.urn}
    parts: dict[int, dict[str, datetime]] = defaultdict(dict)
    whole: _Until = {}
    if isinstance(subject, DatasetRecord):
        whole = {subject.id: PRESENT}
    elif isinstance(subject, JobRecord):
        urns, whole = await _of_job(snapshot, subject, upstream)
    elif upstream:
        whole = await _add_path(snapshot, subject, since, parts)
    else:
        parts[subject.dataset_id][subject.name] = PRESENT
    if upstream and whole:
        whole, _ = await _feeders(snapshot, Route(False, True, PRESENT, since), whole)
    for dataset_id, until in whole.items():
        parts[dataset_id][WHOLE] = until
    names = await snapshot.fetch(
        "SELECT id, dataset_id FROM dataset_names WHERE dataset_id = ANY($ids)", ids=list(parts)
    )
    return Watched(frozenset(urns), {row[0]: parts[row[1]] for row in names})


async def _feeders(snapshot: Snapshot, route: Route, starts: _Until) -> tuple[_Until, set[int]]:
    """The starts and their feeders, each for as long as its best path held; and those with own edges."""
    own = "e.target_id IS NOT NULL"
    rows = await snapshot.fetch(
        f"""SELECT near.id, e.source_id, max(coalesce(e.valid_to, $at)), bool_or({own} AND e.valid_to IS NULL)
        FROM ({route.closure("SELECT unnest($starts::bigint[])")}) near, LATERAL ({route.edges} OFFSET 0) e
        GROUP BY 1, 2""",
        starts=list(starts),
        at=route.at,
        since=route.since,
    )
    sources = defaultdict(list)
    for target, source, ended, _ in rows:
        sources[target].append((source, ended))
    found: _Until = {}
    waiting = sorted((PRESENT - until, node) for node, until in starts.items())
    while waiting:
        age, node = heappop(waiting)
        if node not in found:
            found[node] = PRESENT - age
            for source, ended in sources[node]:
                heappush(waiting, (max(age, PRESENT - ended), source))
    return found, {row[0] for row in rows if row[3]}


async def _add_path(
    snapshot: Snapshot, column: ColumnRecord, since: datetime, parts: dict[int, dict[str, datetime]]
) -> _Until:
    """Adds the columns that feed, join or filter it. Returns the sources whose columns are not known."""
    route = Route(True, True, PRESENT, since, indirect=True)
    path, traced = await _feeders(snapshot, route, {column.id: PRESENT})
    columns = (await load_columns(snapshot, path, PRESENT)).values()
    for each in columns:
        parts[each.dataset_id][each.name] = path[each.id]
    holders = await load_datasets(snapshot, parts, PRESENT)
    doubtful = {id_ for id_, dataset in holders.items() if dataset.lineage_status in _UNTRACED}
    rows = await snapshot.fetch(
        f"""SELECT e.target_id, e.source_id, coalesce(e.valid_to, $at) FROM edges e
        WHERE e.target_id = ANY($ids) AND {holds("e", "$since")} AND (e.target_id = ANY($blind) OR (
            SELECT true FROM column_edges c
            WHERE c.target_dataset_id = e.target_id AND c.source_dataset_id = e.source_id
              AND coalesce(c.valid_to, $at) >= coalesce(e.valid_to, $at) LIMIT 1
        ) IS NULL)""",
        ids=list(parts),
        blind=list(doubtful & {each.dataset_id for each in columns if each.id not in traced}),
        at=PRESENT,
        since=since,
    )
    unseen: _Until = {}
    for target, source, ended in rows:
        unseen[source] = max(unseen.get(source, BEGINNING), min(ended, max(parts[target].values())))
    return unseen


async def _of_job(snapshot: Snapshot, job: JobRecord, upstream: bool) -> tuple[set[str], _Until]:
    """A job stands for its tasks too. Upstream lie the jobs that they wait for, and what these all read."""
    rows = await snapshot.fetch(
        f"""WITH RECURSIVE family(id) AS (
            SELECT $id::bigint UNION SELECT far.id FROM family near, LATERAL (
                SELECT js.job_id FROM job_states js WHERE js.parent_id = near.id AND {holds("js")}
                UNION ALL SELECT k.other_id FROM job_links k
                WHERE $upstream AND k.job_id = near.id AND k.role = 'depends_on' AND {holds("k")}
            ) far(id)
        ) SELECT id, ARRAY(
            SELECT k.other_id FROM job_links k
            WHERE k.job_id = family.id AND k.role = 'input' AND {holds("k")}
            UNION SELECT c.source_id FROM claims c WHERE c.job_id = family.id AND {holds("c")}
        ) FROM family""",
        id=job.id,
        upstream=upstream,
        at=PRESENT,
    )
    jobs = await load_jobs(snapshot, [row[0] for row in rows], PRESENT)
    inputs = {each: PRESENT for row in rows for each in row[1]} if upstream else {}
    return {each.urn for each in jobs.values()}, inputs
