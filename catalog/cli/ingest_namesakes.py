"""Warns where a Power BI model or report has the name of one that an earlier ingest took from elsewhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple

from catalog.cli.connection import Connection
from catalog.model.names import DatasetName, DocumentName
from catalog.model.records import Harvest, Item, Notice
from catalog.model.statements import Evidence, Presence

_ADVICE = "If they differ, ingest each with its own --namespace powerbi://WORKSPACE"


class _Defined(NamedTuple):
    """A model or a report, as one file defines it."""

    home: str
    names: frozenset[str]

    @property
    def start(self) -> str:
        return ".".join(self.home.split(".")[:2])

    def meets(self, other: "_Defined") -> bool:
        return self.home.lower() == other.home.lower() or not self.names.isdisjoint(other.names)


def _defined(names: list[str]) -> Iterator[_Defined]:
    """A report is itself a dataset, but a model is only what the names of its tables start with."""
    if models := [name for name in names if name.startswith("models.")]:
        home = commonprefix(models).rpartition(".")[0]  # noqa: RUF071 (these are not paths)
        yield _Defined(home, frozenset(map(str.lower, models)))
    if reports := [name for name in names if name.startswith("reports.")]:
        yield _Defined(min(reports, key=len), frozenset())


class Namesakes:
    def __init__(self) -> None:
        self._documents: set[DocumentName] = set()
        # By namespace, each after its place.
        self._given: dict[str, list[tuple[str, _Defined]]] = defaultdict(list)

    def watch(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Harvest):
                self._add(item)
            yield item

    def _add(self, harvest: Harvest) -> None:
        names = [
            said.subject
            for said in harvest.said
            if isinstance(said.statement, Presence) and said.speaker.evidence is Evidence.PARSED
            if isinstance(said.subject, DatasetName) and said.subject.namespace.startswith("powerbi")
        ]
        if names:
            self._documents.add(harvest.document)
            defined = _defined([each.name for each in names])
            self._given[names[0].namespace] += ((harvest.place, each) for each in defined)

    def warnings(self, connection: Connection) -> Iterator[Notice]:
        """Ask once the ingest is stored. Namesakes within it are told apart as they are read."""
        for namespace, given in self._given.items():
            earlier: dict[str, list[tuple[DocumentName, _Defined]]] = defaultdict(list)
            for file, names in connection.defining_files(namespace, {each.start for _, each in given}):
                for other in () if file in self._documents else _defined(names):
                    earlier[other.start.lower()].append((file, other))
            for place, own in given:
                if files := [_shown(file) for file, other in earlier[own.start.lower()] if own.meets(other)]:
                    where = f"{own.home} was also read from {' and '.join(files)}"
                    yield Notice(place, f"{where}, and they are taken for one. {_ADVICE}")


def _shown(file: DocumentName) -> str:
    return file.path if file.origin == file.path else f"{file.path} in {file.origin}"
