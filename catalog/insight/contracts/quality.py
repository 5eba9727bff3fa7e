"""The terms about values, judged by the checks and measurements that others reported."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from math import inf, ulp
from typing import NamedTuple

from catalog.insight.contracts.bounds import keeps_to
from catalog.insight.contracts.shape import STATE_OF
from catalog.insight.wording import title_of
from catalog.model.contracts import Metric, Term, TermState
from catalog.store.reads.contracts import Checked, Facts, Measured
from catalog.store.reads.series import NULL_COUNT, NULL_RATIO, ROW_COUNT
from catalog.store.trust import WINDOW

# As OpenLineage, Great Expectations and dbt name these tests. dbt adds the model and the column.
_TESTS = {
    Metric.NULLS: re.compile(
        r"not_?null|expect_?column_?values_?to_?not_?be_?null|(?:source_)?not_null_(.+)"
    ),
    Metric.DUPLICATES: re.compile(r"unique|expect_?column_?values_?to_?be_?unique|(?:source_)?unique_(.+)"),
}
_SERIES = {Metric.ROWS: ROW_COUNT, Metric.LEAST: "min", Metric.GREATEST: "max"}


class _Sign(NamedTuple):
    """The range in which one observation puts a term's number, in the term's unit."""

    at: datetime
    low: float
    high: float
    evidence: str


class Observed:
    def __init__(self, facts: Facts, time: datetime) -> None:
        self._key = facts.name.column_key
        self._measured: dict[tuple[str, str], Measured] = {}
        self._checked: dict[str, list[Checked]] = defaultdict(list)
        for each in sorted(facts.measured, key=lambda each: each.at):
            if each.at + WINDOW > time:
                self._measured[each.name.lower(), self._key(each.column or "")] = each
        for check in facts.checked:
            if check.at + WINDOW > time:
                self._checked[self._key(check.column or "")].append(check)

    def judge(self, term: Term) -> tuple[TermState, str, datetime | None]:
        """The latest observation that settles it counts. At one instant, a breach does."""
        signs = list(self._signs(term))
        found = [
            (STATE_OF[keeps_to(term.bounds, sign.low, sign.high)], sign.evidence, sign.at)
            for sign in signs
            if not any(new.at > sign.at and (new.low > sign.high or new.high < sign.low) for new in signs)
        ]
        found += [(STATE_OF[not each.failed], _outcome(each), each.at) for each in self._own_checks(term)]
        if not found or (term.problem and all(each[0] is TermState.UNKNOWN for each in found)):
            return TermState.UNKNOWN, term.problem or _lacking(term), None
        state, evidence, at = max(
            found, key=lambda each: (each[0] is not TermState.UNKNOWN, each[2], each[0] is TermState.BREACHED)
        )
        return state, evidence + (" That does not settle it." if state is TermState.UNKNOWN else ""), at

    def _own_checks(self, term: Term) -> Iterator[Checked]:
        names = {name.lower() for name in term.names}
        for column in {"", self._key(term.column or "")} if names else ():
            yield from (each for each in self._checked[column] if each.name.lower() in names)

    def _latest(self, name: str, column: str | None) -> Measured | None:
        return self._measured.get((name.lower(), self._key(column or "")))

    def _signs(self, term: Term) -> Iterator[_Sign]:
        for name in term.names:
            if own := self._latest(name, term.column) or self._latest(name, None):
                yield _exactly(own)
        column = term.key[0] if len(term.key) == 1 else term.column
        if term.metric in _SERIES:
            found = self._latest(_SERIES[term.metric], None if term.metric is Metric.ROWS else column)
            yield from [_exactly(found)] if found and not term.percent else ()
        elif term.metric is Metric.DUPLICATES and len(term.key) > 1:
            # A key is unique if any one of its columns is. A repeat in one column says nothing.
            signs = (sign for each in term.key for sign in self._duplicates(each, term.percent))
            yield from (sign for sign in signs if sign.high == 0)
        elif term.metric is Metric.DUPLICATES and column:
            yield from self._duplicates(column, term.percent)
        elif term.metric in (Metric.NULLS, Metric.MISSING) and column and term.counts_nulls:
            is_more = term.metric is Metric.MISSING and term.counts_others
            for sign in self._nulls(column, term):
                yield sign._replace(high=inf) if is_more else sign

    def _tests(self, metric: Metric, column: str, percent: bool) -> Iterator[_Sign]:
        for check in self._checked[self._key(column)]:
            named = _TESTS[metric].fullmatch(check.name.lower())
            if named and (named[1] is None or _bare(named[1]).endswith(_bare(column))):
                low, high = (ulp(0) if percent else 1, inf) if check.failed else (0, 0)
                yield _Sign(check.at, low, high, _outcome(check))

    def _nulls(self, column: str, term: Term) -> Iterator[_Sign]:
        yield from self._tests(Metric.NULLS, column, term.percent)
        count, ratio = self._latest(NULL_COUNT, column), self._latest(NULL_RATIO, column)
        if count:
            yield _counted(count, count.value, count.value, term.percent, _exactly(count).evidence)
        if ratio and not (count and count.at == ratio.at and (count.rows or not term.percent)):
            share, of = round(100 * ratio.value, 10), " in a sample" if ratio.sampled else ""
            evidence = f"{share:.3g}% of {column} is null{of}."
            low, high = (share, share) if term.percent else (1, inf) if share else (0, 0)
            if ratio.sampled and keeps_to(term.bounds, low, high) is not False:
                # The rest of the table may be worse.
                low, high = 0, inf
            yield _Sign(ratio.at, low, high, evidence)

    def _duplicates(self, column: str, percent: bool) -> Iterator[_Sign]:
        """Each row that repeats an earlier value counts, and nulls do not."""
        yield from self._tests(Metric.DUPLICATES, column, percent)
        distinct, nulls = self._latest("distinct_count", column), self._latest(NULL_COUNT, column)
        if distinct and distinct.rows is not None:
            evidence = f"{column} has {_number(distinct.value)} distinct values"
            low, high = 0.0, max(distinct.rows - distinct.value, 0)
            if nulls and nulls.at == distinct.at:
                low = high = max(high - nulls.value, 0)
                evidence += f" and {_number(nulls.value)} nulls"
            yield _counted(distinct, low, high, percent, f"{evidence} in {_number(distinct.rows)} rows.")


def _counted(seen: Measured, low: float, high: float, percent: bool, evidence: str) -> _Sign:
    if percent and seen.rows:
        low, high = 100 * low / seen.rows, 100 * high / seen.rows
        evidence += f" That is {high:.3g}%." if low == high else ""
    elif percent:
        low, high = ulp(0) if low else 0, inf if high else 0
        evidence += " No row_count came with it." if high else ""
    return _Sign(seen.at, low, high, evidence)


def _exactly(seen: Measured) -> _Sign:
    return _Sign(seen.at, seen.value, seen.value, f"{title_of(seen)} is {_number(seen.value)}.")


def _outcome(check: Checked) -> str:
    return f"The check {title_of(check)} {'failed' if check.failed else 'passed'}."


def _number(value: float) -> str:
    return f"{value:,.15g}"


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _lacking(term: Term) -> str:
    if term.names:
        return f"No check or measurement named {term.names[0]} was reported in the last {WINDOW.days} days."
    if term.metric in (None, Metric.INVALID, Metric.MISSING):
        return "The catalog does not run rules. Give this one a name, and report a check of that name."
    return f"Nothing checked or measured this in the last {WINDOW.days} days."
