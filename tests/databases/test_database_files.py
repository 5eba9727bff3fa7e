import sqlite3
import sys
from contextlib import closing

import duckdb
import pytest

from catalog.sources.databases import contents, profiling
from catalog.sources.databases.address import ScanError, address_of
from catalog.sources.databases.duckdb_files import open_duckdb
from catalog.sources.databases.inspected import open_inspected
from tests.cli.running import Command
from tests.databases.scanning import Scanner


def in_sqlite(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def in_duckdb(path, script):
    with duckdb.connect(path) as connection:
        connection.execute(script)
    return path


def test_sqlite(server_url, tmp_path):
    path = in_sqlite(
        tmp_path / "my shop?.db",
        """
        CREATE TABLE Customers (id INTEGER PRIMARY KEY, email VARCHAR(80) UNIQUE, "%(a)s :b ?");
        CREATE TABLE orders (id INT, customer INT REFERENCES Customers (id));
        CREATE TABLE log (id INT);
        CREATE VIEW everything AS SELECT * FROM main.ORDERS;
        CREATE VIEW counted (who, n) AS SELECT email, count(*) FROM [customers] GROUP BY 1;
        CREATE VIEW broken AS SELECT x FROM gone;
        CREATE TRIGGER logged AFTER UPDATE OF id ON orders
            BEGIN INSERT OR IGNORE INTO log VALUES (new.id); END;
        INSERT INTO Customers VALUES (1, 'a', NULL), (2, NULL, NULL);
        ANALYZE;
        """,
    )
    shop, before = Scanner(server_url, path), path.read_bytes()
    assert shop.warnings("--profile") == ["broken: its columns were not read: no such table: main.gone"]
    assert path.read_bytes() == before
    found = shop.datasets()
    assert set(found) == {"Customers", "orders", "log", "everything", "counted", "broken"}
    assert found["orders"]["namespace"] == f"sqlite:{tmp_path}/my shop%3F.db"
    assert found["orders"]["properties"] == {"foreign_keys": "(customer) -> Customers (id)"}
    assert found["Customers"]["properties"] == {"primary_key": "id", "unique_keys": "(email)"}
    assert found["Customers"]["columns"]["email"]["dataType"] == "VARCHAR(80)"
    measured = shop.measured("Customers")
    assert (measured["estimated_row_count"], measured["row_count"], measured["email.null_ratio"]) == (
        2,
        2,
        0.5,
    )
    assert measured["%(a)s :b ?.null_count"] == 2
    flows = {"orders.id > everything.id", "orders.customer > everything.customer", "orders.id > log.id"}
    assert shop.flows() == flows | {"Customers.email > counted.who"}
    assert shop.scan()["changed"] is False
    in_sqlite(path, "DROP VIEW broken; DROP VIEW counted; ALTER TABLE orders ADD total REAL")
    assert shop.warnings() == []
    assert shop.flows() == flows | {"orders.total > everything.total"}
    assert shop.dropped() == {"broken", "counted"}
    assert shop.datasets()["everything"]["lineageStatus"] == "TRACED"


def test_two_files_of_one_name_stay_apart(server_url, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        in_sqlite(tmp_path / folder / "app.db", "CREATE TABLE t (x INT)")
    shop = Scanner(server_url, f"sqlite:///{tmp_path}/a/app.db")
    report = shop.scan(tmp_path / "b/app.db")
    assert (report["databases"], report["added"]["datasets"]) == (2, 2)
    in_sqlite(tmp_path / "b/app.db", "ALTER TABLE t RENAME TO u")
    shop.scan(tmp_path / "b/app.db", "--namespace", "apps", "--origin", "apps")
    shop.scan("--namespace", "apps", "--origin", "apps", "--allow-removals")
    assert shop.dropped() == set()


def test_duckdb(server_url, tmp_path, monkeypatch):
    monkeypatch.setattr(profiling, "SAMPLE_ROWS", 20_000)
    path = in_duckdb(
        tmp_path / "lake.duckdb",
        """
        CREATE SCHEMA s;
        CREATE TABLE t (id INT PRIMARY KEY, tags TEXT[], point STRUCT(x INT));
        CREATE TABLE s.t (own INT);
        CREATE TABLE child (parent INT REFERENCES t (id));
        CREATE TABLE large AS SELECT range AS n FROM range(200000);
        COMMENT ON TABLE t IS 'Things'; COMMENT ON COLUMN t.id IS 'The key';
        CREATE VIEW s.near AS SELECT * FROM t;
        CREATE VIEW s.far (p) AS FROM child;
        INSERT INTO t VALUES (1, ['a'], NULL);
        """,
    )
    lake, before = Scanner(server_url, f"duckdb:///{path}", "lake."), path.read_bytes()
    assert lake.warnings("--profile") == []
    assert path.read_bytes() == before
    table = lake.datasets()["main.t"]
    assert (table["namespace"], table["description"]) == (f"duckdb:{path}", "Things")
    assert table["columns"]["id"] == {"name": "id", "dataType": "INTEGER", "description": "The key"}
    assert lake.datasets()["main.child"]["properties"] == {"foreign_keys": "(parent) -> lake.main.t (id)"}
    assert lake.flows() == {"s.t.own > s.near.own", "main.child.parent > s.far.p"}
    assert lake.measured("main.t")["point.null_ratio"] == 1
    large = lake.measured("main.large")
    assert large["row_count"] == large["estimated_row_count"] == 200_000
    assert 0 < large["sample_row_count"] <= 20_000
    lake.source = path
    assert lake.scan()["changed"] is False
    in_duckdb(path, "DROP VIEW s.far")
    lake.scan()
    assert (lake.dropped(), lake.edges()) == ({"s.far"}, {"s.t > s.near"})


@pytest.mark.parametrize(
    ("create", "name", "opened"),
    [
        (in_sqlite, "a.db", lambda address: open_inspected(address, trusts_listing=False)),
        (in_duckdb, "a.duckdb", open_duckdb),
    ],
)
def test_the_session_cannot_write_or_run_for_long(tmp_path, monkeypatch, create, name, opened):
    monkeypatch.setattr(contents, "PROFILE_SECONDS", 0.1)
    path = create(tmp_path / name, "CREATE TABLE t (x INT)")
    with opened(address_of(str(path))) as session:
        with pytest.raises(ScanError, match=r"read-?only"):
            session.rows("INSERT INTO t VALUES (1)")
        with pytest.raises(ScanError, match="it took too long"):
            session.rows("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r")
        assert session.rows("SELECT count(*) FROM t")[0][0] == 0


def refusal(*inputs):
    (refused,) = Command().json("ingest", *inputs, "--dry-run", status=1)["refused"]
    return refused["message"]


@pytest.mark.parametrize("platform", ["sqlite", "duckdb"])
def test_a_missing_or_damaged_file_is_refused_and_left_alone(tmp_path, platform):
    path = tmp_path / f"a.{platform}"
    assert refusal(f"{platform}:///{path}") == "there is no such file"
    assert not path.exists()
    path.write_text("not a database, " * 999)
    assert "database" in refusal(path)


def test_a_missing_driver_says_what_to_install(tmp_path, monkeypatch):
    path = in_duckdb(tmp_path / "a.duckdb", "CREATE TABLE t (x INT)")
    monkeypatch.setitem(sys.modules, "duckdb", None)
    monkeypatch.setitem(sys.modules, "pymysql", None)
    assert "pip install '.[duckdb]'" in refusal(path)
    assert "pip install '.[mysql]'" in refusal(f"mysql:///shop?unix_socket={tmp_path}/none")
    assert "dialect and driver for teradata://" in refusal("teradata:///shop")
