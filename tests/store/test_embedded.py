"""The embedded Postgres in ordinary use."""

import asyncio
import os
import pwd
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import asyncpg
import pytest

from catalog.store.embedded import EmbeddedError, account, embedded_postgres, memory
from catalog.store.embedded.folder import MAX_LOG_BYTES
from tests.postgres import is_running, postmaster_pid, run_sql, wait_until

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home") / """Jo's "data", 100% $HOME \\ é""" / ("long" * 30)


def databases(server, prefix):
    rows = run_sql(server.url("postgres"), "SELECT datname FROM pg_database")
    return {name for (name,) in rows if name.startswith(prefix)}


def test_keeps_data_inside_an_awkward_home_across_restarts(home):
    with embedded_postgres(home) as server:
        run_sql(server.url("kept"), "CREATE TABLE t AS SELECT 'Ä 表' AS word")
        [(file,)] = run_sql(server.url("kept"), "SELECT pg_relation_filepath('t')")
        pid, shortcut = postmaster_pid(home), server.socket_folder.parent
        assert (shortcut.stat().st_uid, stat.S_IMODE(shortcut.stat().st_mode)) == (os.geteuid(), 0o700)
    wait_until(lambda: not is_running(pid))
    assert not shortcut.exists()
    assert (home / "postgres/data" / file).resolve().is_relative_to(home)
    assert "Ä 表".encode() in (home / "postgres/data" / file).read_bytes()
    with embedded_postgres(home) as server:
        assert run_sql(server.url("kept"), "TABLE t") == [("Ä 表",)]


def test_is_durable_and_has_no_network_port_whatever_the_environment(home, monkeypatch):
    for name, value in {"PGPORT": "1", "PGDATA": "/nowhere", "PGUSER": "x", "LC_ALL": "xx_XX"}.items():
        monkeypatch.setenv(name, value)
    expected = {"fsync": "on", "listen_addresses": "", "jit": "off", "server_encoding": "UTF8"}
    with embedded_postgres(home) as server:
        url = server.url("settings")
        assert expected.items() <= set(run_sql(url, "SELECT name, setting FROM pg_settings"))
        assert run_sql(url, "CREATE EXTENSION pg_trgm", "SELECT similarity('a', 'a'), lower('Ä')") == [
            (1, "Ä")
        ]
        assert run_sql(
            url,
            "SELECT (setting = 'lz4') = ('lz4' = ANY (enumvals)) FROM pg_settings WHERE name ~ 'toast_comp'",
        ) == [(True,)]


def test_log_holds_no_statement_or_value_and_is_bounded(home):
    log = home / "postgres/server.log"
    with embedded_postgres(home) as server:
        with pytest.raises(asyncpg.DataError):
            run_sql(server.url("postgres"), "SELECT 'hunter2'::int")
        assert "hunter2" not in log.read_text()
        run_sql(
            server.url("postgres"), f"DO $$ BEGIN RAISE LOG '%', repeat('x', 3 * {MAX_LOG_BYTES}); END $$"
        )
        wait_until(lambda: log.stat().st_size < MAX_LOG_BYTES)
    assert log.with_suffix(".log.old").stat().st_size <= MAX_LOG_BYTES
    assert "shut down" in log.read_text()


def test_a_shortcut_that_is_no_longer_private_is_not_used(home, tmp_path):
    with embedded_postgres(home):
        pass
    planted = tmp_path / "planted"
    planted.mkdir()
    planted.chmod(0o777)
    (home / "postgres/shortcut").symlink_to(planted)
    with embedded_postgres(home) as server:
        assert run_sql(server.url("postgres"), "SELECT 1") == [(1,)]
        assert not list(planted.iterdir())


@pytest.mark.parametrize("name", ['a"; DROP DATABASE postgres; --', "Ü/ber?x=1#%41"])
def test_a_database_name_stays_text(postgres, name):
    assert run_sql(postgres.url(name), "SELECT current_database()") == [(name,)]


@pytest.mark.parametrize("name", ["", "é" * 32, "a\0b"])
def test_a_name_that_postgres_would_alter_is_refused(postgres, name):
    with pytest.raises(EmbeddedError, match="cannot name a database"):
        postgres.url(name)


def test_racing_callers_get_one_database(postgres):
    with ThreadPoolExecutor(8) as threads:
        [url] = set(threads.map(postgres.url, ["raced"] * 8))
    assert run_sql(url, "SELECT current_database()") == [("raced",)]


