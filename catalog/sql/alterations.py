"""ALTER TABLE. A change that a table's columns already show is passed over, so a script may run twice."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.definitions import field_of
from catalog.sql.ledger import Field, Table
from catalog.sql.relations import Name, shown
from catalog.sql.trees import items, ref_of, table_of


def alter(context: Context, node: exp.Expr) -> None:
    ref = ref_of(table_of(node.this))
    for action in items(node, "actions"):
        if isinstance(action, exp.AlterRename | exp.SwapTable):
            move = context.ledger.rename if isinstance(action, exp.AlterRename) else context.ledger.swap
            if ref and (other := ref_of(action.this)):
                move(ref, other)
            else:
                context.report(node, "A table with a computed name is renamed here, which is not traced.")
        elif ref and not (table := context.ledger.table(ref)).dropped:
            _alter_columns(context, table, action)


def _alter_columns(context: Context, table: Table, action: exp.Expr) -> None:
    context.budget.spend(len(table.fields) + len(table.values))
    replaces_all = isinstance(action, exp.Schema)
    if not table.built and not replaces_all:
        _note_what_is_unknown(context, table, action)
    _move_values(context, table, action)
    fields = _changed(context, table.fields, table.complete, action)
    table.set_fields(fields, table.complete or replaces_all)
    table.written = True
    if replaces_all or (table.complete and not table.built):
        table.defined = fields, True
    else:
        defined, whole = table.defined or ([], False)
        table.defined = _changed(context, defined, whole, action), whole


def _note_what_is_unknown(context: Context, table: Table, action: exp.Expr) -> None:
    name = shown(*table.name)
    if not table.complete:
        message = f"The columns that {name} had before are not known, so this ALTER is not fully applied."
        table.unapplied.setdefault("", context.problem(None, message))
        return
    keys = {each.name.key for each in table.fields}
    if isinstance(action, exp.Drop):
        table.unapplied.pop(context.name(action.args["tables"][0]).key, None)
    elif isinstance(action, exp.RenameColumn):
        old, new = context.name(action.this), context.name(action.args["to"])
        # A later statement may rename or drop it again, which shows that all this has happened already.
        table.unapplied.pop(old.key, None)
        if keys.isdisjoint((old.key, new.key)):
            message = f"{name} has no column {shown(old.text)} to rename."
            table.unapplied[new.key] = context.problem(None, message)


def _move_values(context: Context, table: Table, action: exp.Expr) -> None:
    if isinstance(action, exp.RenameColumn):
        old, new = table.spelled(context.name(action.this)), context.name(action.args["to"]).text
        table.values = {new if name == old else name: value for name, value in table.values.items()}
    elif isinstance(action, exp.Drop):
        table.values.pop(table.spelled(context.name(action.args["tables"][0])), None)


def _changed(context: Context, fields: list[Field], complete: bool, action: exp.Expr) -> list[Field]:
    if isinstance(action, exp.Schema):
        stated_anew = [field_of(context, column) for column in action.expressions]
        return [*stated_anew, *(each for each in fields if each.stays_last)]
    if isinstance(action, exp.Drop):
        dropped = _find(fields, context.name(action.args["tables"][0]))
        return [each for each in fields if each is not dropped]
    if isinstance(action, exp.RenameColumn):
        return _renamed(fields, complete, context.name(action.this), context.name(action.args["to"]))
    column = action.this if isinstance(action, exp.AlterColumn) else action
    stated = field_of(context, column)
    old = _find(fields, stated.name)
    if old is None:
        is_gone = complete and column is not action
        added = sorted([*fields, stated], key=lambda each: each.stays_last)
        return fields if is_gone else _placed(context, added, stated, column)
    if column is action:
        return fields
    new = replace(
        old, data_type=stated.data_type or old.data_type, description=stated.description or old.description
    )
    return _placed(context, [new if each is old else each for each in fields], new, column)


def _renamed(fields: list[Field], complete: bool, old: Name, new: Name) -> list[Field]:
    renamed, taken = _find(fields, old), _find(fields, new)
    if taken and taken is not renamed:
        return fields
    if renamed is None:
        return fields if complete else [*fields, Field(new)]
    return [replace(each, name=new) if each is renamed else each for each in fields]


def _placed(context: Context, fields: list[Field], moving: Field, column: exp.Expr) -> list[Field]:
    """MySQL's FIRST and AFTER."""
    position = column.args.get("position")
    others = [each for each in fields if each is not moving]
    after = position and position.this and _find(others, context.name(position.this))
    if position is None or (position.this and not after):
        return fields
    at = others.index(after) + 1 if after else 0
    return [*others[:at], moving, *others[at:]]


def _find(fields: list[Field], name: Name) -> Field | None:
    alike = [each for each in fields if each.name.key == name.key]
    return next((each for each in alike if each.name.text == name.text), alike[0] if alike else None)
