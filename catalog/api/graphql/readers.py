"""Who read a dataset or a column."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, First, page_requests
from catalog.api.graphql.fields import Parents, batched, derived, plain
from catalog.api.graphql.scalars import BigInt
from catalog.store.reads.pages import Pager


@strawberry.type(description="A user whose statements, as query logs show, read a dataset or a column.")
class Reader:
    user: str | None = plain("As the log spells it. Null for the statements that name no user.")
    count: BigInt = plain("How many times a statement of theirs read it.")
    first_read_at: datetime = derived("first_read", "When the first of those ran.")
    last_read_at: datetime = derived("last_read", "When the last of those ran.")


def readers(listing: Callable[[datetime, datetime | None], Pager[Any]]) -> Any:
    def resolve(
        parents: Parents,
        since: Annotated[
            datetime | None, strawberry.argument(description="Count only the reads from this time on.")
        ] = None,
        first: First = DEFAULT_PAGE_SIZE,
        after: After = None,
    ) -> Any:
        return page_requests(listing(parents[0].at, since), parents, first, after)

    return batched(resolve, "Who read it, as query logs show, most recent first.")
