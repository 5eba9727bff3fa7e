"""Filter inputs, and their translation for the store."""

from enum import Enum
from typing import Annotated, Any, Optional, TypeAlias

import strawberry

from catalog.api.graphql.enums import DatasetKind, HealthState, LineageStatus, Status
from catalog.api.graphql.fields import given_or, optional, plain
from catalog.store.reads import filters


@strawberry.input(description="A custom property to look for.")
class PropertyFilter:
    key: str = plain("Its name, exactly.")
    value: str | None = optional("Its value, exactly. Default: any.")


@strawberry.input(description="A tag, with or without a value.")
class TagValueInput:
    tag: str = plain("The tag's name.")
    value: str | None = optional("Its value.")


@strawberry.input(
    description="Fields combine with AND, and a list matches any of its values. "
    "Dropped datasets are hidden unless `statuses` asks for them."
)
class DatasetFilter:
    namespaces: list[str] | None = optional("In one of these namespaces, in any spelling.")
    platforms: list[str] | None = optional("On one of these platforms, such as `postgres`.")
    kinds: list[DatasetKind] | None = optional("Of one of these kinds.")
    statuses: list[Status] | None = optional("With one of these statuses.")
    lineage_statuses: list[LineageStatus] | None = optional("With one of these lineage statuses.")
    owners: list[str] | None = optional("Owned by one of these, ignoring case.")
    tags: list[str] | None = optional("With one of these tags on the dataset itself, ignoring case.")
    terms: list[str] | None = optional(
        "With one of these glossary terms on the dataset itself, ignoring case."
    )
    name_prefix: str | None = optional("Whose name starts with this, ignoring case.")
    min_trust: float | None = optional("With at least this trust score. Cannot be used with `asOf`.")
    max_trust: float | None = optional("With at most this trust score. Cannot be used with `asOf`.")
    health: list[HealthState] | None = optional(
        "In one of these states of health, inherited trouble included. Cannot be used with `asOf`."
    )
    has_owner: bool | None = optional("With an owner, or with none.")
    properties: list[PropertyFilter] | None = optional("With one of these properties.")
    tag_values: list[TagValueInput] | None = optional(
        "With one of these tags, at that value if one is given."
    )
    all_of: list["DatasetFilter"] | None = optional("Matching every one of these filters too.", "and")
    excluding: Optional["DatasetFilter"] = optional("Not matching this filter.", "not")


@strawberry.input(description="Fields combine with AND, and a list matches any of its values.")
class ColumnFilter:
    names: list[str] | None = optional("With one of these names, ignoring case.")
    tags: list[str] | None = optional("With one of these tags, ignoring case.")
    terms: list[str] | None = optional("With one of these glossary terms, ignoring case.")
    dataset: DatasetFilter | None = optional("In a dataset that matches this filter.")


DatasetFilterArgument: TypeAlias = Annotated[
    DatasetFilter | None, strawberry.argument(description="Keep only the datasets that match.")
]


def dataset_filter(given: DatasetFilter | None) -> filters.DatasetFilter:
    fields = _given_fields(given)
    if "excluding" in fields:
        fields["excluding"] = dataset_filter(fields["excluding"])
    for name in fields.keys() & {"properties", "tag_values"}:
        fields[name] = [tuple(given_or(each, None) for each in vars(pair).values()) for pair in fields[name]]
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
