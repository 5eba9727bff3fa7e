"""The log that Postgres itself writes, as csvlog or jsonlog."""

import re
from collections.abc import Iterator, Mapping

from catalog.model.errors import InvalidRecord
from catalog.sources.input_file import InputFile
from catalog.sources.located import Found
from catalog.sources.query_logs.rows import Happening, Row, logged_time
from catalog.sources.tables import Header, read_table

# Named as jsonlog names them. Each release adds more at the end.
_CSV_COLUMNS = (
    "timestamp user dbname pid remote_host session_id line_num ps session_start vxid txid error_severity "
    "state_code message detail hint internal_query internal_position context statement"
)
_MORE_CSV_COLUMNS = 20
_CSV_START = re.compile(
    r'\s*+\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+ \S+,(?:"[^"]*")?,(?:"[^"]*")?,\d*,'
    r'(?:"[^"]*")?,[0-9a-f]+\.[0-9a-f]+,'
)
_STATEMENT = re.compile(r"(duration: [\d.]+ ms +)?(?:statement|execute (?!fetch from )[^:]*+): ")


def is_csvlog(file: InputFile) -> bool:
    return _CSV_START.match(file.text.head) is not None


def csvlog_records(file: InputFile) -> Iterator[Found]:
    columns = [*_CSV_COLUMNS.split(), *[""] * _MORE_CSV_COLUMNS]
    return read_table(file.text.lines(), Header(0, ",", columns), file.place)


def is_entry(record: object) -> bool:
    return isinstance(record, Mapping) and "error_severity" in record and "session_id" in record


def read_entry(entry: Mapping[str, object]) -> Row | None:
    """None for an entry that is about no statement."""

    def text(*keys: str) -> str:
        return next((str(entry[key]) for key in keys if entry.get(key)), "")

    message, severity = text("message"), text("error_severity")
    if not severity:
        raise InvalidRecord("it is not a whole entry of a Postgres log")
    if severity in ("ERROR", "FATAL", "PANIC"):
        # What fails before it is executed was not logged, and an earlier run of the same text stands.
        if text("ps", "command_tag") in ("PARSE", "BIND"):
            return None
        statement, happening = text("statement", "query"), Happening.FAILED
    elif severity == "LOG" and (found := _STATEMENT.match(message)):
        statement, happening = message[found.end() :], Happening.RAN if found[1] else Happening.BEGAN
    else:
        return None
    if not statement.strip():
        return None
    at = logged_time(text("timestamp", "log_time"))
    user, database = text("user", "user_name"), text("dbname", "database_name")
    session = text("session_id")
    return Row(statement.strip(), at, user, session, database, "", "postgres", happening, is_verbatim=True)
