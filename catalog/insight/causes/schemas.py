"""Columns that were renamed, removed, retyped or added."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from catalog.insight.causes.data_types import is_same_type, is_widening
from catalog.insight.causes.findings import Finding, Kind, Node
from catalog.insight.causes.history import History
from catalog.insight.causes.likeness import best_pairs, likeness
from catalog.insight.causes.rhythm import DAY
from catalog.model.times import BEGINNING
from catalog.store.reads.columns import SchemaField, SchemaVersion
from catalog.store.reads.upstream_history import Relisting

_RENAMED, _REMOVED, _RETYPED, _WIDENED, _ADDED = 1.0, 0.98, 0.88, 0.4, 0.2
# How far to believe in a removal that only an input's schema shows, or only code that reads the column.
_UNLISTED, _NEVER_LISTED = 0.9, 0.65
# The new column of a rename may be added some days before the old one goes.
_RENAME_SPAN = 7 * DAY
_MOST_PAIRS = 40_000


@dataclass(eq=False)
class _Move:
    """A column came or went."""

    at: datetime
    field: SchemaField
    position: int
    belief: float = 1.0


def schema_changes(
    history: History, versions: dict[int, list[SchemaVersion]], relistings: Sequence[Relisting]
) -> Iterator[Finding]:
    relisted, read = defaultdict(list), defaultdict(set)
    for each in relistings:
        relisted[each.dataset_id].append(each)
    for links in history.links.values():
        for link in links:
            read[link.source_dataset_id].add(link.source)
    for dataset_id, known in versions.items():
        by_time = {each.at: each for each in relisted[dataset_id]}
        for found in _of_dataset(history, dataset_id, known, relisted[dataset_id], read[dataset_id]):
            if found.at in by_time and not by_time[found.at].by_run:
                found.after = by_time[found.at].previous_at
            elif found.at not in by_time:
                found.after = max((v.valid_from for v in known if v.valid_from < found.at), default=BEGINNING)
            yield found


def _of_dataset(
    history: History,
    dataset_id: int,
    versions: list[SchemaVersion],
    relisted: list[Relisting],
    read: set[str],
) -> Iterator[Finding]:
    gone: list[_Move] = []
    come: list[_Move] = []
    retyped: dict[str, Finding] = {}
    for old, new in pairwise(versions):
        were, are = _moves(new.valid_from, old.columns), _moves(new.valid_from, new.columns)
        for change in new.changes:
            if change.kind == "REMOVED" and change.column.lower() in were:
                gone.append(were[change.column.lower()])
            elif change.kind == "ADDED":
                come.append(are[change.column.lower()])
                # Beside a list that was incomplete, it may only be the column's first sighting.
                come[-1].belief = float(old.complete)
            elif change.kind == "RETYPED" and not is_same_type(*change[2:]):
                found = _retyping(history, dataset_id, new.valid_from, *change[1:])
                if (last := retyped.get(found.urn)) and is_same_type(last.old_type, found.new_type):
                    found.undo(last)
                retyped[found.urn] = found
                yield found
    gone += _unlisted(relisted, gone, come)
    gone += _never_listed(history, dataset_id, versions, read, gone, come)
    renames = _renames(gone, come, history.name(dataset_id))
    for move in gone:
        name, successor = move.field.name, renames.get(move)
        back = (each.at for each in come if each.at > move.at and each.field.name.lower() == name.lower())
        what = f"was probably renamed {successor.field.name}" if successor else "was removed"
        if move.belief < 1 and not successor:
            what = "is no longer listed" if move.belief == _UNLISTED else "is read, but is not in its schema"
        yield Finding(
            Kind.COLUMN_RENAMED if successor else Kind.COLUMN_REMOVED,
            move.at,
            history.urn(dataset_id, name),
            f"{history.name(dataset_id, name)} {what}.",
            {Node(dataset_id, name.lower()): move.belief * (_RENAMED if successor else _REMOVED)},
            until=min(back, default=None),
            names=frozenset([name]),
            column=name,
            new_column=successor.field.name if successor else None,
            old_type=move.field.data_type,
            new_type=successor.field.data_type if successor else None,
        )
    paired = set(renames.values())
    for move in come:
        if move.belief and move not in paired:
            name = move.field.name
            yield Finding(
                Kind.COLUMN_ADDED,
                move.at,
                history.urn(dataset_id, name),
                f"{history.name(dataset_id, name)} was added.",
                {Node(dataset_id, name.lower()): _ADDED},
                names=frozenset([name]),
                column=name,
                new_type=move.field.data_type,
            )


def _moves(at: datetime, fields: Sequence[SchemaField], belief: float = 1.0) -> dict[str, _Move]:
    return {field.name.lower(): _Move(at, field, place, belief) for place, field in enumerate(fields)}


def _unlisted(relisted: list[Relisting], gone: list[_Move], come: list[_Move]) -> list[_Move]:
    """An input's schema removes no column from the catalog, though it may be all that shows the loss."""
    found: dict[str, _Move] = {}
    removed = {move.field.name.lower(): move for move in gone}
    for each in relisted:
        if each.old.is_mention or each.new.is_mention:
            continue
        listed = {field.name.lower() for field in each.new.fields}
        found = {name: move for name, move in found.items() if name not in listed}
        if each.new.complete or not listed:
            continue
        fields = [SchemaField(field.name, field.data_type) for field in each.old.fields]
        for name, move in _moves(each.at, fields, _UNLISTED).items():
            if name in listed:
                continue
            if name not in removed:
                found.setdefault(name, move)
            elif each.at < removed[name].at and any(other.at == each.at for other in come):
                removed[name].at = each.at
    return list(found.values())


