"""Datasets that nobody uses, told apart from those whose use nothing reports."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from catalog.model.errors import CatalogError
from catalog.model.graphs import search
from catalog.model.times import BEGINNING, now
from catalog.store.reads import usage
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.snapshot import Snapshot

DEFAULT_DAYS = 30
MAX_DAYS = 3_650
# Stands beneath every dataset that a search starts from.
_START = 2**63


class Unused(NamedTuple):
    unread: list[int]
    unknown: list[int]


def window_start(at: datetime, days: int) -> datetime:
    if not 1 <= days <= MAX_DAYS:
        raise CatalogError(f"days: must be from 1 to {MAX_DAYS:,}.")
    return max(min(at, now()), BEGINNING) - timedelta(days=days)


async def find_unused(snapshot: Snapshot, wanted: DatasetFilter, since: datetime, at: datetime) -> Unused:
    """Use counts for all that lies upstream of it, and so does doubt."""
    signs = await usage.signs(snapshot, wanted, since, at)
    sources: dict[int, list[int]] = defaultdict(list)
    for source, target in zip(signs.sources, signs.targets, strict=True):
        sources[target].append(source)
    sources[_START] = signs.used
    used = search(sources, _START)
    sources[_START] = signs.unlogged
    doubtful = search(sources, _START, avoiding=used)
    unused = [each for each in signs.wanted if each not in used]
    return Unused(
        [each for each in unused if each not in doubtful], [each for each in unused if each in doubtful]
    )
