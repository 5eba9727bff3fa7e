"""Breadth-first search over edges that are read from Postgres as they are needed."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from catalog.model.errors import LimitExceeded
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds

MAX_NODES = 250_000
# A walk with no more levels than this left reads one level a statement. A deeper one reads ahead.
_SHALLOW = 4
_MIN_AHEAD = 100
_MAX_FIRST_AHEAD = 10_000
_AHEAD_GROWTH = 8

_HELD = holds("e", "$since")
_LISTED = holds("cs", "$since")


@dataclass(frozen=True)
class Route:
    """Which edges a walk follows: those that held at some time from `since` to `at`."""

    columns: bool
    upstream: bool
    at: datetime
    since: datetime
    indirect: bool = False

    @property
    def shares_edges(self) -> bool:
        """Whether one edge can leave several nodes, as one that shapes a dataset leaves all its columns."""
        return self.columns and self.upstream and self.indirect

    @property
    def edges(self) -> str:
        """SQL for the edges that leave the node `near.id`."""
        table = "column_edges" if self.columns else "edges"
        near = "target_id" if self.upstream else "source_id"
        sql = f"SELECT e.* FROM {table} e WHERE e.{near} = near.id AND {_HELD}"
        if self.columns and not self.indirect:
            return f"{sql} AND e.direct AND e.target_id IS NOT NULL"
        if self.shares_edges:
            return f"""{sql} UNION ALL SELECT e.* FROM column_edges e WHERE e.target_id IS NULL AND {_HELD}
                AND e.target_dataset_id = (
                    SELECT cs.dataset_id FROM column_states cs
                    WHERE cs.column_id = near.id AND {_LISTED} LIMIT 1
                )"""
        return sql

    @property
    def neighbours(self) -> str:
        """SQL for the ids of the nodes one step from `near.id`."""
        if self.indirect and not self.upstream:
            return f"""SELECT unnest(CASE WHEN e.target_id IS NOT NULL THEN ARRAY[e.target_id] ELSE ARRAY(
                SELECT cs.column_id FROM column_states cs
                WHERE cs.dataset_id = e.target_dataset_id AND {_LISTED}
            ) END) AS id FROM ({self.edges}) e"""
        return f"SELECT e.{'source_id' if self.upstream else 'target_id'} AS id FROM ({self.edges}) e"

    def closure(self, seeds: str) -> str:
        """SQL for the seeds and all that they reach, nearest first. A LIMIT on it stops the recursion."""
        return f"""WITH RECURSIVE reached(id) AS (
            {seeds} UNION SELECT far.id FROM reached near, LATERAL ({self.neighbours} OFFSET 0) far
        ) SELECT id FROM reached"""


class Walk:
    """The nodes found so far from one start, in whole levels, each sorted by id."""

    def __init__(self, start: int, depth: int | None) -> None:
        self.start = start
        self.depth = depth
        self.levels = [[start]]
        self.came_from = {start: start}
        self.finished = depth == 0

    @property
    def size(self) -> int:
        return len(self.came_from) - 1

    def nodes(self, after: tuple[int, ...] = (1,)) -> Iterator[tuple[int, int]]:
        """Each (distance, id) beyond `after`, in order, without the start."""
        for distance in range(max(after[0], 1), len(self.levels)):
            yield from ((distance, node) for node in self.levels[distance] if (distance, node) > after)

    def expanded(self) -> list[int]:
        """The nodes whose edges the walk follows."""
        return [node for level in self.levels[: self.depth] for node in level]

    def path(self, node: int) -> list[int]:
        path = [node]
        while node != self.start:
            path.append(node := self.came_from[node])
        return path[::-1]

    def step(self, neighbours: dict[int, list[int]]) -> int:
        """Add a level, and return how many edges that took."""
        came_from, level = self.came_from, []
        for near in self.levels[-1]:
            for far in neighbours[near]:
                if far not in came_from:
                    came_from[far] = near
                    level.append(far)
        followed = sum(len(neighbours[near]) for near in self.levels[-1])
        if level:
            self.levels.append(sorted(level))
        self.finished = not level or len(self.levels) - 1 == self.depth
        return followed


class Traversal:
    """Advances sibling walks together. They share every statement, and the edges already read."""

    def __init__(self, route: Route, depth: int | None) -> None:
        self.route = route
        self.depth = depth
        self._walks: dict[int, Walk] = {}
        self._neighbours: dict[int, list[int]] = {}
        self._closures: dict[int, list[int]] = {}

    def walks(self, starts: Sequence[int]) -> list[Walk]:
        for start in starts:
            if start not in self._walks:
                self._walks[start] = Walk(start, self.depth)
        return [self._walks[start] for start in starts]

    async def finish(self, snapshot: Snapshot, starts: Sequence[int]) -> list[Walk]:
        ahead = MAX_NODES if self.depth is None else _MIN_AHEAD * _AHEAD_GROWTH
        return await self._advance(snapshot, starts, lambda _: False, ahead)

    async def graph(self, snapshot: Snapshot, starts: Sequence[int]) -> dict[int, list[int]]:
        """The neighbours of all that the starts reach, whatever the depth."""
        if unread := {start for start in starts if start not in self._neighbours} | self._frontier():
            await self._read(snapshot, unread, MAX_NODES)
        if self._frontier():
            raise _too_far()
        return self._neighbours

    def _frontier(self) -> set[int]:
        return set().union(*self._neighbours.values()).difference(self._neighbours)

    async def members(self, snapshot: Snapshot, starts: Sequence[int]) -> list[Collection[int]]:
        """The nodes of each whole walk, its start included, in no order."""
        if self.depth is not None or len(starts) > 1 or self.walks(starts)[0].finished:
            return [walk.came_from for walk in await self.finish(snapshot, starts)]
        # A lone walk has no edges to share, and needs no distances: Postgres sends just its nodes.
        [start] = starts
        if start not in self._closures:
            snapshot.steps.spend(0)
            [[nodes]] = await snapshot.fetch(
                f"SELECT ARRAY({self.route.closure('SELECT $start::bigint')} LIMIT $most)",
                start=start,
                most=MAX_NODES + 1,
                at=self.route.at,
                since=self.route.since,
            )
            if len(nodes) > MAX_NODES:
                raise _too_far()
            snapshot.steps.spend(len(nodes))
            self._closures[start] = nodes
        return [self._closures[start]]

    async def expanded(self, snapshot: Snapshot, starts: Sequence[int]) -> list[Collection[int]]:
        """The nodes whose edges each whole walk follows."""
        groups = await self.members(snapshot, starts)
        snapshot.steps.spend(sum(map(len, groups)))
        return groups if self.depth is None else [walk.expanded() for walk in self.walks(starts)]

    async def reach(
        self, snapshot: Snapshot, starts: Sequence[int], count: int, after: tuple[int, ...] = (1,)
    ) -> list[Walk]:
        """Go on until each walk holds `count` nodes beyond `after`, or has no more."""
        passed: dict[int, int] = {}

        def has_enough(walk: Walk) -> bool:
            if len(walk.levels) <= after[0]:
                return False
            if walk.start not in passed:
                passed[walk.start] = walk.size - sum(1 for _ in walk.nodes(after))
            return walk.size - passed[walk.start] >= count

        ahead = min(max(count * len(starts), _MIN_AHEAD), _MAX_FIRST_AHEAD)
        return await self._advance(snapshot, starts, has_enough, ahead)

    async def closure_sizes(self, snapshot: Snapshot, starts: Sequence[int]) -> list[int]:
        """How many nodes each start reaches at any depth, without bringing them here."""
        snapshot.steps.spend(0)
        rows = await snapshot.fetch(
            f"""
            SELECT id, count(*) FROM (
                SELECT start.id FROM unnest($starts::bigint[]) start(id),
                LATERAL ({self.route.closure("SELECT start.id")}) reached LIMIT $most
            ) steps GROUP BY id
            """,
            starts=list(set(starts)),
            most=snapshot.steps.left + 1,
            at=self.route.at,
            since=self.route.since,
        )
        sizes = {row[0]: row[1] for row in rows}
        snapshot.steps.spend(sum(sizes.values()))
        return [sizes[start] - 1 for start in starts]

    async def _advance(
        self, snapshot: Snapshot, starts: Sequence[int], has_enough: Callable[[Walk], bool], ahead: int
    ) -> list[Walk]:
        walks = self.walks(starts)
        waiting = list(dict.fromkeys(walks))
        while waiting := [walk for walk in waiting if self._runs_dry(snapshot, walk, has_enough)]:
            unread = {node for walk in waiting for node in walk.levels[-1] if node not in self._neighbours}
            walked = min(len(walk.levels) - 1 for walk in waiting)
            shallow = self.depth is not None and self.depth - walked <= _SHALLOW
            await self._read(snapshot, unread, 0 if shallow else ahead)
            ahead *= _AHEAD_GROWTH
        return walks

    def _runs_dry(self, snapshot: Snapshot, walk: Walk, has_enough: Callable[[Walk], bool]) -> bool:
        """Take the walk as far as the known edges go, and say whether it needs more."""
        while not walk.finished and not has_enough(walk):
            if any(node not in self._neighbours for node in walk.levels[-1]):
                return True
            snapshot.steps.spend(walk.step(self._neighbours))
        return False

    async def _read(self, snapshot: Snapshot, nodes: Collection[int], ahead: int) -> None:
        """Read the edges of these nodes, and of the `ahead` nodes nearest to them."""
        room = MAX_NODES - len(self._neighbours) - len(nodes)
        if room < 0:
            raise _too_far()
        snapshot.steps.spend(0)
        rows = await snapshot.fetch(
            f"""
            SELECT near.id, ARRAY({self.route.neighbours})
            FROM ({self.route.closure("SELECT unnest($nodes::bigint[])")} LIMIT $most) near
            """,
            nodes=list(nodes),
            most=len(nodes) + min(ahead, room),
            at=self.route.at,
            since=self.route.since,
        )
        snapshot.steps.spend(sum(len(row[1]) for row in rows))
        self._neighbours.update((row[0], row[1]) for row in rows)


def _too_far() -> LimitExceeded:
    return LimitExceeded(f"The walk passes more than {MAX_NODES:,} nodes. Start nearer, or give it a depth.")
