"""A job's details, assignments and links over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from catalog.model.fold import rows
from catalog.model.fold.annotations import Details, Noted, assignments, fold_annotations
from catalog.model.fold.claims import Resolve
from catalog.model.fold.curation import Redirects, in_force
from catalog.model.fold.replay import Rest, Sighting, by_speaker, of_type, replay
from catalog.model.fold.spans import Span, spans_of, sweep, united
from catalog.model.names import parse_job_urn
from catalog.model.statements import Annotation, Code, Entry, JobDatasets, Statement, Topic

_Link = tuple[str, int]


@dataclass
class FoldedJob:
    states: list[rows.JobState]
    links: list[rows.JobLink]
    assignments: list[rows.Assignment]
    rests: dict[int, Rest]


def fold_job(job_id: int, sightings: Sequence[Sighting], resolve: Resolve, redirects: Redirects) -> FoldedJob:
    def links_of(statement: Statement) -> set[_Link]:
        said = cast(JobDatasets, statement)
        sides = (("input", said.inputs), ("output", said.outputs))
        return {(role, resolve(name).id) for role, names in sides for name in names}

    def step(held: frozenset[_Link], seen: Sighting, siblings: Sequence[Statement]) -> frozenset[_Link]:
        said = links_of(seen.statement)
        if not seen.replaces:
            return held | said
        # A statement with neither side is a withdrawal.
        covers = cast(JobDatasets, seen.statement).covers
        roles = {role for role, _ in said}.union(covers) or {"input", "output"}
        repeated = set().union(*map(links_of, siblings))
        return frozenset(link for link in held if link[0] not in roles or link in repeated) | said

    all_notes, rests = fold_annotations(sightings)
    versions, code_rests = fold_annotations([_as_annotation(seen) for seen in of_type(sightings, Code)])
    notes = in_force(all_notes, redirects) + versions
    rests |= code_rests
    links = [
        Span(("depends_on", upstream), start, end)
        for noted, start, end in notes
        if noted.entry.topic is Topic.DEPENDS_ON and (upstream := _job_id(noted.entry.key)) is not None
    ]
    for scope in by_speaker(of_type(sightings, JobDatasets)):
        replayed = replay(scope, frozenset[_Link](), step)
        links += spans_of(replayed.history)
        rests |= replayed.rests
    return FoldedJob(
        _states(job_id, notes),
        [rows.JobLink(job_id, *link, start, end) for link, start, end in united(links)],
        assignments(job_id, "job", notes),
        rests,
    )


def _as_annotation(seen: Sighting) -> Sighting:
    text = cast(Code, seen.statement).text
    return seen._replace(
        statement=Annotation((Entry(Topic.CODE, value=text),) if text else (), (Topic.CODE,))
    )


def _states(job_id: int, notes: Sequence[Span[Noted]]) -> list[rows.JobState]:
    history = []
    for at, active in sweep(notes):
        details = Details(active)
        state = (
            details.value(Topic.DESCRIPTION),
            details.value(Topic.CODE),
            details.value(Topic.URL),
            _job_id(details.value(Topic.PARENT)),
            tuple(details.keyed(Topic.PROPERTY).items()),
            max((span.start for span in active if span.fact.entry.topic is Topic.RETIRED), default=None),
        )
        history.append((at, [state] if any(state) else []))
    return [
        rows.JobState(job_id, description, code, url, parent_id, dict(properties), retired_at, start, end)
        for (description, code, url, parent_id, properties, retired_at), start, end in spans_of(history)
    ]


def _job_id(urn: str | None) -> int | None:
    job = parse_job_urn(urn or "")
    return job.id if job else None
