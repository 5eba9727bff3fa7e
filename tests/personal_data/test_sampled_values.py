import sqlite3
from contextlib import closing

import pytest

from catalog.sources.databases.value_kinds import category_of
from tests.databases.conftest import shop  # noqa: F401
from tests.databases.scanning import Scanner

TAGS = "{ columns { nodes { name tagAssignments { tag { name } value authority } } } }"
TABLE = """CREATE TABLE t (a text, b bigint, c text, late text, n integer);
    INSERT INTO t WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 1100)
    SELECT 'ann' || n || '@example.org', 4111111111111111, 'plain',
    CASE WHEN n > 1050 THEN '078-05-1120' END, n FROM s;"""
FOUND = {"a": "email", "b": "payment_card", "late": "national_id"}


@pytest.mark.parametrize(
    ("category", "values"),
    [
        ("email", ["ann.o'neil+x@mail.example.org", "zoë@münchen.example"]),
        ("phone", ["+44 20 7946 0958", "+14155550132", "(415) 555-0132", "415.555.0132", "020 7946 0958"]),
        ("payment_card", ["4111 1111 1111 1111", "5555-5555-5555-4444", "378282246310005"]),
        ("bank_account", ["GB82 WEST 1234 5698 7654 32", "de89370400440532013000"]),
        ("national_id", ["078-05-1120"]),
        ("ip_address", ["192.0.2.1", "2001:db8::1", "192.0.2.1/32"]),
        (
            None,
            ["4111111111111112", "GB83WEST12345698765432", "000-12-3456", "490154203237518", "1767225600"],
        ),
        (None, ["2026-01-05", "01-05-2026", "05 01 2026", "12:30:45", "10.0.0.0/8", "1.2.3", "+51.5073509"]),
        (None, ["logo@2x.png", "react@18.2.0", "https://ann@example.org", "123456789", "978-0-306-40615-7"]),
    ],
)
def test_values_are_known_by_their_form(category, values):
    assert {value: category_of([value] * 3) for value in values} == dict.fromkeys(values, category)


def test_four_in_five_must_fit():
    assert category_of(["a@example.org"] * 80 + ["n/a"] * 20) == "email"
    assert category_of(["a@example.org"] * 79 + ["n/a"] * 21) is None


def tagged(scanner):
    found = [(c["name"], tag) for c in scanner.query(TAGS)["columns"]["nodes"] for tag in c["tagAssignments"]]
    assert all((tag["tag"]["name"], tag["authority"]) == ("pii", "INFERRED") for _, tag in found)
    return {name: tag["value"] for name, tag in found}


def test_a_tag_lasts_until_a_profile_finds_other_values(shop, catalog):  # noqa: F811
    shop.run(TABLE + "ALTER TABLE t ADD h inet DEFAULT '192.0.2.1'")
    assert "example.org" not in str(shop.scan("--profile"))
    assert tagged(shop) == FOUND | {"h": "ip_address"}
    shop.run("UPDATE t SET a = 'gone', late = NULL; ALTER TABLE t ADD more text")
    shop.scan()
    assert tagged(shop) == FOUND | {"h": "ip_address"}
    shop.scan("--profile")
    assert tagged(shop) == {"b": "payment_card", "late": "national_id", "h": "ip_address"}
    tables = catalog.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
    stored = str([catalog.sql(f'SELECT t::text FROM "{name}" t') for (name,) in tables])
    assert "payment_card" in stored and "example.org" not in stored and "4111111111111111" not in stored


def test_files_are_classified_and_an_error_quotes_no_value(server_url, tmp_path):
    import duckdb

    with duckdb.connect(tmp_path / "lake.duckdb") as connection:
        connection.execute(TABLE.replace("late", "later"))
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.executescript(TABLE + "CREATE TABLE u AS SELECT 'secret' || CAST(x'ff' AS text) AS v;")
    assert Scanner(server_url, tmp_path / "lake.duckdb").warnings("--profile") == []
    scanner = Scanner(server_url, tmp_path / "shop.db")
    [warning] = scanner.warnings("--profile")
    assert "not checked for personal data" in warning and "secret" not in warning
    assert tagged(scanner) == FOUND | {"later": "national_id"}


def test_a_sampled_tag_flows_and_yields_to_a_person(server_url, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.executescript(TABLE + "CREATE VIEW v AS SELECT a AS z FROM t")
    scanner = Scanner(server_url, tmp_path / "shop.db")
    scanner.scan("--profile")
    scanner.query('mutation { annotate(input: [{ref: "t.b", removeTags: ["pii"]}]) { changed } }')
    scanner.scan("--profile")
    found = {each["column"]["name"]: each["reasons"][0] for each in scanner.command.json("pii")["places"]}
    assert {name: each["kind"] for name, each in found.items()} == {
        "a": "CLASSIFIED",
        "late": "CLASSIFIED",
        "z": "INHERITED",
    }
    assert found["z"]["detail"].startswith("Values sampled from sqlite:")
