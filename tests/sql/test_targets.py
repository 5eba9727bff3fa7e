"""What a script says of a table that it cannot trace, only makes sure of, or alters."""

import pytest

from catalog.sql.result import KnownTable
from catalog.sql.script import parse_script
from catalog.sql.standalone import trace_text
from tests.sql.test_scripts import direct, targets

KNOWN = {("t",): KnownTable(("id", "old"), complete=True)}


def columns(target):
    return " ".join(
        f"{each.name}:{each.data_type}" if each.data_type else each.name for each in target.columns
    )


@pytest.mark.parametrize(
    ("dialect", "sql", "name"),
    [
        ("postgres", "insert into s.t (x) select x from a where (((", "s.t"),
        ("postgres", "with c as (select 1) insert into t selekt ) x", "t"),
        ("postgres", "insert into t select 'never closed from a", "t"),
        ("postgres", 'create materialized view if not exists "My View" as selekt ) x', "My View"),
        ("postgres", "update only t as u set a = ((( from a", "t"),
        ("postgres", "delete from t using a where (((", "t"),
        ("postgres", "copy t (a, b) from stdin", "t"),
        ("postgres", "\\copy s.t from pstdin", "s.t"),
        ("snowflake", "use db.s; merge into t using a on (((", "db.s.t"),
        ("snowflake", "copy into t from :place", "t"),
        ("mysql", "use shop; load data local infile ? replace into table t", "shop.t"),
        ("mysql", "insert ignore t selekt ) x", "t"),
        ("hive", "load data inpath ${x} overwrite into table t", "t"),
        ("hive", "insert overwrite table t selekt ) x", "t"),
        ("bigquery", "load data overwrite my-project.d.t from files (uris = @uris)", "my-project.d.t"),
        ("tsql", "bulk insert [dbo].[t] from 'x' + @n", "dbo.t"),
        ("oracle", "alter table t exchange partition p with table a", "t"),
    ],
)
def test_an_untraced_statement_marks_its_target(dialect, sql, name):
    script = parse_script(sql, dialect)
    assert script.written == script.tables == {tuple(name.split("."))}
    (target,) = targets(sql, dialect=dialect).values()
    assert (target.sources, target.flows, target.kind, target.columns) == ((), (), None, None)
    assert target.problems == script.problems != ()


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", "copy t to :path"),
        ("postgres", "insert into select ((("),
        ("postgres", "create table as select ((("),
        ("postgres", "create table"),
        ("postgres", "update the docs first, please"),
        ("postgres", "insert into {{ this }} selekt ) x"),
        ("snowflake", "copy into 's3://b/x' from (select ((("),
        ("snowflake", "create stream s on table t ((("),
        ("hive", "insert overwrite directory '/x' select ((("),
        ("mysql", "update a join b on a.k = b.k set b.x = ((("),
        ("tsql", "update d set x = 1 from drivers d where ((("),
        ("tsql", "with c as (select x from a) update c set x = ((("),
    ],
)
def test_no_target_is_guessed(dialect, sql):
    assert parse_script(sql, dialect).problems
    assert targets(sql, dialect=dialect) == {}


@pytest.mark.parametrize(
    "fill", ["create temp table w (x int); copy w from stdin", "create temp table w as selekt ) x"]
)
def test_the_mark_passes_through_a_temporary_table(fill):
    (target,) = targets(f"{fill}; insert into t (x) select x from w").values()
    assert (target.table, target.constants, len(target.problems)) == (("t",), (), 1)


@pytest.mark.parametrize(
    ("dialect", "create"),
    [
        ("postgres", "create table if not exists t (id int)"),
        ("postgres", "create table if not exists t as select id from a"),
        ("tsql", "if object_id('t') is null begin create table t (id int) end"),
    ],
)
def test_if_not_exists_leaves_a_known_table_its_columns(dialect, create):
    found = targets(f"{create}; select * into v from t", KNOWN, dialect)
    assert ([each.name for each in found["t"].columns], found["t"].columns_complete) == (["id"], False)
    assert direct(found["v"]) == {("t.id", "id"), ("t.old", "old")}
    assert targets(create, {}, dialect)["t"].columns_complete
    assert targets(f"drop table t; {create}", KNOWN, dialect)["t"].columns_complete


