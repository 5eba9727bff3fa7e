"""Decide which version of a dataset a reader met, and say how that is known."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from catalog.insight.provenance.answer import Basis, Caveat, Input
from catalog.store.reads import pruned, versions
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.versions import LastWrite, Read, VersionRecord


class Inputs:
    """Remembers each dataset, since a table that reads itself comes up at every step."""

    def __init__(self, snapshot: Snapshot, at: datetime) -> None:
        self._snapshot, self._at = snapshot, at
        self.datasets: dict[int, DatasetRecord] = {}
        self._view_periods: dict[int, list[versions.ViewPeriod]] = {}

    async def of(self, reads: Sequence[Read]) -> dict[Read, Input]:
        snapshot, at = self._snapshot, self._at
        if new := {read.dataset_id for read in reads} - self.datasets.keys():
            await self.learn(new)
        reads = [read for read in reads if read.dataset_id in self.datasets]
        found = {}
        if stated := [read for read in reads if read.label is not None]:
            for read, writes in zip(stated, await versions.with_labels(snapshot, stated, at), strict=True):
                found[read] = _stated(self.datasets[read.dataset_id], read, writes)
        if others := [read for read in reads if read.label is None]:
            for read, last in zip(others, await versions.last_writes(snapshot, others, at), strict=True):
                found[read] = self._as_view(read, last) or _inferred(
                    self.datasets[read.dataset_id], read, last
                )
        for read, written_at in (await pruned.last_writes(snapshot, reads, at)).items():
            found[read] = _after_pruning(found[read], read, written_at)
        return found

    async def learn(self, dataset_ids: set[int]) -> None:
        self.datasets |= await load_datasets(self._snapshot, dataset_ids, self._at)
        self._view_periods |= await versions.view_periods(self._snapshot, dataset_ids)

    def _as_view(self, read: Read, last: LastWrite) -> Input | None:
        dataset, start = self.datasets[read.dataset_id], read.reading.start
        if last.dropped_since:
            return None
        if last.version and last.build.materialized:
            defined = replace(last.version, reading=read.reading)
            return Input(dataset, Basis.VIEW, defined, []) if last.build.materialized == "view" else None
        for period in self._view_periods[dataset.id]:
            form = _form(period.properties)
            if (
                period.start <= start
                and (not period.end or start < period.end)
                and "materialized" not in form
            ):
                caveats = [Caveat.MAY_BE_STORED] if last.version and not form else []
                version = VersionRecord(self._at, dataset.id, reading=read.reading)
                return Input(dataset, Basis.VIEW, version, caveats)
        return None


def _form(properties: dict[str, str]) -> str:
    """dbt says which sort of view it is, and a scan says so of a materialised one."""
    return "".join(properties.get(key, "") for key in ("table_type", "dbt.materialized")).lower()


def _stated(dataset: DatasetRecord, read: Read, writes: list[VersionRecord]) -> Input:
    version = writes[0] if writes else VersionRecord(dataset.at, dataset.id, read.label)
    return Input(dataset, Basis.STATED, version, [Caveat.SEVERAL_WRITES] if len(writes) > 1 else [])


def _after_pruning(met: Input, read: Read, pruned_at: datetime) -> Input:
    """The kept write before a pruned one is not the one that was read."""
    version = met.version
    if met.basis is Basis.VIEW or (version and version.written_at and version.written_at > pruned_at):
        return met
    if read.label is None:
        return Input(met.dataset, Basis.UNKNOWN, None, [Caveat.PRUNED])
    if version and version.run_id is not None:
        version = VersionRecord(met.dataset.at, met.dataset.id, read.label)
    return Input(met.dataset, Basis.STATED, version, [Caveat.PRUNED])


def _inferred(dataset: DatasetRecord, read: Read, last: LastWrite) -> Input:
    version = None if last.dropped_since else last.version
    holds = {
        Caveat.SOURCE_OF_RECORD if dataset.is_source_of_record else Caveat.NO_WRITE: last.version is None,
        Caveat.DROPPED: last.dropped_since,
        Caveat.OVERLAPPING_WRITE: last.overlapped,
        Caveat.FAILED_WRITE: last.failed_since,
        Caveat.NO_START: version is not None and not read.reading.knows_start,
    }
    caveats = [caveat for caveat, is_so in holds.items() if is_so]
    return Input(dataset, Basis.INFERRED if version else Basis.UNKNOWN, version, caveats)
