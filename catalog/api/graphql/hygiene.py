"""What could be tidied. Each part is read only if the query selects it."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from functools import partial
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.bottlenecks import Bottlenecks, bottlenecks
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, top_level
from catalog.api.graphql.fields import AsOf, Parents, batched, loaded, plain, resolved
from catalog.api.graphql.filters import DatasetFilterArgument, dataset_filter
from catalog.api.graphql.hygiene_findings import LineageCoverage, LoggedNamespace, Redundancy
from catalog.insight.redundancy import find_redundancies
from catalog.insight.unread import DEFAULT_DAYS, Unused, find_unused, window_start
from catalog.model.times import PRESENT
from catalog.store.reads import coverage as coverage_reads
from catalog.store.reads import datasets, drift, usage
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.pages import Pager
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.worked_out import Chosen, Once, WorkedOut


class _Scope(NamedTuple):
    wanted: DatasetFilter
    at: datetime


class _Window(NamedTuple):
    since: datetime
    at: datetime
    unused: Once[Unused]


class _Comparison(NamedTuple):
    wanted: DatasetFilter
    at: datetime
    counts: Once[drift.Compared]


def _listed(pager: Callable[[Any], Pager[Any]], description: str) -> Any:
    def resolve(parents: Parents, first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
        return [top_level(pager(parent), first, after) for parent in parents]

    return batched(resolve, description)


def _worked_out(name: str, read: Callable[..., Awaitable[Sequence[Any]]], description: str) -> Any:
    def pager(scope: _Scope) -> Pager[Any]:
        return WorkedOut(name, partial(read, wanted=scope.wanted, at=scope.at), attrgetter("sort_key"))

    return _listed(pager, description)


def _unused(part: str, description: str) -> Any:
    def pager(window: _Window) -> Pager[Any]:
        async def ids(snapshot: Snapshot) -> Any:
            return getattr(await window.unused(snapshot), part)

        return Chosen(ids, partial(usage.by_name, at=window.at))

    return _listed(pager, description)


def _logged(window: _Window) -> Pager[Any]:
    read = partial(usage.logged_namespaces, since=window.since, at=window.at)
    return WorkedOut("logged", read, attrgetter("namespace"))


@strawberry.type(description="Datasets with no sign of use: no logged read, no run, and none beneath them.")
class Usage:
    since: datetime = plain("When the window begins.")
    unread: Connection[lazy.Dataset] = _unused(
        "unread", "Those where a query log would have shown a reader, by name."
    )
    unknown: Connection[lazy.Dataset] = _unused(
        "unknown", "Those where nothing reports reads, of them or of something beneath them. By name."
    )
    logs: Connection[LoggedNamespace] = _listed(_logged, "Where reads are reported, whatever the filter.")


async def _counts(snapshot: Snapshot, parents: Sequence[_Comparison]) -> list[drift.Compared]:
    return [await parent.counts(snapshot) for parent in parents]


@strawberry.type(description="Where code and runs disagree. Only datasets known from both are compared.")
class Drift:
    never_run: Connection[lazy.LineageEdge] = _listed(
        lambda scope: drift.never_run(scope.wanted, scope.at),
        "Edges in the code that no run or logged statement has shown, by target.",
    )
    not_in_code: Connection[lazy.LineageEdge] = _listed(
        lambda scope: drift.not_in_code(scope.wanted, scope.at),
        "Edges that runs show and the code does not, by target. See the target's `lineageProblems`.",
    )
    compared: int = loaded(_counts, "How many datasets have both kinds of evidence.", part="compared")
    code_only: int = loaded(_counts, "How many have code, but no run that names a source.", part="code_only")
    runs_only: int = loaded(_counts, "How many have runs, but no code that was traced.", part="runs_only")


async def _overall(snapshot: Snapshot, scopes: Sequence[_Scope]) -> list[coverage_reads.Coverage]:
    return [await coverage_reads.overall(snapshot, *scope) for scope in scopes]


def _usage(
    scopes: Parents,
    days: Annotated[int, strawberry.argument(description="The length of the window.")] = DEFAULT_DAYS,
) -> Any:
    [(wanted, at)] = scopes
    since = window_start(at, days)
    return [_Window(since, at, Once(partial(find_unused, wanted=wanted, since=since, at=at)))]


def _drift(scopes: Parents) -> Any:
    [(wanted, at)] = scopes
    return [_Comparison(wanted, at, Once(partial(drift.compared, wanted=wanted, at=at)))]


@strawberry.type(description="What is unknown, unowned, unused or done twice.")
class Hygiene:
    coverage: LineageCoverage = loaded(_overall, "How much lineage is known.")
    coverage_by_namespace: Connection[LineageCoverage] = _worked_out(
        "coverage by namespace", coverage_reads.by_namespace, "The same for each namespace, by name."
    )
    coverage_by_owner: Connection[LineageCoverage] = _worked_out(
        "coverage by owner",
        coverage_reads.by_owner,
        "The same for the unowned, then for each owner. A dataset counts for each of its owners.",
    )
    orphans: Connection[lazy.Dataset] = _listed(
        lambda scope: coverage_reads.orphans(*scope),
        "Datasets with no known edge to or from another that is not dropped, by name.",
    )
    unowned: Connection[lazy.Dataset] = _listed(
        lambda scope: datasets.by_name(DatasetFilter(has_owner=False, all_of=[scope.wanted]), scope.at),
        "Datasets with no owner, by name.",
    )
    usage: Usage = batched(_usage, "Datasets that nobody read in the last days.")
    redundancies: Connection[Redundancy] = _worked_out(
        "redundancies",
        find_redundancies,
        "Work that is done twice. Only TRACED datasets built by SQL are compared; one must match the filter.",
    )
    drift: Drift = batched(_drift, "Edges in code that never ran, and the reverse. The filter is on targets.")


def _hygiene(filter: DatasetFilterArgument = None, as_of: AsOf = None) -> Any:
    return _Scope(dataset_filter(filter), as_of or PRESENT)


@strawberry.type
class HygieneQueries:
    hygiene: Hygiene = resolved(_hygiene, "Reports on what could be tidied, over all datasets or some.")
    bottlenecks: Bottlenecks | None = resolved(
        bottlenecks, "The critical path of jobs on the way to a dashboard. Null if the ref names nothing."
    )
