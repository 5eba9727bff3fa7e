import re
from pathlib import Path

from catalog.demo import demo_items
from catalog.model.times import now

PAGE = (Path(__file__).parents[2] / "docs/api/curation.md").read_text()


def test_the_examples_do_something_to_the_demo(catalog):
    catalog.submit(*demo_items(now().date()))
    examples = re.findall(r"```graphql\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) == 5
    for example in examples:
        for answer in catalog.query(example).values():
            assert answer.get("changed") or answer["nodes"], example
            assert not answer.get("warnings"), example
