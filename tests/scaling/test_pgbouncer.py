"""A real PgBouncer in transaction mode."""

import asyncio
import json
import uuid

import httpx2
import pytest

from catalog.api.app import create_app
from catalog.cli.connection import connect
from catalog.cli.demo_load import load_demo
from catalog.client import LineageClient
from catalog.model.times import now
from catalog.store.database import WRITER_LOCK, Database, DatabaseUnavailable
from catalog.store.migrate import migrate
from tests.cli.running import Command
from tests.conftest import Catalog, serving
from tests.fold.inputs import derived_rows
from tests.openlineage_events import run_event
from tests.postgres import run_sql, wait_until
from tests.scaling.servers import PGBOUNCER, running_pgbouncer, running_postgres, server_processes
from tests.scaling.test_processes import assert_one_graph

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not PGBOUNCER, reason="needs pgbouncer")]


@pytest.fixture(scope="module")
def server():
    with running_postgres() as server:
        yield server


@pytest.fixture
def name(server):
    name = f"test_{uuid.uuid4().hex}"
    server.sql(f"CREATE DATABASE {name}")
    return name


@pytest.fixture
def pooled(server, name):
    with running_pgbouncer(server, name, 5) as url:
        yield url


def test_three_servers_migrate_at_once_and_give_one_graph(server, name, pooled, new_database):
    with server_processes(3, CATALOG_DATABASE_URL=pooled) as urls:
        assert_one_graph(urls, server.url(name), new_database())


def test_the_writer_lock_lasts_exactly_as_long_as_its_transaction(server, name, pooled):
    def is_free():
        return run_sql(server.url(name), f"SELECT pg_try_advisory_xact_lock({WRITER_LOCK})") == [(True,)]

    async def write():
        await migrate(pooled)
        async with Database.open(pooled) as database:
            async with database.write() as connection:
                await connection.fetchval("SELECT $1::int", 1)
                assert not is_free()
            assert is_free()

    asyncio.run(write())


def test_a_session_is_never_relied_on(pooled, tmp_path, new_database):
    """The demo writes every kind of row, by COPY too. A purge uses temporary tables."""
    with connect(create_app(pooled)) as connection:
        load_demo(connection, now().date())
    command = Command(CATALOG_DATABASE_URL=pooled)
    assert "Nothing changed" in command("rebuild").stdout
    assert command.json("search", "custmer")["hits"]
    command("hygiene")
    command("pii")
    command("backup", tmp_path / "backup")
    restored = new_database()
    Command(CATALOG_DATABASE_URL=restored)("restore", tmp_path / "backup")
    with Catalog(pooled) as catalog, Catalog(restored) as copy:
        assert derived_rows(catalog) == derived_rows(copy)
        [dataset] = catalog.query("{ datasets(first: 1) { nodes { urn } } }")["datasets"]["nodes"]
        purge = "mutation($urn: String!) { purgeDatasets(input: [{urn: $urn}]) { datasets } }"
        assert catalog.query(purge, **dataset)["purgeDatasets"]["datasets"]


def test_a_subscriber_hears_of_a_write_to_another_server(pooled):
    with serving(create_app(pooled)) as one, serving(create_app(pooled)) as other:
        body, headers = (
            {"query": "subscription { changes { cursor } }"},
            {"Accept": "text/event-stream"},
        )
        with (
            httpx2.stream("POST", f"{one}/graphql", json=body, headers=headers, timeout=60) as stream,
            LineageClient(other) as client,
        ):
            lines = stream.iter_lines()
            next(lines)
            client.emit_lineage_event(source_urn="urn:dataset:a:b", destination_urn="urn:dataset:a:c")
            heard = next(line for line in lines if line.startswith("data:") and "changes" in line)
    assert json.loads(heard.removeprefix("data:"))["data"]["changes"]["cursor"]


def test_losing_postgres_behind_it_is_an_outage_and_not_a_bad_event(server, pooled):
    async def write():
        await migrate(pooled)
        async with Database.open(pooled) as database:
            with pytest.raises(DatabaseUnavailable):
                async with database.write() as connection:
                    server.stop()
                    server.start()
                    await connection.execute("SELECT 1")
            async with database.write() as connection:
                assert await connection.fetchval("SELECT $1::int", 1) == 1

    asyncio.run(write())


def test_an_event_gets_503_while_postgres_is_away(server, pooled):
    with Catalog(pooled) as catalog:
        server.stop()
        try:
            replies = [catalog.http.post("/api/v1/lineage", json=run_event(["a"], ["b"])) for _ in range(2)]
        finally:
            server.start()
        assert [reply.status_code for reply in replies] == [503, 503]
        wait_until(lambda: catalog.http.post("/api/v1/lineage", json=run_event(["a"], ["b"])).is_success)
        assert not catalog.query("{ rejectedEvents { totalCount } }")["rejectedEvents"]["totalCount"]
