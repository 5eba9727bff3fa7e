"""A JSON file's values, one at a time: an object, an array's items, JSON Lines, or objects end to end."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from catalog.model.errors import InvalidRecord
from catalog.model.records import Notice, Rejection
from catalog.sources.fields import quoted
from catalog.sources.json_values import MAX_KEPT_CHARACTERS, kept_text, loads
from catalog.sources.located import Found, Located, at_line
from catalog.sources.text import MAX_CHARACTERS, too_large

# Between records: also commas, the marks of files joined by `cat`, RFC 7464's separator and Ctrl-Z.
_BETWEEN = re.compile(r"[\s,\ufeff\x1a\0]*")
# An error this close to the end of the buffer may only mean that a word or an escape was cut in two.
_LONGEST_WORD = 16
_LONGEST_INDENT = 64


class _Window:
    """The part of the text that is in memory, and the position reached."""

    def __init__(self, chunks: Iterator[str]) -> None:
        self._chunks = chunks
        self.text, self.position, self.line = "", 0, 1

    def grow(self) -> bool:
        """At least double what lies ahead, so that a long value is parsed a bounded number of times."""
        ahead = len(self.text) - self.position
        if ahead > MAX_CHARACTERS:
            raise too_large(f"the value at line {self.line}", MAX_CHARACTERS)
        behind = min(self.position, _LONGEST_INDENT)
        parts, added = [self.text[self.position - behind :]], 0
        while added <= min(ahead, MAX_CHARACTERS - ahead) and (chunk := next(self._chunks, "")):
            parts.append(chunk)
            added += len(chunk)
        if added:
            self.text, self.position = "".join(parts), behind
        return added > 0

    def move(self, position: int) -> None:
        self.line += self.text.count("\n", self.position, position)
        self.position = position

    def peek(self) -> str:
        """Move to the next character that matters, and return it; empty at the end."""
        while True:
            gap = _BETWEEN.match(self.text, self.position)
            self.move(gap.end() if gap else self.position)
            if self.position < len(self.text) or not self.grow():
                return self.text[self.position : self.position + 1]

    def indent(self) -> str:
        before = self.text[max(self.position - _LONGEST_INDENT, 0) : self.position]
        found = re.search(r"\n([ \t]+)\Z", before)
        return found[1] if found else ""

    def skip_to(self, pattern: re.Pattern[str]) -> str:
        """Move past the pattern's next match, or to the end. Returns the start of what was passed."""
        passed = ""
        while True:
            found = pattern.search(self.text, self.position)
            end = found.end() if found else max(len(self.text) - _LONGEST_INDENT - 2, self.position)
            if len(passed) < 2 * MAX_KEPT_CHARACTERS:
                passed += self.text[self.position : end]
            self.move(end)
            if found:
                return passed
            if not self.grow():
                passed += self.text[self.position :]
                self.move(len(self.text))
                return passed


class _Reader:
    def __init__(self, chunks: Iterator[str], file: str, by_line: bool) -> None:
        self._window, self._file, self._by_line = _Window(chunks), file, by_line
        self._repeated: list[str] = []
        # Only finds where a value ends; `loads` reads it, as it reads an HTTP body.
        self._scanner = json.JSONDecoder(object_pairs_hook=self._note_repeats, parse_int=len, strict=False)
        # How many items of the current array have been met; None outside one.
        self._item: int | None = None

    def _note_repeats(self, pairs: list[tuple[str, object]]) -> None:
        if len(dict(pairs)) < len(pairs):
            self._repeated += [key for key, times in Counter(key for key, _ in pairs).items() if times > 1]

    def values(self) -> Iterator[Found]:
        window = self._window
        while mark := window.peek():
            if mark == ("[" if self._item is None else "]"):
                self._item = 0 if mark == "[" else None
                window.move(window.position + 1)
            else:
                yield from self._value()
        if self._item is not None:
            yield Rejection(self._file, "not valid JSON: the file ends before its array does")

    def _value(self) -> Iterator[Found]:
        window = self._window
        place = at_line(self._file, window.line)
        if self._item is not None:
            self._item += 1
            place += f" (item {self._item})"
        try:
            end = self._end_of_value()
        except json.JSONDecodeError as error:
            yield self._skip_broken(place, self._explained(error))
            return
        except RecursionError:
            yield self._skip_broken(place, "nested too deeply")
            return
        text = window.text[window.position : end]
        window.move(end)
        self._by_line |= self._item is None and text.startswith("{")
        for key in dict.fromkeys(self._repeated):
            yield Notice(place, f"the key {quoted(key)} is repeated in one object; only the last is read")
        try:
            yield Located(place, loads(text))
        except InvalidRecord as error:
            yield Rejection(place, str(error), kept_text(text))

    def _end_of_value(self) -> int:
        window = self._window
        while True:
            self._repeated = []
            try:
                end = self._scanner.raw_decode(window.text, window.position)[1]
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(window.text) - _LONGEST_WORD
                if not (cut and window.grow()):
                    raise
            else:
                if end < len(window.text) or not window.grow():
                    return end

    def _explained(self, error: json.JSONDecodeError) -> str:
        window = self._window
        if not error.doc[error.pos : error.pos + _LONGEST_WORD].strip():
            return "it is cut short"
        line = window.line + window.text.count("\n", window.position, error.pos)
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return f"{cause[0].lower()}{cause[1:]} at line {line}"

    def _skip_broken(self, place: str, cause: str) -> Rejection:
        """Go on at the next line that starts a record as this one did."""
        window = self._window
        first, indent = window.line, "" if self._item is None else window.indent()
        # An unindented object that follows a comma, a colon or a bracket may be a part of the broken one.
        after = "" if indent or self._by_line else r"(?<![,:\[])"
        passed = window.skip_to(re.compile(rf"{after}\n{indent}(?=\{{)"))
        if not indent or window.position == len(window.text):
            self._item = None
        last = window.line - passed.count("\n", len(passed.rstrip()))
        skipped = f". Lines {first} to {last} are skipped." if last > first else ""
        return Rejection(place, f"not valid JSON: {cause}{skipped}", kept_text(passed))


def read_json(chunks: Iterator[str], file: str, *, by_line: bool = False) -> Iterator[Found]:
    """Memory holds one value at a time. `by_line` says that the file's name promises JSON Lines."""
    return _Reader(chunks, file, by_line).values()
