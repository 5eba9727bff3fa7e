import pytest

from tests.dbt.projects import checks, ingest, runs
from tests.sources.reading import read, write


def add_test(shop, name, suffix="1a"):
    about = {"unique_id": f"test.shop.{name}.{suffix}", "attached_node": shop.staged["unique_id"]}
    return shop.add("nodes", "test", name, [shop.staged], **about)


def test_two_tests_of_one_name_are_two_checks(catalog, shop):
    above, below, other = add_test(shop, "a_b"), add_test(shop, "a_b", "2b"), add_test(shop, "other")
    later = {"timing": [{"completed_at": "2026-01-10T01:00:09Z"}]}
    shop.save_results((above, "fail"), (below, "pass", later), (other, "pass"))
    ingest(catalog, shop.save())
    passed = {name: check[1] for name, check in checks(catalog, "stg_orders").items()}
    assert passed == {"test.shop.a_b.1a": False, "test.shop.a_b.2b": True, "other": True}


@pytest.mark.parametrize(
    ("code", "relation", "is_read"),
    [
        ("select 1 where 'id' not in ('id')", '"dw"."analytics"."stg_orders"', True),
        ('select 1 from "dw"."analytics"."stg_orders"', '"dw"."analytics"."its_earlier_alias"', True),
        ('select 1 from "dw"."dev"."stg_orders"', None, False),
    ],
)
def test_earlier_results_are_left_out_only_if_they_show_another_target(
    catalog, shop, code, relation, is_read
):
    shop.save_results(
        (shop.staged, "success", {"relation_name": relation}),
        (add_test(shop, "has_id"), "pass", {"compiled_code": code}),
        invocation="earlier",
    )
    receipt = ingest(catalog, shop.save())
    found = (len(receipt.notices), [*runs(catalog)], [*checks(catalog, "stg_orders")])
    assert found == ((0, ["stg_orders"], ["has_id"]) if is_read else (1, [], []))


def test_an_ephemeral_model_has_a_run_only_where_it_failed(catalog, shop):
    broken, fine = (shop.model(name, "select 1 as a", config={"materialized": "ephemeral"}) for name in "ab")
    shop.save_results((broken, "error", {"message": "Compilation Error"}), (fine, "success"))
    ingest(catalog, shop.save())
    found = {name: (run["state"], run["error"]) for name, run in runs(catalog).items()}
    assert found == {"a": ("FAILED", "Compilation Error")}


def test_a_manifest_cut_within_a_string_says_where(shop):
    path = shop.save()
    write(path, path.read_text().partition("cents")[0])
    [rejection] = read(path).refused
    assert "Unterminated string starting at line 1, column" in str(rejection)
