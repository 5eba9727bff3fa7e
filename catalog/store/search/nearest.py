"""The names to suggest when a ref matches nothing."""

from collections.abc import Collection

from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search.find import Search
from catalog.store.search.paging import HitPager
from catalog.store.search.texts import Kind

_SUGGESTED = 3


async def nearest_urns(snapshot: Snapshot, ref: str, kinds: Collection[str]) -> list[str]:
    name = ref.rpartition(":")[2][-200:]
    search = await Search.of(snapshot, name, [Kind(kind) for kind in kinds], DatasetFilter())
    (page,) = await HitPager().pages(snapshot, [search], _SUGGESTED, None)
    return [hit.urn for hit in page.nodes]
