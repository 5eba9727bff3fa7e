"""What people say about datasets, columns and jobs."""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum

import strawberry
from strawberry.utils.str_converters import to_camel_case

from catalog.api.graphql.enums import DatasetKind
from catalog.api.graphql.fields import given_or, optional, plain
from catalog.api.graphql.filters import TagValueInput
from catalog.api.graphql.mutations.base import (
    ChangePayload,
    checked_url,
    expected_version,
    is_given,
    mutation,
    reason,
)
from catalog.ingest.edits.editor import Editor
from catalog.ingest.edits.entries import Entries
from catalog.ingest.edits.labels import revive
from catalog.model.errors import CatalogError
from catalog.model.statements import Topic
from catalog.store.reads.columns import ColumnRecord
from catalog.store.reads.datasets import DatasetRecord

_CLEARING = " An empty text hides what sources say."


@strawberry.enum(description="A field of `AnnotationInput` that holds one value.")
class AnnotationField(Enum):
    DESCRIPTION = strawberry.enum_value(Topic.DESCRIPTION.value, description="`description`.")
    URL = strawberry.enum_value(Topic.URL.value, description="`url`.")
    DISPLAY_NAME = strawberry.enum_value(Topic.DISPLAY_NAME.value, description="`displayName`.")
    KIND = strawberry.enum_value(Topic.KIND.value, description="`kind`.")
    SOURCE_OF_RECORD = strawberry.enum_value(Topic.SOURCE_OF_RECORD.value, description="`sourceOfRecord`.")
    DEPRECATED = strawberry.enum_value(Topic.DEPRECATED.value, description="`deprecated`.")
    DEPRECATION_NOTE = strawberry.enum_value(Topic.DEPRECATION_NOTE.value, description="`deprecationNote`.")
    SUCCESSOR = strawberry.enum_value(Topic.SUCCESSOR.value, description="`successor`.")


@strawberry.input(description="A custom property.")
class PropertyInput:
    key: str = plain("Its name.")
    value: str = plain("Its value.")


@strawberry.input(description="An owner in a role.")
class OwnershipInput:
    owner: str = plain("The owner's name.")
    role: str | None = optional("What it answers for, such as `steward`.")


@strawberry.input(
    description="Changes to one dataset, column or job. What is left out or null stays as it is."
)
class AnnotationInput:
    ref: str = plain("The dataset, column or job.")
    description: str | None = optional("What it holds or does." + _CLEARING)
    add_owners: list[str] | None = optional("Owners to add. New names are created. Not for columns.")
    remove_owners: list[str] | None = optional("Owners to remove, whoever named them.")
    set_ownerships: list[OwnershipInput] | None = optional("Owners to add, each with the roles given here.")
    add_tags: list[str] | None = optional("Tags to add. New names are created.")
    remove_tags: list[str] | None = optional("Tags to remove, whoever gave them.")
    set_tag_values: list[TagValueInput] | None = optional("Tags to add, each with the values given here.")
    add_terms: list[str] | None = optional("Glossary terms to add. New names are created.")
    remove_terms: list[str] | None = optional("Glossary terms to remove, whoever gave them.")
    set_properties: list[PropertyInput] | None = optional("Properties to set. Not for columns.")
    remove_properties: list[str] | None = optional("The keys of properties to remove, whoever set them.")
    url: str | None = optional("Its page in its own system. Not for columns." + _CLEARING)
    display_name: str | None = optional("A dataset's title." + _CLEARING)
    kind: DatasetKind | None = optional("What a dataset is.")
    source_of_record: bool | None = optional("Whether a dataset's data starts there.")
    deprecated: bool | None = optional("Whether a dataset should no longer be used.")
    deprecation_note: str | None = optional("Why a dataset is deprecated." + _CLEARING)
    successor: str | None = optional("The ref of the dataset to use instead of a deprecated one." + _CLEARING)
    reset: list[AnnotationField] | None = optional(
        "Edits to take back, so that what sources say shows again."
    )
    expected_version: int | None = expected_version()
    reason: str | None = reason()


