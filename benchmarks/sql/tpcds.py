"""The 99 TPC-DS queries, as sqllineage ships them, and the columns that they use."""

import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

from benchmarks.client import check

DIALECT = "spark"

# TPC-DS starts each column's name with its table's letters.
_TABLES = {
    "c": "customer",
    "ca": "customer_address",
    "cc": "call_center",
    "cd": "customer_demographics",
    "cp": "catalog_page",
    "cr": "catalog_returns",
    "cs": "catalog_sales",
    "d": "date_dim",
    "hd": "household_demographics",
    "i": "item",
    "ib": "income_band",
    "inv": "inventory",
    "p": "promotion",
    "r": "reason",
    "s": "store",
    "sm": "ship_mode",
    "sr": "store_returns",
    "ss": "store_sales",
    "t": "time_dim",
    "w": "warehouse",
    "web": "web_site",
    "wp": "web_page",
    "wr": "web_returns",
    "ws": "web_sales",
}
_WHERE = "import importlib.util; print(importlib.util.find_spec('sqllineage').submodule_search_locations[0])"


def tpcds_cases(python: Path) -> list[dict[str, Any]]:
    package = subprocess.run(
        [python, "-c", _WHERE], capture_output=True, text=True, check=True
    ).stdout.strip()
    texts = [file.read_text() for file in sorted(Path(package, "data/tpcds").glob("*.sql"))]
    check(len(texts) == 99, f"99 queries in {package}")
    scripts = [[tree for tree in sqlglot.parse(text, DIALECT) if tree] for text in texts]
    columns = _columns([tree for script in scripts for tree in script])
    cases = []
    for text, script in zip(texts, scripts, strict=True):
        named = {table.name.lower() for tree in script for table in tree.find_all(exp.Table)}
        schema = {table: columns[table] for table in sorted(named & columns.keys())}
        schema |= {tree.this.name: _outputs(tree, schema) for tree in script if isinstance(tree, exp.Insert)}
        cases.append({"sql": text, "dialect": DIALECT, "schema": schema})
    return cases


def _outputs(insert: exp.Insert, schema: dict[str, list[str]]) -> list[str]:
    """The queries insert by position, so their targets need columns too."""
    query = insert.expression.copy()
    if ctes := insert.args.get("with_"):
        query.set("with_", ctes.copy())
    typed: dict[str, object] = {table: dict.fromkeys(columns, "string") for table, columns in schema.items()}
    names = qualify(query, dialect=DIALECT, schema=typed, validate_qualify_columns=False).named_selects
    return [name if names.index(name) == place else f"{name}_{place}" for place, name in enumerate(names)]


def _columns(trees: list[exp.Expr]) -> dict[str, list[str]]:
    """A name is a table's column if a query that reads the table uses it, and not as an alias of its own."""
    by_table: dict[str, set[str]] = defaultdict(set)
    for select in (select for tree in trees for select in tree.find_all(exp.Select)):
        read = {table.name.lower() for table in select.find_all(exp.Table) if table.parent_select is select}
        aliases = {each.alias.lower() for each in select.selects if each.alias != each.unalias().name}
        for column in select.find_all(exp.Column):
            name = column.name.lower()
            table = _TABLES.get(name.partition("_")[0], "")
            if column.parent_select is select and table in read and name not in aliases:
                by_table[table].add(name)
    return {table: sorted(names) for table, names in by_table.items()}
