"""Retire a job that no longer runs."""

from catalog.ingest.edits.editor import Editor
from catalog.ingest.edits.entries import Entries
from catalog.model.fold.listing import WITHDRAWALS
from catalog.model.statements import Entry, Topic
from catalog.model.times import TICK
from catalog.store.reads.jobs import JobRecord
from catalog.store.writes.dependents import scopes_claiming_for


async def retire_job(editor: Editor, ref: str, expected_version: int | None) -> None:
    """It is as if the job had withdrawn all its claims, so its next run makes them again."""
    job = await editor.find(ref, ["job"])
    assert isinstance(job, JobRecord)
    editor.edited.entities.append(job)
    claiming = await scopes_claiming_for(editor.write.connection, job.id)
    draft = (await Entries.of(editor, job)).draft
    retired = Entry(Topic.RETIRED, value="true", edit=editor.edit)
    if draft.was_changed(retired.slot) or (job.retired_at and not claiming):
        return
    for scope_id, aspect, last_sighted in claiming:
        # A producer's clock may run ahead of ours.
        at = max(editor.write.arrived_at, last_sighted + TICK)
        editor.sightings.add_to_scope(scope_id, WITHDRAWALS[aspect], at, None)
    draft.replace_curated(retired.slot, [retired])
    editor.log(job, Topic.RETIRED, None, "true")
    await editor.check_version(job, expected_version)
