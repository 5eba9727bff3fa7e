from tests.cli.running import Command
from tests.fold.inputs import dataset, day, dropped, event, inventory, sql_file

PLAN = """query($ref: String!) { erasurePlan(ref: $ref) {
  complete unknownOrigins { name }
  steps { nodes {
    stage inCycle possible storage masked dataset { name } jobs { name } suspicion { reason }
    columns { column { name } role masked edgeEnded }
} } } }"""
PEOPLE = {"name": "people", "source_of_record": True, "columns": [{"name": c, "type": "text"} for c in "hij"]}


def plan(catalog, ref):
    found = catalog.query(PLAN, ref=ref)["erasurePlan"]
    return found | {"steps": {step["dataset"]["name"]: step for step in found["steps"]["nodes"]}}


def copy(source, target, at, job=None):
    output = dataset(target, columns=["h"], flows={"h": f"{source}.h"})
    return event(at, [source], [output], job=job or f"{source}_{target}")


def test_sources_come_before_all_that_is_built_from_them(catalog):
    models = """CREATE TABLE staged AS SELECT trim(h) AS h, i FROM people;
        CREATE TABLE hashed AS SELECT md5(h) AS k FROM people;
        CREATE TABLE a_union AS SELECT h FROM staged UNION ALL SELECT h FROM people;
        CREATE VIEW shown AS SELECT h FROM a_union;
        CREATE TABLE filtered AS SELECT i FROM staged WHERE h <> ''"""
    catalog.submit(inventory(PEOPLE, at=day(1)), sql_file(models, day(2)))
    found = plan(catalog, "staged.h")
    assert [
        (s["stage"], name, s["columns"][0]["role"], s["masked"]) for name, s in found["steps"].items()
    ] == [
        (1, "people", "UPSTREAM_COPY", False),
        (2, "hashed", "DERIVED", True),
        (2, "staged", "REQUESTED", False),
        (3, "a_union", "DERIVED", False),
        (4, "shown", "DERIVED", False),
    ]
    assert [name for name, step in found["steps"].items() if step["storage"] != "HOLDS_DATA"] == ["shown"]
    assert found["complete"]
    assert catalog.query(PLAN, ref="no.such")["erasurePlan"] is None


def test_what_shares_only_an_ingredient_is_possible(catalog):
    models = (
        "CREATE TABLE mixed AS SELECT h || i AS m FROM people; CREATE TABLE other AS SELECT i FROM people"
    )
    catalog.submit(inventory(PEOPLE, at=day(1)), sql_file(models, day(2)))
    steps = plan(catalog, "mixed.m")["steps"]
    assert [each["role"] for each in steps["people"]["columns"]] == ["INGREDIENT"] * 2
    assert {name for name, step in steps.items() if step["possible"]} == {"other"}


def test_cycles_go_together_and_ended_edges_count(catalog):
    catalog.submit(
        inventory(PEOPLE, at=day(1)),
        *(copy(*pair, day(2)) for pair in (("people", "a"), ("a", "b"), ("b", "a"), ("b", "gone"))),
        copy("b", "old", day(2), job="move"),
        copy("fresh", "old", day(3), job="move"),
        event(day(4), outputs=[dropped("gone")], job="tidy"),
    )
    steps = plan(catalog, "people.h")["steps"]
    assert [(name, step["stage"], step["inCycle"]) for name, step in steps.items()] == [
        ("people", 1, False),
        ("a", 2, True),
        ("b", 2, True),
        ("gone", 3, False),
        ("old", 3, False),
    ]
    assert steps["old"]["columns"][0]["edgeEnded"] and not steps["b"]["columns"][0]["edgeEnded"]
    assert steps["gone"]["storage"] == "DROPPED"
    assert steps["a"]["jobs"] == [{"name": "b_a"}, {"name": "people_a"}]


def test_a_flow_that_was_reversed_is_no_cycle(catalog):
    catalog.submit(copy("a", "b", day(1), "load"), copy("c", "b", day(2), "load"), copy("b", "a", day(3)))
    steps = plan(catalog, "a.h")["steps"]
    assert [(name, step["stage"]) for name, step in steps.items()] == [("c", 1), ("b", 2), ("a", 3)]


def test_missing_lineage_gives_possible_places_both_ways(catalog, server_url):
    catalog.submit(
        event(day(1), ["upload"], [dataset("raw", columns=["h"])], job="load"),
        event(day(2), ["raw"], ["export"], job="send"),
        event(day(2), ["export"], ["mailing"], job="mail"),
    )
    found = plan(catalog, "raw.h")
    assert [(name, step["suspicion"]) for name, step in found["steps"].items()] == [
        ("upload", {"reason": "UPSTREAM"}),
        ("raw", None),
        ("export", {"reason": "TABLE_LEVEL"}),
        ("mailing", {"reason": "BENEATH"}),
    ]
    assert (found["complete"], found["unknownOrigins"]) == (False, [{"name": "upload"}])
    command = Command(CATALOG_URL=server_url)
    text = command("pii", "--erasure-plan", "raw.h").stdout
    assert "possible: reads raw, known only at table level" in text and "may come back: upload" in text
    assert len(command.json("pii", "--erasure-plan", "raw.h")["steps"]) == 4
    assert "is a dataset" in command("pii", "--erasure-plan", "raw", status=1).stderr
    assert "No dataset or column" in command("pii", "--erasure-plan", "raw.nothing", status=1).stderr
