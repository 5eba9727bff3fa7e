"""The search index, derived from the present rows of the graph. It needs the pg_trgm extension."""

from sqlalchemy import BigInteger, Column, Identity, Index
from sqlalchemy import text as sql
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlmodel import Field, SQLModel

from catalog.store.tables.base import key, sortable, text


class SearchTextRow(SQLModel, table=True):
    """A distinct name or description. A million columns called `id` share one row."""

    __tablename__ = "search_texts"
    __table_args__ = (
        # One search probes this index many times, and each probe would read the whole pending list.
        Index(None, "words", postgresql_using="gin", postgresql_with={"fastupdate": "off"}),
        Index(
            None,
            "key",
            postgresql_using="gin",
            postgresql_ops={"key": "gin_trgm_ops"},
            postgresql_with={"gin_pending_list_limit": 512},
            postgresql_where=sql("key IS NOT NULL"),
        ),
    )
    id: int = key()
    # What has this text, and as what.
    kind: str = text()
    field: str = text()
    body: str = text()
    # The folded letters of a name's last part. Null for a description.
    key: str | None = sortable()
    # Folded in Python and marked with a shelf; no Postgres parser or dictionary is involved.
    words: str = Field(sa_type=TSVECTOR)


class SearchEntryRow(SQLModel, table=True):
    """An entity has a text."""

    __tablename__ = "search_entries"
    __table_args__ = (Index(None, "text_id", "holder_id", "entity_id"),)
    # The entity itself; for a column, its dataset.
    holder_id: int = key()
    entity_id: int = key()
    text_id: int = key()


class SearchWordRow(SQLModel, table=True):
    """The vocabulary that typos are corrected against."""

    __tablename__ = "search_words"
    word: str = sortable(primary_key=True)
    # False once no text has the word.
    in_use: bool
    # Renewed on each change. Writers commit one at a time, so a reader that asks for the revisions
    # above its last one misses nothing.
    revision: int = Field(sa_column=Column(BigInteger, Identity(), nullable=False, index=True))
