"""What `--workers` does when one of its processes dies."""

import os
import signal

import pytest

from catalog.api.monitoring.metrics import SHARED_FOLDER
from catalog.cli.metric_files import new_folder
from tests.openlineage_events import run_event
from tests.operations.watching import real_server
from tests.postgres import run_sql, wait_until
from tests.scaling.servers import running_postgres


def two_workers(database_url, folder):
    return real_server(database_url, folder, "--workers", "2", CATALOG_LOG_LEVEL="info")


def once_served_by(server, count):
    def workers():
        assert server.process.poll() is None, server.log.read_text()
        server.http.get("/")
        pids = {each["pid"] for each in server.records() if each["message"] == "request"}
        return len(pids) == count and pids

    return wait_until(workers)


@pytest.mark.slow
def test_a_worker_is_replaced_while_postgres_is_away(tmp_path):
    with running_postgres() as postgres, two_workers(postgres.url(), tmp_path) as server:
        first = once_served_by(server, 2)
        postgres.stop()
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        once_served_by(server, 4)
        assert server.http.get("/health").status_code == 503
        postgres.start()
        assert server.http.post("/api/v1/lineage", json=run_event(["a"], ["b"])).status_code == 200


@pytest.mark.slow
def test_a_worker_that_cannot_start_ends_the_server_as_a_failure(database_url, tmp_path):
    with two_workers(database_url, tmp_path) as server:
        first = once_served_by(server, 2)
        run_sql(database_url, "UPDATE catalog_version SET version_num = '9999'")
        os.kill(min(first), signal.SIGKILL)
        assert server.process.wait(60) == 1
    assert "a newer release" in server.log.read_text()
    assert list(tmp_path.glob("catalog-metrics-*")) == []


def test_a_new_server_removes_only_the_folders_that_none_uses(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv(SHARED_FOLDER, "")
    abandoned, other = tmp_path / "catalog-metrics-old", tmp_path / "other"
    with new_folder():
        [used] = tmp_path.iterdir()
        for folder in (used, abandoned, other):
            folder.mkdir(exist_ok=True)
            (folder / "counter_1.db").touch()
        (tmp_path / "catalog-metrics-link").symlink_to(other)
        with new_folder():
            assert {each.parent for each in tmp_path.rglob("*.db")} == {used, other}
