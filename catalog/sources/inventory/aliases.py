"""An inventory's `aliases`: other names of one dataset, or of every dataset under a prefix."""

import re
from collections.abc import Iterator, Mapping

from catalog.model.errors import InvalidRecord
from catalog.model.hosts import is_unfilled
from catalog.model.names import DatasetName, Place
from catalog.model.secrets import redact_text
from catalog.model.statements import PrefixAlias
from catalog.sources.fields import Fields, Keys, Warn
from catalog.sources.written_names import dataset_name

_ALIAS_KEYS = Keys(name="dataset urn prefix from", same_as="alias aliases is to")
# NAMESPACE:NAME. The colon of a URL's scheme or port does not end a namespace.
_PLACED = re.compile(r"(?!urn:)(.+):(?!//|\d+(?:/|$))([^:]+)", re.IGNORECASE)


def alias_entries(value: object) -> Iterator[object]:
    if isinstance(value, Mapping) and not _ALIAS_KEYS.among(value):
        yield from ({name: others} for name, others in value.items())
    else:
        yield from value if isinstance(value, list | tuple) else [value]


def read_alias(entry: object, where: Place, warn: Warn) -> list[DatasetName]:
    """The names of `[a, b]`, `{a: b}` or `{name: a, same_as: b}`."""
    if isinstance(entry, Mapping) and _ALIAS_KEYS.among(entry):
        fields = Fields(entry, _ALIAS_KEYS, warn)
        entry = fields.values("name") + fields.values("same_as")
    elif isinstance(entry, Mapping) and len(entry) == 1:
        entry = [*entry.keys(), *entry.values()]
    sides = entry if isinstance(entry, list | tuple) else []
    names = [
        alias_name(name, where) for side in sides for name in (side if isinstance(side, list) else [side])
    ]
    if len(names) < 2:
        raise InvalidRecord("an alias is two names, as in [stg.orders, 'postgres://db:5432:shop.stg.orders']")
    if unfilled := next(filter(is_unfilled, names), None):
        raise InvalidRecord(f"fill in the capitals in {redact_text(unfilled.namespace)}:{unfilled.name}")
    return names


def alias_name(value: object, where: Place) -> DatasetName:
    placed = _PLACED.fullmatch(value.strip()) if isinstance(value, str) else None
    return DatasetName(placed[1], placed[2]) if placed else dataset_name(value, where, "alias")


def prefix_rules(names: list[DatasetName]) -> list[PrefixAlias]:
    """Empty where the names are whole ones."""
    if not any("*" in name.name for name in names):
        return []
    if not all(name.name.endswith("*") and name.name.count("*") == 1 for name in names):
        raise InvalidRecord("in a prefix alias each name ends in its only *, as in stg.*")
    first, *others = (DatasetName(name.namespace, name.name[:-1]) for name in names)
    return [PrefixAlias(first, other) for other in others]
