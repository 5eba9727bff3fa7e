"""The columns of files that a query reads or writes."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.files.stand_ins import Files
from catalog.sql.ledger import Field, Table
from catalog.sql.naming import TableRef
from catalog.sql.relations import Column, Item, Name, Relation, Rest, plain_name, shown
from catalog.sql.scope import column_value
from catalog.sql.values import NOTHING, Value
from catalog.sql.writing import Assignments, by_name

_NUMBERED = ("column", "_c")  # DuckDB's and Spark's names for the fields of a file with no header
_VIRTUAL = frozenset({"_path", "_file", "_size", "_time", "_rescued_data"})


def file_rows(context: Context, node: exp.Expr, files: Files) -> Relation:
    each = [context.ledger.table(TableRef((url,))).relation(context.step.line) for url in files.urls]
    context.budget.spend(sum(len(relation.items) for relation in each))
    first = each[0]
    is_known = len(each) == 1 and files.has_order and not first.rests
    reason = f"the fields of {shown(files.urls[0])} are unknown"

    def value_of(name: Name) -> Value:
        if name.key in _VIRTUAL:
            return NOTHING
        is_numbered = name.key[-1:].isdecimal() and name.key.rstrip("0123456789") in _NUMBERED
        if not files.has_names or is_numbered:
            return context.gap(node, f"Column {shown(name.text)} is read by position, but {reason}.")
        return context.merged(column_value(context, relation, name, node) for relation in each)

    rest = Rest(reason, value_of)
    found: list[Item] = [rest]
    if files.columns:
        names = list(map(plain_name, files.columns))
        is_lined_up = is_known and not files.has_names and len(names) == len(first.columns)
        values = [column.value for column in first.columns] if is_lined_up else map(value_of, names)
        found = list(map(Column, names, values))
    elif is_known:
        found = list(first.columns)
    found += (Column(plain_name(name), NOTHING) for name in files.added)
    return Relation(tuple(found), spares=() if rest in found else (rest,))


def unloaded(context: Context, table: Table, files: Files, rows: Relation, node: exp.Expr) -> Assignments:
    """A file takes its columns from the query, so a later load of it can be traced."""
    if files.columns and len(files.columns) == len(rows.columns) == len(rows.items):
        named = zip(rows.columns, map(plain_name, files.columns), strict=True)
        rows = Relation(tuple(replace(column, name=name) for column, name in named))
    assignments = by_name(context, table, rows, node)
    fields = [Field(name) for name, _ in assignments]
    is_whole = (
        files.has_order and len(fields) == len(rows.items) and all(each.placed for each in rows.columns)
    )
    table.defined = fields, is_whole
    table.set_fields(fields, is_whole)
    return assignments
