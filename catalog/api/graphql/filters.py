"""Filter inputs, and their translation for the store."""

from enum import Enum
from typing import Annotated, Any, Optional, TypeAlias

import strawberry

from catalog.api.graphql.enums import DatasetKind, LineageStatus, Status
from catalog.store.reads import filters


def _optional(description: str, name: str | None = None) -> Any:
    return strawberry.field(description=description, name=name, default=strawberry.UNSET)


@strawberry.input(
    description="Fields combine with AND, and a list matches any of its values. "
    "Dropped datasets are hidden unless `statuses` asks for them."
)
class DatasetFilter:
    namespaces: list[str] | None = _optional("In one of these namespaces, in any spelling.")
    platforms: list[str] | None = _optional("On one of these platforms, such as `postgres`.")
    kinds: list[DatasetKind] | None = _optional("Of one of these kinds.")
    statuses: list[Status] | None = _optional("With one of these statuses.")
    lineage_statuses: list[LineageStatus] | None = _optional("With one of these lineage statuses.")
    owners: list[str] | None = _optional("Owned by one of these, ignoring case.")
    tags: list[str] | None = _optional("With one of these tags on the dataset itself, ignoring case.")
    terms: list[str] | None = _optional(
        "With one of these glossary terms on the dataset itself, ignoring case."
    )
    name_prefix: str | None = _optional("Whose name starts with this, ignoring case.")
    min_trust: float | None = _optional("With at least this trust score. Cannot be used with `asOf`.")
    max_trust: float | None = _optional("With at most this trust score. Cannot be used with `asOf`.")
    has_owner: bool | None = _optional("With an owner, or with none.")
    all_of: list["DatasetFilter"] | None = _optional("Matching every one of these filters too.", "and")
    excluding: Optional["DatasetFilter"] = _optional("Not matching this filter.", "not")


@strawberry.input(description="Fields combine with AND, and a list matches any of its values.")
class ColumnFilter:
    names: list[str] | None = _optional("With one of these names, ignoring case.")
    tags: list[str] | None = _optional("With one of these tags, ignoring case.")
    terms: list[str] | None = _optional("With one of these glossary terms, ignoring case.")
    dataset: DatasetFilter | None = _optional("In a dataset that matches this filter.")


DatasetFilterArgument: TypeAlias = Annotated[
    DatasetFilter | None, strawberry.argument(description="Keep only the datasets that match.")
]


def dataset_filter(given: DatasetFilter | None) -> filters.DatasetFilter:
    fields = _given_fields(given)
    if "excluding" in fields:
        fields["excluding"] = dataset_filter(fields["excluding"])
    fields["all_of"] = [dataset_filter(part) for part in fields.get("all_of", ())]
    return filters.DatasetFilter(**fields)


def column_filter(given: ColumnFilter | None) -> filters.ColumnFilter:
    fields = _given_fields(given)
    fields["dataset"] = dataset_filter(fields.get("dataset"))
    return filters.ColumnFilter(**fields)


def _given_fields(given: object) -> dict[str, Any]:
    return {
        name: [item.value if isinstance(item, Enum) else item for item in value]
        if isinstance(value, list)
        else value
        for name, value in (vars(given) if given else {}).items()
        if value is not None and value is not strawberry.UNSET
    }
