"""Edges that people draw and strike out."""

import strawberry

from catalog.api.graphql.fields import given_or, optional, plain
from catalog.api.graphql.mutations.base import ChangePayload, expected_version, mutation, reason
from catalog.ingest.edits.editor import Editor
from catalog.ingest.edits.jobs import retire_job
from catalog.ingest.edits.lineage import add_edge, remove_edge
from catalog.model.records import Notice


@strawberry.input(description="An edge between two datasets, or between two columns.")
class LineageInput:
    source: str = plain("The ref of what is read.")
    target: str = plain("The ref of what is made from it.")
    job: str | None = optional("The ref of the job that does it. A new name is created. Ignored on removal.")
    operation: str | None = optional("What is done, in a word or two. Ignored on removal.")
    reason: str | None = reason()


@strawberry.input(description="A job that no longer runs.")
class RetireJobInput:
    ref: str = plain("The job.")
    expected_version: int | None = expected_version()
    reason: str | None = reason()


async def _retire(editor: Editor, given: RetireJobInput) -> None:
    await retire_job(editor, given.ref, given_or(given.expected_version, None))


async def _add(editor: Editor, given: LineageInput) -> None:
    await add_edge(editor, given.source, given.target, given.job or None, given_or(given.operation, None))


async def _remove(editor: Editor, given: LineageInput) -> None:
    if given.job:
        editor.edited.notices.append(
            Notice(given.target, "the edge is removed for every job, not only the one given")
        )
    await remove_edge(editor, given.source, given.target)


@strawberry.type
class LineageMutations:
    add_lineage: ChangePayload = mutation(LineageInput, _add, "Declare edges, or undo their removal.")
    remove_lineage: ChangePayload = mutation(
        LineageInput,
        _remove,
        "Strike edges out, whoever claims them now or later. A dataset edge takes its column edges with it.",
    )
    retire_jobs: ChangePayload = mutation(
        RetireJobInput,
        _retire,
        "End the edges that these jobs claim. A job that runs again claims them anew.",
    )
