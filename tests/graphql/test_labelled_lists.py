"""Lists that are read from a label's index give each subject once, in the order of the plain list."""

import pytest

from catalog.model.statements import Speaker
from tests.graphql.building import PAGE_INFO, all_edges, columns, dropped, iso, note

OTHER = Speaker("other")
EDGES = f"totalCount {PAGE_INFO} edges {{ cursor node {{ urn }} }}"


@pytest.fixture
def labelled(catalog):
    catalog.submit(
        *(columns(name, "z", "y", "x") for name in "abcde"),
        *(note(name, tag="red") for name in "abd"),
        *(note(name, tag="red", by=OTHER) for name in "ae"),
        *(note(name, tag="blue", by=OTHER) for name in "bc"),
        *(
            note(name, tag=tag, column=column, by=Speaker(f"{tag} {column} {origin}"))
            for tag, origin, places in (("red", 1, "ax bz dy"), ("red", 2, "ax by"), ("blue", 1, "az by"))
            for name, column in places.split()
        ),
        dropped("d", 2),
        note("b", tag=None, on=2),
    )
    return catalog


def listed(catalog, text, *path):
    edges = all_edges(catalog, f"query($after: String) {{ {text} }}", *path)
    return [(edge["node"]["urn"].partition("5432:")[2].replace(":", "."), edge["cursor"]) for edge in edges]


@pytest.mark.parametrize(
    ("field", "more", "expected"),
    [
        ("datasets", 'filter: {tags: ["red", "blue", "RED"]}', "a b c e"),
        ("datasets", 'filter: {tags: ["red"]}', "a e"),
        ("datasets", f'filter: {{tags: ["red"]}}, asOf: "{iso(1)}"', "a b d e"),
        ("datasets", 'filter: {tags: ["red"], statuses: [DROPPED]}', "d"),
        ("datasets", 'filter: {tags: ["red"], owners: []}', ""),
        ("columns", 'filter: {tags: ["red", "blue"]}', "a.z a.x b.z b.y"),
        ("columns", f'filter: {{tags: ["red"]}}, asOf: "{iso(1)}"', "a.x b.z b.y d.y"),
    ],
)
def test_a_filter_by_label(labelled, field, more, expected):
    found = listed(labelled, f"{field}(first: 1, after: $after, {more}) {{ {EDGES} }}", field)
    assert [name for name, _ in found] == expected.split()
    assert labelled.query(f"{{ {field}({more}) {{ totalCount }} }}")[field]["totalCount"] == len(found)


@pytest.mark.parametrize(("field", "count"), [("datasets", 2), ("columns", 3)])
def test_a_tags_own_list_has_the_cursors_of_the_plain_one(labelled, field, count):
    page = f"{field}(first: 1, after: $after) {{ {EDGES} }}"
    found = listed(labelled, f'tag(name: "red") {{ {page} }}', "tag", field)
    assert found == [each for each in listed(labelled, page, field) if each in found]
    assert len(found) == count
