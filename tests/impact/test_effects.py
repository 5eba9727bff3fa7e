import pytest

from tests.fold.inputs import dataset, day, dropped, event, inventory, sql_file
from tests.impact.asking import effects, impact, name_of

SHOP = """
CREATE TABLE raw (id INT, amount INT, state TEXT, spare TEXT);
CREATE VIEW stg AS SELECT id, amount AS paid FROM raw WHERE state = 'ok';
CREATE VIEW ids AS SELECT id FROM raw;
CREATE VIEW sizes AS SELECT count(*) AS n FROM raw;
CREATE TABLE copied AS SELECT paid FROM stg;
CREATE TABLE doubled AS SELECT id, paid * 2 AS twice FROM stg;
CREATE TABLE big AS SELECT id FROM stg WHERE paid > 9;
CREATE TABLE keys AS SELECT id FROM stg;
CREATE TABLE under_big AS SELECT id FROM big;
CREATE TABLE diamond AS SELECT d.twice, k.id FROM doubled d JOIN keys k ON d.id = k.id;
"""
BENEATH = ("copied", "doubled", "big", "keys", "under_big", "diamond")


@pytest.fixture
def shop(catalog):
    catalog.submit(sql_file(SHOP, day(1)))
    return catalog


def test_each_change_hits_in_its_own_way(shop):
    drop, rename, retype = (effects(shop, "raw.amount", each) for each in ("DROP", "RENAME", "RETYPE"))
    carried = {"doubled": "VALUES", "diamond": "VALUES", "big": "ROWS", "under_big": "ROWS"}
    assert drop["datasets"] == {"stg": "BREAKS", "copied": "VALUES", "keys": "STALE", **carried}
    assert rename["datasets"] == {"stg": "BREAKS", **dict.fromkeys(BENEATH, "STALE")}
    assert retype["datasets"] == {"stg": "TYPE", "copied": "TYPE", **carried}
    columns = {"doubled.twice": "VALUES", "diamond.twice": "VALUES", "big.id": "ROWS", "under_big.id": "ROWS"}
    stale = dict.fromkeys(("stg.id", "doubled.id", "keys.id", "diamond.id"), "STALE")
    assert drop["columns"] == {"stg.paid": "BREAKS", "copied.paid": "VALUES", **columns, **stale}
    assert rename["columns"] == dict.fromkeys(drop["columns"], "STALE") | {"stg.paid": "BREAKS"}
    assert retype["columns"] == {"stg.paid": "TYPE", "copied.paid": "TYPE", **columns}
    assert list(drop["columns"])[:4] == ["stg.paid", "copied.paid", "doubled.twice", "diamond.twice"]

    filtered = effects(shop, "raw.state")
    assert filtered["datasets"] == {"stg": "BREAKS", **dict.fromkeys(BENEATH, "ROWS")}
    assert filtered["columns"] == dict.fromkeys(drop["columns"], "ROWS")
    assert effects(shop, "raw.state", "RETYPE")["datasets"] == dict.fromkeys(("stg", *BENEATH), "ROWS")


def test_a_dataset_breaks_all_its_readers(shop):
    readers = dict.fromkeys(("ids", "sizes", "stg"), "BREAKS")
    drop = effects(shop, "raw")
    assert drop["datasets"] == readers | dict.fromkeys(BENEATH, "VALUES")
    assert list(drop["columns"].items())[:2] == [("ids.id", "BREAKS"), ("sizes.n", "STALE")]
    assert effects(shop, "raw", "RENAME")["datasets"] == readers | dict.fromkeys(BENEATH, "STALE")
    assert effects(shop, "big", "RETYPE")["datasets"] == {"under_big": "TYPE"}
    beside = effects(shop, "keys")["columns"]
    assert beside == {"diamond.id": "BREAKS", "diamond.twice": "ROWS"}


def test_the_path_is_the_evidence(shop):
    step = "edge { target { name } evidence } columnEdge { source { name } target { name } subtype }"
    found = impact(shop, "raw.amount", f"datasets {{ nodes {{ dataset {{ name }} path {{ {step} }} }} }}")
    path = next(node["path"] for node in found["datasets"]["nodes"] if name_of(node) == "under_big")
    assert [each["edge"] for each in path] == [
        {"target": {"name": name}, "evidence": ["PARSED"]} for name in ("stg", "big", "under_big")
    ]
    assert [each["columnEdge"] for each in path] == [
        {"source": {"name": "amount"}, "target": {"name": "paid"}, "subtype": "IDENTITY"},
        {"source": {"name": "paid"}, "target": None, "subtype": "FILTER"},
        None,
    ]


def test_an_empty_answer_is_not_called_safe(shop):
    unused = impact(shop, "raw.spare", "summary counts { entityKind } readers { totalCount }")
    assert unused["counts"] == []
    assert unused["readers"] is None
    assert "none of them uses it. That does not show that the change is safe" in unused["summary"]
    assert impact(shop, "diamond", "summary")["summary"].startswith("No dataset or job is known to read it.")
    assert impact(shop, "nothing", "summary") is None


