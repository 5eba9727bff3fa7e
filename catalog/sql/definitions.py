"""CREATE, SELECT INTO, DROP and TRUNCATE."""

from dataclasses import replace

from sqlglot import exp
from sqlglot.errors import ErrorLevel

from catalog.sql.context import Context
from catalog.sql.dialects import HIVE, MYSQL, TSQL
from catalog.sql.from_clause import renamed
from catalog.sql.ledger import Field
from catalog.sql.naming import TableRef
from catalog.sql.relations import Relation
from catalog.sql.trees import files_of, items, properties_of, ref_of, table_of
from catalog.sql.writing import by_name, forget, open_target, tables_read, write

_SKIPPED_BY_INSERT = (
    exp.AutoIncrementColumnConstraint,
    exp.GeneratedAsIdentityColumnConstraint,
    exp.ComputedColumnConstraint,
)


def create(context: Context, node: exp.Expr) -> None:
    """CREATE TABLE, CREATE VIEW and CACHE TABLE."""
    query = node.expression or next((clone.this for clone in items(node, "clone")), None)
    copied = None
    if query is node.expression and context.dialect == "clickhouse" and ref_of(query) and not files_of(query):
        query, copied = None, query  # `AS other` copies only the schema
    if not query:
        return _define(context, node, copied)
    kind = node.text("kind").upper() or "VIEW"
    routed = next((item.this for item in properties_of(node) if isinstance(item, exp.ToTableProperty)), None)
    if routed is not None:  # a ClickHouse view that only feeds another table
        return fill(context, table_of(routed), query, None)
    return fill(context, table_of(node.this), query, kind, node)


def fill(
    context: Context,
    named: exp.Table | None,
    query: exp.Expr,
    kind: str | None,
    definition: exp.Expr | None = None,
) -> None:
    """Write a query's columns by name. With a `kind`, the query also defines the table."""
    sources = tables_read(context, [query])
    is_kept = definition is not None and _keeps_existing(context, definition)
    table = open_target(context, named, sources)
    if table is None:
        return
    table.kind = kind or table.kind
    if kind and not table.temporary and not is_kept:
        table.defined = ([], False)  # stands if a limit cuts the statement off
    rows = context.query(query, None)
    declared = _declared(context, definition.this) if definition else []
    extends = context.dialect in MYSQL and kind == "TABLE"  # there a column list adds to the query's
    if definition and declared and not extends:
        rows = _with_column_list(context, rows, definition, len(declared))
    if kind and not (definition and definition.args.get("exists")) and forget(context, table):
        table.sources = sources
    assignments = by_name(context, table, rows, query)
    if kind is None and table.complete and isinstance(query.parent, exp.Create):
        # ClickHouse drops what a view gives and its TO table lacks.
        assignments = [each for each in assignments if table.relation(context.step.line).listed(each[0])]
    if kind:
        stated = {each.name.key: each for each in declared}
        fields = [stated.pop(name.key, Field(name)) for name, _ in assignments]
        whole = len(assignments) == len(rows.items)
        fields = _partitions_last(context, definition or query, [*stated.values(), *fields])
        context.ledger.define(table, kind, fields, whole, is_kept=is_kept)
    write(context, table, assignments, rows.shaping)
    table.rests += rows.rests if table.temporary else []


def _keeps_existing(context: Context, node: exp.Expr) -> bool:
    """Whether this CREATE only makes sure of a table that is there already."""
    ref = ref_of(table_of(node.this))
    is_guarded = node.args.get("exists") or (context.step.conditional and not node.args.get("replace"))
    if ref is None or ref.temporary or not is_guarded:
        return False
    table = context.ledger.table(ref)
    # A table that another branch created is not there when this branch runs.
    return bool(table.fields) and not table.dropped and bool(node.args.get("exists") or not table.built)


def _with_column_list(context: Context, rows: Relation, definition: exp.Expr, count: int) -> Relation:
    names: list[exp.Expr] = [
        each for each in definition.this.expressions if isinstance(each, exp.Identifier | exp.ColumnDef)
    ]
    if context.dialect == "clickhouse" and all(rows.listed(context.name(name)) for name in names):
        return rows
    rows = renamed(context, rows, names)
    # Only Postgres and DuckDB let the list be shorter than the query.
    is_whole = context.dialect not in ("", "postgres", "duckdb") and rows.rests
    return replace(rows, items=rows.items[:count]) if is_whole else rows


