"""`catalog mcp` as a process of its own, through the SDK's client."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from catalog.api.app import create_app
from catalog.cli.connection import connect
from catalog.demo import demo_items
from catalog.model.access import Role
from catalog.model.errors import CatalogError
from catalog.model.times import now
from tests.cli.running import PROGRAM, Command, environment, program
from tests.conftest import Catalog, serving
from tests.postgres import run_sql
from tests.sources.reading import write

ROOT = Path(__file__).parents[2]
WAREHOUSE = "postgres://warehouse.example.com:5432"
CHAIN = 15


class Assistant:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def __call__(self, tool, **arguments):
        """The client checks each answer against the tool's output schema."""
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text


@contextmanager
def started(mode="auto", **settings):
    server = StdioServerParameters(
        command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], env=environment(**settings)
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, mode=mode, read_timeout_seconds=120)) as client,
    ):
        yield Assistant(portal, client)


@pytest.fixture(scope="module")
def filled(postgres, migrated_template, tmp_path_factory):
    run_sql(postgres.url("postgres"), f"CREATE DATABASE assistant TEMPLATE {migrated_template}")
    url = postgres.url("assistant")
    with Catalog(url) as catalog:
        catalog.submit(*demo_items(now().date()))
    chain = [{"name": f"link_{n}", "upstream": [f"link_{n - 1}"]} for n in range(1, CHAIN + 1)]
    wordy = {"name": "link_0", "description": "é" * 2_500}
    inventory = write(
        tmp_path_factory.mktemp("mcp") / "chain.json", json.dumps({"datasets": [wordy, *chain]})
    )
    Command(CATALOG_DATABASE_URL=url)("ingest", inventory)
    yield url
    run_sql(postgres.url("postgres"), "DROP DATABASE assistant WITH (FORCE)")


@pytest.fixture(scope="module")
def ask(filled):
    with started(CATALOG_DATABASE_URL=filled) as assistant:
        yield assistant


def names(things):
    return [thing["urn"].rpartition(".")[2] for thing in things]


def test_every_tool_is_read_only_described_and_documented(ask):
    manual = (ROOT / "docs/api/mcp.md").read_text()
    tools = ask.tools()
    assert [tool.name for tool in tools] == [
        "search",
        "get_dataset",
        "get_lineage",
        "get_impact",
        "get_root_cause",
    ]
    for tool in tools:
        assert (tool.annotations.read_only_hint, tool.annotations.destructive_hint) == (True, False)
        assert len(tool.description) > 100
        assert {"truncated", "notes"} <= set(tool.output_schema["required"])
        arguments = tool.input_schema["properties"]
        assert [name for name, each in arguments.items() if not each.get("description")] == []
        assert [name for name in (tool.name, *arguments) if f"`{name}`" not in manual] == []


def test_search(ask):
    found = ask("search", query="daly sales", kinds=["DATASET"])
    assert found["hits"][0]["urn"] == f"urn:dataset:{WAREHOUSE}:dwh.marts.daily_sales"
    term = ask("search", query="ltv", kinds=["GLOSSARY_TERM"])["hits"][0]
    assert term["description"] == "All the net revenue from one customer so far."

    few = ask("search", query="customer", limit=2)
    assert (len(few["hits"]), few["truncated"]) == (2, True)
    assert few["notes"][0].startswith("Only 2 of ")
    nothing = ask("search", query="zzzzqqqq")
    assert (nothing["hits"], nothing["truncated"]) == ([], False)
    assert "Nothing matches" in nothing["notes"][0]


def test_a_dataset_and_the_pages_of_its_columns(ask):
    whole = ask("get_dataset", ref="daily_sales.country")
    assert (whole["name"], whole["truncated"], whole["next_columns"]) == (
        "dwh.marts.daily_sales",
        False,
        None,
    )
    assert [owner["email"] for owner in whole["owners"]] == ["analytics@example.com", "finance@example.com"]
    assert whole["health"] in ("DEGRADED", "FAILING")
    assert "settlements" in names(whole["troubles"])

    first = ask("get_dataset", ref="daily_sales", limit=2)
    rest = ask("get_dataset", ref="daily_sales", columns_after=first["next_columns"])
    assert first["truncated"]
    assert first["columns"] + rest["columns"] == whole["columns"]

    before = ask("get_dataset", ref="raw.customers", as_of=(now() - timedelta(days=10)).isoformat())
    assert "tenure" in [column["name"] for column in before["columns"]]
    assert ask("get_dataset", ref="link_0")["description"] == "é" * 2_000 + " [cut: 500 more characters]"


def test_table_lineage_says_where_it_is_cut_and_where_it_is_unknown(ask, filled):
    found = ask("get_lineage", ref="sales_overview", direction="UPSTREAM", limit=200)
    walk = found["upstream"]
    printed = Command(CATALOG_DATABASE_URL=filled).json("lineage", "sales_overview", "--upstream")["upstream"]
    assert [{key: edge[key] for key in printed["edges"][0]} for edge in walk["edges"]] == printed["edges"]
    assert (found["downstream"], found["truncated"]) == (None, False)
    assert [gap["message"] for gap in walk["gaps"] if "sales_targets" in gap["urn"]] == [
        "nothing says where it comes from"
    ]

    cut = ask("get_lineage", ref="link_0", limit=3)
    steps = [(node["urn"][-6:], node["distance"], node["via"][-6:]) for node in cut["downstream"]["nodes"]]
    assert steps == [("link_1", 1, "link_0"), ("link_2", 2, "link_1"), ("link_3", 3, "link_2")]
    assert (len(cut["downstream"]["edges"]), cut["downstream"]["total"], cut["truncated"]) == (3, CHAIN, True)
    assert f"Only 3 of {CHAIN} downstream nodes are listed. Raise `limit` for more." in cut["notes"]

    shallow = ask("get_lineage", ref="link_0", depth=2)
    assert shallow["downstream"]["total"] == 2
    assert "Nothing beyond depth 2 was looked at." in shallow["notes"]


