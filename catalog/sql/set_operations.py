"""UNION, INTERSECT and EXCEPT, by position or by name."""

from dataclasses import replace

from sqlglot import exp

from catalog.sql.context import Context
from catalog.sql.relations import Column, Item, Name, Relation, Rest, aligned, shown
from catalog.sql.scope import column_value
from catalog.sql.trees import items
from catalog.sql.values import NOTHING, Use, Value


def combined_chain(context: Context, operations: list[exp.Expr], branches: list[Relation]) -> Relation:
    """`operations[n]` stands between `branches[n]` and the next."""
    forms = {(type(each), *map(each.args.get, ("by_name", "side", "kind"))) for each in operations}
    is_plain_union = len(forms) == 1 and isinstance(operations[0], exp.Union)
    if (
        is_plain_union
        and len(operations) > 1
        and not any(each.args.get("on") or each.args.get("side") for each in operations)
    ):
        # Halving keeps a union of hundreds of tables from copying its edges once for each.
        half = len(operations) // 2
        left = combined_chain(context, operations[:half], branches[: half + 1])
        right = combined_chain(context, operations[half + 1 :], branches[half + 1 :])
        return _combined(context, operations[half], left, right)
    relation = branches[0]
    for operation, branch in zip(operations, branches[1:], strict=True):
        relation = _combined(context, operation, relation, branch)
    return relation


def _combined(context: Context, node: exp.Expr, left: Relation, right: Relation) -> Relation:
    context.budget.spend(len(left.items) + len(right.items))
    shaping = [left.shaping, right.shaping]
    if isinstance(node, exp.Except):  # the right side only removes rows
        shaping.append(context.merged(column.value for column in right.columns).through(Use.FILTER, None))
        return replace(left, shaping=context.merged(shaping))
    found = (
        _by_name(context, node, left, right)
        if node.args.get("by_name")
        else _by_position(context, node, left, right)
    )
    return Relation(tuple(found), context.merged(shaping))


def _by_position(context: Context, node: exp.Expr, left: Relation, right: Relation) -> list[Item]:
    unknown = left.rests + right.rests
    reason = unknown[0].reason if unknown else "they have different numbers of columns"
    is_sound = bool(unknown) or len(left.items) == len(right.items)
    partners = dict(aligned(left.items, right.items)) if is_sound else {}
    lost = NOTHING
    if len(partners) < max(len(left.items), len(right.items)):
        lost = context.gap(node.expression, f"The branches of a set operation cannot be lined up: {reason}.")

    def joined(item: Item) -> Item:
        if isinstance(item, Rest):
            return Relation((item,)).mapped(lambda value: context.merged((value, lost))).items[0]
        other = partners[item].value if item in partners else lost
        return Column(item.name, context.merged((item.value, other)), item.placed)

    if left.rests and len(left.items) == len(right.items) == 1 and right.rests and _same_table(left, right):
        return list(left.items)
    return [joined(item) for item in left.items]


def _same_table(left: Relation, right: Relation) -> bool:
    """Two unknown runs are the same run when both branches select `*` from one table."""
    return left.rests[0] is right.rests[0]


def _by_name(context: Context, node: exp.Expr, left: Relation, right: Relation) -> list[Item]:
    def side(relation: Relation, name: Name) -> Value:
        if relation.listed(name):
            return column_value(context, relation, name, node)
        if rests := relation.open_to(name):
            return context.gap(node, f"A branch may or may not have {shown(name.text)}: {rests[0].reason}.")
        return NOTHING

    def value_of(name: Name) -> Value:
        open_sides = [each for each in (left, right) if each.open_to(name)]
        if len(open_sides) == 1 and not left.listed(name) and not right.listed(name):
            return column_value(context, open_sides[0], name, node)
        return context.merged((side(left, name), side(right, name)))

    names = [column.name for column in left.columns if column.name]
    if chosen := items(node, "on"):
        names = [context.name(each) for each in chosen]
    elif node.text("kind").upper() == "INNER":
        names = [name for name in names if right.listed(name) or right.open_to(name)]
    elif node.text("side").upper() != "LEFT":
        names += [column.name for column in right.columns if column.name and not left.listed(column.name)]
    rests = [] if chosen else left.rests + right.rests
    columns: list[Item] = [Column(name, value_of(name), placed=not left.rests) for name in names]
    return columns + [Rest(rest.reason, value_of) for rest in rests[:1]]
