"""Lists in name order that are read from their labels' own index.

Left to itself, Postgres reads all datasets in order until a page is full. That can be most of the catalog,
because what one team owns lies together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from catalog.model.names import LabelKind
from catalog.store.reads.filters import DatasetFilter, label_ids
from catalog.store.reads.pages import WINDOW, Listing, Page
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds

T = TypeVar("T")

_DATASET_KEYS = {"a.sort_key": str, "a.holder_id": int}
_KEYS = {"dataset": _DATASET_KEYS, "column": _DATASET_KEYS | {"place": int, "a.subject_id": int}}
_IS_SUBJECT = {"dataset": "d.id = a.holder_id", "column": "d.id = a.holder_id AND c.id = a.subject_id"}
_PLACE = {"dataset": "", "column": ", cs.position::bigint AS place"}


def leading_labels(
    wanted: DatasetFilter, *choices: tuple[LabelKind, Sequence[str] | None]
) -> list[int] | None:
    """The first of the choices that is given, unless the filter has a narrower index of its own."""
    if wanted.name_prefix or wanted.namespaces or wanted.properties:
        return None
    return next((label_ids(kind, names) for kind, names in choices if names is not None), None)


@dataclass(frozen=True)
class Labelled(Generic[T]):
    """The datasets or columns of a listing whose rows all have one of the labels."""

    listing: Listing[T]
    subject_kind: str
    # SQL for an array of distinct ids.
    labels: str
    # Counts the same rows.
    counted: Listing[T]

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return self.listing.read_cursor(cursor)

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[T]]:
        listing, kind = self.listing, self.subject_kind
        # A subject may have several of the labels, or one from several origins. Its first row stands for it.
        source = f"""unnest({self.labels}) label (id), LATERAL (
            SELECT found.*, a.sort_key, a.holder_id, a.subject_id FROM assignments a, LATERAL (
                SELECT {listing.columns}{_PLACE[kind]} FROM {listing.source} AND {_IS_SUBJECT[kind]} LIMIT 1
            ) found
            WHERE a.label_id = label.id AND a.subject_kind = '{kind}' AND {holds("a")} AND (
                SELECT true FROM assignments same
                WHERE same.holder_id = a.holder_id AND same.digest < a.digest AND {holds("same")}
                  AND same.subject_id = a.subject_id AND same.label_id + 0 = ANY({self.labels}) LIMIT 1
            ) IS NULL {WINDOW}
        ) a WHERE true"""
        led = replace(listing, columns="a.*", source=source, order=replace(listing.order, keys=_KEYS[kind]))
        return await led.pages(snapshot, parents, first, after)

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        return await self.counted.counts(snapshot, parents)
