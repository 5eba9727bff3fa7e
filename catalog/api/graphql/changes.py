"""A feed of changes, for clients that poll."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.connections import (
    DEFAULT_PAGE_SIZE,
    After,
    Connection,
    First,
    PageRequest,
    pages,
    top_level,
)
from catalog.api.graphql.enums import EntityKind
from catalog.api.graphql.fields import loaded, plain, resolved
from catalog.api.graphql.labels import Entity
from catalog.store.reads import changes
from catalog.store.reads.snapshot import Snapshot


@strawberry.enum(description="What about a thing changed.")
class ChangeKind(Enum):
    CREATED = strawberry.enum_value("CREATED", description="A dataset or job is new to the catalog.")
    REMOVED = strawberry.enum_value("REMOVED", description="It was merged into another, or purged.")
    NAMES = strawberry.enum_value("NAMES", description="Its aliases, or the spelling of its name.")
    DETAILS = strawberry.enum_value(
        "DETAILS", description="Its description, kind, URL, properties or the like."
    )
    STATUS = strawberry.enum_value("STATUS", description="It was deprecated, dropped or brought back.")
    COLUMNS = strawberry.enum_value("COLUMNS", description="Its columns, or their types or descriptions.")
    LINEAGE = strawberry.enum_value("LINEAGE", description="The edges into a dataset, or what a job uses.")
    ASSIGNMENTS = strawberry.enum_value("ASSIGNMENTS", description="Owners, tags or terms, its columns' too.")
    TRUST = strawberry.enum_value("TRUST", description="Its trust score.")


@strawberry.type(description="What one transaction changed about one thing, as it stands at present.")
class Change:
    at: datetime = plain("When the catalog learned of it.")
    entity_kind: EntityKind = plain("What kind of thing changed. A column's change is its dataset's.")
    urn: str = plain("The URN that the thing had then.")
    kinds: list[ChangeKind] = plain("What about it changed.")
    entity: Entity | None = loaded(changes.entities, "The thing as it is now. Null if it is gone.")


async def _next_cursor(snapshot: Snapshot, requests: Sequence[PageRequest]) -> list[str | None]:
    (page,) = await pages(snapshot, requests)
    if page.has_next_page and page.end_cursor:
        return [page.end_cursor]
    return [await changes.latest_cursor(snapshot)]


@strawberry.type(name="ChangeConnection", description="One page of changes, oldest first.")
class ChangeConnection(Connection[Change]):
    next_cursor: str = loaded(
        _next_cursor,
        "What to pass as `after` next time, even when this page is empty. With `first: 0` it skips to now.",
    )


def _changes(
    entity_kinds: Annotated[
        list[EntityKind] | None,
        strawberry.argument(description="Keep only these kinds of thing. Default: all."),
    ] = None,
    first: First = DEFAULT_PAGE_SIZE,
    after: After = None,
) -> Any:
    return top_level(
        changes.feed(None if entity_kinds is None else [kind.name for kind in entity_kinds]), first, after
    )


@strawberry.type
class ChangeQueries:
    changes: ChangeConnection = resolved(
        _changes, "What has changed, in the order that it was committed. Polling it misses nothing."
    )
