"""How fast search is, and how often it is right."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.client import check
from benchmarks.lab import Lab, Site, note
from benchmarks.misspellings import QUERIES_OF_A_KIND, TWO_TYPOS, searches
from benchmarks.reads import Side, looking_up
from benchmarks.results import Row, compare, interleave

SEARCH = "query ($text: String!) { search(query: $text, first: 10) { nodes { kind name urn score } } }"


def _top_names(site: Site, text: str) -> list[str]:
    hits = site.client.query(SEARCH, text=text)["nodes"][:5]
    return [hit["name"].rpartition(".")[2] for hit in hits if hit["kind"] == "DATASET"]


def _searching(site: Site, seed: int) -> Side:
    name = site.warehouse.tables[-1].short_name
    check(name in _top_names(site, name), "search to find an exact name")
    asked = searches(site.warehouse, seed)
    return lambda number: site.client.timed(SEARCH, text=asked[number % len(asked)].text)


def search(lab: Lab) -> Iterator[Row]:
    site = lab.largest
    sides = [_searching(each, lab.options.seed) for each in (site, *lab.smaller)]
    lookups, ours, *others = interleave([looking_up(site, site.client), *sides], 3 * lab.options.seconds)
    yield compare("Search", ours, "a lookup", lookups, 5, percent=95)
    for smaller, theirs in zip(lab.smaller, others, strict=True):
        yield compare("Search", ours, smaller.label, theirs, 1.5)
    # Postgres has just been started, so the first time round also waits for the disk.
    lookups, ours = interleave([looking_up(site, site.client), sides[0]], lab.options.seconds)
    yield compare("The same searches again", ours, "a lookup", lookups, None, percent=95)


def quality(lab: Lab) -> Iterator[Row]:
    right: Counter[str] = Counter()
    for kind, text, meant in searches(lab.largest.warehouse, lab.options.seed):
        found = _top_names(lab.largest, text)
        right[kind] += meant in found
        if meant not in found:
            note(f"  {text!r} meant {meant}, and found {', '.join(found) or 'no dataset'}")
    for kind, count in right.items():
        yield Row(
            f"Right name in the top 5: {kind}",
            f"{count} of {QUERIES_OF_A_KIND}",
            value=100 * count / QUERIES_OF_A_KIND,
            unit="%",
            at_least=95 if kind == TWO_TYPOS else 98,
        )