def _never_listed(
    history: History,
    dataset_id: int,
    versions: list[SchemaVersion],
    read: set[str],
    gone: list[_Move],
    come: list[_Move],
) -> list[_Move]:
    """Columns that are read, and were gone before the first schema was seen. Adds their likely successors."""
    first = next((version for version in versions if version.complete), None)
    if first is None or first.valid_from < history.since:
        return []
    listed = {field.name.lower() for version in versions for field in version.columns}
    known = history.columns[dataset_id]
    lost = [
        _Move(first.valid_from, SchemaField(known[name].name, None), -1, _NEVER_LISTED)
        for name in sorted(read - listed - {move.field.name.lower() for move in gone})
        if name in known and not known[name].exists and name.partition(".")[0] not in listed
    ]
    if lost:
        come += [
            move for name, move in _moves(first.valid_from, first.columns, 0).items() if name not in read
        ]
    return lost


def _renames(gone: list[_Move], come: list[_Move], table: str) -> dict[_Move, _Move]:
    """Pairs with like names, or that swapped at one time with the same place and type."""
    if len(gone) * len(come) > _MOST_PAIRS:
        return {}
    likely = []
    for old in gone:
        for new in come:
            if not old.at - _RENAME_SPAN <= new.at <= old.at + DAY / 24 or old.field.name == new.field.name:
                continue
            types = old.field.data_type, new.field.data_type
            same_type = not all(types) or is_same_type(*types)
            alike = likeness(old.field.name, new.field.name, table)
            in_place = old.at == new.at and old.position == new.position and same_type
            if in_place or alike >= (0.6 if old.at == new.at and same_type else 0.8):
                likely.append((alike + in_place / 2, old, new))
    return best_pairs(likely)


def _retyping(
    history: History, dataset_id: int, at: datetime, name: str, old: str | None, new: str | None
) -> Finding:
    return Finding(
        Kind.COLUMN_RETYPED,
        at,
        history.urn(dataset_id, name),
        f"{history.name(dataset_id, name)} changed type from {old} to {new}.",
        {Node(dataset_id, name.lower()): _WIDENED if is_widening(old, new) else _RETYPED},
        names=frozenset([name]),
        column=name,
        old_type=old,
        new_type=new,
    )
