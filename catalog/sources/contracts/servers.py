"""Where a contract's objects live, by its `servers`. Names are spelled as OpenLineage spells them."""

from collections.abc import Callable
from functools import partial

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, Place, parse_dataset_urn
from catalog.model.namespaces import normalise_namespace, platform_of
from catalog.sources.contracts.values import Node
from catalog.sources.fields import Warn, plain
from catalog.sources.options import Options
from catalog.sources.stitching import snowflake_account
from catalog.sources.urls import split_url
from catalog.sources.written_names import dataset_name

Namer = Callable[[str], DatasetName]

URN_PROPERTY = "catalogUrn"
_PRODUCTION = ("prod", "production", "prd", "live")
_SCHEMES = {"athena": "awsathena", "postgresql": "postgres", "synapse": "sqlserver", "local": "file"}
_FILES = ("s3", "azure", "sftp", "local", "gcs", "api")
# Their `type` does not say how their datasets are named.
_UNTOLD = ("custom", "cloudsql")
_FILE_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".avro", ".orc", ".gz", ".xml")


def pinned_name(schema_object: Node) -> DatasetName | None:
    """The dataset that a custom property names outright, whatever the servers say."""
    for each in schema_object.children("customProperties"):
        if plain(each.text("property") or "") == plain(URN_PROPERTY):
            if name := parse_dataset_urn(each.text("value") or ""):
                return name
            raise InvalidRecord(f"{each.where('value')}: expected a URN, as urn:dataset:NAMESPACE:NAME")
    return None


def namers(contract: Node, options: Options, warn: Warn) -> list[Namer]:
    """Of several servers: those in `--namespace`, else the production ones, else all."""
    servers = contract.children("servers")
    if not servers:
        return [partial(_table, options.where)]
    given = normalise_namespace(options.where.namespace)
    chosen = [each for each in servers if options.has_namespace and _namespace(each) == given] or servers
    chosen = [each for each in chosen if _is_production(each)] or chosen
    if len(chosen) < len(servers):
        names = ", ".join(each.text("server") or each.path for each in servers if each not in chosen)
        warn(f"it is not checked on these servers: {names}")
    return [_namer(each, options) for each in chosen]


def _is_production(server: Node) -> bool:
    return plain(server.text("environment") or server.text("server") or "") in _PRODUCTION


def _kind(server: Node) -> str:
    return (server.text("type") or "custom").lower()


def _location(server: Node) -> str | None:
    return (server.text("location") or server.text("path")) if _kind(server) in _FILES else None


def _namespace(server: Node) -> str | None:
    kind, host, port = _kind(server), server.text("host"), server.text("port")
    region = server.text("region") or server.text("regionName")
    if kind in ("bigquery", "pubsub"):
        return kind
    if kind == "snowflake" and (account := server.text("account")):
        host, port = snowflake_account(account), None
    elif kind == "athena" and region:
        host = f"athena.{region}.amazonaws.com"
    elif kind == "glue" and region and (account := server.text("account")):
        return f"arn:aws:glue:{region}:{account}"
    elif kind == "duckdb":
        host = server.text("database")
    if not host or kind in _UNTOLD:
        return None
    host = host.rpartition("://")[2].rpartition("@")[2]
    address = f"{host}:{port}" if port and ":" not in host else host
    return normalise_namespace(f"{_SCHEMES.get(kind, kind)}://{address}")


def _namer(server: Node, options: Options) -> Namer:
    kind, given = _kind(server), options.where
    if location := _location(server):
        return partial(_file, location, kind)
    namespace = _namespace(server)
    if namespace is None and not options.has_namespace:
        raise InvalidRecord(f"{server.path} does not say where this {kind} server is. Give --namespace.")
    namespace = namespace or given.namespace
    if kind == "pubsub":
        return lambda name: DatasetName(namespace, f"topic:{server.text('project')}:{name}")
    database = next(filter(None, map(server.text, ("catalog", "project", "database", "serviceName"))), None)
    if kind == "duckdb" and database:
        database = database.rpartition("/")[2].partition(".")[0]
    schema = server.text("schema") or server.text("dataset")
    if normalise_namespace(given.namespace) == normalise_namespace(namespace) or not options.has_namespace:
        database, schema = (
            database or given.database,
            schema or (None if database and _is_flat(namespace) else given.schema),
        )
    return partial(_table, Place(namespace, database, schema))


def _is_flat(namespace: str) -> bool:
    return platform_of(normalise_namespace(namespace)).depth < 3


def _table(place: Place, name: str) -> DatasetName:
    return dataset_name(name, place, "physicalName")


def _file(location: str, kind: str, name: str) -> DatasetName:
    """A location is the object itself if it names a file or the object, and otherwise its folder."""
    for placeholder in ("{model}", "{object}"):
        location = location.replace(placeholder, name)
    if "*" in location:
        location = location.partition("*")[0].rpartition("/")[0]
    location = location.rstrip("/")
    if name not in location.split("/")[1:] and not location.lower().endswith(_FILE_SUFFIXES):
        location = f"{location}/{name}"
    return split_url(location) or DatasetName(_SCHEMES.get(kind, kind), location)
