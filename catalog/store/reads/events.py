"""Events as they arrived, accepted or not."""

from datetime import datetime
from typing import NamedTuple

import msgspec

from catalog.model.times import PRESENT
from catalog.store.reads.pages import Listing, Order


class RawEvent(NamedTuple):
    received_at: datetime
    text: str

    @property
    def body(self) -> msgspec.Raw:
        return msgspec.Raw(self.text)


class RejectedEvent(NamedTuple):
    received_at: datetime
    place: str
    reason: str
    body: str


def of_run(at: datetime) -> Listing[RawEvent]:
    order = Order("events", {"v.arrived_at": datetime, "v.id::text": str})
    source = "events v WHERE v.run_id = parent.id"
    return Listing("v.arrived_at, v.body", source, order, lambda row, _: RawEvent(*row[:2]), at)


def rejected() -> Listing[RejectedEvent]:
    return Listing(
        "v.arrived_at, v.place, v.reason, v.body",
        "rejected_events v WHERE true",
        Order("rejected", {"v.arrived_at": datetime, "v.id": int}, descending=True),
        lambda row, _: RejectedEvent(*row[:4]),
        PRESENT,
    )
