import sqlite3
from contextlib import closing

from tests.cli.running import Command

TABLES = """
CREATE TABLE raw_customers (id INTEGER, tenure INTEGER, phone TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
    INSERT INTO raw_customers SELECT i, nullif(i, 1), 'x' FROM n;
CREATE VIEW stg_customers AS SELECT id, tenure AS customer_tenure FROM raw_customers;
CREATE TABLE dim_customers AS SELECT * FROM stg_customers;
"""
BREAKAGE = """
PRAGMA legacy_alter_table = ON;
DROP TABLE raw_customers;
CREATE TABLE raw_customers (id INTEGER, tenure_days INTEGER, phone BLOB);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
    INSERT INTO raw_customers SELECT i, nullif(i, 1), 'x' FROM n;
UPDATE dim_customers SET customer_tenure = NULL WHERE id <= 225;
"""


def test_two_scans_show_the_rename(server_url, tmp_path):
    command, path = Command(CATALOG_URL=server_url), tmp_path / "shop.db"
    for script in (TABLES, BREAKAGE):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)
        command("ingest", f"sqlite:///{path}", "--profile")
    answer = command.json("why", "stg_customers.customer_tenure")
    assert [cause["kind"] for cause in answer["causes"]] == ["COLUMN_RENAMED"]
    assert answer["causes"][0]["urn"].endswith("raw_customers:tenure")
    # A scan cannot see what fills a table, and says so.
    answer = command.json("why", "dim_customers.customer_tenure")
    assert (answer["symptom"]["kind"], answer["causes"]) == ("NULL_RATIO_JUMP", [])
    assert [gap["reason"] for gap in answer["gaps"]] == ["UNKNOWN"]
