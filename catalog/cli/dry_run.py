"""What an ingest would say, worked out with no database."""

from collections.abc import Iterable, Iterator

import msgspec

from catalog.cli.settings import Setting
from catalog.model.namespaces import platform_of
from catalog.model.records import Harvest, Item, Notice, Record, Rejection
from catalog.model.secrets import redact, redact_sql
from catalog.model.statements import Said, Sql
from catalog.sources.schema_files import complete_schemas
from catalog.sql import trace
from catalog.sql.result import Trace


class DryRun:
    def __init__(self, *, keep: bool) -> None:
        # What was read, as plain data; filled only if it is to be kept.
        self.read: list[object] = []
        self._keep = keep
        self._schemas: dict[str, list[str]] = {}
        self._scripts: list[tuple[str, Sql]] = []

    def problems(self, items: Iterable[Item]) -> Iterator[Rejection | Notice]:
        for item in items:
            if isinstance(item, Rejection | Notice):
                yield item
            elif isinstance(item, Record | Harvest):
                self._take(item)
        yield from self._trace_scripts()

    def _take(self, item: Record | Harvest) -> None:
        self._schemas |= complete_schemas(item.said)
        scripts = [(said, said.statement) for said in item.said if isinstance(said.statement, Sql)]
        if scripts and isinstance(item, Harvest):
            self._scripts += [(item.place_of(said), script) for said, script in scripts]
        elif self._keep:
            self.read += map(_shown, item.said)
            if isinstance(item, Record):
                self.read += map(_plain, (*item.events, *item.checks, *item.measurements))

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
        result = trace(redact_sql(script.text), dialect, self._schemas, masking_functions=masking)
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
