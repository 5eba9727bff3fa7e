import pytest

from catalog.store.search import scope
from tests.search.helpers import SEARCH, declare, matches, names, search

DATASETS = [
    {
        "name": "rpt.daily_sales",
        "owner": "finance",
        "tags": ["certified"],
        "terms": ["Revenue"],
        "description": "Takings for each shop, after refunds.",
        "columns": ["country", "amount"],
    },
    {
        "name": "stg.customers",
        "owner": "growth",
        "aliases": ["crm.contacts"],
        "columns": [{"name": "email", "tags": ["pii"]}, {"name": "country", "description": "An ISO code."}],
    },
    {"name": "stg.suppliers", "columns": ["email", "vatNumber"]},
    {"name": "stg.old_ledger", "status": "dropped", "columns": ["folio"]},
    {"name": "d41", "namespace": "bi://example.com", "kind": "dashboard", "display_name": "Board pack"},
    {"name": "exports/price_list.csv", "namespace": "s3://bucket"},
    *["stg.customer_orders", "stg.customer_orders_archive", "stg.WebSessions", "stg.productreviews"],
    *["stg.crème_brûlée", "stg.顧客注文明細", "stg.ЗаказыКлиентов", "stg.scales", "stg.categories"],
    *["stg.events_2023", "stg.events_2024", "rpt.cost_by_region"],
]


@pytest.fixture
def shop(catalog):
    declare(
        catalog,
        *DATASETS,
        owners=[{"name": "finance", "email": "accounts@example.com"}],
        glossary=[{"name": "Revenue", "synonyms": ["turnover"], "definition": "Money earned."}],
        edges=[{"source": "stg.customer_orders", "target": "rpt.daily_sales", "job": "build_daily_sales"}],
    )
    return catalog


def test_the_name_meant_comes_first(shop):
    meant = {
        "rpt.daily_sales": [
            *["rpt.daily_sales", "daly sales", "sales daily", "DAILY-SALES", "dailySales", "dailysales"],
            *["dialy slaes", "dalysales", "dai", "daily s", "sales", "the daily sales", "rpt sales"],
            "urn:dataset:default:rpt.daily_sales",
        ],
        "stg.customer_orders": [
            "custmer ordrs",
            "cust ord",
            "orders customer",
            "cstmer orders",
            "cusotm ord",
        ],
        "stg.WebSessions": ["web_sessions", "websessions", "session"],
        "stg.productreviews": ["product reviews", "reviews", "reviews product"],
        "stg.crème_brûlée": ["creme brulee", "CRÈME", "creme brule"],
        "stg.顧客注文明細": ["注文", "顧客 明細", "細", "顧客注文明細"],
        "stg.ЗаказыКлиентов": ["заказы", "клиентв"],
        "crm.contacts": ["custmer"],
        "stg.categories": ["category"],
        "stg.events_2024": ["events 2024", "evnts_2024"],
        "rpt.cost_by_region": ["cost by region", "region cost", "cost per region"],
        "exports/price_list.csv": ["price list", "price_list.csv", "csv"],
        "build_daily_sales": ["build_daily_sales", "biuld sales"],
        "vatNumber": ["vat_number", "vat"],
    }
    wanted = {query: [name] for name, queries in meant.items() for query in queries}
    assert {query: names(shop, query)[:1] for query in wanted} == wanted


def test_each_hit_says_what_matched(shop):
    def found(query):
        return [(hit["kind"], hit["name"], matches(hit)) for hit in search(shop, query)["nodes"]]

    sales, customers = ("DATASET", "rpt.daily_sales"), ("DATASET", "crm.contacts")
    assert found("refunds") == [(*sales, [("DESCRIPTION", "Takings for each shop, after refunds.")])]
    assert found("iso code") == [("COLUMN", "country", [("DESCRIPTION", "An ISO code.")])]
    assert found("amount") == [("COLUMN", "amount", [("NAME", "amount")]), (*sales, [("COLUMN", "amount")])]
    assert found("board pack") == [("DATASET", "d41", [("DISPLAY_NAME", "Board pack")])]
    assert found("stg.customers")[0] == (*customers, [("ALIAS", "stg.customers")])
    # One column is tagged by the inventory, and the other by its name.
    assert found("pii") == [("TAG", "pii", [("NAME", "pii")]), *[("COLUMN", "email", [("TAG", "pii")])] * 2]
    assert found("growth") == [("OWNER", "growth", [("NAME", "growth")]), (*customers, [("OWNER", "growth")])]
    assert found("accounts@example.com")[0] == ("OWNER", "finance", [("EMAIL", "accounts@example.com")])
    assert found("money") == [("GLOSSARY_TERM", "Revenue", [("DESCRIPTION", "Money earned.")])]
    assert found("turnovr") == [
        ("GLOSSARY_TERM", "Revenue", [("SYNONYM", "turnover")]),
        (*sales, [("GLOSSARY_TERM", "turnover")]),
    ]