def _define(context: Context, node: exp.Expr, copied: exp.Expr | None) -> None:
    is_kept = _keeps_existing(context, node)
    table = open_target(context, table_of(node.this), set())
    if table is None:
        return
    parents = [copied] if copied else []
    partitions: list[Field] = []
    for item in properties_of(node):
        if isinstance(item, exp.LikeProperty | exp.PartitionedOfProperty | exp.InheritsProperty):
            parents += [found for each in item.iter_expressions() if (found := table_of(each))]
        elif isinstance(item, exp.PartitionedByProperty):
            partitions += [each for each in _declared(context, item.this) if each.data_type]
    parts = [*parents, *(node.this.expressions if isinstance(node.this, exp.Schema) else [])]
    fields: dict[str, Field] = {}
    whole = True
    for part in parts:
        if ref := ref_of(part.this if isinstance(part, exp.LikeProperty) else part):
            model = context.ledger.table(ref)
            context.budget.spend(len(model.fields))
            whole = whole and model.complete
            fields |= {each.name.exact: each for each in model.fields}
        elif isinstance(part, exp.Identifier | exp.ColumnDef) and not _is_index(context, part):
            fields[context.name(part).exact] = field_of(context, part)
    columns = [*fields.values(), *(each for each in partitions if each.name.exact not in fields)]
    if not node.args.get("exists"):
        forget(context, table)
    if table.temporary and not columns and not parts:
        table.problems.add(
            context.problem(node, "A temporary table is filled from outside, which is not traced.")
        )
    columns = _partitions_last(context, node, columns)
    context.ledger.define(table, node.text("kind").upper(), columns, whole and bool(columns), is_kept=is_kept)


def _is_index(context: Context, part: exp.Expr) -> bool:
    """sqlglot reads T-SQL's `INDEX i (a)` as a column named INDEX."""
    is_quoted = any(name.args.get("quoted") for name in items(part, "this"))
    return context.dialect in TSQL and part.name.upper() == "INDEX" and not is_quoted


def _partitions_last(context: Context, node: exp.Expr, fields: list[Field]) -> list[Field]:
    """Hive and Spark move partition columns to the end, except in Delta and Iceberg tables."""
    options = {type(item): item for item in properties_of(node)}
    partitioning, using = options.get(exp.PartitionedByProperty), options.get(exp.FileFormatProperty)
    stored_as = using.name.lower() if using else "delta" if context.dialect == "databricks" else ""
    if context.dialect not in HIVE | {"athena"} or partitioning is None or stored_as in ("delta", "iceberg"):
        return fields
    parts = partitioning.this.expressions
    # Athena's Iceberg tables name their partitions without types.
    moved = [part for part in parts if context.dialect in HIVE or part.args.get("kind")]
    places = {part.name.casefold(): at for at, part in enumerate(moved)}
    marked = (replace(each, stays_last=each.name.key in places) for each in fields)
    return sorted(marked, key=lambda each: places.get(each.name.key, -1))


def _declared(context: Context, schema: exp.Expr) -> list[Field]:
    parts = schema.expressions if isinstance(schema, exp.Schema) else []
    return [field_of(context, part) for part in parts if isinstance(part, exp.Identifier | exp.ColumnDef)]


def field_of(context: Context, node: exp.Expr) -> Field:
    constraints = [each.args.get("kind") or each for each in items(node, "constraints")]
    kind = node.args.get("kind")
    data_type = (
        kind.sql(context.dialect, unsupported_level=ErrorLevel.IGNORE)
        if isinstance(kind, exp.DataType)
        else None
    )
    comment = next((each.name for each in constraints if isinstance(each, exp.CommentColumnConstraint)), None)
    skipped = _SKIPPED_BY_INSERT if context.dialect in TSQL else (exp.ComputedColumnConstraint,)
    generated = context.dialect in TSQL | {"duckdb", "sqlite", "clickhouse"} and any(
        isinstance(each, skipped) for each in constraints
    )
    formulas = (each for each in constraints if isinstance(each, _SKIPPED_BY_INSERT))
    inputs = tuple(context.name(column) for each in formulas for column in each.find_all(exp.Column))
    return Field(context.name(node), data_type, comment, generated, inputs)


def untraced(context: Context, node: exp.Expr) -> None:
    """Only the target is known. It takes the statement's problem."""
    table = open_target(context, node.this, set()) if ref_of(node.this) else None
    if table and table.temporary and isinstance(node, exp.Create):
        table.kind, table.complete = "TABLE", False


def declare(context: Context, node: exp.Expr) -> None:
    """T-SQL's table variables."""
    for item in node.expressions:
        if fields := _declared(context, item.args.get("kind") or item):
            table = context.ledger.table(TableRef((f"@{items(item, 'this')[0].name}",), temporary=True))
            table.empty()
            context.ledger.define(table, "TABLE", fields, complete=True)


def drop(context: Context, node: exp.Expr) -> None:
    for ref in filter(None, map(ref_of, items(node, "tables"))):
        context.ledger.drop(ref)


def truncate(context: Context, node: exp.Expr) -> None:
    for table in filter(None, (open_target(context, each, set()) for each in node.expressions)):
        if not node.args.get("partition"):
            forget(context, table)
