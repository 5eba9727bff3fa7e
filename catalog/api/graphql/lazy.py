"""Names for types whose modules refer to one another."""

from typing import TYPE_CHECKING, Annotated

import strawberry

__all__ = ["Column", "ColumnEdge", "Dataset", "GlossaryTerm", "Job", "LineageEdge", "Owner", "Run", "Tag"]

if TYPE_CHECKING:
    from catalog.api.graphql.columns import Column
    from catalog.api.graphql.datasets import Dataset
    from catalog.api.graphql.edges import ColumnEdge, LineageEdge
    from catalog.api.graphql.jobs import Job
    from catalog.api.graphql.labels import GlossaryTerm, Owner, Tag
    from catalog.api.graphql.runs import Run
else:

    def _later(module: str, name: str) -> object:
        return Annotated[name, strawberry.lazy(f"catalog.api.graphql.{module}")]

    Column = _later("columns", "Column")
    ColumnEdge = _later("edges", "ColumnEdge")
    Dataset = _later("datasets", "Dataset")
    GlossaryTerm = _later("labels", "GlossaryTerm")
    Job = _later("jobs", "Job")
    LineageEdge = _later("edges", "LineageEdge")
    Owner = _later("labels", "Owner")
    Run = _later("runs", "Run")
    Tag = _later("labels", "Tag")
