"""One record of a log. No message here quotes a value: in a broken row, any cell may hold part of the SQL."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from catalog.model.errors import InvalidRecord
from catalog.sources.dates import read_time
from catalog.sources.fields import plain
from catalog.sources.json_values import loads
from catalog.sources.query_logs.layouts import Layout, flattened, layout_of


class Happening(IntEnum):
    RAN = 0
    # Logged before it ran, so that a later row may say that it failed.
    BEGAN = 1
    FAILED = 2
    # The connection began or ended.
    RESET = 3


class Row(NamedTuple):
    text: str
    at: datetime
    user: str = ""
    session: str = ""
    database: str = ""
    schema: str = ""
    dialect: str = ""
    happening: Happening = Happening.RAN
    is_cut: bool = False
    # The database itself wrote it, so that nothing cut or escaped it.
    is_verbatim: bool = False
    id: str = ""
    # BigQuery logs a script, and each of its statements with the script's id.
    parent_id: str = ""
    destination: str = ""


_NOTHING = frozenset(("", "null", "none", "nan", "\\n"))
_NO = _NOTHING | {"0", "0.0", "false", "f", "no", "n", "{}"}
_SUCCEEDED = re.compile(r"succe\w+|ok|finished|queryfinish|done|completed?|returning|idle\w*|true|t|2")
_NOT_SUCCEEDED = re.compile(
    r"\w*(?:fail|error|exception|cancel|abort|kill|incident|timeout|timedout|denied|terminat)\w*|false|f"
    r"|running|active|queued|pending|blocked|planning|start\w*|querystart|resuming\w*|compil\w+|waiting\w*"
    r"|dispatching|finishing|[134]"
)
_MYSQL_USER = re.compile(r"([^\[]*)\[([^\]]*)\] +@")
_MYSQL_DATABASE = re.compile(r" on (\S+) using ")
_PLACEHOLDER = re.compile(r"(?i)<?redacted>?")


def read_row(record: object, default_time: datetime | None) -> Row | None:
    """None for what did not run, or is logged again in another row."""
    if not isinstance(record, Mapping):
        raise InvalidRecord("expected keys and values")
    layout = layout_of(tuple(record))
    if layout.nested:
        record = flattened(record, layout)
        layout = layout_of(tuple(record))
    if not layout.text and not layout.dialect and not layout.others:
        raise InvalidRecord("it has no statement, under a key such as query, sql or text")
    if not _succeeded(record, layout):
        return None
    text, command = _first(record, layout.text), _other(record, layout, "command_type").lower()
    if _PLACEHOLDER.fullmatch(text):
        raise InvalidRecord("the export withholds its statement. Export it as a user who may see the text.")
    if not text and not command:
        return None
    user = _first(record, layout.user)
    if "[" in user and (login := _MYSQL_USER.match(user)):
        user = login[1] or login[2]
    at = logged_time(_first(record, layout.time)) if layout.time else default_time
    if at is None:
        raise InvalidRecord("it has no time. Export that too, or give --at.")
    row = Row(
        text,
        at,
        user,
        _first(record, layout.session),
        _first(record, layout.database),
        _first(record, layout.schema),
        layout.dialect,
    )
    if command and layout.dialect == "mysql":
        return _of_mysql(row, command)
    return _with_others(row, record, layout) if layout.others else row


def _first(record: Mapping[str, object], keys: tuple[str, ...]) -> str:
    for key in keys:
        text = str(record[key]).strip()
        if len(text) > 4 or text.lower() not in _NOTHING:
            return text
    return ""


def _other(record: Mapping[str, object], layout: Layout, name: str) -> str:
    return _first(record, layout.others[name]) if name in layout.others else ""


def _succeeded(record: Mapping[str, object], layout: Layout) -> bool:
    if any(_is_set(record[key]) for key in layout.error):
        return False
    status = _first(record, layout.status)
    if layout.dialect == "clickhouse":
        # The other servers of a cluster log their parts of a query too.
        if _other(record, layout, "is_initial_query") == "0":
            return False
        status = status or _other(record, layout, "type")
    return not status or _is_success(status[:40])


def _is_set(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(map(_is_set, value.values()))
    text = str(value).strip()
    return text.lower() not in _NO and not re.fullmatch(r'\{(?:\s*"\w+":\s*null,?)*\s*\}', text[:200])


@lru_cache(maxsize=64)
def _is_success(status: str) -> bool:
    if _SUCCEEDED.fullmatch(plain(status)):
        return True
    if _NOT_SUCCEEDED.fullmatch(plain(status)):
        return False
    raise InvalidRecord("its status is not a word such as success, finished, failed, cancelled or running")


def logged_time(text: str) -> datetime:
    if not text:
        raise InvalidRecord("its time is missing")
    try:
        return read_time(text, "its time")
    except InvalidRecord as error:
        raise InvalidRecord(
            re.sub(r"""^its time: (?:['"].*['"]|\S+) is """, "its time is ", str(error))
        ) from None


def _of_mysql(row: Row, command: str) -> Row | None:
    if command in ("query", "execute"):
        return row
    if command == "init db":
        return row._replace(text=f"USE `{row.text}`")
    if command in ("connect", "quit", "change user"):
        database = _MYSQL_DATABASE.search(row.text)
        return row._replace(text=f"USE `{database[1]}`" if database else "", happening=Happening.RESET)
    return None


def _with_others(row: Row, record: Mapping[str, object], layout: Layout) -> Row:
    if layout.dialect == "redshift" and _other(record, layout, "sequence"):
        raise InvalidRecord("it holds one piece of a statement. Join the pieces with LISTAGG in the export.")
    is_select = _other(record, layout, "statement_type").upper() in ("", "SELECT")
    return row._replace(
        is_cut=_other(record, layout, "truncated").lower() not in _NO,
        id=_other(record, layout, "query_id"),
        parent_id=_other(record, layout, "parent_job_id"),
        destination=_destination(record, layout) if is_select else "",
    )


def _destination(record: Mapping[str, object], layout: Layout) -> str:
    names = ("project_id", "dataset_id", "table_id")
    parts = [_other(record, layout, f"destination_table_{name}") for name in names]
    if not parts[-1] and (whole := _other(record, layout, "destination_table")):
        parts = [] if whole.startswith("{") else re.split("[.:]", whole.strip("`"))
        with suppress(InvalidRecord):
            if not parts and isinstance(given := loads(whole), dict):
                by_key = {plain(key): value for key, value in given.items()}
                parts = [str(by_key.get(plain(name)) or "") for name in names]
    # The result of a plain SELECT goes to a hidden dataset.
    if len(parts) < 2 or not parts[-1] or parts[-2].startswith("_"):
        return ""
    return ".".join(filter(None, parts)).partition("$")[0]
