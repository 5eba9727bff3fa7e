"""Shared pieces of the table definitions.

There are no foreign keys: ids are hashes that one writer derives in one transaction, and checking them
would slow every insert. Times and ids aside, indexed text is always a cut or hashed copy.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, DateTime, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlmodel import Field, SQLModel

SQLModel.metadata.naming_convention = {
    "pk": "%(table_name)s_pk",
    "ix": "%(table_name)s_%(column_0_N_name)s_ix",
}


def _field(sa_type: Any, **options: Any) -> Any:
    return Field(sa_type=sa_type, **options)


def big(**options: Any) -> Any:
    return _field(BigInteger, **options)


def key() -> Any:
    return big(primary_key=True, sa_column_kwargs={"autoincrement": False})


def text(**options: Any) -> Any:
    return _field(Text, **options)


def sortable(**options: Any) -> Any:
    """Text that sorts by code point whatever the database's locale."""
    return _field(Text(collation="C"), **options)


def time(**options: Any) -> Any:
    return _field(DateTime(timezone=True), **options)


def texts() -> Any:
    return _field(ARRAY(Text))


def bigs() -> Any:
    return _field(ARRAY(BigInteger))


def json() -> Any:
    return _field(JSONB)


class Interval(SQLModel):
    """Holds at time t when `valid_from <= t` and `valid_to` is null or later than t."""

    valid_from: datetime = time()
    valid_to: datetime | None = time()
