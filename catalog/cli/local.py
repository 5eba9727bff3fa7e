"""The database and the app, when they are this process's to run."""

import getpass
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import IO

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from starlette.applications import Starlette
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from catalog.alerts.webhooks.targets import Targets
from catalog.api.access.gate import acting_as
from catalog.api.access.policy import Policy
from catalog.api.app import create_app
from catalog.cli.connection import JSON, Connection
from catalog.cli.policy import read_keying
from catalog.cli.settings import Setting
from catalog.ingest.rules import NameRules
from catalog.model.access import Authentication, Caller, Role
from catalog.model.collecting import collect_seldom
from catalog.model.errors import CatalogError
from catalog.store.embedded import EmbeddedError, EmbeddedServer, default_home, embedded_postgres

_DATABASE = "catalog"
_URL = "http://localhost"


@contextmanager
def embedded() -> Iterator[EmbeddedServer]:
    try:
        with embedded_postgres(Setting.CATALOG_HOME.path() or default_home()) as server:
            yield server
    except EmbeddedError as error:
        raise CatalogError(str(error)) from error


@contextmanager
def database_url() -> Iterator[str]:
    if url := Setting.CATALOG_DATABASE_URL.get():
        yield url
    else:
        with embedded() as server:
            yield server.url(_DATABASE)


def configured_app(
    url: str,
    policy: Policy | None = None,
    *,
    delivers: bool = False,
    replica_url: str | None = None,
    is_migrated: bool = False,
) -> Starlette:
    policy = policy or Policy(keying=read_keying())
    rules = NameRules.load(Setting.CATALOG_NAME_RULES.path())
    targets = Targets.allowing(Setting.CATALOG_ALERT_ALLOWED_TARGETS.words())
    masking_functions = Setting.CATALOG_MASKING_FUNCTIONS.words()
    return create_app(url, rules, policy, masking_functions, targets, delivers, replica_url, is_migrated)


def _os_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container may run under an id that has no account.
        return f"uid {os.getuid()}"


class _InProcess(Connection):
    def __init__(self, portal: BlockingPortal, app: ASGIApp, http: httpx2.AsyncClient) -> None:
        super().__init__(_URL)
        self._portal, self._app, self._app_http = portal, app, http

    def _send(self, path: str, body: bytes, timeout: httpx2.Timeout) -> httpx2.Response:
        return self._portal.call(partial(self._app_http.post, path, content=body, headers=JSON))

    def _download(self, path: str, body: bytes, into: IO[bytes]) -> httpx2.Response:
        async def post() -> httpx2.Response:
            async with _client_of(_diverted(self._app, into)) as http:
                return await http.post(path, content=body, headers=JSON)

        return self._portal.call(post)


def _client_of(app: ASGIApp) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url=_URL, trust_env=False)


def _diverted(app: ASGIApp, into: IO[bytes]) -> ASGIApp:
    """The body of a success goes to the file. The transport would hold all of it in memory."""

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        status = 0

        async def divert(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            if status == httpx2.codes.OK and "body" in message:
                into.write(message.pop("body"))
            await send(message)

        await app(scope, receive, divert)

    return call


@contextmanager
def in_process(
    app: Starlette | None, role: Role = Role.ADMIN, actor: str | None = None
) -> Iterator[Connection]:
    """Run the app on a thread of its own."""
    with ExitStack() as stack:
        app = app or configured_app(stack.enter_context(database_url()))
        collect_seldom()
        portal = stack.enter_context(start_blocking_portal())
        lifespan = portal.wrap_async_context_manager(app.router.lifespan_context(app))
        lifespan.__enter__()
        # The command's own errors are not the app's: its task groups would wrap them.
        stack.callback(lifespan.__exit__, None, None, None)
        as_operator = acting_as(Caller(actor or _os_user(), role, Authentication.PROCESS), app)
        http = _client_of(as_operator)
        stack.callback(portal.call, http.aclose)
        yield stack.enter_context(_InProcess(portal, as_operator, http))
