"""Columns, and the history of a dataset's schema."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import SchemaChangeKind
from catalog.api.graphql.fields import AsOf, batched, linked, loaded, plain, resolved
from catalog.api.graphql.filters import ColumnFilter, column_filter
from catalog.api.graphql.labels import GlossaryTerm, Tag, TagAssignment, assigned, assignments
from catalog.api.graphql.nodes import Node, edit_version
from catalog.api.graphql.readers import Reader, readers
from catalog.api.graphql.walks import ColumnLineageConnection, ColumnLineageGraph, column_walk, draw
from catalog.model.names import LabelKind
from catalog.model.times import PRESENT
from catalog.store.reads import columns, descriptions, refs
from catalog.store.reads.datasets import load_datasets
from catalog.store.reads.readers import of_column


@strawberry.type(description="A column of a table, or a field of any other dataset.")
class Column(Node):
    urn: str = plain("`urn:column:{namespace}:{dataset}:{column}`.")
    name: str = plain("Its name. A nested field is named by its dotted path.")
    data_type: str | None = plain("Its type, as its source spells it.")
    description: str | None = loaded(
        descriptions.shown,
        "What it holds. With no description of its own, that of the column that it copies.",
    )
    description_inherited_from: lazy.Column | None = loaded(
        descriptions.inherited_from,
        "The upstream column whose description it shows. Null if that is its own.",
    )
    exists: bool = plain("False where an edge names a column that is not among its dataset's `columns`.")
    dataset: lazy.Dataset = linked("dataset_id", load_datasets, "The dataset that it belongs to.")
    tags: list[Tag] = assigned(LabelKind.TAG, "Its tags, by name.")
    terms: list[GlossaryTerm] = assigned(LabelKind.TERM, "Its glossary terms, by name.")
    tag_assignments: list[TagAssignment] = assignments(LabelKind.TAG, "Who gave it each tag.")
    readers: Connection[Reader] = readers(of_column)
    upstream: ColumnLineageConnection = column_walk("The columns that it is made from.", upstream=True)
    downstream: ColumnLineageConnection = column_walk("The columns that are made from it.", upstream=False)
    lineage: ColumnLineageGraph = batched(draw, "Both directions in one call, for drawing.")
    edit_version: int = edit_version()

    @classmethod
    def is_type_of(cls, value: object, _: object) -> bool:
        return isinstance(value, columns.ColumnRecord | columns.NamedColumn)


@strawberry.type(description="A column as one version of a schema lists it.")
class SchemaColumn:
    name: str = plain("Its name.")
    data_type: str | None = plain("Its type in that version.")


@strawberry.type(description="One difference from the previous version of a schema.")
class SchemaChange:
    kind: SchemaChangeKind = plain("What happened.")
    column: str = plain("The column's name.")
    old_type: str | None = plain("Its type before.")
    new_type: str | None = plain("Its type after.")


@strawberry.type(description="A dataset's columns from one time on.")
class SchemaVersion:
    valid_from: datetime = plain("When this version was first reported.")
    origin: str = plain("The system or file that reported it.")
    complete: bool = plain("False where the report may have left columns out.")
    columns: list[SchemaColumn] = plain("The columns, in order.")
    changes: list[SchemaChange] = plain("How it differs from the version before.")


async def _column(
    info: Info,
    ref: Annotated[
        str,
        strawberry.argument(description="A URN, `dataset.column` with any dataset ref, or a unique name."),
    ],
    as_of: AsOf = None,
) -> Any:
    return await refs.find_column(info.context.snapshot, ref, as_of or PRESENT)


def _columns(
    filter: Annotated[
        ColumnFilter | None, strawberry.argument(description="Keep only those that match.")
    ] = None,
    as_of: AsOf = None,
    first: First = DEFAULT_PAGE_SIZE,
    after: After = None,
) -> Any:
    return top_level(columns.matching(column_filter(filter), as_of or PRESENT), first, after)


@strawberry.type
class ColumnQueries:
    column: Column | None = resolved(
        _column, "One column. One that is gone is found if an edge has named it."
    )
    columns: Connection[Column] = resolved(_columns, "Existing columns, by dataset and then position.")
