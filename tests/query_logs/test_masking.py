import random

import pytest

from catalog.model.errors import InvalidRecord
from catalog.model.masks import CUT_MARK
from catalog.sources.query_logs.masking import Masker


def masked(text, dialect="", **options):
    return Masker().mask(text, dialect, **options)


@pytest.mark.parametrize(
    ("dialect", "literal"),
    [
        *(("", each) for each in ("'se''cret'", "7731", "77.31", ".7731", "7.7e31", "-7731", "0x7731")),
        *(("postgres", each) for each in ("$$se'cret$$", "$a$ $$secret$a$", r"E'se\'cret'", "U&'secret'")),
        *(("postgres", each) for each in (r"'secret\'", "B'1011'", "7_731", "'-- secret'", "'/* secret'")),
        *(("mysql", each) for each in ('"secret"', r"'se\'cret'", "_utf8'secret'", "x'7731'")),
        *(("bigquery", each) for each in ("'''se'cret'''", '"""se\ncret"""', "r'secret'", 'b"secret"')),
        *(("spark", each) for each in ("7731L", "77.31BD", r"r'secret\'")),
        *(("oracle", each) for each in ("q'[se'cret]'", "nq'!se'cret!'")),
        ("snowflake", "$$secret$$"),
        ("tsql", "N'secret'"),
        ("", r"'se\'cret'"),
    ],
)
def test_a_literal_is_masked(dialect, literal):
    mask = "'?'" if literal[-1] in "'\"$" else "0"
    assert masked(f"SELECT a FROM t WHERE b = {literal} AND c", dialect) == (
        f"SELECT a FROM t WHERE b = {mask} AND c"
    )


@pytest.mark.parametrize(
    ("dialect", "text", "expected"),
    [
        ("", "SELECT a -- it's ana\n FROM /* bo */ t", "SELECT a FROM t"),
        ("postgres", "SELECT a /* x /* y */ z */ FROM t", "SELECT a FROM t"),
        ("mysql", "SELECT a # ana\nFROM t", "SELECT a FROM t"),
        ("snowflake", "SELECT a // ana\nFROM t", "SELECT a FROM t"),
        ("", 'SELECT `a` FROM t WHERE b = "x"', "SELECT `a` FROM t WHERE b = '?'"),
        ("", "SELECT 1 FROM t WHERE a IN (1, -2, NULL, 'x', $4)", "SELECT 0 FROM t WHERE a IN ('?')"),
        ("", "SELECT a FROM t WHERE (a, b) IN ((1, 2), (3, 4))", "SELECT a FROM t WHERE (a, b) IN ((0, 0))"),
        ("", "INSERT INTO t VALUES (1, 'a'), (2, NULL),(3, 'c')", "INSERT INTO t VALUES ('?', '?')"),
        (
            "",
            "INSERT INTO t VALUES (1), (2), ((SELECT a FROM s))",
            "INSERT INTO t VALUES ('?'), ((SELECT a FROM s))",
        ),
        (
            "",
            "SELECT a FROM t GROUP BY 1, 2 ORDER BY 2 DESC LIMIT 5, 6",
            "SELECT a FROM t GROUP BY 1, 2 ORDER BY 2 DESC LIMIT 0, 0",
        ),
        ("", "SELECT a FROM t ORDER BY 7 * a, f(a, 7)", "SELECT a FROM t ORDER BY 0 * a, f(a, 0)"),
        ("", "SELECT CHAR(65), a::DECIMAL(9, 2) FROM t2", "SELECT CHAR(0), a::DECIMAL(9, 2) FROM t2"),
        ("bigquery", "SELECT a-7 FROM my-app-7.sales.t", "SELECT a-0 FROM my-app-7.sales.t"),
        ("snowflake", "SELECT $1 FROM IDENTIFIER('a.b')", "SELECT $1 FROM IDENTIFIER('a.b')"),
        (
            "",
            "SELECT * FROM t PIVOT (sum(a) FOR b IN ('x', 'y' AS z))",
            "SELECT * FROM t PIVOT (sum(a) FOR b IN ('x', '?' AS z))",
        ),
        (
            "",
            "CREATE TABLE t AS SELECT a FROM s WHERE location = '/x'",
            "CREATE TABLE t AS SELECT a FROM s WHERE location = '?'",
        ),
        ("", "SELECT trim('a' FROM 'b/c') FROM t", "SELECT trim('?' FROM '?') FROM t"),
        (
            "redshift",
            "COPY t FROM 's3://b/k?sig=x' CREDENTIALS AS 'x'",
            "COPY t FROM 's3://b/k' CREDENTIALS AS '?'",
        ),
        (
            "redshift",
            "UNLOAD ('SELECT a FROM t WHERE b = ''x''') TO 's3://b/k'",
            "UNLOAD ('SELECT a FROM t WHERE b = ''?''') TO 's3://b/k'",
        ),
        ("postgres", "COPY t FROM PROGRAM 'cat /x'", "COPY t FROM PROGRAM '?'"),
        ("postgres", "DO $$ BEGIN PERFORM 'x'; END $$", "DO 'BEGIN PERFORM ''?''; END'"),
        ("clickhouse", "INSERT INTO t FORMAT CSV ana,it's", "INSERT INTO t VALUES ('?')"),
        (
            "duckdb",
            "FROM a JOIN b ON x IS DISTINCT FROM 'a@b.org'",
            "FROM a JOIN b ON x IS DISTINCT FROM '?'",
        ),
        ("", "SELECT a, url('/x'), m['k'], j->>'k' FROM t", "SELECT a, url('?'), m['?'], j->>'?' FROM t"),
        ("", "BEGIN; SELECT ';' FROM t;;", "BEGIN\nSELECT '?' FROM t"),
        (
            "",
            "INSERT INTO t SELECT a FROM s WHERE b = 'sec",
            f"INSERT INTO t SELECT a FROM s WHERE b ={CUT_MARK}",
        ),
        ("", "INSERT INTO t SELECT f(a, ", f"INSERT INTO t SELECT f{CUT_MARK}"),
    ],
)
def test_what_is_kept(dialect, text, expected):
    assert masked(text, dialect) == expected


