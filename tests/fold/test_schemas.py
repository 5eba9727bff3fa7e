"""Columns over time, and SQL traced against them."""

from itertools import permutations

import pytest

from catalog.model.names import Place
from tests.conftest import Catalog
from tests.fold.inputs import (
    column_edges,
    columns,
    dataset,
    day,
    derived_rows,
    edges,
    event,
    inventory,
    read,
    sql_file,
)


def writes(at, name, fields, **options):
    return event(at, [], [dataset(name, columns=fields)], **options)


def changes(catalog, name):
    rows = catalog.sql(
        "SELECT changes FROM schema_versions JOIN datasets ON id = dataset_id "
        "WHERE name = $1 ORDER BY valid_from",
        name,
    )
    return [change for row in rows[1:] for change in row[0]]


def test_only_a_complete_schema_removes_and_nothing_else_revives(catalog):
    catalog.submit(
        writes(day(1), "t", ["a", "b"]), event(day(2), [dataset("t", columns=["a", "c"])], job="reader")
    )
    assert list(columns(catalog, "t")) == ["a", "b", "c"]
    catalog.submit(writes(day(3), "t", ["a"]))
    catalog.submit(
        event(day(4), [dataset("t", columns=["b"])], [dataset("u", flows={"c": "t.c"})], job="reader")
    )
    assert list(columns(catalog, "t")) == ["a"]
    assert column_edges(catalog) == {"t.c>u.c"}
    assert list(columns(catalog, "t", day(2))) == ["a", "b", "c"]


def test_a_failed_run_removes_no_column(catalog):
    catalog.submit(writes(day(1), "t", ["a", "b"]), writes(day(2), "t", ["a"], kind="FAIL"))
    assert list(columns(catalog, "t")) == ["a", "b"]


def test_types_are_compared_within_one_origin(catalog):
    for number in (1, 2):
        catalog.submit(writes(day(number), "t", {"id": "INT"}, origin="spark"))
        catalog.submit(writes(day(number, 1), "t", {"id": "integer"}, origin="airflow"))
    assert (columns(catalog, "t"), changes(catalog, "t")) == ({"id": "INT"}, [])
    catalog.submit(writes(day(3), "t", {"id": "BIGINT"}, origin="spark"))
    catalog.submit(writes(day(4), "t", {"id": "int8"}, origin="airflow"))
    assert changes(catalog, "t") == [["RETYPED", "id", "INT", "BIGINT"]]


def test_listing_a_struct_whole_keeps_its_fields(catalog):
    nested = {"schema": {"fields": [{"name": "address", "fields": [{"name": "city"}]}, {"name": "id"}]}}
    catalog.submit(
        event(day(1), [], [dataset("t", **nested)]), writes(day(2), "t", ["address"], origin="other")
    )
    assert list(columns(catalog, "t")) == ["address", "address.city"]


def test_an_inventory_that_tags_one_column_erases_no_other(catalog):
    catalog.submit(writes(day(1), "t", ["id", "email"]))
    catalog.submit(inventory({"name": "t", "columns": [{"name": "EMAIL", "tags": ["pii"]}]}))
    found = read(catalog, "t", "columns { nodes { name tags { name } } }")["columns"]["nodes"]
    assert found == [{"name": "id", "tags": []}, {"name": "email", "tags": [{"name": "pii"}]}]


def test_sql_is_traced_against_the_schema_of_its_time_in_any_order(new_database):
    inputs = [
        writes(day(1), "t", ["a"]),
        writes(day(3), "t", ["a", "b"]),
        sql_file("CREATE VIEW v AS SELECT * FROM t", day(2)),
    ]
    for order in permutations(inputs):
        with Catalog(new_database()) as catalog:
            for item in order:
                catalog.submit(item)
            assert column_edges(catalog) == {"t.a>v.a"}
            assert read(catalog, "v", "lineageStatus", day(2)) == {"lineageStatus": "TRACED"}


def test_a_late_schema_flows_down_a_chain_of_files(catalog):
    files = [sql_file(f"CREATE VIEW v{n + 1} AS SELECT * FROM v{n}", path=f"{n}.sql") for n in range(4)]
    receipt = catalog.submit(*reversed(files))
    assert len(receipt.notices) == 4
    assert read(catalog, "v4", "lineageStatus") == {"lineageStatus": "TABLE_LEVEL"}
    catalog.submit(inventory({"name": "v0", "columns": [{"name": "id", "type": "INT"}]}))
    assert column_edges(catalog) == {f"v{n}.id>v{n + 1}.id" for n in range(4)}
    assert catalog.submit(*files).notices == []


def test_files_that_define_each_other_come_to_rest(catalog):
    catalog.submit(
        sql_file("CREATE TABLE a AS SELECT 1 AS x, * FROM b", path="a.sql"),
        sql_file("CREATE TABLE b AS SELECT 2 AS y, * FROM a", path="b.sql"),
        sql_file("CREATE OR REPLACE TABLE c AS SELECT *, 3 AS z FROM c", path="c.sql"),
    )
    assert edges(catalog) == {"a>b", "b>a", "c>c"}
    assert catalog.rebuild() == 0


