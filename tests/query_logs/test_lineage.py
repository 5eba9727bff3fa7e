import random
from unittest.mock import patch

from catalog.model.names import Place
from tests.fold.inputs import column_edges, columns, edges, read, sql_file
from tests.identity.stored import dataset_names, differences, everything, tables_holding
from tests.query_logs.logs import column_readers, in_turn, ingest, messages, minute, readers, row

DAY = 24 * 60
CLAIMS = "upstreamEdges { nodes { validFrom claims { evidence origin lastSeen } } }"


def test_repeats_are_one_statement_with_no_literal(catalog, tmp_path):
    text = "INSERT INTO b (x) SELECT a.x * {0}7731 || 'hush{0}' FROM a WHERE y IN ({1}) -- hush"
    rows = [row(text.format(n + 1, ", ".join("7" * (n + 1))), n * DAY) for n in range(3)]
    receipt = ingest(catalog, tmp_path, [*rows, row("SELECT 'hush' a b c FROM t"), row("hush hush")])
    assert column_edges(catalog) == {"a.x>b.x"}
    assert catalog.sql("SELECT count(*) FROM traces")[0][0] == 2
    assert {each[0] for each in catalog.sql("SELECT expression FROM column_claims WHERE direct")} == {
        "a.x * ? || '?'"
    }
    assert not tables_holding(catalog, "hush")
    assert not catalog.sql("SELECT 1 FROM statements WHERE body LIKE '%7731%'")
    assert len(messages(receipt)) == 2
    assert "hush" not in str(receipt)
    (edge,) = read(catalog, "b", CLAIMS)["upstreamEdges"]["nodes"]
    assert edge["validFrom"] == minute(0).isoformat()
    last_seen = minute(2 * DAY).isoformat()
    assert edge["claims"] == [{"evidence": "OBSERVED", "origin": "queries:default", "lastSeen": last_seen}]
    (earlier,) = read(catalog, "b", CLAIMS, minute(DAY + 5))["upstreamEdges"]["nodes"]
    assert earlier["claims"][0]["lastSeen"] == minute(DAY).isoformat()


def test_a_log_only_adds(catalog, tmp_path):
    catalog.submit(sql_file("CREATE TABLE b AS SELECT x, y FROM a", minute(-5)))
    rows = in_turn(
        "CREATE OR REPLACE TABLE b AS SELECT z FROM c",
        "INSERT INTO b SELECT w FROM d",
        "ALTER TABLE b DROP COLUMN x",
        "DROP TABLE a",
        "ALTER TABLE c RENAME TO e",
    )
    ingest(catalog, tmp_path, rows)
    assert edges(catalog) == {"a>b", "c>b", "d>b", "c>e"}
    assert column_edges(catalog) == {"a.x>b.x", "a.y>b.y", "c.z>b.z"}
    assert set(columns(catalog, "b")) == {"x", "y", "z"}
    assert {read(catalog, name, "status")["status"] for name in "abc"} == {"ACTIVE"}


def test_a_definition_in_the_log_serves_later_statements(catalog, tmp_path):
    rows = in_turn(
        "CREATE TABLE a (x INT, y VARCHAR(20) COMMENT 'hush')",
        "CREATE TABLE b AS SELECT * FROM a",
        "INSERT INTO b SELECT p, q FROM c",
    )
    assert messages(ingest(catalog, tmp_path, rows[::-1], dialect="snowflake")) == []
    assert column_edges(catalog) == {"a.x>b.x", "a.y>b.y", "c.p>b.x", "c.q>b.y"}
    assert columns(catalog, "a") == {"x": "INT", "y": "VARCHAR(20)"}


def test_it_is_traced_again_against_the_schema_of_each_execution(catalog, tmp_path):
    text = "CREATE OR REPLACE TABLE b AS SELECT * FROM a"
    assert messages(ingest(catalog, tmp_path, [row(text, 0), row(text, 10, "bo"), row(text, 20, "cy")]))
    catalog.submit(sql_file("CREATE TABLE a (x INT)", minute(-5)))
    catalog.submit(sql_file("CREATE TABLE a (x INT, y INT)", minute(5)))
    assert column_edges(catalog, minute(9)) == {"a.x>b.x"}
    assert column_edges(catalog, minute(10)) == {"a.x>b.x", "a.y>b.y"}
    assert column_readers(catalog, "a.x") == [("cy", 1), ("bo", 1), ("ana", 1)]
    assert column_readers(catalog, "a.y") == [("cy", 1), ("bo", 1)]
    assert read(catalog, "b", "lineageStatus")["lineageStatus"] == "TRACED"


