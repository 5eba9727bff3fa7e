"""The difference between two texts, as `diff -u` writes it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

_CONTEXT = 3
# Matching takes a bit of memory for each pair of lines. Past this, the changed stretch is replaced whole.
_MAX_PAIRS = 400_000_000


class _Change(NamedTuple):
    old: range
    new: range


def unified_diff(before: str, after: str) -> str:
    r"""
    >>> unified_diff("SELECT a\nFROM t", "SELECT b\nFROM t")
    '@@ -1,2 +1,2 @@\n-SELECT a\n+SELECT b\n FROM t\n'
    """
    old, new = _lines(before), _lines(after)
    hunks: list[list[_Change]] = []
    for change in _changes(old, new):
        if not hunks or change.old.start - hunks[-1][-1].old.stop > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    return "".join(f"{line}\n" for hunk in hunks for line in _hunk(hunk, old, new))


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _changes(old: Sequence[str], new: Sequence[str]) -> Iterator[_Change]:
    start = _in_common(old, new)
    end = _in_common(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    same = []
    if len(old) * len(new) <= _MAX_PAIRS:
        # Numbers, since the library would take two lines with one hash for the same.
        numbers = {line: number for number, line in enumerate((*old, *new))}
        steps = Indel.opcodes([numbers[line] for line in old], [numbers[line] for line in new])
        same = [
            (step.src_start, step.dest_start, step.src_end - step.src_start)
            for step in steps
            if step.tag == "equal"
        ]
    old_at = new_at = 0
    for old_start, new_start, length in (*same, (len(old), len(new), 0)):
        if (old_start, new_start) != (old_at, new_at):
            yield _Change(range(start + old_at, start + old_start), range(start + new_at, start + new_start))
        old_at, new_at = old_start + length, new_start + length


def _in_common(old: Sequence[str], new: Sequence[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((number for number, (one, other) in pairs if one != other), min(len(old), len(new)))


def _hunk(changes: Sequence[_Change], old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    first, last = changes[0], changes[-1]
    above, below = min(_CONTEXT, first.old.start), min(_CONTEXT, len(old) - last.old.stop)
    at = first.old.start - above
    before, after = _span(at, last.old.stop + below), _span(first.new.start - above, last.new.stop + below)
    yield f"@@ -{before} +{after} @@"
    for change in changes:
        yield from (f" {line}" for line in old[at : change.old.start])
        yield from (f"-{old[number]}" for number in change.old)
        yield from (f"+{new[number]}" for number in change.new)
        at = change.old.stop
    yield from (f" {line}" for line in old[at : at + below])


def _span(start: int, stop: int) -> str:
    return f"{start + 1 if stop > start else start},{stop - start}"
