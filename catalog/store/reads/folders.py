"""The browse tree. A folder is a range of the index on `datasets.folder`, and has no row of its own."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from typing import Any

from asyncpg import Record

from catalog.model.folders import END, FolderKind, folder_key, levels, plain_path
from catalog.model.names import DatasetName
from catalog.model.times import PRESENT
from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.datasets import DROPPED_NOW, MOST_PROBED, DatasetRecord, by_name
from catalog.store.reads.filters import DATASETS, DatasetFilter, dataset_condition
from catalog.store.reads.pages import Entry, Listing, Page
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters

_LIST_NAME = "folders"
_AFTER_END = chr(ord(END) + 1)
_EACH_PARENT = "unnest($lows::text[], $highs::text[]) WITH ORDINALITY parent(low, high, n)"
_BENEATH = "d.folder >= parent.low AND d.folder < parent.high"
# Every dataset has a present state, so the index alone counts them, less the dropped ones.
_PRESENT_COUNT = f"""WITH dropped AS MATERIALIZED (
    SELECT (SELECT folder FROM datasets WHERE id = s.dataset_id), count(*) FROM ({DROPPED_NOW}) s GROUP BY 1
) SELECT (SELECT count(*) FROM datasets d WHERE {_BENEATH})
    - (SELECT coalesce(sum(d.count), 0)::bigint FROM dropped d WHERE {_BENEATH})"""


@dataclass(slots=True)
class FolderRecord:
    at: datetime
    wanted: DatasetFilter
    key: str
    path: list[str]
    name: str
    kind: FolderKind

    @property
    def beyond(self) -> str:
        """The first key after all that it holds."""
        return _beyond(self.key) if self.key else "\U0010ffff"


def _beyond(key: str) -> str:
    return key.removesuffix(END) + _AFTER_END


def _folder(key: str, sample: Record, wanted: DatasetFilter, at: datetime) -> FolderRecord:
    """Keys are cut and have lost their letter case, so names come from a dataset in the folder."""
    above = levels(DatasetName(sample["namespace"], sample["name"]))[: key.count(END)]
    return FolderRecord(at, wanted, key, plain_path([level.name for level in above]), *above[-1])


def _matching(folders: Sequence[FolderRecord]) -> tuple[str, Parameters]:
    parameters = Parameters(lows=[each.key for each in folders], highs=[each.beyond for each in folders])
    return dataset_condition(folders[0].wanted, parameters, folders[0].at), parameters


async def find_folder(
    snapshot: Snapshot, path: Sequence[str], wanted: DatasetFilter, at: datetime
) -> FolderRecord | None:
    """A folder exists if any dataset is beneath it, whether or not that passes the filter."""
    if not path:
        return FolderRecord(at, wanted, "", [], "", FolderKind.ROOT)
    key = folder_key(path)
    rows = await snapshot.fetch(
        f"""SELECT d.namespace, d.name FROM {DATASETS}
        WHERE d.folder >= $low AND d.folder < $high ORDER BY d.folder, d.sort_key, d.id LIMIT 1""",
        low=key,
        high=_beyond(key),
        at=at,
    )
    return _folder(key, rows[0], wanted, at) if rows else None


async def dataset_counts(snapshot: Snapshot, folders: Sequence[FolderRecord]) -> list[int]:
    condition, parameters = _matching(folders)
    sizes = await _for_each(snapshot, _PRESENT_COUNT, parameters)
    if folders[0].at == PRESENT and condition == dataset_condition(DatasetFilter(), Parameters()):
        return sizes
    if sum(sizes) <= MOST_PROBED:
        count = f"SELECT (SELECT count(*) FROM {DATASETS} WHERE {_BENEATH} AND {condition})"
        return await _for_each(snapshot, count, parameters)
    rows = await snapshot.fetch(
        f"SELECT d.folder, count(*) FROM {DATASETS} WHERE {condition} GROUP BY 1 ORDER BY 1", **parameters
    )
    keys, before = [row[0] for row in rows], [0, *accumulate(row[1] for row in rows)]
    return [before[bisect_left(keys, each.beyond)] - before[bisect_left(keys, each.key)] for each in folders]


async def _for_each(snapshot: Snapshot, select: str, parameters: Parameters) -> list[int]:
    rows = await snapshot.fetch(f"{select} FROM {_EACH_PARENT} ORDER BY parent.n", **parameters)
    return [row[0] for row in rows]


def datasets_in(folder: FolderRecord) -> Listing[DatasetRecord]:
    """Serves every folder that has the same filter and time as this one."""
    listing = by_name(folder.wanted, folder.at)
    return replace(
        listing,
        source=f"{listing.source} AND d.folder = ANY(ARRAY[parent.key])",
        order=replace(listing.order, within="d.folder"),
        parent_attributes=("key",),
    )


class Subfolders:
    """Pages the folders in each parent that have a matching dataset beneath them."""

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _LIST_NAME, (str,))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[FolderRecord], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[FolderRecord]]:
        condition, parameters = _matching(parents)
        rows = await snapshot.fetch(
            f"""SELECT parent.n - 1 AS parent, found.*
            FROM {_EACH_PARENT}, LATERAL ({_hops(condition)} LIMIT $page_size) found""",
            **parameters,
            start=_beyond(after[0]) if after else "",
            page_size=first + 1,
        )
        found: list[list[Entry[FolderRecord]]] = [[] for _ in parents]
        for row in rows:
            folder = _folder(row["key"], row, parents[0].wanted, parents[0].at)
            found[row["parent"]].append(Entry(folder, (_LIST_NAME, folder.key)))
        return [Page(entries[:first], len(entries) > first, after is not None) for entries in found]

    async def counts(self, snapshot: Snapshot, parents: Sequence[FolderRecord]) -> list[int]:
        condition, parameters = _matching(parents)
        count = f"SELECT (SELECT count(*) FROM ({_hops(condition)}) found)"
        return await _for_each(snapshot, count, Parameters(parameters, start=""))


def _hops(condition: str) -> str:
    """SQL for the first dataset of each subfolder from `$start` on. It jumps over the rest."""

    def first_from(bound: str) -> str:
        return f"""SELECT parent.low || split_part(substr(d.folder, length(parent.low) + 1), '{END}', 1),
                d.namespace, d.name
            FROM {DATASETS} WHERE d.folder >= {bound} AND d.folder < parent.high AND {condition}
            ORDER BY d.folder, d.sort_key, d.id LIMIT 1"""

    start = f"""greatest(parent.low || '{END}', $start::text COLLATE "C")"""
    return f"""WITH RECURSIVE hop(stem, namespace, name) AS (
        ({first_from(start)})
        UNION ALL SELECT next.* FROM hop, LATERAL ({first_from(f"hop.stem || '{_AFTER_END}'")}) next
    ) SELECT stem || '{END}' AS key, namespace, name FROM hop"""
