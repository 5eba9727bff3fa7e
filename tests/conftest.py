import asyncio
import socket
import threading
import uuid
from contextlib import contextmanager

import pytest
import uvicorn
from starlette.testclient import TestClient

from catalog.api.app import create_app
from catalog.api.fairness.protocol import BoundedHeaders
from catalog.demo import demo_items
from catalog.model.collecting import collect_seldom
from catalog.model.times import now
from catalog.store.migrate import migrate
from tests.postgres import run_sql, wait_until


def pytest_collection_finish():
    collect_seldom()


@pytest.fixture(scope="session")
def migrated_template(postgres):
    asyncio.run(migrate(postgres.url("migrated")))
    return "migrated"


@pytest.fixture
def new_database(postgres, migrated_template):
    """Makes fresh, migrated databases and returns their URLs."""
    names = []

    def create():
        names.append(f"test_{uuid.uuid4().hex}")
        run_sql(
            postgres.url("postgres"),
            f"CREATE DATABASE {names[-1]} TEMPLATE {migrated_template} STRATEGY FILE_COPY",
        )
        return postgres.url(names[-1])

    yield create
    for name in names:
        run_sql(postgres.url("postgres"), f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database_url(new_database):
    return new_database()


class Catalog:
    """The real app on a real database, driven synchronously."""

    def __init__(self, database_url, rules=None, policy=None):
        self.app = create_app(database_url, rules, policy)
        self.http = TestClient(self.app, base_url="http://localhost")

    def __enter__(self):
        self.http.__enter__()
        return self

    def __exit__(self, *error):
        self.http.__exit__(*error)

    def call(self, function, *args):
        return self.http.portal.call(function, *args)

    def submit(self, *items):
        pipeline = self.app.state.pipeline
        receipt = self.call(pipeline.load, items)
        receipt.absorb(self.call(pipeline.settle, receipt.sql_scopes))
        return receipt

    def rebuild(self):
        return self.call(self.app.state.pipeline.rebuild)

    def query(self, text, /, **variables):
        reply = self.http.post("/graphql", json={"query": text, "variables": variables}).json()
        assert "errors" not in reply, reply["errors"]
        return reply["data"]

    def sql(self, text, *args):
        async def fetch():
            async with self.app.state.database.write() as connection:
                return await connection.fetch(text, *args)

        return self.call(fetch)


@pytest.fixture
def catalog(database_url):
    with Catalog(database_url) as running:
        yield running


@pytest.fixture(scope="session")
def demo_database(postgres):
    """The URL of one database with the demo in it, for tests that only read."""
    url = postgres.url("demo_to_read")
    asyncio.run(migrate(url))
    with Catalog(url) as running:
        running.submit(*demo_items(now().date()))
    return url


@contextmanager
def serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, http=BoundedHeaders, log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            wait_until(lambda: server.started or not thread.is_alive())
            assert server.started
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def server_url(database_url):
    with serving(create_app(database_url)) as url:
        yield url
