"""SQL that defines one dataset, as a report's or a dbt model's does, speaks of that dataset alone."""

from catalog.sql.result import Problem, TableName, TargetTrace, Trace


def definition_in(trace: Trace, select_into: TableName | None) -> TargetTrace:
    """Everything that the script reads feeds the dataset. Other tables that it writes are its own scratch."""
    filled = [target for target in trace.targets if target.sources or target.constants or target.problems]
    main = next((target for target in filled if target.table == select_into), None)
    # A script that creates the very dataset leaves no doubt which statement gives its columns.
    created = main if main and main.kind else None
    if main is None and len(filled) == 1:
        main = filled[0]
    scratch = {target.table for target in filled}
    # An incremental model that looks at its own rows only to skip them is not its own source.
    if created and any(flow.source_table == select_into and flow.kind == "DIRECT" for flow in created.flows):
        scratch.remove(created.table)
    sources = tuple(table for table in trace.reads if table not in scratch)
    flows = tuple(flow for flow in main.flows if flow.source_table not in scratch) if main else ()
    problems = trace.problems
    if main is None:
        problems = problems or (Problem(1, "The SQL does not end in a SELECT."),)
    elif (len(filled) > 1 or not (created or trace.unreadable)) and set(sources) != set(main.sources):
        problems += (Problem(1, "Only the last statement is traced to columns."),)
    return TargetTrace(
        table=select_into or (),
        sources=sources,
        flows=flows,
        constants=main.constants if main else (),
        columns=created.columns if created else None,
        columns_complete=bool(created and created.columns_complete),
        kind=None,
        dropped=False,
        renamed_from=None,
        problems=problems,
    )
