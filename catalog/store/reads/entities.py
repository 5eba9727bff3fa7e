"""Refs that may name more than one kind of thing."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from datetime import datetime

from catalog.model.errors import AmbiguousRef
from catalog.model.names import DatasetName
from catalog.model.times import PRESENT
from catalog.store.reads import refs
from catalog.store.reads.audit import Entity
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.jobs import JobRecord, load_jobs
from catalog.store.reads.labels import LabelRecord, Subject, load_labels
from catalog.store.reads.refs import Rank
from catalog.store.reads.snapshot import Snapshot

FINDERS = {"dataset": refs.find_dataset, "column": refs.find_column, "job": refs.find_job}
_LOADERS: dict[type, Callable[[Snapshot, Collection[int], datetime], Awaitable[Mapping[int, Entity]]]] = {
    ColumnRecord: load_columns,
    JobRecord: load_jobs,
    LabelRecord: load_labels,
}
SUBJECT_KINDS = tuple(FINDERS)


async def find_subject(
    snapshot: Snapshot, ref: str, kinds: Collection[str] = SUBJECT_KINDS, at: datetime = PRESENT
) -> Subject | None:
    """The best match among datasets, columns and jobs, by the rule that ranks matches of one kind."""
    ref = ref.strip()
    by_urn = [kind for kind in SUBJECT_KINDS if ref.lower().startswith(f"urn:{kind}:")]
    found: list[Subject] = []
    tied: list[str] = []
    for kind in (each for each in by_urn or kinds if each in kinds):
        try:
            if match := await FINDERS[kind](snapshot, ref, at):
                found.append(match)
        except AmbiguousRef as error:
            if kind == "dataset":
                raise
            tied += error.matches
    best = min((_rank(each, ref) for each in found), default=Rank.SUFFIX)
    found = [each for each in found if _rank(each, ref) == best]
    if len(found) > 1 or (tied and best is Rank.SUFFIX):
        raise AmbiguousRef(ref, [each.urn for each in found] + (tied if best is Rank.SUFFIX else []))
    return found[0] if found else None


def _rank(subject: Subject, ref: str) -> Rank:
    name = f"{subject.dataset_name}.{subject.name}" if isinstance(subject, ColumnRecord) else subject.name
    if name == ref:
        return Rank.EXACT
    return Rank.CASE_BLIND if name.lower() == ref.lower() else Rank.SUFFIX


async def reload(snapshot: Snapshot, entities: Sequence[Entity | DatasetName]) -> list[Entity]:
    """Each as it is now, once, less those that are gone. Datasets go by name, as they may have merged."""
    urns = list({each.urn for each in entities if isinstance(each, DatasetRecord | DatasetName)})
    datasets = dict(zip(urns, await refs.find_datasets(snapshot, urns, PRESENT), strict=True)) if urns else {}
    others: dict[int, Entity] = {}
    for kind, load in _LOADERS.items():
        if ids := {each.id for each in entities if isinstance(each, kind)}:
            others |= await load(snapshot, ids, PRESENT)
    found = (datasets.get(each.urn) or others.get(each.id) for each in entities)
    return list({each.id: each for each in found if each and not isinstance(each, Exception)}.values())
