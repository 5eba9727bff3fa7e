"""What each Table function does to columns. One that raises Unsupported counts as not modelled."""

from collections.abc import Callable
from dataclasses import replace

from catalog.sources.powerbi.m.made_tables import not_modelled
from catalog.sources.powerbi.m.syntax import without_texts
from catalog.sources.powerbi.m.values import (
    Builtin,
    Function,
    Row,
    Table,
    Unsupported,
    Value,
    apply,
    as_table,
    field_of,
    stacked,
    table_of,
    texts,
    uses_of,
)
from catalog.sources.powerbi.uses import NOTHING, Uses

_MAX_COLUMNS = 20_000


def _entries(value: Value) -> list[list[Value]]:
    """`{{"a", x}, {"b", y}}`, or a lone `{"a", x}`."""
    entries = [value] if isinstance(value, list) and value and isinstance(value[0], str) else value
    if not isinstance(entries, list) or not all(isinstance(each, list) and len(each) > 1 for each in entries):
        raise Unsupported
    texts([each[0] for each in entries])
    return entries


def _name(value: Value) -> str:
    return texts([value])[0]


def _computed(function: Value, argument: Value, role: str = "TRANSFORMATION") -> Value:
    result = apply(function, argument)
    if isinstance(result, Table | Row | dict):
        return result
    if isinstance(argument, Row) and any(result is each for each in argument.table.columns.values()):
        role = "IDENTITY"
    uses, text = uses_of(result), function.text if isinstance(function, Function | Builtin) else None
    # A formula that reaches outside its row may pass a key to a service.
    return uses.used_as(role, without_texts(text) if text and (uses.sources or uses.problems) else text)


def _changed(table: Table, names: Value, step: str, *others: Value) -> Uses:
    return (table.uses(texts(names), "TRANSFORMATION") | uses_of(list(others))).used_as(
        "TRANSFORMATION", step
    )


def _same(table: Table, *_: Value) -> Table:
    return table


def _select(table: Table, names: Value, missing: Value = None) -> Table:
    if missing is None:
        return Table({name: table.column(name) for name in texts(names)}, rows=table.rows)
    return Table({name: _if_present(table, name) for name in texts(names)}, rows=table.rows)


def _if_present(table: Table, name: str) -> Value:
    found = table.find(name)
    return found if name in table.columns else uses_of(found).uncertain


def _remove(table: Table, names: Value, *_: Value) -> Table:
    return table.without(texts(names))


def _rename(table: Table, pairs: Value, missing: Value = None) -> Table:
    renames = {each[0]: _name(each[1]) for each in _entries(pairs)}
    if missing is not None:
        renames = {old: new for old, new in renames.items() if table.find(old) is not None}
    take = Table.column if missing is None else _if_present
    columns = {renames.get(name, name): value for name, value in table.columns.items()}
    columns |= {new: take(table, old) for old, new in renames.items()}
    return replace(table.without(renames), columns=columns, unheaded=None)


def _transform_names(table: Table, function: Value, *_: Value) -> Table:
    if table.others:
        raise Unsupported
    return _rename(table, [[name, apply(function, name)] for name in table.columns])


def _prefix(table: Table, prefix: Value) -> Table:
    start = f"{_name(prefix)}."

    def find(name: str) -> Value:
        return table.find(name.removeprefix(start)) if name.startswith(start) else None

    columns = {start + name: value for name, value in table.columns.items()}
    return Table(columns, find if table.others else None, rows=table.rows)


def _retype(table: Table, types: Value, options: Value = None) -> Table:
    """It changes no lineage, but shows that the columns exist."""
    try:
        names = [] if isinstance(options, dict) else [each[0] for each in _entries(types)]
    except Unsupported:
        return table
    return table.having({name: table.column(name) for name in names})


def _reorder(table: Table, names: Value, *_: Value) -> Table:
    if table.others:
        return table
    moved = [name for name in texts(names) if name in table.columns]
    queue, among = iter(moved), set(moved)
    order = [next(queue) if name in among else name for name in table.columns]
    return replace(table, columns={name: table.columns[name] for name in order})


def _add(table: Table, name: Value, function: Value, *_: Value) -> Table:
    return table.having({_name(name): _computed(function, Row(table))})


def _add_index(table: Table, name: Value, *_: Value) -> Table:
    return table.having({_name(name): NOTHING})


def _duplicate(table: Table, name: Value, copy: Value, *_: Value) -> Table:
    return table.having({_name(copy): table.column(_name(name))})


