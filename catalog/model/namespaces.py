"""One spelling for each place where datasets live."""

import re
from functools import lru_cache

from catalog.model.platforms import NO_PLATFORM, OTHER_SCHEMES, PLATFORMS, Platform, case_sensitive

DEFAULT_NAMESPACE = "default"

_URL = re.compile(r"(?:jdbc:)?([a-z][a-z0-9.-]*)(?:\+\w+)?://(.*)", re.IGNORECASE | re.DOTALL)
# A password may hold any character, so it runs to the last @ before the host.
_CREDENTIALS = re.compile(r"(?:[^/?;@:]*:(?!\d+[/?;])[^\s]*@|[^/?;]*@)(?=[^@]*$|[^/?;@]*[/?;])")
_GLUE = re.compile(r"(arn:)?aws:glue:")
# Their user part is the container, not a credential.
_AZURE_STORES = ("abfs", "abfss", "wasb", "wasbs")


@lru_cache(maxsize=4096)
def normalise_namespace(namespace: str) -> str:
    """Drop credentials and connection parameters, and spell out the default port.

    >>> normalise_namespace("postgresql://app:secret@DB?sslmode=require")
    'postgres://db:5432'
    """
    namespace = namespace.strip()
    url = _URL.fullmatch(namespace)
    if url is None:
        return _normalise_bare(namespace)
    scheme = OTHER_SCHEMES.get(url[1].lower(), url[1].lower())
    address = url[2]
    if scheme not in _AZURE_STORES and (credentials := _CREDENTIALS.match(address)):
        address = address[credentials.end() :]
    hosts, slash, path = re.split(r"[?;]", address, maxsplit=1)[0].partition("/")
    path = (slash + path).rstrip("/")
    platform = PLATFORMS.get(scheme)
    if platform is None:
        return f"{scheme}://{hosts}{path}"
    if not hosts:
        return f"{scheme}:{path}" if path else scheme
    with_ports = sorted(_with_port(host, platform) for host in hosts.lower().split(","))
    return f"{scheme}://{','.join(with_ports)}{path}"


def _normalise_bare(namespace: str) -> str:
    scheme, colon, path = namespace.partition(":")
    scheme = OTHER_SCHEMES.get(scheme.lower(), scheme.lower())
    if scheme not in PLATFORMS and scheme != DEFAULT_NAMESPACE:
        return namespace
    path = path.rstrip("/")
    return f"{scheme}{colon}{path}" if path else scheme


def _with_port(host: str, platform: Platform) -> str:
    host = host.strip().removesuffix(":")
    # SQL Server's named instances (host\name) listen on a port of their own.
    if platform.default_port is None or re.search(r":\d+$", host) or "\\" in host:
        return host
    return f"{host}:{platform.default_port}"


@lru_cache(maxsize=4096)
def namespace_key(namespace: str) -> str:
    """What identifies a normalised namespace whose spellings are both kept as written."""
    if namespace.startswith("hdfs://"):
        # A name service has no port, so the default one cannot be added.
        return re.sub(r":8020(?=/|$)", "", namespace)
    return re.sub(r"^sqlserver(?=:|$)", "mssql", namespace)


@lru_cache(maxsize=4096)
def platform_of(namespace: str) -> Platform:
    if namespace == DEFAULT_NAMESPACE:
        return NO_PLATFORM
    if _GLUE.match(namespace):
        return PLATFORMS["glue"]
    scheme = namespace.partition(":")[0]
    return PLATFORMS.get(scheme) or case_sensitive(scheme if "://" in namespace else None, "unknown")


def has_folder(namespace: str) -> bool:
    return "/" in namespace.partition("://")[2] or (":/" in namespace and "://" not in namespace)
