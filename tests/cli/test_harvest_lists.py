import json
import signal
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from catalog.cli.ingest_schedule import read_schedule
from catalog.cli.ingest_variables import Variables
from catalog.sources.databases.address import address_of
from tests.cli.running import PROGRAM, environment
from tests.postgres import run_sql
from tests.sources.reading import write

LIST = """
harvests:
  - {name: lost, inputs: absent.csv, schedule: 1h}
  - name: models
    inputs: [sql/]
    namespace: postgres://db
    database: shop
    schedule: "0 3 * * *"
    timezone: Europe/Berlin
  - {name: app, url: "sqlite:///app.db", exclude: "tmp_*"}
"""
STANDING = """{ harvests { nodes {
  name schedule outcome lastTriedAt lastSucceededAt ageSeconds nextDueAt overdue
  lastIngest { harvestName added { datasets } }
} } }"""


@pytest.fixture
def harvests(tmp_path):
    write(tmp_path / "sql/sales.sql", "CREATE TABLE rpt.sales AS SELECT total FROM stg.orders")
    with closing(sqlite3.connect(tmp_path / "app.db")) as database:
        database.executescript("CREATE TABLE users (id INT); CREATE TABLE tmp_load (id INT)")
    return write(tmp_path / "catalog.yml", LIST)


def standing(command):
    return {each["name"]: each for each in command.json("query", STANDING)["harvests"]["nodes"]}


def test_one_failure_stops_no_other_and_each_has_its_standing(command, harvests, database_url):
    assert "Ran 3 harvests; 1 failed: lost." in command("ingest", harvests, status=1).stdout
    app, lost, models = standing(command).values()
    assert (app["schedule"], app["nextDueAt"], app["overdue"]) == (None, None, False)
    assert app["lastIngest"] == {"harvestName": "app", "added": {"datasets": 1}}
    assert (lost["outcome"], lost["lastSucceededAt"], lost["ageSeconds"]) == ("FAILED", None, None)
    assert (models["schedule"], models["overdue"]) == ("0 3 * * * Europe/Berlin", False)
    assert models["ageSeconds"] >= 0
    assert "shop.stg.orders" in command("lineage", "urn:dataset:postgres://db:5432:shop.rpt.sales").stdout

    run_sql(database_url, "UPDATE harvests SET overdue_at = overdue_at - interval '2 days'")
    report = command.json("ingest", harvests, "--only", "lost", "--only", "models", status=1)
    assert [(each["name"], each["failed"], each["changed"]) for each in report["harvests"]] == [
        ("lost", True, False),
        ("models", False, False),
    ]
    after = standing(command)
    assert [each["overdue"] for each in after.values()] == [False, True, False]
    assert after["app"]["lastTriedAt"] == app["lastTriedAt"]

    command("query", 'mutation { forgetHarvests(input: [{name: "lost"}]) { changed } }')
    assert list(standing(command)) == ["app", "models"]


def test_a_fault_in_a_source_stops_only_its_harvest(command, harvests, monkeypatch):
    def broken(*_):
        raise ValueError("hunter2")

    monkeypatch.setattr("catalog.cli.ingest_run.read_paths", broken)
    result = command("ingest", harvests, status=1)
    assert "2 failed: lost, models" in result.stdout
    assert "unexpected ValueError" in result.stderr
    assert "hunter2" not in result.output
    assert [each["outcome"] for each in standing(command).values()] == ["SUCCEEDED", "FAILED", "FAILED"]


def test_a_schedule_resumes_from_the_log_and_ends_on_a_signal(command, harvests, server_url):
    command("ingest", harvests, "--only", "models")
    arguments = (*PROGRAM, "ingest", harvests, "--schedule", "--format", "json")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(arguments, env=environment(CATALOG_URL=server_url), **pipes) as process:
        assert any(line.startswith("Next: ") for line in process.stderr)
        process.send_signal(signal.SIGTERM)
        output, errors = process.communicate(timeout=120)
    assert (process.returncode, errors) == (0, "Stopped.\n")
    assert [json.loads(line)["name"] for line in output.splitlines()] == ["lost"]


def test_a_schedule_runs_each_harvest_as_often_as_it_says(command, tmp_path, monkeypatch):
    clock = [start := datetime.now(UTC)]

    def sleep(seconds):
        clock[0] += timedelta(seconds=seconds)
        if clock[0] > start + timedelta(minutes=130):
            raise KeyboardInterrupt

    monkeypatch.setattr("catalog.cli.ingest_harvests.now", lambda: clock[0])
    monkeypatch.setattr("catalog.cli.ingest_harvests.sleep", sleep)
    path = write(tmp_path / "c.yml", "harvests: {a: {path: x, every: 50m}, b: {path: y, every: 2 hours}}")
    lines = command("ingest", path, "--schedule", "--format", "json").stdout.splitlines()
    assert [json.loads(line)["name"] for line in lines] == ["a", "b", "a", "a", "b"]


