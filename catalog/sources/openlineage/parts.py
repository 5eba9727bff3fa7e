"""Typed access to an event's JSON. What is optional and malformed becomes a warning, not an error."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, JobName, normalise
from catalog.model.secrets import without_login

MAX_BIGINT = 2**63 - 1


@lru_cache(maxsize=16384)
def identity(dataset: DatasetName) -> int:
    """Equal for spellings of one name."""
    return normalise(dataset).id


class Part:
    """One JSON object of an event, and the path to it. A missing object reads as an empty one."""

    __slots__ = ("members", "path", "warnings")

    def __init__(self, members: dict[str, Any], path: str, warnings: list[str]) -> None:
        self.members = members
        self.path = path
        self.warnings = warnings

    def __bool__(self) -> bool:
        return bool(self.members)

    def has(self, key: str) -> bool:
        return self.members.get(key) is not None

    def has_any(self, keys: frozenset[str]) -> bool:
        """Lets a reader pass over, in one step, the many facets that an event does not have."""
        return not keys.isdisjoint(self.members)

    def path_to(self, key: str) -> str:
        # A key can be a column's name, and every path below it would repeat a long one.
        return f"{self.path}.{key!s:.80}" if self.path else key

    def warn(self, key: str, problem: str) -> None:
        self.warnings.append(f"{self.path_to(key)} {problem}; it was left out")

    @property
    def is_deleted(self) -> bool:
        return self.members.get("_deleted") is True

    def part(self, key: str) -> "Part":
        value = self.members.get(key)
        if isinstance(value, dict):
            return Part(value, self.path_to(key) if value else self.path, self.warnings)
        if value is not None:
            self.warn(key, "must be an object")
        return Part({}, self.path, self.warnings) if self.members else self

    def facet(self, key: str) -> "Part":
        """Empty where the facet is missing or marked as deleted."""
        facet = self.part(key)
        return Part({}, facet.path, self.warnings) if facet.members and facet.is_deleted else facet

    def parts(self, key: str) -> Iterator["Part"]:
        items = self.members.get(key)
        if isinstance(items, list):
            path = self.path_to(key) if items else ""
            for index, item in enumerate(items):
                if isinstance(item, dict):
                    yield Part(item, f"{path}[{index}]", self.warnings)
                else:
                    self.warn(f"{key}[{index}]", "must be an object")
        elif items is not None:
            self.warn(key, "must be an array")

    def parts_by_column(self, key: str) -> Iterator[tuple[str, "Part"]]:
        columns = self.part(key)
        for column, value in columns.members.items():
            if isinstance(column, str) and column.strip() and isinstance(value, dict):
                yield column.strip(), Part(value, columns.path_to(column), self.warnings)
            else:
                columns.warn(column, "must be an object under a column's name")

    def text(self, key: str) -> str | None:
        """None for blank text. Numbers and booleans are taken as their JSON spelling."""
        value = self.members.get(key)
        if value is None:
            return None
        if isinstance(value, str):
            return value.strip() or None
        if isinstance(value, dict | list):
            self.warn(key, "must be text")
            return None
        return str(value).lower()

    def word(self, key: str) -> str | None:
        """A value of an enumeration, in capitals."""
        text = self.text(key)
        return text and text.upper()

    def name(self, key: str) -> str | None:
        """Text without which this part is of no use."""
        value = self.members.get(key)
        if isinstance(value, str) and (text := value.strip()):
            return text
        try:
            return self.required_text(key)
        except InvalidRecord as error:
            self.warnings.append(f"{error}; the entry was left out")
            return None

    def flag(self, key: str) -> bool | None:
        value = self.members.get(key)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str) and value.lower() in ("true", "false"):
            return value.lower() == "true"
        self.warn(key, "must be true or false")
        return None

    def number(self, key: str) -> float | None:
        value = self.members.get(key)
        if value is None:
            return None
        try:
            if not isinstance(value, bool) and math.isfinite(number := float(value)):
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        self.warn(key, "must be a finite number")
        return None

    def count(self, key: str) -> int | None:
        number = self.number(key)
        if number is None:
            return None
        value = self.members[key]
        whole = value if isinstance(value, int) else int(number)
        if number.is_integer() and 0 <= whole <= MAX_BIGINT:
            return whole
        self.warn(key, f"must be a whole number from 0 to {MAX_BIGINT}")
        return None

    def dataset_name(self) -> DatasetName | None:
        namespace = self.name("namespace")
        name = namespace and self.name("name")
        return DatasetName(namespace, name) if namespace and name else None

    def job_name(self) -> JobName | None:
        namespace = self.name("namespace")
        name = namespace and self.name("name")
        return JobName(without_login(namespace), name) if namespace and name else None

    def required_text(self, key: str) -> str:
        value = self.members.get(key)
        if isinstance(value, str) and (text := value.strip()):
            return text
        problem = "is missing" if value is None else "is empty" if isinstance(value, str) else "must be text"
        raise InvalidRecord(f"{self.path_to(key)} {problem}")

    def required_part(self, key: str) -> "Part":
        value = self.members.get(key)
        if not isinstance(value, dict):
            raise InvalidRecord(
                f"{self.path_to(key)} {'is missing' if value is None else 'must be an object'}"
            )
        return Part(value, self.path_to(key), self.warnings)

    def required_parts(self, key: str) -> list["Part"]:
        """The array may be missing, but nothing in it may be lost."""
        strict = Part(self.members, self.path, [])
        parts = [Part(part.members, part.path, self.warnings) for part in strict.parts(key)]
        if strict.warnings:
            raise InvalidRecord(strict.warnings[0].partition(";")[0])
        return parts
