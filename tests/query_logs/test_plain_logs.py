"""Logs of `text,time,user`, through the real command."""

import pytest

from tests.databases.scanning import Scanner
from tests.query_logs.logs import in_turn, save


@pytest.fixture
def log_of(server_url, tmp_path):
    return lambda *texts: Scanner(server_url, save(tmp_path / "log.csv", in_turn(*texts)))


def test_a_double_quoted_string_is_not_taken_for_a_column(log_of):
    log = log_of('INSERT INTO b (x, y) SELECT x, "secret" FROM a WHERE z = "secret"')
    assert any("Give --dialect" in each for each in log.warnings())
    assert set(log.datasets()["a"]["columns"]) == {"x", "z"}
    assert log.flows() == {"a.x > b.x"}


def test_one_masked_name_is_not_followed_to_another(log_of):
    log = log_of(
        'INSERT INTO b (x) SELECT "q" FROM (SELECT m "p", n "q" FROM a) s',
        'INSERT INTO c (x) WITH s ("p", k) AS (SELECT m, n FROM a) SELECT "q" FROM s, d',
        'CREATE TEMP TABLE t AS SELECT m "p" FROM a',
        'INSERT INTO e (x) SELECT "q" FROM t, d',
    )
    log.scan()
    assert log.flows() == set()
    assert "TRACED" not in {log.datasets()[name]["lineageStatus"] for name in "bce"}
    log.scan("--dialect", "postgres")
    assert "a.n > b.x" in log.flows()


def test_the_summary_counts_each_run(log_of):
    log = log_of("SELECT x FROM a WHERE y = 1", "SELECT x FROM a WHERE y = 2", "SELECT y FROM a")
    assert "Read 1 file with 3 logged statements (2 distinct)." in log.command("ingest", log.source).stdout
    assert log.scan()["records"] == 3


def test_a_name_without_its_database_is_warned_about_once(log_of):
    log = log_of("SELECT x FROM pg_class", "SELECT x FROM sales.orders", "SELECT y FROM sales.items")
    (warning,) = log.warnings("--namespace", "postgres://db")
    assert "which database sales.orders is in" in warning
    assert log.warnings("--namespace", "postgres://db", "--database", "shop") == []
    assert log.warnings("--namespace", "mysql://db") == []
