import csv
import gc
import io
import random
from datetime import timedelta
from pathlib import Path

from catalog.demo import demo_items
from catalog.insight.impact.assessment import Impact, assess
from catalog.insight.impact.hits import Change, ChangeKind
from catalog.model.times import PRESENT, now
from catalog.store.reads.entities import find_subject
from catalog.store.reads.snapshot import Snapshot
from tests.cli.running import Command
from tests.fold.inputs import day, inventory, sql_file
from tests.graphql.building import PAGE_INFO, all_edges, error_of
from tests.impact.asking import effects, impact, name_of
from tests.query_logs.logs import ingest, minute, row


def fed(name, source, **more):
    return {"name": name, "columns": [{"name": "x", "type": "int", "upstream": [f"{source}.x"]}], **more}


def company():
    return inventory(
        {"name": "a", "columns": [{"name": "x", "type": "int"}]},
        fed("b", "a", owners=["core"]),
        fed("c", "b", owners=["core", "sales"]),
        fed("d", "b"),
        fed("model", "c", kind="ml_model"),
        fed("wall", "model", kind="dashboard", owners=["sales"]),
        {"name": "=cmd\x1b", "kind": "dashboard", "upstream": ["a"]},
        owners=[{"name": "core", "email": "core@example.com"}],
        at=day(1),
    )


def test_an_impact_is_freed_with_its_request_and_not_by_a_later_collection(catalog):
    catalog.submit(company())
    gc.collect()
    gc.disable()
    try:
        assert impact(catalog, "a.x", "owners { nodes { datasets { totalCount } } }")["owners"]["nodes"]
        assert not [each for each in gc.get_objects() if type(each) is Impact]
    finally:
        gc.enable()


def test_rank_counts_owners_and_readers(catalog, tmp_path):
    catalog.submit(company())
    ingest(catalog, tmp_path, [row("SELECT x FROM d", 0), row("SELECT x FROM a", 1, "bo")])
    soon, late = minute(5), minute(5) + timedelta(days=31)
    assert list(effects(catalog, "a.x", at=soon)["datasets"])[:5] == ["b", "wall", "model", "d", "c"]
    assert list(effects(catalog, "a.x", at=late)["datasets"])[:5] == ["b", "wall", "model", "c", "d"]
    readers = "readers { nodes { user } }"
    assert impact(catalog, "a.x", readers, at=soon)["readers"] == {"nodes": [{"user": "bo"}]}
    assert impact(catalog, "a", readers, at=late)["readers"] is None
    assert impact(catalog, "b", readers, at=soon)["readers"] == {"nodes": []}
    group = (
        "owner { name } breaking certain possible datasets { nodes { dataset { name } } } jobs { totalCount }"
    )
    found = impact(
        catalog,
        "a.x",
        f"breaking counts {{ entityKind kind certain possible }} owners {{ nodes {{ {group} }} }}",
    )
    assert found["breaking"] == 1
    counts = {
        each["kind"] or each["entityKind"]: (each["certain"], each["possible"]) for each in found["counts"]
    }
    assert (counts["DASHBOARD"], counts["ML_MODEL"], counts["COLUMN"]) == ((1, 1), (1, 0), (5, 0))
    assert [
        (
            g["owner"] and g["owner"]["name"],
            g["breaking"],
            g["certain"],
            g["possible"],
            name_of(g["datasets"]["nodes"][0]),
        )
        for g in found["owners"]["nodes"]
    ] == [("core", 1, 2, 0, "b"), (None, 0, 2, 1, "model"), ("sales", 0, 2, 0, "wall")]


def test_several_changes_at_once(catalog):
    catalog.submit(company())

    async def both():
        async with Snapshot.open(catalog.app.state.database) as snapshot:
            changes = [Change(await find_subject(snapshot, ref), ChangeKind.DROP) for ref in ("c.x", "a")]
            return [len(each.datasets) for each in await assess(snapshot, changes, PRESENT)]

    assert catalog.call(both) == [2, 6]


