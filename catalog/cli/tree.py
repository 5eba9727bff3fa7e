"""Draws a walk as a tree in which each node is opened once."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

# Past this depth lines move no further right, so that a long chain stays linear in size.
_DEEPEST_INDENT = 40


def draw(root: str, children: Mapping[str, Sequence[str]], labels: Mapping[str, str]) -> Iterator[str]:
    """The lines below the root. A node is opened where it is nearest to the root.

    >>> for line in draw("a", {"a": ["b", "c"], "b": ["c"], "c": ["a"]}, {key: key for key in "abc"}):
    ...     print(line)
    ├── b
    │   └── c  (repeat)
    └── c
        └── a  (cycle)
    """
    opened_under = _nearest_parents(root, children)
    ancestors = {root: None}
    stack = [(root, "", deque(children.get(root, ())))]
    while stack:
        parent, indent, waiting = stack[-1]
        if not waiting:
            stack.pop()
            ancestors.popitem()
            continue
        node = waiting.popleft()
        note = "  (cycle)" if node in ancestors else "" if opened_under[node] == parent else "  (repeat)"
        depth = f"[{len(stack)}] " if len(stack) > _DEEPEST_INDENT else ""
        yield f"{indent}{'├── ' if waiting else '└── '}{depth}{labels[node]}{note}"
        if not note:
            ancestors[node] = None
            step = "" if len(stack) >= _DEEPEST_INDENT else "│   " if waiting else "    "
            stack.append((node, indent + step, deque(children.get(node, ()))))


def _nearest_parents(root: str, children: Mapping[str, Sequence[str]]) -> dict[str, str]:
    parents, queue = {root: root}, deque([root])
    while queue:
        parent = queue.popleft()
        for node in children.get(parent, ()):
            if node not in parents:
                parents[node] = parent
                queue.append(node)
    return parents
