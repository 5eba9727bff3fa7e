"""What a reader learns of one dataset, and the items that say it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
from msgspec.structs import replace

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, DocumentName
from catalog.model.records import Item, Measurement, Notice, Record, Rejection, TableCommit
from catalog.model.statements import DatasetKind, Evidence, Field, Said, Schema, Speaker, Topic
from catalog.model.times import MAX_CLOCK_SKEW, TICK, from_instant, now
from catalog.sources.draft import Draft
from catalog.sources.git import printable
from catalog.sources.lake.stores import File, Unreadable
from catalog.sources.options import Options

_COMMITS_IN_A_RECORD = 500


@dataclass
class Table:
    name: DatasetName
    format: str
    description: str | None = None
    partition_columns: list[str] = field(default_factory=list)
    properties: dict[str, str] = field(default_factory=dict)
    # Of a table with no log.
    columns: tuple[Field, ...] = ()
    has_all_columns: bool = False
    last_updated: datetime | None = None
    # Of one with a log, oldest first.
    schemas: list[tuple[datetime, tuple[Field, ...]]] = field(default_factory=list)
    commits: list[TableCommit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The parts that could not be read.
    failures: list[str] = field(default_factory=list)

    def add_commit(self, commit: TableCommit) -> datetime:
        """Returns its time, which follows the last one's whatever the writers' clocks said."""
        if self.commits and commit.at <= self.commits[-1].at:
            commit = replace(commit, at=self.commits[-1].at + TICK)
        self.commits.append(commit)
        return commit.at

    def add_schema(self, at: datetime, columns: tuple[Field, ...]) -> None:
        if not self.schemas:
            self.schemas.append((at, columns))
        elif self.schemas[-1][1] != columns:
            self.schemas.append((max(at, self.schemas[-1][0] + TICK), columns))

    def items(self, place: str, document: DocumentName, options: Options) -> Iterator[Item]:
        yield from (Rejection(place, printable(each)) for each in self.failures)
        yield from (Notice(place, printable(each)) for each in self.warnings)
        draft = Draft(document, Evidence.OBSERVED)
        is_files = self.format in ("parquet", "csv")
        described = draft.define(self.name, DatasetKind.FILE if is_files else DatasetKind.TABLE)
        described.notes.set(Topic.DESCRIPTION, self.description)
        described.notes.properties(
            {"format": self.format, "partition_columns": ", ".join(self.partition_columns), **self.properties}
        )
        described.columns = {each.name: each for each in self.columns}
        described.has_all_columns = self.has_all_columns
        yield draft.harvest(place, options)
        speaker = Speaker(document.origin, file=document.path)
        for at, columns in self.schemas:
            said = Said(self.name, speaker, Schema(columns, complete=True), at, replaces=True)
            yield Record(place, (said,))
        for start in range(0, len(self.commits), _COMMITS_IN_A_RECORD):
            commits = tuple(self.commits[start : start + _COMMITS_IN_A_RECORD])
            yield Record(place, commits=commits, origin=document.origin)
        if measurements := tuple(self._measurements()):
            yield Record(place, measurements=measurements, origin=document.origin)

    def _measurements(self) -> Iterator[Measurement]:
        if self.last_updated and self.last_updated <= now() + MAX_CLOCK_SKEW:
            yield Measurement(self.name, "last_updated", self.last_updated.timestamp(), self.last_updated)
        # An overwrite can pass through an empty table, so earlier counts would be false anomalies.
        last = next((each for each in reversed(self.commits) if each.changes_data), None)
        if last and last.row_count is not None:
            yield Measurement(self.name, "row_count", last.row_count, last.at)


def from_milliseconds(count: int) -> datetime:
    if not 0 <= count <= (now() + MAX_CLOCK_SKEW).timestamp() * 1000:
        raise Unreadable("its time is not a real date, or is over a day in the future")
    return from_instant(count * 1000)


def count_of(value: object) -> int | None:
    """Writers give counts as numbers or as text."""
    text = str(value)
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None


@contextmanager
def reading(file: File) -> Iterator[None]:
    """Names the file in what goes wrong. A decoder's own message could quote data."""
    try:
        yield
    except InvalidRecord as error:
        raise Unreadable(f"{file.name}: {error}") from None
    except msgspec.ValidationError as error:
        raise Unreadable(f"{file.name} does not have the documented shape: {error}") from None
    except (msgspec.DecodeError, ValueError, OSError, EOFError, RecursionError):
        raise Unreadable(f"{file.name} is damaged or cut short") from None
