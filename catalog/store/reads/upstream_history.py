"""What happened to some datasets: their edges, schemas, drops, runs and checks, read in bulk."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple, cast

from catalog.model.statements import Schema
from catalog.store.reads.columns import ColumnRecord, SchemaChange, SchemaField, SchemaVersion
from catalog.store.reads.gaps import datasets_of
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds
from catalog.store.reads.traversal import Route, Traversal
from catalog.store.writes.statements import load_statements

_EACH = "unnest($ids::bigint[]) wanted(id)"
_ENDED = "CASE WHEN e.valid_to <= $at THEN e.valid_to END"


class Link(NamedTuple):
    """A column edge. With no `target`, the source joins or filters the whole dataset."""

    dataset_id: int
    target: str | None
    source_dataset_id: int
    source: str
    direct: bool
    since: datetime
    until: datetime | None


class Feed(NamedTuple):
    """One speaker's claim on a dataset edge."""

    dataset_id: int
    source_id: int
    speaker_id: int
    job_id: int | None
    since: datetime
    until: datetime | None


class Relisting(NamedTuple):
    """A speaker gave a dataset other columns than it had the time before."""

    dataset_id: int
    at: datetime
    previous_at: datetime
    by_run: bool
    old: Schema
    new: Schema


async def upstream_datasets(
    snapshot: Snapshot, dataset_id: int, column_id: int | None, since: datetime, at: datetime, most: int
) -> list[int]:
    """Those on the column's own path, then the others, nearest first. Stops soon after `most`."""
    found = [dataset_id]
    if column_id is not None:
        [walk] = await Traversal(Route(True, True, at, since), None).reach(snapshot, [column_id], most * 10)
        columns = [node for _, node in walk.nodes()]
        holders = await datasets_of(snapshot, columns)
        found += [holders[node] for node in columns]
    [walk] = await Traversal(Route(False, True, at, since), None).reach(snapshot, [dataset_id], most)
    return list(dict.fromkeys([*found, *(node for _, node in walk.nodes())]))


async def columns_of(snapshot: Snapshot, ids: Collection[int], at: datetime) -> list[ColumnRecord]:
    """Those that are gone too."""
    rows = await snapshot.fetch(
        f"""SELECT c.id, d.id, d.namespace, d.name, c.name, cs.data_type, cs.description,
            cs.column_id IS NOT NULL
        FROM {_EACH}, LATERAL (SELECT * FROM datasets WHERE id = wanted.id OFFSET 0) d,
        LATERAL (SELECT * FROM columns WHERE dataset_id = wanted.id OFFSET 0) c
        LEFT JOIN LATERAL (
            SELECT * FROM column_states cs WHERE cs.column_id = c.id AND {holds("cs")} LIMIT 1
        ) cs ON true""",
        ids=list(ids),
        at=at,
    )
    return [ColumnRecord(at, *row) for row in rows]


async def links_into(snapshot: Snapshot, ids: Collection[int], since: datetime, at: datetime) -> list[Link]:
    """Column names are in lower case."""
    rows = await snapshot.fetch(
        f"""SELECT e.target_dataset_id, (SELECT name FROM columns WHERE id = e.target_id),
            e.source_dataset_id, (SELECT name FROM columns WHERE id = e.source_id),
            e.direct, e.valid_from, {_ENDED}
        FROM {_EACH}, LATERAL (
            SELECT * FROM column_edges e
            WHERE e.target_dataset_id = wanted.id AND {holds("e", "$since")} OFFSET 0
        ) e""",
        ids=list(ids),
        since=since,
        at=at,
    )
    return [
        Link(row[0], row[1] and row[1].lower(), row[2], row[3].lower(), row[4], row[5], row[6])
        for row in rows
        if row[3] is not None
    ]


