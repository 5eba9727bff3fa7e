"""Global ids. They hold names and not row ids, so that they outlive a merge."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import loaded
from catalog.model.errors import CatalogError
from catalog.model.names import EXTERNAL_ID_URN, LabelKind
from catalog.model.times import PRESENT
from catalog.store.reads import refs
from catalog.store.reads.audit import versions
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.cursors import pack, unpack
from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.entities import FINDERS
from catalog.store.reads.jobs import JobRecord, load_jobs
from catalog.store.reads.labels import LabelRecord, find_label
from catalog.store.reads.runs import RunRecord
from catalog.store.reads.snapshot import Snapshot

_KINDS = {ColumnRecord: "column", JobRecord: "job"}


async def _ids(snapshot: Snapshot, records: list[Any]) -> list[str]:
    one = records[0]
    as_of = None if one.at == PRESENT else one.at
    if isinstance(one, RunRecord):
        jobs = await load_jobs(snapshot, {run.job_id for run in records}, one.at)
        return [pack("run", run.run_id, jobs[run.job_id].urn, as_of) for run in records]
    if isinstance(one, LabelRecord):
        return [pack(label.kind, label.name.lower(), "", as_of) for label in records]
    if isinstance(one, DatasetRecord):
        return [pack("dataset", _lasting_urn(dataset), "", as_of) for dataset in records]
    return [pack(_KINDS[type(one)], record.urn, "", as_of) for record in records]


def _lasting_urn(dataset: DatasetRecord) -> str:
    """A tool's own id outlasts a change of title."""
    return next((urn for urn in dataset.aliases if urn.startswith(EXTERNAL_ID_URN)), dataset.urn)


@strawberry.interface(description="Anything that `node` can fetch again by its id.")
class Node:
    id: strawberry.ID = loaded(_ids, "An opaque id. It includes `asOf`, so past and present never share one.")


def edit_version() -> Any:
    return loaded(
        versions, "How many edits it has had. Pass it as `expectedVersion` to refuse a lost update."
    )


async def find_node(
    info: Info, id: Annotated[strawberry.ID, strawberry.argument(description="The `id` of any node.")]
) -> Any:
    snapshot = info.context.snapshot
    kind, name, job, as_of = unpack(id, (str, str, str, datetime | None)) or ("", "", "", None)
    at = as_of or PRESENT
    if kind in FINDERS:
        return await FINDERS[kind](snapshot, name, at)
    if kind == "run":
        return await refs.find_run(snapshot, name, job, at)
    if kind in list(LabelKind):
        return await find_label(snapshot, LabelKind(kind), name, at)
    raise CatalogError("id: not an id that this catalog gave out.")
