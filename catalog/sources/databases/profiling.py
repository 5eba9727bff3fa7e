"""The counts of `--profile`. The database does the counting."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from catalog.model.names import DatasetName
from catalog.model.records import Measurement
from catalog.sources.databases.contents import Column, Form, Session, Table

Query = sa.Select[*tuple[Any, ...]]

SAMPLE_ROWS = 100_000
COUNTED_ROWS = 10_000_000
# Postgres takes 1,664 results in a query, and SQLite 2,000.
_COLUMNS_AT_ONCE = 200
# Reading a view or a foreign table runs someone's code, at a cost that no LIMIT bounds.
PROFILED = (Form.TABLE, Form.PARTITIONED, Form.MATERIALIZED)
_PERCENT = {"postgres": "{:.8f}", "duckdb": "{:.8f} PERCENT"}


def sample_of(table: Table, columns: Sequence[Column], dialect: str, rows: float) -> Query:
    """At most `SAMPLE_ROWS` of a table that has about `rows`: the only query that touches values."""
    source: sa.FromClause = _source(table)
    if rows > SAMPLE_ROWS and dialect in _PERCENT:
        # By blocks, so that the rest of the table is not read.
        percent = sa.literal_column(_PERCENT[dialect].format(100 * SAMPLE_ROWS / rows), sa.Float)
        source = source.tablesample(sa.func.system(percent), "sampled", sa.literal_column("1"))
    values = (
        sa.column(_quoted(each.name)) if each.comparable else sa.cast(sa.column(_quoted(each.name)), sa.Text)
        for each in columns
    )
    labelled = (value.label(f"c{number}") for number, value in enumerate(values))
    return sa.select(*labelled).select_from(source).limit(SAMPLE_ROWS)


def profile(
    session: Session, table: Table, dataset: DatasetName, dialect: str, at: datetime
) -> Iterator[Measurement]:
    """A count that is only the sample's has a name that says so."""
    rows = table.estimate or 0
    if rows <= COUNTED_ROWS:
        some = sa.select(sa.literal_column("1", sa.Integer).label("one")).select_from(_source(table))
        counting = sa.select(sa.func.count()).select_from(some.limit(COUNTED_ROWS + 1).subquery("counted"))
        rows = session.rows(session.compile(counting))[0][0]
        if rows <= COUNTED_ROWS:
            yield Measurement(dataset, "row_count", float(rows), at)
    # Of columns that the catalog takes for one, it keeps the first.
    columns = list({dataset.column_key(each.name): each for each in reversed(table.columns or ())}.values())
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        chosen = columns[start : start + _COLUMNS_AT_ONCE]
        size, *counts = _counts(session, sample_of(table, chosen, dialect, rows))
        if not size and rows > SAMPLE_ROWS:  # the estimate was far too high
            size, *counts = _counts(session, sample_of(table, chosen, dialect, 0))
        # A table that filled the sample may have grown since it was counted.
        is_whole = rows <= SAMPLE_ROWS and (size < SAMPLE_ROWS or size == rows)
        if not is_whole and start == 0:
            yield Measurement(dataset, "sample_row_count", float(size), at)
        for column, filled, distinct in zip(chosen, counts[::2], counts[1::2], strict=True):
            values = {"null_count": size - filled, "distinct_count": distinct}
            values = values if is_whole else {"sample_distinct_count": distinct}
            values |= {"null_ratio": (size - filled) / size} if size else {}
            yield from (Measurement(dataset, name, float(n), at, column.name) for name, n in values.items())


def _counts(session: Session, query: Query) -> Sequence[Any]:
    sample = query.subquery("sample_rows")
    counts = (count for each in sample.c for count in (sa.func.count(each), sa.func.count(each.distinct())))
    return session.rows(session.compile(sa.select(sa.func.count(), *counts)))[0]


def _source(table: Table) -> sa.TableClause:
    return sa.table(
        _quoted(table.name.name), schema=_quoted(table.name.schema) if table.name.schema else None
    )


def _quoted(name: str) -> sa.quoted_name:
    """Where the inspector put a name in lower case, as for Oracle, it says whether it needs quotes."""
    return name if isinstance(name, sa.quoted_name) else sa.quoted_name(name, True)


def sql_text(query: Query, dialect: sa.Dialect) -> str:
    """Under the `named` style a % in a name is left alone."""
    plain = type(dialect)(paramstyle="named")  # type: ignore[call-arg]
    return str(query.compile(dialect=plain, compile_kwargs={"literal_binds": True}))
