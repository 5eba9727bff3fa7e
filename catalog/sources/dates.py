"""Dates as people and spreadsheets spell them."""

import re
from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from catalog.model.errors import InvalidRecord
from catalog.model.times import check_time, in_utc

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"(?:,? (?:at )?|t)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?:z|utc|gmt))?"
    r"(?: ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?(?: utc)?"
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"(?P<year>\d{4}|\d\d)"
_WITH_MONTH_NAME = tuple(
    re.compile(r"[-/., ]+".join(parts))
    for parts in ((_DAY, _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (r"(?P<year>\d{4})", _MONTH, _DAY))
)
_EPOCH = re.compile(r"(\d{10})(?:(\d{3}|\d{6}|\d{9})|\.(\d+))?")
# BigQuery's JSON writes seconds since 1970 like this.
_EPOCH_WITH_EXPONENT = re.compile(r"(\d)\.(\d+)e\+?0?9")
# Only the abbreviations that have one meaning: IST, CST and BST each have several.
_ZONE_HOURS = {"wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "sgt": 8, "hkt": 8}
_ZONE_HOURS |= {"jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "est": -5, "edt": -4}
_ZONE_HOURS |= {"mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "utc": 0}
_REGION = re.compile(r"[A-Z]\w+(?:/[\w+-]+){1,2}", re.ASCII)
_LONGEST = 100


class _Ambiguous(ValueError):
    pass


def read_time(value: object, field: str) -> datetime:
    """Read a time in any spelling that has one meaning. One with no zone is in UTC.

    >>> read_time("Jan 10, 2026 1:05 PM", "started").isoformat()
    '2026-01-10T13:05:00+00:00'
    """
    time = read_any_time(value, field)
    check_time(time, field)
    return time


def read_any_time(value: object, field: str) -> datetime:
    """It may be far in the future, as a plan's is."""
    text = " ".join(str(value).split())[:_LONGEST]
    try:
        return in_utc(_parse_with_zone(text))
    except _Ambiguous:
        raise InvalidRecord(
            f"{field}: {text!r} is ambiguous: the day, month and year could be in more than one order. "
            "Write it as YYYY-MM-DD."
        ) from None
    except (ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
        raise InvalidRecord(
            f"{field}: {text!r} is not a date. Write it like 2026-01-10 or 2026-01-10T01:00:00+02:00."
        ) from None


def _parse_with_zone(text: str) -> datetime:
    clock, _, zone = text.rpartition(" ")
    hours = _ZONE_HOURS.get(zone.lower())
    if hours is None and not (clock and _REGION.fullmatch(zone)):
        return _parse(text.lower())
    time = _parse(clock.lower())
    if time.utcoffset():
        return time
    return time.replace(tzinfo=ZoneInfo(zone) if hours is None else timezone(timedelta(hours=hours)))


def _parse(text: str) -> datetime:
    if power := _EPOCH_WITH_EXPONENT.fullmatch(text):
        digits = power[1] + power[2].ljust(10, "0")
        text = f"{digits[:10]}.{digits[10:]}"
    if epoch := _EPOCH.fullmatch(text):
        whole = datetime.fromtimestamp(int(epoch[1]), UTC)
        return whole.replace(microsecond=_microseconds(epoch[2] or epoch[3]))
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return _parse_spelled(_WEEKDAY.sub("", text))


def _parse_spelled(text: str) -> datetime:
    clock = _CLOCK.search(text)
    if clock is None:
        return datetime(*_date(text), tzinfo=UTC)
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    return datetime(
        *_date(text[: clock.start()] + text[clock.end() :]),
        hour,
        int(clock["minute"]),
        int(clock["second"] or 0),
        _microseconds(clock["fraction"]),
        tzinfo=timezone(-offset if clock["sign"] == "-" else offset),
    )


def _microseconds(fraction: str | None) -> int:
    return int((fraction or "").ljust(6, "0")[:6])


def _date(text: str) -> tuple[int, int, int]:
    if parts := _YEAR_FIRST.fullmatch(text):
        return int(parts[1]), int(parts[3]), int(parts[4])
    if parts := _YEAR_LAST.fullmatch(text):
        return _numeric_date(int(parts[1]), parts[2], int(parts[3]), parts[4])
    for pattern in _WITH_MONTH_NAME:
        if parts := pattern.fullmatch(text):
            for number, month in enumerate(_MONTHS, 1):
                if month.startswith(parts["month"]):
                    return _year(parts["year"]), number, int(parts["day"])
    raise ValueError(text)


def _numeric_date(first: int, separator: str, second: int, year: str) -> tuple[int, int, int]:
    if second > 12:
        return _year(year), first, second
    # Where dates are written with dots, the day comes first.
    if separator == "." or (len(year) == 4 and (first > 12 or first == second)):
        return _year(year), second, first
    raise _Ambiguous


def _year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)
