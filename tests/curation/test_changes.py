from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from tests.curation.mutating import once
from tests.fold.inputs import dataset, day, dropped, event, inventory

FEED = """query($after: String, $first: Int, $kinds: [EntityKind!]) {
  changes(after: $after, first: $first, entityKinds: $kinds) {
    nextCursor nodes { urn kinds entity { ... on Dataset { name } } } } }"""


class Poller:
    def __init__(self, catalog, **variables):
        self.catalog, self.variables, self.after, self.nodes = catalog, variables, None, []

    def poll(self, first=100):
        page = self.catalog.query(FEED, after=self.after, first=first, **self.variables)["changes"]
        self.after, self.nodes = page["nextCursor"], page["nodes"]
        found = {}
        for change in page["nodes"]:
            found.setdefault(change["urn"].rpartition(":")[2], set()).update(change["kinds"])
        return found


def test_it_tells_what_changed_about_the_present(catalog):
    catalog.submit(event(day(2), ["a"], [dataset("t", columns=["x"])]))
    poller = Poller(catalog, kinds=["DATASET", "TAG"])
    assert poller.poll() == {"a": {"CREATED"}, "t": {"CREATED", "COLUMNS", "LINEAGE"}}
    catalog.submit(event(day(3), ["a"], ["t"]), event(day(1), ["a"], [dataset("t", columns=["x"])]))
    assert catalog.rebuild() == 0
    assert poller.poll() == poller.poll() == {}
    catalog.submit(event(datetime.now(UTC), ["a"], ["t"], kind="FAIL"))
    assert poller.poll() == {"t": {"TRUST"}}
    once(catalog, "annotate", {"ref": "t.x", "addTags": ["pii"]}, {"ref": "a", "description": "Raw"})
    once(catalog, "putTags", {"name": "pii"})
    catalog.submit(event(day(4), [], [dropped("a")], job="cleanup"))
    assert poller.poll() == {"t": {"ASSIGNMENTS"}, "a": {"DETAILS", "STATUS"}, "pii": {"DETAILS"}}


def test_a_merged_name_leads_to_its_new_dataset(catalog):
    catalog.submit(event(day(1), ["old"], ["db.new"]))
    poller = Poller(catalog)
    assert poller.poll(first=0) == {}
    catalog.submit(inventory({"name": "db.new", "aliases": ["old"]}))
    assert "REMOVED" in poller.poll()["old"]
    assert {each["entity"]["name"] for each in poller.nodes if each["urn"].endswith(":old")} == {"db.new"}


def test_polling_beside_writers_misses_nothing(catalog):
    def write(number):
        catalog.http.post("/api/lineage/events", json={"source": "hub", "target": f"t{number}"})

    poller, seen = Poller(catalog), set()
    with ThreadPoolExecutor(4) as pool:
        writes = [pool.submit(write, number) for number in range(24)]
        while not all(each.done() for each in writes):
            seen |= poller.poll(first=5).keys()
    while page := poller.poll(first=5):
        seen |= page.keys()
    assert seen == {"hub", *(f"t{number}" for number in range(24))}


def test_an_owner_found_to_be_older_is_no_change(catalog):
    owned = dataset("t", ownership={"owners": [{"name": "red"}]})
    catalog.submit(event(day(2), ["a"], [owned]))
    poller = Poller(catalog)
    assert "ASSIGNMENTS" in poller.poll()["t"]
    catalog.submit(event(day(1), ["a"], [owned]))
    assert poller.poll() == {}
