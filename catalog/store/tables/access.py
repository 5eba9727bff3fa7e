"""API tokens."""

from datetime import datetime

from sqlmodel import SQLModel

from catalog.store.tables.base import big, key, text, time


class TokenRow(SQLModel, table=True):
    """Rows are never deleted: that there is one is what keeps authentication on."""

    __tablename__ = "tokens"
    # digest(hash)
    id: int = key()
    hash: str = text()
    name: str = text()
    # digest(name.lower())
    name_id: int = big(index=True)
    # A Role's word.
    role: str = text()
    created_at: datetime = time()
    created_by: str = text()
    expires_at: datetime | None = time()
    revoked_at: datetime | None = time()