def _transform(table: Table, changes: Value, default: Value = None, missing: Value = None) -> Table:
    if default is not None:
        raise Unsupported
    take = Table.column if missing is None else _if_present
    return table.having({each[0]: _computed(each[1], take(table, each[0])) for each in _entries(changes)})


def _replace_value(table: Table, old: Value, new: Value, replacer: Value, names: Value) -> Table:
    old, new = (apply(each, Row(table)) if isinstance(each, Function) else each for each in (old, new))
    given = [uses_of(old).used_as("CONDITIONAL"), new, replacer]
    return table.having({name: _changed(table, name, "Table.ReplaceValue", *given) for name in texts(names)})


def _replace_errors(table: Table, pairs: Value) -> Table:
    step = "Table.ReplaceErrorValues"
    return table.having({each[0]: _changed(table, each[0], step, each[1]) for each in _entries(pairs)})


def _fill(table: Table, names: Value) -> Table:
    return table.having({name: table.uses([name], "TRANSFORMATION") for name in texts(names)})


def _split(table: Table, name: Value, splitter: Value, parts: Value = None, *_: Value) -> Table:
    if isinstance(parts, float) and 0 < parts < _MAX_COLUMNS:
        parts = [f"{name}.{number + 1}" for number in range(int(parts))]
    uses = _changed(table, name, "Table.SplitColumn", splitter)
    return table.without([_name(name)]).having(dict.fromkeys(texts(parts), uses))


def _combine_columns(table: Table, names: Value, combiner: Value, name: Value) -> Table:
    uses = _changed(table, names, "Table.CombineColumns", combiner)
    return table.without(texts(names)).having({_name(name): uses})


def _filter(table: Table, condition: Value = None, *_: Value) -> Table:
    kept = _computed(condition, Row(table), "FILTER") if isinstance(condition, Function) else condition
    return table.shaped_by(uses_of(kept).used_as("FILTER"))


def _by_columns(role: str) -> Callable[..., Table]:
    def step(table: Table, criteria: Value = None, *_: Value) -> Table:
        listed = criteria if isinstance(criteria, list) else [criteria]
        keys = [each[0] if isinstance(each, list) and each else each for each in listed]
        found = [
            table.column(key) if isinstance(key, str) else apply(key, Row(table))
            for key in keys
            if isinstance(key, str | Function)
        ]
        return table.shaped_by(uses_of(found).used_as(role))

    return step


def _extreme(table: Table, criteria: Value, default: Value = None) -> Row:
    if default is not None:
        raise Unsupported
    return Row(_by_columns("FILTER")(table, criteria), is_picked=True)


def _keys(left: Table, left_keys: Value, right: Table, right_keys: Value) -> Uses:
    return left.uses(texts(left_keys), "JOIN") | right.uses(texts(right_keys), "JOIN")


def _nested_join(table: Table, keys: Value, other: Value, other_keys: Value, name: Value, *_: Value) -> Table:
    right = as_table(other)
    return table.having({_name(name): right}).shaped_by(right.rows | _keys(table, keys, right, other_keys))


def _join(table: Table, keys: Value, other: Value, other_keys: Value, *_: Value) -> Table:
    right = as_table(other)
    sides = [
        side.having({name: side.column(name) for name in texts(names)})
        for side, names in ((table, keys), (right, other_keys))
    ]
    # Apart from keys, a name cannot be on both sides.
    left = sides[0].without(sides[1].columns.keys() - sides[0].columns.keys())
    right = sides[1].without(sides[0].columns.keys() - sides[1].columns.keys())
    return stacked([left, right]).shaped_by(_keys(left, keys, right, other_keys))


def _expand(table: Table, name: Value, fields: Value, new_names: Value = None) -> Table:
    nested = table.column(_name(name))
    inner = nested.table if isinstance(nested, Row) else nested
    pairs = zip(texts(fields), texts(fields if new_names is None else new_names), strict=False)
    if isinstance(inner, Table):
        columns = {new: inner.column(old) for old, new in pairs}
        return table.without([name]).having(columns).shaped_by(inner.rows)
    found = {new: field_of(inner, old) for old, new in pairs}
    columns = {new: each if isinstance(each, Table | dict) else uses_of(each) for new, each in found.items()}
    return table.without([name]).having(columns)


def _aggregate(table: Table, name: Value, totals: Value) -> Table:
    inner = table.column(_name(name))
    columns = {
        _name(each[-1]): _computed(each[1], field_of(inner, each[0]), "AGGREGATION")
        for each in _entries(totals)
    }
    return table.without([name]).having(columns)


