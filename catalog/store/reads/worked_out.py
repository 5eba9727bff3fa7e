"""Paging of a list that is worked out whole, and at most once in a request."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, TypeVar

from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.pages import Entry, Page, Pager
from catalog.store.reads.snapshot import Snapshot

T = TypeVar("T")


class Once(Generic[T]):
    def __init__(self, read: Callable[[Snapshot], Awaitable[T]]) -> None:
        self._read = read
        self._values: list[T] = []

    async def __call__(self, snapshot: Snapshot) -> T:
        if not self._values:
            self._values.append(await self._read(snapshot))
        return self._values[0]


class WorkedOut(Generic[T]):
    """A top-level list in the order of `key`, which is unique."""

    def __init__(
        self, name: str, read: Callable[[Snapshot], Awaitable[Sequence[T]]], key: Callable[[T], str]
    ) -> None:
        self._name = name
        self._read = Once(read)
        self._key = key

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, self._name, (str,))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[T]]:
        left = [each for each in await self._read(snapshot) if after is None or self._key(each) > after[0]]
        left.sort(key=self._key)
        entries = [Entry(each, (self._name, self._key(each))) for each in left[:first]]
        return [Page(entries, len(left) > first, after is not None)]

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        return [len(await self._read(snapshot))]


class Chosen(Generic[T]):
    """A top-level list of the rows whose ids must be worked out first."""

    def __init__(
        self,
        ids: Callable[[Snapshot], Awaitable[Sequence[int]]],
        listing: Callable[[Sequence[int]], Pager[T]],
    ) -> None:
        self._ids = ids
        self._listing = listing

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return self._listing(()).read_cursor(cursor)

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[T]]:
        return await self._listing(await self._ids(snapshot)).pages(snapshot, parents, first, after)

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        return [len(await self._ids(snapshot))]
