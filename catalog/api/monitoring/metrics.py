"""What a server process counts. No label takes its value from a caller, so the series are bounded."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.datastructures import State

from catalog.model.webhooks import DeliveryState

# Where this is set as prometheus-client is imported, it keeps its values in files there.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
SAMPLE_SECONDS = 1
_BUCKETS = (0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
_ATTEMPTS = {
    DeliveryState.DELIVERED: "delivered",
    DeliveryState.PENDING: "will_retry",
    DeliveryState.FAILED: "gave_up",
}


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self.open_requests = 0
        requests = self._counter("http_requests", "Requests answered.", "method", "route", "status")
        seconds = Histogram(
            "catalog_http_request_duration_seconds",
            "From a request's arrival to the start of its answer.",
            ["route"],
            registry=self._registry,
            buckets=_BUCKETS,
        )
        # Finding a series takes longer than adding to it.
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self._errors = self._counter("graphql_errors", "GraphQL answers with an error of this code.", "code")
        self._events = self._counter("events", "Events that were posted, or passed on from Kafka.", "outcome")
        self._attempts = self._counter("webhook_attempts", "Attempts to post to a webhook.", "outcome")
        self._workers = self._gauge("workers", "Server processes.")
        self._open = self._gauge("http_requests_open", "Requests being answered, streams included.")
        self._subscriptions = self._gauge("subscriptions", "Running GraphQL subscriptions.")
        self._in_use = self._gauge("pool_connections_in_use", "Connections that queries hold.")
        self._limit = self._gauge("pool_connections_limit", "The most connections that queries may hold.")
        # A series that first appears at 1 shows no increase.
        self.count_events(accepted=0, refused=0)
        self._errors.labels("INTERNAL")
        for outcome in _ATTEMPTS.values():
            self._attempts.labels(outcome)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"catalog_{name}", meaning, labels, registry=self._registry)

    def _gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(f"catalog_{name}", meaning, registry=self._registry, multiprocess_mode="livesum")

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests(method, route, status).inc()
        self._seconds(route).observe(seconds)

    def count_graphql_errors(self, codes: Iterable[str]) -> None:
        for code in set(codes):
            self._errors.labels(code).inc()

    def count_events(self, *, accepted: int, refused: int) -> None:
        self._events.labels("accepted").inc(accepted)
        self._events.labels("refused").inc(refused)

    def count_attempt(self, state: DeliveryState) -> None:
        self._attempts.labels(_ATTEMPTS[state]).inc()

    def sample(self, state: State) -> None:
        in_use, limit = state.database.pool_use()
        self._workers.set(1)
        self._open.set(self.open_requests)
        self._subscriptions.set(state.poller.subscriptions)
        self._in_use.set(in_use)
        self._limit.set(limit)

    @asynccontextmanager
    async def watching(self, state: State) -> AsyncIterator[None]:
        """A scrape reaches one worker, so each keeps its gauges fresh for the others to report."""

        async def keep_sampling() -> None:
            while True:
                self.sample(state)
                await asyncio.sleep(SAMPLE_SECONDS)

        state.pipeline.courier.on_attempt = self.count_attempt
        task = asyncio.create_task(keep_sampling())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    def of_all_workers(self) -> list[Metric]:
        if SHARED_FOLDER in os.environ:
            return list(MultiProcessCollector(None).collect())  # type: ignore[no-untyped-call]
        families = list(self._registry.collect())
        for family in families:
            # Several workers have no such series, and the output should not depend on their number.
            family.samples = [each for each in family.samples if not each.name.endswith("_created")]
        return families
