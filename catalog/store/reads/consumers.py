"""What reads a set of datasets or columns, as bare ids. Long answers come as arrays, in one row."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from catalog.model.names import LabelKind
from catalog.store.reads.edges import ColumnEdgeRecord, EdgeRecord, column_edges, dataset_edges
from catalog.store.reads.jobs import load_jobs
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds, unseen

_EACH = f"unnest({unseen('$ids')}) wanted(id)"
_IS_COPY = f"""e.direct AND (
    SELECT bool_and(c.subtype = 'IDENTITY') FROM column_claims c
    WHERE c.target_dataset_id = e.target_dataset_id AND c.target_id = e.target_id
      AND c.source_id = e.source_id AND c.direct AND {holds("c")}
) IS TRUE"""


class Link(NamedTuple):
    """An edge between datasets or, with a `source_id`, from a column."""

    source_dataset_id: int
    target_dataset_id: int
    source_id: int | None = None
    target_id: int | None = None
    direct: bool = False
    is_copy: bool = False


class Outline(NamedTuple):
    """As much of a dataset as it takes to count and rank it."""

    kind: str
    status: str
    lineage_status: str
    sort_key: str
    is_queried: bool


async def _each(
    snapshot: Snapshot, fields: Collection[str], select: str, ids: Collection[int], **more: object
) -> list[tuple[Any, ...]]:
    """The rows of `select` for every `wanted.id`. They count as steps, of which a query may take more."""
    if not ids:
        return []
    arrays = ", ".join(f"array_agg(found.{field})" for field in fields)
    [row] = await snapshot.fetch(
        f"""SELECT {arrays}
        FROM (SELECT one.* FROM {_EACH}, LATERAL ({select} OFFSET 0) one LIMIT $most) found""",
        ids=sorted(ids),
        most=snapshot.steps.left + 1,
        **more,
    )
    snapshot.steps.spend(len(row[0] or ()))
    return list(zip(*row, strict=True)) if row[0] else []


async def outlines(
    snapshot: Snapshot, ids: Collection[int], at: datetime, queried_since: datetime
) -> dict[int, Outline]:
    select = f"""SELECT d.id, s.kind, s.status, s.lineage_status, d.sort_key, (
            SELECT true FROM dataset_names n, LATERAL (
                SELECT FROM query_reads q JOIN executions x ON x.scope_id = q.scope_id
                WHERE q.name_id = n.id AND x.last_at >= greatest(q.since, $since)
                  AND x.first_at < q.until AND x.first_at <= $at LIMIT 1
            ) latest WHERE n.dataset_id = d.id AND (SELECT true FROM query_reads LIMIT 1) LIMIT 1
        ) IS NOT NULL AS is_queried
        FROM datasets d JOIN dataset_states s ON s.dataset_id = d.id AND {holds("s")}
        WHERE d.id = wanted.id"""
    rows = await _each(snapshot, ("id", *Outline._fields), select, ids, at=at, since=queried_since)
    return {row[0]: Outline(*row[1:]) for row in rows}


async def flows_from(snapshot: Snapshot, columns: Collection[int], at: datetime, copies: bool) -> list[Link]:
    """`is_copy` takes another lookup, and is false unless `copies` asks for it."""
    select = f"""SELECT e.*, {_IS_COPY if copies else "false"} AS is_copy FROM column_edges e
        WHERE e.source_id = wanted.id AND {holds("e")}"""
    return list(map(Link._make, await _each(snapshot, Link._fields, select, columns, at=at)))


async def flows_into(snapshot: Snapshot, datasets: Collection[int], at: datetime) -> list[Link]:
    ends = "c.source_dataset_id, c.target_dataset_id, c.source_id, c.target_id"
    select = f"""SELECT {ends}, bool_or(c.direct) AS direct,
            bool_and(c.subtype = 'IDENTITY') FILTER (WHERE c.direct) IS TRUE AS is_copy
        FROM column_claims c WHERE c.target_dataset_id = wanted.id AND {holds("c")} GROUP BY {ends}"""
    return list(map(Link._make, await _each(snapshot, Link._fields, select, datasets, at=at)))


async def column_names(snapshot: Snapshot, datasets: Collection[int]) -> dict[int, dict[str, int]]:
    """The id of every column that each dataset ever had, or that an edge names."""
    select = "SELECT dataset_id, name, id FROM columns WHERE dataset_id = wanted.id"
    found = defaultdict[int, dict[str, int]](dict)
    for dataset_id, name, id_ in await _each(snapshot, ("dataset_id", "name", "id"), select, datasets):
        found[dataset_id][name] = id_
    return found


async def with_nested_fields(snapshot: Snapshot, datasets: Collection[int]) -> list[int]:
    select = "SELECT dataset_id FROM columns WHERE dataset_id = wanted.id AND strpos(name, '.') > 0 LIMIT 1"
    return [row[0] for row in await _each(snapshot, ("dataset_id",), f"({select})", datasets)]


async def column_counts(snapshot: Snapshot, datasets: Collection[int], at: datetime) -> dict[int, int]:
    select = f"""SELECT wanted.id, count(*) AS total FROM column_states cs
        WHERE cs.dataset_id = wanted.id AND {holds("cs")}"""
    return {row[0]: row[1] for row in await _each(snapshot, ("id", "total"), select, datasets, at=at)}


async def column_positions(
    snapshot: Snapshot, ids: Collection[int], at: datetime, *, of_datasets: bool
) -> list[tuple[int, int, int]]:
    """(dataset, position, column) of these columns, or of those of these datasets, less any that are gone."""
    key = "dataset_id" if of_datasets else "column_id"
    select = f"SELECT * FROM column_states cs WHERE cs.{key} = wanted.id AND {holds('cs')}"
    return await _each(snapshot, ("dataset_id", "position", "column_id"), select, ids, at=at)


async def jobs_into(snapshot: Snapshot, targets: Collection[int], at: datetime) -> list[tuple[int, int, int]]:
    """(job, source, target) for each edge into these datasets that a job makes."""
    select = f"SELECT * FROM claims c WHERE c.target_id = wanted.id AND c.job_id IS NOT NULL AND {holds('c')}"
    return await _each(snapshot, ("job_id", "source_id", "target_id"), select, targets, at=at)


async def columns_read_by_jobs(
    snapshot: Snapshot, source: int, targets: Collection[int], at: datetime
) -> dict[tuple[int, int], set[int]]:
    """By job and target: the columns of the source that the job itself is known to read."""
    select = f"""SELECT c.job_id, c.target_id, f.source_id FROM claims c
        JOIN column_claims f ON f.target_dataset_id = c.target_id AND f.speaker_id = c.speaker_id
            AND f.source_dataset_id = c.source_id AND {holds("f")}
        WHERE c.target_id = wanted.id AND c.source_id = $source AND c.job_id IS NOT NULL AND {holds("c")}"""
    found = defaultdict(set)
    for job, target, column in await _each(
        snapshot, ("job_id", "target_id", "source_id"), select, targets, at=at, source=source
    ):
        found[job, target].add(column)
    return found


async def jobs_reading(snapshot: Snapshot, datasets: Collection[int], at: datetime) -> list[tuple[int, int]]:
    """(job, dataset) where the job's latest run read the dataset."""
    select = f"SELECT * FROM job_links k WHERE k.other_id = wanted.id AND k.role = 'input' AND {holds('k')}"
    return await _each(snapshot, ("job_id", "other_id"), select, datasets, at=at)


