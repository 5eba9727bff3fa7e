"""A filter spares the report work, and must not change what it says of the datasets that pass."""

from random import Random

import pytest

from catalog.store.reads import personal_data, personal_places
from tests.graphql.building import PAGE_INFO, all_edges, columns, feeds, flow, iso, note

SIZE = 24
MARKED = {"t00": None, "t01": None, "t02": "a", "t03": "a", "t04": "b"}
POSSIBLE = """query($filter: DatasetFilter, $since: DateTime) { personalData(filter: $filter, since: $since) {
  possiblePlaces { nodes { dataset { name } reason via { name } source { name } } }
} }"""


def tangle(random):
    names = [f"t{n:02}" for n in range(SIZE)]
    for name in names:
        yield columns(name, "a int", "b int")
        if name in MARKED:
            yield note(name, tag="pii", column=MARKED[name])
        for on in (1, 3):
            sources = random.sample([each for each in names if each != name], random.choice([0, 1, 1, 2]))
            if random.random() < 0.6:
                sources = [flow(f"{each}.{random.choice('ab')}", random.choice("ab")) for each in sources]
            yield feeds(name, *sources, on=on)
    yield feeds(f"t{SIZE}", "t02", on=1)
    yield feeds(f"t{SIZE}", "elsewhere", on=1.5)


def possible(catalog, **variables):
    return catalog.query(POSSIBLE, **variables)["personalData"]["possiblePlaces"]["nodes"]


@pytest.mark.parametrize("most", [3, personal_data.MOST_NARROWED])
def test_a_filtered_report_is_part_of_the_whole(catalog, monkeypatch, most):
    monkeypatch.setattr(personal_data, "MOST_NARROWED", most)
    catalog.submit(*tangle(Random(1)))
    reasons = set()
    for since in (None, iso(2)):
        whole = possible(catalog, since=since)
        reasons |= {each["reason"] for each in whole}
        for prefix in (f"t{n:02}" for n in range(SIZE + 1)):
            part = [each for each in whole if each["dataset"]["name"] == prefix]
            assert possible(catalog, since=since, filter={"namePrefix": prefix}) == part
    assert reasons >= {"WHOLE_DATASET", "TABLE_LEVEL", "EDGE_ENDED", "BENEATH"}


@pytest.mark.parametrize("near", [1, 4, personal_places.NEAR])
def test_filtered_places_are_found_however_far_apart(catalog, monkeypatch, near):
    monkeypatch.setattr(personal_places, "NEAR", near)
    names = [f"t{n:02}" for n in range(SIZE)]
    owned = [*names[3:8], names[15], names[-1]]
    catalog.submit(*(note(name, tag="pii", owner="few" if name in owned else "many") for name in names))
    text = f"""query($after: String) {{ personalData(filter: {{owners: ["few"]}}) {{
        places(first: 2, after: $after) {{ {PAGE_INFO} edges {{ node {{ dataset {{ name }} }} }} }} }} }}"""
    assert [
        each["node"]["dataset"]["name"] for each in all_edges(catalog, text, "personalData", "places")
    ] == owned
