import pytest

from catalog.model.names import DatasetName
from catalog.model.records import Check, Measurement, Record
from catalog.model.statements import Aliases
from tests.graphql.building import (
    DB,
    PAGE_INFO,
    all_edges,
    columns,
    day,
    dropped,
    error_of,
    exists,
    feeds,
    flow,
    iso,
    names,
    note,
    run,
    say,
    select,
    table,
)


@pytest.fixture
def shop(catalog):
    catalog.submit(
        columns("raw.orders", "id", "Amount"),
        note("raw.orders", source_of_record="true", owner="Platform", kind="TABLE"),
        columns("mart.Sales", "total", "id"),
        feeds("mart.Sales", flow("raw.orders.amount", "total"), on=1),
        note("mart.Sales", on=2, owner="finance", tag="gold", term="Revenue", kind="VIEW"),
        note("raw.orders", column="id", tag="key"),
        note("mart.old", owner="finance"),
        dropped("mart.old", on=3),
        exists(DatasetName("s3://lake", "100%_files"), on=4),
        exists(DatasetName("sqlserver://erp", "erp.dbo.items"), on=5),
    )
    return catalog


def listed(catalog, wanted=None, **more):
    text = """query($filter: DatasetFilter, $order: DatasetOrder, $at: DateTime, $after: String) {
        datasets(filter: $filter, orderBy: $order, asOf: $at, first: 1, after: $after)
        { totalCount edges { node { name } } %s } }"""
    text %= PAGE_INFO
    found = [edge["node"]["name"] for edge in all_edges(catalog, text, "datasets", filter=wanted, **more)]
    assert catalog.query(text, filter=wanted, **more)["datasets"]["totalCount"] == len(found)
    return found


FILES, ITEMS, OLD, SALES, ORDERS = "100%_files", "erp.dbo.items", "mart.old", "mart.Sales", "raw.orders"


def test_filters(shop):
    for wanted, expected in [
        (None, [FILES, ITEMS, SALES, ORDERS]),
        ({"namespaces": ["postgresql://app:secret@DB"]}, [SALES, ORDERS]),
        ({"namespaces": ["mssql://erp:1433", "s3a://lake/"]}, [FILES, ITEMS]),
        ({"namespaces": []}, []),
        ({"platforms": ["PostgreSQL"]}, [SALES, ORDERS]),
        ({"kinds": ["VIEW"]}, [SALES]),
        ({"statuses": ["DROPPED"]}, [OLD]),
        ({"and": [{"statuses": ["DROPPED", "ACTIVE"]}, {"owners": ["FINANCE"]}]}, [OLD, SALES]),
        ({"lineageStatuses": ["SOURCE", "PARTIAL"]}, [SALES, ORDERS]),
        ({"owners": ["finance", "platform"], "tags": ["gold"]}, [SALES]),
        ({"tags": ["key"]}, []),
        ({"terms": ["revenue"]}, [SALES]),
        ({"namePrefix": "MART.s"}, [SALES]),
        ({"namePrefix": "100%_"}, [FILES]),
        ({"namePrefix": "%"}, []),
        ({"hasOwner": False}, [FILES, ITEMS]),
        ({"hasOwner": None, "not": None}, [FILES, ITEMS, SALES, ORDERS]),
        ({"not": {"platforms": ["postgres"]}}, [FILES, ITEMS]),
        ({"not": {"not": {"hasOwner": True}}}, [SALES, ORDERS]),
        ({"minTrust": 1}, [ORDERS]),
        ({"maxTrust": 0.3}, [FILES, ITEMS]),
        ({"not": {"maxTrust": 0.3}}, [SALES, ORDERS]),
    ]:
        assert listed(shop, wanted) == expected, wanted


def test_orders(shop):
    assert listed(shop, order="UPDATED_DESC") == [ITEMS, FILES, SALES, ORDERS]
    assert listed(shop, order="TRUST_DESC")[:2] == [ORDERS, SALES]
    assert listed(shop, order="TRUST_ASC") == listed(shop, order="TRUST_DESC")[::-1]


def test_a_dataset_with_no_stored_score_stays_listed(shop):
    shop.sql("DELETE FROM trust_scores WHERE dataset_id = ANY($1)", [table(ORDERS).id, table(SALES).id])
    for order in ("TRUST_ASC", "TRUST_DESC"):
        assert sorted(listed(shop, order=order)[2:]) == [SALES, ORDERS]
    assert listed(shop, {"minTrust": 0.5}) == listed(shop, {"not": {"maxTrust": 0.5}}) == [SALES, ORDERS]


def test_as_of_reaches_lists_filters_and_all_beneath(shop):
    assert listed(shop, at=iso(2)) == [OLD, SALES, ORDERS]
    assert listed(shop, {"owners": ["finance"]}, at=iso(1)) == [OLD]
    assert listed(shop, at="0001-01-01T00:00:00") == []
    assert listed(shop, at="9999-12-31") == listed(shop)
    beneath = "downstream { nodes { owners { name } } } owners { datasets { totalCount } }"
    assert select(shop, ORDERS, beneath, on=1)["downstream"]["nodes"] == [{"owners": []}]
    assert select(shop, ORDERS, beneath, on=2)["downstream"]["nodes"] == [{"owners": [{"name": "finance"}]}]
    assert select(shop, FILES, "name", on=3) is None


