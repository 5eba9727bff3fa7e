"""What all mutations share."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any, TypeVar

import strawberry

from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import Parents, batched, given_or, optional, plain, resolved
from catalog.api.graphql.labels import Entity
from catalog.ingest.edits.editor import Edited, Editor
from catalog.model.errors import CatalogError
from catalog.store.reads.entities import reload

Input = TypeVar("Input")


async def _entities(parents: Parents, info: Info) -> Any:
    return [await reload(info.context.snapshot, edited.entities) for edited in parents]


def _warnings(parents: Parents) -> Any:
    return [[f"{notice.place}: {notice.message}" for notice in edited.notices] for edited in parents]


@strawberry.type(description="What a mutation did.")
class ChangePayload:
    changed: int = plain("How many of the inputs changed something. A repeat gives 0.")
    entities: list[Entity] = batched(_entities, "What the inputs named, as it is now, less what is gone.")
    warnings: list[str] = batched(_warnings, "What was applied but not fully understood, such as SQL.")


def reason() -> Any:
    return optional("Why, for the audit log.")


def expected_version() -> Any:
    return optional("Refuse the change with `VERSION_CONFLICT` unless the thing's `editVersion` is this.")


def is_given(value: object) -> bool:
    """Null counts as left out, since many clients send it for every field that they do not use."""
    return value is not strawberry.UNSET and value is not None


def checked_url(url: str | None) -> str | None:
    """Frontends make a link of it."""
    if url and url.strip() and not url.strip().lower().startswith(("http://", "https://")):
        raise CatalogError("url must start with http:// or https://.")
    return url


async def apply_each(
    info: Info, inputs: Sequence[Input], apply: Callable[[Editor, Input], Awaitable[None]]
) -> Edited:
    async def make_edits(editor: Editor) -> None:
        for number, given in enumerate(inputs):
            async with editor.input(number, given_or(getattr(given, "reason", None), None)):
                await apply(editor, given)

    return await run_edits(info, make_edits)


async def run_edits(info: Info, make_edits: Callable[[Editor], Awaitable[None]]) -> Edited:
    context = info.context
    await context.snapshot.renew()
    return await context.pipeline.edit(context.actor, info.field_name, make_edits)


def mutation(
    input_type: type[Input], apply: Callable[[Editor, Input], Awaitable[None]], description: str
) -> Any:
    """A field that takes a list of `input_type`, and applies all of it in one transaction."""

    async def resolve(info: Info, input: Any) -> Any:
        return await apply_each(info, input, apply)

    listed: Any = list
    resolve.__annotations__["input"] = Annotated[
        listed[input_type], strawberry.argument(description="Up to 1,000.")
    ]
    return resolved(resolve, description)