def test_column_lineage(ask):
    direct = ask("get_lineage", ref="daily_sales.net_revenue", direction="UPSTREAM", limit=200)
    assert {edge["kind"] for edge in direct["upstream"]["edges"]} == {"DIRECT"}
    assert any("SUM(" in (edge["expression"] or "").upper() for edge in direct["upstream"]["edges"])
    wider = ask("get_lineage", ref="daily_sales.net_revenue", direction="UPSTREAM", indirect=True, limit=200)
    assert wider["upstream"]["total"] > direct["upstream"]["total"]
    assert "JOIN" in {edge["subtype"] for edge in wider["upstream"]["edges"]}
    assert (direct["truncated"], wider["truncated"]) == (False, False)

    broken = ask("get_lineage", ref="dim_customers.customer_tenure", direction="UPSTREAM")["upstream"]
    assert [node["urn"] for node in broken["nodes"] if node["status"] == "MISSING"] == [
        f"urn:column:{WAREHOUSE}:dwh.raw.customers:tenure"
    ]


def test_impact(ask):
    found = ask("get_impact", ref="daily_sales.net_revenue", change="RENAME")
    assert found["breaking"] > 0
    assert "BREAKS" in {each["effect"] for each in found["datasets"] if each["kind"] == "DASHBOARD"}
    assert "finance" in [group["owner"]["name"] for group in found["owners"] if group["owner"]]

    cut = ask("get_impact", ref="link_0", limit=4)
    assert (len(cut["datasets"]), cut["truncated"], cut["readers"]) == (4, True, None)
    assert f"Only 4 of {CHAIN} datasets are listed. Raise `limit` for more." in cut["notes"]
    assert ask("get_impact", ref="link_0")["datasets"][-1]["path"][4:7] == [
        "link_4",
        "[cut: 6 more steps]",
        "link_11",
    ]


def test_root_cause(ask):
    found = ask("get_root_cause", ref="dim_customers.customer_tenure")
    assert (found["symptom"]["kind"], found["causes"][0]["kind"]) == ("NULL_RATIO_JUMP", "COLUMN_RENAMED")
    assert found["causes"][0]["path"][-1] == found["urn"]

    blind = ask("get_root_cause", ref="link_3", since="1h", limit=1)
    assert blind["since"] > (now() - timedelta(hours=2)).isoformat()
    assert (len(blind["gaps"]), blind["truncated"]) == (1, True)


@pytest.mark.parametrize("tool", ["get_dataset", "get_lineage", "get_impact", "get_root_cause"])
def test_errors_say_what_to_do(ask, tool):
    unknown = ask.error(tool, ref="daly_sales")
    assert "The nearest names" in unknown
    assert "dwh.marts.daily_sales" in unknown
    ambiguous = ask.error(tool, ref="customers")
    assert all(part in ambiguous for part in ("dwh.raw.customers", "dwh.staging.customers", "Call again"))
    assert "as_of" in ask.error(tool, ref="daily_sales", as_of="the other day")
    assert "has no argument 'asOf'" in ask.error(tool, ref="daily_sales", asOf="2020-01-01")
    assert "200" in ask.error(tool, ref="daily_sales", limit=201)
    assert "No dataset or column" in ask.error(tool, ref='") { urn } } mutation { deleteTags')


def test_an_older_client_over_http_and_a_server_that_goes_away(filled):
    with serving(create_app(filled)) as url:
        session = started("legacy", CATALOG_URL=url)
        ask = session.__enter__()
        hits = ask("search", query="daily_sales")["hits"]
    try:
        assert hits[0]["name"] == "dwh.marts.daily_sales"
        assert "no answer from the catalog" in ask.error("search", query="daily_sales")
    finally:
        session.__exit__(None, None, None)


def test_in_process_a_reader_cannot_write(filled, monkeypatch):
    monkeypatch.delenv("CATALOG_URL", raising=False)
    monkeypatch.setenv("CATALOG_DATABASE_URL", filled)
    with pytest.raises(CatalogError, match="FORBIDDEN"), connect(role=Role.READER) as connection:
        connection.query('mutation { putTags(input: [{name: "new"}]) { changed } }')


@pytest.mark.parametrize("stop", [None, signal.SIGTERM])
def test_it_writes_only_the_protocol_and_ends_with_its_input_or_a_signal(filled, stop):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "get_dataset", "arguments": {"ref": "nowhere"}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PROGRAM, "mcp"], env=environment(CATALOG_DATABASE_URL=filled), **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                assert json.loads(server.stdout.readline())["id"] == message["id"]
        if stop:
            server.send_signal(stop)
            server.wait(timeout=120)
        assert server.communicate(timeout=120)[0] == ""
    assert server.returncode == 0


def test_a_bad_setting_is_told_on_standard_error():
    failed = program("mcp", CATALOG_URL="not a url")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "must look like" in failed.stderr


def test_a_missing_extra_gives_the_install_line():
    without = "import sys; sys.modules['mcp'] = None; from catalog.cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", without, "mcp"], capture_output=True, text=True, input="")
    assert (result.returncode, result.stdout) == (1, "")
    assert "pip install '.[mcp]'" in result.stderr
