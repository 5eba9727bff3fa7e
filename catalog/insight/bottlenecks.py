"""The slowest chain of jobs on the way to a dataset."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from catalog.model.graphs import Graph, by_finish
from catalog.model.statements import DatasetKind, LineageStatus
from catalog.store.reads import timings
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.timings import RUNS_TIMED, Span
from catalog.store.reads.traversal import Route, Traversal

# These are worked out when they are read, so no job is expected to write them.
_NOT_STORED = {DatasetKind[name] for name in ("VIEW", "DASHBOARD", "REPORT", "METRIC", "SEMANTIC_MODEL")}


@dataclass(slots=True)
class Step:
    at: datetime
    job_id: int
    dataset_id: int
    runs: int
    run_seconds: float
    wait_seconds: float | None
    share: float = 0

    @property
    def seconds(self) -> float:
        return self.run_seconds + (self.wait_seconds or 0)


class Untimed(NamedTuple):
    at: datetime
    dataset: DatasetRecord
    job_id: int | None


@dataclass(slots=True)
class Bottlenecks:
    dataset: DatasetRecord
    steps: list[Step]
    total_seconds: float
    untimed: list[Untimed]
    gaps: list[DatasetRecord]

    @property
    def complete(self) -> bool:
        return not (self.untimed or self.gaps)


class _Chain(NamedTuple):
    seconds: float = 0
    step: Step | None = None
    before: "_Chain | None" = None


async def find_bottlenecks(snapshot: Snapshot, dataset: DatasetRecord) -> Bottlenecks:
    at = dataset.at
    graph = await Traversal(Route(False, True, at, at), None).graph(snapshot, [dataset.id])
    datasets = await load_datasets(snapshot, graph, at)
    writers = await timings.writers(snapshot, graph, at)
    runs = await timings.completed_runs(snapshot, {job for jobs in writers.values() for job in jobs}, at)
    chain: _Chain | None = _longest(dataset, graph, writers, runs, snapshot.steps.spend)
    steps = []
    while chain and chain.step:
        steps.append(chain.step)
        chain = chain.before
    total = sum(step.seconds for step in steps)
    for step in steps:
        step.share = round(step.seconds / total, 4)
    ordered = sorted(datasets.values(), key=attrgetter("name", "id"))
    gaps = [each for each in ordered if each.lineage_status in (LineageStatus.UNKNOWN, LineageStatus.PARTIAL)]
    return Bottlenecks(dataset, steps[::-1], total, list(_untimed(ordered, graph, writers, runs)), gaps)


def _longest(
    end: DatasetRecord,
    graph: Graph,
    writers: Mapping[int, Mapping[int, set[int]]],
    runs: Mapping[int, list[Span]],
    spend: Callable[[int], None],
) -> _Chain:
    """Sources come before their targets, and the edge that closes a cycle is left out."""
    chains: dict[int, _Chain] = {}
    # The jobs whose work reaches each dataset with no other job between.
    latest: dict[int, set[int]] = {}
    for target in by_finish({end.id: graph[end.id], **{node: sorted(graph[node]) for node in graph}}):
        sources = {source for source in graph[target] if source in chains}
        jobs = writers.get(target, {})
        unclaimed = sources.difference(*jobs.values())
        options = [_Chain(), *(chains[source] for source in sorted(sources))]
        for job in sorted(job for job in jobs if job in runs):
            read = sorted(jobs[job] & sources | unclaimed)
            before = max((chains[source] for source in read), key=attrgetter("seconds"), default=_Chain())
            # One run that writes a dataset and then the next takes its time once.
            if before.step is None or before.step.job_id != job:
                earlier = {other for source in read for other in latest[source]} - {job}
                spend(len(earlier) * RUNS_TIMED)
                took = median((run.end - run.start).total_seconds() for run in runs[job])
                wait = _typical_wait(runs[job], [runs[other] for other in earlier if other in runs])
                step = Step(end.at, job, target, len(runs[job]), took, wait)
                options.append(_Chain(before.seconds + step.seconds, step, before))
        chains[target] = max(options, key=attrgetter("seconds"))
        latest[target] = set(jobs) or {job for source in sources for job in latest[source]}
        spend(len(latest[target]))
    return chains[end.id]


def _typical_wait(own: Sequence[Span], earlier: Sequence[Sequence[Span]]) -> float | None:
    """From the end of the last job that it reads from to its own start, where that brought something new."""
    ends = sorted(run.end for runs in earlier for run in runs)
    # Before this, a job that runs often has runs that were not read.
    horizon = max((runs[0].end for runs in earlier if len(runs) == RUNS_TIMED), default=None)
    waits, taken = [], 0
    for start in sorted(run.start for run in own):
        ready = bisect_right(ends, start)
        if ready > taken and (horizon is None or start >= horizon):
            waits.append((start - ends[ready - 1]).total_seconds())
        taken = ready
    return median(waits) if waits else None


def _untimed(
    datasets: Sequence[DatasetRecord],
    graph: Graph,
    writers: Mapping[int, Mapping[int, set[int]]],
    runs: Mapping[int, list[Span]],
) -> Iterator[Untimed]:
    for dataset in datasets:
        jobs = sorted(writers.get(dataset.id, ()))
        is_stored = dataset.kind not in _NOT_STORED
        yield from (Untimed(dataset.at, dataset, job) for job in jobs if job not in runs)
        if not jobs and graph[dataset.id] and is_stored:
            yield Untimed(dataset.at, dataset, None)
