"""Inventories as tables: a row for each dataset, or for each column."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from catalog.model.errors import InvalidRecord
from catalog.sources.fields import Keys, Warn, is_blank, quoted, suggestion
from catalog.sources.inventory.datasets import DATASET_KEYS

# Headers that can only mean the column, and those that can only mean its dataset.
_OF_COLUMN = Keys(
    name="column_name column col_name col field_path field_name field",
    type="column_type full_data_type data_type col_type field_type",
    description="column_description column_comment",
    tags="column_tags",
    terms="column_terms",
    position="ordinal_position column_position column_id sort_order",
    column_upstream="",
)
_OF_DATASET = Keys(
    description="table_description dataset_description table_comment",
    tags="table_tags dataset_tags",
    terms="table_terms dataset_terms",
    owners="table_owner dataset_owner",
    kind="dataset_type dataset_kind",
    database="database_name db_name",
    urn="dataset_urn",
)
# In a row that names a column, these are about the column.
_OF_EITHER = Keys(type="", description="comment", tags="tag", terms="term glossary_terms glossary")
_TABLE_NAME = Keys(dataset="dataset_name table table_name urn dataset_urn")
_NAME = Keys(name="")
# With only `name` to go by, one of these tells an inventory from a table of people or products.
_TELLING = {"namespace", "schema", "kind", "owners", "columns", "upstream", "last_seen", "tags"}
# Ordinary data has tables, names, owners and types too, but seldom these.
_NAMES_A_DATASET = Keys(dataset="dataset_name table_name dataset_urn")
_PLACES_A_DATASET = {"namespace", "database", "schema", "columns", "upstream"}
_CURATES = {"owners", "description", "tags", "terms"}


def _is_known(header: str) -> bool:
    return any(keys.find(header) for keys in (_OF_COLUMN, _OF_DATASET, DATASET_KEYS))


def is_header(cells: Iterable[str]) -> bool:
    headers = [cell for cell in cells if cell]
    known = sum(map(_is_known, headers))
    if _TABLE_NAME.among(headers):
        return known > 1 or len(headers) == 1
    telling = DATASET_KEYS.among(headers) & _TELLING or names_column(headers)
    return bool(_NAME.among(headers) and telling) and known * 2 > len(headers)


def is_unmistakable(cells: Iterable[str]) -> bool:
    """Whether an inventory's header could hardly be that of data.

    >>> is_unmistakable(["table_name", "owner"]), is_unmistakable(["name", "owner", "type"])
    (True, False)
    """
    headers = [cell for cell in cells if cell]
    keys, known = DATASET_KEYS.among(headers), sum(map(_is_known, headers))
    is_placed = bool(keys & _PLACES_A_DATASET) or names_column(headers)
    if _NAMES_A_DATASET.among(headers):
        return is_placed or known * 3 >= len(headers) * 2
    if not _TABLE_NAME.among(headers):
        return is_placed and known == len(headers)
    return known * 2 > len(headers) if is_placed else known == len(headers) and bool(keys & _CURATES)


def names_column(headers: Iterable[str]) -> bool:
    return any(_OF_COLUMN.find(header) == "name" and not _NAME.find(header) for header in headers)


class _Layout:
    """Which of a table's headers say what."""

    def __init__(self, headers: tuple[str, ...]) -> None:
        own = sorted(filter(_OF_COLUMN.find, headers), key=_OF_COLUMN.rank)
        shared = [header for header in headers if _OF_EITHER.find(header)]
        # MySQL has `data_type` and the fuller `column_type`: the preferred header comes first.
        self.of_column = {
            h: _OF_EITHER.find(h) or _OF_COLUMN.find(h) or h for h in sorted(own + shared, key=shared.count)
        }
        # Beside a table and a type, a plain `name` is the column's.
        by_name = "dataset" in _TABLE_NAME.among(h for h in headers if "urn" not in h.lower())
        if names_column(headers) or not (by_name and "type" in self.of_column.values()):
            self.of_column = {h: key for h, key in self.of_column.items() if not _NAME.find(h)}
        self.of_dataset = {
            header: _OF_DATASET.find(header) or header
            for header in headers
            if _OF_DATASET.find(header) or DATASET_KEYS.find(header)
            if self.of_column.get(header) != "name"
        }
        unknown = [header for header in headers if not _is_known(header)]
        hint = (
            suggestion(unknown[0], [*DATASET_KEYS.spellings, *_OF_COLUMN.spellings])
            if len(unknown) == 1
            else ""
        )
        self.warning = f"ignored, as unknown: {', '.join(map(quoted, unknown))}.{hint}" if unknown else None


_layout = lru_cache(maxsize=16)(_Layout)


def entry_of(row: Mapping[str, object], warn: Warn) -> dict[str, object]:
    """The dataset entry that a row stands for."""
    layout = _layout(tuple(row))
    if layout.warning:
        warn(layout.warning)
    filled = {header for header, cell in row.items() if not is_blank(cell)}
    column: dict[str, object] = {}
    for header, key in layout.of_column.items():
        if header in filled:
            column.setdefault(key, row[header])
    if "name" in column:
        filled -= layout.of_column.keys()
    elif stray := filled & layout.of_column.keys() - layout.of_dataset.keys():
        raise InvalidRecord(f"{quoted(min(stray))} is given, but no column is named")
    dataset = {key: row[header] for header, key in layout.of_dataset.items() if header in filled}
    return {**dataset, "columns": [column]} if "name" in column else dataset
