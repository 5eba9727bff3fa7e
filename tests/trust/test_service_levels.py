"""Service levels, and the command that shows them."""

from random import Random

from catalog.insight.lateness import late_by_themselves
from catalog.model import graphs
from tests.cli.running import Command
from tests.curation.mutating import names
from tests.fold.inputs import dataset, day, event, inventory, read, sql_file

LEVEL = """state problem dataAsOf ageSeconds gaps { dataset { name } reason }
    breachedBy { dataset { name } job { name } latestRun { state } owners { name } path { name } }"""


def declared(*more, within="24h", reads=("view",)):
    promise = {"service_level.fresh_within": within}
    return inventory(
        {"name": "raw", "source_of_record": True, "owner": "loaders"},
        {"name": "view", "kind": "view", "upstream": ["mart"]},
        {"name": "board", "kind": "dashboard", "upstream": list(reads), "properties": promise},
        *more,
        at=day(1),
    )


def load(at, **options):
    return event(at, [], ["raw"], job="load", **options)


def build(at):
    return event(at, ["raw"], ["mart"], job="build")


def level(catalog, at, ref="board"):
    text = f"query ($ref: String!, $at: DateTime) {{ serviceLevel(ref: $ref, asOf: $at) {{ {LEVEL} }} }}"
    return catalog.query(text, ref=ref, at=at.isoformat())["serviceLevel"]


def blamed(found):
    return [step["dataset"]["name"] for step in found["breachedBy"]]


def test_the_late_step_is_named_and_not_those_that_wait(catalog):
    failed = event(day(3), job="load", kind="FAIL")
    catalog.submit(declared(), load(day(2)), build(day(2, 1)), failed, build(day(5)), load(day(7)))
    met = level(catalog, day(3))
    assert (met["state"], met["ageSeconds"], met["gaps"], met["breachedBy"]) == ("MET", 86400, [], [])
    # First the mart waits, and then it is rebuilt from old data.
    for at in (day(4), day(5, 1)):
        broken = level(catalog, at)
        assert (broken["state"], broken["dataAsOf"]) == ("BREACHED", day(2).isoformat())
        assert broken["breachedBy"] == [
            {
                "dataset": {"name": "raw"},
                "job": {"name": "load"},
                "latestRun": {"state": "FAILED"},
                "owners": [{"name": "loaders"}],
                "path": [{"name": name} for name in ("raw", "mart", "view", "board")],
            }
        ]
    assert blamed(level(catalog, day(7, 1))) == ["mart"]
    assert blamed(level(catalog, day(9))) == ["raw", "mart"]
    assert level(catalog, day(3), "raw") is level(catalog, day(3), "absent") is None


def test_what_is_not_known_is_never_met(catalog):
    copied = {"name": "copied", "kind": "table", "upstream": ["raw"]}
    unreadable = {
        "name": "odd",
        "source_of_record": True,
        "properties": {"service_level.fresh_within": "soon"},
    }
    catalog.submit(
        declared(copied, unreadable, reads=["view", "copied", "sheet"]),
        *(load(day(2)), build(day(2)), event(day(2), [], ["sheet", "odd"], job="other")),
    )
    text = f"query ($at: DateTime) {{ serviceLevels(asOf: $at) {{ totalCount nodes {{ {LEVEL} }} }} }}"
    found = catalog.query(text, at=day(2, 1).isoformat())["serviceLevels"]
    board, odd = found["nodes"]
    assert (found["totalCount"], board["state"], board["ageSeconds"]) == (2, "UNKNOWN", 3600)
    gaps = [(gap["dataset"]["name"], gap["reason"]) for gap in board["gaps"]]
    assert gaps == [("copied", "FRESHNESS"), ("sheet", "LINEAGE")]
    assert (odd["state"], odd["gaps"]) == ("UNKNOWN", [])
    assert "'soon' is not a length of time" in odd["problem"]
    assert sorted(blamed(level(catalog, day(4)))) == ["raw", "sheet"]


def test_a_plain_view_is_as_fresh_as_its_sources_and_a_materialized_one_is_not(catalog):
    forms = {"plain": {"dbt.materialized": "view"}, "stored": {"table_type": "materialized view"}}
    views = ({"name": name, "kind": "view", "upstream": ["raw"], "properties": forms[name]} for name in forms)
    catalog.submit(declared(*views, reads=forms), event(day(2), ["raw"], ["plain"], job="dbt"), load(day(9)))
    found = level(catalog, day(9, 1))
    assert (found["state"], found["ageSeconds"]) == ("UNKNOWN", 3600)
    assert found["gaps"] == [{"dataset": {"name": "stored"}, "reason": "FRESHNESS"}]


