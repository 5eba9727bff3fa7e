"""The mistakes that a new user makes, and what starting a command loads."""

import socket
import subprocess
import sys

import pytest

from catalog.cli.main import COMMANDS
from tests.cli.running import Command


def test_an_empty_catalog_says_so_and_a_jobs_name_leads_to_its_tables(command, declare):
    asked = [(("search", "zebra"), 0), (("pii",), 0), (("health",), 0), (("lineage", "zebra"), 1)]
    for arguments, status in asked:
        assert "has no datasets" in command(*arguments, status=status).stderr
    declare(edges=[{"source": "raw", "target": "sales", "job": "nightly"}])
    for arguments, status in asked:
        assert "has no datasets" not in command(*arguments, status=status).stderr
    assert (
        "a job, which writes:\n  urn:dataset:default:sales" in command("impact", "nightly", status=1).stderr
    )


def test_the_first_token_says_that_all_now_need_one(database_url):
    command = Command(CATALOG_DATABASE_URL=database_url)
    first, second = (command("token", "create", name, "--role", "reader").stderr for name in ("bi", "audit"))
    assert ("every caller" in first, "every caller" in second) == (True, False)


def test_a_server_that_is_not_running_is_told_apart():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        command = Command(CATALOG_URL=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "Check that `catalog serve` runs there" in command("search", "sales", status=1).stderr


def test_help_has_a_whole_line_for_each_command_and_a_slip_gets_the_nearest(offline):
    lines = offline("--help").stdout.partition("Commands:\n")[2].splitlines()
    assert [tuple(line.split(maxsplit=1)) for line in lines] == list(COMMANDS.items())
    assert "'lineage'" in offline("linage", status=2).stderr


@pytest.mark.parametrize(
    ("script", "unwanted"),
    [
        ("from catalog.cli.main import catalog; catalog(['-h'], standalone_mode=False)", "httpx2 sqlglot"),
        ("import catalog.cli.local", "alembic sqlalchemy"),
    ],
)
def test_slow_libraries_are_not_loaded_in_vain(script, unwanted):
    command = (sys.executable, "-c", f"{script}; import sys; print(*sys.modules, file=sys.stderr)")
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "click" in loaded
    assert not loaded & set(unwanted.split())
