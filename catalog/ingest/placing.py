"""Which dataset a table name in SQL means."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from catalog.model.names import DatasetName, is_path, normalise
from catalog.model.namespaces import platform_of
from catalog.model.statements import Sql, SqlDataset
from catalog.sources.urls import split_url
from catalog.sql.files.urls import is_file
from catalog.sql.result import TableName
from catalog.sql.script import Script


@dataclass(frozen=True)
class Placement:
    # A table that is missing here could not be placed without a guess.
    datasets: Mapping[TableName, DatasetName]
    # What a closing bare SELECT fills.
    select_into: TableName | None = None


def place_in_file(sql: Sql, script: Script) -> Placement:
    placed = {
        table: _file(table[0], sql.place.qualify) if is_file(table) else sql.place.qualify(table)
        for table in script.tables
    }
    return _filling(sql.into, {table: name for table, name in placed.items() if name})


def place_in_event(sql: Sql, script: Script) -> Placement:
    """An event with no datasets does not show where its SQL ran, so nothing is placed."""
    files = set(filter(is_file, script.tables))
    matches = {
        table: _matches(table, sql.datasets, table in script.written) for table in script.tables - files
    }
    placed = {table: found[0] for table, found in matches.items() if len(found) == 1}
    anchors = [(len(table), name) for table, name in placed.items()]
    listed = {file: name for file in files if (name := _listed_file(file[0], sql.datasets))}
    output = _filled_by_select(sql, script, any_placed=bool(placed or listed))
    if output and not placed and not is_path(output):
        # The output shows where the SELECT ran, though not its default schema.
        anchors.append((2, output))
    for table, found in matches.items():
        if not found and (name := _beside(table, anchors)):
            placed[table] = name
    for file in files if sql.datasets else ():
        if name := listed.get(file) or _file(file[0], lambda stage: _beside(stage, anchors)):
            placed[file] = name
    return _filling(output, placed)


def _file(url: str, place: Callable[[TableName], DatasetName | None]) -> DatasetName | None:
    """A stage is in the database, where `place` finds it as it would a table."""
    if not url.startswith("@"):
        return split_url(url) or (DatasetName("file", url[5:]) if url.startswith("file:") else None)
    stage, slash, path = url[1:].partition("/")
    found = place(tuple(stage.split(".")))
    return found and DatasetName(found.namespace, f"@{stage if stage == '~' else found.name}{slash}{path}")


def _listed_file(url: str, datasets: Iterable[SqlDataset]) -> DatasetName | None:
    """The event's own name for a file. It may show the store or the folder that a bare path leaves out."""
    written = _file(url, lambda _: None)
    if written is None:
        return None
    written = normalise(written)
    paths = {normalise(name) for dataset in datasets for name in dataset.names if is_path(name)}
    found = [name for name in paths if name.id == written.id]
    if not found and "://" not in written.namespace:
        is_relative = not written.name.startswith("/")
        found = [
            name
            for name in paths
            if name.name == written.name or (is_relative and f"/{name.name}".endswith(f"/{written.name}"))
        ]
    return found[0] if len(found) == 1 else None


def _filling(output: DatasetName | None, placed: dict[TableName, DatasetName]) -> Placement:
    if output is None:
        return Placement(placed)
    # No table in SQL has an empty part, so this cannot be taken for one.
    into = ("", output.name)
    return Placement({**placed, into: output}, into)


def _filled_by_select(sql: Sql, script: Script, *, any_placed: bool) -> DatasetName | None:
    outputs = [dataset for dataset in sql.datasets if dataset.is_output]
    if not script.ends_in_select or script.written or len(outputs) != 1:
        return None
    # A SELECT that reads none of the event's inputs is not what turned them into the output.
    if script.tables and len(sql.datasets) > 1 and not any_placed:
        return None
    return min(outputs[0].names, key=is_path)


def _parts(name: DatasetName) -> tuple[str, ...]:
    if platform_of(name.namespace).name == "glue" and name.name.startswith("table/"):
        return tuple(name.name.split("/")[1:])
    return tuple(name.name.split("."))


def _matches(table: TableName, datasets: Iterable[SqlDataset], is_written: bool) -> list[DatasetName]:
    """The event's datasets that the name could be, narrowed to the likeliest kind of match."""
    written = tuple(part.lower() for name in table for part in name.split("."))
    ranked: dict[tuple[bool, bool, bool], dict[DatasetName, DatasetName]] = {}
    for dataset in datasets:
        for name in dataset.names:
            parts = _parts(name)
            shared = min(len(parts), len(written))
            if not is_path(name) and tuple(part.lower() for part in parts[-shared:]) == written[-shared:]:
                other_case = not platform_of(name.namespace).names_ignore_case and parts[-1] != table[-1]
                rank = (len(parts) < len(written), dataset.is_output != is_written, other_case)
                ranked.setdefault(rank, {}).setdefault(dataset.names[0], name)
    return list(ranked[min(ranked)].values()) if ranked else []


def _beside(table: TableName, anchors: Iterable[tuple[int, DatasetName]]) -> DatasetName | None:
    """Complete the name as the statement's other names were completed, if they all agree.

    Only a name written with no more parts than this one shows what the missing parts are.
    """
    candidates = {
        DatasetName(name.namespace, ".".join((*_parts(name)[: -len(table)], *table)))
        for written_parts, name in anchors
        if "/" not in name.name and (written_parts <= len(table) or len(_parts(name)) <= len(table))
    }
    return min(candidates) if len({name.id for name in candidates}) == 1 else None