def test_due_times():
    nightly, began = read_schedule("0 3 * * *", "Europe/Berlin"), datetime(2025, 3, 29, 2, tzinfo=UTC)
    assert nightly.after(began) == datetime(2025, 3, 30, 1, tzinfo=UTC)
    ended = began + timedelta(minutes=2)
    often = read_schedule("10m", None).due(began, ended, interrupted=False)
    assert (often.in_seconds, often.overdue_in_seconds) == (8 * 60, 20 * 60)
    owed = nightly.due(began, ended, interrupted=True)
    assert (owed.in_seconds, owed.overdue_in_seconds) == (0, 62 * 60)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{name: b, path: x, namespce: y}", "(b): unknown key 'namespce'. Did you mean 'namespace'?"),
        ("{name: A, path: x}", "same name"),
        ("{path: x}", "harvest 2: it needs a name"),
        ("{name: b}", "inputs is missing"),
        ("{name: b, path: x, dialect: klingon}", "dialect: "),
        ("{name: b, path: x, source: excel}", "source: 'excel' is not one of"),
        ("{name: b, path: x, profile: yes}", "profile applies only to databases"),
        ("{name: b, path: x, schedule: '61 * * * *'}", "bad minute"),
        ("{name: b, path: x, schedule: 5s}", "at least a minute"),
        ("{name: b, path: x, schedule: often}", "neither an interval"),
        ("{name: b, path: x, schedule: daily, timezone: Mars}", "'Mars' is not a zone"),
        ("{name: b, url: 'postgresql://u:${UNSET_PASSWORD}@db/x'}", "UNSET_PASSWORD is not set"),
        ("{name: b, url: 'nope://u:${PASSWORD}@db/x'}", "No source reads"),
        ("{name: b, path: '${PASSWORD}'}", "would be stored"),
        ("{name: b, path: x, origin: '${PASSWORD}'}", "would be stored"),
        ("{name: b, url: 'postgresql://u:${PASSWORD:-x}@db/x'}", "with no default"),
        ("{name: b, path: x, env: {PATH: '${PASSWORD}'}}", "'PATH' would not be read"),
        ("{name: b, path: catalog.yml}", "cannot run another"),
        ("{name: b, url: [postgresql://u:${PASSWORD}@db/x]}", "quote text that holds"),
        ("just text", "keys and values"),
        ("{name: b, path: x}\ndatasets: [t]", "holds nothing else"),
    ],
)
def test_a_fault_anywhere_runs_nothing(offline, tmp_path, monkeypatch, entry, message):
    monkeypatch.setenv("PASSWORD", "hunter2")
    path = write(tmp_path / "catalog.yml", f"harvests:\n- {{name: a, path: x}}\n- {entry}")
    result = offline("ingest", path, "--dry-run", status=1)
    assert message in result.stderr
    assert (result.stdout, "hunter2" in result.output) == ("", False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_as_people_save_it(offline, harvests, encoding):
    harvests.write_text(LIST.replace("harvests", "Harvests").replace("\n", "\r\n  "), encoding, newline="")
    [report] = offline.json("ingest", harvests, "--only", "app", "--dry-run")["harvests"]
    assert (report["name"], report["databases"]) == ("app", 1)


def test_a_password_may_hold_any_character():
    password = "p@ss/w?rd%41&x=#"
    variables = Variables({"P": password, "H": "db:6543"})
    address = address_of(variables.in_input("postgresql://app:${P}@${H}/shop?sslpassword=${P}"))
    assert (address.password, address.parameters) == (password, {"sslpassword": password})
    assert (address.label, variables.secrets) == ("postgresql://db:6543/shop", {password})


def test_a_list_runs_only_when_it_is_named_alone(offline, harvests, tmp_path):
    found = offline.json("ingest", tmp_path, "--dry-run")
    assert (found["files"], found["refused"]) == (1, [])
    assert any("a list of harvests" in each["message"] for each in found["skipped"])
    assert "Give it alone" in offline("ingest", harvests, tmp_path / "sql", status=2).stderr
    assert "belongs in the list" in offline("ingest", harvests, "--namespace", "x", status=2).stderr
    assert "Did you mean 'models'" in offline("ingest", harvests, "--only", "model", status=2).stderr

    write(harvests, "datasets:\n  - name: farm\n    properties:\n      harvests: 2\n")
    assert offline.json("ingest", harvests, "--dry-run")["files"] == 1
    assert "only to a list" in offline("ingest", harvests, "--schedule", status=2).stderr
