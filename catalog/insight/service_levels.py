"""Whether the data in a dataset is as fresh as was promised, and which step upstream is to blame."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from catalog.insight.lateness import late_by_themselves
from catalog.model import graphs
from catalog.model.durations import parse_duration
from catalog.model.statements import DatasetKind, LineageStatus, Status
from catalog.model.times import PRESENT, now
from catalog.store.reads.datasets import DatasetRecord, by_name, load_datasets
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.freshness import last_updates
from catalog.store.reads.pages import Listing
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.steps import Writer, renamed_among, writers_of
from catalog.store.reads.traversal import Route, Traversal, Walk

FRESH_WITHIN = "service_level.fresh_within"
EXEMPT = "service_level.exempt"
# Unless something writes one of these, it shows whatever its sources hold.
_LIVE_KINDS = (
    DatasetKind.VIEW,
    DatasetKind.DASHBOARD,
    DatasetKind.REPORT,
    DatasetKind.SEMANTIC_MODEL,
    DatasetKind.METRIC,
)
_UNFED = "Nothing is known to feed it, and it is not marked as a source of record."
_UNTRACED = "Some of what builds it could not be traced, so it may have other sources."


class State(StrEnum):
    MET = "MET"
    BREACHED = "BREACHED"
    UNKNOWN = "UNKNOWN"


class Blind(StrEnum):
    FRESHNESS = "FRESHNESS"
    LINEAGE = "LINEAGE"


class Gap(NamedTuple):
    dataset: DatasetRecord
    reason: Blind
    message: str


class LateStep(NamedTuple):
    at: datetime
    dataset: DatasetRecord
    last_updated_at: datetime
    age_seconds: float
    job_id: int | None
    run_id: int | None
    path: list[DatasetRecord]


class Verdict(NamedTuple):
    state: State
    data_as_of: datetime | None
    age_seconds: float | None
    breached_by: list[LateStep]
    gaps: list[Gap]


@dataclass
class ServiceLevel:
    dataset: DatasetRecord
    # Worked out when a field first needs it.
    verdict: Verdict | None = None

    @property
    def fresh_within(self) -> str:
        return self.dataset.property_values[FRESH_WITHIN]

    @property
    def target(self) -> timedelta | None:
        return parse_duration(self.fresh_within)

    @property
    def problem(self) -> str | None:
        if self.target is not None:
            return None
        return f"{FRESH_WITHIN}: {self.fresh_within[:60]!r} is not a length of time such as 12h or 2d."


def service_level_of(dataset: DatasetRecord | None) -> ServiceLevel | None:
    return ServiceLevel(dataset) if dataset and FRESH_WITHIN in dataset.property_values else None


def all_service_levels(at: datetime) -> Listing[Any]:
    datasets: Listing[Any] = by_name(DatasetFilter(properties=[(FRESH_WITHIN, None)]), at)
    return replace(datasets, make=lambda row, at: ServiceLevel(datasets.make(row, at)))


async def verdicts(snapshot: Snapshot, levels: Sequence[ServiceLevel]) -> list[Verdict]:
    if levels[0].verdict is None:
        for level, verdict in zip(levels, await _judge(snapshot, levels), strict=True):
            level.verdict = verdict
    return [level.verdict for level in levels if level.verdict]


async def _judge(snapshot: Snapshot, levels: Sequence[ServiceLevel]) -> list[Verdict]:
    at, tops = levels[0].dataset.at, [level.dataset.id for level in levels]
    traversal = Traversal(Route(False, True, at, at), None)
    sources = await traversal.graph(snapshot, tops)
    datasets = await load_datasets(snapshot, sources, at)
    dropped = [each.id for each in datasets.values() if each.status == Status.DROPPED]
    renamed = await renamed_among(snapshot, dropped, at)
    # A run of a plain dbt view only defines it.
    defined = {
        id_ for id_, each in datasets.items() if each.property_values.get("dbt.materialized") == "view"
    }
    updates = await last_updates(snapshot, datasets.keys() - renamed - defined, at)
    under = _Upstream(now() if at == PRESENT else at, sources, datasets, updates, renamed)
    walks = await traversal.finish(snapshot, tops)
    exempt = {id_ for id_, each in datasets.items() if _is_exempt(each)}
    counted = [graphs.search(sources, top, exempt) for top in tops]
    blamed = [under.blamed(nodes, level.target) for nodes, level in zip(counted, levels, strict=True)]
    writers = await writers_of(snapshot, set().union(*blamed), at) if any(blamed) else {}
    found = []
    for level, walk, nodes, late in zip(levels, walks, counted, blamed, strict=True):
        steps = [under.step(walk, node, writers.get(node)) for node in late]
        snapshot.steps.spend(sum(len(step.path) for step in steps))
        found.append(under.verdict(walk, nodes, level, steps))
    return found


@dataclass(frozen=True)
class _Upstream:
    time: datetime
    sources: graphs.Graph
    datasets: Mapping[int, DatasetRecord]
    updates: Mapping[int, datetime]
    # An old name is never written again, and holds nothing back.
    renamed: set[int]

    def blamed(self, nodes: Collection[int], target: timedelta | None) -> list[int]:
        if target is None:
            return []
        late = {node: at for node, at in self._updates_of(nodes).items() if self.time - at > target}
        if not late:
            return []
        within = {node: [source for source in self.sources[node] if source in nodes] for node in nodes}
        return late_by_themselves(within, late)

    def step(self, walk: Walk, node: int, writer: Writer | None) -> LateStep:
        dataset, updated = self.datasets[node], self.updates[node]
        job_id, run_id = writer or (None, None)
        path = [self.datasets[each] for each in reversed(walk.path(node))]
        return LateStep(dataset.at, dataset, updated, self._age(updated), job_id, run_id, path)

    def verdict(
        self, walk: Walk, nodes: Collection[int], level: ServiceLevel, steps: list[LateStep]
    ) -> Verdict:
        nearest_first = (sorted(map(self.datasets.__getitem__, ids), key=_by_name) for ids in walk.levels)
        gaps = [
            gap
            for datasets in nearest_first
            for each in datasets
            if each.id in nodes
            for gap in self._gaps(each)
        ]
        oldest = min(self._updates_of(nodes).values(), default=None)
        is_known = oldest and not gaps and not level.problem
        state = State.BREACHED if steps else State.MET if is_known else State.UNKNOWN
        return Verdict(state, oldest, self._age(oldest) if oldest else None, steps, gaps)

    def _updates_of(self, nodes: Collection[int]) -> dict[int, datetime]:
        return {node: self.updates[node] for node in nodes if node in self.updates}

    def _age(self, updated: datetime) -> float:
        return max((self.time - updated).total_seconds(), 0)

    def _gaps(self, dataset: DatasetRecord) -> Iterator[Gap]:
        if dataset.id in self.renamed and not self.sources[dataset.id]:
            return
        passes_on = self.sources[dataset.id] and (_is_live(dataset) or dataset.id in self.renamed)
        if dataset.id not in self.updates and not passes_on:
            yield Gap(dataset, Blind.FRESHNESS, "Nothing says when it was last updated.")
        if dataset.lineage_status == LineageStatus.UNKNOWN:
            yield Gap(dataset, Blind.LINEAGE, _UNFED)
        # With no problem, it only lacks the origin of some columns, and no source can hide there.
        elif dataset.lineage_status == LineageStatus.PARTIAL and dataset.lineage_problems:
            yield Gap(dataset, Blind.LINEAGE, _UNTRACED)


def _is_exempt(dataset: DatasetRecord) -> bool:
    """A dbt seed is a file in the project, which changes only when someone edits it."""
    if EXEMPT in dataset.property_values:
        return dataset.property_values[EXEMPT].strip().lower() in ("true", "yes")
    return dataset.property_values.get("dbt.materialized") == "seed"


def _is_live(dataset: DatasetRecord) -> bool:
    forms = (dataset.property_values.get(key, "") for key in ("table_type", "dbt.materialized"))
    return dataset.kind in _LIVE_KINDS and not any(form.startswith("materialized") for form in forms)


def _by_name(dataset: DatasetRecord) -> str:
    return dataset.name
