"""Impact and the report on personal data. Each answer is checked against the generator before it is timed."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks.client import check
from benchmarks.lab import Lab, Site
from benchmarks.reads import PAGE, Side, walking
from benchmarks.results import Row, interleave
from benchmarks.warehouse import NAMESPACE, Table
from catalog.model.names import DatasetName

IMPACT = """query ($ref: String!) {
  impact(ref: $ref) {
    breaking
    datasets(first: 100) {
      totalCount nodes { effect dataset { name } path { edge { source { name } target { name } } } }
    }
  }
}"""
REPORT = """{
  personalData {
    places(first: 100) {
      totalCount nodes { dataset { name } column { name } categories masked owners { name } readers { user } }
    }
  }
}"""
# These answers can take seconds. Quick ones get more rounds, until the time is up.
_MIN_ROUNDS = 5
PLAIN_PAGE = "{ datasets(first: 100) { totalCount nodes { name owners { name } } } }"


class _Asked(NamedTuple):
    side: Side
    # How many things the whole answer has.
    size: int
    plain: Side


def _dropping(site: Site, table: Table, column: str | None = None) -> _Asked:
    ref = DatasetName(NAMESPACE, table.name).column_urn(column) if column else table.urn
    below = site.distances(table)
    answer = site.client.query(IMPACT, ref=ref)
    size, found = answer["datasets"]["totalCount"], answer["datasets"]["nodes"]
    check(
        answer["breaking"] > 0 and 0 < size <= len(below),
        f"breakage within {len(below)} datasets, not {size}",
    )
    check(column is not None or size == len(below), f"all {len(below)} datasets downstream, not {size}")
    check(len(found) == min(size, PAGE) and found[0]["effect"] == "BREAKS", "a full page, breakage first")
    for each in found:
        name, edges = each["dataset"]["name"], [step["edge"] for step in each["path"]]
        passed = [table.name, *(edge["target"]["name"] for edge in edges)]
        sources = [edge["source"]["name"] for edge in edges]
        check(name in below and passed == [*sources, name], f"an unbroken path to {name}")
    return _Asked(lambda _: site.client.timed(IMPACT, ref=ref), size, walking(site, table))


def _reporting(site: Site) -> _Asked:
    places = site.client.query(REPORT)["places"]
    tagged = sum("pii" in table.tags for table in site.warehouse.tables) * site.times
    check(places["totalCount"] > tagged, f"the {tagged} tagged tables, and classified columns too")
    check(len(places["nodes"]) == PAGE, "a full page")
    for place in places["nodes"]:
        table, column = site.warehouse.by_name[place["dataset"]["name"]], place["column"]
        check(column["name"] in table.columns if column else "pii" in table.tags, f"a place in {table.name}")
        check(place["owners"] == [{"name": table.owner}], f"the owner of {table.name}")
    return _Asked(
        lambda _: site.client.timed(REPORT), places["totalCount"], lambda _: site.client.timed(PLAIN_PAGE)
    )


def _rows(lab: Lab, work: str, plain: str, ask: Callable[[Site], _Asked], unit: str) -> Iterator[Row]:
    """A warehouse's answer may grow with it, so warehouses are compared by the time for each thing found."""
    asked, *smaller = (ask(site) for site in (lab.largest, *lab.smaller))
    sides = [asked.side, asked.plain, *(each.side for each in smaller)]
    ours, theirs, *others = interleave(sides, lab.options.seconds, warm_up=1, min_rounds=_MIN_ROUNDS)
    work, median = f"{work}: {asked.size:,} {unit}s", ours.percentile(50)
    yield Row(f"{work} (p50)", str(ours), f"{plain}: {theirs}", median / theirs.percentile(50))
    for site, small, times in zip(lab.smaller, smaller, others, strict=True):
        ratio = (median / asked.size) / (times.percentile(50) / small.size)
        against = f"{small.size:,} of {site.label}: {times}"
        yield Row(f"{work} (p50 for each {unit})", str(ours), against, ratio, at_most=1.2)


def impact(lab: Lab) -> Iterator[Row]:
    def of_hub_column(site: Site) -> _Asked:
        # Readers compute their last columns from every input, so this one reaches far.
        hub = site.warehouse.hubs[0]
        return _dropping(site, hub, hub.columns[-1])

    subjects: dict[str, Callable[[Site], _Asked]] = {
        "the largest hub": lambda site: _dropping(site, site.warehouse.hubs[0]),
        "one of its columns": of_hub_column,
        "an ordinary column": lambda site: _dropping(site, site.warehouse.tree, "id"),
    }
    for subject, ask in subjects.items():
        yield from _rows(lab, f"Impact of dropping {subject}", "a plain walk", ask, "dataset")


def pii(lab: Lab) -> Iterator[Row]:
    yield from _rows(
        lab, "Personal data, count and first page", "a plain page and count", _reporting, "place"
    )
