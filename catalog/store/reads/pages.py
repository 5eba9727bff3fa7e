"""Keyset paging of one list for each of many parents, in one statement."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, Protocol, TypeVar

from asyncpg import Record

from catalog.store.reads.cursors import pack, read_cursor
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters

T = TypeVar("T")

# Put after an inner WHERE clause, this cuts the subquery to the page too.
WINDOW = "/* window */"
_SQL_TYPES = {int: "bigint", float: "float8", str: "text", datetime: "timestamptz"}


@dataclass(slots=True)
class Entry(Generic[T]):
    node: T
    # The list's name, then the sort key.
    position: tuple[object, ...]

    @property
    def cursor(self) -> str:
        return pack(*self.position)


@dataclass(slots=True)
class Page(Generic[T]):
    entries: Sequence[Entry[T]]
    has_next_page: bool
    has_previous_page: bool

    @property
    def nodes(self) -> list[T]:
        return [entry.node for entry in self.entries]

    @property
    def start_cursor(self) -> str | None:
        return self.entries[0].cursor if self.entries else None

    @property
    def end_cursor(self) -> str | None:
        return self.entries[-1].cursor if self.entries else None


class Pager(Protocol[T]):
    """One kind of list. Results come in the order of `parents`."""

    def read_cursor(self, cursor: str) -> tuple[Any, ...]: ...

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[T]]: ...

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]: ...


@dataclass(frozen=True)
class Order:
    """A unique sort key: SQL expressions with their Python types."""

    name: str
    keys: Mapping[str, type]
    descending: bool = False
    # How many leading keys an index holds, where it does not hold them all.
    indexed: int = 0
    # A column that is the same in every row. Sorting by it first makes Postgres use the index that it leads.
    within: str | None = None

    def window(self, resumed: bool) -> str:
        keys = list(self.keys)
        after = [f"$after_{n}::{_SQL_TYPES[kind]}" for n, kind in enumerate(self.keys.values())]
        beyond = "<" if self.descending else ">"
        bounds = f"AND ({', '.join(keys)}) {beyond} ({', '.join(after)})" if resumed else ""
        if resumed and self.indexed:
            bounds += (
                f" AND ({', '.join(keys[: self.indexed])}) {beyond}= ({', '.join(after[: self.indexed])})"
            )
        direction = " DESC" if self.descending else ""
        sorted_by = [self.within, *keys] if self.within else keys
        return f"{bounds} ORDER BY {', '.join(key + direction for key in sorted_by)} LIMIT $page_size"


@dataclass(frozen=True)
class Listing(Generic[T]):
    """A list that SQL can sort. `source` is "tables WHERE condition", and may use `parent.<attribute>`."""

    columns: str
    source: str
    order: Order
    make: Callable[[Record, datetime], T]
    at: datetime
    parameters: Parameters = field(default_factory=Parameters)
    parent_attributes: Sequence[str] = ("id",)
    # Rows that sort after all of these, and are looked for only when these run out.
    rest: "Listing[T] | None" = None

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, self.order.name, list(self.order.keys.values()))

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[T]]:
        select = self._select(resumed=after is not None)
        if self.rest:
            select = f"({select}) UNION ALL ({self.rest._select(resumed=after is not None)}) LIMIT $page_size"
        bounds = {f"after_{n}": value for n, value in enumerate(after or ())}
        found: list[list[Entry[T]]] = [[] for _ in parents]
        width = len(self.order.keys)
        for row in await self._for_each(snapshot, parents, select, page_size=first + 1, **bounds):
            found[row["parent"]].append(
                Entry(self.make(row, self.at), (self.order.name, *row[-1 - width : -1]))
            )
        return [Page(entries[:first], len(entries) > first, after is not None) for entries in found]

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        rest = f" + (SELECT count(*) FROM {self.rest.source})" if self.rest else ""
        rows = await self._for_each(snapshot, parents, f"SELECT count(*){rest} FROM {self.source}")
        totals = {row["parent"]: row[0] for row in rows}
        return [totals[n] for n in range(len(parents))]

    def _select(self, resumed: bool) -> str:
        keys = ", ".join(f"{key} AS key_{n}" for n, key in enumerate(self.order.keys))
        window = self.order.window(resumed)
        return f"SELECT {self.columns}, {keys} FROM {self.source.replace(WINDOW, window)} {window}"

    async def _for_each(
        self, snapshot: Snapshot, parents: Sequence[Any], select: str, **more: object
    ) -> list[Record]:
        parameters = Parameters(self.parameters, at=self.at, **more)
        if parents[0] is None:
            return await snapshot.fetch(f"SELECT *, 0 AS parent FROM ({select}) listed", **parameters)
        arrays = []
        for attribute in self.parent_attributes:
            values = [getattr(parent, attribute) for parent in parents]
            arrays.append(f"{parameters.add(values)}::{_SQL_TYPES[type(values[0])]}[]")
        return await snapshot.fetch(
            f"SELECT listed.*, parent.n - 1 AS parent FROM unnest({', '.join(arrays)}) "
            f"WITH ORDINALITY parent({', '.join(self.parent_attributes)}, n), "
            f"LATERAL ({select} OFFSET 0) listed",
            **parameters,
        )
