"""Reads an inventory entry by entry, so that a bad one costs only itself."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from msgspec.structs import replace

from catalog.model.errors import InvalidRecord
from catalog.model.names import DocumentName, LabelKind, Place
from catalog.model.namespaces import DEFAULT_NAMESPACE, normalise_namespace
from catalog.model.records import Harvest, Item, Notice, Rejection
from catalog.sources.fields import Fields, Keys, Warn, as_list
from catalog.sources.inventory.aliases import alias_entries, prefix_rules, read_alias
from catalog.sources.inventory.contents import Contents, identity
from catalog.sources.inventory.datasets import DATASET_KEYS, name_of, read_dataset
from catalog.sources.inventory.edges import End, Listed, read_edges, read_upstream
from catalog.sources.inventory.entries import DatasetEntry, named
from catalog.sources.inventory.labels import LABEL_KEYS, check_parent, read_label
from catalog.sources.options import Options
from catalog.sources.written_names import within

SECTION_KEYS = Keys(
    namespace="",
    datasets="tables",
    owners="teams",
    tags="",
    glossary="terms glossary_terms",
    aliases="",
    edges="lineage",
    version="$schema",
)
_LABEL_SECTIONS = {"owners": LabelKind.OWNER, "tags": LabelKind.TAG, "glossary": LabelKind.TERM}


class InventoryReader:
    def __init__(self, place: str, options: Options) -> None:
        self.contents = Contents()
        self._place, self._options = place, options
        self._problems: list[Rejection | Notice] = []
        self._warned: set[str] = set()
        self._listed = Listed()
        # Edges wait until every dataset that they may name has been read.
        self._edges: list[tuple[str, object, Place]] = []
        self._fed: list[tuple[str, DatasetEntry, Place]] = []

    def add_problem(self, problem: Rejection | Notice) -> None:
        """Part of the file was lost before its entries could be told apart."""
        self._problems.append(problem)
        self.contents.whole = False
        self.contents.doubted.add(None)

    def add_sections(self, record: object, place: str) -> None:
        with self._entry(place) as warn:
            sections = Fields(record, SECTION_KEYS, warn)
            where = self._file_place(sections.text("namespace"))
            for value in sections.values("datasets"):
                for at, entry in _numbered(place, "dataset", named(value, DATASET_KEYS, "columns")):
                    self.add_dataset(entry, at, where)
            for section, kind in _LABEL_SECTIONS.items():
                for value in sections.values(section):
                    self._add_labels(kind, as_list(value) if isinstance(value, str) else value, place)
            for value in sections.values("aliases"):
                for at, entry in _numbered(place, "alias", alias_entries(value)):
                    self._add_alias(entry, at, where)
            edges = _numbered(place, "edge", iter(sections.items("edges")))
            self._edges += [(at, entry, where) for at, entry in edges]

    def _file_place(self, namespace: str | None) -> Place:
        where = self._options.where
        if namespace and where.namespace == DEFAULT_NAMESPACE:
            return replace(where, namespace=normalise_namespace(namespace))
        return within(where, namespace)

    def add_dataset(self, record: object, place: str, where: Place) -> None:
        dataset_id, entry = None, None
        with self._entry(place) as warn:
            fields = Fields(record, DATASET_KEYS, warn)
            name = name_of(fields, where)
            dataset_id = identity(name)
            self._listed.add(name, [])
            entry = read_dataset(name, fields, where, warn)
            self.contents.add_dataset(entry, warn)
            self._listed.add(name, [column.name for column in entry.columns])
            if entry.upstream or any(column.upstream for column in entry.columns):
                self._fed.append((place, entry, where))
        if entry is None:
            self.contents.doubted.add(dataset_id)

    def _add_labels(self, kind: LabelKind, value: object, place: str) -> None:
        for at, entry in _numbered(place, kind, named(value, *LABEL_KEYS[kind])):
            with self._entry(at) as warn:
                name, facts = read_label(kind, entry, warn)
                check_parent(name, facts, self.contents.labels)
                self.contents.add_label(name, facts, warn)

    def _add_alias(self, entry: object, place: str, where: Place) -> None:
        with self._entry(place) as warn:
            names = read_alias(entry, where, warn)
            if rules := prefix_rules(names):
                self.contents.prefixes += rules
            else:
                self.contents.add_aliases(names[0], names[1:])

    def _add_edges(self) -> None:
        edges = self.contents.edges
        for place, entry, where in self._fed:
            wanted = [(End(entry.name), value) for value in entry.upstream]
            wanted += [(End(entry.name, col.name), value) for col in entry.columns for value in col.upstream]
            for target, value in wanted:
                with self._entry(place) as warn:
                    edges.append(read_upstream(value, target, self._listed, where, warn))
        for place, record, where in self._edges:
            with self._entry(place) as warn:
                edges += read_edges(record, self._listed, where, warn)

    def finish(self, document: DocumentName, at: datetime | None) -> list[Item]:
        self._add_edges()
        harvest = Harvest(
            self._place,
            document,
            self.contents.said(document),
            at=at,
            at_is_given=self._options.at is not None,
            complete=self.contents.whole,
            allow_removals=self._options.allow_removals,
        )
        return [*self._problems, harvest]

    def warner(self, place: str) -> Warn:
        """Reports each message once a file: a misspelt key is usually misspelt in every entry."""

        def warn(message: str) -> None:
            if message not in self._warned:
                self._warned.add(message)
                self._problems.append(Notice(place, message))

        return warn

    @contextmanager
    def _entry(self, place: str) -> Iterator[Warn]:
        try:
            yield self.warner(place)
        except InvalidRecord as error:
            self._problems.append(Rejection(place, str(error)))
            self.contents.whole = False


def _numbered(place: str, what: str, entries: Iterator[object]) -> Iterator[tuple[str, object]]:
    for number, entry in enumerate(entries, 1):
        name = entry.get("name") if isinstance(entry, Mapping) else None
        known_as = f" ({name[:80]})" if isinstance(name, str) and name and "://" not in name else ""
        yield f"{place}, {what} {number}{known_as}", entry
