"""The columns of a table or a query, of which only some may be known."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp

from catalog.sql.limits import MAX_COLUMNS, TooComplex
from catalog.sql.values import NOTHING, Value

_LONGEST_SHOWN = 120


class Name(NamedTuple):
    """A column's name. Names match whatever their case; `exact` tells apart those that differ only in it."""

    text: str
    exact: str

    @property
    def key(self) -> str:
        return self.text.casefold()


def plain_name(text: str) -> Name:
    return Name(text, text)


def name_of(node: exp.Expr, dialect: str) -> Name:
    node = node.this if isinstance(node, exp.Column | exp.ColumnDef) else node
    text = node.name
    if node.args.get("quoted") or dialect == "clickhouse":
        return Name(text, text)
    return Name(text, text.upper() if dialect in ("oracle", "snowflake") else text.lower())


def shown(*parts: str) -> str:
    """A name that is safe to print in a message."""
    text = ".".join(parts)[:_LONGEST_SHOWN]
    return "".join(letter if letter.isprintable() else "?" for letter in text)


@dataclass(frozen=True, eq=False)
class Column:
    name: Name | None
    value: Value
    placed: bool = True  # False when its position among the others is unknown


@dataclass(frozen=True, eq=False)
class Rest:
    """A run of columns whose names and number are unknown. `value_of` traces one that the SQL names."""

    reason: str  # why they are unknown, as a clause
    value_of: Callable[[Name], Value]
    hidden: frozenset[str] = frozenset()
    unlikely: bool = False  # a bare name means one of these only if nothing else could have it
    whole: Value | None = None  # of all of them together, where they are the fields of one column

    def without(self, keys: Iterable[str]) -> "Rest":
        return replace(self, hidden=self.hidden.union(keys))


Item = Column | Rest


@dataclass(frozen=True, eq=False)
class Relation:
    items: tuple[Item, ...] = ()
    shaping: Value = NOTHING  # the columns that decide which rows there are
    # Tables whose schema is complete. A column that none lists can still be traced to the only one.
    spares: tuple[Rest, ...] = ()

    def __post_init__(self) -> None:
        if len(self.items) + len(self.spares) > MAX_COLUMNS:
            raise TooComplex(f"a query in it has more than {MAX_COLUMNS:,} columns")

    @cached_property
    def columns(self) -> list[Column]:
        return [item for item in self.items if isinstance(item, Column)]

    @cached_property
    def rests(self) -> list[Rest]:
        return [item for item in self.items if isinstance(item, Rest)]

    @cached_property
    def _by_key(self) -> dict[str, list[Column]]:
        index: dict[str, list[Column]] = {}
        for column in self.columns:
            if column.name:
                index.setdefault(column.name.key, []).append(column)
        return index

    def listed(self, name: Name) -> list[Column]:
        found = self._by_key.get(name.key, [])
        if len(found) < 2:
            return found
        return [column for column in found if column.name and column.name.exact == name.exact] or found

    def open_to(self, name: Name) -> list[Rest]:
        found = [rest for rest in self.rests if name.key not in rest.hidden]
        return [rest for rest in found if not rest.unlikely] or found

    def spares_for(self, name: Name) -> list[Rest]:
        return [rest for rest in self.spares if name.key not in rest.hidden]

    def without(self, names: Sequence[Name]) -> "Relation":
        if not names:
            return self
        keys = {name.key for name in names}
        gone = {column for name in names for column in self.listed(name)}
        kept = (
            item.without(keys) if isinstance(item, Rest) else item for item in self.items if item not in gone
        )
        return Relation(tuple(kept), self.shaping, tuple(rest.without(keys) for rest in self.spares))

    def mapped(self, change: Callable[[Value], Value]) -> "Relation":
        def changed(rest: Rest) -> Rest:
            whole = rest.whole and change(rest.whole)
            return replace(rest, value_of=lambda name: change(rest.value_of(name)), whole=whole)

        items = (
            changed(item) if isinstance(item, Rest) else Column(item.name, change(item.value), item.placed)
            for item in self.items
        )
        return Relation(tuple(items), self.shaping, tuple(map(changed, self.spares)))


def leading(items: Sequence[Item]) -> list[Column]:
    """The columns whose position from the start is certain."""
    found = []
    for item in items:
        if isinstance(item, Rest) or not item.placed:
            break
        found.append(item)
    return found


def aligned(left: Sequence[Item], right: Sequence[Item]) -> list[tuple[Column, Column]]:
    """The columns that certainly share a position in two lists of the same, perhaps unknown, length."""
    front = list(zip(leading(left), leading(right), strict=False))
    rest_left, rest_right = left[len(front) :][::-1], right[len(front) :][::-1]
    return front + list(zip(leading(rest_left), leading(rest_right), strict=False))
