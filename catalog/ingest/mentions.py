"""Keep track of when each dataset and column was first named as a source.

A table with thousands of consumers is then folded again only when one of them names something new.
"""

from collections.abc import Collection, Iterable

from catalog.ingest.pending import Write
from catalog.model.fold import rows
from catalog.store.writes.dependents import all_column_mentions, refresh_mention_times, with_unknown_columns
from catalog.store.writes.differences import Difference, replace_rows, stored_rows

_Earliest = dict[tuple[int, bool], rows.ColumnMention]


async def update_mentions(
    write: Write, edges: Difference[rows.Edge], claims: Difference[rows.ColumnClaim]
) -> set[int]:
    """Returns the datasets that must be folded again."""
    moved = await refresh_mention_times(write.connection, {edge.source_id for edge in edges.both()})
    sources = {claim.source_dataset_id for claim in claims.both()}
    stored = _earliest(await stored_rows(write.connection, rows.ColumnMention, sources))
    added, removed = _earliest(map(_mention, claims.added)), _earliest(map(_mention, claims.removed))
    # Where the first mention itself is gone, only the other consumers' claims can say which is next.
    lost = {
        mention.dataset_id
        for key, mention in removed.items()
        if stored.get(key) == mention and not (key in added and added[key] <= mention)
    }
    earlier = {
        mention.dataset_id for key, mention in added.items() if key not in stored or mention < stored[key]
    }
    earlier -= lost
    wanted = [
        each for each in _earliest([*stored.values(), *added.values()]).values() if each.dataset_id in earlier
    ]
    wanted += await all_column_mentions(write.connection, lost)
    difference = await _save(write, earlier | lost, wanted)
    changed = {mention.dataset_id for mention in difference.both()}
    return moved | (changed & lost) | await with_unknown_columns(write.connection, difference.added)


async def recount_mentions(write: Write, dataset_ids: Collection[int]) -> set[int]:
    moved = await refresh_mention_times(write.connection, dataset_ids)
    difference = await _save(write, dataset_ids, await all_column_mentions(write.connection, dataset_ids))
    return moved | {mention.dataset_id for mention in difference.both()}


async def _save(
    write: Write, dataset_ids: Collection[int], mentions: list[rows.ColumnMention]
) -> Difference[rows.ColumnMention]:
    difference = await replace_rows(write.connection, rows.ColumnMention, dataset_ids, mentions)
    write.count(difference)
    return difference


def _mention(claim: rows.ColumnClaim) -> rows.ColumnMention:
    return rows.ColumnMention(
        claim.source_dataset_id, claim.source_id, claim.parsed, claim.valid_from, claim.source_name
    )


def _earliest(mentions: Iterable[rows.ColumnMention]) -> _Earliest:
    return {(mention.column_id, mention.parsed): mention for mention in sorted(mentions, reverse=True)}
