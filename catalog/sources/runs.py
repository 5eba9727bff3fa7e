"""Plain run records: what a job read and wrote, when, and how it ended."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, Place
from catalog.model.records import DatasetUse, Item, JobEvent, Notice, Record, Rejection, RunState, RunUpdate
from catalog.model.secrets import redact, redact_text
from catalog.model.statements import RunInput, RunOutput, RunReport
from catalog.sources.fields import Fields, Keys, Warn
from catalog.sources.input_file import InputFile
from catalog.sources.json_values import dumps, kept_value
from catalog.sources.options import Options
from catalog.sources.written_names import dataset_name, job_name

_KEYS = Keys(
    run_id="run id",
    job="job_name",
    namespace="job_namespace",
    reads="inputs read input",
    writes="outputs write output",
    started="started_at start start_time start_date",
    ended="ended_at end end_time end_date finished finished_at completed_at",
    status="state result",
    error="error_message",
    triggered_by="trigger",
    rows_written="rows row_count",
    bytes_written="bytes",
)
_SPELLINGS = {
    RunState.COMPLETED: "success succeeded successful ok complete completed done finished pass passed",
    RunState.FAILED: "fail failed failure error errored timeout timedout crashed",
    RunState.ABORTED: "abort aborted cancelled canceled killed stopped terminated",
    RunState.RUNNING: "running start started inprogress",
    RunState.UNKNOWN: "unknown",
}
_STATES = {word: state for state, words in _SPELLINGS.items() for word in words.split()}


def _is_run(keys: Iterable[object]) -> bool:
    known = _KEYS.among(keys)
    return "job" in known and len(known & {"run_id", "reads", "writes", "started", "ended", "status"}) >= 2


def recognises(file: InputFile) -> bool:
    return file.holds(_is_run, _is_run)


def read(file: InputFile) -> Iterator[Item]:
    return file.read_each(
        lambda record, place: read_run(record, place, file.options), _is_run, "job, run_id and status"
    )


def read_run(record: object, place: str, options: Options) -> list[Item]:
    warnings: list[str] = []
    try:
        events = _events(Fields(record, _KEYS, warnings.append), options, warnings.append)
        outcome: Item = Record(place, events=events, raw=dumps(redact(record)))
    except InvalidRecord as error:
        outcome = Rejection(place, str(error), kept_value(record))
    return [*(Notice(place, message) for message in warnings), outcome]


def _events(fields: Fields, options: Options, warn: Warn) -> tuple[JobEvent, ...]:
    job = job_name(fields.value("job"), fields.text("namespace"))
    started, ended = fields.time("started"), fields.time("ended")
    if started and ended and ended < started:
        raise InvalidRecord(f"ended ({ended.isoformat()}) is before started ({started.isoformat()})")
    state = fields.choice("status", _STATES, "success, failed, aborted, running or unknown")
    if state is None:
        state = RunState.RUNNING if started and not ended else RunState.UNKNOWN
    reads, writes = (_datasets(fields, key, options.where) for key in ("reads", "writes"))
    report = RunReport(tuple(map(RunInput, reads)), tuple(map(RunOutput, writes)))
    error = fields.text("error")
    last = RunUpdate(
        _run_id(fields, started or ended),
        state,
        starts=state is RunState.RUNNING,
        triggered_by=redact(fields.text("triggered_by")),
        error=error and redact_text(error),
        uses=_amounts(fields, writes, warn),
    )
    if state is RunState.RUNNING:
        updates = [(started or options.at, last)]
    else:
        updates = [(started, RunUpdate(last.run_id, RunState.RUNNING, starts=True))] if started else []
        updates.append((ended or started or options.at, last))
    return tuple(JobEvent(job, options.origin or job.namespace, at, report, run) for at, run in updates)


def _run_id(fields: Fields, time: datetime | None) -> str:
    if "run_id" not in fields and time:
        return time.isoformat()
    return fields.required("run_id")


def _datasets(fields: Fields, key: str, where: Place) -> list[DatasetName]:
    return list(dict.fromkeys(dataset_name(item, where, key) for item in fields.items(key)))


def _amounts(fields: Fields, writes: list[DatasetName], warn: Warn) -> tuple[DatasetUse, ...]:
    rows, size = fields.count("rows_written"), fields.count("bytes_written")
    if rows is None and size is None:
        return ()
    if len(writes) != 1:
        warn("rows_written and bytes_written are ignored unless the run writes exactly one dataset")
        return ()
    return (DatasetUse(writes[0], is_output=True, rows=rows, bytes=size),)
