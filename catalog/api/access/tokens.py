"""Checks API tokens from memory, and still sees a revocation at once.

A process trusts what it read for LEASE_SECONDS. Whoever changes the tokens waits that long before
reporting success, so by then no process can answer from an older view.
"""

import asyncio
from time import monotonic

from catalog.model.access import Authentication, Caller, Unauthenticated, token_hash
from catalog.store.database import Database
from catalog.store.reads import tokens

LEASE_SECONDS = 0.25


async def outlast_leases() -> None:
    # The margin covers clocks that run at different rates, and timers that fire early.
    await asyncio.sleep(LEASE_SECONDS * 1.1)


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._tally = tokens.Tally()
        self._by_hash: dict[str, tokens.TokenRecord] = {}
        self._ever_made = False
        self._lease_ends = float("-inf")
        self._reading: asyncio.Task[None] | None = None

    async def ever_made(self) -> bool:
        if not self._ever_made:
            await self._renew()
        return self._ever_made

    async def caller(self, secret: str) -> Caller:
        await self._renew()
        token = self._by_hash.get(token_hash(secret))
        if token is None:
            raise Unauthenticated("The token is unknown, or was revoked.")
        if not token.active:
            raise Unauthenticated("The token has expired.")
        return Caller(token.name, token.role, Authentication.TOKEN)

    async def _renew(self) -> None:
        """Requests that arrive together share one read, and its failure."""
        arrived = monotonic()
        while self._lease_ends < arrived:
            if self._reading is None or self._reading.done():
                self._reading = asyncio.create_task(self._read())
            await asyncio.shield(self._reading)

    async def _read(self) -> None:
        began = monotonic()
        async with self._database.read() as connection:
            tally = await tokens.tally(connection)
            if tally != self._tally:
                self._by_hash, self._tally = await tokens.unrevoked_by_hash(connection), tally
        self._ever_made |= tally.ever_made > 0
        self._lease_ends = began + LEASE_SECONDS
