"""A parsed script and the known schemas, to lineage."""

from collections.abc import Callable, Hashable, Mapping

from sqlglot import exp
from sqlglot.lineage import lineage

from catalog.sql.result import ColumnFlow, KnownTable, OutputColumn, Problem, TableName, TargetTrace, Trace
from catalog.sql.script import Script, table_name, tables_in


def trace_script(
    script: Script,
    known: Mapping[TableName, KnownTable],
    *,
    select_into: TableName | None = None,
    identity: Callable[[TableName], Hashable] | None = None,
) -> Trace:
    targets = []
    for tree in script.statements:
        if isinstance(tree, exp.Create | exp.Insert) and isinstance(tree.expression, exp.Query):
            kind = tree.args.get("kind")
            targets.append(_target(tables_in(tree.this)[0], tree.expression, kind, script.dialect))
        elif select_into and isinstance(tree, exp.Query) and tree is script.statements[-1]:
            targets.append(_target(select_into, tree, None, script.dialect))
    reads = tuple(sorted({source for target in targets for source in target.sources}))
    problems = script.problems + tuple(problem for target in targets for problem in target.problems)
    return Trace(tuple(targets), reads, problems, bool(script.problems))


def _target(table: TableName, query: exp.Query, kind: str | None, dialect: str | None) -> TargetTrace:
    sources = tuple(sorted(set(tables_in(query))))
    if query.is_star:
        return TargetTrace(table, sources, kind=kind, problems=(Problem(1, "* is not expanded."),))
    flows = []
    for select in query.selects:
        value = select.unalias()
        subtype = "IDENTITY" if isinstance(value, exp.Column) else "TRANSFORMATION"
        for node in lineage(select.alias_or_name, query.copy(), {}, dialect=dialect).walk():
            if isinstance(node.source, exp.Table):
                source = (table_name(node.source), node.name.rpartition(".")[2])
                flows.append(ColumnFlow(*source, select.alias_or_name, "DIRECT", subtype, value.sql(), False))
    columns = tuple(OutputColumn(name, None, None) for name in query.named_selects) if kind else None
    return TargetTrace(table, sources, tuple(flows), (), columns, bool(kind), kind)
