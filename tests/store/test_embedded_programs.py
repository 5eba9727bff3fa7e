"""Which Postgres the embedded server runs, and where it gets one."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from catalog.store.embedded import EmbeddedError, embedded_postgres, fetch, programs
from tests.postgres import run_sql


@pytest.fixture
def bare_machine(monkeypatch):
    """A folder that root's stand-in can enter, on a machine with no Postgres and an empty cache."""
    with tempfile.TemporaryDirectory(prefix="catalog test ") as name:
        folder = Path(name).resolve()
        folder.chmod(0o755)
        monkeypatch.setattr(programs, "_USUAL_PLACES", ())
        monkeypatch.setattr(os, "get_exec_path", lambda env=None: sorted(map(str, folder.glob("*/bin"))))
        monkeypatch.setattr(fetch, "cache_folder", lambda: folder / "cache/catalog")
        yield folder


def install(prefix, version, trigrams=True):
    """Files that look like an installed Postgres."""
    for folder in (prefix, prefix / "bin"):
        folder.mkdir()
        folder.chmod(0o755)
    for program in (prefix / "bin/postgres", prefix / "bin/initdb"):
        program.write_text(f"#!/bin/sh\necho 'postgres (PostgreSQL) {version}'\n")
        program.chmod(0o755)
    if trigrams:
        (prefix / "share/extension").mkdir(parents=True)
        (prefix / "share/extension/pg_trgm.control").touch()
    return prefix / "bin"


def use_installer(monkeypatch, folder, code):
    script = folder / "installer.py"
    script.write_text(f"import pathlib, sys\nprefix = pathlib.Path(sys.argv[2])\nprefix.mkdir()\n{code}")
    monkeypatch.setattr(fetch, "_INSTALLER", script)


def test_skips_a_postgres_that_is_too_old_or_lacks_trigrams(bare_machine):
    install(bare_machine / "a", "14.9")
    install(bare_machine / "b", "16.1", trigrams=False)
    good = install(bare_machine / "c", "15.2 (Debian 15.2-1)")
    assert programs.find_programs(None) == good


def test_stays_on_the_major_version_of_the_data(bare_machine, monkeypatch):
    install(bare_machine / "a", "18beta1")
    older = install(bare_machine / "b", "15.2")
    assert programs.find_programs(15) == older
    use_installer(monkeypatch, bare_machine, "(prefix / 'bin').write_text(sys.argv[1])")
    assert programs.find_programs(16).read_text() == "postgresql 16.*"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_skips_a_postgres_that_its_stand_in_cannot_reach(bare_machine):
    install(bare_machine / "a", "16.1").parent.chmod(0o700)
    reachable = install(bare_machine / "b", "16.1")
    assert programs.find_programs(None) == reachable


def test_racing_fetches_install_once_over_an_interrupted_one(bare_machine, monkeypatch, capsys):
    leftover = fetch.cache_folder() / "postgres-16/half-written"
    leftover.mkdir(parents=True)
    use_installer(monkeypatch, bare_machine, "(prefix / 'bin').mkdir()")
    with ThreadPoolExecutor(4) as threads:
        [fetched] = set(threads.map(programs.find_programs, [16] * 4))
    assert fetched.is_dir()
    assert not leftover.exists()
    assert capsys.readouterr().err.count("Fetching Postgres 16 from conda-forge") == 1


def test_a_failed_fetch_says_why_and_leaves_nothing(bare_machine, monkeypatch):
    use_installer(monkeypatch, bare_machine, "sys.exit('no route to the channel')")
    with pytest.raises(EmbeddedError, match=r"no route to the channel\n.*CATALOG_DATABASE_URL"):
        programs.find_programs(16)
    assert not (fetch.cache_folder() / "postgres-16").exists()


@pytest.mark.slow
def test_runs_conda_forges_postgres_on_a_machine_without_one(bare_machine, tmp_path, capsys):
    umask = os.umask(0o077)
    try:
        with embedded_postgres(tmp_path) as server:
            run_sql(
                server.url("t"), "CREATE EXTENSION pg_trgm", "CREATE TABLE t AS SELECT similarity('a', 'a')"
            )
    finally:
        os.umask(umask)
    with embedded_postgres(tmp_path) as server:
        assert run_sql(server.url("t"), "TABLE t") == [(1,)]
        [(version,)] = run_sql(server.url("t"), "SHOW server_version")
    assert version.startswith(f"{fetch.DEFAULT_MAJOR}.")
    assert capsys.readouterr().err.count("Fetching Postgres") == 1
