"""What an ingest would say, worked out with no database."""

from collections.abc import Iterable, Iterator

import msgspec
from msgspec.structs import replace

from catalog.cli.settings import Setting
from catalog.ingest.clean import Cleaner
from catalog.ingest.findings import Findings
from catalog.ingest.rules import NameRules
from catalog.ingest.traced import PlacedSql
from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, normalise
from catalog.model.namespaces import platform_of
from catalog.model.records import Harvest, Item, Notice, Record, Rejection
from catalog.model.secrets import redact, redact_sql
from catalog.model.statements import Code, Said, Schema, Sql
from catalog.sources.schema_files import complete_schemas
from catalog.sql.result import KnownTable, Trace
from catalog.sql.standalone import trace_text


class DryRun:
    def __init__(self, *, keep: bool) -> None:
        # What was read, as plain data; filled only if it is to be kept.
        self.read: list[object] = []
        self._keep = keep
        self._schemas: dict[str, list[str]] = {}
        self._scripts: list[tuple[str, Sql]] = []
        # SQL that defines one dataset, and the columns of each dataset by its id.
        self._definitions: list[tuple[str, Said, Sql]] = []
        self._columns: dict[int, KnownTable] = {}
        self._cleaner = Cleaner(NameRules(), Setting.CATALOG_MASKING_FUNCTIONS.words())

    def problems(self, items: Iterable[Item]) -> Iterator[Rejection | Notice]:
        for item in items:
            if isinstance(item, Rejection | Notice):
                yield item
            elif isinstance(item, Record | Harvest):
                self._take(item)
        yield from self._trace_definitions()
        yield from self._trace_scripts()

    def _take(self, item: Record | Harvest) -> None:
        self._schemas |= complete_schemas(item.said)
        for said in item.said:
            self._learn(said.subject, said.statement)
            if isinstance(item, Harvest) and isinstance(sql := said.statement, Sql):
                if sql.into:
                    self._definitions.append((item.place_of(said), said, sql))
                elif sql.text:
                    self._scripts.append((item.place_of(said), sql))
            elif self._keep and not isinstance(said.statement, Code):
                self.read.append(_shown(said))
        if self._keep and isinstance(item, Record):
            self.read += map(_plain, (*item.events, *item.checks, *item.measurements, *item.commits))

    def _learn(self, subject: object, statement: object) -> None:
        if isinstance(subject, DatasetName) and isinstance(statement, Schema):
            key, names = (
                normalise(subject).id,
                tuple(each.name for each in statement.fields if not each.nested),
            )
            if statement.complete or key not in self._columns or not self._columns[key].complete:
                self._columns[key] = KnownTable(names, statement.complete)

    def _trace_definitions(self) -> Iterator[Notice]:
        """They come in order of dependency, so each knows the columns of those before it."""
        for place, said, sql in self._definitions:
            findings = self._defined(sql)
            yield from (Notice(place, problem) for problem in findings.problems)
            for dataset, statement in findings.statements:
                self._learn(dataset, statement)
                self._schemas |= complete_schemas([Said(dataset, said.speaker, statement)])
            if self._keep:
                self.read += (_shown(Said(name, said.speaker, found)) for name, found in findings.lineages())

    def _defined(self, sql: Sql) -> Findings:
        try:
            placed = PlacedSql(replace(sql, text=redact_sql(sql.text)), self._cleaner, in_event=False)
        except InvalidRecord as error:
            return Findings(problems=(str(error),))
        name_ids = sorted(placed.named.name_ids.items())
        return placed.trace(
            tuple((name, self._columns[key]) for name, key in name_ids if key in self._columns)
        )

    def _trace_scripts(self) -> Iterator[Notice]:
        """A script that had problems is traced again, once the tables that the others define are known."""
        first = [self._traced(script) for _, script in self._scripts]
        for (place, script), result in zip(self._scripts, first, strict=True):
            result = self._traced(script) if result.problems else result
            yield from (
                Notice(f"{place}, line {problem.line}", problem.message) for problem in result.problems
            )
            if self._keep:
                self.read.append({key: rows for key, rows in result.to_dict().items() if key != "problems"})

    def _traced(self, script: Sql) -> Trace:
        dialect = script.dialect or platform_of(script.place.namespace).dialect
        masking = Setting.CATALOG_MASKING_FUNCTIONS.words()
        result = trace_text(redact_sql(script.text), dialect, self._schemas, masking_functions=masking)
        for target in result.targets:
            if target.columns and target.columns_complete:
                self._schemas[".".join(target.table)] = [column.name for column in target.columns]
        return result


def _shown(said: Said) -> object:
    statement = msgspec.to_builtins(said.statement)
    statement.pop("covers", None)
    shown = {"subject": said.subject, "job": said.speaker.job, "at": said.at, **statement}
    return _plain({key: value for key, value in shown.items() if value is not None})


def _plain(value: object) -> object:
    return redact(msgspec.to_builtins(value))
