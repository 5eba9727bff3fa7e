"""Marks each table node of a freshly parsed tree with the CTE or the table that it names."""

from collections.abc import Iterator

from sqlglot import exp

from catalog.sql import trees
from catalog.sql.dialects import IMPLICIT_RECURSION, QUOTES_KEEP_CASE, TSQL
from catalog.sql.dictionaries import add_lookups
from catalog.sql.files.stand_ins import Files, StandIns
from catalog.sql.naming import Naming, TableRef
from catalog.sql.relations import name_of
from catalog.sql.trees import items

_Visible = dict[str, exp.CTE]
_Named = Iterator[tuple[exp.Table, exp.CTE | None]]


class Binder:
    """Binds the statements of one script, in order."""

    def __init__(self, naming: Naming, files: StandIns) -> None:
        self.naming = naming
        self._files = files
        self.named: dict[TableRef, None] = {}  # in the order first written
        self.written: set[TableRef] = set()
        self.created: set[TableRef] = set()

    def bind(self, tree: exp.Expr, dialect: str, trigger_table: exp.Table | None) -> tuple[exp.CTE, ...]:
        """Returns the statement's CTEs, by number."""
        if dialect == "redshift":
            _restore_joined_tables(tree)
        if dialect == "clickhouse":
            _restore_tables_after_in(tree)
            add_lookups(tree)
        ctes = tuple(tree.find_all(exp.CTE))
        for number, each in enumerate(ctes):
            each.meta[trees.CTE] = number
        created = trees.created_table(tree)
        for table, cte in _tables(tree, {}, dialect):
            if table is created or table.meta_get(trees.ALIAS_TARGET):
                continue
            if files := self._files.files_named(table.name):
                self._mark_files(table, files)
            elif cte is not None and _may_be_cte(table, dialect):
                table.meta[trees.CTE] = trees.cte_number(cte)
            elif trigger_table is not None and _bare_name(table, dialect) in ("inserted", "deleted"):
                self._mark(table, self.naming.resolve(trigger_table, dialect))
            elif _is_nested_array(table, dialect):
                table.meta[trees.NESTED_ARRAY] = True
            elif not trees.is_dual(table):
                self._mark(table, self.naming.resolve(table, dialect))
        if created and (ref := self.naming.create(created, dialect, trees.creates_temporary(tree))):
            self._mark(created, ref)
            self.created.add(ref)
            self.written.add(ref)
        for written in trees.written_tables(tree):
            if ref := trees.ref_of(written):
                self.written.add(ref)
                self.created.update([ref] if trees.files_of(written) else [])
        if isinstance(tree, exp.Drop):
            for dropped in filter(None, map(trees.ref_of, items(tree, "tables"))):
                self.naming.drop(dropped)
        if isinstance(tree, exp.Alter):
            self._altered(tree, dialect)
        return ctes

    def _mark(self, table: exp.Expr, ref: TableRef | None) -> None:
        if ref is not None:
            table.meta[trees.REF] = ref
            self.named[ref] = None

    def _mark_files(self, table: exp.Table, files: Files) -> None:
        for url in reversed(files.urls):
            self._mark(table, TableRef((url,)))
        table.meta[trees.FILES] = files
        table.this.set("this", files.urls[0])
        table.this.set("quoted", True)

    def _altered(self, tree: exp.Alter, dialect: str) -> None:
        old = trees.ref_of(tree.this)
        for action in items(tree, "actions"):
            if old is None:
                continue
            if not isinstance(action, exp.AlterRename | exp.SwapTable):
                self.written.add(old)
                self.created.add(old)
                continue
            if isinstance(action, exp.AlterRename):
                self._mark(action.this, self.naming.renamed(old, action.this, dialect))
            both = set(filter(None, (old, trees.ref_of(action.this))))
            self.written |= both
            if both & self.created:
                self.created |= both


def _bare_name(table: exp.Table, dialect: str) -> str:
    """Empty for a name that cannot be a CTE's."""
    has_schema = table.db and (dialect, table.db.lower()) != ("duckdb", "recurring")
    is_bare = isinstance(table.this, exp.Identifier) and not has_schema and not table.catalog
    return _key(table.this, dialect) if is_bare and not table.this.args.get("temporary") else ""


def _key(identifier: exp.Expr, dialect: str) -> str:
    name = name_of(identifier, dialect)
    return name.exact if dialect in QUOTES_KEEP_CASE else name.key