def test_untraced_readers_and_all_beneath_them_are_possible(shop):
    shop.submit(
        event(day(2), ["raw"], [dataset("dump", columns=["x"])], job="export"),
        event(day(2), ["dump"], [dataset("chart", columns=["y"], flows={"y": "dump.x"})], job="draw"),
        event(day(2), ["ids"], [dataset("half", columns=["id", "z"], flows={"id": "ids.id"})], job="mix"),
    )
    for change in ("DROP", "RENAME", "RETYPE"):
        assert effects(shop, "raw.spare", change) == {
            "datasets": {"dump": "POSSIBLE", "chart": "POSSIBLE"},
            "jobs": {"export": "POSSIBLE", "draw": "POSSIBLE"},
            "columns": {"dump.x": "POSSIBLE", "chart.y": "POSSIBLE"},
        }
    assert impact(shop, "raw.spare", "gaps { nodes { name } }")["gaps"]["nodes"] == [{"name": "dump"}]
    assert effects(shop, "ids.id", "RETYPE")["columns"] == {"half.id": "VALUES", "half.z": "POSSIBLE"}
    assert effects(shop, "raw")["jobs"] == {"export": "BREAKS", "draw": "STALE", "mix": "STALE"}
    assert effects(shop, "raw.spare", at=day(1, 12))["datasets"] == {}


def test_jobs(catalog):
    source = dataset("a", columns=["x", "y"])
    catalog.submit(
        event(day(1), [source], [dataset("b", columns=["x", "y"], flows={"x": "a.x"})], job="uses"),
        event(day(1), [source], [dataset("b", columns=["x", "y"], flows={"y": "a.y"})], job="other"),
        event(day(1), [source], job="audit"),
        event(day(1), ["b"], job="mail"),
        event(day(1), [source], job="old"),
        event(day(1), [], [source], job="writer"),
    )
    catalog.query('mutation { retireJobs(input: [{ref: "old"}]) { changed } }')
    assert effects(catalog, "a.x")["jobs"] == {"uses": "BREAKS", "audit": "POSSIBLE", "mail": "POSSIBLE"}
    assert effects(catalog, "a")["jobs"] == dict.fromkeys(("audit", "other", "uses"), "BREAKS") | {
        "mail": "STALE"
    }


def test_the_only_job_of_an_edge_runs_the_code_that_breaks(catalog):
    catalog.submit(sql_file("CREATE TABLE b AS SELECT x FROM a"), event(day(1), ["a"], ["b"], job="build"))
    assert effects(catalog, "a.x")["jobs"] == {"build": "BREAKS"}
    catalog.submit(event(day(1), ["a"], ["b"], job="backfill"))
    assert effects(catalog, "a.x")["jobs"] == {"build": "POSSIBLE", "backfill": "POSSIBLE"}


def test_loops(catalog):
    loops = """
    CREATE TABLE a (x INT, y INT); CREATE TABLE b (x INT); CREATE TABLE s (n INT, m INT);
    INSERT INTO b SELECT x FROM a; INSERT INTO a SELECT x, 1 FROM b;
    INSERT INTO s SELECT n, m + 1 FROM s; CREATE VIEW v AS SELECT m FROM s;
    CREATE TABLE t (p INT, q INT); INSERT INTO t SELECT 1, p FROM t; CREATE VIEW w AS SELECT q FROM t;
    """
    catalog.submit(sql_file(loops, day(1)))
    assert effects(catalog, "a.x")["columns"] == {"b.x": "BREAKS", "a.y": "STALE"}
    assert effects(catalog, "a.x", "RETYPE")["columns"] == {"b.x": "TYPE"}
    assert effects(catalog, "a")["datasets"] == {"b": "BREAKS"}
    assert effects(catalog, "s")["datasets"] == {"v": "BREAKS"}
    assert effects(catalog, "s.n")["datasets"] == {}
    assert effects(catalog, "t.p")["datasets"] == {"t": "BREAKS", "w": "VALUES"}


def test_a_dropped_reader_is_left_out_and_what_it_fed_is_possible(catalog):
    catalog.submit(
        event(day(1), [dataset("a", columns=["x"])], [dataset("tmp", flows={"x": "a.x"})], job="fill"),
        event(day(1), ["tmp"], [dataset("c", columns=["x"], flows={"x": "tmp.x"})], job="move"),
        event(day(2), [], [dropped("tmp")], job="clean"),
    )
    for ref in ("a", "a.x"):
        found = effects(catalog, ref)
        assert (found["datasets"], found["columns"]) == ({"c": "POSSIBLE"}, {"c.x": "POSSIBLE"})
        assert effects(catalog, ref, at=day(1, 12))["datasets"] == {"tmp": "BREAKS", "c": "VALUES"}
    assert impact(catalog, "tmp", "summary")["summary"].startswith("It is dropped")


def reading(name, source):
    return {"name": name, "columns": [{"name": "v", "type": "text", "upstream": [source]}]}


def test_nested_fields_and_merged_names(catalog):
    fields = [{"name": "city", "type": "text"}, {"name": "zip", "type": "text"}]
    home = {"name": "home", "type": "struct", "columns": fields}
    catalog.submit(
        inventory(
            {"name": "people", "aliases": ["folk"], "columns": [home, {"name": "homeless", "type": "bool"}]},
            {"name": "copy", "columns": [home | {"upstream": ["people.home"]}]},
            reading("cities", "urn:column:default:folk:home.city"),
            reading("zips", "people.home.zip"),
            reading("flags", "people.homeless"),
            reading("later", "copy.home.zip"),
        )
    )
    assert effects(catalog, "people.home.city")["datasets"] == {
        "cities": "BREAKS",
        "copy": "POSSIBLE",
        "later": "POSSIBLE",
    }
    whole = effects(catalog, "folk.home", "RETYPE")
    assert whole["datasets"] == dict.fromkeys(("cities", "copy", "zips", "later"), "VALUES")
    assert {"copy.home", "copy.home.city", "copy.home.zip"} <= whole["columns"].keys()
