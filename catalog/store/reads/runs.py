"""Runs, and what each one read and wrote."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import msgspec
from asyncpg import Record

from catalog.model.records import RunState
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.jobs import JobRecord
from catalog.store.reads.pages import WINDOW, Listing, Order
from catalog.store.reads.snapshot import Snapshot

_COLUMNS = """r.id, r.run_id, r.job_id, r.parent_id, r.started_at, r.triggered_by,
    r.state, r.ended_at, r.error, r.rows_written, r.bytes_written"""
_NEWEST_FIRST = Order("runs", {"r.first_at": datetime, "r.id": int}, descending=True)


@dataclass(slots=True)
class RunRecord:
    at: datetime
    id: int
    run_id: str
    job_id: int
    parent_id: int | None
    started_at: datetime | None
    triggered_by: str | None
    state: str = RunState.RUNNING.value
    ended_at: datetime | None = None
    error: str | None = None
    rows_written: int | None = None
    bytes_written: int | None = None

    @property
    def duration_seconds(self) -> float | None:
        if self.started_at is None or self.ended_at is None:
            return None
        return (self.ended_at - self.started_at).total_seconds()


class DatasetUse(NamedTuple):
    dataset: DatasetRecord
    version: str | None
    rows: int | None
    bytes: int | None


def _run(row: Record, at: datetime) -> RunRecord:
    ended_later = row["ended_at"] is not None and row["ended_at"] > at
    return RunRecord(at, *row[: 6 if ended_later else 11])


async def load_runs(snapshot: Snapshot, ids: Collection[int], at: datetime) -> dict[int, RunRecord]:
    """Those that had begun by that time."""
    rows = await snapshot.fetch(
        f"SELECT {_COLUMNS} FROM runs r WHERE r.id = ANY($ids) AND r.first_at <= $at", ids=list(ids), at=at
    )
    return {row[0]: _run(row, at) for row in rows}


def _where(condition: str, at: datetime) -> Listing[RunRecord]:
    return Listing(_COLUMNS, f"runs r WHERE {condition} AND r.first_at <= $at", _NEWEST_FIRST, _run, at)


def all_runs(at: datetime) -> Listing[RunRecord]:
    return _where("true", at)


def of_job(at: datetime) -> Listing[RunRecord]:
    return _where("r.job_id = parent.id", at)


def that_wrote(at: datetime) -> Listing[RunRecord]:
    """A run that wrote the dataset under several of its names is listed once."""
    source = f"""dataset_names n, LATERAL (
        SELECT used.at, used.run_id FROM run_datasets used
        WHERE used.name_id = n.id AND used.is_output
          AND (SELECT first_at FROM runs WHERE id = used.run_id) <= $at
          AND NOT EXISTS (
            SELECT FROM run_datasets twin JOIN dataset_names alias ON alias.id = twin.name_id
            WHERE twin.run_id = used.run_id AND twin.is_output AND twin.digest < used.digest
              AND alias.dataset_id = n.dataset_id
          ) {WINDOW}
    ) used JOIN runs r ON r.id = used.run_id WHERE n.dataset_id = parent.id"""
    order = Order("writes", {"used.at": datetime, "used.run_id": int}, descending=True)
    return Listing(_COLUMNS, source, order, _run, at)


async def latest(snapshot: Snapshot, jobs: Sequence[JobRecord]) -> list[RunRecord | None]:
    pages = await of_job(jobs[0].at).pages(snapshot, jobs, first=1, after=None)
    return [page.entries[0].node if page.entries else None for page in pages]


async def facets(snapshot: Snapshot, runs: Sequence[RunRecord]) -> list[msgspec.Raw]:
    rows = await snapshot.fetch(
        "SELECT id, facets FROM runs WHERE id = ANY($ids)", ids=[run.id for run in runs]
    )
    found = {row[0]: msgspec.Raw(row[1]) for row in rows}
    return [found[run.id] for run in runs]


async def uses(snapshot: Snapshot, runs: Sequence[RunRecord], *, outputs: bool) -> list[list[DatasetUse]]:
    at = runs[0].at
    rows = await snapshot.fetch(
        """
        SELECT DISTINCT ON (u.run_id, n.dataset_id) u.run_id, n.dataset_id, u.at, u.version, u.rows, u.bytes
        FROM run_datasets u JOIN dataset_names n ON n.id = u.name_id
        WHERE u.run_id = ANY($ids) AND u.is_output = $outputs
        ORDER BY u.run_id, n.dataset_id, num_nulls(u.version, u.rows, u.bytes), u.digest
        """,
        ids=[run.id for run in runs],
        outputs=outputs,
    )
    datasets = await load_datasets(snapshot, {row["dataset_id"] for row in rows}, at)
    found = defaultdict(list)
    for run_id, dataset_id, reported_at, *amounts in rows:
        if dataset_id in datasets:
            known = amounts if reported_at <= at else [None] * len(amounts)
            found[run_id].append(DatasetUse(datasets[dataset_id], *known))
    return [sorted(found[run.id], key=lambda use: use.dataset.urn) for run in runs]
