"""One real Postgres: built by dbt, scanned, and reported by dbt's OpenLineage integration."""

import socket
import socketserver
import threading
from contextlib import suppress
from itertools import permutations

import pytest

from tests.cli.running import Command
from tests.conftest import Catalog
from tests.postgres import run_sql

pytestmark = pytest.mark.slow

GRAPH = """{
  datasets(first: 200, filter: {statuses: [ACTIVE, DEPRECATED, DROPPED]}) { nodes {
    urn namespace name status lineageStatus columns(first: 30) { nodes { name } } } }
  lineageEdges(first: 200) { nodes { source { name } target { name } evidence } }
  columnEdges(first: 500) { nodes { source { urn } target { urn } targetDataset { urn } kind evidence } }
}"""
TABLES = """SELECT current_database() || '.' || table_schema || '.' || table_name
    FROM information_schema.tables WHERE table_schema NOT IN ('pg_catalog', 'information_schema')"""


def relay(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


@pytest.fixture
def port(bakery):
    """The tests' Postgres has only a Unix socket, for which OpenLineage has no name."""
    path = "{BAKERY_HOST}/.s.PGSQL.{BAKERY_PORT}".format(**bakery.settings)

    class Forward(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.socket(socket.AF_UNIX) as postgres:
                postgres.connect(path)
                threading.Thread(target=relay, args=(self.request, postgres), daemon=True).start()
                relay(postgres, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


@pytest.mark.parametrize("logs", [(), ("--consume-structured-logs",)], ids=["artifacts", "structured logs"])
def test_each_table_is_one_node_in_any_order(bakery, port, new_database, tmp_path, logs):
    bakery.settings |= {"BAKERY_HOST": "localhost", "BAKERY_PORT": str(port)}
    events = tmp_path / "events.jsonl"
    transport = {"TYPE": "file", "LOG_FILE_PATH": str(events), "APPEND": "true"}
    bakery.dbt("build")
    bakery.dbt("docs", "generate")
    settings = {f"OPENLINEAGE__TRANSPORT__{key}": value for key, value in transport.items()}
    bakery.dbt(*logs, "build", program="dbt-ol", **settings)
    database = f"postgresql://{bakery.settings['BAKERY_USER']}@localhost:{port}/{bakery.database}"

    graphs = []
    for order in permutations((bakery.folder, database, events)):
        url = new_database()
        for source in order:
            Command(CATALOG_DATABASE_URL=url, **bakery.settings).json("ingest", str(source))
        with Catalog(url) as catalog:
            graphs.append(catalog.query(GRAPH))
            assert catalog.rebuild() == 0
    graph = graphs[0]
    assert graphs == [graph] * 6

    tables = [each for each in graph["datasets"]["nodes"] if not each["namespace"].startswith("dbt://")]
    if logs:
        # These events carry no SQL, so only this node joins an ephemeral model's reader to its sources.
        tables = [each for each in tables if not each["name"].endswith(".paid_orders")]
    assert {each["namespace"] for each in tables} == {f"postgres://localhost:{port}"}
    assert sorted(each["name"] for each in tables) == sorted(name for (name,) in run_sql(bakery.url, TABLES))
    untraced = [each["name"] for each in tables if each["lineageStatus"] not in ("SOURCE", "TRACED")]
    assert untraced == ([f"{bakery.database}.analytics.fct_orders"] if logs else [])
    evidence = {
        tuple(edge[end]["name"].rpartition(".")[2] for end in ("source", "target")): edge["evidence"]
        for edge in graph["lineageEdges"]["nodes"]
    }
    for edge in (
        ("orders", "stg_orders"),
        ("fct_orders", "customers_v2"),
        ("customers_v2", "best_customers"),
    ):
        assert evidence[edge] == ["PARSED", "OBSERVED"]
    only_observed = {edge for edge, kinds in evidence.items() if kinds == ["OBSERVED"]}
    assert only_observed == (
        {("stg_orders", "paid_orders"), ("paid_orders", "fct_orders")} if logs else set()
    )
    if not logs:
        assert ["PARSED", "OBSERVED"] in [edge["evidence"] for edge in graph["columnEdges"]["nodes"]]
