import re
from pathlib import Path

from catalog.demo import demo_items
from catalog.model.times import now

PAGE = (Path(__file__).parents[2] / "docs/guides/tag-flow.md").read_text()


def test_the_examples_do_something_to_the_demo(catalog):
    catalog.submit(*demo_items(now().date()))
    listing, removal = re.findall(r"```graphql\n(.*?)```", PAGE, re.DOTALL)
    columns = catalog.query(listing)["tag"]["columns"]["nodes"]
    assert any(each["path"] for column in columns for each in column["tagAssignments"])
    assert catalog.query(removal)["annotate"]["changed"] == 1
    assert len(catalog.query(listing)["tag"]["columns"]["nodes"]) < len(columns)
