"""Runs one parser, under a Python that has it. It imports nothing else of the benchmark.

Each line of input is a list of cases; the answer is a line with their edges and the seconds taken.
"""

import json
import logging
import sys
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from itertools import pairwise
from typing import Any, NamedTuple

Edges = set[tuple[str, str]]
Schema = dict[str, list[str]]


class Answer(NamedTuple):
    tables: Edges
    columns: Edges
    problem: bool


def catalog(sql: str, dialect: str, schema: Schema) -> Answer:
    from catalog.sql import trace

    found = trace(sql, dialect, schema).to_dict()
    return Answer(
        {(edge["source"], edge["target"]) for edge in found["tables"]},
        {(edge["source"], edge["target"]) for edge in found["columns"] if edge["kind"] == "DIRECT"},
        bool(found["problems"]),
    )


def datahub(sql: str, dialect: str, schema: Schema) -> Answer:
    """It takes one statement at a time, so learned schemas and temporary tables are carried along here."""
    from datahub.sql_parsing import sqlglot_lineage as parser
    from datahub.sql_parsing.schema_resolver import SchemaResolver
    from datahub.sql_parsing.split_statements import split_statements

    platform = {"tsql": "mssql"}.get(dialect, dialect)
    resolver = SchemaResolver(platform=platform)
    for table, columns in schema.items():
        name = table if platform == "bigquery" else table.lower()
        urn = f"urn:li:dataset:(urn:li:dataPlatform:{platform},{name},PROD)"
        resolver.add_raw_schema_info(urn, dict.fromkeys(columns, "varchar"))

    def named(urn: str) -> str:
        return urn.split(",")[1]

    tables: Edges = set()
    flows: Edges = set()
    temporary, problem = set(), False
    for statement in split_statements(sql):
        # Its cached entry point would answer every round but the first from memory.
        result = parser._sqlglot_lineage_nocache(statement, resolver, override_dialect=dialect)
        problem |= result.debug_info.error is not None
        tables |= {
            (named(source), named(target)) for source in result.in_tables for target in result.out_tables
        }
        flows |= {
            (
                f"{named(source.table)}.{source.column}",
                f"{named(flow.downstream.table)}.{flow.downstream.column}",
            )
            for flow in result.column_lineage or ()
            if flow.downstream.table
            for source in flow.upstreams
        }
        for target in result.out_tables:
            if result.query_type.is_create() and (fields := parser.infer_output_schema(result)):
                resolver.add_raw_schema_info(target, {field.fieldPath: "varchar" for field in fields})
            if result.query_type_props.get("temporary"):
                temporary.add(named(target))
    resolver.close()
    return Answer(
        _bridged(tables, temporary.__contains__),
        _bridged(flows, lambda column: column.rpartition(".")[0] in temporary),
        problem,
    )


def _bridged(edges: Edges, is_temporary: Callable[[str], bool]) -> Edges:
    for node in {end for edge in edges for end in edge if is_temporary(end)}:
        through = {
            (source, target) for source, into in edges if into == node for out, target in edges if out == node
        }
        edges = {edge for edge in edges | through if node not in edge}
    return edges


def sqllineage(sql: str, dialect: str, schema: Schema) -> Answer:
    from sqllineage.core.metadata.dummy import DummyMetaDataProvider
    from sqllineage.runner import LineageRunner

    known = {
        table.lower() if "." in table else f"<default>.{table.lower()}": c for table, c in schema.items()
    }
    runner = LineageRunner(sql, {"spark": "sparksql"}.get(dialect, dialect), DummyMetaDataProvider(known))

    def named(thing: object) -> str:
        return str(thing).removeprefix("<default>.")

    flows: Edges = set()
    for path in runner.get_column_lineage(exclude_subquery_columns=True):
        flows |= {(named(source), named(target)) for source, target in pairwise(path)}
    drawn = (element["data"] for element in runner.to_cytoscape())
    tables = {(named(edge["source"]), named(edge["target"])) for edge in drawn if "source" in edge}
    return Answer(tables, flows, problem=False)


def openlineage_sql(sql: str, dialect: str, _: Schema) -> Answer:
    """It takes no schema, and does not say which table an output column is in."""
    from openlineage_sql import parse

    own = {"tsql": "mssql", "spark": "databricks"}.get(dialect, dialect)
    known = ("bigquery", "databricks", "hive", "mssql", "mysql", "postgres", "redshift", "snowflake")
    result = parse([sql], dialect=own if own in known else "generic")
    targets = [table.qualified_name for table in result.out_tables]
    return Answer(
        {(source.qualified_name, target) for source in result.in_tables for target in targets},
        {
            (f"{source.origin.qualified_name}.{source.name}", f"{target}.{flow.descendant.name}")
            for flow in result.column_lineage
            for source in flow.lineage
            if source.origin
            for target in targets
        },
        bool(result.errors),
    )


# By the package that has each.
PARSERS = {
    "lineage-catalog": catalog,
    "acryl-datahub": datahub,
    "sqllineage": sqllineage,
    "openlineage-sql": openlineage_sql,
}


def _answer(package: str, case: dict[str, Any]) -> dict[str, Any]:
    try:
        tables, columns, problem = PARSERS[package](case["sql"], case["dialect"], case.get("schema", {}))
    except ImportError:
        raise
    except Exception:
        tables, columns, problem = set(), set(), True
    return {"tables": sorted(tables), "columns": sorted(columns), "problem": problem}


def main(package: str) -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    print(json.dumps(version(package)), flush=True)
    for line in sys.stdin:
        cases, start = json.loads(line), time.perf_counter()
        answers = [_answer(package, case) for case in cases]
        print(json.dumps({"seconds": time.perf_counter() - start, "answers": answers}), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
