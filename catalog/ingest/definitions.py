"""SQL that defines one dataset, as a report's does, speaks of that dataset alone."""

from catalog.sql.result import Problem, TableName, TargetTrace, Trace


def definition_in(trace: Trace, select_into: TableName | None) -> TargetTrace:
    """Everything that the script reads feeds the dataset. Other tables that it writes are its own scratch."""
    filled = [target for target in trace.targets if target.sources or target.constants or target.problems]
    main = next((target for target in filled if target.table == select_into), None)
    if main is None and len(filled) == 1:
        main = filled[0]
    scratch = {target.table for target in filled}
    sources = tuple(table for table in trace.reads if table not in scratch)
    flows = tuple(flow for flow in main.flows if flow.source_table not in scratch) if main else ()
    problems = trace.problems
    if main is None:
        problems = problems or (Problem(1, "The SQL does not end in a SELECT."),)
    elif set(sources) != set(main.sources):
        problems += (Problem(1, "Only the last statement is traced to columns."),)
    return TargetTrace(
        table=select_into or (),
        sources=sources,
        flows=flows,
        constants=main.constants if main else (),
        columns=None,
        columns_complete=False,
        kind=None,
        dropped=False,
        renamed_from=None,
        problems=problems,
    )