def test_quoting_that_depends_on_an_unknown_dialect_is_refused():
    with pytest.raises(InvalidRecord, match="--dialect"):
        masked(r"SELECT 'a\', secret, \'b' FROM t")


def test_remembering_changes_no_answer():
    chance, remembering = random.Random(4), Masker()
    values = ["1", "2", "'a'", "'day'", "'/x'", '"Q"', '"R"', "/* c */ 3"]
    forms = [
        "SELECT f({}) FROM t GROUP BY {}",
        "SELECT date_trunc({}, a) FROM IDENTIFIER({})",
        "COPY {} FROM {}",
    ]
    for _ in range(1500):
        text = chance.choice(forms).format(*chance.choices(values, k=2))
        assert remembering.mask(text, "postgres") == masked(text, "postgres")


@pytest.mark.parametrize("dialect", ["", "postgres", "snowflake", "mysql", "bigquery", "tsql", "oracle"])
def test_no_cut_of_a_statement_shows_a_literal(dialect):
    text = "INSERT INTO t SELECT 'zzz', /* zzz */ f(999, 'z''z') FROM s -- zzz\nWHERE a IN (9.9, 'z, z')"
    for end in range(len(text)):
        assert not {"z", "9"} & set(masked(text[:end], dialect))


@pytest.mark.parametrize(
    "text",
    [
        'SELECT a FROM t WHERE b = "secret" OR "secret" = c OR d IN ("secret", "secret2")',
        'SELECT "secret", concat(a, "secret"), CASE WHEN a THEN "secret" END AS "kept" FROM t',
        'SELECT trim("secret" FROM "secret") FROM t WHERE a IS DISTINCT FROM "secret"',
        'INSERT INTO t (a) VALUES ("secret")',
        'INSERT INTO t VALUES ("secret")',
        'UPDATE t SET a = "secret", b = DATE "secret"',
        'CREATE TABLE t (a ENUM("secret") DEFAULT "secret") OPTIONS ("secret" = "secret")',
        'CALL p("secret")',
        'SELECT a FROM "t"; SELECT a FROM t WHERE b = "secret',
    ],
)
def test_with_no_dialect_what_may_be_a_string_is_masked(text):
    assert "secret" not in masked(text)


@pytest.mark.parametrize(
    "text",
    [
        'SELECT "a" FROM "t" WHERE "b" = "c"',
        'SELECT "a", t."b" FROM t',
        'INSERT INTO s.t ("a") SELECT "b" FROM u',
        'UPDATE t SET "a" = "b"',
        'SELECT "n" FROM (SELECT a AS "n" FROM t) s',
        'SET search_path TO "Sales", public',
    ],
)
def test_with_no_dialect_what_must_be_a_name_is_kept(text):
    assert masked(text) == text


def test_an_amount_of_money_is_masked():
    assert masked("SELECT $action FROM t WHERE a = $77.31", "tsql") == "SELECT $action FROM t WHERE a = '?'"
