"""What ingestion uses: parsed scripts, partial schemas, and the state of each target."""

import pickle
from concurrent.futures import ThreadPoolExecutor

from catalog.sql.result import KnownTable, OutputColumn
from catalog.sql.script import parse_script
from catalog.sql.tracer import trace_script
from tests.sql.scoring import own_cases


def targets(sql, known=None, dialect="postgres", **options):
    traced = trace_script(parse_script(sql, dialect), known or {}, **options)
    return {".".join(target.table): target for target in traced.targets}


def direct(target):
    flows = (flow for flow in target.flows if flow.kind == "DIRECT")
    return {(".".join((*flow.source_table, flow.source_column)), flow.target_column) for flow in flows}


def test_a_script_lists_its_persistent_tables():
    script = parse_script(
        """create temp table t as with c as (select a from Raw.S) select a from c;
           create view v as select a from t; insert into o (a) select a from v;
           drop table gone; select * from u""",
        "postgres",
    )
    assert script.tables == {("Raw", "S"), ("v",), ("o",), ("gone",), ("u",)}
    assert script.written == {("v",), ("o",), ("gone",)}
    assert script.created == {("v",)}
    assert script.ends_in_select
    assert trace_script(script, {}).reads == (("Raw", "S"), ("u",), ("v",))


def test_a_select_inside_a_routine_or_before_a_bad_statement_does_not_end_the_script():
    assert not parse_script("create proc p as select a from s", "tsql").ends_in_select
    assert not parse_script("select a from s; selekt b", None).ends_in_select


def test_select_into_feeds_a_table_by_name():
    known = {("m",): KnownTable(("B", "A"), complete=True)}
    target = targets("select x as a, 1 as b, count(*) as n from s", known, select_into=("m",))["m"]
    assert direct(target) == {("s.x", "A")}
    assert (target.constants, target.columns, target.kind) == (("B", "n"), None, None)


def test_ddl_gives_columns_types_and_comments():
    found = targets(
        "create table t (id bigint comment 'the key', m decimal(9, 2)); create view v as select id from t",
        dialect="mysql",
    )
    assert found["t"].columns == (
        OutputColumn("id", "BIGINT", "the key"),
        OutputColumn("m", "DECIMAL(9, 2)", None),
    )
    assert (found["t"].kind, found["t"].columns_complete) == ("TABLE", True)
    assert (found["v"].kind, found["v"].columns) == ("VIEW", (OutputColumn("id", None, None),))


def test_an_incomplete_schema_expands_by_name_and_never_by_position():
    known = {("s",): KnownTable(("a",), False), ("p",): KnownTable(("x",), False)}
    found = targets(
        """create table o as select * from s; insert into p select a from s;
           insert into q (x) select * from s; create table r as select a from s, u""",
        known,
    )
    assert (direct(found["o"]), found["o"].columns_complete) == ({("s.a", "a")}, False)
    assert direct(found["p"]) == direct(found["q"]) == set()
    assert all(found[name].problems and found[name].sources == (("s",),) for name in "opq")
    assert (direct(found["r"]), found["r"].problems) == ({("s.a", "a")}, ())


def test_a_named_column_keeps_its_edge_when_the_schema_lacks_it():
    known = {("s",): KnownTable(("a",), True), ("u",): KnownTable(("b",), True)}
    found = targets(
        "create view o as select gone from s; create view p as select s.gone, lost from s, u", known
    )
    assert direct(found["o"]) == direct(found["p"]) == {("s.gone", "gone")}
    assert (len(found["o"].problems), len(found["p"].problems)) == (0, 1)


def test_dropped_is_the_state_at_the_end():
    found = targets(
        "drop table if exists a, b cascade; create table a (x int); create table c (x int); drop table c"
    )
    assert {name: target.dropped for name, target in found.items()} == {"a": False, "b": True, "c": True}


def test_renames():
    found = targets(
        "alter table s.a rename to b; create table w as select x from u; alter table w rename to c"
    )
    assert {name: (each.renamed_from, each.dropped, each.kind) for name, each in found.items()} == {
        "s.a": (None, True, None),
        "s.b": (("s", "a"), False, None),
        "c": (None, False, "TABLE"),
    }


def test_spellings_are_one_table_except_in_bigquery():
    sql = "create table d.T as select a from d.s; insert into d.t (a) select b from d.S"
    assert direct(targets(sql)["d.T"]) == {("d.s.a", "a"), ("d.s.b", "a")}
    assert set(targets(sql, dialect="bigquery")) == {"d.T", "d.t"}


def test_identity_joins_spellings():
    sql = "create table public.t (a int); insert into t select x from s"
    found = targets(sql, identity=lambda name: name[-1])
    assert {name: direct(target) for name, target in found.items()} == {"public.t": {("s.x", "a")}}


def test_own_masking_functions():
    target = targets("create table o as select sec.Scrub(e) as x from s", masking_functions=["sec.scrub"])[
        "o"
    ]
    assert [flow.masking for flow in target.flows] == [True]


def test_unreadable_means_that_targets_may_be_missing():
    assert trace_script(parse_script("call p()", None), {}).unreadable
    assert not trace_script(parse_script("create table o as select * from s", None), {}).unreadable


def test_tracing_from_threads_leaves_scripts_unchanged():
    scripts = [parse_script(case["sql"], case["dialect"]) for case in own_cases()]
    before = pickle.dumps(scripts)
    with ThreadPoolExecutor(4) as pool:
        traces = list(pool.map(lambda script: trace_script(script, {}), scripts * 2))
    assert traces[: len(scripts)] == traces[len(scripts) :]
    assert pickle.dumps(scripts) == before
