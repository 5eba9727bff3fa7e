"""Health with the trouble that a dataset inherits from upstream."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.insight.diagnosis import Finding, findings, own_state
from catalog.model.health import State
from catalog.model.times import PRESENT
from catalog.store.health import possibly_troubled
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.symptoms import Symptoms, clock, symptoms_of
from catalog.store.reads.traversal import Route, Traversal, Walk


class Reason(NamedTuple):
    at: datetime
    dataset_id: int
    distance: int
    finding: Finding
    walk: Walk

    @property
    def run_id(self) -> int | None:
        return self.finding.run_id

    @property
    def column_id(self) -> int | None:
        return self.finding.column_id


class Examination:
    """Reads each part once, for all the datasets together, and only if it is asked for."""

    def __init__(self, datasets: Sequence[DatasetRecord]) -> None:
        self._ids = [each.id for each in datasets]
        self._at = datasets[0].at
        self._time = clock(self._at)
        self._symptoms: dict[int, Symptoms | None] = {}
        self._upstream: tuple[list[Walk], dict[int, list[Finding]]] | None = None

    async def own_states(self, snapshot: Snapshot) -> list[State]:
        await self._read(snapshot, self._ids)
        return [own_state(self._symptoms[each], self._time) for each in self._ids]

    async def states(self, snapshot: Snapshot) -> list[State]:
        """Trouble upstream degrades a dataset. Only its own makes it fail."""
        walks, found = await self._troubles(snapshot)
        return [
            own if own is State.FAILING or found.keys().isdisjoint(walk.came_from) else State.DEGRADED
            for own, walk in zip(await self.own_states(snapshot), walks, strict=True)
        ]

    async def reasons(self, snapshot: Snapshot) -> list[list[Reason]]:
        walks, found = await self._troubles(snapshot)
        return [
            [
                Reason(self._at, node, distance, finding, walk)
                for distance, level in enumerate(walk.levels)
                for node, finding in sorted(
                    ((node, finding) for node in level for finding in found.get(node, ())), key=_worst_first
                )
            ]
            for walk in walks
        ]

    async def _troubles(self, snapshot: Snapshot) -> tuple[list[Walk], dict[int, list[Finding]]]:
        if self._upstream is None:
            walks = await Traversal(Route(False, True, self._at, self._at), None).finish(snapshot, self._ids)
            suspects = {node for walk in walks for node in walk.came_from}.difference(self._ids)
            if suspects and self._at == PRESENT:
                suspects = await possibly_troubled(snapshot, suspects, self._time)
            await self._read(snapshot, suspects.union(self._ids))
            every = {id_: list(findings(seen, self._time)) for id_, seen in self._symptoms.items() if seen}
            self._upstream = walks, {id_: found for id_, found in every.items() if found}
        return self._upstream

    async def _read(self, snapshot: Snapshot, ids: Collection[int]) -> None:
        if unread := set(ids) - self._symptoms.keys():
            found = await symptoms_of(snapshot.fetch, unread, self._at)
            self._symptoms.update((id_, found.get(id_)) for id_ in unread)


def _worst_first(pair: tuple[int, Finding]) -> tuple[bool, datetime, str]:
    finding = pair[1]
    return finding.state is not State.FAILING, finding.observed_at, finding.message
