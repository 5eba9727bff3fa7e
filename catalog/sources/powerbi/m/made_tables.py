"""Tables that are made from rows or lists, or by a step that is not modelled."""

from catalog.sources.powerbi.m.values import (
    Table,
    TypeOf,
    Value,
    opaque,
    part_of,
    texts,
    uses_of,
)
from catalog.sources.powerbi.uses import NOTHING, together, untraced


def from_rows(rows: Value, header: Value = None) -> Table:
    names = header.fields if isinstance(header, TypeOf) else header
    if isinstance(rows, list) and isinstance(names, list | tuple) and all(isinstance(r, list) for r in rows):
        return Table(
            {
                name: uses_of([row[place : place + 1] for row in rows])
                for place, name in enumerate(texts(list(names)))
            }
        )
    made = opaque(uses_of(rows))
    if made.rows == NOTHING and isinstance(names, list | tuple):
        return Table(dict.fromkeys(texts(list(names)), NOTHING))
    return made


def from_list(items: Value, splitter: Value = None, names: Value = None, *_: Value) -> Table:
    uses = part_of(uses_of([items, splitter]).used_as("TRANSFORMATION"))
    if isinstance(names, TypeOf):
        names = list(names.fields or ())
    if isinstance(names, list):
        return Table(dict.fromkeys(texts(names), uses), rows=uses.without_columns)
    return Table(
        {"Column1": uses}, lambda name: uses if name[6:].isdigit() else None, rows=uses.without_columns
    )


def not_modelled(name: str, arguments: list[Value]) -> Table:
    given = together(each.rows if isinstance(each, Table) else uses_of(each) for each in arguments)
    tables = [each for each in arguments if isinstance(each, Table)]
    given |= uses_of([each for table in tables for each in table.columns.values()]).without_columns
    if given.datasets:
        given |= untraced(
            f"the step {name} is not modelled in this form, so columns are not traced through it"
        )
    return opaque(given)