def test_temporary_tables_are_bridged_within_a_connection_only(catalog, tmp_path):
    def job(number):
        return in_turn(
            f"CREATE TEMP TABLE one AS SELECT x FROM a{number}",
            "CREATE TEMPORARY VIEW two AS SELECT * FROM one",
            f"INSERT INTO b{number} (y) SELECT x FROM two",
            "DROP TABLE one",
            f"CREATE TEMP TABLE one AS SELECT x FROM c{number}",
            f"INSERT INTO d{number} (y) SELECT x FROM one",
            session=number,
        )

    rows = job(1) + job(2)
    random.Random(1).shuffle(rows)
    assert messages(ingest(catalog, tmp_path, rows, dialect="postgres")) == []
    assert column_edges(catalog) == {"a1.x>b1.y", "c1.x>d1.y", "a2.x>b2.y", "c2.x>d2.y"}
    assert dataset_names(catalog) == {f"{letter}{number}" for letter in "abcd" for number in "12"}
    assert readers(catalog, "a1") == column_readers(catalog, "a1.x") == [("ana", 1)]


def test_a_temporary_table_that_is_made_again_forgets_its_sources(catalog, tmp_path):
    rows = in_turn(
        "CREATE TEMP TABLE t AS SELECT x FROM a",
        "CREATE OR REPLACE TEMP TABLE t AS SELECT x FROM b",
        "CREATE OR REPLACE TEMP TABLE t AS SELECT x + 1 AS x FROM t",
        "ALTER TABLE t RENAME TO u",
        "INSERT INTO c (x) SELECT x FROM u",
        "TRUNCATE TABLE u",
        *["INSERT INTO u SELECT x FROM d"] * 300,
        "INSERT INTO e (x) SELECT x FROM u",
        "DROP TABLE u",
        "INSERT INTO f (x) SELECT x FROM u",
    )
    assert messages(ingest(catalog, tmp_path, rows, dialect="snowflake")) == []
    assert column_edges(catalog) == {"b.x>c.x", "d.x>e.x", "u.x>f.x"}


def test_without_a_connection_id_the_user_stands_for_it(catalog, tmp_path):
    rows = [
        row("SELECT x INTO #t FROM a", 0),
        row("SELECT x INTO #t FROM b", 1, "bo"),
        row("SET NOCOUNT ON INSERT INTO c (x) SELECT x FROM #t", 2),
        row("INSERT INTO d (x) SELECT x FROM #t", 3, "cy"),
    ]
    (warning,) = messages(ingest(catalog, tmp_path, rows, dialect="tsql"))
    assert "#t" in warning
    assert edges(catalog) == {"a>c"}


def test_use_and_the_rows_own_columns_qualify_names(catalog, tmp_path):
    rows = in_turn(
        "USE DATABASE raw",
        "USE SCHEMA shop",
        "CREATE TEMP TABLE t AS SELECT x FROM a",
        "USE mart.sales",
        "INSERT INTO b (x) SELECT x FROM raw.shop.t",
        session=1,
    )
    rows += [row("INSERT INTO b (x) SELECT x FROM a", 9, session=2)]
    rows += [row("INSERT INTO b (x) SELECT x FROM s.a", 9, session=3, database="d", schema="e")]
    ingest(catalog, tmp_path, rows, dialect="snowflake", where=Place(database="own"), origin="log")
    assert edges(catalog) == {"raw.shop.a>mart.sales.b", "own.a>own.b", "d.s.a>d.e.b"}


def test_a_search_path_of_several_schemas_is_not_guessed(catalog, tmp_path):
    rows = in_turn("SET search_path TO mart, 'raw'", "CREATE TABLE b AS SELECT x FROM a")
    (warning,) = messages(ingest(catalog, tmp_path, rows, dialect="postgres"))
    assert "a may be in mart or raw" in warning
    assert edges(catalog) == set()
    catalog.submit(sql_file("CREATE TABLE raw.a (x INT)", minute(50)))
    assert column_edges(catalog) == {"raw.a.x>mart.b.x"}


