"""Every table. Migrations are checked against these definitions."""

from sqlmodel import SQLModel

from catalog.store.tables import access, audit, graph, runs, said, search

__all__ = ["access", "audit", "graph", "metadata", "runs", "said", "search"]

metadata = SQLModel.metadata
