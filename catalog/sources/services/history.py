"""What the sources that read an orchestrator's runs have in common."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from catalog.model.errors import InvalidRecord
from catalog.model.names import JobName
from catalog.model.records import JobEvent, RunState, RunUpdate
from catalog.model.secrets import redact_sql, redact_text
from catalog.model.statements import RunReport
from catalog.model.times import parse_time
from catalog.sources.databases.address import ScanError
from catalog.sources.services.visit import Visit

FIRST_DAYS = 30
MAX_DAYS = 3650
# An orchestrator may record a run some time after the time that it gives it.
OVERLAP = timedelta(minutes=10)
_MAX_MESSAGE = 10_000
_NOTHING = RunReport()


def earliest(visit: Visit) -> datetime:
    """How far back a first visit reads."""
    days = visit.address.parameters.get("days", str(FIRST_DAYS))
    if not (days.isascii() and days.isdigit() and len(days) < 9 and int(days) <= MAX_DAYS):
        raise ScanError(f"days must be a whole number from 0 to {MAX_DAYS}")
    return datetime.now(UTC) - timedelta(days=int(days))


def left_off(visit: Visit) -> datetime | None:
    """A little before where the last visit stopped."""
    with suppress(InvalidRecord):
        if visit.position:
            return parse_time(visit.position, "the position") - OVERLAP
    return None


def resumed(visit: Visit) -> datetime:
    """From when this visit reads."""
    first = earliest(visit)
    return left_off(visit) or first


def message(text: str | None) -> str | None:
    return redact_text(redact_sql((text or "").strip()))[:_MAX_MESSAGE] or None


def run_events(
    job: JobName,
    origin: str,
    last: RunUpdate,
    started: datetime | None,
    ended: datetime | None,
    report: RunReport = _NOTHING,
) -> tuple[JobEvent, ...]:
    """A run's start, and its end if it is over."""
    events = []
    if started:
        start = replace(last, state=RunState.RUNNING, starts=True, error=None, uses=())
        events.append(JobEvent(job, origin, started, _NOTHING, start))
    if ended and last.state is not RunState.RUNNING:
        events.append(JobEvent(job, origin, max(ended, started or ended), report, last))
    return tuple(events)
