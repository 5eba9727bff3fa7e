"""Where sqlglot's trees keep the tables that a statement writes, and the marks that binding leaves."""

from collections.abc import Iterator

from sqlglot import exp

from catalog.sql.files.stand_ins import Files
from catalog.sql.naming import TableRef

REF = "lineage_ref"
CTE = "lineage_cte"
NESTED_ARRAY = "lineage_nested_array"  # the `o.items` of `FROM orders o, o.items`
FILES = "lineage_files"
ALIAS_TARGET = "lineage_alias_target"  # the `d` of `UPDATE d SET ... FROM drivers d`


def ref_of(table: exp.Expr | None) -> TableRef | None:
    ref: TableRef | None = table.meta_get(REF) if table else None
    return ref


def files_of(table: exp.Expr | None) -> Files | None:
    files: Files | None = table.meta_get(FILES) if table else None
    return files


def cte_number(node: exp.Expr) -> int | None:
    """The number shared by a CTE and the table nodes that name it."""
    number: int | None = node.meta_get(CTE)
    return number


def items(node: exp.Expr, arg: str) -> list[exp.Expr]:
    """An argument as a list, whether it holds none, one or many."""
    value = node.args.get(arg)
    return value if isinstance(value, list) else [value] if isinstance(value, exp.Expr) else []


def table_of(node: exp.Expr | None) -> exp.Table | None:
    """The table of a target, which may be wrapped in its column list."""
    node = node.this if isinstance(node, exp.Schema) else node
    return node if isinstance(node, exp.Table) else None


def properties_of(tree: exp.Expr) -> list[exp.Expr]:
    return [item for properties in items(tree, "properties") for item in properties.expressions]


def is_dual(table: exp.Table) -> bool:
    return table.name.upper() == "DUAL" and table.db.upper() in ("", "SYS")


def into_clause(tree: exp.Expr) -> exp.Into | None:
    while isinstance(tree, exp.SetOperation | exp.Subquery):
        tree = tree.this
    into: exp.Into | None = tree.args.get("into") if isinstance(tree, exp.Select) else None
    return into


def created_table(tree: exp.Expr) -> exp.Table | None:
    if isinstance(tree, exp.Create) or (isinstance(tree, exp.Cache) and tree.expression):
        return table_of(tree.this)
    into = into_clause(tree)
    return table_of(into.this) if into else None


def creates_temporary(tree: exp.Expr) -> bool:
    if into := into_clause(tree):
        return bool(into.args.get("temporary"))
    return isinstance(tree, exp.Cache) or any(
        isinstance(item, exp.TemporaryProperty | exp.VolatileProperty) or item.name == "VOLATILE"
        for item in properties_of(tree)
    )


def from_items(tree: exp.Expr) -> Iterator[exp.Expr]:
    """The FROM items of an UPDATE or DELETE, starting with the table after the verb."""
    stack = [tree.this, *items(tree, "using"), *(clause.this for clause in items(tree, "from_"))][::-1]
    while stack:
        node = stack.pop()
        yield node
        stack += [join.this for join in reversed(items(node, "joins"))]
        if isinstance(node, exp.Subquery) and not node.alias:
            stack.append(node.this)


def item_named(tree: exp.Expr, named: exp.Expr) -> exp.Expr | None:
    """The other FROM item of an UPDATE or DELETE that `named` stands for."""
    others = [node for node in from_items(tree) if node is not named]
    name, schema = named.name.casefold(), named.text("db").casefold()
    aliased = [node for node in others if not schema and node.alias.casefold() == name]
    same = [
        node
        for node in others
        if isinstance(node, exp.Table) and node.name.casefold() == name and schema in ("", node.db.casefold())
    ]
    return next(iter(aliased or [node for node in same if len(same) == 1 or not node.alias]), None)


def changed_items(tree: exp.Expr) -> list[exp.Expr]:
    """The FROM items that an UPDATE or DELETE changes."""
    if isinstance(tree, exp.Update):
        found = [assigned_item(tree, assignment.this) for assignment in tree.expressions]
        return list({id(node): node for node in found if node is not None}.values()) or [_main_item(tree)]
    return [item_named(tree, named) or named for named in items(tree, "tables")] or [tree.this]


def _main_item(tree: exp.Expr) -> exp.Expr:
    named: exp.Expr = tree.this
    return (item_named(tree, named) if named.meta_get(ALIAS_TARGET) else None) or named


def assigned_item(tree: exp.Update, column: exp.Expr) -> exp.Expr | None:
    """The FROM item that owns a SET column. None when MySQL joins several and the column does not say."""
    if not tree.this.args.get("joins"):
        return _main_item(tree)
    qualifier = column.text("table").casefold()
    return next((node for node in from_items(tree) if node.alias_or_name.casefold() == qualifier), None)


def written_tables(tree: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(tree, exp.Drop | exp.TruncateTable):
        yield from items(tree, "tables") or tree.expressions
    for node in tree.find_all(exp.DML, exp.Returning, exp.ToTableProperty):
        if isinstance(node, exp.Update | exp.Delete) and node.this:
            is_open = isinstance(node, exp.Update) and any(
                assigned_item(node, each.this) is None for each in node.expressions
            )
            # Only the schemas will tell which of MySQL's joined tables has a bare SET column.
            yield from from_items(node) if is_open else changed_items(node)
        elif table := table_of(node.args.get("into") if isinstance(node, exp.Returning) else node.this):
            yield table
