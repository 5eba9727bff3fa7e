"""Relay connections. A page or a count is read only if the query selects it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Generic, TypeAlias, TypeVar

import strawberry
from strawberry.relay import PageInfo

from catalog.api.graphql.fields import Parents, batched, loaded, plain
from catalog.model.errors import CatalogError, LimitExceeded
from catalog.store.reads.pages import Page, Pager
from catalog.store.reads.snapshot import Snapshot

DEFAULT_PAGE_SIZE = 100
MAX_PAGE_SIZE = 1_000

T = TypeVar("T")

First: TypeAlias = Annotated[
    int | None, strawberry.argument(description=f"The size of the page, at most {MAX_PAGE_SIZE:,}.")
]
After: TypeAlias = Annotated[
    str | None, strawberry.argument(description="The `endCursor` of the previous page.")
]


@dataclass(slots=True)
class PageRequest:
    """The value of a connection field. Siblings differ only in `parent`, which is None at the top level."""

    pager: Pager[Any]
    parent: Any
    first: int
    after: tuple[Any, ...] | None
    page: Page[Any] | None = None


def page_size(first: int | None) -> int:
    if first is not None and first < 0:
        raise CatalogError("first: cannot be negative.")
    if first is not None and first > MAX_PAGE_SIZE:
        raise LimitExceeded(f"first: at most {MAX_PAGE_SIZE:,}. Follow endCursor for more.")
    return DEFAULT_PAGE_SIZE if first is None else first


def page_requests(
    pager: Pager[Any], parents: Sequence[Any], first: int | None, after: str | None
) -> list[PageRequest]:
    size, position = page_size(first), None if after is None else pager.read_cursor(after)
    return [PageRequest(pager, parent, size, position) for parent in parents]


def top_level(pager: Pager[Any], first: int | None, after: str | None) -> PageRequest:
    return page_requests(pager, [None], first, after)[0]


def paged(listing: Callable[[datetime], Pager[Any]], description: str) -> Any:
    """A connection field whose only arguments are for paging."""

    def resolve(parents: Parents, first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
        return page_requests(listing(parents[0].at), parents, first, after)

    return batched(resolve, description)


async def pages(snapshot: Snapshot, requests: Sequence[PageRequest]) -> list[Page[Any]]:
    one = requests[0]
    if one.page is None:
        found = await one.pager.pages(snapshot, [each.parent for each in requests], one.first, one.after)
        for request, page in zip(requests, found, strict=True):
            request.page = page
    return [request.page for request in requests if request.page]


async def _counts(snapshot: Snapshot, requests: Sequence[PageRequest]) -> list[int]:
    return await requests[0].pager.counts(snapshot, [request.parent for request in requests])


@strawberry.type(description="One item of a page.")
class ConnectionEdge(Generic[T]):
    node: T = plain("The item.")
    cursor: str = plain("Pass this as `after` to go on from this item.")


@strawberry.type(description="One page of a list.")
class Connection(Generic[T]):
    nodes: list[T] = loaded(pages, "The items on this page.", part="nodes")
    edges: list[ConnectionEdge[T]] = loaded(pages, "The items on this page, with cursors.", part="entries")
    page_info: PageInfo = loaded(pages, "Whether more follow, and where to go on from.")
    total_count: int = loaded(_counts, "The number of items on all pages.")
