"""The examples in docs/guides/trust.md, on the demo."""

import re
from pathlib import Path

from catalog.demo import demo_items
from catalog.model.times import now

PAGE = Path(__file__).parents[2] / "docs/guides/trust.md"


def test_the_examples(catalog):
    catalog.submit(*demo_items(now().date()))
    trust, levels, added = map(
        catalog.query, re.findall(r"```graphql\n(.*?)```", PAGE.read_text(), re.DOTALL)
    )
    assert trust["dataset"]["trust"]["weakestUpstream"]["dataset"]["name"] == "dwh.marts.sales_targets"
    [level] = levels["serviceLevels"]["nodes"]
    assert (level["state"], level["breachedBy"][0]["job"]["name"]) == ("BREACHED", "load_settlements")
    assert added == {"addChecks": {"changed": 1}, "addMeasurements": {"changed": 1}}
