"""A pytest plugin that gives tests a real Postgres."""

import asyncio
import os
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import asyncpg
import pytest

from catalog.store.embedded import embedded_postgres

PROC = Path("/proc")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: downloads or takes long; runs only under `make test-slow`")


def pytest_collection_modifyitems(config, items):
    if "slow" not in config.option.markexpr:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def run_sql(url, *statements):
    """Run statements on a new connection, and return the last one's rows as tuples."""

    async def run():
        connection = await asyncpg.connect(url)
        try:
            return [[tuple(row) for row in await connection.fetch(sql)] for sql in statements][-1]
        finally:
            await connection.close()

    with ThreadPoolExecutor(1) as thread:  # the test may have an event loop of its own
        return thread.submit(lambda: asyncio.run(run())).result()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "still waiting after a minute"
        time.sleep(0.01)
    return result


def postmaster_pid(home):
    return int((home / "postgres/data/postmaster.pid").read_text().split()[0])


def is_running(pid):
    try:
        os.kill(pid, 0)
        # A container's first process may never collect the dead.
        return not PROC.exists() or (PROC / f"{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (ProcessLookupError, FileNotFoundError):
        return False


@pytest.fixture(scope="session")
def postgres():
    with tempfile.TemporaryDirectory(prefix="catalog-test-") as home, embedded_postgres(Path(home)) as server:
        # Nothing here has to survive a power cut, and every DROP DATABASE would wait for the disk.
        run_sql(server.url("postgres"), "ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()")
        yield server


@pytest.fixture
def empty_database_url(postgres):
    name = f"test_{uuid.uuid4().hex}"
    yield postgres.url(name)
    run_sql(postgres.url("postgres"), f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")
