"""What can be subscribed to. `Turn` says how these resolvers are called."""

from typing import Annotated, Any, TypeAlias

import strawberry

from catalog.api.graphql.alerts import Alert, Kinds, Ref, Upstream, model_kinds
from catalog.api.graphql.changes import Change
from catalog.api.graphql.connections import ConnectionEdge
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import EntityKind
from catalog.api.graphql.fields import resolved
from catalog.api.graphql.hygiene_findings import LineageCoverage
from catalog.api.live.feeds import AlertFeed, ChangeFeed, Turn
from catalog.api.live.thresholds import CoverageFeed
from catalog.model.alerts import Interest
from catalog.model.errors import CatalogError
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.search.subjects import require_subject

Resume: TypeAlias = Annotated[
    str | None, strawberry.argument(description="A cursor to go on from. Default: from now on.")
]


async def _alerts(
    turn: strawberry.Parent[Turn],
    info: Info,
    kinds: Kinds = None,
    ref: Ref = None,
    upstream: Upstream = True,
    after: Resume = None,
) -> Any:
    if turn.feed is None:
        snapshot = info.context.snapshot
        urn = None if ref is None else (await require_subject(snapshot, ref)).urn
        await turn.follow(
            snapshot, AlertFeed(Interest(kinds=model_kinds(kinds), urn=urn, upstream=upstream)), after
        )
    return turn.event


async def _changes(
    turn: strawberry.Parent[Turn],
    info: Info,
    entity_kinds: Annotated[
        list[EntityKind] | None,
        strawberry.argument(description="Keep only these kinds of thing. Default: all."),
    ] = None,
    after: Resume = None,
) -> Any:
    if turn.feed is None:
        feed = ChangeFeed(None if entity_kinds is None else [kind.name for kind in entity_kinds])
        await turn.follow(info.context.snapshot, feed, after)
    return turn.event


async def _low_coverage(
    turn: strawberry.Parent[Turn],
    info: Info,
    below: Annotated[float, strawberry.argument(description="A share of columns, such as 0.95.")],
    ref: Annotated[
        str | None, strawberry.argument(description="The dataset to measure. Default: the whole catalog.")
    ] = None,
    upstream: Annotated[bool, strawberry.argument(description="With `ref`, count all that feeds it.")] = True,
) -> Any:
    if turn.feed is None:
        if not 0 < below <= 1:
            raise CatalogError("below: must be a share over 0 and up to 1, such as 0.95.")
        subject = None if ref is None else await require_subject(info.context.snapshot, ref)
        if subject and not isinstance(subject, DatasetRecord):
            raise CatalogError(f"ref: {subject.urn} is not a dataset.")
        feed = CoverageFeed(below, subject.urn if subject else None, upstream)
        await turn.follow(info.context.snapshot, feed, None)
    return turn.event


@strawberry.type(description="Over WebSocket or server-sent events. Each event reads a snapshot of its own.")
class Subscription:
    alerts: Alert = resolved(_alerts, "Each alert as it is raised, less those meant for one webhook alone.")
    low_coverage: LineageCoverage = resolved(
        _low_coverage, "Coverage, each time that `columnShare` falls below a threshold, or at once if it is."
    )
    changes: ConnectionEdge[Change] = resolved(_changes, "Each change, in the order that it was committed.")
