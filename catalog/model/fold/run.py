"""A run is folded from its events. Every field merges by time, so their order and repeats do not matter."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, TypeVar

from msgspec import Struct, field
from msgspec.structs import replace

from catalog.model.fold import rows
from catalog.model.ids import digest
from catalog.model.names import DatasetName, RunName
from catalog.model.records import RunState, RunUpdate
from catalog.model.statements import RunInput, RunOutput, RunReport

Value = TypeVar("Value")
# When it was said; the phase of the run, as a start and an end can share an instant; then a hash.
Stamp = tuple[datetime, int, int]

# A failure outranks a success reported at the same instant.
_PHASES = {RunState.COMPLETED: 2, RunState.ABORTED: 3, RunState.FAILED: 4}


class Use(Struct, omit_defaults=True):
    name_id: int
    is_output: bool
    version: tuple[Stamp, str] | None = None
    rows: tuple[Stamp, int] | None = None
    bytes: tuple[Stamp, int] | None = None


class Run(Struct, omit_defaults=True):
    """All that is remembered of a run's events. It is stored as JSON, so a new field needs a default."""

    name: RunName
    first_at: datetime | None = None
    last_at: datetime | None = None
    # When a child first named it as its parent.
    named_at: datetime | None = None
    started_at: datetime | None = None
    last_started_at: datetime | None = None
    # Whether an event said that it was under way.
    progressed: bool = False
    failed_at: datetime | None = None
    end: tuple[Stamp, RunState] | None = None
    origin: tuple[Stamp, str] | None = None
    # Every origin that sent an event, and when one first named a parent: a purge needs both.
    origins: list[str] = field(default_factory=list)
    parent_since: datetime | None = None
    parent: tuple[Stamp, RunName] | None = None
    triggered_by: tuple[Stamp, str] | None = None
    error: tuple[Stamp, str] | None = None
    uses: dict[str, Use] = field(default_factory=dict)
    facet_stamps: dict[str, Stamp] = field(default_factory=dict)
    # When each distinct report was last made, oldest first. The hash is its statement id.
    reports: list[Stamp] = field(default_factory=list)

    @property
    def report_ids(self) -> list[int]:
        return [report_id for _, _, report_id in self.reports]

    @property
    def restarted_at(self) -> datetime | None:
        return self.last_started_at if self.last_started_at != self.started_at else None

    @property
    def state(self) -> RunState:
        if self.ended_at is None:
            return RunState.RUNNING if self.started_at or self.progressed else RunState.UNKNOWN
        # Spark follows a FAIL with a COMPLETE. Only a new START makes that a successful retry.
        if self.failed_at and not (self.restarted_at and self.restarted_at > self.failed_at):
            return RunState.FAILED
        return said(self.end) or RunState.UNKNOWN

    @property
    def ended_at(self) -> datetime | None:
        if self.end is None:
            return None
        (at, _, _), state = self.end
        is_retrying = state is RunState.FAILED and self.restarted_at and self.restarted_at > at
        return None if is_retrying else at

    @property
    def present_error(self) -> str | None:
        """That of an attempt before the present one does not count."""
        if self.error is None or (self.restarted_at and self.restarted_at > self.error[0][0]):
            return None
        return self.error[1]

    def name_as_parent(self, at: datetime) -> None:
        self.named_at = min(at, self.named_at or at)

    def take_in(
        self, update: RunUpdate, at: datetime, origin: str, report_id: int, facets: dict[str, Any]
    ) -> None:
        """Merge one event into this run and into its `facets`, which are stored apart for their size."""
        phase = 0 if update.starts else _PHASES.get(update.state, 1)

        def latest(held: tuple[Stamp, Value] | None, said: Value | None) -> tuple[Stamp, Value] | None:
            if said is None:
                return held
            stamp = (at, phase, digest(said))
            return held if held and held[0] >= stamp else (stamp, said)

        self.first_at = min(at, self.first_at or at)
        self.last_at = max(at, self.last_at or at)
        if update.starts:
            self.started_at = min(at, self.started_at or at)
            self.last_started_at = max(at, self.last_started_at or at)
        if update.state is RunState.FAILED:
            self.failed_at = max(at, self.failed_at or at)
        self.progressed |= update.state is RunState.RUNNING and not update.starts
        self.end = latest(self.end, update.state if update.state in _PHASES else None)
        self.origin = latest(self.origin, origin)
        self.origins = sorted({*self.origins, origin})
        if update.parent:
            self.parent_since = min(at, self.parent_since or at)
        self.parent = latest(self.parent, update.parent)
        self.triggered_by = latest(self.triggered_by, update.triggered_by)
        self.error = latest(self.error, update.error)
        for said in update.uses:
            use = self.use_of(said.dataset.id, is_output=said.is_output)
            use.version = latest(use.version, said.version)
            use.rows = latest(use.rows, said.rows)
            use.bytes = latest(use.bytes, said.bytes)
        for key, facet in update.facets.items():
            stamp = (at, phase, digest(facet))
            if key not in self.facet_stamps or self.facet_stamps[key] < stamp:
                self.facet_stamps[key], facets[key] = stamp, facet
        newest = {stamp[2]: stamp for stamp in sorted([*self.reports, (at, phase, report_id)])}
        self.reports = sorted(newest.values())

    def use_of(self, name_id: int, *, is_output: bool) -> Use:
        return self.uses.setdefault(f"{name_id}:{is_output:d}", Use(name_id, is_output))

    def report(self, reports: Mapping[int, RunReport]) -> RunReport:
        return merge_reports(reports[report_id] for report_id in self.report_ids)

    def datasets(self, report: RunReport) -> list[rows.RunDataset]:
        at = self.ended_at or self.first_at
        if at is None:
            return []
        failed = {RunState.COMPLETED: False, RunState.FAILED: True}.get(self.state)
        named = [Use(each.name.id, False) for each in report.inputs]
        named += [Use(each.name.id, True) for each in report.outputs]
        uses = {(use.name_id, use.is_output): use for use in (*named, *self.uses.values())}
        return [
            rows.RunDataset(
                self.name.id, *key, at, failed, said(use.version), said(use.rows), said(use.bytes)
            )
            for key, use in uses.items()
        ]


