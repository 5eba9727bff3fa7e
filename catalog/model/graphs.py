"""Searches of a graph that is already in memory. None recurses, since a chain can be of any length."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple, TypeAlias

# From every node to those one step away.
Graph: TypeAlias = Mapping[int, Sequence[int]]


def reverse(graph: Graph) -> dict[int, list[int]]:
    reversed_: dict[int, list[int]] = {node: [] for node in graph}
    for near, others in graph.items():
        for far in others:
            reversed_[far].append(near)
    return reversed_


def search(graph: Graph, start: int, avoiding: Collection[int] = ()) -> dict[int, int]:
    """Each node that `start` reaches, nearest first, with the one before it on a shortest path."""
    came_from, queue = {start: start}, [start]
    for near in queue:
        for far in graph[near]:
            if far not in came_from and far not in avoiding:
                came_from[far] = near
                queue.append(far)
    return came_from


def ends(graph: Graph, marked: Collection[int] = ()) -> set[int]:
    """The nodes that lead nowhere but round their own cycle.

    A marked node need only have no step of its own out of its cycle, and it stands for the whole cycle.

    >>> sorted(ends({1: [2, 4], 2: [3], 3: [2], 4: [4]})), sorted(ends({2: [3], 3: [2]}, marked=[3]))
    ([2, 3, 4], [3])
    """
    found: set[int] = set()
    for members in components(graph):
        closed = {node for node in members if members.issuperset(graph[node])}
        found |= {node for node in closed if node in marked} or (closed if closed == members else set())
    return found


def components(graph: Graph) -> Iterator[set[int]]:
    """The largest sets whose nodes all reach one another, by Kosaraju's method."""
    backwards, placed = reverse(graph), set[int]()
    for node in reversed(by_finish(graph)):
        if node not in placed:
            members = set(search(backwards, node, placed))
            placed |= members
            yield members


def by_finish(graph: Graph) -> list[int]:
    order, seen = [], set()
    stack: list[tuple[int | None, Iterator[int]]] = [(None, iter(graph))]
    while stack:
        near, others = stack[-1]
        for far in others:
            if far not in seen:
                seen.add(far)
                stack.append((far, iter(graph[far])))
                break
        else:
            stack.pop()
            if near is not None:
                order.append(near)
    return order


def between(backwards: Graph, source: int, target: int) -> dict[int, list[int]]:
    """What lies on some way from `source` to `target`, given each node's predecessors. `source` is first."""
    onward: dict[int, list[int]] = defaultdict(list)
    for near in search({**backwards, source: ()}, target):
        for far in sorted(set(backwards[near])) if near != source else ():
            if far not in (near, target):
                onward[far].append(near)
    if source not in onward and source != target:
        return {}
    return {node: onward[node] for node in search(onward, source)}


class _Branch(NamedTuple):
    """The paths that follow `path[:kept]` and then go to `turn`."""

    least_length: int
    # Later branches come first among equals: they are the nearest to being whole paths.
    age: int
    path: list[int]
    kept: int
    turn: int
    # The rest of the shortest of them, once it has been searched for.
    rest: list[int] | None = None


def shortest_paths(
    graph: Graph, source: int, target: int, spend: Callable[[int], None]
) -> Iterator[list[int]]:
    """Every path that repeats no node, shortest first. Every node of the graph must reach `target`.

    Each path found splits those left into branches by where they leave it (Lawler's method), so the work
    grows with the paths taken from here and not with how many there are. `spend` is told of that work.
    """
    backwards, ages = reverse(graph), count(0, -1)
    towards = search(backwards, target)
    distance = {target: 0}
    for node, following in towards.items():
        distance.setdefault(node, distance[following] + 1)
    # By the nodes to avoid. Branches that leave a path at the same place share one search.
    detours: dict[frozenset[int], dict[int, int]] = {}
    branches = [_Branch(distance[source], next(ages), [], 0, source)]
    while branches:
        branch = heappop(branches)
        start, rest = branch.path[: branch.kept], branch.rest or _follow(towards, branch.turn)
        spend(len(start) + len(rest))
        if (passed := frozenset(start)).isdisjoint(rest):
            yield (path := start + rest)
            for kept, turn in _turns(graph, path, branch.kept):
                spend(1)
                heappush(branches, _Branch(kept + distance[turn], next(ages), path, kept, turn))
            continue
        if passed not in detours:
            detours[passed] = search(backwards, target, passed)
            spend(sum(len(backwards[node]) for node in detours[passed]))
        if branch.turn in detours[passed]:
            rest = _follow(detours[passed], branch.turn)
            heappush(branches, branch._replace(least_length=len(start) + len(rest) - 1, rest=rest))


def _follow(towards: Mapping[int, int], node: int) -> list[int]:
    path = [node]
    while towards[node] != node:
        path.append(node := towards[node])
    return path


def _turns(graph: Graph, path: list[int], fixed: int) -> Iterable[tuple[int, int]]:
    """Each way to leave the path after its node number `fixed`, without going back on it."""
    place = {node: number for number, node in enumerate(path)}
    for kept in range(fixed + 1, len(path)):
        yield from ((kept, turn) for turn in graph[path[kept - 1]] if place.get(turn, len(path)) > kept)
