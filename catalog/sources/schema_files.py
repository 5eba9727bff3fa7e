"""Tables and their columns, as the SQL tracer takes them."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, normalise
from catalog.model.records import Harvest, Item, Notice, Rejection
from catalog.model.statements import Said, Schema
from catalog.sources.documents import Documents
from catalog.sources.fields import Warn
from catalog.sources.git import printable
from catalog.sources.input_file import Format, InputFile
from catalog.sources.inventory import files as inventory_files
from catalog.sources.inventory import read_inventory
from catalog.sources.inventory.reader import SECTION_KEYS
from catalog.sources.located import Located
from catalog.sources.options import Options


def _schemas(said: Iterable[Said]) -> Iterator[tuple[str, Schema]]:
    for each in said:
        if isinstance(each.subject, DatasetName) and isinstance(each.statement, Schema):
            yield normalise(each.subject).name, each.statement


def _columns(schema: Schema) -> list[str]:
    return [field.name for field in schema.fields if not field.nested]


def complete_schemas(said: Iterable[Said]) -> dict[str, list[str]]:
    """A partial schema is left out: `*` would expand to only some of the columns."""
    return {name: _columns(schema) for name, schema in _schemas(said) if schema.complete}


def read_schemas(path: Path, warn: Warn) -> dict[str, list[str]]:
    """From an inventory, or a mapping of tables to their columns. Raises InvalidRecord."""
    place, whole = printable(path), path.absolute()
    documents = Documents([whole], None)
    file = InputFile(whole, place, documents.name(whole, whole.parent), documents, Options())
    try:
        items = list(inventory_files.read(file) if _is_inventory(file) else _mapped(file))
    except InvalidRecord as error:
        raise InvalidRecord(f"{place}: {error}") from None
    said = [each for item in items if isinstance(item, Harvest) for each in item.said]
    for item in items:
        if isinstance(item, Rejection):
            raise InvalidRecord(f"{item.place}: {item.reason}")
        if isinstance(item, Notice):
            warn(f"{item.place}: {item.message}")
    if file.format is Format.TABLE:
        # A table of columns that is given as the schema lists them all, with or without types.
        return {name: _columns(schema) for name, schema in _schemas(said)}
    if partial := [name for name, schema in _schemas(said) if not schema.complete]:
        warn(f"{place}: not used, for lack of column types or of `complete: true`: {', '.join(partial)}")
    return complete_schemas(said)


def _is_inventory(file: InputFile) -> bool:
    """Tables are called `tags` and `owners` too, so those keys do not tell."""
    return file.format is Format.TABLE or file.holds(
        lambda record: "datasets" in SECTION_KEYS.among(record) or inventory_files.is_dataset(record)
    )


def _mapped(file: InputFile) -> Iterator[Item]:
    for found in file.records(lambda _: False, "a table and a column"):
        if not isinstance(found, Located):
            yield found
        elif isinstance(found.value, Mapping) and not any(isinstance(v, str) for v in found.value.values()):
            yield from read_inventory({"datasets": list(_tables(found.value, ""))}, file.document)
        else:
            raise InvalidRecord(
                'expected an inventory, or a mapping such as {"stg.orders": ["id", "amount"]}'
            )


def _tables(mapping: Mapping[str, object], prefix: str) -> Iterator[dict[str, object]]:
    """Tables may be nested under their database and schema."""
    for name, value in mapping.items():
        if isinstance(value, Mapping) and any(isinstance(inner, Mapping | list) for inner in value.values()):
            if "columns" in value:
                yield {"name": prefix + name, "complete": True, **value}
            else:
                yield from _tables(value, f"{prefix}{name}.")
        else:
            yield {"name": prefix + name, "columns": value, "complete": True}
