"""One model or report on its way to a harvest, with what went wrong in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from weakref import WeakKeyDictionary

from catalog.model.errors import InvalidRecord
from catalog.model.names import DocumentName
from catalog.model.records import Item, Notice, Rejection
from catalog.model.statements import Lineage
from catalog.sources.documents import Documents
from catalog.sources.draft import Draft
from catalog.sources.input_file import InputFile
from catalog.sources.powerbi.index import Index
from catalog.sources.powerbi.layouts import Report
from catalog.sources.powerbi.locations import name_of, named_after
from catalog.sources.powerbi.names import Home, model_home, report_home, served_model, settings_in
from catalog.sources.powerbi.namesakes import Kind, Namesakes
from catalog.sources.powerbi.report_lineage import ReportLineage
from catalog.sources.wording import first_few

_GUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_MAX_NOTICES = 20
# For each ingest, its names, and the place that first had each.
_INGESTS: WeakKeyDictionary[Documents, tuple[Namesakes, dict[str, str]]] = WeakKeyDictionary()


class Reading:
    def __init__(self, file: InputFile, document: DocumentName | None = None, place: str = "") -> None:
        """`document` and `place` are for a folder that the file only leads to."""
        self.draft, self.options = Draft(document or file.document), file.options
        self.place = place or file.place
        if file.documents not in _INGESTS:
            _INGESTS[file.documents] = Namesakes(file.documents.files), {}
        self._namesakes, self._claims = _INGESTS[file.documents]
        self._troubles: list[Item] = []

    def refuse(self, reason: str) -> None:
        self.draft.whole = False
        self._troubles.append(Rejection(self.place, reason))

    def note(self, message: str) -> None:
        self._troubles.append(Notice(self.place, message))

    @contextmanager
    def surviving(self) -> Iterator[None]:
        """The rest is still read, but then only adds."""
        try:
            yield
        except InvalidRecord as error:
            self.refuse(str(error))

    def home(self, kind: Kind, item: Path) -> Home:
        name = name_of(item)
        label = self._namesakes.labels(kind, name).get(named_after(item).parent, name)
        return (model_home if kind == "model" else report_home)(label, self.options)

    def claim(self, kind: Kind, item: Path) -> Home:
        home, name = self.home(kind, item), name_of(item)
        if self._namesakes.labels(kind, name):
            self.note(f"another folder also has a {kind} called {name}, so this one is {home.prefix}")
        first = self._claims.setdefault(home.prefix.lower(), self.place)
        if first != self.place:
            self.note(
                f"{home.prefix} is also in {first}, and the two are taken for one. Rename one if they differ"
            )
        return home

    def connected(self, connection: str, database: str = "") -> Index | None:
        """The model that a live connection names."""
        settings = settings_in(connection)
        name = settings.get("initial catalog") or database or settings.get("semanticmodelid")
        if not name:
            return None
        home = served_model(settings.get("data source", ""), name, self.options)
        is_ambiguous = home == model_home(name, self.options) and self._namesakes.labels("model", name)
        if is_ambiguous or _GUID.fullmatch(name):
            own = f"{home.namespace}:{home.prefix}.*"
            meant = f"{home.namespace}:{home.prefix.removesuffix(name)}"
            meant += f"FOLDER/{name}.*" if is_ambiguous else "NAME.*"
            why = f"several models are called {name}" if is_ambiguous else "knows its model only by id"
            self.note(f'{why}. To join them, add to an inventory\'s aliases: ["{own}", "{meant}"]')
        return Index(None, home)

    def add_report(self, report: Report, item: Path, model: Index | None, description: str = "") -> None:
        for reason in report.unread:
            self.refuse(reason)
        home = self.claim("report", item)
        ReportLineage(report, home, model, self.draft).add(name_of(item), description)

    def items(self, at: datetime | None) -> Iterator[Item]:
        yield from self._troubles
        harvest = self.draft.harvest(self.place, self.options, at)
        subjects: dict[str, list[str]] = {}
        for said in harvest.said:
            for problem in said.statement.problems if isinstance(said.statement, Lineage) else ():
                subjects.setdefault(problem, []).append(getattr(said.subject, "name", ""))
        for problem, names in list(subjects.items())[:_MAX_NOTICES]:
            yield Notice(self.place, f"{first_few(names, 1)}: {problem}")
        if len(subjects) > _MAX_NOTICES:
            yield Notice(
                self.place, f"{len(subjects) - _MAX_NOTICES} more gaps are listed in lineageProblems"
            )
        if harvest.said or harvest.complete:
            yield harvest