def test_text_that_was_cut_gives_no_edge(catalog, tmp_path):
    filler = " " * (4000 - len("INSERT INTO b SELECT xFROM orders"))
    rows = in_turn(
        f"INSERT INTO b SELECT x{filler}FROM orders",
        "INSERT INTO c (x) SELECT x FROM ord...",
        "CREATE TEMP TABLE t AS SELECT x FROM a JOIN z ON (a.k = ",
        "INSERT INTO d (x) SELECT x FROM t WHERE y = 'a'",
    )
    found = messages(ingest(catalog, tmp_path, rows))
    assert edges(catalog) == set()
    assert dataset_names(catalog) == {"b", "c", "d"}
    assert found[:3] == ["The log cut this statement short, so it is not traced."] * 3
    assert all(read(catalog, name, "lineageProblems")["lineageProblems"] for name in "bcd")


def test_names_and_files_given_as_strings(catalog, tmp_path):
    rows = in_turn(
        "COPY INTO 's3://lake/out/' FROM (SELECT x FROM IDENTIFIER('a') WHERE y = 'hush') "
        "CREDENTIALS = (AWS_KEY_ID = 'hush')",
        "CREATE TABLE b AS SELECT * FROM (SELECT k, m, v FROM c) PIVOT (sum(v) FOR m IN ('jan', 7))",
        "CREATE TABLE d AS SELECT o['p'] AS p FROM (SELECT object_construct('p', x, 'q', y) AS o FROM e)",
    )
    assert messages(ingest(catalog, tmp_path, rows, dialect="snowflake")) == []
    assert edges(catalog) == {"a>out", "c>b", "e>d"}
    found = {edge.replace("'", "") for edge in column_edges(catalog)}
    assert found == {"a.x>out.x", "c.k>b.k", "c.v>b.jan", "c.v>b.7", "e.x>d.p"}
    assert not tables_holding(catalog, "hush")


def test_a_masked_name_is_reported_and_not_drawn(catalog, tmp_path):
    rows = in_turn("CREATE TABLE b AS SELECT x FROM 'hush'", "CREATE TABLE c AS SELECT x 'hush' FROM a")
    found = messages(ingest(catalog, tmp_path, rows[:1], dialect="duckdb"))
    found += messages(ingest(catalog, tmp_path, rows[1:], dialect="mysql"))
    assert ["which is masked" in message for message in found] == [True, True]
    assert (edges(catalog), column_edges(catalog)) == ({"a>c"}, set())


def test_a_temporary_table_with_too_long_a_history_is_reported(catalog, tmp_path):
    fills = [f"INSERT INTO t SELECT x FROM a{number}" for number in range(3)]
    rows = in_turn("CREATE TEMP TABLE t (x INT)", *fills, "INSERT INTO b (x) SELECT x FROM t")
    with patch("catalog.sources.query_logs.temporaries.MAX_HISTORY", 3):
        assert "more than 3 statements" in messages(ingest(catalog, tmp_path, rows))[0]
    assert "t" not in dataset_names(catalog)
    assert read(catalog, "b", "lineageProblems")["lineageProblems"]


def test_warnings_are_bounded(catalog, tmp_path):
    rows = [row(f"SELECT a b c FROM t{n % 60}", n) for n in range(120)]
    found = messages(ingest(catalog, tmp_path, rows))
    assert len(found) == 51
    assert "10 in all" in found[-1]


def test_any_order_and_overlap_of_logs_give_the_same_catalog(catalog, tmp_path):
    chance = random.Random(7)
    texts = [
        "CREATE OR REPLACE TABLE a (x INT)",
        "CREATE OR REPLACE TABLE a (x INT, y INT)",
        "CREATE OR REPLACE TABLE b AS SELECT * FROM a",
        "INSERT INTO c (z) SELECT x FROM b WHERE x > 5",
        "SELECT * FROM b",
        "SELECT z, w FROM c",
    ]
    rows = [row(chance.choice(texts), n * 170, chance.choice(["ana", "bo"])) for n in range(40)]

    def state():
        own = {
            table: sorted(map(str, catalog.sql(f"TABLE {table}"))) for table in ("executions", "query_reads")
        }
        return everything(catalog) | own | {"search_words WHERE in_use": []}

    ingest(catalog, tmp_path, rows)
    expected = state()
    assert ingest(catalog, tmp_path, rows).changed == 0
    assert catalog.rebuild() == 0
    catalog.query('mutation { purgeOrigins(input: [{origin: "queries:default"}]) { datasets } }')
    assert not any(catalog.sql(f"TABLE {table}") for table in ("executions", "query_reads", "statements"))
    for part in (rows[25:], rows[:12], rows[8:30]):
        ingest(catalog, tmp_path, chance.sample(part, len(part)))
    assert differences(state(), expected) == {}