def test_words_may_be_spread_over_several_texts(shop):
    column, dataset = search(shop, "suppliers.email")["nodes"]
    assert column["urn"] == "urn:column:default:stg.suppliers:email"
    assert set(matches(column)) == {("NAME", "email"), ("DATASET", "stg.suppliers")}
    assert dataset["name"] == "stg.suppliers"
    assert search(shop, column["urn"])["nodes"][0]["urn"] == column["urn"]
    [owned] = search(shop, "finance country")["nodes"]
    assert set(matches(owned)) == {("OWNER", "finance"), ("COLUMN", "country")}
    assert names(shop, "growth amount") == []


def test_datasets_come_before_columns_that_the_query_names_in_part(catalog):
    orders = ["a.orders", "b.orders", "c.orders", "d.fct_orders"]
    declare(catalog, *({"name": name, "columns": ["customer_id"]} for name in orders))
    for query in ("custmer ordrs", "customer orders", "orders customer"):
        assert names(catalog, query) == [*orders, *["customer_id"] * 4]
    for query in ("orders.customer", "orders customer id", "ordrs custmer_id"):
        assert names(catalog, query)[0] == "customer_id"


@pytest.mark.parametrize(
    "query", ["daily sales", "email", "finance", "certified", "sales country", "ailysal"]
)
def test_a_filter_gives_the_same_hits_however_many_datasets_pass_it(shop, monkeypatch, query):
    found = []
    for chosen, listed in ((100, 100), (0, 100), (0, 0)):
        monkeypatch.setattr(scope, "MOST_CHOSEN", chosen)
        monkeypatch.setattr(scope, "MOST_LISTED", listed)
        found.append(search(shop, query, filter={"hasOwner": True}))
    assert found[0]["nodes"]
    assert found[0] == found[1] == found[2]


def test_kinds_and_filters_narrow_the_hits(shop):
    assert names(shop, "daily sales", kinds=["JOB"]) == ["build_daily_sales"]
    assert names(shop, "finance", kinds=["TAG"]) == names(shop, "daily sales", kinds=[]) == []
    assert names(shop, "daily sales", filter={}) == ["rpt.daily_sales", "build_daily_sales"]
    assert names(shop, "daily sales", filter={"owners": ["finance"]}) == ["rpt.daily_sales"]
    assert names(shop, "email", kinds=["DATASET"], filter={"hasOwner": False}) == ["stg.suppliers"]


def test_dropped_datasets_must_be_asked_for(shop):
    assert names(shop, "ledger") == names(shop, "folio") == []
    assert names(shop, "ledger", filter={"statuses": ["DROPPED"]}) == ["stg.old_ledger"]


def test_facets_count_the_hits_of_all_pages(shop):
    fields = " ".join(f"{name} {{ value count }}" for name in ("entityKinds", "owners", "tags", "platforms"))
    data = shop.query(f'{{ search(query: "country", first: 1) {{ facets {{ {fields} }} }} }}')
    facets = {
        name: {v["value"]: v["count"] for v in values} for name, values in data["search"]["facets"].items()
    }
    assert facets == {
        "entityKinds": {"COLUMN": 2, "DATASET": 2},
        "owners": {"finance": 2, "growth": 2},
        "tags": {"certified": 2},
        "platforms": {},
    }


def test_pages_add_up_to_the_whole(shop):
    whole, paged, after = search(shop, "stg"), [], None
    while True:
        page = search(shop, "stg", first=4, after=after)
        paged += page["nodes"]
        after = page["pageInfo"]["endCursor"]
        if not page["pageInfo"]["hasNextPage"]:
            break
    assert paged == whole["nodes"]
    assert len(paged) == whole["totalCount"] > 8
    assert [hit["score"] for hit in paged] == sorted((hit["score"] for hit in paged), reverse=True)


