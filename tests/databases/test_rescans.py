from tests.databases.scanning import Scanner
from tests.databases.test_database_files import in_sqlite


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
