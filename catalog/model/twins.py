"""Why two names are likely to be one table, and the prefix alias that would join all like them."""

import re
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import unquote

from catalog.model.names import DatasetName, is_path, normalise
from catalog.model.namespaces import normalise_namespace, platform_of


class Reason(StrEnum):
    """The strongest comes first."""

    DATA_SOURCE = "DATA_SOURCE"
    HOST_ALIAS = "HOST_ALIAS"
    MISSING_NAMESPACE = "MISSING_NAMESPACE"
    MISSING_QUALIFIER = "MISSING_QUALIFIER"


class Prefixes(NamedTuple):
    prefix: str
    same_as: str


def hinted_names(name: DatasetName, uri: str) -> set[DatasetName]:
    """What a dataset would be called at the address that its `dataSource` facet gives."""
    address = normalise_namespace(uri)
    scheme, separator, rest = address.partition("://")
    host, _, path = rest.partition("/")
    if platform_of(address).holds != "tables" or not path:
        return {normalise(DatasetName(address, name.name))}
    server, database = scheme + separator + host, unquote(path).replace("/", ".")
    # With a database in the address, the same name without it may well be another database's table.
    is_qualified = name.name.lower().startswith(f"{database.lower()}.")
    whole = name.name if is_qualified else f"{database}.{name.name}"
    return {DatasetName(server, whole), DatasetName(address, name.name)}


def reason_by_name(name: DatasetName, fuller: DatasetName) -> Reason | None:
    """Given that, ignoring case, `name` is all of `fuller` or a trailing part of it."""
    is_whole = len(name.name) == len(fuller.name)
    ignores_case = platform_of(name.namespace).names_ignore_case
    if not ignores_case and not fuller.name.endswith(name.name):
        return None
    if not is_whole and (is_path(fuller) or platform_of(fuller.namespace).holds == "topics"):
        return None
    if name.namespace == fuller.namespace:
        return Reason.MISSING_QUALIFIER
    if "://" not in name.namespace:
        return Reason.MISSING_NAMESPACE
    # The "host" of an object store is a bucket, which has no second name.
    return None if platform_of(name.namespace).holds == "objects" else Reason.HOST_ALIAS


def columns_disagree(columns: set[int], others: set[int]) -> bool:
    """One side may be known only in part, so the shorter list is the measure."""
    return 2 * len(columns & others) < min(len(columns), len(others))


def explain(reason: Reason, name: DatasetName, fuller: DatasetName) -> str:
    lacking = fuller.name[: -len(name.name)].rstrip(".")
    return {
        Reason.DATA_SOURCE: f"The dataSource facet of {name.name} places it in {fuller.namespace}.",
        Reason.HOST_ALIAS: f"{name.namespace} and {fuller.namespace} both have {name.name}, "
        "and may be two names of one host.",
        Reason.MISSING_NAMESPACE: f"{name.name} does not say where it lives, "
        f"and {fuller.namespace} has {fuller.name}.",
        Reason.MISSING_QUALIFIER: f"{name.name} may be {fuller.name} without its {lacking}.",
    }[reason]


def prefixes_joining(reason: Reason, name: DatasetName, fuller: DatasetName) -> Prefixes | None:
    """None where the rule would take in every name that has no place, however unrelated."""
    lacking = fuller.name[: -len(name.name)]
    shared = "" if reason is Reason.HOST_ALIAS or is_path(fuller) else name.name[: name.name.rfind(".") + 1]
    if not shared and reason in (Reason.MISSING_NAMESPACE, Reason.MISSING_QUALIFIER):
        return None
    other = fuller.name[: len(lacking) + len(shared)]
    if "*" in other:
        return None
    return Prefixes(written_prefix(name.namespace, shared), written_prefix(fuller.namespace, other))


def written_prefix(namespace: str, prefix: str) -> str:
    """As a URN where the short form would be read as part of the namespace."""
    is_unclear = re.search(r":|^//|^\d+/", prefix)
    return DatasetName(namespace, f"{prefix}*").urn if is_unclear else f"{namespace}:{prefix}*"
