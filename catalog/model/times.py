"""Every time inside the catalog is aware and in UTC."""

from datetime import UTC, datetime, timedelta

from catalog.model.errors import InvalidRecord

BEGINNING = datetime(1000, 1, 1, tzinfo=UTC)
# Reading "as of" this time gives the present, even of events from a clock that runs ahead.
PRESENT = datetime(9000, 1, 1, tzinfo=UTC)
# The smallest step that Postgres stores.
TICK = timedelta(microseconds=1)
MAX_CLOCK_SKEW = timedelta(days=1)
# Health and trust look back this far, so no younger run is pruned.
RUNS_ALWAYS_KEPT = timedelta(days=30)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def in_utc(time: datetime) -> datetime:
    """A time with no zone is taken to be UTC."""
    return time.replace(tzinfo=UTC) if time.tzinfo is None else time.astimezone(UTC)


def instant_of(time: datetime) -> int:
    """Microseconds since 1970, for where there are too many times to make an object of each."""
    return (time - _EPOCH) // TICK


def from_instant(instant: int) -> datetime:
    return _EPOCH + instant * TICK


def parse_time(text: object, field: str) -> datetime:
    """Read an ISO 8601 time with any number of decimals, with or without a zone."""
    try:
        time = in_utc(datetime.fromisoformat(str(text).strip().upper()))
    except (ValueError, OverflowError):
        raise InvalidRecord(
            f"{field}: {str(text)[:60]!r} is not an ISO 8601 time such as 2026-01-10T01:00:00Z"
        ) from None
    check_time(time, field)
    return time


def check_time(time: datetime, field: str) -> None:
    """Refuse a time that would outrank every later statement, or that no system can have meant."""
    if time > now() + MAX_CLOCK_SKEW:
        raise InvalidRecord(f"{field}: {time.isoformat()} is more than a day in the future")
    if time <= BEGINNING:
        raise InvalidRecord(f"{field}: {time.isoformat()} is not a real date")
