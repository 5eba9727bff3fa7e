"""Every dataset under `s3://bucket/prefix`."""

from collections.abc import Iterator
from datetime import datetime

from catalog.model.errors import InvalidRecord
from catalog.model.records import Item, Notice, Rejection
from catalog.sources.databases.address import ScanError
from catalog.sources.inventory.rows import is_header as is_inventory
from catalog.sources.lake.bucket import Bucket
from catalog.sources.lake.finding import Found, dataset_at, format_of, is_visible
from catalog.sources.lake.reading import read_dataset
from catalog.sources.lake.stores import Unreadable
from catalog.sources.services.choice import Choice
from catalog.sources.services.history import left_off
from catalog.sources.services.visit import Visit

_GROUP = "datasets"


def read(visit: Visit) -> Iterator[Item]:
    bucket, is_chosen, since = Bucket(visit), Choice(visit), left_off(visit)
    paths, whole = [], True
    for found in _search(visit, bucket):
        if isinstance(found, Notice | Rejection):
            whole &= isinstance(found, Notice)
            yield found
            continue
        paths.append(found.path)
        if not is_chosen(found.path):
            continue
        for item in _read(visit, bucket, found, since):
            whole &= not isinstance(item, Rejection)
            yield item
    yield from is_chosen.warnings()
    if whole:
        yield visit.sweep(_GROUP, paths)
        if bucket.first_asked:
            visit.position = bucket.first_asked.isoformat()


def _place(visit: Visit, path: str) -> str:
    return f"s3://{visit.address.hosts}/{path}"


def _read(visit: Visit, bucket: Bucket, found: Found, since: datetime | None) -> Iterator[Item]:
    place = _place(visit, found.path)
    try:
        table = read_dataset(bucket, found, since)
    except InvalidRecord as error:
        yield Rejection(place, str(error))
        return
    own = [each.name for each in table.columns if each.name not in table.partition_columns]
    if found.format == "csv" and visit.options.source != "csv" and is_inventory(own):
        yield Notice(place, "skipped: its header is that of an inventory. If it is data, give --source csv.")
    else:
        yield from table.items(place, visit.document(_GROUP, found.path), visit.options)


def _search(visit: Visit, bucket: Bucket) -> Iterator[Found | Notice | Rejection]:
    top = visit.address.database.strip("/")
    waiting, others = [top], 0
    while waiting:
        path = waiting.pop()
        try:
            folder = bucket.list(path)
            if path == top and not folder.files and not folder.folders:
                folder.files.extend(
                    each for each in bucket.list(top.rpartition("/")[0]).files if each.path == top
                )
                if not folder.files:
                    raise ScanError("there is nothing under this prefix. Letter case counts.")
            elif found := dataset_at(bucket, path, csv_is_data=True, listed=folder):
                yield found
                continue
        except Unreadable as error:
            yield Rejection(_place(visit, path), str(error))
            continue
        waiting += filter(is_visible, reversed(folder.folders))
        for file in folder.files:
            if is_visible(file.path) and (kind := format_of(file.name)):
                yield Found(kind, file.path, [file])
            else:
                others += is_visible(file.path)
    if others:
        yield Notice(visit.label, f"skipped: files that are not Parquet or CSV, nor in a table ({others:,})")
