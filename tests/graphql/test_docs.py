import re
from datetime import timedelta
from pathlib import Path

from catalog.api.graphql import connections, limits, paths, route, walks
from catalog.demo import demo_items
from catalog.model.times import now
from catalog.store import database
from catalog.store.reads import refs, snapshot, traversal

PAGE = (Path(__file__).parents[2] / "docs/graphql.md").read_text()


def empty_pages(value):
    if isinstance(value, dict):
        here = [key for key in ("nodes", "edges", "paths", "datasets") if value.get(key) == []]
        return here + [key for inner in value.values() for key in empty_pages(inner)]
    return [key for inner in value for key in empty_pages(inner)] if isinstance(value, list) else []


def test_the_examples_find_something_in_the_demo(catalog):
    catalog.submit(*demo_items(now().date()))
    examples = re.findall(r"```graphql\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) >= 8
    for example in examples:
        answer = catalog.query(example, then=(now() - timedelta(days=7)).isoformat())
        assert all(answer.values()), example
        assert empty_pages(answer) == [], example


def test_the_stated_limits_are_the_real_ones():
    stated = [int(number.replace(",", "")) for number in re.findall(r"\| ([\d,]+) \|", PAGE)]
    real = [
        value
        for module in (limits, connections, paths, walks, refs, snapshot, traversal)
        for name, value in vars(module).items()
        if name.startswith("MAX_")
    ]
    assert sorted(stated) == sorted([*real, route.BODY_LIMITS["/graphql"], database.READ_TIMEOUT_SECONDS])