def tangle(seed, size=14):
    """SQL, and for each column or table's rows, what it is made from."""
    chance = random.Random(seed)
    lines, needs = ["CREATE TABLE t0 (a INT, b INT);"], {}
    for n in range(1, size):
        left, right = (f"t{chance.randrange(n)}" for _ in "lr")
        a, b, key = (chance.choice("ab") for _ in "abk")
        where = f"WHERE l.{key} > 0" if chance.random() < 0.3 else ""
        lines.append(f"CREATE TABLE t{n} AS SELECT l.{a} AS a, r.{b} AS b FROM {left} l, {right} r {where};")
        needs[f"t{n}"] = {left, right} | ({f"{left}.{key}"} if where else set())
        needs[f"t{n}.a"], needs[f"t{n}.b"] = {f"{left}.{a}", f"t{n}"}, {f"{right}.{b}", f"t{n}"}
    return "\n".join(lines), needs


def test_a_tangle_agrees_with_brute_force_on_any_page_size(catalog):
    text, needs = tangle(7)
    catalog.submit(sql_file(text, day(1)))
    for ref in ("t0.a", "t0.b", "t1.a", "t2.b", "t3.a"):
        reached = {ref}
        for name, sources in needs.items():
            reached |= {name} if sources & reached else set()
        expected = {name for name in reached if "." in name} - {ref}
        assert effects(catalog, ref, "RETYPE")["columns"].keys() == expected
    nodes = {"datasets": "dataset { name }", "columns": "column { name dataset { name } }"}
    for ref in ("t0", "t0.a"):
        whole = effects(catalog, ref)
        for kind, node in nodes.items():
            page = f"{kind}(first: 3, after: $after) {{ {PAGE_INFO} edges {{ node {{ effect {node} }} }} }}"
            edges = all_edges(
                catalog, f'query($after: String) {{ impact(ref: "{ref}") {{ {page} }} }}', "impact", kind
            )
            assert [(name_of(e["node"]), e["node"]["effect"]) for e in edges] == list(whole[kind].items())
    assert "not a cursor" in error_of(catalog, '{ impact(ref: "t0") { jobs(after: "x") { totalCount } } }')[1]


def test_the_command(catalog, server_url):
    catalog.submit(company())
    contact = '{channel: "slack", address: "#core"}'
    catalog.query(f'mutation {{ putOwners(input: [{{name: "core", contacts: [{contact}]}}]) {{ changed }} }}')
    command = Command(CATALOG_URL=server_url)
    text = command("impact", "a.x", "--limit", "3").stdout
    assert "Breaks 1 dataset. Affects 4 datasets. May affect 1 dataset." in text
    assert "a.x > b.x > c.x > model.x > wall.x" in text
    assert "core@example.com, slack #core" in text
    assert "(no owner)" in text
    assert "... and 3 more." in text
    assert "Who queries it is unknown" in text
    assert "\x1b" not in text
    found = command.json("impact", "a.x", "--change", "RENAME", "--no-columns")
    assert [each["effect"] for each in found["datasets"]] == ["BREAKS", *["STALE"] * 4, "POSSIBLE"]
    assert (found["omitted"], found["readers"], "columns" in found) == ({}, None, False)
    rows = list(csv.DictReader(io.StringIO(command("impact", "a.x", "--format", "csv").stdout)))
    assert len(rows) == 11
    assert rows[5]["name"].startswith("'=cmd")
    assert "urn:dataset:default:model" in command("impact", "modle", status=1).stderr


def test_json_follows_every_page(catalog, server_url, monkeypatch):
    catalog.submit(company())
    command = Command(CATALOG_URL=server_url)
    whole = command.json("impact", "a")
    monkeypatch.setattr("catalog.cli.impact._LARGEST_PAGE", 2)
    assert command.json("impact", "a") == whole


def test_the_demo(catalog):
    catalog.submit(*demo_items(now().date()))
    found = effects(catalog, "raw.customers.country")["datasets"]
    assert next(iter(found.items())) == ("dwh.staging.customers", "BREAKS")
    assert (found["sales_overview"], found["board_pack"], found["churn_model"]) == (
        "VALUES",
        "ROWS",
        "POSSIBLE",
    )
    manual = (Path(__file__).parents[2] / "docs/guides/impact.md").read_text()
    recipe = catalog.query(manual.split("```graphql")[1].split("```")[0])["impact"]
    assert recipe["owners"]["nodes"][0]["owner"]["name"] == "analytics"
    assert {"name": "churn_model", "lineageStatus": "TABLE_LEVEL"} in recipe["gaps"]["nodes"]
