"""Fuzzy search."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.connections import (
    DEFAULT_PAGE_SIZE,
    After,
    Connection,
    First,
    PageRequest,
    top_level,
)
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import EntityKind
from catalog.api.graphql.fields import Parents, batched, derived, loaded, plain, resolved
from catalog.api.graphql.filters import DatasetFilter, dataset_filter
from catalog.api.graphql.labels import Entity
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search.facets import Count, dataset_facets, most_first
from catalog.store.search.find import Search
from catalog.store.search.paging import HitPager, matches_of
from catalog.store.search.reading import MAX_QUERY_LENGTH
from catalog.store.search.texts import Field, Kind

_ENTITY_KINDS = {kind: kind.name for kind in Kind} | {Kind.TERM: "GLOSSARY_TERM"}


def _field(field: Field, description: str) -> Any:
    return strawberry.enum_value(field.value, description=description)


@strawberry.enum(description="Where a search found its words.")
class SearchField(Enum):
    NAME = _field(Field.NAME, "The hit's name.")
    DISPLAY_NAME = _field(Field.DISPLAY_NAME, "A dataset's display name.")
    ALIAS = _field(Field.ALIAS, "Another name of a dataset.")
    SYNONYM = _field(Field.SYNONYM, "A synonym of a glossary term.")
    EMAIL = _field(Field.EMAIL, "An owner's address.")
    DESCRIPTION = _field(Field.DESCRIPTION, "The hit's description or definition.")
    COLUMN = _field(Field.COLUMN, "The name of one of a dataset's columns.")
    DATASET = _field(Field.DATASET, "A name of a column's dataset.")
    OWNER = _field(Field.OWNER, "The name or address of one of the hit's owners.")
    TAG = _field(Field.TAG, "One of the hit's tags.")
    GLOSSARY_TERM = _field(Field.TERM, "One of the hit's glossary terms, or its synonym.")


@strawberry.type(description="A text that made something a hit.")
class SearchMatch:
    field: SearchField = plain("What the text is.")
    text: str = plain("The text, as written.")


def _kinds(records: Parents) -> Any:
    return [_ENTITY_KINDS[record.hit.kind] for record in records]


@strawberry.type(description="Something that a search found.")
class SearchHit:
    score: float = plain("How well it matches, from 0 to 1. Only for comparing within a search.")
    kind: EntityKind = batched(_kinds, "What it is.")
    urn: str = plain("Its URN. For an owner, tag or term: `urn:owner:NAME`, `urn:tag:NAME`, `urn:term:NAME`.")
    name: str = derived("entity.name", "Its name.")
    entity: Entity = plain("The thing itself.")
    matches: list[SearchMatch] = loaded(matches_of, "What matched, best first.")


@strawberry.type(description="How many hits have a value.")
class SearchFacetValue:
    value: str = plain("The value, as a filter takes it.")
    count: int = derived("hits", "The number of hits.")


def _facet(name: str, description: str) -> Any:
    def resolve(parents: Parents) -> Any:
        return [facets.get(name, []) for facets in parents]

    return batched(resolve, description)


@strawberry.type(
    description="All the hits, counted by value, most first. Apart from `entityKinds`, each is named "
    "after a field of `DatasetFilter`, and counts datasets and, under their dataset's values, columns."
)
class SearchFacets:
    entity_kinds: list[SearchFacetValue] = _facet("entity_kind", "By `EntityKind`.")
    kinds: list[SearchFacetValue] = _facet("dataset_kind", "By `DatasetKind`.")
    namespaces: list[SearchFacetValue] = _facet("namespace", "By namespace.")
    platforms: list[SearchFacetValue] = _facet("platform", "By platform.")
    statuses: list[SearchFacetValue] = _facet("status", "By `Status`.")
    owners: list[SearchFacetValue] = _facet("owner", "By owner.")
    tags: list[SearchFacetValue] = _facet("tag", "By tag.")
    terms: list[SearchFacetValue] = _facet("term", "By glossary term.")


async def _facets(snapshot: Snapshot, requests: Sequence[PageRequest]) -> list[dict[str, list[Count]]]:
    return [
        await dataset_facets(snapshot, hits)
        | {"entity_kind": most_first(Counter(_ENTITY_KINDS[hit.kind] for hit in hits))}
        for hits in [await request.parent.all_hits(snapshot) for request in requests]
    ]


async def _truncated(snapshot: Snapshot, requests: Sequence[PageRequest]) -> list[bool]:
    return [await request.parent.is_truncated(snapshot) for request in requests]


@strawberry.type(name="SearchConnection", description="One page of a search's hits, best first.")
class SearchConnection(Connection[SearchHit]):
    facets: SearchFacets = loaded(_facets, "Counts to narrow the search by.")
    truncated: bool = loaded(
        _truncated,
        "True if there may be more matches than were read. `totalCount` and `facets` count only those read.",
    )


async def _search(
    info: Info,
    query: Annotated[
        str, strawberry.argument(description=f"Words to look for, in at most {MAX_QUERY_LENGTH} characters.")
    ],
    kinds: Annotated[
        list[EntityKind] | None, strawberry.argument(description="Keep only these kinds. Default: all.")
    ] = None,
    filter: Annotated[
        DatasetFilter | None,
        strawberry.argument(description="Keep only the datasets that match, and their columns."),
    ] = None,
    first: First = DEFAULT_PAGE_SIZE,
    after: After = None,
) -> Any:
    request = top_level(HitPager(), first, after)
    named = {EntityKind(kind).name for kind in (EntityKind if kinds is None else kinds)}
    wanted = [kind for kind, name in _ENTITY_KINDS.items() if name in named]
    request.parent = await Search.of(info.context.snapshot, query, wanted, dataset_filter(filter))
    return request


@strawberry.type
class SearchQueries:
    search: SearchConnection = resolved(
        _search,
        "Finds things by name, column, description, owner, tag or term. "
        "It forgives typos, word order, unfinished words, letter case, punctuation and accents.",
    )
