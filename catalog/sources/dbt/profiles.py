"""The namespace of a project's tables, from the profile that built them. No credential is looked at."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from catalog.model.namespaces import normalise_namespace
from catalog.sources.dbt.folder import read_settings, rendered
from catalog.sources.git import printable
from catalog.sources.stitching import HOSTS, snowflake_account
from catalog.sources.text import UnreadableFile

# OpenLineage's scheme for each adapter whose own name is not that.
_SCHEMES = {
    "athena": "awsathena",
    "fabric": "fabric-warehouse",
    "sqlserver": "mssql",
    "synapse": "mssql",
    "watsonx_presto": "presto",
}
_SPARK_PORTS = {"http": "443", "odbc": "443", "thrift": "10001"}
_DATABASE_KEYS = ("dbname", "database", "catalog", "project")


class Target(NamedTuple):
    """Where a manifest says that it builds."""

    adapter: str
    database: str | None
    schema: str | None


class NoNamespace(Exception):
    """The profile is there, and cannot be used."""


def adapter_namespace(adapter: str) -> str:
    return normalise_namespace(_SCHEMES.get(adapter, adapter))


def profile_namespace(name: str, target: Target, args: Mapping[str, Any], folders: list[Path]) -> str | None:
    """`args` are those of dbt's last command. None where there is no such profile; raises NoNamespace."""
    if target.adapter == "bigquery":
        return None
    for path in _profile_files(args, folders):
        try:
            profile = read_settings(path).get(name)
            if isinstance(profile, dict) and isinstance(profile.get("outputs"), dict):
                return _chosen(profile, target, args.get("target"))
        except (NoNamespace, UnreadableFile) as error:
            raise NoNamespace(f"{printable(path)}: {error}") from None
    return None


def _profile_files(args: Mapping[str, Any], folders: list[Path]) -> Iterator[Path]:
    used, home = args.get("profiles_dir"), os.path.expanduser("~/.dbt")  # noqa: PTH111 (pathlib can raise)
    used = used if isinstance(used, str) and Path(used).is_absolute() else None
    for folder in filter(None, (used, os.environ.get("DBT_PROFILES_DIR"), *folders, home)):
        if os.path.isfile(path := Path(folder, "profiles.yml")):  # noqa: PTH113
            yield path


def _chosen(profile: Mapping[str, Any], target: Target, used: object) -> str:
    """A manifest does not name its target, so it is the one that builds where the manifest does."""
    outputs = {
        name: output
        for name, output in profile["outputs"].items()
        if isinstance(output, dict) and _agrees(output, target)
    }
    if not outputs:
        wanted = " database ".join(filter(None, (target.adapter, target.database)))
        raise NoNamespace(f"no target is for {wanted}")
    same = {name: each for name, each in outputs.items() if _is(rendered(each.get("schema")), target.schema)}
    outputs = same or outputs
    for name in (used, os.environ.get("DBT_TARGET"), rendered(profile.get("target", "default"))):
        if isinstance(name, str) and name in outputs:
            return _namespace(outputs[name], target.adapter)
    namespaces = {_namespace(output, target.adapter) for output in outputs.values()}
    if len(namespaces) > 1:
        raise NoNamespace(f"any of the targets {', '.join(outputs)} may have built it")
    return namespaces.pop()


def _is(one: str | None, other: str | None) -> bool:
    return (one or "").strip('"`').lower() == (other or "").lower()


def _agrees(output: Mapping[str, Any], target: Target) -> bool:
    if rendered(output.get("type")) != target.adapter:
        return False
    given = [output[key] for key in _DATABASE_KEYS if output.get(key)]
    if not given and target.adapter == "duckdb":
        path = re.split(r"[?]", rendered(output.get("path", ":memory:")) or "")[0]
        given = [PurePosixPath(path.strip(":").rpartition(":")[2]).stem]
    return not given or not target.database or any(_is(rendered(each), target.database) for each in given)


def _namespace(output: Mapping[str, Any], adapter: str) -> str:
    def setting(*keys: str, default: str | None = None) -> str:
        key = next((key for key in keys if output.get(key)), keys[0])
        value = rendered(output[key]) if output.get(key) else default
        if value is None:
            raise NoNamespace(f"its {key} is missing, or comes from a secret or a variable that is not set")
        return value

    match adapter:
        case "snowflake":
            address = snowflake_account(setting("account"))
        case "athena":
            address = f"athena.{setting('region_name')}.amazonaws.com"
        case "glue":
            account = setting("account_id", default="") or [*setting("role_arn").split(":"), *[""] * 4][4]
            return f"arn:aws:glue:{setting('region')}:{account}"
        case "duckdb":
            return normalise_namespace(f"duckdb://{setting('path', default='').replace(':memory:', '')}")
        case _:
            host = setting("host", "server", "software_host")
            host = "localhost" if host.startswith("/") else host.rpartition("://")[2].rstrip("/")
            usual = _SPARK_PORTS.get(setting("method", default=""), "") if adapter == "spark" else ""
            port = "" if adapter == "databricks" else setting("port", default=usual)
            address = f"{host}:{port}" if port else host
    if not HOSTS.fullmatch(address):
        raise NoNamespace("its host is not the name of one")
    return normalise_namespace(f"{_SCHEMES.get(adapter, adapter)}://{address}")
