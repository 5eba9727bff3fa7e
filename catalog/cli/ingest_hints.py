"""The alias lines that would join names without a host to the tables that they mean."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from catalog.cli.connection import Connection
from catalog.cli.terminal import counted
from catalog.model.hosts import Hostless, family_of, start_of
from catalog.model.names import DatasetName, normalise
from catalog.model.namespaces import normalise_namespace
from catalog.model.records import Harvest, Item, Record
from catalog.model.statements import Aliases, Lineage, Sql

_GROUPS_SHOWN = 20
_HOSTS_SHOWN = 5


class Namespaces:
    """Those that an ingest names datasets in."""

    def __init__(self) -> None:
        # Of each namespace that has no host, how the names in it start.
        self._starts: dict[str, set[str]] = {}
        # SQL is traced by the server, and may name anything in these.
        self._with_sql: set[str] = set()

    def watch(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Record | Harvest):
                self._add(item)
            yield item

    def _add(self, item: Record | Harvest) -> None:
        for name in _names(item):
            namespace = normalise_namespace(name.namespace)
            starts = self._starts.setdefault(namespace, set())
            if ":" not in namespace and family_of(namespace):
                starts.add(start_of(normalise(name)).lower())
        for said in item.said:
            if isinstance(said.statement, Sql):
                self._with_sql.add(normalise_namespace(said.statement.place.namespace))

    def hints(self, connection: Connection) -> list[Hostless]:
        """Those for the names that it gave come first."""
        asked = set(filter(family_of, self._starts.keys() | self._with_sql))
        own, others = [], []
        for group in connection.hostless(asked) if asked else ():
            if group.start.lower() in self._starts.get(group.namespace, ()):
                own.append(group)
            elif group.namespace in self._with_sql or any(host.namespace in asked for host in group.hosts):
                others.append(group)
        return own + others


def _names(item: Record | Harvest) -> Iterator[DatasetName]:
    for said in item.said:
        if isinstance(said.subject, DatasetName):
            yield said.subject
        if isinstance(said.statement, Aliases):
            yield from said.statement.names
        if isinstance(said.statement, Lineage):
            yield from {*said.statement.sources, *(flow.source for flow in said.statement.flows or ())}
    for event in item.events if isinstance(item, Record) else ():
        yield from (each.name for each in event.report.inputs)
        yield from (each.name for each in event.report.outputs)


def _line(group: Hostless, same_as: str) -> str:
    return f"- {json.dumps([group.name, same_as], ensure_ascii=False)}"


def as_data(groups: Sequence[Hostless]) -> list[dict[str, object]]:
    return [
        {
            "line": _line(group, same_as),
            "alias": [group.name, same_as],
            "datasets": group.datasets,
            "host": host,
            "matches": matches,
        }
        for group in groups
        for host, same_as, matches in _choices(group)
    ]


def _choices(group: Hostless) -> list[tuple[str | None, str, int]]:
    if not group.hosts:
        return [(None, group.template, 0)]
    return [(each.namespace, each.same_as, each.matches) for each in group.hosts]


def _is_lone(group: Hostless) -> bool:
    """A name of one part, which no prefix can cover, and for which no host was found."""
    return not group.hosts and not group.name.endswith("*")


def _folded(groups: Sequence[Hostless]) -> tuple[list[Hostless], Counter[str]]:
    """Of each namespace's lone names only the first is kept, and the others are counted."""
    shown = []
    alike: Counter[str] = Counter()
    for group in groups:
        if _is_lone(group) and group.namespace in alike:
            alike[group.namespace] += 1
            continue
        shown.append(group)
        if _is_lone(group):
            alike[group.namespace] = 0
    return shown, alike


def as_lines(groups: Sequence[Hostless]) -> Iterator[str]:
    """Where several hosts fit, each is a comment: two of them together would join the hosts to each other."""
    if not groups:
        return
    yield "Some names have no host. To join them, check these lines and add them to an inventory:"
    yield "aliases:"
    shown, alike = _folded(groups)
    for group in shown[:_GROUPS_SHOWN]:
        held = counted(group.datasets, "datasets")
        if not group.hosts:
            yield f"  {_line(group, group.template)}  # {held}; fill in the capitals"
            if _is_lone(group) and (more := alike[group.namespace]):
                yield f"  # And {more:,} more like it in {group.namespace}, which --format json lists."
        elif len(group.hosts) == 1:
            [host] = group.hosts
            yield f"  {_line(group, host.same_as)}  # {held}; {host.matches:,} found there"
        else:
            yield f"  # {held} may be in any of these places. Choose one:"
            for host in group.hosts[:_HOSTS_SHOWN]:
                yield f"  # {_line(group, host.same_as)}  # {host.matches:,} found there"
    if len(shown) > _GROUPS_SHOWN:
        yield "  # There are more, which --format json lists."
