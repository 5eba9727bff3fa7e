"""Owners, tags and glossary terms."""

from functools import partial
from typing import Annotated, Any, TypeAlias

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.connections import DEFAULT_PAGE_SIZE, After, Connection, First, paged, top_level
from catalog.api.graphql.context import Info
from catalog.api.graphql.enums import Authority, OwnerKind
from catalog.api.graphql.fields import derived, linked, loaded, plain, resolved
from catalog.api.graphql.nodes import Node, edit_version
from catalog.model.names import LabelKind
from catalog.model.times import PRESENT
from catalog.store.reads import columns as column_reads
from catalog.store.reads import datasets as dataset_reads
from catalog.store.reads import jobs as job_reads
from catalog.store.reads import labels, tag_paths

Name: TypeAlias = Annotated[str, strawberry.argument(description="Its name, in any letter case.")]


def _is_label(value: object, kind: LabelKind) -> bool:
    return isinstance(value, labels.LabelRecord) and value.kind == kind


@strawberry.type(description="A way to reach an owner.")
class Contact:
    channel: str = derived("key", "Such as `slack` or `pager`.")
    address: str = derived("value", "The handle, number or link.")


@strawberry.type(description="A team or person that answers for datasets or jobs.")
class Owner(Node):
    name: str = plain("Its name.")
    email: str | None = plain("Where to write to it.")
    kind: OwnerKind | None = derived("owner_kind", "Whether it is a team or a person, if that was said.")
    description: str | None = plain("What it does.")
    contacts: list[Contact] = plain("Other ways to reach it, by channel.")
    teams: Connection[lazy.Owner] = paged(labels.teams, "The teams that it belongs to.")
    members: Connection[lazy.Owner] = paged(labels.members, "The people and teams that belong to it.")
    jobs: Connection[lazy.Job] = paged(job_reads.with_label, "The jobs that it owns.")
    datasets: Connection[lazy.Dataset] = paged(
        dataset_reads.with_label, "What it owns, less dropped datasets."
    )
    edit_version: int = edit_version()

    @classmethod
    def is_type_of(cls, value: object, _: object) -> bool:
        return _is_label(value, LabelKind.OWNER)


@strawberry.type(description="A label on datasets, columns or jobs.")
class Tag(Node):
    name: str = plain("Its name.")
    description: str | None = plain("What it means.")
    datasets: Connection[lazy.Dataset] = paged(
        dataset_reads.with_label, "Datasets that carry it, less dropped ones."
    )
    columns: Connection[lazy.Column] = paged(column_reads.with_label, "Existing columns that carry it.")
    jobs: Connection[lazy.Job] = paged(job_reads.with_label, "Jobs that carry it.")
    edit_version: int = edit_version()

    @classmethod
    def is_type_of(cls, value: object, _: object) -> bool:
        return _is_label(value, LabelKind.TAG)


@strawberry.type(description="A term of the business glossary.")
class GlossaryTerm(Node):
    name: str = plain("The term.")
    definition: str | None = derived("description", "What it means.")
    synonyms: list[str] = plain("Other words for it.")
    parent: lazy.GlossaryTerm | None = linked("parent_id", labels.load_labels, "The broader term.")
    children: Connection[lazy.GlossaryTerm] = paged(labels.children, "The narrower terms, by name.")
    related: Connection[lazy.GlossaryTerm] = paged(
        labels.related_terms, "Related terms, whichever named the other."
    )
    datasets: Connection[lazy.Dataset] = paged(
        dataset_reads.with_label, "Datasets that carry it, less dropped ones."
    )
    columns: Connection[lazy.Column] = paged(column_reads.with_label, "Existing columns that carry it.")
    jobs: Connection[lazy.Job] = paged(job_reads.with_label, "Jobs that carry it.")
    edit_version: int = edit_version()

    @classmethod
    def is_type_of(cls, value: object, _: object) -> bool:
        return _is_label(value, LabelKind.TERM)


Entity: TypeAlias = Annotated[
    lazy.Dataset | lazy.Column | lazy.Job | Owner | Tag | GlossaryTerm,
    strawberry.union("Entity", description="Anything that can be searched for."),
]


@strawberry.type(description="Why something has an owner.")
class Ownership:
    owner: Owner = derived("label", "The owner.")
    role: str | None = derived("value", "What the owner answers for, if that was said.")
    authority: Authority = plain("How much weight this has.")
    origin: str = plain("The system or file that said so.")


@strawberry.type(description="Why something has a tag.")
class TagAssignment:
    tag: Tag = derived("label", "The tag.")
    value: str | None = plain("The tag's value here, if it has one.")
    authority: Authority = plain("How much weight this has.")
    origin: str = plain("The system or file that said so.")
    inherited_from: Entity | None = linked(
        "source_id",
        column_reads.load_columns,
        "The column one step upstream that the tag came from. Null for a tag that starts here.",
    )
    path: list[lazy.Column] = loaded(
        tag_paths.paths,
        "The columns that the tag passed through, from where it starts to this one. Empty unless inherited.",
    )
    reason: str | None = plain("Why the catalog gave the tag. Null where a person or a source gave it.")


def assigned(kind: LabelKind, description: str) -> Any:
    return loaded(partial(labels.assigned, kind), description)


def assignments(kind: LabelKind, description: str) -> Any:
    return loaded(partial(labels.assignments, kind), description)


def _one(kind: LabelKind, description: str) -> Any:
    async def resolve(info: Info, name: Name) -> Any:
        return await labels.find_label(info.context.snapshot, kind, name, PRESENT)

    return resolved(resolve, description)


def _all(kind: LabelKind, description: str) -> Any:
    def resolve(first: First = DEFAULT_PAGE_SIZE, after: After = None) -> Any:
        return top_level(labels.of_kind(kind), first, after)

    return resolved(resolve, description)


@strawberry.type
class LabelQueries:
    owner: Owner | None = _one(LabelKind.OWNER, "One owner.")
    tag: Tag | None = _one(LabelKind.TAG, "One tag.")
    glossary_term: GlossaryTerm | None = _one(LabelKind.TERM, "One glossary term.")
    owners: Connection[Owner] = _all(LabelKind.OWNER, "Owners that are declared or in use, by name.")
    tags: Connection[Tag] = _all(LabelKind.TAG, "Tags that are declared or in use, by name.")
    glossary_terms: Connection[GlossaryTerm] = _all(
        LabelKind.TERM, "Terms that are declared or in use, by name."
    )
