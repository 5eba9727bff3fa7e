"""Names for other systems' tables, spelled so that every source arrives at the same node."""

import re
from collections.abc import Iterable

from catalog.model.names import DatasetName, Place, normalise
from catalog.model.namespaces import normalise_namespace, platform_of
from catalog.model.statements import Sql

# The catalog takes these for the table that dbt is building, whose schema they must not replace.
_DBT_STAGING = re.compile(r".__dbt_(?:tmp|backup)\d*$", re.IGNORECASE)

# One host or several, with ports, brackets or an instance.
HOSTS = re.compile(r"[\w.,:\[\]\\-]+")
_FABRIC = re.compile(
    r"(?i)(?:tcp:)?([\w-]+)(?:\.z\w+)?(\.datawarehouse\.(?:fabric\.microsoft|pbidedicated\.windows)\.\w+)"
)


def namespace_at(platform: str, host: str | None = None, port: int | str | None = None) -> str:
    """`platform` is OpenLineage's scheme. With no host it stands alone, as for a dbt project with no profile.

    >>> namespace_at("mssql", "tcp:sql.example.com,1444")
    'mssql://sql.example.com:1444'
    """
    host = (host or "").strip()
    if platform == "bigquery" or not host:
        return normalise_namespace(platform)
    if platform == "snowflake":
        account = host.rpartition("://")[2].lower().partition(".snowflakecomputing.")[0]
        return normalise_namespace(f"snowflake://{snowflake_account(account.removesuffix('.privatelink'))}")
    if platform == "mssql" and (fabric := _FABRIC.match(host)):
        platform, host = "fabric-warehouse", fabric[1] + fabric[2]
    if platform in ("mssql", "sqlserver", "fabric-warehouse"):
        host = host.removeprefix("tcp:").replace(",", ":")
    has_port = host.rpartition(":")[2].isdigit()
    return normalise_namespace(f"{platform}://{host}" + (f":{port}" if port and not has_port else ""))


def snowflake_account(account: str) -> str:
    """`organisation-account` stands alone, and an account locator takes its region and cloud."""
    parts = account.split(".")
    if "-" in parts[0]:
        return parts[0]
    return ".".join([*parts, *("us-west-1", "aws")[len(parts) - 1 :]])


def table_in(namespace: str, database: str | None, schema: str | None, table: str) -> DatasetName:
    """Where tables have two-part names, as in MySQL, the schema is the database."""
    platform = platform_of(namespace)
    if platform.depth >= 3:
        above = [database, schema or (platform.default_schema if database else None)]
    else:
        above = [schema or database][: platform.depth - 1]
    return normalise(DatasetName(namespace, ".".join([*filter(None, above), table])))


def all_columns_of(namespace: str, parts: Iterable[str], into: DatasetName) -> Sql:
    """The server draws an edge from each column of the table, once it knows what they are."""
    from sqlglot import exp

    dialect = platform_of(namespace).dialect
    name = ".".join(exp.to_identifier(part, quoted=True).sql(dialect) for part in parts)
    return Sql(f"SELECT * FROM {name}", dialect, Place(namespace), into=into)


def is_staging(name: str) -> bool:
    return _DBT_STAGING.search(name) is not None
