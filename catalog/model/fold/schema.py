"""A dataset's columns over time, from every speaker's schemas and from mentions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, cast

from msgspec import Struct
from msgspec.structs import replace

from catalog.model.fold import rows
from catalog.model.fold.replay import UNSTORED, Rest, Sighting, of_type, replay
from catalog.model.ids import digest
from catalog.model.names import DatasetName
from catalog.model.statements import Authority, Evidence, Field, Schema, Speaker, Statement

# Stands in `listed_by` for every speaker that cannot take its word back.
_ANYONE = 0


class KnownColumn(Struct, frozen=True, gc=False):
    id: int
    name: str
    present: bool = True
    nested: bool = False
    data_type: str | None = None
    description: str | None = None
    mentioned: bool = False
    # Set once a complete schema left out a listed column. Only another complete schema brings it back.
    removed: bool = False
    listed_by: frozenset[int] = frozenset()
    type_authority: Authority = Authority.INFERRED
    # How each tool spells the present type. Only a tool's change of its own spelling is a change of type.
    spellings: frozenset[tuple[tuple[str, Evidence, bool], str]] = frozenset()
    retypings: int = 0


class Shape(NamedTuple):
    columns: tuple[KnownColumn, ...] = ()
    complete: bool = False
    # Who last changed it.
    origin: str = ""

    def listed(self) -> list[KnownColumn]:
        return [column for column in self.columns if column.present and column.listed_by]


class Mention(NamedTuple):
    at: datetime
    name: str
    parsed: bool


@dataclass
class FoldedSchema:
    dataset_id: int
    history: list[tuple[datetime, Shape]]
    rests: dict[int, Rest]

    def columns(self) -> list[rows.Column]:
        known = self.history[-1][1].columns if self.history else ()
        return [rows.Column(self.dataset_id, each.id, each.name, _name_id(each.name)) for each in known]

    def versions(self) -> list[rows.SchemaVersion]:
        versions: list[rows.SchemaVersion] = []
        before: list[KnownColumn] = []
        for at, shape in self.history:
            listed = shape.listed()
            columns = [(column.name, column.data_type, column.nested) for column in listed]
            last = (versions[-1].columns, versions[-1].complete) if versions else ([], False)
            if (columns, shape.complete) != last:
                changes = _changes(before, listed)
                versions.append(
                    rows.SchemaVersion(self.dataset_id, at, shape.origin, shape.complete, columns, changes)
                )
            before = listed
        return versions


@lru_cache(maxsize=16384)
def _name_id(name: str) -> int:
    return digest(name.lower())


def _changes(
    before: list[KnownColumn], after: list[KnownColumn]
) -> list[tuple[str, str, str | None, str | None]]:
    old = {column.id: column for column in before}
    changes: list[tuple[str, str, str | None, str | None]] = []
    for column in after:
        was = old.pop(column.id, None)
        if was is None:
            changes.append(("ADDED", column.name, None, column.data_type))
        elif was.retypings != column.retypings and was.data_type != column.data_type:
            changes.append(("RETYPED", column.name, was.data_type, column.data_type))
    return changes + [("REMOVED", column.name, column.data_type, None) for column in old.values()]


def fold_schema(
    dataset: DatasetName, sightings: Sequence[Sighting], mentions: Iterable[Mention]
) -> FoldedSchema:
    steps = of_type(sightings, Schema) + _as_sightings(dataset, mentions)
    history, rests = replay(steps, Shape(), _Rules(dataset).step, _rank)
    return FoldedSchema(dataset.id, history, rests)


def _as_sightings(dataset: DatasetName, mentions: Iterable[Mention]) -> list[Sighting]:
    """Only the first mention of a column can matter, since none revives it."""
    first: dict[tuple[str, bool], Mention] = {}
    for mention in sorted(mentions):
        first.setdefault((dataset.column_key(mention.name), mention.parsed), mention)
    together: dict[tuple[datetime, bool], list[Field]] = {}
    for mention in first.values():
        together.setdefault((mention.at, mention.parsed), []).append(Field(mention.name))
    speakers = {True: Speaker("", evidence=Evidence.PARSED), False: Speaker("")}
    return [
        Sighting(UNSTORED, UNSTORED, speakers[parsed], at, index, Schema(tuple(fields)), replaces=False)
        for index, ((at, parsed), fields) in enumerate(together.items())
    ]


def _rank(seen: Sighting) -> tuple[int, ...]:
    """At one instant the best-informed speaks last."""
    return (
        seen.scope_id != UNSTORED and not cast(Schema, seen.statement).is_mention,
        cast(Schema, seen.statement).complete,
        -seen.speaker.authority,
        seen.speaker.evidence is not Evidence.PARSED,
    )


class _Rules:
    def __init__(self, dataset: DatasetName) -> None:
        self._dataset = dataset
        self._fields: dict[int, dict[int, Field]] = {}

    def step(self, shape: Shape, seen: Sighting, _: Sequence[Statement]) -> Shape:
        said = cast(Schema, seen.statement)
        known = {column.id: column for column in shape.columns}
        fields = self._fields.setdefault(id(said), {})
        if not fields:
            for field in said.fields:
                fields.setdefault(self._dataset.column_id(field.name), field)
        complete = shape.complete or said.complete
        if seen.scope_id == UNSTORED or said.is_mention:
            # Code can name a column that does not exist, so it does not overrule a complete schema.
            is_code = said.is_mention or seen.speaker.evidence is Evidence.PARSED
            columns = _mentioned(known, fields, believed=not (shape.complete and is_code))
        elif said.complete and said.only_adds and any(each.id not in fields for each in shape.listed()):
            # The columns that it lacks stay, so the list is no longer the table's own.
            columns, complete = _extended(known, fields, seen), False
        elif said.complete and said.only_adds:
            mentioned = [known.pop(each.id) for each in shape.columns if each.id not in fields]
            columns = (*_replaced(known, fields, seen), *mentioned)
        elif said.complete:
            columns = _replaced(known, fields, seen)
        elif said.second_hand and shape.complete:
            columns = _extended(known, _confirmed(known, fields), seen)
        else:
            columns = _extended(_in_listed_order(known, fields), fields, seen)
        if (columns, complete) == (shape.columns, shape.complete):
            return shape
        return Shape(
            columns, complete, shape.origin if said.is_mention else seen.speaker.origin or shape.origin
        )


def _mentioned(
    known: dict[int, KnownColumn], fields: dict[int, Field], believed: bool
) -> tuple[KnownColumn, ...]:
    for column_id, field in fields.items():
        column = known.get(column_id) or KnownColumn(column_id, field.name, present=False)
        present = column.present or (believed and not column.removed)
        known[column_id] = replace(column, mentioned=True, present=present)
    return tuple(known.values())


def _confirmed(known: dict[int, KnownColumn], fields: dict[int, Field]) -> dict[int, Field]:
    """The fields that the table has, and those inside a struct that it lists without any."""
    present = {column.id: column for column in known.values() if column.present}
    own = [column for column in present.values() if _ANYONE in column.listed_by]
    unopened = {each.name.lower() for each in own} - {each.name.lower().rpartition(".")[0] for each in own}
    return {
        column_id: field
        for column_id, field in fields.items()
        if column_id in present or _is_inside(field.name, unopened)
    }


def _is_inside(name: str, structs: set[str]) -> bool:
    parts = name.lower().split(".")
    return any(".".join(parts[:length]) in structs for length in range(1, len(parts)))


def _in_listed_order(known: dict[int, KnownColumn], fields: dict[int, Field]) -> dict[int, KnownColumn]:
    """A mention may come first, and says nothing about a column's position."""
    if all(key in known and (known[key].listed_by or known[key].removed) for key in fields):
        return known
    listed = {column.id: column for column in known.values() if column.listed_by}
    return listed | {key: KnownColumn(key, each.name) for key, each in fields.items()} | known


