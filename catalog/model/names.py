"""The names that statements refer to, their URNs, and which spellings are the same."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from catalog.model.errors import InvalidRecord
from catalog.model.ids import digest, digest_beside
from catalog.model.namespaces import (
    DEFAULT_NAMESPACE,
    has_folder,
    namespace_key,
    normalise_namespace,
    platform_of,
)

_QUOTED_PART = re.compile(r'(?<![^.])(?:"((?:[^"]|"")+)"|`([^`]+)`|\[([^\]]+)\])(?![^.])')
_ID_NAMESPACE = "id:"
EXTERNAL_ID_URN = f"urn:dataset:{_ID_NAMESPACE}"
# A Dagster asset only stands for the table or file that it writes.
_ASSETS = "dagster://"
ASSET_URN = f"urn:dataset:{_ASSETS}"
# Index entries are cut to this many characters, so that a name of any length fits.
INDEXED_LENGTH = 255


class LabelKind(StrEnum):
    OWNER = "owner"
    TAG = "tag"
    TERM = "term"

    @property
    def entity_kind(self) -> str:
        """Its name in the public `EntityKind`."""
        return "GLOSSARY_TERM" if self is LabelKind.TERM else self.name


class DatasetName(Struct, frozen=True, order=True, array_like=True, tag="dataset"):
    namespace: str
    name: str

    @property
    def id(self) -> int:
        """Equal for every spelling of a normalised name."""
        return _dataset_id(self.namespace, self.name)

    @property
    def urn(self) -> str:
        return f"urn:dataset:{self.namespace}:{_escape(self.name)}"

    def column_urn(self, column: str) -> str:
        return f"urn:column:{self.namespace}:{_escape(self.name)}:{_escape(column)}"

    def column_key(self, column: str) -> str:
        return case_blind(column) if platform_of(self.namespace).columns_ignore_case else column

    def column_id(self, column: str) -> int:
        """Call this on a dataset's chosen name, not on one of its aliases."""
        return _column_id(self.namespace, self.name, column)


class JobName(Struct, frozen=True, order=True, array_like=True, tag="job"):
    namespace: str
    name: str

    @property
    def id(self) -> int:
        return _job_id(self.namespace, self.name)

    @property
    def urn(self) -> str:
        return f"urn:job:{self.namespace}:{_escape(self.name)}"


class RunName(Struct, frozen=True, order=True, array_like=True):
    """Run ids repeat across jobs, so the job is part of the name."""

    job: JobName
    run_id: str

    @property
    def id(self) -> int:
        return digest("run", self.job.id, self.run_id)


class LabelName(Struct, frozen=True, order=True, array_like=True, tag="label"):
    """An owner, a tag or a glossary term. Letter case is ignored."""

    kind: LabelKind
    name: str

    @property
    def id(self) -> int:
        return digest("label", self.kind, self.name.lower())

    @property
    def urn(self) -> str:
        return f"urn:{self.kind}:{self.name}"


class DocumentName(Struct, frozen=True, order=True, array_like=True, tag="document"):
    """A file that is read again and again, each version replacing the last."""

    origin: str
    path: str

    @property
    def id(self) -> int:
        return digest("document", self.origin, self.path)

    @property
    def kind(self) -> Literal["file", "project", "scanned"]:
        """A dbt project's target and a database's objects are documents too, with paths that no file has."""
        return "project" if self.path.startswith("dbt:") else "scanned" if "//" in self.path else "file"


class QueryName(Struct, frozen=True, order=True, array_like=True, tag="query"):
    """A statement from a query log, however often it ran. It is known by its hash alone."""

    id: int


Subject = DatasetName | JobName | LabelName | DocumentName | QueryName


def case_blind(name: str) -> str:
    # An accent can be a character of its own or part of its letter, depending on who saved the file.
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.lower())


@lru_cache(maxsize=8192)
def _dataset_id(namespace: str, name: str) -> int:
    folded = case_blind(name) if platform_of(namespace).names_ignore_case else name
    return digest("dataset", namespace_key(namespace), folded)


@lru_cache(maxsize=16384)
def _column_id(namespace: str, name: str, column: str) -> int:
    return digest_beside(
        _dataset_id(namespace, name), "column", DatasetName(namespace, name).column_key(column)
    )


@lru_cache(maxsize=4096)
def _job_id(namespace: str, name: str) -> int:
    return digest("job", namespace, name)


