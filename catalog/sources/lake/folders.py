"""A dataset of Parquet or CSV files, whose schema is that of its files together."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from catalog.model.statements import Field
from catalog.sources.lake.finding import Found, is_one_partition, shown
from catalog.sources.lake.headers import first_row
from catalog.sources.lake.parquet import footer_columns
from catalog.sources.lake.stores import File, Store, Unreadable
from catalog.sources.lake.table import Table
from catalog.sources.wording import first_few

T = TypeVar("T")

MAX_FILES_READ = 1000
_READERS = 8
_NAMED = 5


def read_files(store: Store, found: Found) -> Table:
    table = Table(store.dataset(found.path), found.format, partition_columns=found.partition_columns)
    table.last_updated = max(each.modified for each in found.files)
    files = sorted((each for each in found.files if each.size), key=lambda each: (each.modified, each.path))
    sample = _sample(files)
    if found.format == "parquet":
        schemas = list(_each(lambda file: footer_columns(store, file), sample, found, table))
    else:
        schemas = _headers(store, sample, found, table)
    if table.failures and not schemas:
        raise Unreadable(table.failures[0])
    if len(sample) < len(files):
        table.warnings.append(
            f"{len(sample):,} of its {len(files):,} files were read, so it may have more columns"
        )
    table.has_all_columns = bool(schemas) and not (
        table.failures or table.warnings or is_one_partition(found)
    )
    if len(table.failures) > _NAMED:
        table.failures[_NAMED:] = [f"{len(table.failures) - _NAMED:,} more files cannot be read"]
    _join(list(dict.fromkeys(reversed(schemas))), table)
    if found.strays:
        names = _listed([shown(each, found.path) for each in found.strays])
        table.warnings.append(f"is read as {found.format} data, so its other files are not read: {names}")
    return table


def _sample(files: list[File]) -> list[File]:
    """The newest, and an even spread of the rest."""
    if len(files) <= MAX_FILES_READ:
        return files
    half = MAX_FILES_READ // 2
    return [files[number * (len(files) - half) // half] for number in range(half)] + files[-half:]


def _each(read: Callable[[File], T], files: list[File], found: Found, table: Table) -> Iterator[T]:
    pool = ThreadPoolExecutor(_READERS)
    try:
        for file, future in [(file, pool.submit(read, file)) for file in files]:
            try:
                yield future.result()
            except Unreadable as error:
                place = "" if file.path == found.path else f"{shown(file, found.path)}: "
                table.failures.append(f"{place}{error}")
    finally:
        pool.shutdown(cancel_futures=True)


def _headers(store: Store, files: list[File], found: Found, table: Table) -> list[tuple[Field, ...]]:
    rows = [row for row in _each(lambda file: first_row(store, file), files, found, table) if row]
    seen = Counter(row.cells for row in rows if row.may_be_header)
    sure = {row.cells for row in rows if row.is_header}
    # Rows of data can repeat, or look like names, but not in most files.
    if len(rows) > 1:
        sure.update(cells for cells, times in seen.items() if times == len(rows))
    headers = [row for row in rows if row.cells in sure]
    if len(headers) * 2 < len(rows):
        headers = []
    if len(headers) < len(rows):
        where = f"{len(rows) - len(headers):,} of its files" if headers else "it"
        table.warnings.append(f"no header can be told from the data in {where}, so columns are missing")
    return [tuple(map(Field, row.names)) for row in headers]


def _join(schemas: list[tuple[Field, ...]], table: Table) -> None:
    """The newest comes first, and gives the order and the types."""
    columns: dict[str, Field] = {}
    types: dict[str, dict[str | None, None]] = {}
    having: Counter[str] = Counter()
    for schema in schemas:
        having.update({each.name for each in schema})
        for each in schema:
            # A column that is null throughout one file has no type there.
            if each.name not in columns or columns[each.name].data_type == "void":
                columns[each.name] = each
            if each.data_type != "void":
                types.setdefault(each.name, {})[each.data_type] = None
    drift = [f"{name} is not in every file" for name in columns if having[name] < len(schemas)]
    drift += (f"{name} is {' or '.join(map(str, seen))}" for name, seen in types.items() if len(seen) > 1)
    if drift:
        table.properties["schema_drift"] = _listed(drift, "; ")
        table.warnings.append(f"its files differ: {_listed(drift, '; ')}")
    for name in table.partition_columns:
        columns.setdefault(name, Field(name))
    table.columns = _parents_first(columns)


def _parents_first(columns: dict[str, Field]) -> tuple[Field, ...]:
    positions = {name: number for number, name in enumerate(columns)}

    def path(column: Field) -> list[int]:
        parts = column.name.split(".") if column.nested else [column.name]
        above = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
        return [positions[name] for name in above if name in positions]

    return tuple(sorted(columns.values(), key=path))


def _listed(names: list[str], separator: str = ", ") -> str:
    return first_few(names, _NAMED, separator)