def test_a_half_dropped_database_is_made_again(postgres):
    postgres.url("half")
    run_sql(postgres.url("postgres"), "UPDATE pg_database SET datconnlimit = -2 WHERE datname = 'half'")
    assert run_sql(postgres.url("half"), "SELECT 1") == [(1,)]


def test_drop_unused_spares_the_kept_the_busy_and_other_prefixes(postgres):
    async def drop_while_connected():
        connection = await asyncpg.connect(postgres.url("day_busy"))
        postgres.drop_unused("day_", keep="day_new")
        await connection.close()

    for name in ("day_old", "day_new", "dayXother"):
        postgres.url(name)
    asyncio.run(drop_while_connected())
    assert databases(postgres, "day") == {"day_new", "day_busy", "dayXother"}


def test_a_home_that_is_a_file_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EmbeddedError, match="Set CATALOG_HOME"), embedded_postgres(tmp_path / "file"):
        pass


def test_damaged_data_is_reported_and_left_alone(tmp_path):
    (tmp_path / "postgres/data").mkdir(parents=True)
    (tmp_path / "postgres/data/precious").touch()
    with pytest.raises(EmbeddedError, match="PG_VERSION"), embedded_postgres(tmp_path):
        pass
    assert (tmp_path / "postgres/data/precious").exists()


def test_a_failed_start_quotes_the_log(home):
    with embedded_postgres(home):
        pass
    overrides = home / "postgres/data/postgresql.auto.conf"
    overrides.write_text("no_such_setting = 1\n")
    try:
        with pytest.raises(EmbeddedError, match="no_such_setting"), embedded_postgres(home):
            pass
    finally:
        overrides.write_text("")


@as_root
def test_a_folder_made_by_another_user_is_refused(tmp_path):
    (tmp_path / "postgres").mkdir()
    os.chown(tmp_path / "postgres", pwd.getpwnam("nobody").pw_uid, -1)
    with pytest.raises(EmbeddedError, match="belongs to another user"), embedded_postgres(tmp_path):
        pass


@as_root
def test_root_opens_no_folder_and_takes_over_a_restored_copy(home, tmp_path):
    with embedded_postgres(home) as server:
        run_sql(server.url("copied"), "CREATE TABLE t AS SELECT 7")
    copy = tmp_path / "copy"
    subprocess.run(["cp", "-R", home, copy], check=True)  # the files become root's
    tmp_path.chmod(0o700)
    with embedded_postgres(copy) as server:
        assert run_sql(server.url("copied"), "TABLE t") == [(7,)]
        assert Path(f"/proc/{postmaster_pid(copy)}").stat().st_uid != 0
        assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path, copy, copy / "postgres")} == {0o700}


@as_root
def test_root_stops_a_server_that_runs_as_an_earlier_stand_in(home, monkeypatch):
    with embedded_postgres(home):
        monkeypatch.setattr(account, "stand_in", lambda: pwd.getpwnam("daemon"))
    assert not (home / "postgres/data/postmaster.pid").exists()


def test_a_command_with_closed_streams_can_use_it(home):
    script = (
        "import os, pathlib, sys\n"
        "from catalog.store.embedded import embedded_postgres\n"
        "os.closerange(0, 3)\n"
        "with embedded_postgres(pathlib.Path(sys.argv[1])) as server: server.url('streamless')"
    )
    subprocess.run([sys.executable, "-c", script, home], check=True, timeout=60)
    with embedded_postgres(home) as server:
        assert databases(server, "streamless") == {"streamless"}


@pytest.mark.parametrize(("limit", "megabytes"), [(4 * 2**30, 512), (2**28, 128)])
def test_the_page_cache_fits_a_containers_limit(tmp_path, monkeypatch, limit, megabytes):
    (tmp_path / "unlimited").write_text("max\n")
    (tmp_path / "limited").write_text(f"{limit}\n")
    monkeypatch.setattr(
        memory, "_LIMIT_FILES", [tmp_path / name for name in ("none", "unlimited", "limited")]
    )
    monkeypatch.setattr(memory.os, "sysconf", {"SC_PHYS_PAGES": 2**24, "SC_PAGE_SIZE": 4096}.get)
    assert memory.buffer_megabytes() == megabytes
