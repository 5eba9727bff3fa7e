"""Slows down an address that keeps failing to sign in. A valid token from there is never held up."""

import asyncio

from starlette.types import Scope

from catalog.api.fairness.accounts import Accounts, RateLimited
from catalog.model.access import Authentication, Caller, Role

FAILURES_A_SECOND = 20
HOLD_SECONDS = 1


class SignIns:
    def __init__(self, *, is_limited: bool) -> None:
        self._addresses = Accounts(FAILURES_A_SECOND if is_limited else 0)

    async def note_failure(self, scope: Scope) -> RateLimited | None:
        """Past the limit this waits, since a quick refusal would only speed up a client that loops."""
        address = (scope.get("client") or ("",))[0]
        try:
            self._addresses.charge(Caller(address, Role.READER, Authentication.NONE))
        except RateLimited as error:
            await asyncio.sleep(HOLD_SECONDS)
            cause = f"This address has failed to sign in more than {FAILURES_A_SECOND} times a second."
            return RateLimited(cause, error.retry_after)
        return None
