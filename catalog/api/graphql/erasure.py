"""The plan for erasing a column's values."""

from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.connections import Connection
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import described_value
from catalog.api.graphql.fields import AsOf, loaded, plain
from catalog.api.graphql.personal_places import PossiblePlace, listed
from catalog.insight import erasure
from catalog.model.times import PRESENT
from catalog.store.reads.refs import find_column


@strawberry.enum(description="How a column is related to the one that is to be erased.")
class ErasureRole(Enum):
    REQUESTED = described_value("REQUESTED", "It is that column.")
    UPSTREAM_COPY = described_value(
        "UPSTREAM_COPY", "It is upstream and has the same value, perhaps in another form."
    )
    DERIVED = described_value("DERIVED", "It is made from that column or from an upstream copy.")
    INGREDIENT = described_value(
        "INGREDIENT", "It is upstream, and the value is computed from it and from more."
    )
    RELATED = described_value("RELATED", "It is made from an ingredient, so it may have a part of the value.")


@strawberry.enum(description="Whether a dataset has rows to delete.")
class ErasureStorage(Enum):
    HOLDS_DATA = described_value("HOLDS_DATA", "It stores data, or its kind is not known.")
    SHOWS_DATA = described_value("SHOWS_DATA", "A view, dashboard or the like. It may still have a cache.")
    DROPPED = described_value("DROPPED", "It is gone, though its files or backups may not be.")


@strawberry.type(description="A column that has the values to erase, or values made from them.")
class ErasureColumn:
    column: lazy.Column = plain("The column.")
    role: ErasureRole = plain("Why it is in the plan.")
    via: lazy.Column | None = plain("The column through which it was found. Null for the requested one.")
    masked: bool = plain("True if the values are masked on every way here.")
    edge_ended: bool = plain("True if the edge between it and `via` has ended.")


@strawberry.type(description="One dataset to delete from, or to check.")
class ErasureStep:
    stage: int = plain("From 1. All that could refill it has a lower stage, or is in its cycle.")
    in_cycle: bool = plain("True if it and others of its stage feed one another: erase those together.")
    dataset: lazy.Dataset = plain("The dataset, which has the `owners` to ask.")
    columns: list[ErasureColumn] = plain("Its columns that are known to be concerned, by name.")
    possible: bool = plain("True if it is not certain that the values are here.")
    suspicion: PossiblePlace | None = plain("Why they may be in columns that are not listed.")
    storage: ErasureStorage = plain("Whether it has rows to delete.")
    masked: bool = plain("True if it is known to have only masked values.")
    jobs: list[lazy.Job] = loaded(erasure.writers, "The jobs that write it.")


@strawberry.type(description="Every place that a column's values came from or ever went to.")
class ErasurePlan:
    column: lazy.Column = plain("The column that was asked about.")
    steps: Connection[ErasureStep] = listed(erasure.in_order, "By stage, sources first, and then by name.")
    unknown_origins: list[lazy.Dataset] = loaded(
        erasure.plans, "Where the trail upstream ends short of a source of record.", part="unknown_origins"
    )
    complete: bool = loaded(
        erasure.plans,
        "True if there are no `unknownOrigins`, and no step has a `suspicion`.",
        part="complete",
    )


async def erasure_plan(
    info: Info,
    ref: Annotated[str, strawberry.argument(description="A column's ref, as for `column`.")],
    as_of: AsOf = None,
) -> Any:
    start = await find_column(info.context.snapshot, ref, as_of or PRESENT)
    return start and erasure.Erasure(start)