def _group(table: Table, keys: Value, totals: Value, *_: Value) -> Table:
    group = replace(table, rows=Uses(sources=table.rows.sources))
    columns = {name: table.column(name) for name in texts(keys)}
    columns |= {each[0]: _computed(each[1], group, "AGGREGATION") for each in _entries(totals)}
    return Table(columns, rows=table.rows | table.uses(texts(keys), "GROUP_BY"))


def _unpivot(table: Table, names: Value, attribute: Value, value: Value) -> Table:
    made = {_name(attribute): NOTHING, _name(value): _changed(table, names, "Table.Unpivot")}
    return table.without(texts(names)).having(made)


def _unpivot_others(table: Table, kept: Value, attribute: Value, value: Value) -> Table:
    rest = table.without(texts(kept))
    uses = _changed(rest, list(rest.columns), "Table.UnpivotOtherColumns")
    if table.others:
        uses |= not_modelled("Table.UnpivotOtherColumns", [table]).rows
    return _select(table, kept).having({_name(attribute): NOTHING, _name(value): uses})


def _pivot(table: Table, values: Value, attribute: Value, value: Value, *_: Value) -> Table:
    cell = table.uses([_name(value)], "AGGREGATION") | table.uses([_name(attribute)], "CONDITIONAL")
    rest = table.without([attribute, value])
    if isinstance(values, list):
        return rest.having(dict.fromkeys(texts(values), cell))
    # The new columns are named by the data, so an unlisted name could be old or new.
    unknown = not_modelled("Table.Pivot", [table]).others if rest.others else lambda _: cell
    return Table(rest.columns, unknown, rows=rest.rows)


def _promote_headers(table: Table, *_: Value) -> Table:
    if table.unheaded is None or table.others is None:
        raise Unsupported
    if any(value is not table.others(name) for name, value in table.columns.items()):
        raise Unsupported
    return table_of(table.unheaded, table.rows.without_columns)


def _column_names(table: Table) -> Value:
    return table.rows.without_columns if table.others else list(table.columns)


def combine(tables: Value, names: Value = None) -> Table:
    if not isinstance(tables, list):
        raise Unsupported
    whole = stacked([as_table(each) for each in tables])
    return whole if names is None else _select(whole, names)


def _for_each(names: str, step: Callable[..., Value]) -> dict[str, Callable[..., Value]]:
    return dict.fromkeys(names.split(), step)


# Each takes a table first.
STEPS: dict[str, Callable[..., Value]] = {
    **_for_each("Buffer StopFolding AddKey ReplaceKeys Repeat ReverseRows AlternateRows", _same),
    **_for_each("SelectRows FirstN LastN Skip RemoveFirstN RemoveLastN Range RemoveRows", _filter),
    **_for_each("Distinct RemoveRowsWithErrors SelectRowsWithErrors", _by_columns("FILTER")),
    **_for_each("Sort", _by_columns("SORT")),
    **_for_each("ExpandTableColumn ExpandRecordColumn", _expand),
    **_for_each("FillDown FillUp ExpandListColumn", _fill),
    **_for_each("NestedJoin FuzzyNestedJoin", _nested_join),
    **_for_each("RowCount IsEmpty", lambda table: table.rows),
    **_for_each("First Last", lambda table, *_: Row(table, is_picked=True)),
    **_for_each("Max Min", _extreme),
    "AddColumn": _add,
    "AddIndexColumn": _add_index,
    "AggregateTableColumn": _aggregate,
    "Column": lambda table, name: field_of(table, _name(name)),
    "ColumnNames": _column_names,
    "CombineColumns": _combine_columns,
    "DuplicateColumn": _duplicate,
    "Group": _group,
    "Join": _join,
    "Pivot": _pivot,
    "PrefixColumns": _prefix,
    "PromoteHeaders": _promote_headers,
    "RemoveColumns": _remove,
    "RenameColumns": _rename,
    "ReorderColumns": _reorder,
    "ReplaceErrorValues": _replace_errors,
    "ReplaceValue": _replace_value,
    "SelectColumns": _select,
    "SplitColumn": _split,
    "TransformColumnNames": _transform_names,
    "TransformColumnTypes": _retype,
    "TransformColumns": _transform,
    "Unpivot": _unpivot,
    "UnpivotOtherColumns": _unpivot_others,
}
