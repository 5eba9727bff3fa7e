"""Every table. Migrations are checked against these definitions."""

from sqlmodel import SQLModel

from catalog.store.tables import access, audit, graph, queries, runs, said, search

__all__ = ["access", "audit", "graph", "metadata", "queries", "runs", "said", "search"]

metadata = SQLModel.metadata
