"""When logged statements ran, and what they read. These refer to dataset names, so a merge moves nothing."""

from datetime import datetime

from sqlmodel import SQLModel

from catalog.store.tables.base import big, bigs, key, text, texts, time


class ExecutionsRow(SQLModel, table=True):
    """One user's executions of one statement on one day. The instants tell a repeated log from a new one."""

    __tablename__ = "executions"
    scope_id: int = key()
    # Counted from 1970.
    day: int = key()
    user_id: int = key()
    # Empty where the log names nobody.
    user_name: str = text()
    # The same in every origin, and whatever came before it in its connection.
    text_id: int = big()
    first_at: datetime = time()
    last_at: datetime = time()
    total: int = big()
    # Microseconds since 1970, in order, and how often it ran at each.
    instants: list[int] = bigs()
    repeats: list[int] = bigs()


class QueryReadRow(SQLModel, table=True):
    """The statement's executions from `since` until before `until` read these columns of this dataset."""

    __tablename__ = "query_reads"
    name_id: int = key()
    scope_id: int = big(primary_key=True, index=True, sa_column_kwargs={"autoincrement": False})
    since: datetime = time(primary_key=True)
    until: datetime = time()
    column_keys: list[str] = texts()
