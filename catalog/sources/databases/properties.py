"""A table's keys and form, as properties. A foreign key moves no data, so it is not lineage."""

from collections.abc import Iterable, Iterator

from catalog.sources.databases.contents import Form, Table
from catalog.sources.databases.directory import Directory


def properties_of(table: Table, directory: Directory) -> Iterator[tuple[str, str]]:
    foreign_keys = {
        f"{_listed(key.columns)} -> {directory.dataset(key.table).name} {_listed(key.referred)}".strip()
        for key in table.foreign_keys
    }
    properties = {
        "table_type": None if table.form in (Form.TABLE, Form.VIEW) else table.form.value,
        "partition_key": table.partition_key,
        "primary_key": ", ".join(table.primary_key),
        "unique_keys": "; ".join(map(_listed, sorted(set(table.unique_keys) - {table.primary_key}))),
        "foreign_keys": "; ".join(sorted(foreign_keys)),
    }
    return ((key, value) for key, value in properties.items() if value)


def _listed(columns: Iterable[str]) -> str:
    return f"({', '.join(columns)})" if columns else ""
