"""Which late datasets are late by themselves, and which only wait."""

from collections.abc import Collection, Mapping
from datetime import datetime
from itertools import groupby

from catalog.model import graphs


def late_by_themselves(sources: graphs.Graph, late: Mapping[int, datetime]) -> list[int]:
    """Those with nothing as old upstream of them, given each late node's last update.

    First come those with nothing late upstream at all, and within each part the oldest.

    >>> day = lambda number: datetime(2026, 1, number)
    >>> late_by_themselves({1: [], 2: [1], 3: [2], 4: [3]}, {1: day(5), 2: day(5), 3: day(2), 4: day(3)})
    [1, 3]
    """
    readers = graphs.reverse(sources)
    furthest = _heads(sources, readers, late.keys(), set())
    waiting: set[int] = set()
    found = set(furthest)
    for _, group in groupby(sorted(late, key=late.__getitem__), late.__getitem__):
        found |= _heads(sources, readers, list(group), waiting)
    return sorted(found, key=lambda node: (node not in furthest, late[node], node))


def _heads(
    sources: graphs.Graph, readers: graphs.Graph, nodes: Collection[int], passed: set[int]
) -> set[int]:
    """The nodes that are neither in `passed` nor fed by the others. All that they feed joins `passed`."""
    reached: set[int] = set()
    for node in nodes:
        if node not in passed:
            below = graphs.search(readers, node, passed)
            reached.update(below)
            passed.update(below)
    within = {node: [source for source in sources[node] if source in reached] for node in reached}
    return graphs.ends(within).intersection(nodes)
