"""run_results.json and sources.json: runs, and tests and freshness as checks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

import msgspec

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, unquote
from catalog.model.records import (
    Check,
    DatasetUse,
    Item,
    JobEvent,
    Notice,
    Record,
    Rejection,
    RunState,
    RunUpdate,
)
from catalog.model.secrets import redact_sql, redact_text
from catalog.model.statements import Annotation, RunReport, Said, Speaker
from catalog.model.times import parse_time
from catalog.sources.dbt.artifacts import Artifact, Kind
from catalog.sources.dbt.project import BUILT, Project, relation_parts
from catalog.sources.dbt.shapes import Json, Metadata, Node, Result, Results

_WORKING_COMMANDS = ("build", "run", "seed", "snapshot", "test")
_RUN_STATES = {"success": RunState.COMPLETED, "warn": RunState.COMPLETED} | dict.fromkeys(
    ("error", "fail", "runtime error", "partial success"), RunState.FAILED
)
_PASSED = {"pass": True, "success": True} | dict.fromkeys(("fail", "warn", "error", "runtime error"), False)
_TESTED = re.compile(r"""\b(ref|source)\(([^()]*+)\)""")
_MAX_MESSAGE = 10_000
_decode_result = msgspec.json.Decoder(Result, strict=False).decode


@dataclass
class Invocation:
    artifact: Artifact
    metadata: Metadata
    args: Json
    results: list[Result]
    refused: list[Rejection]

    @classmethod
    def read(cls, artifact: Artifact) -> "Invocation":
        """Raises UnreadableFile."""
        given = artifact.decode(Results)
        read = cls(artifact, given.metadata, given.args or {}, [], [])
        for number, raw in enumerate(given.results, 1):
            try:
                result = _decode_result(raw)
                result.status = result.status.lower().replace("_", " ")
                read.results.append(result)
            except (msgspec.DecodeError, RecursionError) as error:
                read.refused.append(Rejection(f"{artifact.place}: result {number}", str(error)))
        return read

    @property
    def did_work(self) -> bool:
        """`dbt compile` and `dbt docs generate` report `success` for every model and test."""
        command = self.args.get("which") or self.args.get("rpc_method") or self.args.get("command")
        if command not in (None, "retry"):
            return command in _WORKING_COMMANDS
        return any(each.adapter_response or each.status in ("pass", "fail", "warn") for each in self.results)


def observed(project: Project, dataset: DatasetName, at: datetime) -> Said:
    """Gives a record of checks or measurements the project's origin."""
    return Said(dataset, Speaker(project.origin), Annotation(), at)


def results_items(project: Project, invocation: Invocation, manifest: Metadata) -> Iterator[Item]:
    place = invocation.artifact.place
    yield from invocation.refused
    is_freshness = invocation.artifact.kind is Kind.SOURCES
    if not is_freshness and not invocation.did_work:
        return
    known = [
        (project.nodes[each.unique_id], each)
        for each in invocation.results
        if each.unique_id in project.nodes
    ]
    is_same = invocation.metadata.invocation_id == manifest.invocation_id
    if not is_same and any(_is_of_other_target(project, node, result) for node, result in known):
        yield Notice(
            place, "is not read: it speaks of other tables than the manifest does, as another target's would"
        )
        return
    if not known and any(not each.unique_id.startswith("operation.") for each in invocation.results):
        yield Notice(place, "is not read: nothing in it is in the manifest")
    for node, result in known:
        where = f"{place}: {node.unique_id}"
        try:
            times = _times(result, invocation.metadata)
            if is_freshness and project.has_dataset(node):
                yield from _checks(
                    project, [project.dataset(node)], "freshness", None, result, times[1], where
                )
            elif node.kind in BUILT and result.status in _RUN_STATES and project.has_dataset(node):
                yield Record(where, events=_run(project, node, result, invocation, times, is_same))
            # Under `--empty` the tables have no rows, so their tests cannot fail.
            elif node.kind == "unit_test" or (node.kind == "test" and not invocation.args.get("empty")):
                yield from _checks(project, _tested(project, node), node.name, node, result, times[1], where)
        except InvalidRecord as error:
            yield Rejection(where, str(error))


def _is_of_other_target(project: Project, node: Node, result: Result) -> bool:
    if node.kind == "test":
        names = [each.relation_name for each in project.parents(node) if each.relation_name]
        return bool(names and result.compiled_code) and not any(
            name in str(result.compiled_code) for name in names
        )
    parts = relation_parts(result.relation_name)
    return bool(parts) and project.has_dataset(node) and project.table(parts).id != project.dataset(node).id


