"""The `lineage` facet, which lists what feeds each target instead of leaving it to be inferred."""

from dataclasses import dataclass, field

from catalog.model.names import DatasetName, JobName
from catalog.model.statements import ColumnFlow, Lineage
from catalog.sources.openlineage.flows import Flows
from catalog.sources.openlineage.parts import Part, identity


def _is_job(entry: Part) -> bool:
    return entry.word("type") == "JOB"


def _is_own_job(entry: Part) -> bool:
    return not entry.has("name") and not entry.has("namespace")


class Feeds:
    """What the facet says feeds one target."""

    def __init__(self) -> None:
        self.is_described = False
        self.has_own_job = False
        self.datasets: set[DatasetName] = set()
        self.jobs: set[JobName] = set()
        self._flows = Flows()
        self._constants: set[str] = set()

    def read(self, entry: Part) -> None:
        self.is_described |= entry.has("inputs") or entry.has("fields")
        for source in entry.parts("inputs"):
            self._read_source(source, None)
        for column, lineage in entry.parts_by_column("fields"):
            warned = len(entry.warnings)
            elsewhere = [self._read_source(source, column) for source in lineage.parts("inputs")]
            if not lineage.has("inputs"):
                lineage.warn("inputs", "is missing")
            if not any(elsewhere) and len(entry.warnings) == warned:
                self._constants.add(column)

    def _read_source(self, source: Part, column: str | None) -> bool:
        """Whether the source is anything but the event's own job."""
        if _is_job(source):
            if _is_own_job(source):
                self.has_own_job = True
                return False
            if job := source.job_name():
                self.jobs.add(job)
        elif dataset := source.dataset_name():
            self.datasets.add(dataset)
            if source.has("field"):
                self._flows.add(dataset, source, column)
        return True

    def lineage(self, column_lineage: tuple[ColumnFlow, ...] | None) -> Lineage:
        """`columnLineage` only fills in what this facet leaves unsaid, and never contradicts it."""
        flows: tuple[ColumnFlow, ...] | None = self._flows.result()
        if not self.is_described:
            flows = column_lineage
        elif not flows and not self._constants:
            listed = set(map(identity, self.datasets))
            flows = tuple(flow for flow in column_lineage or () if identity(flow.source) in listed) or None
        return Lineage(tuple(sorted(self.datasets)), flows, tuple(sorted(self._constants)))


@dataclass
class JobLineage:
    """A job's `lineage` facet: what feeds each dataset, by its identity, and each job."""

    datasets: dict[int, tuple[DatasetName, Feeds]] = field(default_factory=dict)
    jobs: dict[JobName, Feeds] = field(default_factory=dict)


def read_job_lineage(facets: Part, own_job: JobName) -> JobLineage | None:
    facet = facets.facet("lineage")
    if facet and not facet.has("entries"):
        facet.warn("entries", "is missing")
    lineage = JobLineage()
    for entry in facet.parts("entries"):
        if _is_job(entry):
            if job := own_job if _is_own_job(entry) else entry.job_name():
                lineage.jobs.setdefault(job, Feeds()).read(entry)
        elif dataset := entry.dataset_name():
            lineage.datasets.setdefault(identity(dataset), (dataset, Feeds()))[1].read(entry)
    return lineage if isinstance(facet.members.get("entries"), list) else None