def said(stamped: tuple[Stamp, Value] | None) -> Value | None:
    return stamped[1] if stamped else None


def merge_reports(reports: Iterable[RunReport]) -> RunReport:
    """Datasets add up across a run's events. For each facet, the last event that has it wins."""
    inputs: dict[int, RunInput] = {}
    outputs: dict[int, RunOutput] = {}
    problems: set[str] = set()
    sql = dialect = None
    streaming = False
    for report in reports:
        for read in report.inputs:
            before = inputs.get(read.name.id, read)
            inputs[read.name.id] = RunInput(read.name, _all_of(before.aliases, read.aliases))
        for written in report.outputs:
            outputs[written.name.id] = _merge_output(outputs.get(written.name.id, written), written)
        if report.sql:
            sql, dialect = report.sql, report.dialect
        streaming |= report.streaming
        problems.update(report.problems)
    return RunReport(
        tuple(sorted(inputs.values(), key=lambda each: each.name)),
        tuple(sorted(outputs.values(), key=lambda each: each.name)),
        sql,
        dialect,
        streaming,
        tuple(sorted(problems)),
    )


def _merge_output(earlier: RunOutput, later: RunOutput) -> RunOutput:
    with_fields = later if later.fields is not None else earlier
    with_flows = later if later.flows or later.constants or earlier.flows is None else earlier
    if earlier.sources is not None and later.sources is not None:
        # Unlike other facets, explicit lineage adds up over a run.
        flows = tuple(dict.fromkeys((*(earlier.flows or ()), *(later.flows or ()))))
        constants = tuple(sorted({*earlier.constants, *later.constants}))
        with_flows = later = replace(
            later, sources=_all_of(earlier.sources, later.sources), flows=flows or None, constants=constants
        )
    return RunOutput(
        later.name,
        _all_of(earlier.aliases, later.aliases),
        with_fields.fields,
        with_flows.flows,
        later.sources if later.sources is not None else earlier.sources,
        later.dropped if later.dropped is not None else earlier.dropped,
        later.renamed_from or earlier.renamed_from,
        with_flows.constants,
        with_fields.fields_complete,
        later.rebuilt or earlier.rebuilt,
    )


def _all_of(earlier: tuple[DatasetName, ...], later: tuple[DatasetName, ...]) -> tuple[DatasetName, ...]:
    return tuple(sorted({*earlier, *later}))
