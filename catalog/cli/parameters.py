"""Options and inputs that several commands share."""

import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import click

from catalog.model.durations import parse_duration
from catalog.model.errors import CatalogError, InvalidRecord
from catalog.model.times import BEGINNING, now
from catalog.sources.dates import read_any_time, read_time
from catalog.sources.text import MAX_CHARACTERS, Text

text_or_json = click.option(
    "--format", "output", type=click.Choice(("text", "json")), default="text", help="json is for scripts."
)
change_option = click.option(
    "--change",
    type=click.Choice(("drop", "rename", "retype"), case_sensitive=False),
    default="drop",
    show_default=True,
    help="What is to be done to it.",
)


def to_time(_: click.Context, option: click.Parameter, value: str | None) -> datetime | None:
    return _time(value, option.opts[0])


def to_planned_time(_: click.Context, option: click.Parameter, value: str | None) -> datetime | None:
    return _time(value, option.opts[0], read_any_time)


def _time(value: str | None, flag: str, read: Callable[[str, str], datetime] = read_time) -> datetime | None:
    try:
        return None if value is None else read(value, flag)
    except InvalidRecord as error:
        raise click.UsageError(str(error)) from None


def time_before(span: str | None, end: datetime) -> datetime | None:
    """None unless `span` is a length such as 3d. A bare number is a date, such as 20260110."""
    length = parse_duration(span) if span and not span.strip().isdigit() else None
    return None if length is None else end - min(length, end - BEGINNING)


def since_time(since: str | None, as_of: datetime | None) -> datetime | None:
    """What `--since` names: a time, or a span before `--as-of`."""
    return time_before(since, as_of or now()) or _time(since, "--since")


def to_name(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    """A blank one is usually a shell variable that was never set."""
    if value is not None and not (value.strip() and value.isprintable()):
        raise click.BadParameter("it is blank, or holds a character that cannot be printed")
    return value and value.strip()


def to_names(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(to_name(context, option, value) or "" for value in values)


def _to_dialect(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    if value is None:
        return None
    from catalog.sql.dialects import require_dialect  # sqlglot is slow to import

    try:
        return require_dialect(value)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


dialect_option = click.option(
    "--dialect",
    metavar="NAME",
    callback=_to_dialect,
    help="The SQL's dialect, such as postgres or snowflake.",
)


def read_text(name: str, limit: int = MAX_CHARACTERS) -> str:
    """The text of a file or a pipe; `-` is standard input."""
    try:
        if name != "-" and Path(name).is_file():
            return Text(Path(name)).whole(limit)
        with tempfile.NamedTemporaryFile() as copy, click.open_file(name, "rb") as stream:
            copy.write(stream.read(4 * limit + 4))
            copy.flush()
            return Text(Path(copy.name)).whole(limit)
    except OSError as error:
        raise CatalogError(f"{name}: cannot be read: {error.strerror}") from None
    except InvalidRecord as error:
        raise CatalogError(f"{name}: {error}") from None
