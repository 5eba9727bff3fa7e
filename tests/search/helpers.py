from datetime import UTC, datetime

from catalog.model.names import DocumentName
from catalog.sources.inventory import read_inventory
from catalog.sources.options import Options

SEARCH = """
query ($query: String!, $kinds: [EntityKind!], $filter: DatasetFilter, $first: Int = 100, $after: String) {
  search(query: $query, kinds: $kinds, filter: $filter, first: $first, after: $after) {
    totalCount
    truncated
    pageInfo { hasNextPage endCursor }
    nodes { score kind urn name matches { field text } entity { __typename } }
  }
}"""


def inventory(*datasets, day=1, file="catalog.yml", **sections):
    """A dataset is a name or an inventory's entry. A later `day` of the same file replaces it."""
    options = Options(at=datetime(2026, 1, day, tzinfo=UTC), allow_removals=True)
    return read_inventory({"datasets": list(datasets), **sections}, DocumentName("test", file), options)


def declare(catalog, *datasets, **options):
    receipt = catalog.submit(*inventory(*datasets, **options))
    assert not receipt.rejections and not receipt.notices


def search(catalog, query, **variables):
    return catalog.query(SEARCH, query=query, **variables)["search"]


def names(catalog, query, **variables):
    return [hit["name"] for hit in search(catalog, query, **variables)["nodes"]]


def matches(hit):
    return [(match["field"], match["text"]) for match in hit["matches"]]
