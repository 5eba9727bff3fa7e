"""From a request's body to the write path, one slice of events at a time."""

from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

from msgspec import Struct, field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from catalog.api.bodies import MIB, json_body
from catalog.model.errors import InvalidRecord
from catalog.model.messages import MAX_MESSAGE_BYTES, Message
from catalog.model.records import Item, Receipt, Rejection
from catalog.model.secrets import redact_text
from catalog.sources.json_values import kept_text, loads, split_array

MAX_EVENTS = 10_000
# Parsed, a body of tiny values takes twenty times its size. Real events have one in about 30 bytes.
MAX_VALUES = 2_000_000
SLICE_EVENTS = 500
# An event of this size takes a few milliseconds to read. A larger one, or a batch, is read off the event
# loop: pausing between events is not enough, since a request would wait for one at each of its dozen turns.
INLINE_BYTES = 64 * 1024

Reader = Callable[[object, str], list[Item]]


class Outcome(Struct):
    """Why events were refused, and warnings about those that landed, by their index in the body."""

    received: int
    refusals: dict[int, str] = field(default_factory=dict)
    warnings: list[tuple[int, str]] = field(default_factory=list)


class Intake:
    def __init__(self, request: Request, body: bytes, read: Reader) -> None:
        self._pipeline = request.app.state.pipeline
        self._metrics = request.app.state.metrics
        self._route = f"POST {request.scope['path']}"
        self._body, self._read = body, read

    @classmethod
    async def of(cls, request: Request, read: Reader) -> "Intake":
        body = await json_body(request)
        if _has_too_many_values(body):
            raise HTTPException(413, f"the body holds more than {MAX_VALUES:,} values")
        return cls(request, body, read)

    @property
    def is_array(self) -> bool:
        # Past a byte order mark, and the zeros of UTF-16.
        return self._body.lstrip(b" \t\r\n\0\xef\xbb\xbf\xfe\xff").startswith(b"[")

    async def refuse(self, reason: str) -> NoReturn:
        await self._pipeline.submit([Rejection(self._route, reason, kept_text(self._body))])
        self._metrics.count_events(accepted=0, refused=1)
        raise InvalidRecord(reason)

    async def one(self) -> Outcome:
        outcome = Outcome(1)
        await self._submit([self._body], {self._route: 0}, outcome)
        return outcome

    async def many(self) -> Outcome:
        try:
            events = await run_in_threadpool(split_array, self._body)
        except InvalidRecord as error:
            await self.refuse(str(error))
        if len(events) > MAX_EVENTS:
            raise HTTPException(413, f"a batch holds at most {MAX_EVENTS:,} events, not {len(events):,}")
        outcome = Outcome(len(events))
        for start in range(0, len(events), SLICE_EVENTS):
            batch = events[start : start + SLICE_EVENTS]
            indexes = {f"{self._route}, index {index}": index for index in range(start, start + len(batch))}
            await self._submit(batch, indexes, outcome)
        return outcome

    async def _submit(self, events: Sequence[bytes], indexes: dict[str, int], outcome: Outcome) -> None:
        if len(events) == 1 and len(events[0]) <= INLINE_BYTES:
            items = self._items(events, indexes)
        else:
            items = await run_in_threadpool(self._items, events, indexes)
        receipt: Receipt = await self._pipeline.submit(items)
        for rejection in receipt.rejections:
            outcome.refusals[indexes[rejection.place]] = redact_text(rejection.reason)
        refused = len({rejection.place for rejection in receipt.rejections})
        self._metrics.count_events(accepted=len(events) - refused, refused=refused)
        outcome.warnings += [(indexes[n.place], n.message) for n in receipt.notices if n.place in indexes]

    def _items(self, events: Sequence[bytes], places: Iterable[str]) -> list[Item]:
        placed = zip(events, places, strict=True)
        return [item for event, place in placed for item in _parsed(event, place, self._read)]


def read_messages(messages: Sequence[Message], read: Reader) -> list[Item]:
    """Each is held to the limits of a request's body."""
    items: list[Item] = []
    for message in messages:
        if len(message.body) > MAX_MESSAGE_BYTES or _has_too_many_values(message.body):
            reason = f"the message holds more than {MAX_MESSAGE_BYTES // MIB} MiB or {MAX_VALUES:,} values"
            items.append(Rejection(message.place, reason, kept_text(message.body)))
        else:
            items += _parsed(message.body, message.place, read)
    return items


def _parsed(event: bytes, place: str, read: Reader) -> list[Item]:
    try:
        value = loads(event)
    except InvalidRecord as error:
        return [Rejection(place, str(error), kept_text(event))]
    return read(value, place)


def _has_too_many_values(body: bytes) -> bool:
    return len(body) > MAX_VALUES and sum(map(body.count, (b",", b"[", b"{"))) > MAX_VALUES
