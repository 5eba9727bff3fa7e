import re
from pathlib import Path

from catalog.api.graphql import connections, limits, paths, route, walks
from catalog.store import database
from catalog.store.reads import refs, snapshot, traversal

PAGE = (Path(__file__).parents[2] / "docs/graphql.md").read_text()


def test_the_stated_limits_are_the_real_ones():
    stated = [int(number.replace(",", "")) for number in re.findall(r"\| ([\d,]+) \|", PAGE)]
    real = [
        value
        for module in (limits, connections, paths, walks, refs, snapshot, traversal)
        for name, value in vars(module).items()
        if name.startswith("MAX_")
    ]
    assert sorted(stated) == sorted([*real, route.BODY_LIMITS["/graphql"], database.READ_TIMEOUT_SECONDS])
