"""The answer: ranked findings with their paths, and where a cause could hide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from catalog.insight.causes.findings import Finding, Node
from catalog.insight.causes.history import History
from catalog.insight.causes.ranking import Ranked
from catalog.insight.causes.reach import Reach
from catalog.model.times import PRESENT
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord


class GapReason(StrEnum):
    UNKNOWN = "UNKNOWN"
    TABLE_LEVEL = "TABLE_LEVEL"
    PARTIAL = "PARTIAL"
    MISSING_COLUMN = "MISSING_COLUMN"
    UNWATCHED = "UNWATCHED"
    SILENT = "SILENT"
    NOT_EXAMINED = "NOT_EXAMINED"


_LINEAGE = {
    "UNKNOWN": "Nothing is known to feed it, and it is not marked as a source of record.",
    "TABLE_LEVEL": "Its columns are not traced, so those upstream were matched by name.",
    "PARTIAL": "Some of its columns or statements are not traced.",
}


class Gap(NamedTuple):
    dataset: DatasetRecord
    reason: GapReason
    message: str


class PathStep(NamedTuple):
    urn: str
    dataset: DatasetRecord
    column: ColumnRecord | None


@dataclass
class Cause:
    # The time that the question was asked as of.
    at: datetime
    finding: Finding
    dataset: DatasetRecord
    column: ColumnRecord | None
    added_inputs: list[DatasetRecord]
    removed_inputs: list[DatasetRecord]
    score: float
    reasons: list[str]
    path: list[PathStep]

    @property
    def job_id(self) -> int | None:
        return self.finding.job_id

    @property
    def run_id(self) -> int | None:
        return self.finding.run_id


class RootCause(NamedTuple):
    urn: str
    symptom: Cause | None
    since: datetime
    causes: list[Cause]
    gaps: list[Gap]


def describe(
    history: History,
    urn: str,
    symptom: Finding | None,
    since: datetime,
    ranked: Sequence[Ranked],
    gaps: list[Gap],
) -> RootCause:
    causes: dict[object, Cause] = {}
    for each in ranked:
        reasons = list(each.reasons)
        if each.explains:
            reasons.append(f"It explains this: {each.explains.finding.summary}")
        if each.explained_by:
            reasons.append(f"It may follow from this: {each.explained_by.finding.summary}")
        finding = each.finding
        # One version of a job's code is found once for each dataset that it builds.
        key = (finding.kind, finding.urn, finding.at, finding.check and finding.check.name)
        causes.setdefault(key, _cause(history, finding, _nodes(each), round(each.score, 2), reasons))
    shown = _cause(history, symptom, [], 0, []) if symptom else None
    return RootCause(urn, shown, since, list(causes.values()), gaps)


def _nodes(ranked: Ranked) -> list[Node]:
    nodes, seen = ranked.way.nodes(), {ranked}
    while ranked.explains and ranked.explains not in seen:
        seen.add(ranked := ranked.explains)
        nodes += ranked.way.nodes()
    return nodes


def _cause(history: History, finding: Finding, nodes: list[Node], score: float, reasons: list[str]) -> Cause:
    path: list[PathStep] = []
    for dataset_id, name in nodes:
        dataset, column = history.datasets[dataset_id], history.columns[dataset_id].get(name or "")
        step = PathStep((column or dataset).urn, dataset, column)
        if not path or path[-1].dataset is not dataset:
            path.append(step)
        elif column and len(path) > 1:
            path[-1] = step
    dataset_id = nodes[0].dataset_id if nodes else finding.dataset_id
    return Cause(
        history.at,
        finding,
        history.datasets[dataset_id],
        history.columns[dataset_id].get((finding.column or "").lower()),
        [history.datasets[id_] for id_ in finding.added_inputs],
        [history.datasets[id_] for id_ in finding.removed_inputs],
        score,
        reasons,
        path,
    )


def find_gaps(
    history: History,
    reach: Reach,
    subject: Node,
    since: datetime,
    present: datetime,
    earlier: Sequence[Ranked],
    is_cut: bool,
) -> list[Gap]:
    top = history.datasets[subject.dataset_id]
    gaps = []
    if is_cut:
        message = (
            f"Only the nearest {len(history.datasets):,} datasets were examined. Ask about one further up."
        )
        gaps.append(Gap(top, GapReason.NOT_EXAMINED, message))
    for each in earlier[:1]:
        message = f"A likelier cause came before the time given, at {_time(each.finding.at)}."
        gaps.append(Gap(history.datasets[each.finding.dataset_id], GapReason.NOT_EXAMINED, message))
    if (heard := history.last_heard()) and heard < min(since, present):
        message = f"No run, check or measurement has come from it or from upstream since {_time(heard)}."
        gaps.append(Gap(top, GapReason.SILENT, message))
    watched = {key.dataset_id for key in history.series} | history.checks.keys()
    watched |= {id_ for id_, jobs in history.writers.items() if any(job in history.runs for job in jobs)}
    for dataset_id in dict.fromkeys(node.dataset_id for node in reach.steps):
        gaps += _gaps_at(history, history.datasets[dataset_id], dataset_id in watched, since)
    for node, steps in reach.steps.items():
        column = history.columns[node.dataset_id].get(node.column or "")
        is_read = any(step.then and step.until == PRESENT and not step.guessed for step in steps)
        if column and not column.exists and is_read:
            message = f"It has no column {column.name}, which is still read on the way to the subject."
            gaps.append(Gap(history.datasets[node.dataset_id], GapReason.MISSING_COLUMN, message))
    return gaps


def _gaps_at(history: History, dataset: DatasetRecord, is_watched: bool, since: datetime) -> Iterator[Gap]:
    if dataset.lineage_status in _LINEAGE:
        yield Gap(dataset, GapReason(dataset.lineage_status), _LINEAGE[dataset.lineage_status])
    if not is_watched and dataset.kind not in ("VIEW", "REPORT", "DASHBOARD", "METRIC", "SEMANTIC_MODEL"):
        yield Gap(dataset, GapReason.UNWATCHED, "No run, check or measurement of it is recorded.")
    if (read_from := history.read_from.get(dataset.id)) and read_from > since:
        message = f"It has too many runs, checks or versions of code to read those before {_time(read_from)}."
        yield Gap(dataset, GapReason.NOT_EXAMINED, message)


def _time(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M} UTC"
