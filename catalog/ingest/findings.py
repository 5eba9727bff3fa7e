"""What traced SQL says, given who said it: a run or a file."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog.ingest.clean import Cleaner
from catalog.model.names import DatasetName
from catalog.model.statements import (
    RENAME,
    Annotation,
    Existence,
    Lineage,
    Presence,
    Said,
    Schema,
    Speaker,
    Sql,
    Statement,
)

if TYPE_CHECKING:  # a dry run uses this module, and loads no store
    from catalog.store.writes.sightings import SightingRow


@dataclass(frozen=True)
class Findings:
    statements: tuple[tuple[DatasetName, Statement], ...] = ()
    problems: tuple[str, ...] = ()
    # True where the SQL may write tables that are not among the statements.
    unreadable: bool = False
    # Of a logged statement: each dataset that it reads, with the columns.
    reads: tuple[tuple[DatasetName, tuple[str, ...]], ...] = ()

    def lineages(self) -> Iterator[tuple[DatasetName, Lineage]]:
        return ((dataset, said) for dataset, said in self.statements if isinstance(said, Lineage))

    def is_whole(self, lineage: Lineage) -> bool:
        """A script may always hold something unreadable, so what it clearly writes is still replaced."""
        return not self.unreadable or (bool(lineage.sources) and not lineage.problems)


def said_by_run(findings: Findings, sql: Sql, speaker: Speaker, row: "SightingRow") -> Iterator[Said]:
    """SQL in an event has the force of its run: unless that completed, it only adds."""

    def claim(dataset: DatasetName, lineage: Lineage, replaces: bool) -> Said:
        group_id = row.id if row.group_id is None else row.group_id
        return Said(dataset, speaker, lineage, row.at, replaces, row.since, row.run_id, group_id)

    about_dataset = replace(speaker, job=None)
    fed = set()
    for dataset, statement in findings.statements:
        match statement:
            case Lineage(operation=operation) if operation == RENAME:
                if row.replaces:
                    yield Said(dataset, about_dataset, statement, row.at)
            case Lineage() if statement.sources or statement.constants or statement.problems:
                fed.add(dataset)
                has_inputs = bool(statement.sources) and findings.is_whole(statement)
                yield claim(dataset, statement, row.replaces and has_inputs)
            case Schema():
                schema = replace(statement, complete=statement.complete and row.replaces)
                yield Said(dataset, about_dataset, schema, row.at)
            case Presence():
                yield Said(
                    dataset, about_dataset, statement if row.replaces else Presence(Existence.USED), row.at
                )
            case Annotation():
                yield Said(dataset, about_dataset, statement, row.at)
    has_inputs = any(not dataset.is_output for dataset in sql.datasets)
    for output in sql.datasets:
        if output.is_output and fed.isdisjoint(output.names):
            # The run's own inputs stand in for what earlier SQL showed and this does not.
            gap = Lineage(flows=(), problems=findings.problems if findings.unreadable else ())
            if (row.replaces and has_inputs) or gap.problems:
                gap = replace(gap, hides_sources=bool(gap.problems) and not has_inputs)
                yield claim(output.names[0], gap, row.replaces and has_inputs)


class FileHistory:
    """Takes a file's versions in order. One that cannot be read whole withdraws nothing that it omits."""

    def __init__(self, speaker: Speaker) -> None:
        self._speaker = speaker
        self._written: set[DatasetName] = set()
        self._named: set[DatasetName] = set()

    def said(self, findings: Findings, at: datetime, group_id: int) -> Iterator[Said]:
        speaker = self._speaker
        for dataset, statement in findings.statements:
            replaces = isinstance(statement, Lineage) and findings.is_whole(statement)
            yield Said(dataset, speaker, statement, at, replaces, group_id=group_id if replaces else None)
        written = {dataset for dataset, _ in findings.lineages()}
        read = {source for _, lineage in findings.lineages() for source in lineage.sources} - written
        for dataset in read:
            yield Said(dataset, speaker, Presence(Existence.USED), at)
        if not findings.unreadable:
            for dataset in self._written - written:
                yield Said(dataset, speaker, Lineage(flows=()), at, replaces=True, group_id=group_id)
            for dataset in (self._named - read | self._written) - written:
                yield Said(dataset, speaker, Presence(Existence.RETRACTED), at)
            self._written, self._named = set(), set()
        self._written |= written
        self._named |= read

    def forget(self, purged: set[int], cleaner: Cleaner) -> None:
        """A later version must not bring a purged table back by withdrawing it."""
        gone = {name for name in self._written | self._named if (cleaner.name(name) or name).id in purged}
        self._written -= gone
        self._named -= gone

    def outgrown(self, then: Findings, later: Findings, at: datetime) -> list[Said]:
        """A `*` is expanded with the columns of its time. If it would now take in more, say so."""
        traced = {
            dataset: {(flow.source, flow.source_column) for flow in said.flows or ()}
            for dataset, said in then.lineages()
        }
        warnings = []
        for dataset, lineage in later.lineages():
            gained = {
                flow.source.name
                for flow in lineage.flows or ()
                if (flow.source, flow.source_column) not in traced.get(dataset, ())
            }
            if gained:
                problem = (
                    f"{', '.join(sorted(gained))} gained columns after this SQL was read, and its * "
                    "may now take them in; ingest it again with --at to trace it afresh"
                )
                warnings.append(Said(dataset, self._speaker, Lineage(problems=(problem,)), at))
        return warnings
