"""The embedded Postgres among several processes, some of which die."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import asyncpg
import pytest

from catalog.store.embedded import EmbeddedError, embedded_postgres, postmaster
from tests.postgres import PROC, is_running, postmaster_pid, run_sql, wait_until

USER = """
import pathlib, sys
from catalog.store.embedded import embedded_postgres
with embedded_postgres(pathlib.Path(sys.argv[1])) as server:
    print(server.url("shared"), flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("shared home")
    with embedded_postgres(home) as server:
        run_sql(server.url("shared"), "CREATE TABLE t (note text)")
    return home


@pytest.fixture
def start_user():
    """Starts a command that holds the server until its input ends."""

    def start(home):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", USER, home]
        return users.enter_context(subprocess.Popen(command, text=True, start_new_session=True, **pipes))

    with ExitStack() as users:
        yield start


def url_of(user):
    url = user.stdout.readline().strip()
    assert url, user.stderr.read()
    return url


def answers(url):
    with suppress(OSError, asyncpg.PostgresError):
        return run_sql(url, "SELECT 1") == [(1,)]
    return False


def watcher_of(user):
    """The command's only child."""
    children = PROC / f"{user.pid}/task/{user.pid}/children"
    if children.exists():  # slim images have no pgrep
        return int(children.read_text())
    return int(subprocess.check_output(["pgrep", "-P", str(user.pid)]))


def test_racing_first_users_share_one_server_that_stops_with_the_last(tmp_path, start_user):
    *early, last = users = [start_user(tmp_path) for _ in range(3)]
    [url] = {url_of(user) for user in users}
    pid = postmaster_pid(tmp_path)
    for user in early:
        # This also shows that no child keeps the command's pipes open.
        assert user.communicate(timeout=60)[0] == ""
        assert user.returncode == 0
    assert answers(url)
    assert postmaster_pid(tmp_path) == pid
    last.communicate(timeout=60)
    assert not (tmp_path / "postgres/data/postmaster.pid").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_to_the_first_users_group_spares_the_others(home, start_user, ending):
    first = start_user(home)
    url_of(first)
    pid, watcher = postmaster_pid(home), watcher_of(first)
    with embedded_postgres(home) as server:
        os.killpg(first.pid, ending)
        first.communicate(timeout=60)
        wait_until(lambda: not is_running(watcher))
        assert answers(server.url("shared"))
        assert postmaster_pid(home) == pid
    wait_until(lambda: not is_running(pid))


def test_stops_cleanly_when_its_last_user_is_killed(home, start_user):
    user = start_user(home)
    url_of(user)
    pid = postmaster_pid(home)
    user.kill()
    wait_until(lambda: not is_running(pid))
    assert (home / "postgres/server.log").read_text().endswith("database system is shut down\n")


def test_a_server_left_with_no_user_or_watcher_is_taken_over(home, start_user):
    user = start_user(home)
    url_of(user)
    pid = postmaster_pid(home)
    os.kill(watcher_of(user), signal.SIGKILL)
    user.kill()
    user.wait()
    with embedded_postgres(home):
        assert postmaster_pid(home) == pid
    wait_until(lambda: not is_running(pid))


def test_recovers_when_all_is_killed_and_the_pid_is_reused(home, start_user):
    user = start_user(home)
    run_sql(url_of(user), "INSERT INTO t VALUES ('committed')")
    pid, data = postmaster_pid(home), home / "postgres/data"
    for victim in (watcher_of(user), user.pid, pid):
        os.kill(victim, signal.SIGKILL)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=data.stat().st_uid) as bystander:
        for file in (data / "postmaster.pid", data / ".s.PGSQL.5432.lock"):
            file.write_text(file.read_text().replace(str(pid), str(bystander.pid), 1))
        with embedded_postgres(home) as server:
            assert ("committed",) in run_sql(server.url("shared"), "TABLE t")
        assert bystander.poll() is None


def test_the_same_url_works_again_though_a_busy_backend_outlives_the_postmaster(home):
    spin = "DO $$ BEGIN SET LOCAL application_name = 'spin'; LOOP END LOOP; END $$"
    spinning = "SELECT pid FROM pg_stat_activity WHERE application_name = 'spin'"
    with ThreadPoolExecutor(1) as thread, embedded_postgres(home) as server:
        url = server.url("shared")
        run_sql(url, "INSERT INTO t VALUES ('before the crash')")
        thread.submit(run_sql, url, "SET statement_timeout = '100s'", spin)
        [(orphan,)] = wait_until(lambda: run_sql(url, spinning))
        os.kill(postmaster_pid(home), signal.SIGKILL)
        wait_until(lambda: not is_running(orphan) and answers(url))
        assert ("before the crash",) in run_sql(url, "TABLE t")


def test_a_swept_temporary_folder_is_restored_without_a_restart(home):
    with embedded_postgres(home) as server:
        url, pid = server.url("shared"), postmaster_pid(home)
        server.socket_folder.unlink()
        server.socket_folder.parent.rmdir()
        wait_until(lambda: answers(url))
        assert postmaster_pid(home) == pid


def test_recovers_from_being_killed_during_initdb(tmp_path, start_user):
    user = start_user(tmp_path)
    wait_until(lambda: list(tmp_path.glob("postgres/unfinished-*/PG_VERSION")))
    user.kill()
    user.wait()
    with embedded_postgres(tmp_path) as server:
        assert answers(server.url("fresh"))
    wait_until(lambda: not list(tmp_path.glob("postgres/unfinished-*/*")))


def test_a_server_that_dies_while_starting_is_started_again(home, monkeypatch):
    launch = postmaster._launch

    def launch_and_kill(folder):
        monkeypatch.undo()
        launch(folder)
        for pid in wait_until(lambda: postmaster._processes(folder)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    monkeypatch.setattr(postmaster, "_launch", launch_and_kill)
    with embedded_postgres(home) as server:
        assert answers(server.url("shared"))


def test_a_server_started_by_other_means_is_left_alone(home):
    with embedded_postgres(home) as server:
        lock = home / "postgres/server.lock"
        lock.rename(lock.with_suffix(".aside"))  # now nothing shows that the running server is ours
        try:
            with pytest.raises(EmbeddedError, match="did not start is using"), embedded_postgres(home):
                pass
        finally:
            lock.with_suffix(".aside").rename(lock)
        assert answers(server.url("shared"))