def test_an_old_name_is_not_late(catalog):
    change = {"lifecycleStateChange": "RENAME", "previousIdentifier": {"namespace": "default", "name": "old"}}
    catalog.submit(
        declared(),
        event(day(2), ["raw"], ["old"], job="build"),
        event(day(3), [], [dataset("mart", lifecycleStateChange=change)], job="rename"),
        *(load(day(9)), build(day(9))),
    )
    assert "old" in names(
        catalog.query('{ dataset(ref: "board") { upstream { nodes { name } } } }')["dataset"]["upstream"]
    )
    assert level(catalog, day(9, 1))["state"] == "MET"


def test_blame_on_random_graphs_with_cycles():
    random = Random(5)
    for _ in range(300):
        sources = {node: random.sample(range(7), random.randint(0, 2)) for node in range(7)}
        late = {node: day(random.randint(1, 3)) for node in random.sample(range(7), 4)}
        above = {node: set(graphs.search(sources, node)) & late.keys() for node in late}
        found = late_by_themselves(sources, late)
        assert above[found[0]] == {node for node in above[found[0]] if found[0] in above[node]}
        for node in late:
            assert any(cause in above[node] and late[cause] <= late[node] for cause in found)
            waits = any(late[other] <= late[node] and node not in above[other] for other in above[node])
            assert not (waits and node in found)


def test_the_command(catalog, database_url):
    catalog.submit(declared(), load(day(2)), build(day(2, 1)), load(day(3), kind="FAIL"))
    run = Command(CATALOG_DATABASE_URL=database_url)
    asked = ("trust", "board", "--as-of", "2026-01-04T06:00:00Z")
    lines = [line.strip() for line in run(*asked).stdout.splitlines()]
    assert {
        "Trust: 0.30",
        "0.30  2026-01-01 00:00 UTC to 2026-01-04 06:00 UTC",
        "Weakest upstream: view, 0.30",
        "Service level: breached (fresh within 24h)",
        "Its data is 2d 6h old, from 2026-01-02 00:00 UTC.",
        "Breached by raw, last updated 2026-01-02 00:00 UTC",
        "latest run: failed, 2026-01-03 00:00 UTC",
        "owners: loaders",
        "path: raw -> mart -> view -> board",
    } <= set(lines)
    found = run.json(*asked, "--since", "2d")
    assert found["serviceLevel"]["state"] == "BREACHED"
    assert found["history"][0]["at"] == "2026-01-02T06:00:00+00:00"
    catalog.submit(event(day(4), [], [dataset("raw", columns=["id"])]))
    assert run.json("trust", "raw.id")["urn"] == "urn:dataset:default:raw"
    assert "urn:dataset:default:board" in run("trust", "baord", status=1).output


def test_a_column_of_unknown_origin_hides_no_source(catalog):
    mart = dataset("mart", columns=["id", "note"], flows={"id": "raw.id"})
    catalog.submit(declared(), load(day(2)), event(day(2), ["raw"], [mart], job="build"))
    assert read(catalog, "mart", "lineageStatus") == {"lineageStatus": "PARTIAL"}
    assert level(catalog, day(2, 1))["state"] == "MET"
    catalog.submit(sql_file("INSERT INTO mart SELECT id FROM raw JOIN {{ table }} USING (id)", day(3)))
    assert {"dataset": {"name": "mart"}, "reason": "LINEAGE"} in level(catalog, day(3, 1))["gaps"]


def test_a_seed_and_what_is_exempt_are_neither_late_nor_gaps(catalog):
    seed = {"name": "countries", "properties": {"dbt.materialized": "seed"}}
    archive = {"name": "archive", "upstream": ["tape", "raw"], "properties": {"service_level.exempt": True}}
    rates = {"name": "rates", "properties": {"dbt.materialized": "seed", "service_level.exempt": "false"}}
    catalog.submit(
        declared(seed, archive, rates, reads=["view", "countries", "archive", "rates"]),
        event(day(2), [], ["countries", "tape"], job="once"),
        *(load(day(8)), build(day(8)), event(day(8), ["raw"], ["rates"], job="rates")),
        *(load(day(9)), build(day(9))),
    )
    found = level(catalog, day(9))
    assert (found["state"], found["gaps"], found["dataAsOf"]) == ("MET", [], day(8).isoformat())
    assert blamed(level(catalog, day(9, 1))) == ["rates"]
    assert blamed(level(catalog, day(12))) == ["raw", "rates"]
