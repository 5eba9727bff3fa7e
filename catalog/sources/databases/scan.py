"""Databases in, items out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from catalog.model.records import Item, Measurement, Notice, Rejection
from catalog.sources.databases.address import Address, ScanError
from catalog.sources.databases.classifying import classify
from catalog.sources.databases.contents import Opened, Session
from catalog.sources.databases.profiling import PROFILED, profile
from catalog.sources.databases.selection import Selection
from catalog.sources.databases.statements import Scan
from catalog.sources.options import Options


def read_databases(
    addresses: Sequence[Address],
    options: Options,
    progress: Callable[[str], None] = lambda _: None,
    scanned: Callable[[Counter[str]], None] = lambda _: None,
) -> Iterator[Item]:
    """Problems come as items; nothing is raised. `scanned` is given what each database held."""
    selection = Selection(options.include, options.exclude)
    label = None
    for address in addresses:
        progress(f"Scanning {address.label}")
        try:
            with _open(address, options) as session:
                scan = Scan(session.contents(selection), selection, address.label, options)
                for item in scan.items():
                    done = scan.counts["tables"] + scan.counts["views"]
                    progress(f"Scanning {address.label}: table {done:,} of {len(scan.tables):,}")
                    yield item
                scanned(scan.counts)
                label = address.label
                if options.profile:
                    yield from _profiles(session, scan, options, progress)
        except ScanError as error:
            yield Rejection(address.label, str(error))
    if label:
        yield from selection.warnings(label)


def _open(address: Address, options: Options) -> Opened:
    if address.file and not address.file.is_file():
        raise ScanError("there is no such file")
    if address.platform == "postgres":
        from catalog.sources.databases.postgres import open_postgres

        return open_postgres(address)
    if address.platform == "duckdb":
        from catalog.sources.databases.duckdb_files import open_duckdb

        return open_duckdb(address)
    from catalog.sources.databases.inspected import open_inspected

    return open_inspected(address, trusts_listing=options.allow_removals)


def _profiles(
    session: Session, scan: Scan, options: Options, progress: Callable[[str], None]
) -> Iterator[Item]:
    tables = [table for table in scan.tables if table.form in PROFILED and table.columns is not None]
    for number, table in enumerate(tables, 1):
        progress(f"Profiling table {number:,} of {len(tables):,}: {table.name}")
        dataset, at = scan.directory.dataset(table.name), options.at or datetime.now(UTC)
        measurements: list[Measurement] = []
        categories: dict[str, str | None] = {}
        try:
            # What was measured before a failure is kept.
            for measurement in profile(session, table, dataset, scan.directory.dialect, at):
                measurements.append(measurement)
            categories.update(classify(session, table, scan.directory.dialect))
        except ScanError as error:
            yield Notice(scan.place_of(table.name), f"it was not profiled in full: {error}")
        if measurements:
            yield scan.measured(table, measurements)
        if categories:
            yield scan.classified(table, categories, at)
