"""Reads `{source, target, transformation, timestamp}` events: one edge each, from any script."""

from datetime import datetime

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, JobName, Place, parse_column_urn
from catalog.model.namespaces import DEFAULT_NAMESPACE
from catalog.model.records import Item, Notice, Record, Rejection
from catalog.model.secrets import redact, without_login
from catalog.model.statements import ColumnFlow, JobDatasets, Lineage, Said, Speaker
from catalog.sources.fields import Fields, Keys, quoted
from catalog.sources.json_values import dumps, kept_value
from catalog.sources.written_names import dataset_name, job_name

MAX_NOTICES = 20

EDGE_EVENT_KEYS = Keys(
    source="source_urn",
    target="target_urn destination destination_urn",
    transformation="",
    timestamp="",
    job="transformation_job",
    operation="",
)


def read_edge_event(
    event: object, place: str, *, origin: str | None, where: Place, at: datetime | None
) -> list[Item]:
    """One record and its notices, or one rejection. `at` dates an event that has no timestamp."""
    redacted = redact(event)
    warnings: list[str] = []
    try:
        said = _statements(Fields(redacted, EDGE_EVENT_KEYS, warnings.append), origin, where, at)
    except InvalidRecord as error:
        return [Rejection(place, str(error), kept_value(event))]
    return [Record(place, said, raw=dumps(redacted)), *(Notice(place, w) for w in warnings[:MAX_NOTICES])]


def _statements(fields: Fields, origin: str | None, where: Place, at: datetime | None) -> tuple[Said, ...]:
    (source, source_column), (target, target_column) = (
        _end(fields, key, where) for key in ("source", "target")
    )
    if (source_column is None) != (target_column is None):
        raise InvalidRecord("source and target must be two datasets or two columns")
    transformation = fields.text("transformation")
    flows = None
    if source_column:
        flows = (ColumnFlow(source, source_column, target_column, expression=transformation),)
    lineage = Lineage((source,), flows, operation=fields.text("operation") or transformation)
    job, at = _job(fields), fields.time("timestamp") or at
    speaker = Speaker(origin or (job.namespace if job else DEFAULT_NAMESPACE), job)
    edge = Said(target, speaker, lineage, at)
    return (edge, Said(job, speaker, JobDatasets((source,), (target,)), at)) if job else (edge,)


def _end(fields: Fields, key: str, where: Place) -> tuple[DatasetName, str | None]:
    value = fields.value(key)
    if value is None:
        raise InvalidRecord(f"{key} is missing")
    text = str(value).strip()
    try:
        if column := parse_column_urn(text):
            return column
        if text.lower().startswith("urn:") and not text.lower().startswith("urn:dataset:"):
            raise InvalidRecord(f"{quoted(text)} is neither a dataset URN nor a column URN")
        return dataset_name(value, where, key), None
    except InvalidRecord as error:
        raise InvalidRecord(f"{key}: {str(error).removeprefix(f'{key}: ')}") from None


def _job(fields: Fields) -> JobName | None:
    if "job" not in fields:
        return None
    job = job_name(fields.value("job"))
    return JobName(without_login(job.namespace), job.name)
