"""Trace a statement from a query log. It only adds, and it also tells what was read."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from catalog.ingest.clean import Cleaner
from catalog.ingest.findings import Findings
from catalog.ingest.placing import Placement
from catalog.ingest.schemas import Known
from catalog.ingest.traced import PlacedSql
from catalog.model.masks import CUT_MARK, MASKED_NAME, STRING_MASK, with_masks_shown
from catalog.model.names import DatasetName
from catalog.model.statements import Existence, Field, Lineage, Presence, Schema, Sql, Statement
from catalog.model.system_tables import SYSTEM_TABLE
from catalog.sql.files.urls import is_file
from catalog.sql.result import Problem, TableName, Trace
from catalog.sql.script import parse_script

_CUT_SHORT = "The log cut this statement short, so it is not traced."
_MASKED_NAME = "A column is named by a literal, which is masked, so that column is not traced."
# As a file's name, the mask reads as a wildcard for the current folder.
_MASKED_PLACE = re.compile(rf"(?:^|[./@])(?:\?|{MASKED_NAME.pattern})(?:$|[./])|^file:\.$")
_LITERAL_ROWS = re.compile(r"\bVALUES? ?\(", re.IGNORECASE)
_NEVER_CLOSED = {problem.message for problem in parse_script(f"SELECT{CUT_MARK}", None).problems}


class LoggedSql(PlacedSql):
    """Earlier lines of its text, if any, made the temporary tables that the last one uses."""

    def __init__(self, sql: Sql, cleaner: Cleaner) -> None:
        super().__init__(sql, cleaner, in_event=False)
        earlier = sql.text.removesuffix(sql.own_line)
        dialect = self._script.dialect
        self._own = parse_script(sql.own_line, dialect) if earlier else self._script
        self._earlier = parse_script(earlier, dialect) if earlier else None
        placed = self._placement.datasets
        self._as_written = Placement(
            {table: name for table, name in placed.items() if not _MASKED_PLACE.search(".".join(table))},
            self._placement.select_into,
        )
        self._on_path: dict[TableName, dict[TableName, DatasetName]] = {
            table: {(schema, *table): sql.place.qualify((schema, *table)) for schema in sql.search_path}
            for table in self._script.tables
            if sql.search_path and len(table) == 1 and not (is_file(table) or SYSTEM_TABLE.search(table[0]))
        }
        candidates = {table: name for each in self._on_path.values() for table, name in each.items()}
        ids = {table: name.id for table, each in candidates.items() if (name := cleaner.name(each))}
        self.named = self.named._replace(name_ids={**self.named.name_ids, **ids})

    def trace(self, known: Known) -> Findings:
        known = self._follow_search_path(known)
        trace = self._traced(self._script, known)
        found = self._findings(trace)
        placed = self._placement.datasets
        others = {placed.get(table) for table in self._script.written - self._own.written}
        dropped = {placed.get(target.table) for target in trace.targets if target.dropped}
        statements = [
            (dataset, added)
            for dataset, statement in found.statements
            if dataset not in others and (added := self._only_adding(statement, dataset in dropped))
        ]
        reads = tuple(self._reads(trace, known))
        for dataset, columns in reads:
            statements.append((dataset, Presence(Existence.USED)))
            if columns:
                statements.append((dataset, Schema(tuple(map(Field, columns)), is_mention=True)))
        # What leaves open only the output of a bare SELECT, or where literal values go, loses no lineage.
        gives_lineage = any(isinstance(statement, Lineage) for _, statement in statements)
        is_lacking = gives_lineage or trace.unreadable or not placed.keys() >= self._script.tables
        said = (each for _, lineage in Findings(tuple(statements)).lineages() for each in lineage.problems)
        problems = tuple(dict.fromkeys((*found.problems, *said))) if is_lacking else ()
        return Findings(tuple(statements), problems, trace.unreadable, reads)

    def _follow_search_path(self, known: Known) -> Known:
        """A bare name is in the first schema that is known to have it. A new table goes into the first."""
        schemas, placed = dict(known), dict(self._as_written.datasets)
        for table, candidates in self._on_path.items():
            chosen = next((each for each in candidates if each in schemas), None)
            if table in self._script.created and not self.sql.own_line.upper().startswith("ALTER"):
                continue
            placed.pop(table, None)
            schemas.pop(table, None)
            if chosen:
                placed[table], schemas[table] = candidates[chosen], schemas[chosen]
        self._placement = Placement(placed, self._as_written.select_into)
        return tuple(schemas.items())

    def _reads(self, trace: Trace, known: Known) -> Iterator[tuple[DatasetName, tuple[str, ...]]]:
        """What fills a temporary table is read when that is filled, and not each time that it is used."""
        tables, columns = set(trace.reads), set(trace.columns_read)
        if self._earlier:
            earlier, own = self._traced(self._earlier, known), self._traced(self._own, known)
            tables -= set(earlier.reads) - set(own.reads)
            columns -= set(earlier.columns_read) - set(own.columns_read)
        by_table: dict[TableName, list[str]] = defaultdict(list, {table: [] for table in tables})
        for table, column in sorted(columns):
            if not _is_masked(column):
                by_table[table].append(column)
        for table, read in sorted(by_table.items()):
            name = self._placement.datasets.get(table)
            if name and (is_file(table) or not SYSTEM_TABLE.search(".".join(table))):
                yield name, tuple(read)

    def _only_adding(self, statement: Statement, is_dropped: bool) -> Statement | None:
        match statement:
            case Presence(Existence.DROPPED):
                return None
            case Schema():
                fields = tuple(
                    Field(each.name, None if STRING_MASK in (each.data_type or "") else each.data_type)
                    for each in statement.fields
                    if not _is_masked(each.name)
                )
                is_complete = statement.complete and len(fields) == len(statement.fields)
                return None if is_dropped else Schema(fields, is_complete, only_adds=True)
            case Lineage(sources=(), hides_sources=False):
                # Values that an application sent come from somewhere, though the log cannot say where.
                if not statement.problems or _LITERAL_ROWS.search(self.sql.own_line):
                    return None
        return _as_logged(statement) if isinstance(statement, Lineage) else statement

    def _worded(self, problem: Problem) -> str:
        return _reworded(problem.message)

    def _unplaced(self, table: TableName) -> str:
        if _MASKED_PLACE.search(".".join(table)):
            return "A file or table is named by a literal, which is masked, so it is not traced."
        if table not in self._on_path:
            return super()._unplaced(table)
        schemas = " or ".join(self.sql.search_path)
        return f"{table[0]} may be in {schemas}; it is traced once the catalog knows that table's columns"


def _reworded(message: str) -> str:
    return _CUT_SHORT if message in _NEVER_CLOSED else message


def _is_masked(column: str | None) -> bool:
    return column is not None and (
        column == "?" or STRING_MASK in column or bool(MASKED_NAME.fullmatch(column))
    )


def _as_logged(lineage: Lineage) -> Lineage:
    flows = tuple(
        replace(flow, expression=flow.expression and with_masks_shown(flow.expression))
        for flow in lineage.flows or ()
        if not _is_masked(flow.source_column) and not _is_masked(flow.target_column)
    )
    problems = tuple(map(_reworded, lineage.problems))
    if len(flows) < len(lineage.flows or ()):
        problems += (_MASKED_NAME,)
    constants = tuple(name for name in lineage.constants if not _is_masked(name))
    return replace(lineage, flows=flows, constants=constants, problems=problems)
