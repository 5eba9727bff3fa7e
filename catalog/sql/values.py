"""Where a value comes from: source columns, how each is used, and what could not be traced."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from catalog.sql.result import Problem, TableName

if TYPE_CHECKING:
    from catalog.sql.relations import Relation


class Use(IntEnum):
    """OpenLineage's subtypes. Where one column is used in two ways, the later one names the edge."""

    SORT = 1
    GROUP_BY = 2
    FILTER = 3
    JOIN = 4
    WINDOW = 5
    CONDITIONAL = 6
    IDENTITY = 7
    TRANSFORMATION = 8
    AGGREGATION = 9

    @property
    def is_direct(self) -> bool:
        return self >= Use.IDENTITY


class Origin(NamedTuple):
    table: TableName
    column: str


class Link(NamedTuple):
    use: Use
    expression: exp.Expr | None  # the last one that changed the value
    masked: bool


@dataclass(frozen=True, eq=False)
class Value:
    links: Mapping[Origin, Link] = field(default_factory=dict)
    gaps: frozenset[Problem] = frozenset()  # reported only if the value reaches a table
    fields: tuple["Relation", ...] = ()  # of a row or struct built in the query, one for each way it is built

    @property
    def is_constant(self) -> bool:
        return not self.links and not self.gaps

    def through(self, use: Use, expression: exp.Expr | None, masked: bool = False) -> "Value":
        """This value, after it is used in `expression`."""
        links = {origin: _extended(link, use, expression, masked) for origin, link in self.links.items()}
        return Value(links, self.gaps, self.fields if use is Use.IDENTITY else ())

    def with_fields(self, fields: tuple["Relation", ...]) -> "Value":
        return Value(self.links, self.gaps, fields)


NOTHING = Value()
_MAX_SHAPES = 64


def gap(problem: Problem) -> Value:
    return Value(gaps=frozenset({problem}))


def merged(values: Iterable[Value]) -> Value:
    parts = [value for value in values if value.links or value.gaps or value.fields]
    if len(parts) < 2:
        return parts[0] if parts else NOTHING
    links: dict[Origin, Link] = {}
    for value in parts:
        for origin, link in value.links.items():
            links[origin] = _either(links[origin], link) if origin in links else link
    fields = tuple(dict.fromkeys(shape for value in parts for shape in value.fields))
    has_shape = all(value.fields for value in parts) and len(fields) <= _MAX_SHAPES
    return Value(links, frozenset().union(*(value.gaps for value in parts)), fields if has_shape else ())


def _extended(link: Link, use: Use, expression: exp.Expr | None, masked: bool) -> Link:
    if use is Use.IDENTITY:
        return Link(use, expression or link.expression, link.masked) if link.use is use else link
    if use.is_direct:
        use = max(use, link.use) if link.use.is_direct else link.use
    return Link(use, expression or link.expression, masked or link.masked)


def _either(first: Link, second: Link) -> Link:
    """One link for two paths. A direct edge is masked only if every path that carries the value is."""
    stronger = second if second.use > first.use else first
    if first.use.is_direct != second.use.is_direct:
        return stronger
    return Link(stronger.use, stronger.expression, first.masked and second.masked)
