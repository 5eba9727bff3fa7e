"""A path or URL as SQL writes it, to the one URL that names its dataset."""

import re

from catalog.model.namespaces import normalise_namespace
from catalog.model.secrets import without_login
from catalog.sql.lexer import TEMPLATE
from catalog.sql.result import TableName

_URL = re.compile(r"([a-z][a-z0-9+.-]*)://([^/]*)(.*)", re.IGNORECASE | re.DOTALL)
_PARAMETERS = re.compile(r"\?[\w.-]+=.*", re.DOTALL)
_GLOB = re.compile(r"[*?\[]|\{(?:_partition_id\}|[^{}]*(?:,|\.\.))")
_EVERY_FILE = re.compile(r"(?:[\w.-]+=)?\*+(?:\.[\w.]+)?")
_TEMPLATE = re.compile(TEMPLATE)
_S3_HOST = re.compile(r"(?:(.+)\.)?s3(?:[.-][\w-]+){0,2}\.amazonaws\.com")
_AZURE_HOST = re.compile(r"\w+\.(blob|dfs)\.core\.windows\.net")
# Where a path with no scheme is, unless the statement says LOCAL.
_DEFAULT_STORES = {"databricks": "dbfs:", "hive": "hdfs://"}


def is_file(name: TableName) -> bool:
    """A URL, or `@stage/path` for a file in a stage whose own URL is unknown."""
    return len(name) == 1 and ("://" in name[0] or name[0].startswith(("@", "file:", "dbfs:")))


def url_of(written: str, dialect: str = "") -> str:
    """Without credentials, and in the store's own scheme.

    >>> url_of("https://lake.s3.eu-west-1.amazonaws.com/raw/x.csv?X-Amz-Signature=1")
    's3://lake/raw/x.csv'
    """
    text = _PARAMETERS.sub("", without_login(written.strip()))
    if re.match(r"[A-Za-z]:[\\/](?!/)|\\\\\w", text):  # a Windows drive or share
        path = re.sub(r"\\+", "/", text)
        return f"file:/{path}" if path[0] == "/" else f"file:///{path}"
    if bare := re.match(r"(file|dbfs|hdfs):(?://)?(?=/(?!/))", text, re.IGNORECASE):
        scheme = bare[1].lower()
        return ("dbfs:" if scheme == "dbfs" else f"{scheme}://") + text[bare.end() :]
    if url := _URL.fullmatch(text):
        return _in_own_scheme(url[1].lower(), url[2], url[3])
    if text.startswith("/"):
        return _DEFAULT_STORES.get(dialect, "file://") + text
    return "file:" + text.removeprefix("./")


def _in_own_scheme(scheme: str, host: str, path: str) -> str:
    first, _, rest = path.lstrip("/").partition("/")
    if scheme in ("http", "https", "azure", "az", "abfss") and (azure := _AZURE_HOST.fullmatch(host.lower())):
        return f"{'wasbs' if azure[1] == 'blob' else 'abfss'}://{first}@{azure[0]}/{rest}"
    if scheme in ("http", "https"):
        if s3 := _S3_HOST.fullmatch(host.lower()):
            return f"s3://{s3[1]}{path}" if s3[1] else f"s3:/{path}"
        if host.lower() == "storage.googleapis.com":
            return f"gs:/{path}"
    if _TEMPLATE.search(host):
        return f"{scheme}://{host}{path}"
    return normalise_namespace(f"{scheme}://{host}") + path


def without_glob(url: str) -> tuple[str, bool]:
    """A glob stands for its folder. Also whether it picks only some of the files there.

    >>> without_glob("s3://lake/events/dt=*/*.parquet"), without_glob("s3://lake/in/orders_*.csv")
    (('s3://lake/events', False), ('s3://lake/in', True))
    """
    root = re.match(r"[^/:]*://[^/]*|file:|dbfs:|[^/]*", url)
    start = root.end() if root else 0
    parts = url[start:].split("/")
    globs = (at for at, part in enumerate(parts) if _GLOB.search(_without_templates(part)))
    end = next(globs, len(parts))
    folder = "/".join(parts[:end]).rstrip("/")
    if not folder and url[:start].endswith((":", "://")):
        folder = "/" if url[start:].startswith("/") else "."
    return url[:start] + folder, not all(_EVERY_FILE.fullmatch(part) for part in parts[end:] if part)


def _without_templates(part: str) -> str:
    return part if "{_partition_id}" in part else _TEMPLATE.sub("", part)


def holds_template(url: str) -> bool:
    """One in a closing partition folder does not count, since ingestion leaves those out."""
    parts = url.split("/")
    while re.match(r"[\w.-]+=", parts[-1]):
        parts.pop()
    return _TEMPLATE.search("/".join(parts)) is not None
