"""YAML as plain data. Every scalar stays text, so `no` and `010` are names; tags run nothing."""

from collections.abc import Iterator
from typing import Any

import yaml

from catalog.model.records import Rejection
from catalog.sources.fields import quoted
from catalog.sources.json_values import whole_characters
from catalog.sources.located import Found, Located, at_line
from catalog.sources.text import UnreadableFile

MAX_NESTING = 100
# Aliases may add this much to a file, counted in characters.
MAX_EXPANSION = 20_000_000

_VALUE_WEIGHT = 10
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Builder:
    """Builds from the parser's events, which is where nesting and aliases can be bounded."""

    def __init__(self, text: str, file: str) -> None:
        self._events: Iterator[Any] = yaml.parse(text, _LOADER)
        self._file = file
        # Each anchor's value, weight and height.
        self._anchors: dict[str, tuple[object, int, int]] = {}
        self._weight = self._expansion = self._deepest = 0
        self._problems: list[Rejection] = []

    def values(self) -> Iterator[Found]:
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                root = next(self._events)
                for record in self._children() if isinstance(root, yaml.SequenceStartEvent) else [root]:
                    value = self._value(record, 0)
                    yield from self._problems
                    self._problems.clear()
                    if value is not None:
                        yield Located(at_line(self._file, _line(record)), value)

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _value(self, event: Any, depth: int) -> object:
        if isinstance(event, yaml.AliasEvent):
            return self._aliased(event, depth)
        before, deepest_before, self._deepest = self._weight, self._deepest, 0
        self._reach(depth, event)
        self._weight += _VALUE_WEIGHT
        value: object
        if isinstance(event, yaml.ScalarEvent):
            self._weight += len(event.value)
            value = None if not event.style and event.value in _NULLS else whole_characters(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(child, depth + 1) for child in self._children()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._weight - before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _reach(self, depth: int, event: Any) -> None:
        if depth > MAX_NESTING:
            raise UnreadableFile(f"line {_line(event)} is nested more than {MAX_NESTING} levels deep")
        self._deepest = max(self._deepest, depth)

    def _aliased(self, event: Any, depth: int) -> object:
        if event.anchor not in self._anchors:
            raise UnreadableFile(f"line {_line(event)} uses *{event.anchor}, which is not defined before it")
        value, weight, height = self._anchors[event.anchor]
        self._reach(depth + height, event)
        self._weight += weight
        self._expansion += weight
        if self._expansion > MAX_EXPANSION:
            raise UnreadableFile(f"its aliases expand to more than {MAX_EXPANSION:,} characters")
        return value

    def _mapping(self, depth: int) -> dict[str, object]:
        own: dict[str, object] = {}
        merged: dict[str, object] = {}
        for event in self._children():
            key, value = self._value(event, depth), self._value(next(self._events), depth)
            key = getattr(event, "value", "") if key is None else key
            if not isinstance(key, str):
                raise UnreadableFile(f"not valid YAML: the key at line {_line(event)} is not text")
            if key == "<<" and not getattr(event, "style", None):
                for base in value if isinstance(value, list) else [value]:
                    merged = (base if isinstance(base, dict) else {}) | merged
            elif key in own:
                reason = f"the key {quoted(key)} is repeated; only the first is read"
                self._problems.append(Rejection(at_line(self._file, _line(event)), reason))
            else:
                own[key] = value
        return merged | own


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def read_yaml(text: str, file: str) -> list[Found]:
    """Each document, or each item of a document that is a list. Broken syntax refuses the whole file."""
    try:
        return list(_Builder(text, file).values())
    except yaml.MarkedYAMLError as error:
        # The library's own message quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        tabs = "\t" in "".join(text.split("\n", line)[line - 1 : line])
        fix = ". Indent with spaces, not tabs." if tabs else ""
        raise UnreadableFile(f"not valid YAML: {error.problem} at line {line}{fix}") from None
    except yaml.YAMLError:
        raise UnreadableFile("not valid YAML: it holds a control character") from None
