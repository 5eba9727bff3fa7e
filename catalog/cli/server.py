"""Prepares the database, then runs the app under uvicorn."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

import click
import uvicorn
from starlette.applications import Starlette

from catalog.api.access.callers import FIRST_TOKEN_COMMAND
from catalog.api.access.policy import Policy
from catalog.api.fairness.protocol import BoundedHeaders
from catalog.api.live.sockets import MAX_MESSAGE_BYTES
from catalog.api.monitoring import logs
from catalog.cli.connection import connect
from catalog.cli.local import configured_app, database_url, embedded, in_process
from catalog.cli.policy import read_policy
from catalog.cli.settings import Setting
from catalog.cli.shutdown import Closing, CutShort, shutdown_seconds
from catalog.cli.terminal import say, tell
from catalog.cli.workers import run_workers
from catalog.model.collecting import collect_seldom
from catalog.model.errors import CatalogError
from catalog.model.times import now

_DEMO_PREFIX = "demo_"
# One of its teams, whom its ingests and its planned change name.
_DEMO_ACTOR = "analytics"


def worker_app() -> Starlette:
    """Workers are new processes, which learn their database from the environment."""
    return _worker(read_policy())


def demo_worker_app() -> Starlette:
    return _worker(read_policy(demo=True))


def _worker(policy: Policy) -> Starlette:
    url, replica_url = os.environ[Setting.CATALOG_DATABASE_URL.name], Setting.CATALOG_READ_DATABASE_URL.get()
    app = configured_app(url, policy, delivers=True, replica_url=replica_url, is_migrated=True)
    app.add_middleware(CutShort)
    app.add_middleware(Closing)
    logging.captureWarnings(True)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=_stop_after, args=(parent,), daemon=True).start()
    collect_seldom()
    return app


def _stop_after(parent: BaseProcess) -> None:
    """A worker whose parent was killed would hold the port, with no database behind it."""
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def require_authentication(host: str, *, demo: bool) -> None:
    if demo:
        raise click.UsageError("The demo is open to whoever reaches it, so it serves loopback only.")
    if read_policy().oidc:
        return
    with database_url() as url, connect(configured_app(url)) as connection:
        if connection.query("{ tokens { totalCount } }")["tokens"]["totalCount"]:
            return
    # With that setting, the command would make its token on another server.
    unset = f"env -u {Setting.CATALOG_URL.name} " if Setting.CATALOG_URL.get() else ""
    raise click.UsageError(
        f"There are no access tokens, so anyone who reached {host} could read and change everything. "
        f"Make one first:\n\n  {unset}{FIRST_TOKEN_COMMAND}"
    )


@contextmanager
def _demo_database() -> Iterator[str]:
    """The demo's runs end today, so each day has a database of its own."""
    from catalog.cli.demo_load import load_demo

    today = now().date()
    name = f"{_DEMO_PREFIX}{today:%Y%m%d}"
    os.environ.pop(Setting.CATALOG_NAME_RULES.name, None)
    os.environ.pop(Setting.CATALOG_READ_DATABASE_URL.name, None)
    tell("Loading the demo company")
    with embedded() as server:
        server.drop_unused(_DEMO_PREFIX, keep=name)
        url = server.url(name)
        with in_process(configured_app(url, read_policy(demo=True)), actor=_DEMO_ACTOR) as connection:
            load_demo(connection, today)
        yield url


@contextmanager
def _own_database() -> Iterator[str]:
    with database_url() as url:
        # Starting the app once here migrates, and reports a bad setting before any worker meets it.
        with connect(configured_app(url, read_policy(), replica_url=Setting.CATALOG_READ_DATABASE_URL.get())):
            pass
        yield url


def run(listener: socket.socket, *, workers: int, demo: bool) -> None:
    log_config = logs.log_config(
        Setting.CATALOG_LOG_FORMAT.choice(logs.FORMATS, "text"),
        Setting.CATALOG_LOG_LEVEL.choice(logs.LEVELS, "warning"),
    )
    patience = shutdown_seconds()
    with _demo_database() if demo else _own_database() as url:
        os.environ[Setting.CATALOG_DATABASE_URL.name] = url
        config = uvicorn.Config(
            f"{__name__}:{(demo_worker_app if demo else worker_app).__name__}",
            factory=True,
            http=BoundedHeaders,
            workers=workers,
            lifespan="on",
            log_config=log_config,
            log_level="warning",
            access_log=False,
            server_header=False,
            ws_max_size=MAX_MESSAGE_BYTES,
            timeout_graceful_shutdown=patience,
        )
        host, port = listener.getsockname()[:2]
        address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        what = "the demo" if demo else "the catalog"
        say(f"Serving {what} at {address} (GraphQL at {address}/graphql). Ctrl-C stops it.")
        if workers > 1:
            run_workers(config, listener)
            return
        server = uvicorn.Server(config)
        server.run([listener])
        if not server.started:
            raise CatalogError("The server could not start.")
