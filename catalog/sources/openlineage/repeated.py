"""Reads a part of an event once, since a job sends the same facets with every run."""

from collections.abc import Callable
from typing import Generic, TypeVar

import msgspec

from catalog.model.memo import Memo
from catalog.sources.openlineage.parts import Part

T = TypeVar("T")


class Repeated(Generic[T]):
    """`read` is given the object that holds `key`. It may look at nothing else, and its result is shared.

    `megabytes` bounds the JSON of what is remembered.
    """

    def __init__(self, key: str, read: Callable[[Part], T | None], megabytes: int) -> None:
        self._key, self._read = key, read
        self._memo: Memo[tuple[T | None, list[str]]] = Memo(megabytes * 2**20)

    def read(self, holder: Part) -> T | None:
        member = holder.members.get(self._key)
        if member is None:
            return None
        try:
            encoded = msgspec.json.encode(member)
        except (TypeError, UnicodeError):
            return self._read(holder)
        found = self._memo.get(encoded)
        if found is None:
            # With no path, the warnings fit wherever it turns up next.
            alone = Part({self._key: member}, "", [])
            found = self._read(alone), alone.warnings
            self._memo.put(encoded, found, len(encoded) + len(msgspec.json.encode(found)))
        value, warnings = found
        if warnings:
            holder.warnings.extend(f"{holder.path}.{warning}" for warning in warnings)
        return value
