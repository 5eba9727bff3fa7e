"""The public function: its output, edge kinds, masking and problems."""

import logging

import pytest

import catalog.sql
from catalog.sql import trace
from catalog.sql.script import known_dialect
from tests.shared import SAMPLES, needs_shared


def edges(sql, dialect="postgres", schema=None):
    found = trace(sql, dialect, schema).to_dict()["columns"]
    by_ends = {(edge["source"], edge["target"]): edge for edge in found}
    assert len(by_ends) == len(found)
    return by_ends


def subtypes(sql, dialect="postgres"):
    return {ends: f"{edge['kind']} {edge['subtype']}" for ends, edge in edges(sql, dialect).items()}


def test_only_trace_is_public():
    assert catalog.sql.__all__ == ["trace"]
    assert [name for name in dir(trace("select 1")) if not name.startswith("_")] == ["to_dict"]


def test_output_format():
    assert trace(
        "CREATE TABLE rpt.d AS\nSELECT o.ts::DATE AS day FROM stg.o o;\nnonsense here"
    ).to_dict() == {
        "tables": [{"source": "stg.o", "target": "rpt.d"}],
        "columns": [
            {
                "source": "stg.o.ts",
                "target": "rpt.d.day",
                "source_table": "stg.o",
                "target_table": "rpt.d",
                "kind": "DIRECT",
                "subtype": "TRANSFORMATION",
                "expression": "CAST(o.ts AS DATE)",
                "masking": False,
            }
        ],
        "problems": [
            {
                "line": 3,
                "message": "This statement does not parse as generic SQL, or is of a kind not traced.",
            }
        ],
    }


@needs_shared
def test_starter_sample():
    assert subtypes((SAMPLES / "starter" / "daily_sales.sql").read_text(), None) == {
        ("stg.orders.order_id", "rpt.daily_sales.order_id"): "DIRECT IDENTITY",
        ("stg.orders.order_ts", "rpt.daily_sales.order_date"): "DIRECT TRANSFORMATION",
        ("stg.orders.amount", "rpt.daily_sales.amount"): "DIRECT IDENTITY",
        ("stg.customers.country", "rpt.daily_sales.country"): "DIRECT IDENTITY",
        ("stg.orders.customer_id", None): "INDIRECT JOIN",
        ("stg.customers.customer_id", None): "INDIRECT JOIN",
    }


def test_every_subtype():
    sql = """create table o as
             with c as (select s.a, s.b, s.g, s.w, s.t, s.c from s join u on s.j = u.j where s.f)
             select g, sum(a) + 1 as total, case when c then upper(b) end as up, rank() over (order by w) as r
             from c group by 1 order by t"""
    assert subtypes(sql) == {
        ("s.g", "o.g"): "DIRECT IDENTITY",
        ("s.a", "o.total"): "DIRECT AGGREGATION",
        ("s.b", "o.up"): "DIRECT TRANSFORMATION",
        ("s.c", "o.up"): "INDIRECT CONDITIONAL",
        ("s.w", "o.r"): "INDIRECT WINDOW",
        ("s.j", None): "INDIRECT JOIN",
        ("u.j", None): "INDIRECT JOIN",
        ("s.f", None): "INDIRECT FILTER",
        ("s.g", None): "INDIRECT GROUP_BY",
        ("s.t", None): "INDIRECT SORT",
    }


def test_direct_wins_over_indirect():
    sql = "create table o as select case when a > 0 then a end as x from s"
    assert subtypes(sql) == {("s.a", "o.x"): "DIRECT TRANSFORMATION"}


def test_filters_inside_subqueries_and_temporaries_shape_the_table():
    sql = """create temp table t as select a from s where k in (select k from u where live);
             create table o as select a from t"""
    assert {source for source, target in edges(sql) if target is None} == {"s.k", "u.k", "u.live"}


def test_expression_is_the_last_that_changed_the_value():
    found = edges("create table o as with c as (select a * 2 /* note */ as b from s) select b as x from c")
    assert found["s.a", "o.x"]["expression"] == "a * 2"


def test_expression_keeps_templates_and_hides_keys():
    found = edges("create table o as select a + {{ n }} as x, pgp_sym_encrypt(b, 'hunter2') as y from s")
    assert found["s.a", "o.x"]["expression"] == "a + {{ n }}"
    assert found["s.b", "o.y"]["expression"] == "PGP_SYM_ENCRYPT(b, '***')"


