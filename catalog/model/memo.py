"""A cache that is bounded by the size of what it holds, since one entry may be as large as an event."""

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

# What an entry costs however small its content.
_OVERHEAD = 200


class Memo(Generic[T]):
    """Keeps about `limit` bytes in two generations. What goes unused for a whole one is forgotten."""

    def __init__(self, limit: int) -> None:
        self._generation = limit // 2
        self._size = 0
        self._new: dict[Hashable, tuple[T, int]] = {}
        self._old: dict[Hashable, tuple[T, int]] = {}

    def get(self, key: Hashable) -> T | None:
        entry = self._new.get(key)
        if entry is None and (entry := self._old.get(key)):
            self.put(key, *entry)
        return entry[0] if entry else None

    def put(self, key: Hashable, value: T, size: int) -> None:
        if size > self._generation // 8:
            return
        if self._size > self._generation:
            self._old, self._new, self._size = self._new, {}, 0
        self._new[key] = value, size
        self._size += size + _OVERHEAD
