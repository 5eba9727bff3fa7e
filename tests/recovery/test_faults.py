"""Servers and databases that die under load. Each is a process that the test started."""

import os
import re
import signal
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from catalog.model.times import now
from catalog.store.embedded import embedded_postgres, postmaster, sockets
from catalog.store.embedded.databases import EmbeddedServer
from catalog.store.embedded.folder import Folder
from catalog.store.embedded.locks import exclusive
from catalog.store.revisions import revisions
from tests.cli.running import PROGRAM, Command, environment
from tests.openlineage_events import dataset_event, schema
from tests.postgres import is_running, postmaster_pid, run_sql, wait_until
from tests.recovery.load import UNREACHABLE, Load
from tests.subscriptions.following import event_stream, initialised
from tests.webhooks.receiving import HOME, Receiver

FOLLOW = "subscription ($after: String) { alerts(kinds: [SCHEMA_CHANGE], after: $after) { summary cursor } }"
WATCH = """mutation ($url: String!) {
  createWebhooks(input: [{name: "hook", url: $url, kinds: [SCHEMA_CHANGE]}]) { secret }
}"""


class Server:
    def __init__(self, log, settings):
        self._log = log
        with log.open("a") as errors:
            self.process = subprocess.Popen(
                (*PROGRAM, "serve", "--port", "0"),
                env=environment(CATALOG_ALERT_ALLOWED_TARGETS=HOME, **settings),
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )

    def address(self):
        found = re.search(r"http://\S+", self.process.stdout.readline())
        assert found, self._log.read_text()
        return found[0]


@pytest.fixture
def launch(tmp_path):
    log = tmp_path / "server.log"
    with ExitStack() as stack:

        def start(**settings):
            server = Server(log, settings)
            stack.enter_context(server.process)
            stack.callback(server.process.terminate)
            return server

        yield start
    assert "Traceback" not in log.read_text(), log.read_text()


def children_of(pid):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True)
    return [int(child) for child, parent in map(str.split, listed.stdout.splitlines()) if int(parent) == pid]


def kill_each(pids):
    for pid in pids:
        if is_running(pid):
            os.kill(pid, signal.SIGKILL)


def kill_all(home):
    pid = postmaster_pid(home)
    # Frozen first, so that it starts nothing new and sees nothing die.
    os.kill(pid, signal.SIGSTOP)
    kill_each([*children_of(pid), pid])


def kill_postmaster(home):
    kill_each([postmaster_pid(home)])


def shut_down(home):
    postmaster.stop(Folder.under(home))


@contextmanager
def down(home, fault):
    """Whoever would restart this Postgres waits for the lock until the block ends."""
    with exclusive(Folder.under(home).control_lock):
        fault(home)
        yield


def embedded_url(home):
    return EmbeddedServer(sockets.socket_folder(Folder.under(home))).url("catalog")


def give_columns(load, *columns):
    changed = dataset_event("watched", now().isoformat(), schema=schema(*columns))
    assert load.http.post(f"{load.url}/api/v1/lineage", json=changed).status_code == 200


def check_whole(load, database_url):
    load.check_nothing_is_lost_or_half_applied(database_url)
    assert "Nothing changed" in Command(CATALOG_URL=load.url)("rebuild").stdout


def outlives(address, home, faults):
    with Load(address) as load, Receiver() as receiver, initialised(address) as socket:
        give_columns(load, "kept")
        load.query(WATCH, url=receiver.url)
        after = load.query("{ alerts { latestCursor } }")["alerts"]["latestCursor"]
        socket.subscribe(FOLLOW, after=after)
        with event_stream(address, FOLLOW, after=after) as stream:
            load.wait_for(200)
            # Acknowledged just before the fault, so its alert is still to be raised.
            give_columns(load, "kept", "added")
            for fault in faults:
                with down(home, fault):
                    if fault is not kill_postmaster:  # its backends may go on serving
                        load.wait_for(503)
                wait_until(lambda: sockets.is_listening(sockets.socket_folder(Folder.under(home))))
                load.wait_for(200)
            load.check_nothing_is_lost_or_half_applied(embedded_url(home))
            [alert] = socket.alerts(1)
            assert "added" in alert["summary"]
            assert next(each for each in stream if "data" in each)["data"]["data"]["alerts"] == alert
        assert set(wait_until(lambda: receiver.summaries)) == {alert["summary"]}
        assert not any(status == UNREACHABLE for _, status in +load.replies)
        check_whole(load, embedded_url(home))


def test_a_server_outlives_its_embedded_postgres(launch, tmp_path):
    outlives(launch(CATALOG_HOME=str(tmp_path)).address(), tmp_path, [kill_all])


@pytest.mark.slow
@pytest.mark.parametrize("is_external", [True, False])
def test_a_server_outlives_one_fault_after_another(launch, tmp_path, is_external):
    with ExitStack() as stack:
        settings = {"CATALOG_HOME": str(tmp_path)}
        if is_external:
            settings = {
                "CATALOG_DATABASE_URL": stack.enter_context(embedded_postgres(tmp_path)).url("catalog")
            }
        outlives(launch(**settings).address(), tmp_path, [shut_down, kill_all, kill_postmaster] * 3)


@pytest.mark.slow
@pytest.mark.parametrize("is_external", [True, False])
def test_a_killed_server_loses_nothing_that_it_acknowledged(database_url, launch, tmp_path, is_external):
    settings = {"CATALOG_DATABASE_URL": database_url} if is_external else {"CATALOG_HOME": str(tmp_path)}
    server = launch(**settings)
    with Load(server.address()) as load:
        give_columns(load, "kept")
        for number in range(3):
            load.wait_for(200)
            give_columns(load, "kept", f"added_{number}")
            server.process.kill()
            load.wait_for(UNREACHABLE)
            server = launch(**settings)
            load.url = server.address()
        load.wait_for(200)
        check_whole(load, database_url if is_external else embedded_url(tmp_path))
        alerts = load.query("{ alerts(kinds: [SCHEMA_CHANGE]) { nodes { summary } } }")["alerts"]["nodes"]
        assert all(f"added_{number}" in str(alerts) for number in range(3))


@pytest.mark.slow
def test_two_servers_may_start_on_an_empty_database_at_once(empty_database_url, launch):
    servers = [launch(CATALOG_DATABASE_URL=empty_database_url) for _ in range(2)]
    for server in servers:
        assert Command(CATALOG_URL=server.address()).json("search", "anything")["hits"] == []
    assert run_sql(empty_database_url, "TABLE catalog_version") == [(revisions()[-1],)]
