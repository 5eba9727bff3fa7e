"""What Marquez holds beyond its run events: tags, descriptions, owners, and jobs that never ran."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import quote

from msgspec import convert
from msgspec.structs import replace

from catalog.model.names import DatasetName, JobName, LabelKind, LabelName
from catalog.model.records import Item, Notice
from catalog.model.statements import ColumnFlow, Topic
from catalog.sources.catalogs import SecondHand
from catalog.sources.draft import Draft
from catalog.sources.marquez import events
from catalog.sources.marquez.shapes import Dataset, DatasetId, Job, Listed, Namespace
from catalog.sources.notes import Notes
from catalog.sources.services.api import Api, Cursors, Refusal
from catalog.sources.services.sieve import Sieve, id_of
from catalog.sources.services.visit import Visit

PAGE = 100
_GROUP = "objects"
_NOBODY = "anonymous"
_INSTANT = timedelta(milliseconds=1)

_Shape = TypeVar("_Shape", bound=Listed)


class Additions:
    def __init__(self, visit: Visit, api: Api, position: events.Position) -> None:
        self._visit, self._api, self._position = visit, api, position
        self._sieve = Sieve(visit.label)
        self._keys: list[str] = []
        self._unsure: list[str] = []

    def items(self) -> Iterator[Item]:
        draft = self._draft("tags")
        for tag in self._list("tags", Listed):
            draft.notes(LabelName(LabelKind.TAG, tag.name)).set(Topic.DESCRIPTION, tag.description)
        yield self._harvest(draft, f"{self._visit.label} tags")
        for namespace in list(self._list("namespaces", Namespace)):
            if namespace.is_hidden:
                continue
            path = f"namespaces/{quote(namespace.name, safe='')}"
            try:
                for dataset in self._list(f"{path}/datasets", Dataset):
                    if not dataset.deleted:
                        yield self._dataset(namespace, dataset)
                for job in self._list(f"{path}/jobs", Job):
                    yield self._job(namespace, job, f"{path}/jobs/{quote(job.name, safe='')}")
            except Refusal as refusal:
                if refusal.status not in (400, 403, 404):
                    raise
                self._unsure.append(str(refusal))
        yield from (Notice(self._visit.label, f"nothing is removed, since {why}") for why in self._unsure)
        yield from self._sieve.rejections()
        if self._sieve.is_clean and not self._unsure:
            yield self._visit.sweep(_GROUP, self._keys)

    def _list(self, path: str, shape: type[_Shape]) -> Iterator[_Shape]:
        offset, names, cursors, key = 0, set(), Cursors(), path.rpartition("/")[2]
        while True:
            page = convert(self._api.get(path, {"limit": PAGE, "offset": offset}), dict[str, Any])
            records = convert(page.get(key), list[Any])
            found = self._sieve.sift(records, shape, f"in {path},", "name")
            cursors.fresh([id_of(each, "name") for each in records])
            for each in found:
                if each.name not in names:
                    names.add(each.name)
                    yield each
            offset += len(records)
            if len(records) < PAGE:
                break
        # Jobs are listed by their last change, so one that runs meanwhile moves, and another comes twice.
        if len(names) < offset and self._sieve.is_clean:
            self._unsure.append(f"{path} changed while it was listed")

    def _draft(self, key: str) -> Draft:
        self._keys.append(key)
        return SecondHand(self._visit.document(_GROUP, key))

    def _name(self, namespace: str, name: str) -> DatasetName:
        return DatasetName(self._position.namespace(namespace), name)

    def _dataset(self, namespace: Namespace, dataset: Dataset) -> Item:
        name = self._name(namespace.name, dataset.name)
        draft = self._draft(f"datasets/{quote(name.urn, safe=':')}")
        described = draft.about(name)
        _annotate(described.notes, namespace, dataset)
        for field in dataset.fields or ():
            described.add_column(field.name, field.type)
            described.notes.set(Topic.DESCRIPTION, field.description, field.name)
            for tag in field.tags or ():
                described.notes.label(Topic.TAG, tag, column=field.name)
        return self._harvest(draft, f"{self._visit.label} {dataset.name}")

    def _job(self, namespace: Namespace, job: Job, path: str) -> Item:
        place = f"{self._visit.label} {job.name}"
        draft = self._draft(f"jobs/{quote(namespace.name, safe=':')}/{job.name}")
        if job.latest_run and not (job.tags or job.description or _owner(namespace)):
            return self._harvest(draft, place)
        own_name = self._own_name(job)
        if own_name is None:
            return Notice(
                place, "no event shows this child job's own name, so its tags and owner were not read"
            )
        name = JobName(self._position.namespace(namespace.name), own_name)
        _annotate(draft.notes(name), namespace, job)
        if not job.latest_run:
            draft.notes(name).set(Topic.URL, job.location)
            # A list gives only the datasets of a job's last run.
            self._declared(draft, name, convert(self._api.get(path), Job))
        return self._harvest(draft, place)

    def _harvest(self, draft: Draft, place: str) -> Item:
        """One object that was read whole may well have lost most of what it had."""
        return replace(draft.harvest(place, self._visit.options), allow_removals=True)

    def _own_name(self, job: Job) -> str | None:
        """Marquez puts a parent's name before a child's, unless the event already had it there."""
        if not job.parent_job_name or job.simple_name in (None, job.name) or not job.latest_run:
            return job.name
        at = job.latest_run.ended_at or job.latest_run.started_at
        found = (
            events.between(self._api, at - _INSTANT, at + _INSTANT, events.MAX_AT_ONE_INSTANT) if at else []
        )
        names = [each["job"].get("name") for each in found if isinstance(each.get("job"), dict)]
        return next((name for name in (job.name, job.simple_name) if name in names), None)

    def _declared(self, draft: Draft, name: JobName, job: Job) -> None:
        inputs = {self._name(each.namespace, each.name) for each in job.inputs or ()}
        flows = {output: self._flows(output, inputs) for output in job.outputs or ()}
        # As in an event, column lineage limits an input to the outputs that it feeds.
        unlimited = inputs - {flow.source for found in flows.values() for flow in found}
        for output, found in flows.items():
            feed = draft.feed(self._name(output.namespace, output.name), name)
            feed.sources |= unlimited
            feed.flows += found

    def _flows(self, output: DatasetId, inputs: set[DatasetName]) -> list[ColumnFlow]:
        path = f"namespaces/{quote(output.namespace, safe='')}/datasets/{quote(output.name, safe='')}"
        try:
            dataset = convert(self._api.get(path), Dataset)
        except Refusal as refusal:
            if refusal.status != 404:
                raise
            return []
        return [
            ColumnFlow(source, each.field, column.name)
            for column in dataset.column_lineage or ()
            for each in column.input_fields
            if (source := self._name(each.namespace, each.dataset)) in inputs
        ]


def _owner(namespace: Namespace) -> str | None:
    return None if namespace.owner_name == _NOBODY else namespace.owner_name


def _annotate(notes: Notes, namespace: Namespace, subject: Dataset | Job) -> None:
    notes.set(Topic.DESCRIPTION, subject.description)
    notes.label(Topic.OWNER, _owner(namespace) or "")
    for tag in subject.tags or ():
        notes.label(Topic.TAG, tag)
