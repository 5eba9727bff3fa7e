"""Facts with the time they held: from `start`, up to but not including `end`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

Fact = TypeVar("Fact", bound=Hashable)


class Span(NamedTuple, Generic[Fact]):
    fact: Fact
    start: datetime
    end: datetime | None


def spans_of(history: Iterable[tuple[datetime, Iterable[Fact]]]) -> list[Span[Fact]]:
    """Turn the facts in force after each change into one span for each unbroken stretch."""
    spans: list[Span[Fact]] = []
    started: dict[Fact, datetime] = {}
    for at, facts in history:
        held = set(facts)
        spans.extend(Span(fact, started.pop(fact), at) for fact in started.keys() - held)
        started.update(dict.fromkeys(held - started.keys(), at))
    spans.extend(Span(fact, start, None) for fact, start in started.items())
    return spans


def sweep(
    spans: Sequence[Span[Fact]], first: datetime | None = None
) -> Iterator[tuple[datetime, list[Span[Fact]]]]:
    """Each instant at which a span starts or ends, and `first`, with the spans in force after it."""
    turns: dict[datetime, list[int]] = defaultdict(list)
    if first is not None:
        turns[first] = []
    for index, span in enumerate(spans):
        turns[span.start].append(index)
        if span.end is not None:
            turns[span.end].append(index)
    active: dict[int, Span[Fact]] = {}
    for at in sorted(turns):
        for index in turns[at]:
            if active.pop(index, None) is None:
                active[index] = spans[index]
        yield at, list(active.values())


def united(spans: Iterable[Span[Fact]]) -> list[Span[Fact]]:
    """Join the spans of each fact that overlap or touch."""
    joined: list[Span[Fact]] = []
    latest: dict[Fact, int] = {}
    for span in sorted(spans, key=lambda span: span.start):
        index = latest.get(span.fact)
        end = None if index is None else joined[index].end
        if index is None or (end is not None and end < span.start):
            latest[span.fact] = len(joined)
            joined.append(span)
        elif end is not None and (span.end is None or span.end > end):
            joined[index] = joined[index]._replace(end=span.end)
    return joined


def values_over_time(history: Iterable[tuple[datetime, Mapping[Hashable, Fact]]]) -> list[Span[Fact]]:
    return spans_of((at, state.values()) for at, state in history)


def without(span: Span[Fact], holes: Iterable[Span[Any]]) -> list[Span[Fact]]:
    """What is left of a span outside the holes."""
    left = []
    start: datetime | None = span.start
    for hole in sorted(holes, key=lambda hole: hole.start):
        if start is None or (span.end is not None and hole.start >= span.end):
            break
        if hole.start > start:
            left.append(Span(span.fact, start, hole.start))
        start = None if hole.end is None else max(start, hole.end)
    if start is not None and (span.end is None or start < span.end):
        left.append(Span(span.fact, start, span.end))
    return left
