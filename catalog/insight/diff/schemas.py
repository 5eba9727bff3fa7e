"""Datasets and columns that were added, removed, retyped or likely renamed."""

from collections.abc import Iterator

from catalog.insight.causes.data_types import is_same_type
from catalog.insight.causes.likeness import best_pairs, likeness
from catalog.insight.diff.logic import Versions
from catalog.insight.diff.result import Change, ChangeKind, spot
from catalog.model.outline import OutlineColumn, OutlineDataset

_MOST_PAIRS = 40_000


def columns_by_key(dataset: OutlineDataset) -> dict[str, OutlineColumn]:
    return {dataset.name.column_key(column.name): column for column in dataset.columns}


def dataset_changes(gone: list[OutlineDataset], come: list[OutlineDataset]) -> Iterator[Change]:
    """A rename is a dataset that went and one that came, with the same sources and columns."""
    successors: dict[object, list[OutlineDataset]] = {}
    for each in come:
        successors.setdefault(_make_up(each), []).append(each)
    paired = set()
    for old in gone:
        alike = successors.get(_make_up(old), []) if old.columns else []
        new = alike.pop() if len(alike) == 1 else None
        paired.add(new and new.urn)
        yield Change("RENAMED" if new else "REMOVED", spot(old), old.owners, new.name.name if new else None)
    yield from (Change("ADDED", spot(new), new.owners) for new in come if new.urn not in paired)


def _make_up(dataset: OutlineDataset) -> object:
    return frozenset(dataset.sources), frozenset(columns_by_key(dataset))


def column_changes(versions: Versions) -> Iterator[Change]:
    old, new = versions.old, versions.new
    were, are = columns_by_key(old), columns_by_key(new)
    gone = [
        column for key, column in were.items() if key not in are and is_surely_gone(versions, column.name)
    ]
    come = [column for key, column in are.items() if key not in were]
    renames = _renames(versions, gone, come)
    for column in gone:
        successor = renames.get(column)
        name, data_type = (successor.name, successor.data_type) if successor else (None, None)
        kind: ChangeKind = "RENAMED" if successor else "REMOVED"
        yield Change(kind, spot(old, column.name), new.owners, name, column.data_type, data_type)
    for key, column in are.items():
        was = were[key].data_type if key in were else None
        if was and column.data_type and not is_same_type(was, column.data_type):
            yield Change("RETYPED", spot(new, column.name), new.owners, None, was, column.data_type)
        elif key not in were and column not in renames.values():
            yield Change("ADDED", spot(new, column.name), new.owners, new_type=column.data_type)


def is_surely_gone(versions: Versions, column: str) -> bool:
    """Of a column that is no longer listed. A struct's fields need not be."""
    new = versions.new
    if not new.columns_complete:
        return False
    keys, struct = columns_by_key(new), new.name.column_key(column.partition(".")[0])
    return "." not in column or struct not in keys or any(key.startswith(f"{struct}.") for key in keys)


def _renames(
    versions: Versions, gone: list[OutlineColumn], come: list[OutlineColumn]
) -> dict[OutlineColumn, OutlineColumn]:
    """Pairs that are worked out alike, have like names, or swapped with the same place and type."""
    if len(gone) * len(come) > _MOST_PAIRS:
        return {}
    places = {c: at for each in (versions.old, versions.new) for at, c in enumerate(each.columns)}
    likely = []
    for old in gone:
        for new in come:
            has_types = bool(old.data_type and new.data_type)
            same_type = not has_types or is_same_type(old.data_type, new.data_type)
            alike = likeness(old.name, new.name, versions.new.name.name)
            in_place = places[old] == places[new] and has_types and same_type and not versions.new.flows
            same_value = versions.is_same_value(old.name, new.name)
            if same_value or in_place or alike >= (0.6 if same_type else 0.8):
                likely.append((2 * same_value + alike + in_place / 2, old, new))
    return best_pairs(likely)
