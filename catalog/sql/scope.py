"""Which column a name means, by SQL's own rules. Where those do not settle it, the answer is a gap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.dialects import TSQL
from catalog.sql.relations import Name, Relation, Rest, shown
from catalog.sql.values import Value


@dataclass(frozen=True, eq=False)
class Source:
    """One item of a FROM clause."""

    alias: str  # case-folded, like `path`; may be empty
    relation: Relation
    path: tuple[str, ...] = ()  # a table's name
    element: Value | None = None  # what the alias alone means, for an unnested array
    is_file: bool = False
    exact_alias: str = ""  # tells "S" from s


@dataclass(eq=False)
class Scope:
    context: Context
    outer: "Scope | None" = None
    node: exp.Expr | None = None
    sources: list[Source] = field(default_factory=list)
    row: Relation = field(default_factory=Relation)  # what `*` and bare names see
    aliases: dict[str, Callable[[], Value]] = field(default_factory=dict)
    bound: dict[str, Value] = field(default_factory=dict)  # lambda parameters
    aliases_first: bool = False
    in_select_list: bool = False

    def chain(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def alias_key(self, name: Name) -> str:
        return name.exact if self.context.dialect == "clickhouse" else name.key

    def source(self, qualifier: Sequence[str], exact: str | None = None) -> Source | None:
        path = tuple(part.casefold() for part in qualifier)
        if self.context.dialect in TSQL:  # `[@t].a`, of the table variable @t
            path = tuple(part.removeprefix("@") for part in path)
        for scope in self.chain():
            self.context.budget.spend(len(scope.sources) // 16)
            found = [source for source in scope.sources if (source.alias,) == path]
            if len(found) > 1:
                found = [source for source in found if source.exact_alias == exact] or found
            if not found and len(path) > 1:
                found = [source for source in scope.sources if _same_table(source.path, path)]
            if len(found) > 1 and len({source.path for source in found}) > 1:
                return None
            if found:
                return found[0]
        return None

    @cached_property
    def _qualified(self) -> dict[str, set[str]]:
        """For each column name that this query writes with a qualifier, the qualifiers."""
        found: dict[str, set[str]] = {}
        root = self.node
        for node in (
            root.walk(prune=lambda n: n is not root and isinstance(n, exp.Select | exp.With)) if root else ()
        ):
            if isinstance(node, exp.Column) and node.table:
                found.setdefault(node.name.casefold(), set()).add(node.table.casefold())
        return found

    @cached_property
    def is_correlated(self) -> bool:
        own = {source.alias for source in self.sources}
        used = set().union(*self._qualified.values()) - own
        return any(source.alias in used for scope in self.chain() for source in scope.sources)

    def shown_to_have(self, name: Name) -> list[Source]:
        """The sources that must have this column, since the query also names it with their alias."""
        qualifiers = self._qualified.get(name.key, ())
        return [source for source in self.sources if source.alias in qualifiers]


def _same_table(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    size = min(len(one), len(other))
    return size > 0 and one[-size:] == other[-size:]


def listed_value(context: Context, relation: Relation, name: Name, node: exp.Expr) -> Value | None:
    """The value of a column that the relation is known to have."""
    found = relation.listed(name)
    if not found:
        return None
    if any(column.value.links.keys() != found[0].value.links.keys() for column in found[1:]):
        return context.gap(node, f"Column {shown(name.text)} is ambiguous: several columns have that name.")
    return found[0].value


def column_value(context: Context, relation: Relation, name: Name, node: exp.Expr) -> Value:
    """The value of a column that the SQL says the relation has."""
    listed = listed_value(context, relation, name, node)
    return listed or only_candidate(context, relation.open_to(name) or relation.spares_for(name), name, node)


def only_candidate(context: Context, candidates: list[Rest], name: Name, node: exp.Expr) -> Value:
    context.budget.spend(len(candidates))
    if len(candidates) == 1:
        return candidates[0].value_of(name)
    values = [rest.value_of(name) for rest in candidates]
    if values and all(value.links.keys() == values[0].links.keys() for value in values):
        return context.merged(values)  # one table joined to itself
    if not candidates:
        return context.gap(node, f"Column {shown(name.text)} is in none of the tables that the query reads.")
    return context.gap(
        node,
        f"Column {shown(name.text)} could come from more than one table; qualify it or supply their columns.",
    )
