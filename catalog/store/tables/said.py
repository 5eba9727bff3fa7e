"""What was said: the record that the graph is derived from."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import Index, literal_column
from sqlalchemy import text as sql
from sqlmodel import Field, SQLModel

from catalog.store.expressions import BACKWARDS
from catalog.store.tables.base import big, bigs, key, sortable, text, texts, time


def _by_any_part(table: str) -> Index:
    return Index(
        f"{table}_backwards_ix",
        literal_column(BACKWARDS).label("backwards"),
        postgresql_using="gin",
        postgresql_ops={"backwards": "gin_trgm_ops"},
        postgresql_with={"gin_pending_list_limit": 512},
    )


class DatasetNameRow(SQLModel, table=True):
    __tablename__ = "dataset_names"
    __table_args__ = (_by_any_part("dataset_names"),)
    id: int = key()
    namespace: str = sortable()
    name: str = sortable()
    tail: str = sortable(index=True)
    # The id of the name chosen for its dataset: its own, unless it is merged.
    dataset_id: int = big(index=True)
    # When the first edge from the dataset began. Set on the chosen name only.
    mentioned_at: datetime | None = time()


class JobRow(SQLModel, table=True):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "sort_key", "id"),
        Index("jobs_namespace_ix", sql("hashtextextended(namespace, 0)"), "sort_key", "id"),
        _by_any_part("jobs"),
    )
    id: int = key()
    namespace: str = text()
    name: str = text()
    tail: str = sortable(index=True)
    sort_key: str = sortable()
    first_seen: datetime = time()


class LabelRow(SQLModel, table=True):
    """An owner, tag or glossary term that was ever named."""

    __tablename__ = "labels"
    __table_args__ = (Index(None, "kind", "sort_key", "id"),)
    id: int = key()
    kind: str = text()
    name: str = sortable()
    sort_key: str = sortable()


class DocumentRow(SQLModel, table=True):
    __tablename__ = "documents"
    id: int = key()
    origin: str = text()
    path: str = text()


class StatementRow(SQLModel, table=True):
    __tablename__ = "statements"
    id: int = key()
    body: str = text()
    # The ids of what it names and the marks of its flows, to find a claim's last sighting, or what to purge.
    marks: list[int] = bigs()


class ScopeRow(SQLModel, table=True):
    __tablename__ = "scopes"
    __table_args__ = (
        Index(None, "subject_id", "speaker_id"),
        Index(None, "aspect", postgresql_where=sql("aspect = 'veto'")),
    )
    id: int = key()
    subject_id: int = big()
    subject_kind: str = text()
    aspect: str = text()
    speaker_id: int = big()
    speaker: str = text()
    # A dataset's namespace and name, or a label's kind and name, in the best spelling that the scope used.
    spelling: list[str] = texts()
    # After `settled_at`, sighting one of these statements again changes nothing, so it needs no fold.
    settled_at: datetime | None = time()
    idle_adding: list[int] = bigs()
    idle_replacing: list[int] = bigs()


class SightingRow(SQLModel, table=True):
    __tablename__ = "sightings"
    __table_args__ = (
        Index(None, "cause_id", postgresql_where=sql("cause_id IS NOT NULL")),
        Index(None, "group_id", "scope_id", postgresql_where=sql("group_id IS NOT NULL")),
    )
    scope_id: int = key()
    at: datetime = time(primary_key=True)
    id: int = key()
    statement_id: int = big()
    replaces: bool
    since: datetime | None = time()
    run_id: int | None = big()
    group_id: int | None = big()
    # The run, SQL sighting or document that this one was worked out from, and is replaced with.
    cause_id: int | None = big()
    # The date that the input gave, which `at` overrides for an edit that kept its date.
    stated_at: datetime | None = time()
    arrived_at: datetime = time()


class EventRow(SQLModel, table=True):
    """An event as it arrived, less its secrets."""

    __tablename__ = "events"
    __table_args__ = (Index(None, "event_time", "id"),)
    id: UUID = Field(primary_key=True)
    run_id: int | None = big(index=True)
    # digest(origin) of each origin that sent it.
    origin_ids: list[int] = bigs()
    # The datasets that it names, unless it belongs to a run.
    name_ids: list[int] = bigs()
    arrived_at: datetime = time()
    # Null unless it is an OpenLineage event.
    event_time: datetime | None = time()
    body: str = text()


class EventOutlineRow(SQLModel, table=True):
    """What is left of a run's event once it is pruned: the part that provenance reads."""

    __tablename__ = "event_outlines"
    id: UUID = Field(primary_key=True)
    run_id: int = big(index=True)
    body: str = text()


class RejectedEventRow(SQLModel, table=True):
    __tablename__ = "rejected_events"
    __table_args__ = (Index(None, "arrived_at", "id"),)
    id: int = key()
    arrived_at: datetime = time()
    place: str = text()
    reason: str = text()
    body: str = text()


class SqlReadRow(SQLModel, table=True):
    """SQL in this scope names this table, so a change to its schema traces it again."""

    __tablename__ = "sql_reads"
    name_id: int = key()
    scope_id: int = key()


class ExclusionRow(SQLModel, table=True):
    """This run, or this sighting of SQL, names a dataset that was purged, and may not bring it back."""

    __tablename__ = "exclusions"
    holder_id: int = key()
    name_id: int = key()


class TraceRow(SQLModel, table=True):
    """One sighting of SQL that has been traced."""

    __tablename__ = "traces"
    __table_args__ = (
        Index(None, "scope_id", postgresql_where=sql("cardinality(problems) > 0")),
        Index(None, "at"),
    )
    scope_id: int = key()
    at: datetime = time(primary_key=True)
    sighting_id: int = key()
    problems: list[str] = texts()


class TaskRow(SQLModel, table=True):
    """Follow-up work, queued in the transaction that made it necessary."""

    __tablename__ = "tasks"
    __table_args__ = (Index(None, "kind", "queued_at"),)
    kind: str = text(primary_key=True)
    subject_id: int = key()
    since: datetime = time()
    until: datetime = time()
    # How many traces led to this one, to stop SQL files that keep redefining each other.
    hops: int
    queued_at: datetime = time()