@pytest.mark.parametrize(
    ("dialect", "change", "expected"),
    [
        ("postgres", "add column if not exists a text, drop old cascade, owner to me", "id a:TEXT"),
        ("postgres", "add constraint c unique (id), add data int references u (id)", "id old data:INT"),
        ("postgres", "rename column old to new", "id new"),
        ("postgres", "rename old to mid; alter table t rename mid to new", "id new"),
        ("postgres", "alter column old type bigint using old::bigint", "id old:BIGINT"),
        ("snowflake", "alter old set data type date", "id old:DATE"),
        ("mysql", "add a int first, add b int after id, algorithm=instant", "a:INT id b:INT old"),
        ("mysql", "change old type bigint not null", "id type:BIGINT"),
        ("mysql", "modify old date first", "old:DATE id"),
        ("tsql", "add a date null, comment date, constraint c unique (a)", "id old a:DATE comment:DATE"),
        ("tsql", "alter column [old] bigint not null", "id old:BIGINT"),
        ("tsql", "add a date; alter table t drop column old, a", "id"),
        ("oracle", "add (a date default on null 0 invisible) modify (id date) drop (old)", "id:DATE a:DATE"),
        ("spark", "add columns (a string, old.x int)", "id old a:STRING"),
        ("hive", "replace columns (a string)", "a:STRING"),
        ("clickhouse", "on cluster c drop column if exists old", "id"),
    ],
)
def test_alter_changes_a_known_schema_once(dialect, change, expected):
    sql = f"alter table t {change}"
    assert parse_script(sql, dialect).created == {("t",)}
    target = targets(sql, KNOWN, dialect)["t"]
    assert (columns(target), target.columns_complete, target.problems, target.kind) == (
        expected,
        True,
        (),
        None,
    )
    names = tuple(each.name for each in target.columns)
    again = targets(sql, {("t",): KnownTable(names, complete=True)}, dialect)["t"]
    assert (tuple(each.name for each in again.columns), again.problems) == (names, ())


@pytest.mark.parametrize(
    ("dialect", "change"),
    [
        ("postgres", "alter column id set default 1, alter old drop not null, alter id set not null"),
        ("postgres", "rename constraint a to b"),
        ("tsql", "drop constraint old, id"),
        ("tsql", "with check add constraint c foreign key (id) references u (id)"),
        ("mysql", "add index i (id), drop primary key, drop key old"),
        ("oracle", "modify old not null"),
        ("oracle", "modify (old null)"),
        ("hive", "add if not exists partition (day = 1)"),
        ("snowflake", "add search optimization"),
        ("snowflake", "modify column old set masking policy p"),
        ("redshift", "alter column old encode zstd"),
    ],
)
def test_other_alterations_say_nothing(dialect, change):
    script = parse_script(f"alter table t {change}", dialect)
    assert (script.steps, script.problems) == ((), ())


@pytest.mark.parametrize("known", [{}, {("t",): KnownTable(("id", "old"), complete=False)}])
def test_alter_without_the_whole_schema_only_adds_and_says_so(known):
    sql = "alter table t add a int, drop id; alter table t rename old to new"
    target = targets(sql, known)["t"]
    assert (columns(target), target.columns_complete) == ("a:INT new", False)
    assert "not fully applied" in target.problems[0].message
    assert trace_text(sql).problems == ()


def test_renaming_a_column_that_is_not_there_is_a_problem():
    target = targets("alter table t rename a to b", KNOWN)["t"]
    assert (columns(target), len(target.problems)) == ("id old", 1)
