"""What each caller is using in this process, and whether they may send another request."""

import asyncio
from math import ceil
from time import monotonic

from catalog.model.access import Authentication, Caller
from catalog.model.errors import CatalogError

# A caller who has been quiet may send this many seconds' worth at once.
BURST_SECONDS = 5
MAX_WAITING = 200
# Over all of a caller's unanswered requests. Writes wait with their bodies in memory.
MAX_BODY_BYTES = 1024**3
# A body of up to this size is let in regardless.
SMALL_BODY_BYTES = 1024**2
_ACCOUNTS_BEFORE_SWEEP = 1000


class RateLimited(CatalogError):
    code = "RATE_LIMITED"

    def __init__(self, cause: str, seconds: float) -> None:
        self.retry_after = max(1, ceil(seconds))
        super().__init__(f"{cause} Try again in {self.retry_after} s.")


class Account:
    def __init__(self) -> None:
        # When the requests so far will have been paid for, at the allowed rate.
        self.paid_at = float("-inf")
        self.in_progress = 0
        # Of those, the ones that wait for a turn or a connection.
        self.waiting = 0
        self.body_bytes = 0
        self.starting = asyncio.Lock()


class Accounts:
    def __init__(self, rate: int) -> None:
        """`rate` is in requests a second. 0 sets no limit."""
        self._rate = rate
        self._accounts: dict[tuple[Authentication, str], Account] = {}
        self._sweep_at = _ACCOUNTS_BEFORE_SWEEP

    def charge(self, caller: Caller) -> Account:
        """A request that is refused costs nothing, so a client that waits as told gets in."""
        now, key = monotonic(), (caller.authentication, caller.name)
        account = self._accounts.get(key) or self._open(key, now)
        if caller.authentication is Authentication.PROCESS:
            return account
        if account.waiting >= MAX_WAITING:
            raise RateLimited(f"{caller.name} already has {MAX_WAITING} requests waiting.", 1)
        if self._rate:
            paid_at = max(account.paid_at, now) + 1 / self._rate
            if (early := paid_at - now - BURST_SECONDS) > 0:
                raise RateLimited(
                    f"{caller.name} is past the limit of {self._rate:,} requests a second.", early
                )
            account.paid_at = paid_at
        return account

    def _open(self, key: tuple[Authentication, str], now: float) -> Account:
        if len(self._accounts) >= self._sweep_at:
            self._accounts = {k: a for k, a in self._accounts.items() if a.in_progress or a.paid_at > now}
            self._sweep_at = max(_ACCOUNTS_BEFORE_SWEEP, 2 * len(self._accounts))
        account = self._accounts[key] = Account()
        return account
