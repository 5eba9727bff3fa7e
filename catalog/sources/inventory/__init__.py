"""Inventories: the datasets, owners, glossary, aliases and edges that a team declares in a file."""

from collections.abc import Mapping

from catalog.model.names import DocumentName
from catalog.model.records import Item
from catalog.sources.inventory.reader import InventoryReader
from catalog.sources.options import Options


def read_inventory(
    content: Mapping[str, object], document: DocumentName, options: Options | None = None
) -> list[Item]:
    """The problems of an inventory that is already parsed, then its one Harvest."""
    options = options or Options()
    reader = InventoryReader(document.path, options)
    reader.add_sections(content, document.path)
    return reader.finish(document, options.at)