async def active_jobs(snapshot: Snapshot, ids: Collection[int], at: datetime) -> dict[int, str]:
    """The sort key of each that is not retired."""
    select = f"""SELECT j.id, j.sort_key, js.retired_at IS NOT NULL AS was_retired FROM jobs j
        LEFT JOIN job_states js ON js.job_id = j.id AND {holds("js")} WHERE j.id = wanted.id"""
    rows = await _each(snapshot, ("id", "sort_key", "was_retired"), select, ids, at=at)
    doubtful = await load_jobs(snapshot, [id_ for id_, _, was_retired in rows if was_retired], at)
    return {id_: key for id_, key, was_retired in rows if not (was_retired and doubtful[id_].retired_at)}


async def owner_ids(snapshot: Snapshot, ids: Collection[int], at: datetime) -> set[tuple[int, int]]:
    """(dataset or job, owner)."""
    select = f"""SELECT * FROM assignments a
        WHERE a.holder_id = wanted.id AND a.subject_id = wanted.id
          AND a.label_kind = $kind AND {holds("a")}"""
    rows = await _each(snapshot, ("holder_id", "label_id"), select, ids, at=at, kind=LabelKind.OWNER.value)
    return set(rows)


async def load_links(
    snapshot: Snapshot, links: Collection[Link], at: datetime
) -> dict[Link, tuple[EdgeRecord, ColumnEdgeRecord | None]]:
    """The edge between each link's datasets, and its column edge if it is one."""
    tables, columns = dataset_edges(at), column_edges(at)
    pairs = list({link[:2] for link in links})
    rows = await snapshot.fetch(
        f"""SELECT found.* FROM unnest($sources::bigint[], $targets::bigint[]) link(source, target), LATERAL (
            SELECT {tables.columns} FROM {tables.source}
            AND e.target_id = link.target AND e.source_id + 0 = link.source LIMIT 1
        ) found""",
        sources=[source for source, _ in pairs],
        targets=[target for _, target in pairs],
        at=at,
    )
    edges = {(row[0], row[1]): tables.make(row, at) for row in rows}
    flows = [link for link in links if link.source_id is not None]
    rows = await snapshot.fetch(
        f"""SELECT found.* FROM unnest($datasets::bigint[], $sources::bigint[], $targets::bigint[])
            link(dataset, source, target), LATERAL (
            SELECT {columns.columns} FROM {columns.source} AND e.target_dataset_id = link.dataset
            AND e.source_id + 0 = link.source AND e.target_id IS NOT DISTINCT FROM link.target LIMIT 1
        ) found""",
        datasets=[link.target_dataset_id for link in flows],
        sources=[link.source_id for link in flows],
        targets=[link.target_id for link in flows],
        at=at,
    )
    found = {(row[1], row[4], row[5]): columns.make(row, at) for row in rows}
    return {link: (edges[link[:2]], found.get(link[1:4])) for link in links}
