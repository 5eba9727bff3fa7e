"""The one place that reads CSV and its relatives, as spreadsheets and database clients save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from catalog.model.records import Rejection
from catalog.sources.fields import plain, quoted
from catalog.sources.located import Found, Located, at_line
from catalog.sources.text import UnreadableFile

IsHeader = Callable[[list[str]], bool]

MAX_TITLE_LINES = 30
MAX_LONG_CELL = 5_000_000

_SEPARATORS = ",;\t|"
_DECLARED_SEPARATOR = re.compile(r'\s*"?sep=(.)', re.IGNORECASE)
_NULLS = frozenset(("NULL", "\\N"))
# Ruled lines, row counts, comments and code fences.
_DECORATION = re.compile(r"[-+=:\s\x1a]*|\(\d+ rows?(?: affected)?\)|#.*|```\w*")


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    cells: list[str]


def find_header(head: str, is_header: IsHeader) -> Header | None:
    """The first line that reads as a header under some separator. Lines above it are titles."""
    declared = _DECLARED_SEPARATOR.match(head)
    candidates = (
        Header(number, separator, cells)
        for number, line in enumerate(head.split("\n")[:MAX_TITLE_LINES], 1)
        for separator in (declared[1] if declared else _SEPARATORS)
        if is_header(cells := _cells(line, separator))
    )
    found = list(candidates)
    # A title can be one word that would also do for a header.
    wide = [header for header in found if sum(map(bool, header.cells)) > 1]
    return next(iter(wide or found), None)


def _cells(line: str, separator: str) -> list[str]:
    try:
        return _trimmed(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
    except (csv.Error, ValueError):
        return []


def _trimmed(cells: list[str]) -> list[str]:
    return ["" if cell in _NULLS else cell for cell in (cell.strip("\ufeff\0").strip() for cell in cells)]


def read_table(lines: Iterator[str], header: Header, file: str) -> Iterator[Found]:
    """Each row as a mapping from the header's cells, as written, to its own."""
    names = header.cells
    for name, times in Counter(filter(None, map(plain, names))).items():
        if times > 1:
            raise UnreadableFile(f"the header at line {header.line} has {quoted(name)} twice")
    for line, cells in _rows(islice(lines, header.line, None), header):
        place = at_line(file, line)
        if isinstance(cells, str):
            yield Rejection(place, cells)
        elif cells == names or _is_decoration(cells):
            continue
        elif len(cells) == 1 < len(names) and " " in cells[0]:
            yield Rejection(place, "this reads as a note, not a row. Remove it, or start it with #.")
        elif any(cells[len(names) :]):
            yield Rejection(
                place,
                f"the row has {len(cells)} cells and the header {len(names)}. "
                f"Put a value that holds {header.separator!r} in double quotes.",
            )
        else:
            yield Located(place, {name: cell for name, cell in zip_longest(names, cells) if name})


def long_cells(rows: Iterator[Found]) -> Iterator[Found]:
    """For a table whose cells hold whole scripts. The limit is the process's, so it is put back after."""
    usual = csv.field_size_limit(MAX_LONG_CELL)
    try:
        yield from rows
    finally:
        csv.field_size_limit(usual)


def _is_decoration(cells: list[str]) -> bool:
    return not cells or (
        _DECORATION.fullmatch(cells[0]) is not None
        and (cells[0].startswith("# ") or not "".join(cells[1:]).strip("-+=: "))
    )


def _rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's line, and its cells or why it has none. A stray quote costs only its own line."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    number = header.line + 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=header.separator, skipinitialspace=True, strict=True):
                yield number, _trimmed(cells)
                number += len(taken)
                taken.clear()
            return
        except csv.Error:
            # Spaces after a closing quote are harmless.
            cells = _cells(taken[0], header.separator) if taken[0].count('"') % 2 == 0 else []
            problem = f"a quote is not closed, or a cell is over {csv.field_size_limit():,} characters"
            yield number, cells or problem
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
