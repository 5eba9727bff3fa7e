"""Measurements over time, and the anomalies among them."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, First, page_requests
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import Parents, batched, plain
from catalog.model.times import BEGINNING
from catalog.store.reads import observations
from catalog.store.reads.charts import charts_of
from catalog.store.reads.symptoms import clock
from catalog.store.trust import WINDOW


@strawberry.type(description="One value of a series.")
class SeriesPoint:
    at: datetime = plain("When it was reported.")
    value: float = plain("The number.")
    anomalous: bool = plain("Whether it lies far from what the earlier points predict.")
    expected: float | None = plain("What they predict. Null unless it is anomalous.")


@strawberry.type(description="One measurement of a dataset or column over time.")
class Series:
    name: str = plain("What is measured, such as `row_count`, `rows_written` or `null_ratio`.")
    column: str | None = plain("The column's name. Null where it is about the whole dataset.")
    points: list[SeriesPoint] = plain("Oldest first.")


def series() -> Any:
    async def resolve(
        datasets: Parents,
        info: Info,
        name: Annotated[str | None, strawberry.argument(description="Only this measurement.")] = None,
        column: Annotated[
            str | None, strawberry.argument(description="Only those of this column, ignoring case.")
        ] = None,
        since: Annotated[
            datetime | None, strawberry.argument(description="Where to start. Default: 30 days before.")
        ] = None,
    ) -> Any:
        start = since or clock(datasets[0].at) - WINDOW
        return await charts_of(info.context.snapshot, datasets, start, name, column)

    return batched(
        resolve, "Its measurements as series, by column and name. Each is whole, or the query fails."
    )


def anomalies() -> Any:
    def resolve(
        datasets: Parents,
        since: Annotated[
            datetime | None, strawberry.argument(description="Only those from this time on.")
        ] = None,
        first: First = DEFAULT_PAGE_SIZE,
        after: After = None,
    ) -> Any:
        return page_requests(
            observations.anomalies(datasets[0].at, since or BEGINNING), datasets, first, after
        )

    return batched(resolve, "The measurements that lay far from their baseline, newest first.")
