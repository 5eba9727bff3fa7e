import json

from catalog.sources.openlineage import read_event
from tests.curation.mutating import mutate
from tests.fold.inputs import dataset, day, dropped, event
from tests.shared import SAMPLES, needs_shared

DB, REPLICA = "postgres://db:5432", "postgres://10.0.0.7:5432"
QUERY = """query($first: Int, $after: String) { suggestedMerges(first: $first, after: $after) {
  totalCount pageInfo { endCursor hasNextPage }
  nodes { dataset { urn } sameAs { urn } reason explanation rivals sharedColumns prefixes { prefix sameAs } }
} }"""


def know(catalog, *datasets):
    catalog.submit(event(day(1), outputs=datasets))


def suggested(catalog):
    return {
        tuple(each[end]["urn"].removeprefix("urn:dataset:") for end in ("dataset", "sameAs")): each
        for each in catalog.query(QUERY)["suggestedMerges"]["nodes"]
    }


def test_each_reason_comes_with_a_prefix_alias_that_settles_it(catalog):
    know(
        catalog,
        dataset("public.menus", "food", dataSource={"uri": "postgresql://db/food?ssl=true"}),
        dataset("food.public.menus", DB),
        dataset("crm.public.leads", DB, columns=["id", "Email"]),
        dataset("crm.public.leads", REPLICA, columns=["email", "id", "phone"]),
        dataset("stg.orders"),
        dataset("shop.stg.orders", DB),
        dataset("mart.sales", DB),
        dataset("shop.mart.sales", DB),
    )
    found = suggested(catalog)
    assert [(each["reason"], *each["prefixes"].values()) for each in found.values()] == [
        ("DATA_SOURCE", "food:public.*", f"{DB}:food.public.*"),
        ("HOST_ALIAS", f"{REPLICA}:*", f"{DB}:*"),
        ("MISSING_NAMESPACE", "default:stg.*", f"{DB}:shop.stg.*"),
        ("MISSING_QUALIFIER", f"{DB}:mart.*", f"{DB}:shop.mart.*"),
    ]
    assert [each["sharedColumns"] for each in found.values()] == [None, 2, None, None]
    assert list(found.values())[3]["explanation"] == "mart.sales may be shop.mart.sales without its shop."
    mutate(catalog, "mergePrefixes", *(each["prefixes"] for each in found.values()))
    assert suggested(catalog) == {}
    assert catalog.query("{ datasets { totalCount } }")["datasets"]["totalCount"] == 4


def test_what_counts_against(catalog):
    know(
        catalog,
        dataset("users", columns=["id", "name", "email"]),
        dataset("shop.public.users", DB, columns=["id", "role", "password"]),
        dataset("orders"),
        dataset("shop.public.back_orders", DB),
        dataset("events/clicks", "s3://one"),
        dataset("events/clicks", "s3://other"),
        dataset("p.d.Visits", "bigquery"),
        dataset("d.visits", "bigquery"),
        dataset("a.b.same", DB),
        dataset("a.b.same", "mysql://db:3306"),
        dataset("paid", "kafka://bus:9092"),
        dataset("orders.paid", "kafka://bus:9092"),
        dataset("gone"),
        dropped("shop.public.gone", DB),
    )
    catalog.submit(event(day(2), [dataset("a.b.copied", DB)], [dataset("a.b.copied", REPLICA)], job="copy"))
    assert suggested(catalog) == {}


def test_a_common_name_suggests_nothing_and_a_rare_tie_says_so(catalog):
    know(
        catalog,
        dataset("orders"),
        *(dataset(f"saas.tenant_{number}.orders", DB) for number in range(300)),
        *(dataset("saas.public.plans", f"postgres://shard{number}:5432") for number in range(300)),
        dataset("public.items"),
        dataset("eu.public.items", DB),
        dataset("us.public.items", DB),
    )
    found = suggested(catalog)
    assert {pair[0] for pair in found} == {"default:public.items"}
    assert [(each["rivals"], each["prefixes"]) for each in found.values()] == [(1, None)] * 2


def test_pages_skip_what_is_ruled_out_and_miss_nothing(catalog):
    know(
        catalog,
        *(dataset(f"s.t{number}", columns=["a" if number % 3 else "z"]) for number in range(9)),
        *(dataset(f"db.s.t{number}", DB, columns=["a"]) for number in range(9)),
    )
    seen, info = [], {"hasNextPage": True, "endCursor": None}
    while info["hasNextPage"]:
        page = catalog.query(QUERY, first=2, after=info["endCursor"])["suggestedMerges"]
        seen, info = seen + [each["dataset"]["urn"][-1] for each in page["nodes"]], page["pageInfo"]
    assert ("".join(seen), page["totalCount"]) == ("124578", 6)


@needs_shared
def test_the_public_samples_name_one_table_two_ways(catalog):
    events = json.loads((SAMPLES / "openlineage/marquez/metadata.json").read_text())
    lines = (SAMPLES / "openlineage/airflow/events_airflow.jsonl").read_text().splitlines()
    catalog.submit(
        *(item for each in [*events, *map(json.loads, lines)] for item in read_event(each, "sample"))
    )
    pair = (
        "food_delivery:public.top_delivery_times",
        "postgres://postgres:5432:food_delivery.public.top_delivery_times",
    )
    assert suggested(catalog)[pair]["reason"] == "DATA_SOURCE"
