"""Every request that has a caller passes here, after the gate and before its body is read."""

import asyncio
from collections.abc import Collection

from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from catalog.api.access.gate import CALLER
from catalog.api.fairness.accounts import RateLimited
from catalog.api.fairness.visits import Visit
from catalog.api.replies import CLIENT_LEFT, throttled_reply


class Throttle:
    def __init__(self, app: ASGIApp, writing_paths: Collection[str]) -> None:
        self.app = app
        self._writing_paths = writing_paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or CALLER not in scope:
            await self.app(scope, receive, send)
            return
        state = scope["app"].state
        try:
            account = state.accounts.charge(scope[CALLER])
        except RateLimited as error:
            await throttled_reply(str(error), error)(scope, receive, send)
            return
        writes = scope["path"].removeprefix(scope.get("root_path", "")) in self._writing_paths
        visit = Visit(account, state.shares, None if writes else receive)
        try:
            with visit:
                await self.app(scope, receive, send)
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if not (visit.was_abandoned and task) or task.uncancel():
                raise
            await Response(status_code=CLIENT_LEFT)(scope, receive, send)
