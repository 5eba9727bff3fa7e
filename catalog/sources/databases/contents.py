"""What a scan finds, whichever kind of database it reads."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

CONNECT_SECONDS = 10
LOCK_SECONDS = 5
CATALOG_SECONDS = 300
PROFILE_SECONDS = 30


class Name(NamedTuple):
    # Empty where the database has no schemas. MySQL's database is its schema.
    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name


class Form(StrEnum):
    TABLE = "table"
    PARTITIONED = "partitioned table"
    FOREIGN = "foreign table"
    VIEW = "view"
    MATERIALIZED = "materialized view"

    @property
    def is_view(self) -> bool:
        return self in (Form.VIEW, Form.MATERIALIZED)


class Group(StrEnum):
    """A user may be able to list all of one, and not of another."""

    TABLES = "tables"
    ROUTINES = "routines"
    TRIGGERS = "triggers"


class Column(NamedTuple):
    name: str
    data_type: str | None
    comment: str | None = None
    # False where values must be cast to text to be told apart.
    comparable: bool = True


class ForeignKey(NamedTuple):
    columns: tuple[str, ...]
    table: Name
    referred: tuple[str, ...]


@dataclass(slots=True)
class Table:
    name: Name
    form: Form
    comment: str | None = None
    # None where they could not be read.
    columns: list[Column] | None = None
    primary_key: tuple[str, ...] = ()
    unique_keys: list[tuple[str, ...]] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    partition_key: str | None = None
    # A view's SELECT, alone or within its CREATE statement.
    definition: str | None = None
    # Where its bare table names are looked for.
    search_path: tuple[str, ...] = ()
    estimate: float | None = None
    estimated_at: datetime | None = None
    # Why a part of it could not be read.
    problem: str | None = None


@dataclass(slots=True)
class Routine:
    """A procedure, a function or a trigger."""

    name: Name
    kind: str
    # Tells it from others of its name.
    signature: str = ""
    comment: str | None = None
    # A whole CREATE statement.
    definition: str | None = None
    search_path: tuple[str, ...] = ()
    # For a trigger: its table, its names for the changed rows, and its own text if `definition` is
    # that of the function which it runs.
    table: Name | None = None
    transition_tables: tuple[str, ...] = ()
    declaration: str | None = None
    problem: str | None = None

    @property
    def group(self) -> Group:
        return Group.TRIGGERS if self.table else Group.ROUTINES


@dataclass
class Contents:
    namespace: str
    database: str
    dialect: str | None
    # Whether table names start with the database, ahead of their schema.
    names_database: bool
    # All that the user can see. Only those that were selected have their details.
    tables: list[Table] = field(default_factory=list)
    routines: list[Routine] = field(default_factory=list)
    # The table at the top of each partition's tree.
    partitions: dict[Name, Name] = field(default_factory=dict)
    # Tables of the system and of extensions, which SQL can name but which are not scanned.
    others: list[Name] = field(default_factory=list)
    # The groups in which whatever is missing is surely gone, and not hidden from this user.
    fully_listed: set[Group] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


# Given the database's name, says whether an object's details are wanted.
Selects = Callable[[str, Name], bool]


class Session(Protocol):
    """A read-only connection. Its methods raise ScanError."""

    def contents(self, selects: Selects) -> Contents: ...

    def compile(self, query: Any) -> str:
        """A SQLAlchemy query as this database's SQL."""

    def rows(self, sql: str) -> Sequence[Sequence[Any]]:
        """Gives up after `PROFILE_SECONDS`."""


Opened = AbstractContextManager[Session]
Opening = Iterator[Session]