def normalise(dataset: DatasetName) -> DatasetName:
    """Remove the differences that never matter: quoting, default port, parameters, stray slashes."""
    namespace = normalise_namespace(dataset.namespace) or DEFAULT_NAMESPACE
    name = dataset.name.strip()
    holds = platform_of(namespace).holds
    if holds == "objects":
        name = name.strip("/") or "/"
    elif holds == "paths":
        name = name.rstrip("/") or "/"
        if "://" in namespace and not has_folder(namespace) and not name.startswith("/"):
            name = f"/{name}"
    elif holds != "topics":
        name = unquote(name)
    return DatasetName(namespace, name)


def unquote(name: str) -> str:
    """
    >>> unquote('"shop".[Order Lines].`id`')
    'shop.Order Lines.id'
    """
    return _QUOTED_PART.sub(lambda part: part[2] or part[3] or part[1].replace('""', '"'), name)


def preference(dataset: DatasetName) -> tuple[bool, bool, bool, bool, bool, int, str]:
    """Sorts the names of one dataset: a table before a path, the most qualified, then by alphabet."""
    in_files = platform_of(dataset.namespace).holds_files
    return (
        is_external_id(dataset) or dataset.namespace.startswith(_ASSETS),
        is_path(dataset),
        in_files,
        dataset.namespace == DEFAULT_NAMESPACE,
        # OpenLineage's name for a Glue table has no dots.
        not (dataset.namespace.startswith("arn:aws:glue:") and dataset.name.startswith("table/")),
        -dataset.name.count("."),
        dataset.urn.lower(),
    )


def external_id(namespace: str, given_id: str) -> DatasetName:
    """A tool's own id for a dataset: one more name, which resolves but is never the one shown."""
    return DatasetName(_ID_NAMESPACE + normalise_namespace(namespace), given_id.strip())


def is_external_id(dataset: DatasetName) -> bool:
    return dataset.namespace.startswith(_ID_NAMESPACE)


def is_path(dataset: DatasetName) -> bool:
    """Spark names a table of a folder-based catalog by the folder plus `db.table`: that is no path."""
    if not platform_of(dataset.namespace).holds_files:
        return False
    return "/" in dataset.name or not has_folder(dataset.namespace)


def tail_key(name: str) -> str:
    """The name backwards, so that an index finds it by any trailing part."""
    return name.lower()[::-1][:INDEXED_LENGTH]


def sort_key(name: str) -> str:
    return name.lower()[:INDEXED_LENGTH]


def _escape(name: str) -> str:
    return name.replace("%", "%25").replace(":", "%3A")


def _unescape(name: str) -> str:
    return re.sub("%(25|3[Aa])", lambda code: "%" if code[1] == "25" else ":", name)


def _split_urn(text: str, kind: str, shape: str) -> list[str] | None:
    prefix = f"urn:{kind}:"
    if not text.lower().startswith(prefix):
        return None
    count = shape.count(":")
    namespace, *names = text[len(prefix) :].rsplit(":", count)
    if len(names) != count or not namespace or not all(names):
        raise InvalidRecord(f"a {kind} URN has the form {prefix}{shape}")
    return [namespace, *map(_unescape, names)]


def parse_dataset_urn(text: str) -> DatasetName | None:
    """None where the text is not a dataset URN at all; an error where it is a broken one."""
    parts = _split_urn(text, "dataset", "NAMESPACE:NAME")
    return DatasetName(*parts) if parts else None


def parse_column_urn(text: str) -> tuple[DatasetName, str] | None:
    parts = _split_urn(text, "column", "NAMESPACE:DATASET:COLUMN")
    return (DatasetName(parts[0], parts[1]), parts[2]) if parts else None


def parse_job_urn(text: str) -> JobName | None:
    parts = _split_urn(text, "job", "NAMESPACE:NAME")
    return JobName(*parts) if parts else None


class Place(Struct, frozen=True, omit_defaults=True):
    """Where names that do not say so belong: `--namespace`, `--database` and `--default-schema`."""

    namespace: str = DEFAULT_NAMESPACE
    database: str | None = None
    schema: str | None = None

    def qualify(self, parts: tuple[str, ...]) -> DatasetName:
        platform = platform_of(normalise_namespace(self.namespace))
        if platform.holds in ("tables", "unknown"):
            schema = self.schema or (platform.default_schema if self.database else None)
            if len(parts) == 1 and schema:
                parts = (schema, *parts)
            if len(parts) < platform.depth and self.database:
                parts = (self.database, *parts)
        return DatasetName(self.namespace, ".".join(parts))