@pytest.mark.parametrize(
    ("dialect", "query", "masked"),
    [
        ("postgres", "select md5(lower(e)) as x from s", True),
        (
            "postgres",
            "select upper(h) as x from (select encode(sha256(e::bytea), 'hex') as h from s) q",
            True,
        ),
        ("postgres", "select case when e is not null then md5(e) end as x from s", True),
        ("postgres", "select md5(e) || e as x from s", False),
        ("postgres", "select md5(e) as x from s union all select e from s", False),
        ("postgres", "select md5(k) || e as x from s", False),
        ("postgres", "select hashtag(e) as x from s", False),
        ("snowflake", "select sha2(e, 256) as x from s", True),
        ("bigquery", "select to_hex(md5(e)) as x from s", True),
        ("bigquery", "select farm_fingerprint(e) as x from s", True),
        ("tsql", "select hashbytes('SHA2_256', e) as x from s", True),
        ("spark", "select mask(e) as x from s", True),
        ("oracle", "select standard_hash(e) as x from s", True),
        ("clickhouse", "select cityHash64(e) as x from s", True),
    ],
)
def test_masking(dialect, query, masked):
    assert edges(f"create view o as {query}", dialect)["s.e", "o.x"]["masking"] is masked


def test_schema_is_case_blind_may_have_types_and_gives_the_spelling():
    schema = {"RAW.People": {"Id": "int", "EMail": "text"}}
    assert set(edges("create table o as select *, email as m from raw.people", schema=schema)) == {
        ("raw.people.Id", "o.Id"),
        ("raw.people.EMail", "o.EMail"),
        ("raw.people.EMail", "o.m"),
    }


@pytest.mark.parametrize("columns", ["id", None, [1]])
def test_a_bad_schema_is_refused(columns):
    with pytest.raises(ValueError, match="schema of 's'"):
        trace("select * from s", schema={"s": columns})


def test_dialect_names():
    names = ["PostgreSQL", "MSSQL", "sqlserver", "Snowflake", "mariadb", "kafka", ""]
    assert [known_dialect(name) for name in names] == [
        "postgres",
        "tsql",
        "tsql",
        "snowflake",
        "mysql",
        None,
        None,
    ]
    with pytest.raises(ValueError, match=r"'postgress'.*bigquery.*snowflake"):
        trace("select 1", "postgress")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_problems_have_their_lines(newline):
    sql = """\ufeff/* two
    lines */ create table o as
    select a.x, 'a
    b' as c,
        note
    from a, b;
    do $$ begin
        execute 'x';
    end $$;"""
    assert [
        problem["line"] for problem in trace(sql.replace("\n", newline), "postgres").to_dict()["problems"]
    ] == [5, 8]


@pytest.mark.parametrize(
    "sql",
    [
        "create table o as select 'hunter2' 'x' from from",
        "copy t from 's3://b' credentials 'hunter2'",
        "create table o as select * from dblink('password=hunter2', 'q') as d (a int)",
        "create table o as select 'hunter2",
        "create foo bar password 'hunter2'",
        'create table o as select "\x1b[31mx" from a, b',
    ],
)
def test_problems_and_logs_hold_no_literal_or_control_code(sql, caplog):
    caplog.set_level(logging.DEBUG)
    messages = [problem["message"] for problem in trace(sql, "postgres").to_dict()["problems"]]
    assert messages
    assert all("hunter2" not in message and message.isprintable() for message in messages)
    assert not caplog.records


@pytest.mark.parametrize("sql", ["", " ;; ", "-- nothing", "select * from a, b"])
def test_nothing_written_is_nothing_reported(sql):
    assert trace(sql).to_dict() == {"tables": [], "columns": [], "problems": []}


def test_a_quoted_column_named_like_a_parameter_keeps_its_edge():
    result = trace('CREATE TABLE o AS SELECT "%(a)s", s."%(b)s" AS y FROM s', "postgres").to_dict()
    edges = {(edge["source"], edge["target"]) for edge in result["columns"]}
    assert edges == {("s.%(a)s", "o.%(a)s"), ("s.%(b)s", "o.y")}
    assert not result["problems"]
