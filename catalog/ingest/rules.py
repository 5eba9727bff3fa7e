"""The rules that turn a name as written into the name that is stored."""

import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

import msgspec
import yaml

from catalog.model.errors import CatalogError, InvalidRecord
from catalog.model.fold.flow.classifier import Classifier
from catalog.model.names import DatasetName, JobName, is_path, normalise
from catalog.model.namespaces import platform_of

MAX_NAME_LENGTH = 10_000

_STAGING = re.compile(r"(?<=[^./])__dbt_(?:tmp|backup)\d*$", re.IGNORECASE)
_PARTITION = re.compile(r"[\w.-]+=[^=]*")
_NUMBERED_PARTITION = re.compile(r"[\w.-]+=[\d*][^=]*")
# The files that engines write into a partition, as against a named file that happens to lie in one.
_PART_FILE = re.compile(r"(?:\*|_|\d|part[-_.]|(?:data|file)(?:[-_.]?\d|\.)|[0-9a-f]{8}-?[0-9a-f]{4}).*")


class Named(NamedTuple):
    name: DatasetName
    # A partition, a dated table or a staging table stands for its dataset, but dropping it drops nothing.
    is_piece: bool = False
    is_staging: bool = False


class _Rewrite(msgspec.Struct, forbid_unknown_fields=True):
    match: str
    to: str


class _Section(msgspec.Struct, forbid_unknown_fields=True):
    rewrite: tuple[_Rewrite, ...] = ()
    ignore: tuple[str, ...] = ()


class _Personal(msgspec.Struct, forbid_unknown_fields=True):
    match: str
    category: Annotated[str, msgspec.Meta(min_length=1)]


class _PersonalSection(msgspec.Struct, forbid_unknown_fields=True):
    patterns: tuple[_Personal, ...] = ()
    never: tuple[str, ...] = ()
    built_in: Literal["true", "True", "yes", "on", "false", "False", "no", "off"] = "true"

    def classifier(self) -> Classifier:
        return Classifier(
            [(re.compile(each.match, re.IGNORECASE), each.category) for each in self.patterns],
            [re.compile(each, re.IGNORECASE) for each in self.never],
            self.built_in.lower() in ("true", "yes", "on"),
        )


class _RulesFile(msgspec.Struct, forbid_unknown_fields=True):
    datasets: _Section = msgspec.field(default_factory=_Section)
    jobs: _Section = msgspec.field(default_factory=_Section)
    personal_data: _PersonalSection = msgspec.field(default_factory=_PersonalSection)


@dataclass(frozen=True)
class _Patterns:
    rewrites: tuple[tuple[re.Pattern[str], str], ...] = ()
    ignored: tuple[re.Pattern[str], ...] = ()

    @classmethod
    def compile(cls, section: _Section) -> Self:
        rewrites = tuple((re.compile(rule.match), rule.to) for rule in section.rewrite)
        for pattern, replacement in rewrites:
            pattern.sub(replacement, "")  # Refuses a reference to a group that the pattern lacks.
        return cls(rewrites, tuple(map(re.compile, section.ignore)))

    def apply(self, name: str) -> str | None:
        if any(pattern.search(name) for pattern in self.ignored):
            return None
        for pattern, replacement in self.rewrites:
            name = pattern.sub(replacement, name) or name
        return name


class NameRules:
    def __init__(
        self,
        datasets: _Patterns | None = None,
        jobs: _Patterns | None = None,
        classifier: Classifier | None = None,
    ) -> None:
        self.classifier = classifier or Classifier()
        self._datasets = datasets or _Patterns()
        self._jobs = jobs or _Patterns()
        self._known: dict[DatasetName, Named | None] = {}

    @classmethod
    def load(cls, path: Path | None) -> Self:
        if path is None:
            return cls()
        try:
            given = msgspec.convert(yaml.load(path.read_bytes(), yaml.BaseLoader) or {}, _RulesFile)
            return cls(
                _Patterns.compile(given.datasets),
                _Patterns.compile(given.jobs),
                given.personal_data.classifier(),
            )
        except re.error as error:
            raise CatalogError(f"{path}: {error.pattern!r} is not a usable pattern: {error.msg}") from None
        except (OSError, IndexError, yaml.YAMLError, msgspec.ValidationError) as error:
            raise CatalogError(f"{path}: cannot read the name rules: {error}") from None

    def dataset(self, written: DatasetName) -> Named | None:
        """None where the name is ignored."""
        try:
            return self._known[written]
        except KeyError:
            if len(self._known) > 5_000:
                self._known.clear()
            named = self._known[written] = self._dataset(written)
            return named

    def _dataset(self, written: DatasetName) -> Named | None:
        plain = normalise(written)
        check_name(plain.namespace, "a dataset's namespace")
        check_name(plain.name, "a dataset's name")
        whole = _without_partitions(plain.name) if is_path(plain) else plain.name
        base = whole if platform_of(plain.namespace).holds == "topics" else _STAGING.sub("", whole)
        name = self._datasets.apply(base)
        if name is None:
            return None
        return Named(DatasetName(plain.namespace, name), name != plain.name, base != whole)

    def knowing(self, same: Iterable[tuple[DatasetName, DatasetName]]) -> "NameRules":
        """Rules for one event. A `key=value` folder that it gives as a table's own is not a partition."""
        tables = {
            folder: self.dataset(table)
            for pair in same
            for folder, table in (pair, pair[::-1])
            if "=" in folder.name and _is_named_folder(normalise(folder)) and not is_path(normalise(table))
        }
        if not tables:
            return self
        rules = copy(self)
        rules._known = tables
        return rules

    def job(self, written: JobName) -> JobName | None:
        check_name(written.namespace, "a job's namespace")
        check_name(written.name, "a job's name")
        name = self._jobs.apply(written.name)
        return None if name is None else JobName(written.namespace, name)


def check_name(name: str, what: str) -> None:
    if not name.strip():
        raise InvalidRecord(f"{what} is empty")
    if len(name) > MAX_NAME_LENGTH:
        raise InvalidRecord(f"{what} ({name[:40]}...) is longer than {MAX_NAME_LENGTH:,} characters")


def _is_named_folder(name: DatasetName) -> bool:
    last = name.name.rpartition("/")[2]
    return is_path(name) and bool(_PARTITION.fullmatch(last)) and not _NUMBERED_PARTITION.fullmatch(last)


def _without_partitions(path: str) -> str:
    """
    >>> _without_partitions("events/region=eu/dt=2026-01-10/part-0.parquet")
    'events'
    >>> _without_partitions("env=prod/dt=2026-01-10/orders.csv")
    'env=prod/orders.csv'
    """
    if "=" not in path:
        return path
    parts = path.split("/")
    if len(parts) > 1 and _PARTITION.fullmatch(parts[-2]) and _PART_FILE.fullmatch(parts[-1]):
        parts.pop()
    while parts and _PARTITION.fullmatch(parts[-1]):
        parts.pop()
    # Higher up, `env=prod` more likely tells two datasets apart than splits one.
    return "/".join(part for part in parts if not _NUMBERED_PARTITION.fullmatch(part)) or "/"
