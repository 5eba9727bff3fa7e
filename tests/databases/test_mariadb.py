import getpass
import os
import shutil
import socket
import subprocess
import uuid

import pymysql
import pytest
from pymysql.constants import CLIENT

from catalog.sources.databases import contents, inspected
from catalog.sources.databases.address import ScanError, address_of
from catalog.sources.databases.inspected import open_inspected
from tests.databases.scanning import Scanner
from tests.postgres import wait_until

SCHEMA = """
CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(80) UNIQUE COMMENT 'Where to write',
    `%(a)s ``:b` INT)
    COMMENT 'Who buys';
CREATE TABLE orders (id INT, customer INT, total DECIMAL(9, 2),
    FOREIGN KEY (customer) REFERENCES customers (id));
CREATE TABLE totals (customer INT, spent DECIMAL(9, 2)) PARTITION BY HASH (customer) PARTITIONS 2;
CREATE TABLE log (id INT);
CREATE VIEW spend (who, spent) AS
    SELECT email, sum(total) FROM orders JOIN customers c ON c.id = customer GROUP BY 1;
CREATE PROCEDURE add_up(IN floor_ INT) COMMENT 'Adds up' BEGIN
    DELETE FROM totals;
    INSERT INTO totals SELECT customer, sum(total) + floor_ FROM orders GROUP BY customer;
END;
CREATE FUNCTION add_up(n INT) RETURNS INT DETERMINISTIC RETURN n + 1;
CREATE TRIGGER logged AFTER INSERT ON orders FOR EACH ROW INSERT INTO log VALUES (NEW.id);
INSERT INTO customers VALUES (1, 'a', NULL), (2, NULL, NULL);
ANALYZE TABLE customers
"""
FLOWS = {
    "customers.email > spend.who",
    "orders.total > spend.spent",
    "orders.customer > totals.customer",
    "orders.total > totals.spent",
    "orders.id > log.id",
}


@pytest.fixture(scope="module")
def mariadb(tmp_path_factory):
    """A server of our own: its port, and a way to run a script as its administrator."""
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not server or not shutil.which("mariadb-install-db"):
        pytest.skip("MariaDB is not installed: apt-get install mariadb-server-core mariadb-client-core")
    folder = tmp_path_factory.mktemp("maria")
    common = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
    common += ["--innodb-log-file-size=4M", "--innodb-flush-method=nosync"]
    install = ["mariadb-install-db", *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
    subprocess.run(install, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    listening = [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/s"]

    def run(script):
        options = {"user": "root", "client_flag": CLIENT.MULTI_STATEMENTS, "autocommit": True}
        with (
            pymysql.connect(unix_socket=f"{folder}/s", **options) as connection,
            connection.cursor() as cursor,
        ):
            cursor.execute(script)

    with subprocess.Popen([server, *common, *listening], stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: (folder / "s").exists() or process.poll() is not None)
            yield port, run
        finally:
            process.kill()


@pytest.fixture
def shop(mariadb, server_url):
    (port, run), name = mariadb, f"shop_{uuid.uuid4().hex[:8]}"
    scanner = Scanner(server_url, f"mysql+pymysql://root@127.0.0.1:{port}/{name}", f"{name}.")
    run(f"CREATE DATABASE {name}")
    scanner.run = lambda script: run(f"USE {name}; {script}")
    scanner.run(SCHEMA)
    return scanner


def test_a_scan_and_a_rescan(shop, mariadb):
    assert shop.warnings("--profile") == []
    found = shop.datasets()
    customers = found["customers"]
    assert set(found) == {"customers", "orders", "totals", "log", "spend"}
    assert (customers["namespace"], customers["description"]) == (
        f"mysql://127.0.0.1:{mariadb[0]}",
        "Who buys",
    )
    assert customers["columns"]["email"] == {
        "name": "email",
        "dataType": "varchar(80)",
        "description": "Where to write",
    }
    assert customers["properties"] == {"primary_key": "id", "unique_keys": "(email)"}
    assert found["orders"]["properties"] == {"foreign_keys": f"(customer) -> {shop.prefix}customers (id)"}
    assert found["totals"]["properties"] == {"table_type": "partitioned table"}
    assert (found["spend"]["kind"], found["spend"]["description"]) == ("VIEW", None)
    assert shop.flows() == FLOWS
    assert {name: job["description"] for name, job in shop.jobs().items()} == {
        "add_up(procedure)": "Adds up",
        "orders.logged": None,
    }
    measured = shop.measured("customers")
    assert (measured["estimated_row_count"], measured["row_count"], measured["%(a)s `:b.null_ratio"]) == (
        2,
        2,
        1,
    )
    shop.source = shop.source.replace("mysql+pymysql", "mariadb")
    assert shop.scan()["changed"] is False
    shop.run("DROP VIEW spend; DROP TRIGGER logged; DROP TABLE log")
    shop.scan()
    assert (shop.dropped(), shop.edges()) == ({"spend", "log"}, {"orders > totals"})


def test_what_a_user_cannot_see_is_not_dropped(shop, monkeypatch):
    shop.scan()
    user = shop.prefix[:-1]
    shop.run(f"CREATE USER {user} IDENTIFIED BY 'p@ss/w:rd'; GRANT SELECT ON orders TO {user}")
    shop.source = shop.source.replace("root@", f"{user}:p@ss/w:rd@")
    assert "may not see all of its tables or routines or triggers" in shop.warnings("--allow-removals")[0]
    assert (shop.dropped(), shop.flows()) == (set(), FLOWS)
    shop.run(f"CREATE TABLE extra (x INT); GRANT SELECT, EXECUTE ON * TO {user}")
    monkeypatch.setenv("MYSQL_PWD", "p@ss/w:rd")
    shop.source = shop.source.replace(":p@ss/w:rd", "")
    warnings = "\n".join(shop.warnings())
    assert "SHOW VIEW" in warnings
    assert "add_up(procedure): this user may not see its definition" in warnings
    shop.run("DROP TABLE extra")
    shop.scan()
    assert (shop.dropped(), shop.flows()) == ({"extra"}, FLOWS)


def test_an_unknown_kind_of_database_needs_only_the_inspector(shop, monkeypatch):
    monkeypatch.setattr(inspected, "_BACKENDS", {})
    only_ours = ("--include", f"{shop.prefix}*")
    shop.scan(*only_ours, "--profile")
    assert shop.flows() == {"customers.email > spend.who", "orders.total > spend.spent"}
    assert shop.measured("log")["row_count"] == 0
    shop.run("DROP TABLE log")
    shop.scan(*only_ours)
    assert shop.dropped() == set()
    shop.scan(*only_ours, "--allow-removals")
    assert shop.dropped() == {"log"}


def test_a_wrong_password_or_database_is_refused(shop):
    result = shop.command("ingest", shop.source.replace("root@", "root:hunter2@"), status=1)
    assert "cannot connect: Access denied for user 'root'" in result.stderr
    assert "hunter2" not in result.output
    assert "Unknown database" in shop.command("ingest", shop.source + "x", status=1).stderr


def test_the_session_cannot_write_or_run_for_long(shop, monkeypatch):
    monkeypatch.setattr(contents, "PROFILE_SECONDS", 0.1)
    with open_inspected(address_of(shop.source), trusts_listing=False) as session:
        with pytest.raises(ScanError, match="READ ONLY"):
            session.rows("INSERT INTO log VALUES (1)")
        with pytest.raises(ScanError, match="max_statement_time"):
            session.rows("SELECT sleep(9) FROM customers")
