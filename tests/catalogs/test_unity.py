import pytest

from catalog.model.records import Sweep
from catalog.model.statements import Aliases, Lineage, Schema
from tests.catalogs.unity_server import TOKEN, Unity, table
from tests.fold.inputs import column_edges, columns, dataset, day, edges, event, read
from tests.saas.graph import column_tags
from tests.sources.stand_in import Reply, busy, stand_in, visit

DENIED = Reply(403, {"error_code": "PERMISSION_DENIED"})


@pytest.fixture
def unity():
    playing = Unity()
    with stand_in(playing.answer) as playing.server:
        yield playing


def harvest(unity, ending="", token=TOKEN, **options):
    return visit(f"unity+http://{unity.server.host}{ending}", {"CATALOG_UNITY_TOKEN": token}, **options)


def test_databricks(catalog, unity):
    unity.server.faults = [busy(), busy(503)]
    by_dbt = dataset("main.gold.sales", f"databricks://{unity.server.host}")
    by_spark = dataset("main.raw.orders", f"unitycatalog://{unity.server.host}")
    catalog.submit(event(day(1), [by_dbt], ["mart"]), event(day(1), ["feed"], [by_spark], job="spark"))
    assert catalog.submit(*harvest(unity).clean.items).rejections == []
    assert {each.replace("main.", "") for each in edges(catalog)} == {
        *("raw.orders>gold.sales", "raw.rates>gold.sales", "raw.orders>gold.buyers"),
        *("rates.csv>raw.rates", "gold.sales>sales", "gold.sales>mart", "feed>raw.orders"),
    }
    assert column_edges(catalog) == {
        "main.raw.orders.email>main.gold.sales.buyer",
        "main.raw.orders.email>main.gold.buyers.who",
    }
    assert list(columns(catalog, "raw.orders")) == ["id", "email"]
    assert read(catalog, "urn:dataset:s3://lake:orders", "name owners { name }") == {
        "name": "main.raw.orders",
        "owners": [{"name": "ana@example.com"}],
    }
    assert read(catalog, "gold.sales", "description tags { name } lineageStatus") == {
        "description": "Sales by buyer",
        "tags": [{"name": "tier"}],
        "lineageStatus": "PARTIAL",
    }
    assert column_tags(catalog, "raw.rates") == {"rate": {("money", None)}}
    job = catalog.query('{ job(ref: "job/7") { description } }')["job"]
    assert job == {"description": "Nightly sales"}
    assert catalog.submit(*harvest(unity).items).changed == 0


def test_only_what_is_really_gone_is_removed(catalog, unity):
    catalog.submit(*harvest(unity).items)
    before = edges(catalog)
    for refused in ("lineage", "tag", "'raw'"):
        unity.refusing = lambda request, word=refused: word in f"{request.path}{request.query}" and DENIED
        found = harvest(unity)
        assert "refused" in found.notices[0]
        catalog.submit(*found.items)
        assert edges(catalog) == before and read(catalog, "gold.sales", "tags { name }")["tags"]
        assert read(catalog, "raw.rates", "status") == {"status": "ACTIVE"}
    unity.refusing = lambda request: None
    catalog.submit(event(day(1), [dataset("main.raw.rates", f"unitycatalog://{unity.server.host}")]))
    del unity.tables[1], unity.lineage["main.gold.sales"], unity.tags["tables/main.gold.sales"]
    catalog.submit(*harvest(unity).clean.items)
    assert edges(catalog) == {"main.raw.orders>main.gold.buyers"}
    by_dbt = f"urn:dataset:databricks://{unity.server.host}:main.raw.rates"
    assert read(catalog, by_dbt, "status") == {"status": "DROPPED"}
    assert read(catalog, "gold.sales", "tags { name }") == {"tags": []}


def test_the_open_source_server(unity):
    unity.is_databricks = False
    unity.tables += [table(f"main.raw.{name}", "id", storage_location="s3://lake/both") for name in "ab"]
    found = harvest(unity, token="", exclude=("main.gold.*",)).clean
    assert set(found.statements(Schema)) == {f"main.raw.{name}" for name in ("orders", "rates", "a", "b")}
    assert set(found.statements(Aliases)) == {"main.raw.orders"}
    assert set(found.statements(Lineage)) == {"main.raw.a", "main.raw.b"}


def test_a_hidden_source_is_reported(unity):
    unity.lineage["main.raw.rates"] = {"upstreams": [{"tableInfo": {"table_type": "TABLE"}}]}
    found = harvest(unity, "?columns=false")
    assert found.statements(Lineage)["main.raw.rates"].hides_sources and "raw.rates" in found.notices[0]
    assert not [request for request in unity.server.requests if "column" in request.path]


def test_failures(unity):
    assert "set CATALOG_UNITY_TOKEN" in harvest(unity, token="").refused[0]
    assert "401" in harvest(unity, token="wrong").refused[0]
    assert "--include" in harvest(unity, "/main").refused[0]
    for reply, said in ((busy(), "429"), ({"tables": [3]}, "shape"), ({"next_page_token": "1"}, "twice")):
        unity.refusing = lambda request, reply=reply: request.path.endswith("tables") and reply
        found = harvest(unity)
        assert said in found.refused[0] and not found.of(Sweep)