async def feeds_into(snapshot: Snapshot, ids: Collection[int], since: datetime, at: datetime) -> list[Feed]:
    rows = await snapshot.fetch(
        f"""SELECT e.target_id, e.source_id, e.speaker_id, e.job_id, e.valid_from, {_ENDED}
        FROM {_EACH}, LATERAL (
            SELECT * FROM claims e WHERE e.target_id = wanted.id AND {holds("e", "$since")} OFFSET 0
        ) e""",
        ids=list(ids),
        since=since,
        at=at,
    )
    return [Feed(*row) for row in rows]


async def schema_versions(
    snapshot: Snapshot, ids: Collection[int], since: datetime, at: datetime
) -> dict[int, list[SchemaVersion]]:
    """Oldest first, from the one in force at `since`."""
    rows = await snapshot.fetch(
        f"""SELECT v.dataset_id, v.valid_from, v.origin, v.complete, v.columns, v.changes
        FROM {_EACH}, LATERAL (
            (SELECT * FROM schema_versions WHERE dataset_id = wanted.id AND valid_from < $since
                ORDER BY valid_from DESC LIMIT 1)
            UNION ALL SELECT * FROM schema_versions
            WHERE dataset_id = wanted.id AND valid_from BETWEEN $since AND $at
        ) v""",
        ids=list(ids),
        since=since,
        at=at,
    )
    found = defaultdict(list)
    for dataset_id, start, origin, complete, columns, changes in sorted(rows, key=lambda row: row[1]):
        fields = [SchemaField(name, data_type) for name, data_type, _nested in columns]
        changed = [SchemaChange(*change) for change in changes]
        found[dataset_id].append(SchemaVersion(start, origin, complete, fields, changed))
    return dict(found)


async def relistings(
    snapshot: Snapshot, ids: Collection[int], since: datetime, at: datetime
) -> list[Relisting]:
    """Oldest first. These show what the fold leaves out: a column that an input's schema stopped listing."""
    rows = await snapshot.fetch(
        f"""SELECT n.dataset_id, g.at, g.previous_at, g.run_id IS NOT NULL, g.previous_id, g.statement_id
        FROM {_EACH}, LATERAL (SELECT * FROM dataset_names WHERE dataset_id = wanted.id OFFSET 0) n,
        LATERAL (SELECT id FROM scopes WHERE subject_id = n.id AND aspect = 'schema' OFFSET 0) c,
        LATERAL (
            SELECT at, run_id, statement_id, lag(at) OVER in_turn AS previous_at,
                lag(statement_id) OVER in_turn AS previous_id
            FROM sightings WHERE scope_id = c.id AND at <= $at AND at >= coalesce(
                (SELECT max(at) FROM sightings WHERE scope_id = c.id AND at < $since), $since
            ) WINDOW in_turn AS (ORDER BY at, id)
        ) g WHERE g.previous_id <> g.statement_id AND g.previous_at < g.at""",
        ids=list(ids),
        since=since,
        at=at,
    )
    async with snapshot.connection() as connection:
        found = await load_statements(connection, {id_ for row in rows for id_ in row[4:]})
    said = cast(dict[int, Schema], found)
    snapshot.rows.spend(sum(len(schema.fields) for schema in said.values()))
    changed = [Relisting(row[0], row[1], row[2], row[3], said[row[4]], said[row[5]]) for row in rows]
    return sorted(changed, key=lambda each: each.at)


async def drops(
    snapshot: Snapshot, ids: Collection[int], since: datetime, at: datetime
) -> list[tuple[int, datetime, datetime | None]]:
    """Each dataset that was dropped, when, and when it came back."""
    rows = await snapshot.fetch(
        f"""SELECT e.dataset_id, e.valid_from, {_ENDED} FROM {_EACH}, LATERAL (
            SELECT * FROM dataset_states e
            WHERE e.dataset_id = wanted.id AND e.status = 'DROPPED' AND {holds("e", "$since")} OFFSET 0
        ) e""",
        ids=list(ids),
        since=since,
        at=at,
    )
    found: list[tuple[int, datetime, datetime | None]] = []
    for dataset_id, start, end in sorted(rows, key=lambda row: row[:2]):
        if found and found[-1][0] == dataset_id and found[-1][2] == start:
            start = found.pop()[1]
        found.append((dataset_id, start, end))
    return found
