"""An event's `run`: its state, its parent, and the facets that concern it alone."""

import re

from catalog.model.names import JobName, RunName
from catalog.model.records import DatasetUse, RunState, RunUpdate
from catalog.model.secrets import MASK
from catalog.sources.openlineage.parts import Part

# What follows this is the producer's own text, which may quote SQL.
PRODUCER_SAYS = "the producer could not extract all lineage: "
MAX_PROBLEMS = 10
MAX_PROBLEM_LENGTH = 300

_STATES = {
    "START": RunState.RUNNING,
    "RUNNING": RunState.RUNNING,
    "COMPLETE": RunState.COMPLETED,
    "FAIL": RunState.FAILED,
    "ABORT": RunState.ABORTED,
    "OTHER": RunState.UNKNOWN,
}
_UUID = re.compile(r"[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}")


def run_named(job: JobName, run_id: str) -> RunName:
    return RunName(job, run_id.lower() if _UUID.fullmatch(run_id) else run_id)


def parent_facet(facets: Part) -> Part:
    return facets.part("parent") or facets.part("parentRun")


def job_of(reference: Part) -> JobName | None:
    """The job of a parent, a root or a dependency."""
    if reference and not reference.part("job"):
        reference.warn("job", "is missing")
        return None
    return reference.part("job").job_name() if reference else None


def read_run(event: Part, facets: Part, run: RunName, uses: tuple[DatasetUse, ...]) -> RunUpdate:
    event_type = event.word("eventType") or "OTHER"
    if event_type not in _STATES:
        event.warn("eventType", f"must be one of {', '.join(_STATES)}")
    parent = _parent_run(parent_facet(facets))
    return RunUpdate(
        run.run_id,
        _STATES.get(event_type, RunState.UNKNOWN),
        starts=event_type == "START",
        parent=None if parent == run else parent,
        triggered_by=_triggered_by(facets),
        error=facets.part("errorMessage").text("message"),
        uses=uses,
        facets=facets.members,
    )


def _parent_run(parent: Part) -> RunName | None:
    job = job_of(parent)
    if job and not parent.part("run"):
        parent.warn("run", "is missing")
        return None
    run_id = job and parent.part("run").name("runId")
    return run_named(job, run_id) if job and run_id else None


def _triggered_by(facets: Part) -> str | None:
    """The user who asked for the run, else Airflow's word for what did: `scheduled`, `manual`..."""
    dag_run = (facets.part("airflow") or facets.part("airflowDagRun")).part("dagRun")
    candidates = (
        dag_run.text("triggering_user_name"),
        facets.part("hive_session").text("username"),
        dag_run.text("run_type"),
    )
    return next((candidate for candidate in candidates if candidate and candidate != MASK), None)


def extraction_problems(facets: Part) -> list[str]:
    facet = facets.part("extractionError")
    causes = {(error.text("errorMessage") or "no cause given") for error in facet.parts("errors")}
    if not causes and facet.count("failedTasks"):
        causes = {"no cause given"}
    return [PRODUCER_SAYS + cause[:MAX_PROBLEM_LENGTH] for cause in sorted(causes)[:MAX_PROBLEMS]]
