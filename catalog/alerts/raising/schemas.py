"""Columns that came, went or changed, and datasets that were dropped."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from catalog.alerts.raising.news import RIPPLE, News, Part, Round, listed
from catalog.insight.causes.data_types import is_same_type
from catalog.insight.causes.likeness import best_pairs, likeness
from catalog.model.alerts import AlertKind
from catalog.model.fold.changes import ChangeKind
from catalog.model.names import DatasetName
from catalog.model.signals import Mark, Signal, SignalKind
from catalog.store.alerting.facts import known_datasets

ADDED, REMOVED, RETYPED, DROPPED = "added", "removed", "retyped", "dropped"
# Explains a breach only within its round: one that came later would be in no alert's details.
RESHAPED = "reshaped"
_MOST_PAIRS = 10_000


class _Column(NamedTuple):
    name: str
    data_type: str | None
    position: int


class _Change(NamedTuple):
    text: str
    # Each column's name with what happened to it. A rename has two.
    effects: Sequence[tuple[str, str]]


async def schema_news(round_: Round) -> list[News]:
    changed = await round_.changes(SignalKind.SCHEMA, ChangeKind.COLUMNS)
    dropped = await round_.changes(SignalKind.DROP)
    known = await known_datasets(round_.connection, changed.keys() | dropped.keys())
    news = []
    for dataset_id, (name, is_dropped) in known.items():
        if is_dropped:
            news += [_drop(name, each.at) for each in dropped.get(dataset_id, [])[-1:]]
        elif signals := changed.get(dataset_id):
            # How a load falls into transactions is chance, so only its net effect is told.
            for together in [signals] if round_.is_load else [[each] for each in signals]:
                if changes := list(_changes(name, together)):
                    news.append(_reshaping(name, together[-1], changes))
    return news


def _drop(name: DatasetName, at: datetime) -> News:
    mark = Mark(name.id, DROPPED)
    return News(
        kind=AlertKind.SCHEMA_CHANGE,
        at=at,
        subject=name,
        summary=f"{name.name} was dropped.",
        parts=[Part(above=[mark])],
        marks={mark: RIPPLE, Mark(name.id, RESHAPED): timedelta(0)},
        is_reported=True,
    )


def _reshaping(name: DatasetName, signal: Signal, changes: list[_Change]) -> News:
    effects = [effect for change in changes for effect in change.effects]
    # By column lineage or, where there is none, by the column's name.
    marks = [
        (Mark(name.column_id(column), verb), Mark(name.id, f"{verb} {column.lower()}"))
        for column, verb in effects
    ]
    return News(
        kind=AlertKind.SCHEMA_CHANGE,
        at=signal.at,
        subject=name,
        summary=f"In {name.name}, {listed([change.text for change in changes])}.",
        details=[f"{name.name}.{change.text}." for change in changes] if len(changes) > 1 else (),
        columns=[column for column, _ in effects],
        named=[name.column_id(column) for column, _ in effects],
        parts=[Part(above=pair) for pair in marks],
        marks={mark: RIPPLE for pair in marks for mark in pair}
        | {Mark(name.column_id(column), RESHAPED): timedelta(0) for column, _ in effects},
        is_reported=signal.facts[3],
    )


def _changes(name: DatasetName, signals: Sequence[Signal]) -> Iterator[_Change]:
    counted = {name.column_key(column) for each in signals for column in each.facts[2]}
    before, after = (
        {
            key: _Column(column, data_type, position)
            for position, (column, data_type, _) in enumerate(columns)
            if (key := name.column_key(column)) in counted
        }
        for columns in (signals[0].facts[0], signals[-1].facts[1])
    )
    gone = [column for key, column in before.items() if key not in after]
    come = [column for key, column in after.items() if key not in before]
    renames = _renames(gone, come, name.name)
    for old in gone:
        if new := renames.get(old):
            text = f"{old.name} was probably renamed {new.name}"
            yield _Change(text, [(old.name, REMOVED), (new.name, ADDED)])
        else:
            yield _Change(f"{old.name} was removed", [(old.name, REMOVED)])
    for key, new in after.items():
        if key in before and not _have_one_type(before[key], new):
            text = f"{new.name} changed type from {before[key].data_type} to {new.data_type}"
            yield _Change(text, [(new.name, RETYPED)])
    for new in come:
        if new not in renames.values():
            yield _Change(f"{new.name} was added", [(new.name, ADDED)])


def _have_one_type(old: _Column, new: _Column) -> bool:
    return not old.data_type or not new.data_type or is_same_type(old.data_type, new.data_type)


def _renames(gone: list[_Column], come: list[_Column], table: str) -> dict[_Column, _Column]:
    """Pairs with like names, or with the same place and type."""
    if len(gone) * len(come) > _MOST_PAIRS:
        return {}
    likely = []
    for old in gone:
        for new in come:
            alike, same_type = likeness(old.name, new.name, table), _have_one_type(old, new)
            in_place = same_type and old.position == new.position
            if in_place or alike >= (0.6 if same_type else 0.8):
                likely.append((alike + in_place / 2, old, new))
    return best_pairs(likely)
