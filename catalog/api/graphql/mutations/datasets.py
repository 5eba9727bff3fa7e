"""Datasets that a tool registers whole."""

import strawberry

from catalog.api.graphql.enums import DatasetKind
from catalog.api.graphql.fields import given_or, optional, plain
from catalog.api.graphql.mutations.annotations import PropertyInput
from catalog.api.graphql.mutations.base import ChangePayload, checked_url, mutation, reason
from catalog.ingest.edits.editor import Editor
from catalog.ingest.edits.registered import Definition, register
from catalog.ingest.rules import check_name
from catalog.model.names import DatasetName
from catalog.model.statements import Field, Topic


@strawberry.input(description="A column of a registered dataset, or a field of a report.")
class ColumnInput:
    name: str = plain("Its name.")
    data_type: str | None = optional("Its type.")
    description: str | None = optional("What it holds.")
    upstream: list[str] | None = optional("The refs of the columns that it is made from.")


@strawberry.input(
    description="All that a tool knows of one dataset. It replaces the last one of that name or id."
)
class DatasetInput:
    namespace: str = plain("Where it lives, such as `tableau://bi.example.com`.")
    name: str = plain("Its name there.")
    external_id: str | None = optional(
        "The tool's own id. It works as a ref, and keeps the node if the name changes."
    )
    kind: DatasetKind | None = optional("What it is.")
    display_name: str | None = optional("Its title.")
    description: str | None = optional("What it shows.")
    url: str | None = optional("Its page in the tool.")
    properties: list[PropertyInput] | None = optional("Other facts about it.")
    columns: list[ColumnInput] | None = optional(
        "All its columns, in order. Default: those that `sql` selects."
    )
    upstream: list[str] | None = optional("The refs of datasets that it reads, beyond those in `sql`.")
    sql: str | None = optional("The SELECT that defines it. Every table that it reads is a source.")
    sql_dialect: str | None = optional("The dialect of `sql`. Default: that of `sqlNamespace`.")
    sql_namespace: str | None = optional(
        "Where the tables in `sql` live. Default: `namespace` if that is a database, else `default`."
    )
    sql_database: str | None = optional("The database of table names that give none.")
    sql_default_schema: str | None = optional("The schema of table names that give none.")
    reason: str | None = reason()


async def _put(editor: Editor, given: DatasetInput) -> None:
    columns = given_or(given.columns, [])
    for column in columns:
        check_name(column.name, "a column's name")
    definition = Definition(
        DatasetName(given.namespace, given.name),
        external_id=given_or(given.external_id, "").strip() or None,
        details={
            Topic.KIND: given.kind.value if given.kind else None,
            Topic.DISPLAY_NAME: given.display_name or None,
            Topic.DESCRIPTION: given.description or None,
            Topic.URL: checked_url(given.url) or None,
        },
        properties={each.key: each.value for each in given_or(given.properties, [])},
        fields=[
            (Field(each.name, each.data_type or None, each.description or None), each.upstream or [])
            for each in columns
        ],
        upstream=given.upstream or [],
        sql=given.sql or None,
        dialect=given.sql_dialect or None,
        sql_place=(given.sql_namespace or None, given.sql_database or None, given.sql_default_schema or None),
    )
    await register(editor, definition)


@strawberry.type
class DatasetMutations:
    put_datasets: ChangePayload = mutation(
        DatasetInput, _put, "Register or replace datasets, such as reports. People's edits to them stay."
    )
