"""Ways to declare a field. Each takes the field's type from the annotation that it is assigned to."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any, TypeAlias, TypeVar

import strawberry
from strawberry.types.nodes import SelectedField

from catalog.api.graphql.context import Info
from catalog.api.graphql.executor import BATCHED
from catalog.store.reads.snapshot import Snapshot

T = TypeVar("T")

# The records at one place in the query. There is at least one, and all are as of the same time.
Parents: TypeAlias = strawberry.Parent[list[Any]]
Loader: TypeAlias = Callable[[Snapshot, Collection[int], datetime], Awaitable[Mapping[int, object]]]
AsOf: TypeAlias = Annotated[
    datetime | None,
    strawberry.argument(description="Answer as of this time, for everything selected beneath. Default: now."),
]


def plain(description: str) -> Any:
    """The record's attribute of the same name."""
    return strawberry.field(description=description)


def optional(description: str, name: str | None = None) -> Any:
    """An input field. Left out, it is `strawberry.UNSET`, which is not the same as null."""
    return strawberry.field(description=description, name=name, default=strawberry.UNSET)


def given_or(value: T | None, default: T) -> T:
    return default if value is None or value is strawberry.UNSET else value


def resolved(resolver: Callable[..., Any], description: str) -> Any:
    """An ordinary resolver, for a field that has only one parent."""
    field: Any = strawberry.field(resolver=resolver, description=description)
    for argument in field.arguments:
        if argument.default is None:
            # The resolver still gets None, but the schema does not print `= null`.
            argument.default = strawberry.UNSET
    return field


def batched(resolver: Callable[..., Any], description: str) -> Any:
    """The resolver takes `Parents`, and returns one value for each."""
    field = resolved(resolver, description)
    field.metadata = {BATCHED: True}
    return field


def derived(path: str, description: str) -> Any:
    """An attribute of the record under another name."""

    def resolve(parents: Parents) -> Any:
        return map(attrgetter(path), parents)

    return batched(resolve, description)


def loaded(
    read: Callable[[Snapshot, Any], Awaitable[Sequence[object]]], description: str, *, part: str | None = None
) -> Any:
    """What a read of the store gives for each record, or one attribute of that."""

    async def resolve(parents: Parents, info: Info) -> Any:
        values = await read(info.context.snapshot, parents)
        return map(attrgetter(part), values) if part else values

    return batched(resolve, description)


def linked(id_attribute: str, load: Loader, description: str) -> Any:
    """The thing whose id the record holds."""

    async def resolve(parents: Parents, info: Info) -> Any:
        return await follow(parents, id_attribute, load, info)

    return batched(resolve, description)


async def follow(parents: Sequence[Any], id_attribute: str, load: Loader, info: Info) -> Iterable[object]:
    ids = [getattr(parent, id_attribute) for parent in parents]
    wanted = {id_ for id_ in ids if id_ is not None}
    found = await load(info.context.snapshot, wanted, parents[0].at) if wanted else {}
    return map(found.get, ids)


def selects_only(info: Info, name: str) -> bool:
    """Fragments are not looked into, and count as selecting more."""
    return all(
        isinstance(each, SelectedField) and each.name in (name, "__typename")
        for field in info.selected_fields
        for each in field.selections
    )
