"""Where a dataset sits in the browse tree. This depends on its name alone, so a path never moves."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from catalog.model.ids import digest
from catalog.model.names import DatasetName, case_blind, is_path
from catalog.model.namespaces import namespace_key, platform_of

# Ends each level of a key. It sorts before all other text, so a folder's contents are one range of keys.
END = "\x01"
_LONGEST_LEVEL = 100
# With a sort key, this still fits in an index entry.
_LONGEST_KEY_BYTES = 1_400


class FolderKind(StrEnum):
    ROOT = "ROOT"
    PLATFORM = "PLATFORM"
    NAMESPACE = "NAMESPACE"
    DATABASE = "DATABASE"
    SCHEMA = "SCHEMA"
    FOLDER = "FOLDER"


class Level(NamedTuple):
    name: str
    kind: FolderKind


def levels(dataset: DatasetName) -> list[Level]:
    """The folders above a dataset, from the top.

    >>> [level.name for level in levels(DatasetName("s3://lake", "raw/events"))]
    ['s3', 's3://lake', 'raw']
    """
    namespace = namespace_key(dataset.namespace)
    platform = platform_of(namespace).name
    found = [Level(platform, FolderKind.PLATFORM)] if platform else []
    if namespace != platform:
        found.append(Level(namespace, FolderKind.NAMESPACE))
    return [*found, *_within_namespace(dataset)]


def _within_namespace(dataset: DatasetName) -> Iterator[Level]:
    platform, name = platform_of(dataset.namespace), dataset.name
    unknown = platform.holds == "unknown"
    if is_path(dataset) or ("/" in name and (unknown or platform.name == "glue")):
        yield from (Level(part, FolderKind.FOLDER) for part in _above(name, "/"))
    elif unknown:
        # A dot in a title, as in "Sales vs. plan", divides nothing.
        yield from (Level(part, FolderKind.FOLDER) for part in _above(name, ".") if " " not in name)
    elif platform.holds != "topics":
        parts = _above(name, ".")
        for number, part in enumerate(parts, 1):
            is_schema = number == len(parts) and (number > 1 or platform.depth > 2)
            yield Level(part, FolderKind.SCHEMA if is_schema else FolderKind.DATABASE)


def _above(name: str, separator: str) -> list[str]:
    return [part for part in name.split(separator) if part][:-1]


def plain_path(path: Sequence[str]) -> list[str]:
    """One spelling of a path. Addresses, which hold a colon, keep their letter case."""
    if path and platform_of(path[0]).names_ignore_case:
        return [name if ":" in name else case_blind(name) for name in path]
    return list(path)


def folder_key(path: Sequence[str]) -> str:
    return "".join(_level_key(name) + END for name in plain_path(path))


def _level_key(name: str) -> str:
    if len(name) <= _LONGEST_LEVEL and name.isprintable():
        return name
    return "".join(filter(str.isprintable, name[:_LONGEST_LEVEL])) + f"\t{digest(name)}"


def folder_of(dataset: DatasetName) -> str:
    """The key of its folder. One nested too deep for the index sits in the deepest folder that fits."""
    key = folder_key([level.name for level in levels(dataset)]).encode()
    return key[: key.rindex(END.encode(), 0, _LONGEST_KEY_BYTES) + 1].decode()
