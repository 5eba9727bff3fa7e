"""A dataset's URL as the namespace and name that OpenLineage's producers give it."""

import re

from catalog.model.names import DatasetName
from catalog.model.namespaces import normalise_namespace, platform_of
from catalog.model.secrets import redact_name

_URL = re.compile(r"(?i)((?:jdbc:)?[a-z][a-z0-9+.-]*://[^/]*|(?:file|dbfs):(?=/))(.*)", re.DOTALL)
# NAMESPACE:NAME, as in postgres://db:5432:shop.orders.
_NAME_AFTER_HOST = re.compile(r":(?!\d++$)([^:@/;\]]++)$")


def split_url(text: str) -> DatasetName | None:
    """None where the text is not the URL of a dataset.

    >>> split_url("s3://lake/raw/x")
    DatasetName(namespace='s3://lake', name='raw/x')
    """
    # A password may hold a slash, so it goes first.
    url = _URL.fullmatch(redact_name(text)) if ":/" in text else None
    if url is None:
        return None
    if not url[2] and ";" not in url[1] and (placed := _NAME_AFTER_HOST.search(url[1])):
        return DatasetName(normalise_namespace(url[1][: placed.start()]), placed[1])
    namespace, path = normalise_namespace(url[1].removesuffix(":")), url[2]
    platform = platform_of(namespace)
    if platform.holds == "paths":
        return DatasetName(namespace, path or "/")
    if platform.holds == "tables":
        path = path.partition("?")[0].strip("/").replace("/", ".")
    name = path.strip("/") or ("/" if platform.holds_files else "")
    if name and platform.name == "bigquery" and "://" in namespace:
        return DatasetName("bigquery", f"{namespace.partition('://')[2]}.{name}")
    return DatasetName(namespace, name) if name else None
