import re
from pathlib import Path

from catalog.demo import demo_items
from catalog.model.times import now
from tests.causes.shop import why

PAGE = (Path(__file__).parents[2] / "docs/guides/root-cause.md").read_text()


def test_the_recipes(catalog):
    catalog.submit(*demo_items(now().date()))
    [recipe] = re.findall(r"```graphql\n(.*?)```", PAGE, re.DOTALL)
    best = catalog.query(recipe)["rootCause"]["causes"][0]
    assert (best["kind"], best["urn"].rsplit(".", 1)[1]) == ("COLUMN_RENAMED", "customers:tenure")
    assert best["path"][-1]["urn"].endswith("dim_customers:customer_tenure")
    assert why(catalog, "daily_sales.country")["causes"][0]["urn"].endswith("raw.customers:country")
    # Its job has stopped, but nothing has read the table since.
    assert not any("vouchers" in cause["urn"] for cause in why(catalog, "sales_overview")["causes"])