_ONLY_DATASETS = ("display_name", "kind", "source_of_record", "deprecated", "deprecation_note", "successor")
_NOT_COLUMNS = ("add_owners", "set_ownerships", "set_properties", "url")


async def _annotate(editor: Editor, given: AnnotationInput) -> None:
    entity = await editor.find(given.ref)
    editor.edited.entities.append(entity)
    refused = () if isinstance(entity, DatasetRecord) else _ONLY_DATASETS
    for field in (*refused, *(_NOT_COLUMNS if isinstance(entity, ColumnRecord) else ())):
        if given_or(getattr(given, field), None) not in (None, []):
            raise CatalogError(f"{to_camel_case(field)} does not apply to {entity.urn}.")
    entries = await Entries.of(editor, entity)
    roles = ((each.owner, each.role) for each in given_or(given.set_ownerships, []))
    await _change_labels(entries, Topic.OWNER, given.add_owners, given.remove_owners, roles)
    values = ((each.tag, each.value) for each in given_or(given.set_tag_values, []))
    await _change_labels(entries, Topic.TAG, given.add_tags, given.remove_tags, values)
    await _change_labels(entries, Topic.TERM, given.add_terms, given.remove_terms, ())
    properties = {each.key: each.value for each in given_or(given.set_properties, [])}
    entries.refuse_conflict(Topic.PROPERTY, list(properties), given_or(given.remove_properties, []))
    for key in given_or(given.remove_properties, []):
        entries.remove(Topic.PROPERTY, key)
    for key, value in properties.items():
        entries.put(Topic.PROPERTY, key, [value])
    await _set_details(entries, given)
    await editor.check_version(entity, given_or(given.expected_version, None))


async def _change_labels(
    entries: Entries,
    topic: Topic,
    added: list[str] | None,
    removed: list[str] | None,
    valued: Iterable[tuple[str, str | None]],
) -> None:
    values: dict[str, list[str | None]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for name, value in valued:
        values[spellings.setdefault(name.strip().lower(), name)].append(given_or(value, "").strip() or None)
    names = [*values, *given_or(added, [])]
    entries.refuse_conflict(topic, names, given_or(removed, []))
    await revive(entries.editor, topic, names)
    for name in given_or(removed, []):
        entries.remove(topic, name)
    for name, its_values in values.items():
        entries.put(topic, name, its_values)
    for name in given_or(added, []):
        entries.add(topic, name)


async def _set_details(entries: Entries, given: AnnotationInput) -> None:
    for field in given_or(given.reset, []):
        entries.set(Topic[field.name], None)
    successor = given.successor
    if successor and successor.strip():
        found = await entries.editor.find_dataset(successor)
        if found.id == entries.entity.id:
            raise CatalogError("A dataset cannot be its own successor.")
        successor = (await entries.editor.name_of(found)).urn
    details = {
        Topic.DESCRIPTION: given.description,
        Topic.URL: checked_url(given.url),
        Topic.DISPLAY_NAME: given.display_name,
        Topic.KIND: given.kind and given.kind.value,
        Topic.SOURCE_OF_RECORD: given.source_of_record,
        Topic.DEPRECATED: given.deprecated,
        Topic.DEPRECATION_NOTE: given.deprecation_note,
        Topic.SUCCESSOR: successor,
    }
    for topic, value in details.items():
        if is_given(value):
            entries.set(topic, str(value).lower() if isinstance(value, bool) else value)
    if (successor or given.deprecation_note) and entries.value(Topic.DEPRECATED) != "true":
        raise CatalogError("Only a deprecated dataset has a successor or a note: give `deprecated: true`.")


@strawberry.type
class AnnotationMutations:
    annotate: ChangePayload = mutation(
        AnnotationInput, _annotate, "Describe, own, tag or deprecate things. The edit outlasts every harvest."
    )