def test_odd_queries_find_nothing_and_break_nothing(shop):
    for query in ["", "  ", "%", "_", "'", "\\", "?:* & !(", "zzzqqq", "urn:dataset:", "q" * 500, "9 " * 250]:
        assert (query, names(shop, query)) == (query, [])
    assert "stg.events_2023" not in names(shop, "2024")


@pytest.mark.parametrize(
    ("variables", "code"),
    [({"query": "q" * 501}, "LIMIT_EXCEEDED"), ({"query": "q", "after": "nonsense"}, "BAD_INPUT")],
)
def test_bad_arguments_are_refused(catalog, variables, code):
    reply = catalog.http.post("/graphql", json={"query": SEARCH, "variables": variables}).json()
    assert reply["errors"][0]["extensions"]["code"] == code


def test_equal_matches_rank_by_kind_status_and_use(catalog):
    declare(
        catalog,
        {"name": "a.stock", "deprecated": True},
        "b.stock",
        "c.stock",
        {"name": "first", "upstream": ["a.stock", "c.stock"], "columns": ["stock"]},
        {"name": "second", "upstream": ["a.stock", "d.stock_levels"]},
    )
    assert names(catalog, "stock") == ["c.stock", "b.stock", "a.stock", "stock", "d.stock_levels", "first"]


def test_a_common_name_is_bounded_after_filtering_and_leaves_room(catalog):
    crowd = [{"name": f"tenant{n}.orders", "columns": ["id"]} for n in range(400)]
    declare(catalog, *crowd, {"name": "x.people", "columns": ["id", "person_id"]}, "x.orders_archive")
    assert search(catalog, "id")["truncated"]
    assert "person_id" in names(catalog, "id", first=10)
    assert search(catalog, "orders")["truncated"]
    assert "x.orders_archive" in names(catalog, "orders", first=25)
    for tenant in (0, 177, 399):
        assert names(catalog, f"tenant{tenant}.orders")[0] == f"tenant{tenant}.orders"
        found = search(catalog, "id", kinds=["COLUMN"], filter={"namePrefix": f"tenant{tenant}."})
        assert (found["totalCount"], found["truncated"]) == (1, False)
    assert search(catalog, "people.id")["nodes"][0]["urn"] == "urn:column:default:x.people:id"


def test_a_short_first_page_is_the_start_of_the_whole_ranking(catalog):
    same_name = [{"name": f"s{n}.orders", "columns": ["orders", "order_id"]} for n in range(25)]
    declare(catalog, *same_name, "open_orders", "orders_by_day", "late_open_orders")
    whole = [hit["urn"] for hit in search(catalog, "orders", first=1000)["nodes"]]
    assert len(whole) > 60
    for first in (1, 20, 23, 25, 30, 60):
        page = search(catalog, "orders", first=first)
        assert [hit["urn"] for hit in page["nodes"]] == whole[:first]
        assert page["pageInfo"]["hasNextPage"]


@pytest.mark.parametrize("query", ["orders", "ordrs", "ord", "open orders", "opne ordrs", "finance orders"])
def test_a_page_that_reads_few_matches_is_the_same_as_one_that_reads_all(catalog, query):
    repeated = ("orders", "open_orders")
    declare(
        catalog,
        *({"name": f"s{n}.{name}", "owners": ["finance"]} for n in range(4) for name in repeated),
        {"name": "orders_orders", "description": "Open orders", "columns": ["orders", "open_orders"]},
        {"name": "orders.open", "tags": ["orders"]},
        {"name": "late_open_orders", "upstream": ["s2.orders"]},
        {"name": "ledger", "description": "Orders that are open", "columns": ["order_id"]},
    )
    whole = search(catalog, query)["nodes"]
    assert len(whole) > 5
    only_a_page = """query ($query: String!, $first: Int) {
      search(query: $query, first: $first) {
        nodes { score kind urn name matches { field text } entity { __typename } }
      }
    }"""
    for first in range(1, len(whole) + 1):
        assert catalog.query(only_a_page, query=query, first=first)["search"]["nodes"] == whole[:first]


def test_a_prefix_finds_every_word_that_it_starts(catalog):
    few = ["ledger", "ledgerline", "ledger" + "entry" * 6]
    many = [f"trans{a}{b}" for a in "abcdefg" for b in "vwxyz"]
    declare(catalog, *few, *many)
    assert set(names(catalog, "ledger")) == set(few)
    assert set(names(catalog, "trans")) == set(many)
