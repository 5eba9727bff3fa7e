"""Trust over time, and upstream."""

from datetime import datetime, timedelta

from catalog.model.times import now
from catalog.store.trust import WINDOW
from tests.curation.mutating import mutate, names
from tests.fold.inputs import dataset, day, event, inventory, read

PARTS = "score coverage transparency anomalyRate observations"


def test_each_point_of_a_history_is_what_as_of_gives(catalog):
    catalog.submit(
        event(day(3), ["a"], ["b"]),
        event(day(6), ["a"], ["b"], kind="FAIL"),
        event(day(12), ["a"], [dataset("b", columns=["x"], flows={"x": "a.x"})]),
    )
    end = day(1) + timedelta(days=43)
    asked = f'trust {{ history(since: "2026-01-01", everyHours: 96) {{ at {PARTS} }} }}'
    points = read(catalog, "b", asked, end)["trust"]["history"]
    times = [datetime.fromisoformat(point.pop("at")) for point in points]
    assert times == [*(day(5) + timedelta(days=days) for days in range(0, 40, 4)), end]
    assert points == [read(catalog, "b", f"trust {{ {PARTS} }}", at)["trust"] for at in times]
    assert list(dict.fromkeys(point["score"] for point in points)) == [0.3, 0.15, 0.9, 0.85, 1]
    assert len(read(catalog, "b", "trust { history { at } }")["trust"]["history"]) == 32

    for arguments, cause in [
        ("everyHours: 0", "at least 1"),
        ('since: "2020-01-01"', "at most 400 points"),
        ('since: "8000-01-01"', "is after the end"),
    ]:
        query = f'{{ dataset(ref: "b") {{ trust {{ history({arguments}) {{ at }} }} }} }}'
        assert cause in catalog.http.post("/graphql", json={"query": query}).json()["errors"][0]["message"]


def test_the_stored_score_ages_with_no_new_event(catalog, monkeypatch):
    def lists():
        found = catalog.query("""{ low: datasets(filter: {maxTrust: 0.2}) { nodes { name } }
            ranked: datasets(orderBy: TRUST_ASC) { nodes { name } } }""")
        return names(found["low"]), names(found["ranked"])

    sources = ({"name": name, "source_of_record": True} for name in ("earlier", "later"))
    catalog.submit(inventory({"name": "plain"}, *sources, at=day(1)))
    soon = (now() + timedelta(hours=2)).isoformat()
    mutate(
        catalog,
        "addChecks",
        *({"ref": ref, "name": "n", "passed": False} for ref in ("plain", "earlier")),
        *({"ref": "later", "name": str(passed), "passed": passed, "at": soon} for passed in (True, False)),
    )
    assert lists() == (["plain"], ["plain", "earlier", "later"])
    later = now() + WINDOW + timedelta(minutes=1)
    for module in ("store.trust", "ingest.scoring"):
        monkeypatch.setattr(f"catalog.{module}.now", lambda: later)
    # One round of what the writer does every few seconds.
    catalog.submit()
    assert lists() == ([], ["plain", "later", "earlier"])
    assert sorted(row[0] for row in catalog.sql("SELECT score FROM trust_scores")) == [0.3, 0.85, 1]


def test_the_weakest_upstream_dataset_with_its_path(catalog):
    def weakest(at):
        text = """query ($at: DateTime) { datasets(asOf: $at) { nodes {
            name trust { weakestUpstream { score dataset { name } path { name } } } } } }"""
        nodes = catalog.query(text, at=at.isoformat())["datasets"]["nodes"]
        found = {node["name"]: node["trust"]["weakestUpstream"] for node in nodes}
        assert all(each["dataset"] == each["path"][0] for each in found.values() if each)
        return {name: each and (each["score"], "".join(names(each["path"]))) for name, each in found.items()}

    catalog.submit(
        *(
            event(day(1), [source], [target], job=source + target)
            for source, target in ("ab", "bc", "cd", "dc")
        ),
        event(day(5), [], ["a"], kind="FAIL"),
        event(day(5), ["c"], ["d"], job="cd", kind="FAIL"),
    )
    assert weakest(day(2)) == {"a": None, "b": (0.3, "ab"), "c": (0.3, "bc"), "d": (0.3, "cd")}
    assert weakest(day(6)) == {"a": None, "b": (0, "ab"), "c": (0, "abc"), "d": (0, "abcd")}
