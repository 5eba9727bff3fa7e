"""The datasets where a walk may be missing something."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from catalog.model.statements import LineageStatus, Status
from catalog.store.reads.datasets import DatasetRecord, load_datasets, matching_datasets
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds
from catalog.store.reads.traversal import Route, Traversal

_Groups = Sequence[Collection[int]]
_TABLES_MISSING = (LineageStatus.PARTIAL, LineageStatus.UNKNOWN)
_COLUMNS_MISSING = (*_TABLES_MISSING, LineageStatus.TABLE_LEVEL)


async def gaps(snapshot: Snapshot, traversal: Traversal, starts: Sequence[int]) -> list[list[DatasetRecord]]:
    members = await traversal.members(snapshot, starts)
    return await gaps_among(snapshot, traversal.route, members, await traversal.expanded(snapshot, starts))


async def gaps_among(
    snapshot: Snapshot, route: Route, members: _Groups, expanded: _Groups = ()
) -> list[list[DatasetRecord]]:
    """`expanded` matters only downstream of columns: it holds those whose consumers the walk looked at."""
    snapshot.steps.spend(sum(map(len, members)))
    certain: list[set[int]] = [set() for _ in members]
    if route.columns:
        suspects, certain = await _datasets_touched(snapshot, route, members, expanded)
    else:
        suspects = [set(nodes) for nodes in members]
    missing = _COLUMNS_MISSING if route.columns else _TABLES_MISSING
    wanted = DatasetFilter(lineage_statuses=missing, statuses=list(Status))
    incomplete = await matching_datasets(snapshot, set().union(*suspects), wanted, route.at)
    found = [(each & incomplete) | unreached for each, unreached in zip(suspects, certain, strict=True)]
    datasets = await load_datasets(snapshot, set().union(*found), route.at)
    return [sorted((datasets[id_] for id_ in ids), key=lambda each: (each.name, each.id)) for ids in found]


async def _datasets_touched(
    snapshot: Snapshot, route: Route, members: _Groups, expanded: _Groups
) -> tuple[list[set[int]], list[set[int]]]:
    """For each column walk: the datasets whose status matters, and consumers that it cannot see into."""
    dataset_of = await datasets_of(snapshot, set().union(*members))
    suspects = [{dataset_of[node] for node in nodes} for nodes in members]
    unreached: list[set[int]] = [set() for _ in members]
    if route.upstream:
        return suspects, unreached
    sources = [{dataset_of[node] for node in nodes} for nodes in expanded]
    consumers = await _consumers(snapshot, route, set().union(*sources))
    for read, suspected, unseen in zip(sources, suspects, unreached, strict=True):
        for source in read:
            snapshot.steps.spend(len(consumers[source]))
            for consumer, by_column in consumers[source]:
                (suspected if by_column else unseen).add(consumer)
    return suspects, unreached


async def datasets_of(snapshot: Snapshot, columns: Collection[int]) -> dict[int, int]:
    rows = await snapshot.fetch("SELECT id, dataset_id FROM columns WHERE id = ANY($ids)", ids=list(columns))
    return {row[0]: row[1] for row in rows}


async def _consumers(
    snapshot: Snapshot, route: Route, sources: set[int]
) -> dict[int, list[tuple[int, bool]]]:
    """What reads each source, and whether any column edge says how."""
    rows = await snapshot.fetch(
        f"""
        SELECT e.source_id, array_agg(e.target_id), array_agg((
            SELECT true FROM column_edges c
            WHERE c.target_dataset_id = e.target_id AND c.source_dataset_id = e.source_id
              AND {holds("c", "$since")} LIMIT 1
        ) IS NOT NULL)
        FROM edges e WHERE e.source_id = ANY($sources) AND {holds("e", "$since")} GROUP BY e.source_id
        """,
        sources=list(sources),
        at=route.at,
        since=route.since,
    )
    return defaultdict(list, {row[0]: list(zip(row[1], row[2], strict=True)) for row in rows})
