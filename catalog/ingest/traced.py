"""Turn one sighting of SQL into statements about the datasets that it writes."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise

from catalog.ingest.clean import Cleaner
from catalog.ingest.definitions import definition_in
from catalog.ingest.findings import Findings
from catalog.ingest.placing import place_in_event, place_in_file
from catalog.model.fold import rows
from catalog.model.names import DatasetName
from catalog.model.namespaces import platform_of
from catalog.model.statements import (
    RENAME,
    Annotation,
    ColumnFlow,
    Entry,
    Existence,
    Field,
    Lineage,
    Presence,
    Schema,
    Sql,
    Statement,
    Topic,
)
from catalog.sql.result import KnownTable, Problem, TableName, TargetTrace
from catalog.sql.script import Script, known_dialect, parse_script
from catalog.sql.tracer import trace_script

Schemas = Mapping[int, Sequence[rows.SchemaVersion]]
Known = tuple[tuple[TableName, KnownTable], ...]


class PlacedSql:
    """SQL that is parsed, with its tables tied to datasets."""

    def __init__(self, sql: Sql, cleaner: Cleaner, *, in_event: bool) -> None:
        self.sql = sql
        self._script: Script = parse_script(sql.text, _dialect(sql))
        self._in_event = in_event
        self._placement = (place_in_event if in_event else place_in_file)(sql, self._script)
        named = ((table, cleaner.name(name)) for table, name in self._placement.datasets.items())
        self.name_ids = {table: name.id for table, name in named if name}
        self._created_ids = {self.name_ids.get(table) for table in self._script.created}

    def known_at(self, at: datetime, schemas: Schemas) -> Known:
        known = []
        for table, name_id in sorted(self.name_ids.items()):
            versions = schemas.get(name_id, ())
            if name_id in self._created_ids:
                # What this SQL itself defined must not feed back into it.
                versions = [version for version in versions if version.valid_from < at]
            if version := _schema_of_its_time(versions, at):
                columns = tuple(name for name, _, nested in version.columns if not nested)
                known.append((table, KnownTable(columns, version.complete)))
        return tuple(known)

    def times_columns_were_added(self, since: datetime, until: datetime, schemas: Schemas) -> list[datetime]:
        """When a `*` might have come to mean more."""
        if "*" not in self.sql.text:
            return []
        read_ids = set(self.name_ids.values()) - self._created_ids
        return sorted(
            {
                later.valid_from
                for name_id in read_ids
                for earlier, later in pairwise(schemas.get(name_id, ()))
                if since < later.valid_from < until
                and {name for name, _, _ in later.columns} - {name for name, _, _ in earlier.columns}
            }
        )

    def trace(self, known: Known) -> Findings:
        placed = self._placement.datasets
        trace = trace_script(
            self._script,
            dict(known),
            select_into=self._placement.select_into,
            identity=lambda table: _identity(placed.get(table), table),
        )
        problems = [_worded(problem) for problem in trace.problems]
        problems += [_unplaced(table) for table in sorted(self._script.tables - placed.keys())]
        if self.sql.into:
            target = definition_in(trace, self._placement.select_into)
            problems += [_worded(problem) for problem in target.problems if problem not in trace.problems]
            described = self._statements(target, trace.unreadable, gives_columns=self.sql.gives_columns)
            return Findings(tuple((self.sql.into, statement) for statement in described), tuple(problems))
        statements = [
            (placed[target.table], statement)
            for target in trace.targets
            if target.table in placed
            for statement in self._statements(target, trace.unreadable)
        ]
        if trace.reads and not statements and not problems and not self._in_event:
            problems.append("it reads tables but writes none, so it gives no lineage")
        return Findings(tuple(statements), tuple(problems), trace.unreadable)

    def _statements(
        self, target: TargetTrace, unreadable: bool, *, gives_columns: bool = False
    ) -> Iterator[Statement]:
        placed = self._placement.datasets
        if target.dropped:
            yield Presence(Existence.DROPPED)
        else:
            yield Presence(Existence.EXISTS if target.kind or target.renamed_from else Existence.USED)
        if target.kind:
            yield Annotation((Entry(Topic.KIND, value=target.kind),))
        if target.columns:
            fields = tuple(Field(each.name, each.data_type, each.description) for each in target.columns)
            yield Schema(fields, target.columns_complete)
        elif gives_columns:
            names = [flow.target_column for flow in target.flows if flow.target_column] + list(
                target.constants
            )
            yield Schema(tuple(map(Field, dict.fromkeys(names))), complete=not target.problems)
        if target.renamed_from and target.renamed_from in placed:
            yield Lineage((placed[target.renamed_from],), operation=RENAME)
        sources = [source for source in target.sources if source != target.renamed_from]
        flows = tuple(
            ColumnFlow(
                placed[flow.source_table],
                flow.source_column,
                flow.target_column,
                flow.kind == "DIRECT",
                flow.subtype,
                flow.expression,
                flow.masking,
            )
            for flow in target.flows
            if flow.source_table in placed
        )
        problems = [problem.message for problem in target.problems]
        problems += [_unplaced(source) for source in sources if source not in placed]
        yield Lineage(
            tuple(sorted({placed[source] for source in sources if source in placed})),
            flows,
            target.constants,
            problems=tuple(problems),
            hides_sources=bool(problems) and (unreadable or not placed.keys() >= set(sources)),
        )


def _dialect(sql: Sql) -> str | None:
    if sql.dialect and (dialect := known_dialect(sql.dialect)):
        return dialect
    namespaces = [name.namespace for dataset in sql.datasets for name in dataset.names] or [
        sql.place.namespace
    ]
    dialects = {platform_of(namespace).dialect for namespace in namespaces} - {None}
    # Spark reports its tables as Hive's, and reads Hive's SQL too.
    dialects = {"spark" if sql.datasets and dialect == "hive" else dialect for dialect in dialects}
    return dialects.pop() if len(dialects) == 1 else None


def _identity(name: DatasetName | None, table: TableName) -> object:
    return name.id if name else tuple(part.lower() for part in table)


def _schema_of_its_time(versions: Sequence[rows.SchemaVersion], at: datetime) -> rows.SchemaVersion | None:
    """The one in force, else the earliest known. Any complete schema is preferred to a partial one."""
    candidates = [version for version in versions if version.complete] or versions
    earlier = [version for version in candidates if version.valid_from <= at]
    return earlier[-1] if earlier else next(iter(candidates), None)


def _worded(problem: Problem) -> str:
    return f"line {problem.line}: {problem.message}"


def _unplaced(table: TableName) -> str:
    return f"the SQL names {'.'.join(table)}, which could not be tied to one dataset of its event"