def _extended(
    known: dict[int, KnownColumn], fields: dict[int, Field], seen: Sighting
) -> tuple[KnownColumn, ...]:
    lister = seen.speaker_id if seen.replaces else _ANYONE
    for column_id, field in fields.items():
        column = known.get(column_id)
        if column is None or not column.removed:
            known[column_id] = _listed(column or KnownColumn(column_id, field.name), field, seen, lister)
    if seen.replaces:
        for column_id, column in known.items():
            if column_id not in fields and lister in column.listed_by:
                others = column.listed_by - {lister}
                known[column_id] = replace(column, listed_by=others, present=bool(others) or column.mentioned)
    return tuple(known.values())


def _replaced(
    known: dict[int, KnownColumn], fields: dict[int, Field], seen: Sighting
) -> tuple[KnownColumn, ...]:
    columns = [
        _listed(known.pop(column_id, KnownColumn(column_id, field.name)), field, seen, _ANYONE)
        for column_id, field in fields.items()
    ]
    # Many tools list a struct without its fields, which says nothing about them.
    opened = {field.name.lower().rpartition(".")[0] for field in fields.values() if field.nested}
    unopened = {field.name.lower() for field in fields.values()} - opened
    for column in known.values():
        if _is_inside(column.name, unopened):
            columns.append(column)
        else:
            removed = column.removed or bool(column.listed_by)
            columns.append(
                KnownColumn(column.id, column.name, False, mentioned=column.mentioned, removed=removed)
            )
    return tuple(columns)


def _listed(column: KnownColumn, field: Field, seen: Sighting, lister: int) -> KnownColumn:
    is_news = field.nested > column.nested or field.description not in (None, column.description)
    if is_news or lister not in column.listed_by:
        column = replace(
            column,
            name=column.name if column.listed_by else field.name,
            present=True,
            removed=False,
            nested=column.nested or field.nested,
            description=field.description or column.description,
            listed_by=column.listed_by | {lister},
        )
    return _typed(column, field.data_type, seen) if field.data_type else column


def _typed(column: KnownColumn, data_type: str, seen: Sighting) -> KnownColumn:
    speaker, said = seen.speaker, cast("Schema", seen.statement)
    tool = (speaker.origin, speaker.evidence, said.complete)
    spelling = (tool, _plain(data_type))
    if column.data_type is None:
        return replace(
            column, data_type=data_type, type_authority=speaker.authority, spellings=frozenset([spelling])
        )
    if spelling in column.spellings:
        return column
    changed_its_word = any(other == tool for other, _ in column.spellings)
    if changed_its_word and spelling[1] != _plain(column.data_type or ""):
        return replace(
            column,
            data_type=data_type,
            type_authority=speaker.authority,
            spellings=frozenset([spelling]),
            retypings=column.retypings + 1,
        )
    column = replace(
        column, spellings=frozenset(each for each in column.spellings if each[0] != tool) | {spelling}
    )
    if speaker.authority < column.type_authority:
        return replace(column, data_type=data_type, type_authority=speaker.authority)
    return column


@lru_cache(maxsize=1024)
def _plain(data_type: str) -> str:
    return "".join(data_type.lower().split())
