"""`--include` and `--exclude`, for things whose names have only one part."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from catalog.model.records import Notice
from catalog.sources.patterns import Patterns
from catalog.sources.services.visit import Visit


class Choice:
    def __init__(self, visit: Visit) -> None:
        self._label, self._patterns = visit.label, Patterns(visit.options.include, visit.options.exclude)

    def __call__(self, name: str) -> bool:
        return self._patterns.admit(lambda pattern: fnmatchcase(name.lower(), pattern.lower()))

    def warnings(self) -> Iterator[Notice]:
        return self._patterns.warnings(self._label)
