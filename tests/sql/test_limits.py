import random
import re
import sys

import pytest

from catalog.sql import limits
from catalog.sql.files.urls import is_file
from catalog.sql.standalone import trace_text
from tests.sql.scoring import own_cases

AFTER = "; create table fine as select z from s"


def chain_of_ctes(first, step, count, last):
    steps = "".join(f", c{n + 1} as ({step.format(c=f'c{n}')})" for n in range(count))
    return f"create table o as with c0 as ({first}){steps} select {last} from c{count}"


def direct(sql, dialect="postgres"):
    result = trace_text(sql, dialect).to_dict()
    assert result["problems"] == []
    return {(edge["source"], edge["target"]) for edge in result["columns"] if edge["kind"] == "DIRECT"}


def test_diamonds_of_ctes_are_not_exponential():
    sql = chain_of_ctes("select a, b from s", "select x.a + y.b as a, y.a as b from {c} x, {c} y", 300, "a")
    assert direct(sql) == {("s.a", "o.a"), ("s.b", "o.a")}


def test_long_unions_and_sums_are_traced():
    assert (
        len(direct("create table o as " + " union all ".join(f"select a from t{n}" for n in range(1500))))
        == 1500
    )
    assert (
        len(direct("create table o as select " + "+".join(f"c{n}" for n in range(2000)) + " x from s"))
        == 2000
    )


@pytest.mark.parametrize("dialect", ["postgres", "snowflake", "tsql", "bigquery", "clickhouse"])
@pytest.mark.parametrize(
    ("opening", "closing"), [("lower(", ")"), ("(select ", ")"), ("case when k then ", " end")]
)
def test_nesting_up_to_the_limit_is_traced(dialect, opening, closing):
    before = sys.getrecursionlimit()
    depth = limits.MAX_NESTING
    sql = f"create view o as select {opening * depth}s.a{closing * depth} as x from s"
    assert direct(sql, dialect) == {("s.a", "o.x")}
    assert sys.getrecursionlimit() == before


def test_a_long_insert_of_literals_is_not_too_long():
    assert direct("insert into o values " + ", ".join(["(1, 'a', null)"] * (limits.MAX_TOKENS // 7))) == set()


@pytest.mark.parametrize(
    ("sql", "says"),
    [
        ("create table o as select " + "(" * 101 + "a" + ")" * 101 + " from s", "nested more than 100"),
        ("create table o as select " + "a," * (limits.MAX_TOKENS // 2) + "b from s", "100,000 tokens"),
        ("create table o as select " + "struct(" * 40 + "a" + ")" * 40 + " x from s", "work limit"),
        ("create table o as select " + "not " * 5000 + "a as x from s", "does not parse"),
    ],
    ids=["nesting", "tokens", "backtracking", "recursion"],
)
def test_a_monstrous_statement_is_cut_off_and_the_next_lands(sql, says):
    result = trace_text(sql + AFTER, "bigquery")
    assert [says in problem.message for problem in result.problems] == [True]
    assert [target.table for target in result.targets if not target.problems] == [("fine",)]


def test_table_lineage_outlives_the_column_limit():
    result = trace_text(
        chain_of_ctes("select * from s", "select * from {c} x, {c} y", 40, "*") + AFTER, "postgres"
    )
    assert "20,000 columns" in result.problems[0].message
    assert [(target.table, target.sources) for target in result.targets] == [
        (("fine",), (("s",),)),
        (("o",), (("s",),)),
    ]


def test_the_work_limit_is_for_each_statement(monkeypatch):
    monkeypatch.setattr(limits, "MAX_STATEMENT_WORK", 200)
    fine, cut = trace_text(chain_of_ctes("select a from s", "select a from {c}", 100, "a") + AFTER).targets
    assert (len(fine.flows), fine.problems) == (1, ())
    assert (cut.flows, cut.sources) == ((), (("s",),))
    assert "work limit" in cut.problems[0].message


def test_table_lineage_outlives_a_limit_met_before_the_insert(monkeypatch):
    monkeypatch.setattr(limits, "MAX_STATEMENT_WORK", 1)
    (target,) = trace_text("with c as (select a from s) insert into o (a) select a from c").targets
    assert (target.table, target.sources, len(target.problems)) == (("o",), (("s",),), 1)


def test_a_text_past_the_limit_is_refused():
    result = trace_text(" " * limits.MAX_CHARACTERS + AFTER)
    assert result.unreadable
    assert "5,000,000 characters" in result.problems[0].message


def test_damaged_sql_never_raises_and_never_invents_a_table():
    chance = random.Random(7)
    cases = list(own_cases())
    for _ in range(600):
        case, other = chance.choice(cases), chance.choice(cases)
        pieces = re.findall(r"\w+|\W", case["sql"])
        at = chance.randrange(len(pieces))
        pieces[at : at + chance.choice([0, 1, 3, 1000])] = [
            chance.choice(re.findall(r"\w+|\W", other["sql"]))
        ]
        sql = "".join(pieces)
        result = trace_text(sql, chance.choice([case["dialect"], other["dialect"]]), case["schema"])
        assert all(1 <= problem.line <= sql.count("\n") + 1 for problem in result.problems), sql
        tables = [source for source in result.reads if not is_file(source)]
        assert all(table[-1].lower() in sql.lower() for table in tables), sql
