"""Runs, and what was checked and measured. These refer to dataset names, so a merge moves nothing."""

from datetime import datetime

from sqlalchemy import Index
from sqlalchemy import text as sql
from sqlmodel import SQLModel

from catalog.store.tables.base import big, bigs, key, text, time


class RunRow(SQLModel, table=True):
    __tablename__ = "runs"
    __table_args__ = (
        Index(None, "job_id", "first_at", "id"),
        Index(None, "first_at", "id"),
        Index(None, "run_id", postgresql_using="hash"),
        Index(None, "parent_id", postgresql_where=sql("parent_id IS NOT NULL")),
        Index(None, "job_id", "ended_at", postgresql_where=sql("state = 'FAILED' AND NOT names_outputs")),
    )
    id: int = key()
    job_id: int = big()
    run_id: str = text()
    # A parent that never sent an event has a row too, in state UNKNOWN.
    parent_id: int | None = big()
    state: str = text()
    # The times of its first and last event.
    first_at: datetime = time()
    last_at: datetime = time()
    started_at: datetime | None = time()
    ended_at: datetime | None = time()
    triggered_by: str | None = text()
    error: str | None = text()
    rows_written: int | None = big()
    bytes_written: int | None = big()
    names_outputs: bool
    # digest(origin) of each origin that sent an event, and the statement ids of the events' reports.
    origin_ids: list[int] = bigs()
    report_ids: list[int] = bigs()
    # JSON text: the latest value of each run facet.
    facets: str = text()
    # JSON text: what the fold needs to take in another event.
    memory: str = text()


class RunDatasetRow(SQLModel, table=True):
    __tablename__ = "run_datasets"
    __table_args__ = (
        Index(None, "name_id", "is_output", "at"),
        Index(
            "run_datasets_version_ix",
            "name_id",
            sql("hashtextextended(version, 0::bigint)"),
            "at",
            postgresql_where=sql("is_output AND version IS NOT NULL"),
        ),
    )
    run_id: int = key()
    digest: int = key()
    name_id: int = big()
    is_output: bool
    # The run's end, or its start while it has none.
    at: datetime = time()
    # Null unless the run completed or failed.
    failed: bool | None
    version: str | None = text()
    rows: int | None = big()
    bytes: int | None = big()


class PrunedRunRow(SQLModel, table=True):
    """What is left of a run that only repeated its neighbours."""

    __tablename__ = "pruned_runs"
    __table_args__ = (Index(None, "job_id", "first_at"),)
    id: int = key()
    job_id: int = big()
    # Its parent's id, else its own.
    group_id: int = big()
    first_at: datetime = time()
    # Null for a parent that never sent an event.
    ended_at: datetime | None = time()
    # Shared with the kept runs that said the same.
    likeness: int = big()


class PrunedWriteRow(SQLModel, table=True):
    """An output of a pruned run."""

    __tablename__ = "pruned_writes"
    name_id: int = key()
    at: datetime = time(primary_key=True)
    run_id: int = key()
    version: str | None = text()
    rows: int | None = big()


class Observation(SQLModel):
    id: int = key()
    name_id: int = big()
    column_name: str | None = text()
    name: str = text()
    at: datetime = time()
    run_id: int | None = big()
    # digest(origin) of each origin that reported it.
    origin_ids: list[int] = bigs()


class CheckRow(Observation, table=True):
    __tablename__ = "checks"
    __table_args__ = (Index(None, "name_id", "at"),)
    failed: bool
    severity: str | None = text()
    detail: str | None = text()


class MeasurementRow(Observation, table=True):
    __tablename__ = "measurements"
    __table_args__ = (
        Index(None, "name_id", "at"),
        Index("measurements_last_updated_ix", "name_id", "at", postgresql_where=sql("name = 'last_updated'")),
    )
    value: float


class CommitRow(SQLModel, table=True):
    """A version in a table's own log."""

    __tablename__ = "commits"
    __table_args__ = (Index(None, "name_id", "at"), Index(None, "name_id", "version", "at"))
    id: int = key()
    name_id: int = big()
    version: str = text()
    at: datetime = time()
    operation: str | None = text()
    changes_data: bool
    builds_on: str | None = text()
    rows_written: int | None = big()
    row_count: int | None = big()
    origin_ids: list[int] = bigs()


class AnomalyRow(SQLModel, table=True):
    """Derived by the scoring follow-up, like the table below, and so kept by dataset and not by name."""

    __tablename__ = "anomalies"
    dataset_id: int = key()
    at: datetime = time(primary_key=True)
    # digest(name, column_name)
    series_id: int = key()
    name: str = text()
    column_name: str | None = text()
    value: float
    expected: float


class HealthRow(SQLModel, table=True):
    """A dataset's own state, and those that it will age into if nothing more is heard. No row is UNKNOWN."""

    __tablename__ = "health_states"
    __table_args__ = (Index(None, "state", "expires_at"),)
    dataset_id: int = key()
    starts_at: datetime = time(primary_key=True)
    expires_at: datetime = time()
    state: str = text()
