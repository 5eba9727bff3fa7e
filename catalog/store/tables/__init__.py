"""Every table. Migrations are checked against these definitions."""

from sqlmodel import SQLModel

from catalog.store.tables import audit, graph, runs, said, search

__all__ = ["audit", "graph", "metadata", "runs", "said", "search"]

metadata = SQLModel.metadata
