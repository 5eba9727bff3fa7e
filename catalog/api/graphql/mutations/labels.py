"""Declaring, renaming and deleting owners, tags and glossary terms."""

from typing import Any

import strawberry

from catalog.api.graphql.enums import OwnerKind
from catalog.api.graphql.fields import given_or, optional, plain
from catalog.api.graphql.mutations.base import ChangePayload, expected_version, is_given, mutation, reason
from catalog.ingest.edits import labels
from catalog.ingest.edits.editor import Editor
from catalog.ingest.edits.entries import Entries
from catalog.model.errors import CatalogError
from catalog.model.names import LabelKind
from catalog.model.statements import Topic

_LEFT_OUT = " What is left out or null stays, an empty text clears, and a list replaces."


@strawberry.input(description="A way to reach an owner.")
class ContactInput:
    channel: str = plain("Such as `slack` or `pager`.")
    address: str = plain("The handle, number or link.")


@strawberry.input(description="A team or person." + _LEFT_OUT)
class OwnerInput:
    name: str = plain("Its name.")
    email: str | None = optional("Where to write to it.")
    kind: OwnerKind | None = optional("Whether it is a team or a person.")
    description: str | None = optional("What it does.")
    contacts: list[ContactInput] | None = optional("Other ways to reach it, one for each channel.")
    teams: list[str] | None = optional("The teams that it belongs to. New names are created.")
    expected_version: int | None = expected_version()
    reason: str | None = reason()


@strawberry.input(description="A tag." + _LEFT_OUT)
class TagInput:
    name: str = plain("Its name.")
    description: str | None = optional("What it means.")
    expected_version: int | None = expected_version()
    reason: str | None = reason()


@strawberry.input(description="A glossary term." + _LEFT_OUT)
class GlossaryTermInput:
    name: str = plain("The term.")
    definition: str | None = optional("What it means.")
    parent: str | None = optional("The broader term. A new name is created.")
    synonyms: list[str] | None = optional("Other words for it.")
    related: list[str] | None = optional("Related terms. New names are created.")
    expected_version: int | None = expected_version()
    reason: str | None = reason()


@strawberry.input(description="An owner, tag or term to rename.")
class RenameInput:
    name: str = plain("Its present name.")
    new_name: str = plain("Its new name. If that is in use, the two become one.")
    expected_version: int | None = expected_version()
    reason: str | None = reason()


@strawberry.input(description="An owner, tag or term to delete.")
class DeleteInput:
    name: str = plain("Its name.")
    expected_version: int | None = expected_version()
    reason: str | None = reason()


def _set(label: Entries, topic: Topic, value: str | None) -> None:
    if is_given(value) and (value or label.value(topic)):
        label.set(topic, value or "")


async def _put_owner(editor: Editor, given: OwnerInput) -> None:
    owner = await labels.declare(editor, LabelKind.OWNER, given.name)
    _set(owner, Topic.EMAIL, given.email)
    _set(owner, Topic.DESCRIPTION, given.description)
    _set(owner, Topic.OWNER_KIND, given.kind and given.kind.value)
    if is_given(given.contacts):
        contacts = {each.channel: each.address for each in given.contacts or []}
        if len({channel.strip().lower() for channel in contacts if channel.strip()}) < len(
            given.contacts or []
        ):
            raise CatalogError("Each contact needs a channel of its own.")
        owner.keep_only(Topic.CONTACT, list(contacts))
        for channel, address in contacts.items():
            owner.put(Topic.CONTACT, channel, [address])
    if is_given(given.teams):
        await labels.set_teams(owner, given.teams or [])
    await editor.check_version(owner.entity, given_or(given.expected_version, None))


async def _put_tag(editor: Editor, given: TagInput) -> None:
    tag = await labels.declare(editor, LabelKind.TAG, given.name)
    _set(tag, Topic.DESCRIPTION, given.description)
    await editor.check_version(tag.entity, given_or(given.expected_version, None))


async def _put_term(editor: Editor, given: GlossaryTermInput) -> None:
    term = await labels.declare(editor, LabelKind.TERM, given.name)
    _set(term, Topic.DESCRIPTION, given.definition)
    if is_given(given.parent):
        await labels.set_parent(term, given.parent)
    if is_given(given.synonyms):
        term.keep_only(Topic.SYNONYM, given.synonyms or [])
        for synonym in given.synonyms or []:
            term.add(Topic.SYNONYM, synonym)
    if is_given(given.related):
        await labels.set_related_terms(term, given.related or [])
    await editor.check_version(term.entity, given_or(given.expected_version, None))


def _renaming(kind: LabelKind, things: str) -> Any:
    async def rename(editor: Editor, given: RenameInput) -> None:
        await labels.rename(editor, kind, given.name, given.new_name, given_or(given.expected_version, None))

    return mutation(
        RenameInput, rename, f"Rename {things}. Sources that keep the old name are read as the new."
    )


def _deleting(kind: LabelKind, things: str) -> Any:
    async def delete(editor: Editor, given: DeleteInput) -> None:
        await labels.delete(editor, kind, given.name, given_or(given.expected_version, None))

    return mutation(DeleteInput, delete, f"Delete {things} from everything. No harvest brings them back.")


@strawberry.type
class LabelMutations:
    put_owners: ChangePayload = mutation(OwnerInput, _put_owner, "Create or change owners.")
    put_tags: ChangePayload = mutation(TagInput, _put_tag, "Create or change tags.")
    put_glossary_terms: ChangePayload = mutation(
        GlossaryTermInput, _put_term, "Create or change glossary terms."
    )
    rename_owners: ChangePayload = _renaming(LabelKind.OWNER, "owners")
    rename_tags: ChangePayload = _renaming(LabelKind.TAG, "tags")
    rename_glossary_terms: ChangePayload = _renaming(LabelKind.TERM, "glossary terms")
    delete_owners: ChangePayload = _deleting(LabelKind.OWNER, "owners")
    delete_tags: ChangePayload = _deleting(LabelKind.TAG, "tags")
    delete_glossary_terms: ChangePayload = _deleting(LabelKind.TERM, "glossary terms")
