from tests.databases.scanning import Scanner
from tests.databases.test_database_files import in_duckdb, in_sqlite


def test_an_unchanged_definition_follows_its_tables_columns(server_url, tmp_path):
    path = in_sqlite(
        tmp_path / "shop.db",
        """
        CREATE TABLE a (x INT, y INT); CREATE TABLE b (p INT, q INT); CREATE TABLE clock (n INT);
        CREATE TRIGGER copied AFTER INSERT ON clock BEGIN INSERT INTO b SELECT * FROM a; END;
        """,
    )
    shop = Scanner(server_url, path)
    shop.scan()
    assert shop.flows() == {"a.x > b.p", "a.y > b.q"}
    in_sqlite(path, "DROP TABLE a; CREATE TABLE a (y INT, z INT); ALTER TABLE b RENAME q TO r")
    assert shop.warnings() == []
    assert shop.flows() == {"a.y > b.p", "a.z > b.r"}
    assert not shop.scan()["changed"]


def test_a_duckdb_view_has_the_columns_that_its_star_now_gives(server_url, tmp_path):
    (tmp_path / "f.csv").write_text("n\n1\n")
    path = in_duckdb(
        tmp_path / "lake.duckdb",
        f"""
        CREATE TABLE a (x INT, y INT); CREATE VIEW v AS SELECT * EXCLUDE (y) FROM a;
        CREATE VIEW "w w" AS FROM v; CREATE VIEW f AS FROM '{tmp_path}/f.csv';
        """,
    )
    lake = Scanner(server_url, path, "lake.main.")
    lake.scan()
    in_duckdb(path, "ALTER TABLE a ADD z TEXT; ALTER TABLE a RENAME x TO k")
    assert [each for each in lake.warnings() if not each.startswith("main.f")] == []
    found = lake.datasets()
    assert {name: each["dataType"] for name, each in found["w w"]["columns"].items()} == {
        "k": "INTEGER",
        "z": "VARCHAR",
    }
    assert list(found["f"]["columns"]) == ["n"]
    assert lake.flows() >= {"a.k > v.k", "a.z > v.z", "v.k > w w.k", "v.z > w w.z"}
