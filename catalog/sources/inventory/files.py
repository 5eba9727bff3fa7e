"""Inventory files: sections in JSON or YAML, a list of datasets, or a table."""

from collections.abc import Iterator, Mapping

from catalog.model.errors import InvalidRecord
from catalog.model.records import Item, Notice, Rejection
from catalog.sources.input_file import Format, InputFile
from catalog.sources.inventory import rows
from catalog.sources.inventory.datasets import DATASET_KEYS
from catalog.sources.inventory.reader import SECTION_KEYS, InventoryReader
from catalog.sources.located import Located
from catalog.sources.tables import find_header
from catalog.sources.text import UnreadableFile

MAX_RECORDS = 1_000_000

_AMBIGUOUS = (
    "was not read, since its header could be that of an inventory or of data. "
    "Give the file itself if it is an inventory, or --source csv if it is data."
)


def _has_sections(record: Mapping[str, object]) -> bool:
    filled = SECTION_KEYS.among(key for key, value in record.items() if isinstance(value, list | dict))
    if filled & {"datasets", "glossary"}:
        return not is_dataset(record) or "datasets" in filled
    return bool(filled) and len(SECTION_KEYS.among(record)) * 2 > len(record) and not _is_named(record)


def _is_named(record: Mapping[str, object]) -> bool:
    return bool(
        DATASET_KEYS.among(key for key, value in record.items() if isinstance(value, str)) & {"name", "urn"}
    )


def is_dataset(record: Mapping[str, object]) -> bool:
    """Much else has a name, a kind and a description, so nearly all of its keys must be ours."""
    known = DATASET_KEYS.among(record)
    is_row = rows.is_header(record) and (rows.names_column(record) or len(known) * 4 >= len(record) * 3)
    return _is_named(record) and ("columns" in known or is_row)


def recognises(file: InputFile) -> bool:
    return file.holds(lambda record: _has_sections(record) or is_dataset(record), rows.is_header)


def _may_be_data(file: InputFile) -> bool:
    """Nobody asked for a file that only lies in a folder, so it must show by itself what it is."""
    if file.is_named or file.options.source or file.format is not Format.TABLE:
        return False
    header = find_header(file.text.head, rows.is_header)
    return header is not None and not rows.is_unmistakable(header.cells)


def read(file: InputFile) -> Iterator[Item]:
    if _may_be_data(file):
        yield Notice(file.place, _AMBIGUOUS)
        return
    reader = InventoryReader(file.place, file.options)
    for count, found in enumerate(file.records(rows.is_header, "a dataset or table"), 1):
        if count > MAX_RECORDS:
            raise UnreadableFile(f"it has more than {MAX_RECORDS:,} rows. Split it.")
        if isinstance(found, Located):
            _add(reader, found, file)
        else:
            reader.add_problem(found)
    yield from reader.finish(file.document, file.at)


def _add(reader: InventoryReader, found: Located, file: InputFile) -> None:
    place, record = found
    if isinstance(record, Mapping) and (file.format is Format.TABLE or rows.names_column(record)):
        try:
            record = rows.entry_of(record, reader.warner(place))
        except InvalidRecord as error:
            reader.add_problem(Rejection(place, str(error)))
            return
    elif isinstance(record, Mapping) and (_has_sections(record) or not DATASET_KEYS.among(record)):
        reader.add_sections(record, file.place)
        return
    reader.add_dataset(record, place, file.options.where)
