"""The examples of the manual's concepts, sources and architecture, taken from the pages and run."""

import json
import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import httpx2
import pytest

from catalog.api.app import create_app
from catalog.ingest.rules import NameRules
from catalog.sources.registry import SOURCES, Source
from catalog.sources.services.registry import SERVICES
from tests.cli.running import Command
from tests.conftest import serving
from tests.end_to_end.trail import workbook
from tests.expectations.test_results import NOT_NULL, outcome, validation
from tests.lake.tables import delta_commit
from tests.postgres import run_sql
from tests.sources.gitting import Git, march, needs_git
from tests.sources.reading import write
from tests.sources.stand_in import stand_in

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def url(postgres, migrated_template, tmp_path_factory):
    """One catalog for all the examples, so each has names of its own."""
    run_sql(postgres.url("postgres"), f"CREATE DATABASE manual_examples TEMPLATE {migrated_template}")
    [rules] = blocks("concepts", "yaml")
    rules = NameRules.load(write(tmp_path_factory.mktemp("rules") / "rules.yml", rules))
    with serving(create_app(postgres.url("manual_examples"), rules)) as url:
        yield url


@pytest.fixture
def command(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(CATALOG_URL=url)


def run(command, page, start):
    """Runs the page's commands that start like this."""
    lines = [line for line in "".join(blocks(page, "sh")).splitlines() if line.startswith(start)]
    assert lines
    return [command(*shlex.split(line, comments=True)[1:]) for line in lines]


def ask(command, page):
    return command.json("query", blocks(page, "graphql")[0])


def dataset(command, ref, fields):
    return command.json("query", f'{{ dataset(ref: "{ref}") {{ {fields} }} }}')["dataset"]


def sources(command, ref):
    edges = dataset(command, ref, "upstreamEdges { nodes { source { name } } }")["upstreamEdges"]
    return {edge["source"]["name"] for edge in edges["nodes"]}


def module(name, text):
    made = ModuleType(name)
    exec(text, vars(made))
    return made


def test_the_file_reader_that_is_added(command, tmp_path, monkeypatch):
    reader, entry, _, _ = blocks("architecture", "python")
    [rows] = blocks("architecture", "csv")
    file = write(tmp_path / "copies.csv", rows + "erp.credits,landing.invoices\n")
    assert "not a kind of file" in command("ingest", file, status=1).stderr

    [(name, source)] = eval(f"{{{entry}}}", {"Source": Source, "copies": module("copies", reader)}).items()
    monkeypatch.setitem(SOURCES, name, source)
    command("ingest", file, "--strict")
    assert sources(command, "landing.invoices") == {"erp.invoices", "erp.credits"}

    refused = command("ingest", write(file, rows + "erp.credits,\n"), status=1)
    assert "line 3: copy_to is missing" in refused.stderr
    assert sources(command, "landing.invoices") == {"erp.invoices", "erp.credits"}

    command("ingest", write(file, rows), "--strict")
    assert sources(command, "landing.invoices") == {"erp.invoices"}

    command("ingest", write(tmp_path / "more.yml", "- {copy_from: erp.items, copy_to: landing.items}"))
    assert sources(command, "landing.items") == {"erp.items"}


def test_the_service_that_is_added(url, monkeypatch):
    _, _, reader, entry = blocks("architecture", "python")
    [(scheme, name)] = eval(f"{{{entry}}}").items()
    monkeypatch.setitem(SERVICES, scheme, name)
    monkeypatch.setitem(sys.modules, name, module(name, reader))
    command = Command(CATALOG_URL=url, CATALOG_COPIER_TOKEN="sesame")
    with stand_in(lambda _: [{"copy_from": "erp.vendors", "copy_to": "landing.vendors"}]) as service:
        command("ingest", f"copier+http://{service.host}", "--strict")
        service.faults.append([{"copy_from": 1}])
        assert "shape" in command("ingest", f"copier+http://{service.host}", status=1).stderr
    assert service.requests[0].headers["Authorization"] == "Bearer sesame"
    assert sources(command, "landing.vendors") == {"erp.vendors"}


def test_the_name_rules(command, tmp_path):
    edges = [
        {"source": "feed.visits_20260110", "target": "kept.visits", "job": "load-run-7"},
        {"source": "scratch.visits", "target": "kept.visits"},
        {"source": "feed.notes", "target": "kept.visits", "job": "adhoc_1"},
    ]
    command("ingest", write(tmp_path / "edges.json", json.dumps(edges)))
    found = dataset(
        command, "kept.visits", "upstreamEdges { nodes { source { name } claims { job { name } } } }"
    )
    assert found["upstreamEdges"]["nodes"] == [
        {"source": {"name": "feed.visits"}, "claims": [{"job": {"name": "load"}}]}
    ]


def test_the_file_formats(command, tmp_path):
    texts = [text for language in ("yaml", "csv", "json") for text in blocks("sources/files", language)]
    for name, text in zip(("inventory.yml", "columns.csv", "runs.json", "edges.json"), texts, strict=True):
        write(tmp_path / name, text)
    [result] = run(command, "sources/files", "catalog ingest")
    assert "warning" not in result.stderr
    assert sources(command, "Sales board") == {"shop.rpt.sales"}
    total = command.json("query", '{ column(ref: "rpt.sales.total") { upstream { nodes { name } } } }')
    assert total["column"]["upstream"]["nodes"] == [{"name": "amount"}]
    # The inventory's alias joins the table's rows to its own.
    orders = dataset(command, "shop.stg.orders", "columns { nodes { name description } }")
    assert {"name": "email", "description": "Where receipts go"} in orders["columns"]["nodes"]
    assert sources(command, "stg.refunds") == {"raw.refunds"}
    job = command.json("query", '{ job(ref: "load_refunds") { runs { nodes { state error } } } }')["job"]
    assert job["runs"]["nodes"] == [{"state": "FAILED", "error": "timeout"}]


def test_the_posted_edge_event(command, url):
    [curl] = (block for block in blocks("sources/openlineage", "sh") if block.startswith("curl"))
    _, address, _, header, _, body = shlex.split(curl.replace("\\\n", ""))
    route = address.removeprefix("localhost:8000")
    httpx2.post(url + route, headers=[tuple(header.split(": "))], content=body).raise_for_status()
    [source] = sources(command, "rpt.daily_sales")
    assert source.endswith("stg.orders")


def test_tracing_from_python():
    [code], [output] = blocks("sources/sql", "python"), blocks("sources/sql", "json")
    assert module("example", code).result.to_dict() == json.loads(output)


def test_sql_files_and_migrations(command, tmp_path):
    write(tmp_path / "sql/days.sql", "CREATE TABLE rpt.days AS SELECT day FROM raw.calendar")
    write(tmp_path / "migrations/001.sql", "CREATE TABLE accounts (id int)")
    write(tmp_path / "migrations/002.sql", "ALTER TABLE accounts ADD plan text")
    _, traced, *_ = run(command, "sources/sql", "catalog")
    assert "raw.calendar.day" in traced.stdout
    assert sources(command, "shop.rpt.days") == {"shop.raw.calendar"}
    columns = dataset(command, "accounts", "columns { nodes { name } }")["columns"]
    assert columns["nodes"] == [{"name": "id"}, {"name": "plan"}]


def test_a_list_of_harvests(command, tmp_path):
    """Only the harvest of files runs, since the others name servers. The whole list is checked first."""
    write(tmp_path / "catalog.yml", blocks("sources/harvests", "yaml")[0])
    write(tmp_path / "dbt/seeds.sql", "CREATE TABLE plans (id int)")
    write(tmp_path / "sql/offers.sql", "CREATE TABLE offers AS SELECT id FROM plans")
    command("ingest", "catalog.yml", "--only", "models")
    [harvest] = ask(command, "sources/harvests")["harvests"]["nodes"]
    assert (harvest["name"], harvest["outcome"], harvest["overdue"]) == ("models", "SUCCEEDED", False)
    assert command.json("query", blocks("sources/harvests", "graphql")[1])["forgetHarvests"]["changed"] == 1


@needs_git
def test_code_and_its_history(command, tmp_path):
    git = Git(tmp_path / "etl")
    write(git.folder / "fct.sql", "CREATE TABLE fct_orders AS SELECT id FROM tills")
    sha = git.commit("Add orders", march(1))
    command("ingest", git.folder)
    found = ask(command, "sources/git")["dataset"]
    [edge], [version] = found["upstreamEdges"]["nodes"], found["codeVersions"]["nodes"]
    assert edge["claims"][0]["codeVersion"]["commit"]["sha"] == version["commit"]["sha"] == sha


def test_readers_in_a_query_log(command, tmp_path):
    write(
        tmp_path / "query_history.csv", "text,time,user\nSELECT email FROM payments,2026-01-10T01:00:00Z,ana"
    )
    run(command, "sources/query-logs", "catalog ingest")
    found = ask(command, "sources/query-logs")
    assert found["dataset"]["readers"]["nodes"][0]["user"] == "ana"
    assert found["column"]["readers"]["nodes"] == [{"user": "ana", "count": 1}]


def test_checks_of_great_expectations(command, tmp_path):
    result = validation(outcome(NOT_NULL, False, column="email"))
    write(tmp_path / "gx/uncommitted/validations/result.json", json.dumps(result))
    run(command, "sources/great-expectations", "catalog ingest")
    [check] = ask(command, "sources/great-expectations")["dataset"]["checks"]["nodes"]
    assert (check["column"], check["passed"]) == ("email", False)


def test_versions_of_a_lakehouse_table(command, tmp_path):
    delta_commit(tmp_path / "lake/clicks", 0, 0, add=["a"], columns=["id"])
    command("ingest", "lake")
    [version] = ask(command, "sources/lakehouse")["dataset"]["dataVersions"]["nodes"]
    assert (version["label"], version["rowCount"]) == ("0", 10)


def test_a_field_of_a_tableau_dashboard(command, tmp_path):
    workbook(tmp_path / "workbooks")
    run(command, "sources/tableau", "catalog ingest workbooks")
    edges = ask(command, "sources/tableau")["column"]["upstream"]["lineageEdges"]["nodes"]
    origin = "urn:column:postgres://localhost:5432:dw.analytics.customers:email_address"
    assert origin in {edge["source"]["urn"] for edge in edges}
