import pytest

from catalog.sources.databases.mentions import mentions
from catalog.sql.lexer import lex


@pytest.mark.parametrize(
    ("sql", "tables"),
    [
        ("SELECT a, b FROM t x, s.u JOIN v ON x.a = f(b, c), w WHERE d IN (e, g) ORDER BY h, i", "t s.u v w"),
        (
            "SELECT 1 FROM ((t JOIN u USING (a, b)) LEFT JOIN ONLY v ON true), "
            "LATERAL f(a), (SELECT a, b FROM w) z",
            "t u v w",
        ),
        ("SELECT extract(year FROM a), b IS DISTINCT FROM c, trim(BOTH FROM d) FROM t FOR UPDATE OF t", "t"),
        ("WITH t AS (SELECT * FROM t), u (a) AS (TABLE t) SELECT * FROM t, u, v", "t v"),
        ("WITH RECURSIVE r AS (SELECT 1 FROM t UNION SELECT 1 FROM r) SELECT * FROM r", "t"),
        ("SELECT * FROM (WITH t AS (SELECT 1) SELECT * FROM t) x, t", "t"),
        ("SELECT a INTO b, c FROM t", "t"),
        ("SELECT 1 FROM t JOIN u ON CASE WHEN a THEN b END, v", "t u v"),
        (
            "INSERT INTO t (a, b) SELECT a, b FROM u ON CONFLICT (a) DO UPDATE SET a = 1, b = 2",
            "!t u",
        ),
        ("INSERT INTO t SELECT a FROM u ON DUPLICATE KEY UPDATE a = 1, b = 2", "!t u"),
        ("INSERT INTO t TABLE u", "!t u"),
        ("UPDATE ONLY t SET a = 1, b = 2 FROM u, v", "!t u v"),
        ("UPDATE OR REPLACE t SET a = 1", "!t"),
        ("DELETE FROM t USING u, v WHERE a", "!t u v"),
        (
            "MERGE INTO t USING u ON a WHEN MATCHED THEN UPDATE SET a = 1, b = 2 "
            "WHEN NOT MATCHED THEN INSERT VALUES (1)",
            "!t u",
        ),
        ("MERGE INTO t USING (SELECT a FROM u) x ON a WHEN MATCHED THEN DELETE", "!t u"),
        ("FOR r IN SELECT a FROM t LOOP RAISE NOTICE 'x', a, b", "t"),
        ("TRUNCATE TABLE t, u", "!t !u"),
        ("CREATE TEMP TABLE x (LIKE t)", "t"),
        ("FETCH NEXT FROM c INTO a", ""),
        ("EXECUTE q USING a, b", ""),
        ("CREATE TRIGGER g AFTER INSERT OR UPDATE OF a, b ON t FOR EACH ROW UPDATE u SET a = 1", "!u"),
    ],
)
def test_only_tables_are_found(sql, tables):
    words = lex(sql, "postgres")
    found = (
        "!" * each.is_written + "".join(word.text for word in words[each.start : each.end])
        for each in mentions(words, "postgres")
    )
    assert " ".join(found) == tables
