"""Read the database whole, to compare two catalogs or one at two times."""

from tests.fold.inputs import derived_rows

_BESIDES = {
    "dataset_names": "*",
    "labels": "*",
    "checks": "*",
    "measurements": "*",
    "events": "id, run_id, origin_ids",
    "search_entries": "*",
    "search_texts": "*",
    "search_words WHERE in_use": "word",
}


def everything(catalog):
    """All that a reader could be shown, but for the audit log and the feed of changes."""
    catalog.submit()
    return derived_rows(catalog) | {
        table: sorted(row[0] for row in catalog.sql(f"SELECT t::text FROM (SELECT {columns} FROM {table}) t"))
        for table, columns in _BESIDES.items()
    }


def differences(found, expected):
    return {
        table: set(rows) ^ set(expected[table]) for table, rows in found.items() if rows != expected[table]
    }


def tables_holding(catalog, text):
    tables = [row[0] for row in catalog.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    return {
        table
        for table in tables
        if catalog.sql(f"SELECT 1 FROM {table} t WHERE strpos(lower(t::text), $1) > 0 LIMIT 1", text)
    }


def dataset_names(catalog):
    return {row[0] for row in catalog.sql("SELECT name FROM datasets")}
