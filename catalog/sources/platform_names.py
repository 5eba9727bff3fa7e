"""Our namespaces for the platforms that other catalogs name."""

from catalog.model.hosts import family_of
from catalog.model.names import DatasetName, normalise
from catalog.model.namespaces import normalise_namespace, platform_of
from catalog.sources.fields import plain
from catalog.sources.options import Options
from catalog.sources.urls import split_url

_PLATFORMS = {
    "athena": "awsathena",
    "azuresql": "mssql",
    "cockroach": "postgres",
    "cockroachdb": "postgres",
    "deltalake": "delta",
    "dynamo": "dynamodb",
    "gcs": "gs",
    "greenplum": "postgres",
    "impala": "hive",
    "microsoftfabric": "fabric-warehouse",
    "postgresql": "postgres",
    "prestoonhive": "hive",
    "redpanda": "kafka",
    "sqlserver": "mssql",
    "synapse": "mssql",
    "timescale": "postgres",
    "timescaledb": "postgres",
}


def platform_named(word: str) -> str:
    """
    >>> platform_named("Athena"), platform_named("delta-lake"), platform_named("PowerBI")
    ('awsathena', 'delta', 'powerbi')
    """
    return _PLATFORMS.get(plain(word), word.strip().lower())


def hostless(platform: str, options: Options, label: str | None = None) -> str:
    """`--namespace` if it is of this platform. A label keeps an environment or a cluster apart."""
    if label:
        return f"{platform}:{label.lower()}"
    given = normalise_namespace(options.where.namespace)
    scheme = platform_of(given).name or given
    is_same = scheme == platform or (family_of(given) or scheme) == (family_of(platform) or platform)
    return given if options.has_namespace and is_same else platform


def named_in(namespace: str, name: str) -> DatasetName:
    """In an object store, the first part of the name is the bucket."""
    if namespace.partition(":")[0] in ("s3", "gs"):
        url = name if "://" in name else f"{namespace.partition(':')[0]}://{name.lstrip('/')}"
        return normalise(split_url(url) or DatasetName(namespace, name))
    return normalise(DatasetName(namespace, name))