def _tables(tree: exp.Expr, outer: _Visible, dialect: str) -> _Named:
    """Each table node, with the CTE of that name that is visible from it."""
    stack = [(tree, outer)]
    while stack:
        node, visible = stack.pop()
        if isinstance(node, exp.Table):
            yield node, visible.get(_bare_name(node, dialect))
        elif isinstance(node, exp.Update | exp.Delete) and node.this:
            _mark_alias_targets(node, dialect)
        if isinstance(clause := node.args.get("with_"), exp.With):
            visible = dict(visible)
            yield from _cte_tables(clause, visible, dialect)
        stack += [
            (child, visible)
            for child in node.iter_expressions(reverse=True)
            if not isinstance(child, exp.With | exp.Reference | exp.AlterRename | exp.Lock | exp.Identifier)
        ]


def _cte_tables(clause: exp.With, visible: _Visible, dialect: str) -> _Named:
    """The tables inside a WITH clause. Adds its CTEs to `visible`."""
    later = (
        {_key(cte.args["alias"].this, dialect): cte for cte in clause.expressions} if clause.recursive else {}
    )
    for cte in clause.expressions:
        name = _key(cte.args["alias"].this, dialect)
        steps = _recursive_tables(cte) if clause.recursive or dialect in IMPLICIT_RECURSION else set()
        for table, found in _tables(cte.this, visible, dialect):
            if _bare_name(table, dialect) != name:
                yield table, found or later.get(_bare_name(table, dialect))
            else:
                yield table, cte if id(table) in steps and found is visible.get(name) else found
        if not cte.args.get("scalar"):
            visible[name] = cte


def _recursive_tables(cte: exp.CTE) -> set[int]:
    """The table nodes outside the first branch of a union: only they can name the CTE itself."""
    found: set[int] = set()
    node = cte.this.unnest()
    while isinstance(node, exp.SetOperation):
        found.update(map(id, node.expression.find_all(exp.Table)))
        node = node.this.unnest()
    return found


def _mark_alias_targets(tree: exp.Expr, dialect: str) -> None:
    for table in items(tree, "tables") or (items(tree, "this") if dialect in TSQL | {"", "teradata"} else []):
        if not table.alias and trees.item_named(tree, table):
            table.meta[trees.ALIAS_TARGET] = True


def _may_be_cte(table: exp.Table, dialect: str) -> bool:
    """Only T-SQL writes through a CTE; elsewhere a target is always a table."""
    node = table.parent if isinstance(table.parent, exp.Schema) else table
    is_target = node.arg_key == "this" and isinstance(node.parent, exp.DML)
    return not is_target or (dialect in TSQL and not isinstance(node.parent, exp.Insert))


def _has_join_keys(item: exp.Expr) -> bool:
    join = item.parent
    return isinstance(join, exp.Join) and any(
        each.find(exp.Identifier) for each in (*items(join, "on"), *items(join, "using"))
    )


def _restore_joined_tables(tree: exp.Expr) -> None:
    """In `sales.sales JOIN sales.items ON ...`, sqlglot takes the second for an array inside the first."""
    for unnest in list(tree.find_all(exp.Unnest)):
        path = unnest.expressions[0]
        if isinstance(path, exp.Column) and path.table and _has_join_keys(unnest):
            names = [name for alias in items(unnest, "alias") for name in alias.iter_expressions()]
            alias = exp.TableAlias(this=names[0]) if names else None
            unnest.replace(
                exp.Table(this=path.this, db=path.args["table"], catalog=path.args.get("db"), alias=alias)
            )


def _restore_tables_after_in(tree: exp.Expr) -> None:
    """In ClickHouse's `x IN t`, a name that the statement does not define is a table."""
    tests = [each for each in tree.find_all(exp.In) if isinstance(each.args.get("field"), exp.Column)]
    aliased = tree.find_all(exp.Alias, exp.CTE, exp.Table, exp.Subquery) if tests else ()
    defined = {
        each.alias_or_name for each in aliased if each.args.get("scalar") or not isinstance(each, exp.CTE)
    }
    for test in tests:
        name = test.args["field"]
        if name.parts[0].name not in defined:
            table = exp.Table(this=name.this, db=name.args.get("table"))
            test.set("field", None)
            test.set(
                "query", exp.Subquery(this=exp.Select(expressions=[exp.Star()], from_=exp.From(this=table)))
            )


def _is_nested_array(table: exp.Table, dialect: str) -> bool:
    """`FROM o.items`, where `o` is a row of this query or of one that it is a value in."""
    if dialect not in ("bigquery", "redshift") or not table.db or table.meta_get("quoted_table"):
        return False
    if dialect == "redshift" and _has_join_keys(table):
        return False
    first = table.parts[0].name.casefold()
    select = table.parent_select
    while select is not None:
        for clause in (*items(select, "from_"), *items(select, "joins")):
            if clause.this is table:
                break
            names = [clause.this.alias, *clause.this.alias_column_names]
            if first in map(str.casefold, names):
                return True
        holder = select.parent.parent if isinstance(select.parent, exp.Subquery) else select.parent
        select = None if isinstance(holder, exp.CTE | exp.From | exp.Join) else select.parent_select
    return False