def test_a_time_without_a_zone_is_utc(shop):
    text = 'query($at: DateTime) { dataset(ref: "mart.old", asOf: $at) { status } }'
    naive = iso(3).removesuffix("+00:00")
    assert shop.query(text, at=naive)["dataset"]["status"] == "DROPPED"
    assert shop.query(text, at=naive + "+00:01")["dataset"]["status"] == "ACTIVE"


@pytest.mark.parametrize("arguments", ["orderBy: TRUST_ASC", "filter: {not: {minTrust: 0.5}}"])
def test_stored_trust_cannot_honour_as_of(catalog, arguments):
    code, message = error_of(catalog, f'{{ datasets({arguments}, asOf: "2026-01-01") {{ totalCount }} }}')
    assert code == "BAD_INPUT"
    assert "asOf" in message


def test_plain_fields(catalog):
    catalog.submit(
        exists("a:b"),
        note(
            "a:b",
            on=1,
            description="About",
            display_name="A and B",
            url="https://wiki/ab",
            property=("k", "v"),
        ),
        say("a:b", Aliases((DatasetName("s3://lake", "ab"),))),
    )
    fields = "urn namespace displayName platform description url aliases properties { key value } updatedAt"
    assert select(catalog, "a:b", fields) == {
        "urn": f"urn:dataset:{DB}:a%3Ab",
        "namespace": DB,
        "displayName": "A and B",
        "platform": "postgres",
        "description": "About",
        "url": "https://wiki/ab",
        "aliases": ["urn:dataset:s3://lake:ab"],
        "properties": [{"key": "k", "value": "v"}],
        "updatedAt": iso(1),
    }
    assert select(catalog, "a:b", "displayName", on=0) == {"displayName": "a:b"}


def test_namespaces(shop):
    found = shop.query("{ namespaces { totalCount nodes { name platform datasets { totalCount } } } }")
    assert found["namespaces"]["totalCount"] == 3
    assert found["namespaces"]["nodes"][:2] == [
        {"name": DB, "platform": "postgres", "datasets": {"totalCount": 2}},
        {"name": "s3://lake", "platform": "s3", "datasets": {"totalCount": 1}},
    ]


def test_columns_by_dataset_and_position(shop):
    text = """query($filter: ColumnFilter, $after: String) { columns(filter: $filter, first: 1, after: $after)
        { edges { node { name dataset { name } } } %s } }"""

    def found(wanted):
        edges = all_edges(shop, text % PAGE_INFO, "columns", filter=wanted)
        return [f"{edge['node']['dataset']['name']}.{edge['node']['name']}" for edge in edges]

    assert found(None) == ["mart.Sales.total", "mart.Sales.id", "raw.orders.id", "raw.orders.Amount"]
    assert found({"names": ["ID"]}) == ["mart.Sales.id", "raw.orders.id"]
    assert found({"tags": ["key"]}) == ["raw.orders.id"]
    assert found({"names": ["id"], "dataset": {"kinds": ["VIEW"]}}) == ["mart.Sales.id"]
    assert found({"terms": ["revenue"]}) == []


def test_schema_history(catalog):
    catalog.submit(
        columns("t", "a int", "b int"),
        columns("t", "b int", "a int", on=1),
        columns("t", "a text", "c int", on=2),
    )
    history = (
        "schemaHistory { totalCount nodes { validFrom columns { name } changes { kind column newType } } }"
    )
    newest, first = select(catalog, "t", history)["schemaHistory"]["nodes"]
    assert (first["validFrom"], names(first["columns"])) == (iso(0), ["a", "b"])
    assert (newest["validFrom"], names(newest["columns"])) == (iso(2), ["a", "c"])
    assert {tuple(change.values()) for change in newest["changes"]} == {
        ("RETYPED", "a", "text"),
        ("REMOVED", "b", None),
        ("ADDED", "c", "int"),
    }
    assert select(catalog, "t", history, on=1)["schemaHistory"]["totalCount"] == 1
    assert names(select(catalog, "t", "columns { nodes { name } }", on=1)["columns"]) == ["b", "a"]


def test_trust_checks_and_measurements(catalog):
    checks = (Check(table("t"), "unique", True, day(2)), Check(table("t"), "not_null", False, day(3), "a"))
    catalog.submit(
        note("t", source_of_record="true"),
        run("load", "1", [], ["t"], on=1),
        run("load", "2", [], ["t"], on=4, state="FAILED"),
        Record("test", checks=checks, measurements=(Measurement(table("t"), "row_count", 7, day(3)),)),
    )
    fields = """trust { score anomalyRate observations improvements { gain } }
        checks { totalCount nodes { name passed column } } measurements { nodes { name value observedAt } }"""
    now, before = select(catalog, "t", fields), select(catalog, "t", fields, on=2)
    assert now["trust"] == {
        "score": 0.88,
        "anomalyRate": 0.4,
        "observations": 5,
        "improvements": [{"gain": 0.12}],
    }
    assert now["checks"]["nodes"][0] == {"name": "not_null", "passed": False, "column": "a"}
    assert now["measurements"]["nodes"] == [{"name": "row_count", "value": 7, "observedAt": iso(3)}]
    assert before["trust"] == {"score": 1, "anomalyRate": 0, "observations": 2, "improvements": []}
    assert (before["checks"]["totalCount"], before["measurements"]["nodes"]) == (1, [])
