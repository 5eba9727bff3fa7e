"""Dialect names, and the rules in which dialects differ. The dialect "" is generic SQL."""

import re

from sqlglot.dialects import DIALECT_MODULE_NAMES

_KNOWN = frozenset(DIALECT_MODULE_NAMES) - {"dax", "prql", "tableau"}  # those three are not SQL
_ALIASES = {
    "awsathena": "athena",
    "azuresql": "tsql",
    "cockroachdb": "postgres",
    "greenplum": "postgres",
    "mariadb": "mysql",
    "motherduck": "duckdb",
    "mssql": "tsql",
    "pg": "postgres",
    "plpgsql": "postgres",
    "plsql": "oracle",
    "postgresql": "postgres",
    "sparksql": "spark",
    "sqlserver": "tsql",
    "synapse": "tsql",
    "transactsql": "tsql",
}

TSQL = frozenset({"tsql", "fabric"})
MYSQL = frozenset({"mysql", "doris", "starrocks", "singlestore"})
POSTGRES = frozenset({"postgres", "redshift", "materialize", "risingwave"})
HIVE = frozenset({"hive", "spark", "spark2", "databricks"})
TRINO = frozenset({"trino", "presto", "athena", "dune"})

# A select item may use the alias of an earlier one.
LATERAL_ALIASES = (HIVE - {"hive"}) | {"", "clickhouse", "duckdb", "redshift", "snowflake", "teradata"}
# `a.b` may be field b of column a.
DOTTED_FIELDS = HIVE | TRINO | {"", "bigquery", "clickhouse", "duckdb", "redshift"}
# A table's alias may stand for its whole row.
WHOLE_ROWS = POSTGRES | {"", "bigquery", "duckdb"}
# A CTE may refer to itself without the word RECURSIVE.
IMPLICIT_RECURSION = TSQL | {"", "oracle", "snowflake", "sqlite"}
# `"Orders"` and `orders` are different names.
QUOTES_KEEP_CASE = frozenset({"clickhouse", "oracle", "postgres", "snowflake"})
# USING columns stay where the left table has them instead of moving to the front.
USING_IN_PLACE = frozenset({"clickhouse", "duckdb", "sqlite"})
# Where `USE x` names a database, the schema that a bare table name is then in.
DEFAULT_SCHEMAS = {"tsql": "dbo", "fabric": "dbo", "snowflake": "PUBLIC", "databricks": "default"}

_RELATIVES = {
    "athena": ("hive",),
    "hive": ("databricks",),
    "postgres": ("redshift",),
    "presto": ("trino",),
    "redshift": ("postgres",),
    "spark": ("databricks",),
}
_COMMON = ("", "snowflake", "postgres", "mysql", "spark", "bigquery", "tsql", "duckdb", "oracle")
_STRINGS_AND_COMMENTS = re.compile(r"'[^']*'|--.*|/\*(?!!)[^*]*")
# Signs of the dialects whose scripts generic SQL would split or read wrongly.
_SIGNS = {
    "bigquery": re.compile(r"`[\w-]+\.[\w.*-]+`"),
    "tsql": re.compile(
        r"^[ \t]*GO[ \t]*$|\]\.\[|"
        r"\b(?:FROM|JOIN|INTO|TABLE|VIEW)\s+(?:\w+\.)*(?:\[|#\w)|\bDECLARE\s+@",
        re.IGNORECASE | re.MULTILINE,
    ),
    "mysql": re.compile(r"^DELIMITER |/\*!\d", re.IGNORECASE | re.MULTILINE),
}


def dialects_to_try(sql: str, stated: str | None) -> tuple[str, ...]:
    """The first splits the script; each statement takes the first that parses it."""
    if stated:
        return (stated, *_RELATIVES.get(stated, ()))
    code = _STRINGS_AND_COMMENTS.sub(" ", sql)
    likely = next((dialect for dialect, sign in _SIGNS.items() if sign.search(code)), "")
    return tuple(dict.fromkeys((likely, *_COMMON)))


def known_dialect(name: str) -> str | None:
    """sqlglot's name for a dialect or platform name, or None if there is none."""
    plain = "".join(letter for letter in name.lower() if letter.isalnum())
    return plain if plain in _KNOWN else _ALIASES.get(plain)


def require_dialect(name: str) -> str:
    dialect = known_dialect(name)
    if dialect is None:
        raise ValueError(f"Unknown SQL dialect {name!r}. Known dialects: {', '.join(sorted(_KNOWN))}.")
    return dialect
