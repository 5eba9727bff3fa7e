"""What the sources that read a metastore, such as Glue or Unity Catalog, have in common."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from catalog.model.names import DatasetName, is_path, normalise
from catalog.model.records import Harvest, Sweep
from catalog.sources.databases.address import ScanError
from catalog.sources.draft import Draft
from catalog.sources.quoting import in_quotes
from catalog.sources.services.visit import Visit
from catalog.sources.urls import split_url

TABLES = "tables"


def switch(visit: Visit, name: str, *, default: bool) -> bool:
    given = visit.address.parameters.get(name, str(default)).lower()
    if given not in ("true", "false"):
        raise ScanError(f"{name} must be true or false")
    return given == "true"


def other_names(visit: Visit, key: str, table: DatasetName, names: set[DatasetName]) -> Harvest:
    """No sweep reaches these, so that what reads a table by another name still sees it dropped."""
    draft = Draft(visit.document("names", key), is_scan=True)
    draft.about(table).aliases |= names - {table}
    return draft.harvest(f"{visit.label} {table.name}", visit.options)


def sweeps(
    visit: Visit, listed: Mapping[str, Sequence[str]], *, is_all: bool, within: str | None = None
) -> Iterator[Sweep]:
    """`listed` has the documents of each schema that was listed in full."""
    group = f"{TABLES}/{within}" if within else TABLES
    if is_all:
        yield visit.sweep(group, (f"{schema}/{key}" for schema, keys in listed.items() for key in keys))
    else:
        yield from (visit.sweep(f"{group}/{schema}", keys) for schema, keys in listed.items())


def folder_at(location: str | None) -> DatasetName | None:
    found = split_url(location or "")
    return normalise(found) if found and is_path(found) else None


class Locations:
    """A folder is another name of a table only if it is that table's alone. Otherwise it feeds the table."""

    def __init__(self, folders: Iterable[DatasetName | None] = ()) -> None:
        self._tables = Counter(folder.id for folder in folders if folder)

    def tie(self, draft: Draft, table: DatasetName, folder: DatasetName) -> None:
        # A partition's name stands for the whole folder above it.
        is_partition = "=" in folder.name
        is_certain = "://" in folder.namespace and folder.name != "/" and not is_partition
        if is_certain and self._tables[folder.id] <= 1:
            draft.about(table).aliases.add(folder)
        else:
            draft.feed(table).sources.add(folder)


def spark_view(sql: str, properties: Mapping[str, str], columns: Sequence[str]) -> str:
    """Spark keeps the query of `CREATE VIEW v (a, b)` as written, and the names that it gave beside it."""
    given = [properties.get(f"view.query.out.col.{number}", "") for number in range(len(columns))]
    if not all(given) or given == list(columns):
        return sql
    names = ", ".join(in_quotes(column, "`") for column in columns)
    return f"SELECT * FROM (\n{sql.strip().rstrip(';')}\n) AS defined ({names})"


def spark_view_place(properties: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The catalog and schema that were current when the view was made, where its bare names are."""
    part = "view.catalogAndNamespace.part."
    return properties.get(f"{part}0"), properties.get(f"{part}1") or properties.get("view.default.database")
