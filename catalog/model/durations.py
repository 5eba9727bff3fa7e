"""Lengths of time as people write them: `90m`, `12h`, `2 days`, `1d 6h`."""

import re
from datetime import timedelta

_SPELLINGS = {
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3600: "h hr hrs hour hours",
    86400: "d day days",
    604800: "w week weeks",
}
_SECONDS = {word: seconds for seconds, words in _SPELLINGS.items() for word in words.split()}
_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) *([a-z]+) *")
_LONGEST = timedelta(days=36500)


def parse_duration(text: str) -> timedelta | None:
    """None unless the whole text is a duration of at most a hundred years."""
    text, position, seconds = text.strip().lower(), 0, 0.0
    while position < len(text):
        part = _PART.match(text, position)
        if part is None or part[2] not in _SECONDS:
            return None
        seconds += float(part[1]) * _SECONDS[part[2]]
        position = part.end()
    return timedelta(seconds=seconds) if text and seconds <= _LONGEST.total_seconds() else None


def format_duration(length: timedelta) -> str:
    """Its two largest units, such as `1d 6h`."""
    minutes = int(length.total_seconds()) // 60
    days, hours = divmod(minutes // 60, 24)
    parts = ((days, "d"), (hours, "h")) if days else ((hours, "h"), (minutes % 60, "m"))
    return " ".join(f"{count}{unit}" for count, unit in parts if count) or f"{length.seconds}s"
