"""The audit log."""

from datetime import datetime
from typing import Annotated, Any

import strawberry

from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import EntityKind
from catalog.api.graphql.fields import Parents, batched, given_or, optional, plain, resolved
from catalog.model.errors import NotFound
from catalog.model.ids import digest
from catalog.model.names import (
    LabelKind,
    LabelName,
    normalise,
    parse_column_urn,
    parse_dataset_urn,
    parse_job_urn,
)
from catalog.store.reads import audit
from catalog.store.reads.entities import SUBJECT_KINDS, find_subject
from catalog.store.reads.snapshot import Snapshot
from catalog.store.search.nearest import nearest_urns


def _value(attribute: str, description: str) -> Any:
    def resolve(parents: Parents, info: Info) -> Any:
        sees = info.context.sight.sees_audit_values
        return [getattr(entry, attribute) if sees(entry.field) else None for entry in parents]

    return batched(resolve, description)


def _withheld(parents: Parents, info: Info) -> Any:
    return [not info.context.sight.sees_audit_values(entry.field) for entry in parents]


@strawberry.type(description="One change that a mutation made.")
class AuditEntry:
    at: datetime = plain("When it was made.")
    actor: str = plain("Who made it.")
    action: str = plain("The mutation, such as `annotate`.")
    entity_kind: EntityKind | None = plain("What kind of thing it changed, if it was one thing.")
    urn: str | None = plain("The URN that the thing had then.")
    field: str = plain("What about it changed, such as `description`, `owner` or `upstream`.")
    old_value: str | None = _value(
        "old_value", "What was shown before. A role or value follows its name: `tier=gold`."
    )
    new_value: str | None = _value("new_value", "What was shown after.")
    withheld: bool = batched(
        _withheld, "True where both values are null because the viewer may not see them."
    )
    reason: str | None = plain("The reason that the actor gave.")


@strawberry.input(description="Fields combine with AND, and a list matches any of its values.")
class AuditFilter:
    ref: str | None = optional(
        "About this dataset (its columns included), column or job, or `urn:owner:NAME`, `urn:tag:NAME` or "
        "`urn:term:NAME`. A URN works after its thing is gone."
    )
    actors: list[str] | None = optional("Made by one of these, ignoring case.")
    actions: list[str] | None = optional("Made by one of these mutations.")
    since: datetime | None = optional("Made at or after this time.")
    until: datetime | None = optional("Made before this time.")


async def _about(snapshot: Snapshot, ref: str) -> tuple[int, int | None]:
    for kind in LabelKind:
        if ref.lower().startswith(prefix := f"urn:{kind}:"):
            return LabelName(kind, ref[len(prefix) :]).id, None
    if found := await find_subject(snapshot, ref):
        return audit.audit_key(found)
    if column := parse_column_urn(ref):
        dataset = await find_subject(snapshot, column[0].urn)
        return (dataset or normalise(column[0])).id, digest(column[1].lower())
    if dataset_name := parse_dataset_urn(ref):
        return normalise(dataset_name).id, None
    if job := parse_job_urn(ref):
        return job.id, None
    raise NotFound(ref, "dataset, column or job", await nearest_urns(snapshot, ref, SUBJECT_KINDS))


async def _audit_log(
    info: Info,
    filter: Annotated[
        AuditFilter | None, strawberry.argument(description="Keep only those that match.")
    ] = None,
    first: First = DEFAULT_PAGE_SIZE,
    after: After = None,
) -> Any:
    given: dict[str, Any] = {
        key: given_or(value, None) for key, value in vars(filter or AuditFilter()).items()
    }
    ref = given.pop("ref")
    about = None if ref is None else await _about(info.context.snapshot, ref.strip())
    return top_level(audit.entries(audit.AuditFilter(about, **given)), first, after)


@strawberry.type
class AuditQueries:
    audit_log: Connection[AuditEntry] = resolved(_audit_log, "What mutations changed, newest first.")