def _times(result: Result, metadata: Metadata) -> tuple[datetime, datetime]:
    given = [time for each in result.timing or () for time in (each.started_at, each.completed_at) if time]
    given = [result.snapshotted_at] if result.snapshotted_at else given
    times = [parse_time(each, "its time") for each in given] or [
        parse_time(metadata.generated_at, "generated_at")
    ]
    return min(times), max(times)


def _message(result: Result) -> str | None:
    text = str(result.error or result.message or "").strip()
    return redact_text(redact_sql(text))[:_MAX_MESSAGE] or None


def _run(
    project: Project,
    node: Node,
    result: Result,
    invocation: Invocation,
    times: tuple[datetime, datetime],
    is_same: bool,
) -> tuple[JobEvent, ...]:
    """It claims no edge: dbt does not report what a run read, and the claim would outlive the model."""
    state, rows = _RUN_STATES[result.status], (result.adapter_response or {}).get("rows_affected")
    rows = (
        rows if isinstance(rows, int) and 0 <= rows < 2**63 and node.config.materialized != "view" else None
    )
    # Another invocation may have run other code than the manifest's.
    uses = [DatasetUse(each, is_output=False) for each in (project.inputs(node) if is_same else ())]
    uses.append(DatasetUse(project.dataset(node), is_output=True, rows=rows))
    run_id = invocation.metadata.invocation_id or times[0].isoformat()
    facts = {"command": invocation.args.get("which"), "version": invocation.metadata.dbt_version}
    error = _message(result) if state is RunState.FAILED else None
    updates = (
        RunUpdate(run_id, RunState.RUNNING, starts=True),
        RunUpdate(run_id, state, error=error, uses=tuple(uses), facets={"dbt": facts}),
    )
    job = project.job(node)
    return tuple(
        JobEvent(job, project.origin, at, RunReport(), run) for at, run in zip(times, updates, strict=True)
    )


def _checks(
    project: Project,
    datasets: list[DatasetName],
    name: str,
    test: Node | None,
    result: Result,
    at: datetime,
    place: str,
) -> Iterator[Record]:
    """A skipped test is no check."""
    if result.status not in _PASSED or not datasets:
        return
    passed, detail = _PASSED[result.status], _message(result)
    severity = (test.config.severity or "error").lower() if test else None
    if not passed:
        severity = "warn" if result.status == "warn" else "error"
    if result.max_loaded_at:
        detail = f"last loaded at {result.max_loaded_at}"
    elif not detail and result.failures:
        detail = f"{result.failures:,.0f} failures"
    column = _column(project, test) if test else None
    checks = tuple(Check(dataset, name, passed, at, column, severity, detail) for dataset in datasets)
    yield Record(place, tuple(observed(project, dataset, at) for dataset in datasets), checks=checks)


def _tested(project: Project, test: Node) -> list[DatasetName]:
    """A relationships test depends on two tables and is about one. A singular test is about all it reads."""
    parents = [project.nodes[key] for key in test.parent_ids if key in project.nodes]
    if test.attached_node:
        parents = [project.nodes[test.attached_node]] if test.attached_node in project.nodes else []
    elif test.kind == "unit_test":
        parents = parents[:1]
    elif len(parents) > 1 and (call := _TESTED.search(str(_arguments(test).get("model")))):
        words = re.findall(r"""['"]([^'"]*+)['"]""", call[2])
        parents = [
            each
            for each in parents
            if (
                [each.source_name, each.name] == words
                if call[1] == "source"
                else each.kind != "source" and each.name in words
            )
        ]
    return sorted({project.dataset(each) for each in parents if project.has_dataset(each)})


def _arguments(test: Node) -> Json:
    given = (test.test_metadata or {}).get("kwargs")
    return given if isinstance(given, dict) else {}


def _column(project: Project, test: Node) -> str | None:
    """None where it tests an expression, such as `a || b`."""
    given = str(test.column_name or _arguments(test).get("column_name") or "").strip()
    parents = filter(None, map(project.nodes.get, test.parent_ids))
    is_documented = any(column.name == given for parent in parents for column in parent.documented)
    return unquote(given) if relation_parts(given) or (is_documented and "(" not in given) else None
