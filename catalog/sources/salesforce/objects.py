"""What is said of one object."""

from collections.abc import Iterable

from catalog.model.names import DatasetName
from catalog.model.personal import PERSONAL_TAG
from catalog.model.statements import ColumnFlow, DatasetKind, Topic
from catalog.sources.draft import Draft, Feed
from catalog.sources.fields import plain
from catalog.sources.notes import Notes
from catalog.sources.salesforce.formulas import Find, follow, mentions
from catalog.sources.salesforce.replies import Definition, Field, SObject

_PERSONAL_TYPES = ("email", "phone")
_TEXT_TYPES = ("string", "textarea", "encryptedstring")
_NUMBER_TYPES = ("double", "currency", "percent")
# The standard compliance categories that mean personal data.
_PERSONAL_GROUPS = frozenset(("pii", "personalinfo", "gdpr", "ccpa", "coppa", "hipaa", "pci"))


def describe(draft: Draft, name: DatasetName, sobject: SObject) -> None:
    described = draft.define(name, DatasetKind.API_OBJECT)
    described.has_all_columns = True
    notes = described.notes
    notes.set(Topic.SOURCE_OF_RECORD, "true")
    notes.set(Topic.DISPLAY_NAME, sobject.label)
    notes.properties({"custom": sobject.custom, "key_prefix": sobject.key_prefix})
    notes.properties({"encrypted_fields": ", ".join(each.name for each in sobject.fields if each.encrypted)})
    for field in sobject.fields:
        described.add_column(field.name, _type(field))
        notes.set(Topic.DESCRIPTION, _description(field), field.name)
        notes.properties({f"references.{field.name}": ", ".join(field.reference_to or ())})
        if field.type in _PERSONAL_TYPES:
            notes.label(Topic.TAG, PERSONAL_TAG, field.type, field.name)


def trace(feed: Feed, name: DatasetName, sobject: SObject, find: Find) -> None:
    for field in sobject.fields:
        if (whole := _whole_of(field)) and whole.lower() in sobject.by_name:
            feed.flows.append(ColumnFlow(name, field.name, whole, subtype="TRANSFORMATION"))
        if field.calculated_formula:
            _trace_formula(feed, name, sobject, field, find)
        elif field.calculated:
            feed.hide_sources(f"{field.name} is calculated, but its formula or roll-up is not shown")


def hidden_fields(sobject: SObject, definitions: Iterable[Definition]) -> list[str]:
    """Only custom ones, since standard fields of features that are turned off are defined too."""
    names = {each.qualified_api_name for each in definitions}
    return sorted(name for name in names if name.endswith("__c") and name.lower() not in sobject.by_name)


def classify(notes: Notes, sobject: SObject, definitions: Iterable[Definition]) -> None:
    by_name = {each.qualified_api_name: each for each in definitions}
    hidden = (
        Field(name, type="", label=name.removesuffix("__c"))
        for name in hidden_fields(sobject, by_name.values())
    )
    for field in (*sobject.fields, *hidden):
        own = by_name.get(field.name)
        if own and _description(field):
            notes.properties({f"description.{field.name}": own.description})
        elif own:
            notes.set(Topic.DESCRIPTION, own.description, field.name)
        # An address or a name is classified as a whole.
        if definition := own or by_name.get(field.compound_field_name or ""):
            _tag(notes, field, definition)


def _tag(notes: Notes, field: Field, definition: Definition) -> None:
    notes.properties({f"usage.{field.name}": definition.business_status})
    if definition.security_classification:
        notes.label(Topic.TAG, "sensitivity", definition.security_classification, field.name)
    for group in filter(None, (definition.compliance_group or "").split(";")):
        notes.label(Topic.TAG, f"compliance.{group.strip()}", column=field.name)
        if group.strip().lower() in _PERSONAL_GROUPS and field.type not in _PERSONAL_TYPES:
            notes.label(Topic.TAG, PERSONAL_TAG, column=field.name)


def _trace_formula(feed: Feed, name: DatasetName, sobject: SObject, field: Field, find: Find) -> None:
    formula = (field.calculated_formula or "").strip()
    for mention in dict.fromkeys(mentions(formula)):
        way = follow(mention.path, sobject, find)
        if way is None:
            feed.hide_sources(f"{field.name} reads {mention.path}, which is not one field that can be seen")
            continue
        for step, reached in enumerate(way, 1):
            direct = step == len(way) and not mention.is_condition
            subtype = "IDENTITY" if mention.path == formula else "TRANSFORMATION"
            source = DatasetName(name.namespace, reached.object)
            feed.flows.append(
                ColumnFlow(
                    source, reached.field, field.name, direct, subtype if direct else "CONDITIONAL", formula
                )
            )


def _description(field: Field) -> str:
    """The label, where it says more than the name, and the help text."""
    is_telling = plain(field.label or "") != plain(field.name.removesuffix("__c"))
    return ": ".join(filter(None, (field.label if is_telling else None, field.inline_help_text)))


def _whole_of(field: Field) -> str | None:
    """A compound name gives itself as its whole."""
    return None if field.compound_field_name == field.name else field.compound_field_name


def _type(field: Field) -> str:
    if field.type in _TEXT_TYPES and field.length:
        return f"{field.type}({field.length})"
    if field.type in _NUMBER_TYPES and field.precision:
        return f"{field.type}({field.precision},{field.scale})"
    return field.type
