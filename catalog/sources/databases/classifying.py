"""Finds personal data in a table's sample. Values are looked at in memory, and go no further."""

import re
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from catalog.sources.databases.address import ScanError
from catalog.sources.databases.contents import Column, Session, Table
from catalog.sources.databases.profiling import SAMPLE_ROWS, Query, sample_of
from catalog.sources.databases.value_kinds import LEAST_VALUES, category_of

EXAMINED_VALUES = 1_000
# A column with fewer values than this in the first rows is looked for in the rest of the sample.
_SPARSE = 20
_LONGEST_VALUE = 255
_COLUMNS_AT_ONCE = 50
# A wide number may be a card's.
_EXAMINED_TYPES = re.compile(r"char|text|string|clob|inet|bigint|int64|numeric|decimal|number", re.IGNORECASE)


def classify(session: Session, table: Table, dialect: str) -> Iterator[tuple[str, str | None]]:
    """Each column with its category, or None for none. One with too few values to tell is left out."""
    columns = [each for each in table.columns or () if _may_be_personal(each, dialect)]
    rows = table.estimate or 0
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        chosen = columns[start : start + _COLUMNS_AT_ONCE]
        first = _read(session, _as_text(sample_of(table, chosen, dialect, rows), dialect))
        has_more = len(first) == EXAMINED_VALUES or rows > SAMPLE_ROWS
        for number, column in enumerate(chosen):
            values = _filled(first, number)
            if len(values) < _SPARSE and has_more:
                # An empty sample means that the estimate was far too high.
                query = _as_text(sample_of(table, [column], dialect, rows if first else 0), dialect)
                values = _filled(
                    _read(session, query.where(sa.func.length(query.selected_columns[0]) > 0)), 0
                )
            if (category := category_of(values)) or len(values) >= LEAST_VALUES:
                yield column.name, category


def _may_be_personal(column: Column, dialect: str) -> bool:
    """In SQLite, a column of any type can hold text."""
    if dialect == "sqlite":
        return "blob" not in (column.data_type or "").lower()
    return not column.data_type or bool(_EXAMINED_TYPES.search(column.data_type))


def _as_text(sample: Query, dialect: str) -> Query:
    cut = sa.func.substring if dialect == "tsql" else sa.func.substr
    text = sa.String(_LONGEST_VALUE) if dialect in ("oracle", "tsql") else sa.Text()
    values = (cut(sa.cast(each, text), 1, _LONGEST_VALUE) for each in sample.subquery("sample_rows").c)
    return sa.select(*(value.label(f"v{n}") for n, value in enumerate(values))).limit(EXAMINED_VALUES)


def _read(session: Session, query: Query) -> Sequence[Sequence[object]]:
    try:
        return session.rows(session.compile(query))
    except ScanError:
        # A driver's message may quote the value that it could not decode.
        raise ScanError("its values could not be read, so they were not checked for personal data") from None


def _filled(rows: Sequence[Sequence[object]], number: int) -> list[str]:
    return [text for row in rows if row[number] is not None and (text := str(row[number]).strip())]
