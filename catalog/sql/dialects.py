"""Dialect names."""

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


def known_dialect(name: str) -> str | None:
    """sqlglot's name for a dialect or platform name, or None if there is none."""
    plain = "".join(letter for letter in name.lower() if letter.isalnum())
    return plain if plain in _KNOWN else _ALIASES.get(plain)


def require_dialect(name: str) -> str:
    dialect = known_dialect(name)
    if dialect is None:
        raise ValueError(f"Unknown SQL dialect {name!r}. Known dialects: {', '.join(sorted(_KNOWN))}.")
    return dialect
