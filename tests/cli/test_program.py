"""The real program, in processes of its own."""

import json
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import click
import httpx2
import pytest

from catalog.cli.main import COMMANDS, catalog
from catalog.cli.settings import Setting
from catalog.client import LineageClient
from tests.cli.running import PROGRAM, Command, environment, program
from tests.shared import SAMPLES, needs_shared
from tests.sources.reading import write

DAILY_SALES = """{
  dataset(ref: "rpt.daily_sales") {
    upstream(depth: 1) {
      lineageEdges { nodes { evidence columnEdges { nodes { kind source { name } target { name } } } } }
    }
  }
  run(runId: "2026-01-10-ETL-001") { durationSeconds }
}"""


@needs_shared
def test_the_samples_go_in_and_answers_come_out(database_url):
    samples = SAMPLES / "starter", SAMPLES / "openlineage"
    first = program("ingest", *samples, CATALOG_DATABASE_URL=database_url)
    assert first.returncode == 0, first.stderr

    command = Command(CATALOG_DATABASE_URL=database_url)
    data = command.json("query", DAILY_SALES)
    edges = data["dataset"]["upstream"]["lineageEdges"]["nodes"]
    assert [set(edge["evidence"]) for edge in edges] == [{"PARSED", "OBSERVED"}] * 2
    flows = [flow for edge in edges for flow in edge["columnEdges"]["nodes"] if flow["kind"] == "DIRECT"]
    assert sorted((flow["target"]["name"], flow["source"]["name"]) for flow in flows) == [
        ("amount", "amount"),
        ("country", "country"),
        ("order_date", "order_ts"),
        ("order_id", "order_id"),
    ]
    assert data["run"] == {"durationSeconds": 452}
    assert command.json("search", "daly sales")["hits"][0]["name"] == "rpt.daily_sales"
    again = command.json("ingest", *samples)
    assert (again["changed"], again["added"], again["ended"]) == (False, {}, {})


@contextmanager
def serving(*arguments, stop=signal.SIGTERM, **settings):
    command = (*PROGRAM, "serve", "--port", "0", *arguments)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(**settings), **pipes) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())
            assert address, server.stderr.read()
            assert httpx2.get(f"{address[0]}/health", timeout=120, trust_env=False).status_code == 200
            yield address[0]
        finally:
            server.send_signal(stop)
            errors = server.communicate(timeout=120)[1]
    assert (server.returncode, "Traceback" in errors) == (0, False), errors


def test_the_demo_has_its_own_database_and_is_full_when_it_answers(tmp_path):
    unusable = {"CATALOG_DATABASE_URL": "none", "CATALOG_NAME_RULES": str(tmp_path / "absent.yml")}
    with serving("--demo", CATALOG_HOME=str(tmp_path), **unusable) as url, LineageClient(url) as client:
        count = "{ datasets { totalCount } }"
        assert client.query(count)["datasets"]["totalCount"] > 30
        alerts = client.query("{ alerts(first: 1000) { nodes { kind summary } } }")["alerts"]["nodes"]
        [planned] = [each["summary"] for each in alerts if each["kind"] == "PLANNED_CHANGE"]
        assert planned.startswith("analytics ")
        assert Command(CATALOG_HOME=str(tmp_path)).json("query", count) == {"datasets": {"totalCount": 0}}
    assert not (tmp_path / "postgres/data/postmaster.pid").exists()


def test_several_workers_serve_one_database_with_its_name_rules(empty_database_url, tmp_path):
    rules = write(tmp_path / "rules.yml", "datasets: {rewrite: [{match: '_\\d+$', to: ''}]}")
    settings = {"CATALOG_DATABASE_URL": empty_database_url, "CATALOG_NAME_RULES": str(rules)}
    with serving("--workers", "2", stop=signal.SIGINT, **settings) as url, LineageClient(url) as client:
        client.emit_lineage_event(source_urn="a_20240101", destination_urn="b")
        assert "── a " in Command(CATALOG_URL=url)("lineage", "b").stdout


def test_workers_let_go_of_the_port_and_their_files_when_their_parent_is_killed(database_url, tmp_path):
    command = (*PROGRAM, "serve", "--port", "0", "--workers", "2")
    settings = environment(CATALOG_DATABASE_URL=database_url, TMPDIR=str(tmp_path))
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE, text=True) as server:
        health = re.search(r"http://\S+", server.stdout.readline())[0] + "/health"
        httpx2.get(health, timeout=120, trust_env=False)
        [folder] = tmp_path.glob("catalog-metrics-*")
        server.kill()
        # The workers share this pipe, so it closes when the last of them exits.
        server.communicate(timeout=60)
    with pytest.raises(httpx2.ConnectError):
        httpx2.get(health, trust_env=False)
    assert not folder.exists()


@pytest.mark.parametrize("host", ["example.invalid", ""])
def test_serve_takes_only_an_ip_address(offline, host):
    assert "not an IP address" in offline("serve", "--host", host, status=2).stderr


def test_a_busy_port_is_named(offline):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} of 127.0.0.1: another" in offline("serve", "--port", port, status=1).stderr


def test_bad_settings_are_explained_without_their_secrets(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"app:hunter2@127.0.0.1:{closed.getsockname()[1]}"
        for settings, message in [
            ({"CATALOG_URL": f"http://{address}"}, "no answer from the catalog"),
            ({"CATALOG_URL": "localhost:8000"}, "must look like http://"),
            ({"CATALOG_DATABASE_URL": f"postgresql://{address}/shop"}, "cannot use the database"),
            ({"CATALOG_HOME": str(write(tmp_path / "a file", ""))}, "a file"),
        ]:
            result = Command(**settings)("rebuild", status=1)
            assert message in result.stderr
            assert "hunter2" not in result.output


@pytest.mark.parametrize("arguments", [["--help"], ["sql", "-"], ["ingest", "--dry-run", __file__ + ".sql"]])
def test_some_commands_do_not_load_the_server(arguments):
    script = (
        "import sys; from catalog.cli.main import catalog;"
        f"catalog({arguments}, standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run(
        (sys.executable, "-c", script), input="", capture_output=True, text=True, check=True
    )
    loaded = set(done.stderr.split())
    assert "catalog.cli.main" in loaded
    assert not loaded & {"catalog.api", "catalog.store", "starlette", "strawberry", "sqlalchemy", "uvicorn"}


def test_a_reader_that_leaves_early_causes_no_traceback(tmp_path):
    path = write(tmp_path / "i.json", json.dumps({"datasets": [f"t{n}" for n in range(2000)]}))
    command = (*PROGRAM, "ingest", path, "--dry-run", "--format", "json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert "Error" not in process.stderr.read()
    assert process.returncode == 1


def test_every_command_and_option_is_documented():
    manual = (Path(__file__).parents[2] / "docs/commands.md").read_text()
    for name in COMMANDS:
        section = manual.partition(f"## catalog {name}\n")[2].partition("\n## ")[0]
        command = catalog.get_command(click.Context(catalog), name)
        parameters = [
            p for each in (command, *getattr(command, "commands", {}).values()) for p in each.params
        ]
        flags = [each.opts[-1] for each in parameters if isinstance(each, click.Option)]
        assert section
        assert [flag for flag in flags if not re.search(rf"{flag}(?![\w-])", section)] == []


def test_the_page_of_settings_lists_every_setting_and_no_other():
    page = (Path(__file__).parents[2] / "docs/operations/settings.md").read_text()
    first_cells = "".join(re.findall(r"^\|([^|]*)\|", page, re.MULTILINE))
    assert set(re.findall(r"`(CATALOG_\w+)`", first_cells)) == set(Setting.__members__)
