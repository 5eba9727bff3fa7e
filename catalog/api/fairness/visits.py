"""One request's use of the server: when it may start, when it may read, and whether it is still awaited."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

from starlette.types import Receive

from catalog.api.fairness.accounts import MAX_BODY_BYTES, SMALL_BODY_BYTES, Account, RateLimited
from catalog.api.fairness.shares import Shares
from catalog.model.errors import LimitExceeded
from catalog.store.database import READ_TIMEOUT_SECONDS
from catalog.store.reads.snapshot import TURN

# Most reads are over sooner, and so never pay for a task that watches their client.
_UNWATCHED_SECONDS = 0.1

_CURRENT: ContextVar["Visit | None"] = ContextVar("visit", default=None)


class Visit:
    def __init__(self, account: Account, shares: Shares, receive: Receive | None = None) -> None:
        """With `receive`, the task is cancelled if its client leaves while it reads or waits to."""
        self.was_abandoned = False
        self._account, self._shares, self._receive = account, shares, receive
        self._task = asyncio.current_task()
        self._body_bytes = 0

    def __enter__(self) -> None:
        self._account.in_progress += 1
        self._outer = _CURRENT.set(self), TURN.set(self._turn_to_read)

    def __exit__(self, *_: object) -> None:
        self._account.in_progress -= 1
        self._account.body_bytes -= self._body_bytes
        _CURRENT.reset(self._outer[0])
        TURN.reset(self._outer[1])

    @asynccontextmanager
    async def _turn_to_read(self) -> AsyncIterator[None]:
        with self._watching():
            if not self._shares.take_now(self._account):
                await self._wait_for_share()
            try:
                yield
            finally:
                self._shares.give_back(self._account)

    async def _wait_for_share(self) -> None:
        self._account.waiting += 1
        try:
            async with asyncio.timeout(READ_TIMEOUT_SECONDS):
                await self._shares.wait(self._account)
        except TimeoutError:
            raise LimitExceeded(
                f"The query waited {READ_TIMEOUT_SECONDS} seconds behind others. Send fewer at once."
            ) from None
        finally:
            self._account.waiting -= 1

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """Every route has taken its body before it reads, so the watcher takes nothing from it."""
        watcher: asyncio.Handle | asyncio.Task[None]

        def start() -> None:
            nonlocal watcher
            watcher = asyncio.create_task(self._cancel_when_left())

        watcher = asyncio.get_running_loop().call_later(_UNWATCHED_SECONDS, start)
        try:
            yield
        finally:
            watcher.cancel()

    async def _cancel_when_left(self) -> None:
        while self._receive:
            if (await self._receive())["type"] == "http.disconnect":
                if self._receive is not None and self._task:
                    self.was_abandoned = True
                    # The driver passes this on to Postgres.
                    self._task.cancel()
                return

    @asynccontextmanager
    async def _turn_to_start(self) -> AsyncIterator[None]:
        account = self._account
        account.waiting += 1
        try:
            async with account.starting:
                await asyncio.sleep(0)
                yield
        finally:
            account.waiting -= 1


@asynccontextmanager
async def turn_to_start() -> AsyncIterator[None]:
    """A caller's queries start one at a time, and other callers' work runs between them."""
    if visit := _CURRENT.get():
        async with visit._turn_to_start():
            yield
    else:
        yield


def hold_body(size: int) -> None:
    """Counts more of the request's body against its caller, until it is answered."""
    if visit := _CURRENT.get():
        visit._body_bytes += size
        visit._account.body_bytes += size
        if visit._account.body_bytes > MAX_BODY_BYTES and visit._body_bytes > SMALL_BODY_BYTES:
            raise RateLimited(f"This caller's unanswered requests hold over {MAX_BODY_BYTES >> 20:,} MiB.", 5)


def finish_even_if_left() -> None:
    """For a write, which its sender may count on without waiting for the answer."""
    if visit := _CURRENT.get():
        visit._receive = None


def leave_visit() -> None:
    """For the rest of a subscription. Those have a bound of their own, which no one caller may hold up."""
    _CURRENT.set(None)
    TURN.set(None)
