"""Our names for OpenMetadata's entities. A service gives the platform and the host."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from catalog.model.hosts import family_of
from catalog.model.names import DatasetName, JobName, external_id
from catalog.model.namespaces import platform_of
from catalog.sources.openmetadata.replies import Entity, Reference
from catalog.sources.options import Options
from catalog.sources.platform_names import hostless, named_in, platform_named
from catalog.sources.stitching import HOSTS, namespace_at, table_in
from catalog.sources.urls import split_url

_PART = re.compile(r'"([^"]*)"|([^.]+)')


def parts_of(full_name: str) -> list[str]:
    """
    >>> parts_of('pg.shop.public."v1.orders"')
    ['pg', 'shop', 'public', 'v1.orders']
    """
    return [quoted or bare for quoted, bare in _PART.findall(full_name)] or [full_name]


def _family(kind: str) -> str:
    """Services of different families may share a name."""
    if kind in ("table", "storedProcedure", "databaseService"):
        return "database"
    if kind in ("chart", "dashboardDataModel"):
        return "dashboard"
    return {"topic": "messaging", "container": "storage", "searchIndex": "search"}.get(
        kind, kind.removesuffix("Service")
    )


def _host(platform: str, config: dict[str, Any]) -> str | None:
    aws = config.get("awsConfig")
    if platform == "awsathena" and isinstance(aws, dict) and aws.get("awsRegion"):
        return f"athena.{aws['awsRegion']}.amazonaws.com"
    given = config.get("account") or config.get("hostPort") or config.get("bootstrapServers")
    host = str(given or "").rpartition("://")[2].rpartition("@")[2].partition("/")[0].replace(" ", "")
    if platform in ("databricks", "unitycatalog"):
        host = host.removesuffix(":443")
    host = host.partition(",")[0] if platform == "kafka" else host
    # A masked setting is a row of stars.
    return host if HOSTS.fullmatch(host) and family_of(platform) else None


class Names:
    def __init__(self, entities: Iterable[tuple[str, Entity]], options: Options) -> None:
        self._options = options
        self._platforms: dict[tuple[str, str], str] = {}
        self._hosts: dict[tuple[str, str], str] = {}
        self._paths: dict[str, DatasetName] = {}
        self._records: dict[str, str] = {}
        for kind, entity in entities:
            if record := entity.own_record:
                self._records[entity.id] = record.name
            if entity.service_type:
                key = ("" if kind == "service" else _family(kind), parts_of(entity.full_name)[0])
                platform = self._platforms[key] = platform_named(entity.service_type)
                if entity.connection and (host := _host(platform, entity.connection.config or {})):
                    self._hosts[platform, key[1]] = host
            if entity.full_path and (path := split_url(entity.full_path)):
                self._paths[entity.id] = path
        places = {(platform, service) for (_, service), platform in self._platforms.items()}
        self._services = Counter(platform for platform, _ in places)

    def _platform(self, kind: str, service: str) -> str | None:
        return self._platforms.get((_family(kind), service)) or self._platforms.get(("", service))

    def dataset(self, entity: Reference) -> DatasetName:
        service, *parts = parts_of(entity.fully_qualified_name or entity.name or entity.id)
        platform = self._platform(entity.type, service)
        if entity.id in self._paths:
            return self._paths[entity.id]
        if platform is None or not parts:
            # Its id joins it to its real name, once that is read.
            return external_id("openmetadata", ".".join([service, *parts]))
        if _family(entity.type) == "dashboard":
            kind = [] if entity.type == "dashboardDataModel" else [entity.type]
            return named_in(platform, ".".join([service, *kind, *parts]))
        if host := self._hosts.get((platform, service)):
            namespace = namespace_at(platform, host)
        else:
            is_plain = self._services[platform] == 1 or platform in ("bigquery", "s3", "gs")
            namespace = hostless(platform, self._options, None if is_plain else service)
        if entity.type != "table" or len(parts) != 3:
            return named_in(namespace, ("/" if entity.type == "container" else ".").join(parts))
        database, schema, table = parts
        # Where a platform has no databases, OpenMetadata makes up one of this name.
        if database == "default" and (platform == "awsathena" or platform_of(namespace).holds != "tables"):
            return table_in(namespace, "awsdatacatalog" if platform == "awsathena" else None, schema, table)
        return table_in(namespace, database, schema, table)

    def job(self, entity: Reference) -> JobName:
        service, *parts = parts_of(entity.fully_qualified_name or entity.name or entity.id)
        return JobName(service, ".".join(parts) or service)

    def column(self, entity: Reference, full_name: str) -> str | None:
        """None where it is not a column of this entity."""
        above, parts = parts_of(entity.fully_qualified_name or ""), parts_of(full_name)
        own = parts[len(above) :] if parts[: len(above)] == above else []
        return ".".join(own[1:] if own[:1] == [self._records.get(entity.id)] else own) or None