def test_a_column_that_sql_names_keeps_its_edge_when_it_is_gone(catalog):
    catalog.submit(
        writes(day(1), "raw", ["tenure_days"]), sql_file("CREATE VIEW v AS SELECT tenure FROM raw", day(2))
    )
    assert column_edges(catalog) == {"raw.tenure>v.tenure"}
    assert list(columns(catalog, "raw")) == ["tenure_days"]


def test_a_place_qualifies_the_names_in_a_file(catalog):
    place = Place("postgresql://DB", "shop")
    catalog.submit(sql_file("CREATE TABLE rpt.t AS SELECT id FROM orders", place=place))
    assert read(catalog, "rpt.t", "urn upstream { nodes { urn } }") == {
        "urn": "urn:dataset:postgres://db:5432:shop.rpt.t",
        "upstream": {"nodes": [{"urn": "urn:dataset:postgres://db:5432:shop.public.orders"}]},
    }


@pytest.mark.parametrize(
    ("query", "inputs", "expected"),
    [
        ("INSERT INTO t (x) SELECT x FROM a", ["db.stg.a"], {"db.stg.a.x>db.mart.t.x"}),
        ("SELECT x FROM stg.a", ["db.stg.a"], {"db.stg.a.x>db.mart.t.x"}),
        ("INSERT INTO t (x) SELECT x FROM a", [], {"db.mart.a.x>db.mart.t.x"}),
        ("INSERT INTO mart.t (x) SELECT x FROM stg.a", [], {"db.stg.a.x>db.mart.t.x"}),
        # Nothing shows which schema `a` is in.
        ("INSERT INTO mart.t (x) SELECT x FROM a", [], set()),
        ("INSERT INTO t (x) SELECT x FROM a", ["db.one.a", "db.two.a"], set()),
        ("SELECT x FROM other.thing", ["db.stg.a"], set()),
    ],
)
def test_sql_in_an_event_resolves_against_its_datasets_or_says_why_not(catalog, query, inputs, expected):
    reads = [dataset(name, "postgres://db") for name in inputs]
    receipt = catalog.submit(
        event(day(1), reads, [dataset("db.mart.t", "postgres://db")], sql={"query": query})
    )
    assert column_edges(catalog) == expected
    assert bool(receipt.notices) == (not expected)


def test_sql_that_arrives_before_its_datasets_leaves_no_stray_nodes(catalog):
    sql = {"query": "INSERT INTO t (x) SELECT x FROM a"}
    catalog.submit(event(day(1), run="r", kind="START", sql=sql))
    catalog.submit(event(day(1, 1), [dataset("s.a", "mysql://db")], [dataset("s.t", "mysql://db")], run="r"))
    assert catalog.query("{ datasets { nodes { name } } }")["datasets"]["nodes"] == [
        {"name": "s.a"},
        {"name": "s.t"},
    ]
    assert column_edges(catalog) == {"s.a.x>s.t.x"}


def test_sql_in_an_event_without_datasets_makes_no_twins(catalog):
    receipt = catalog.submit(
        event(day(1), kind="FAIL", sql={"query": "INSERT INTO p.d.t SELECT x FROM p.d.a"})
    )
    assert catalog.query("{ datasets { totalCount } }") == {"datasets": {"totalCount": 0}}
    assert "could not be tied" in receipt.notices[-1].message


def test_a_star_that_its_source_has_outgrown_is_a_gap_until_the_file_is_read_again(catalog):
    text = "CREATE TABLE copy AS SELECT * FROM src; CREATE TABLE n AS SELECT count(*) AS n FROM src"
    catalog.submit(writes(day(1), "src", ["id"]), sql_file(text, day(2)))
    catalog.submit(writes(day(3), "src", ["id", "email"]))
    statuses = [
        read(catalog, *asked)["lineageStatus"]
        for asked in (("copy", "lineageStatus", day(2)), ("copy", "lineageStatus"), ("n", "lineageStatus"))
    ]
    assert statuses == ["TRACED", "PARTIAL", "TRACED"]
    assert read(catalog, "copy", "lineageProblems")["lineageProblems"][0].startswith("src gained columns")
    catalog.submit(sql_file(text, day(4)))
    assert column_edges(catalog) == {"src.id>copy.id", "src.email>copy.email"}
    assert read(catalog, "copy", "lineageStatus") == {"lineageStatus": "TRACED"}


def test_a_table_rebuilt_from_itself_under_two_spellings_does_not_depend_on_order(new_database):
    def rebuilds(at, **output):
        sql = {"query": "CREATE OR REPLACE TABLE s.t AS SELECT * FROM t"}
        return event(at, ["s.t"], [dataset("s.t", **output)], sql=sql)

    inputs = [rebuilds(day(1)), writes(day(2), "s.t", ["a"]), writes(day(3), "s.t", ["b"])]
    found = []
    for order in (inputs, [inputs[0], inputs[2], inputs[1]]):
        with Catalog(new_database()) as catalog:
            for item in order:
                catalog.submit(item)
            found.append(derived_rows(catalog))
    assert found[0] == found[1]
