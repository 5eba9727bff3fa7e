"""A BigQuery project, read live. It runs no query, so nothing is billed."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from urllib.parse import unquote

import msgspec

from catalog.model.errors import InvalidRecord
from catalog.model.names import Place
from catalog.model.records import Item, Notice, Rejection
from catalog.sources.bigquery.history import History
from catalog.sources.bigquery.jobs import job_of_resource
from catalog.sources.bigquery.project import ENDPOINT, Project
from catalog.sources.bigquery.resources import DatasetEntry, JobResource, TableResource, shaped, time_of
from catalog.sources.bigquery.shards import as_one, families
from catalog.sources.bigquery.tables import table_of
from catalog.sources.databases.address import ScanError
from catalog.sources.databases.contents import Name
from catalog.sources.databases.selection import Selection
from catalog.sources.located import Found, Located
from catalog.sources.services.api import Api, Refusal
from catalog.sources.services.history import earliest, resumed
from catalog.sources.services.visit import Visit
from catalog.sources.stitching import is_staging
from catalog.sources.warehouses.tables import Table, TableDraft

_FAILURES = (ScanError, InvalidRecord, msgspec.ValidationError)


def read(visit: Visit) -> Iterator[Item]:
    endpoint = visit.parameters("days", "endpoint").get("endpoint", ENDPOINT)
    earliest(visit)
    name = unquote(visit.address.hosts)
    if not name or visit.address.driver or "/" in visit.address.database.strip("/"):
        raise ScanError("write the URL as bigquery://PROJECT or bigquery://PROJECT/DATASET")
    if not endpoint.startswith(("https://", "http://")):
        raise ScanError(f"endpoint must be a URL such as {ENDPOINT}")
    with Api(endpoint) as service:
        reading = _Reading(visit, Project(visit, service, name))
        yield from reading.tables()
        if visit.address.parameters.get("days") != "0":
            yield from reading.jobs()


class _Reading:
    def __init__(self, visit: Visit, project: Project) -> None:
        self._visit, self._project = visit, project
        options = visit.options
        self._namespace = options.where.namespace if options.has_namespace else "bigquery"
        self._options = replace(options, where=Place(self._namespace))
        self._selection = Selection(options.include, options.exclude)
        # Where the next visit must start: at the oldest job that was not over. None after a failure.
        self._settled: datetime | None = None
        self._withheld = 0

    def tables(self) -> Iterator[Item]:
        visit, present, is_whole = self._visit, list[str](), True
        for dataset in self._datasets():
            try:
                listed = (
                    shaped(each, TableResource)
                    for each in self._project.listed("datasets", dataset, "tables")
                )
                for family in families(table_of(each, self._namespace) for each in listed):
                    present.append(as_one(family).name)
                    yield from self._table(family)
            except _FAILURES as error:
                if isinstance(error, Refusal) and error.status == 401:
                    raise
                is_whole = False
                yield Rejection(f"{visit.label}: {dataset}", str(error))
        if is_whole:
            yield visit.sweep("tables", present)
        yield from self._selection.warnings(visit.label)

    def _datasets(self) -> Iterator[str]:
        if named := self._visit.address.database.strip("/"):
            yield named
            return
        for each in self._project.listed("datasets", all="true"):
            if not (reference := shaped(each, DatasetEntry).dataset_reference).is_anonymous:
                yield reference.dataset_id

    def _table(self, family: list[Table]) -> Iterator[Item]:
        visit, whole = self._visit, as_one(family)
        project, dataset, name = whole.parts
        if is_staging(name) or not self._selection(project, Name(dataset, name)):
            return
        visit.progress(f"Reading {visit.label}: {dataset}.{name}")
        try:
            reply = self._project.get("datasets", dataset, "tables", family[-1].parts[2])
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            yield Notice(f"{visit.label}: {dataset}.{name}", f"it was not read: {refusal}")
            return
        document = visit.document("tables", whole.name)
        draft = TableDraft(document, visit.label, self._options, "bigquery", is_scan=True)
        draft.add(as_one([*family[:-1], table_of(shaped(reply, TableResource), self._namespace)]))
        yield from draft.items()

    def jobs(self) -> Iterator[Item]:
        visit = self._visit
        visit.progress(f"Reading {visit.label}: jobs")
        yield from History(visit.label, self._options).items(self._all_jobs())
        if self._withheld:
            message = f"jobs without their details: {self._withheld:,}. Grant bigquery.jobs.listAll."
            yield Notice(visit.label, message)
        elif self._settled:
            visit.position = self._settled.isoformat()

    def _all_jobs(self) -> Iterator[Found]:
        self._settled = datetime.now(UTC)
        try:
            yield from self._jobs(minCreationTime=int(resumed(self._visit).timestamp() * 1000))
        except _FAILURES as error:
            self._settled = None
            yield Rejection(f"{self._visit.label}: jobs", str(error))

    def _jobs(self, **filters: str | int) -> Iterator[Found]:
        for listed in self._project.listed("jobs", allUsers="true", projection="full", **filters):
            if isinstance(listed, dict) and not listed.get("configuration"):
                self._withheld += 1
                continue
            resource = shaped(listed, JobResource)
            own_id, statistics = resource.job_reference.job_id, resource.statistics
            if resource.status.state != "DONE" and self._settled:
                self._settled = min(self._settled, time_of(statistics.creation_time))
            if statistics.num_child_jobs and "parentJobId" not in filters:
                # Even a script that failed may have had statements that did not.
                yield from self._jobs(parentJobId=own_id)
            elif job := job_of_resource(resource):
                yield Located(f"{self._visit.label}: job {own_id}", job)
