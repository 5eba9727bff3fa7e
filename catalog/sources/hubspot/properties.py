"""What is said of one object's properties."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from catalog.model.names import DatasetName
from catalog.model.personal import PERSONAL_TAG
from catalog.model.statements import ColumnFlow, Topic
from catalog.sources.draft import Described, Feed
from catalog.sources.fields import plain

SENSITIVITIES = ("sensitive", "highly_sensitive")

_TOKEN = re.compile(
    r""""(?>[^"\\]|\\.)*+"?|'(?>[^'\\]|\\.)*+'?|(?P<word>[\w.]++)(?P<call>\s*+\()?""", re.DOTALL
)
_WORDS = ("and", "or", "not", "equals", "true", "false", "null", "else", "endif")
_NUMBER = re.compile(r"[\d.]+(?:e\d*)?", re.IGNORECASE)


class Property(Struct, rename="camel"):
    name: str
    type: str
    label: str | None = None
    description: str | None = None
    field_type: str | None = None
    calculated: bool = False
    calculation_formula: str | None = None
    hubspot_defined: bool | None = None
    referenced_object_type: str | None = None
    data_sensitivity: str | None = None
    sensitive_data_categories: list[str] | None = None


def describe(described: Described, properties: Sequence[Property]) -> None:
    notes = described.notes
    for each in properties:
        described.add_column(each.name, each.type)
        label = each.label if plain(each.label or "") != plain(each.name) else None
        notes.set(Topic.DESCRIPTION, ": ".join(filter(None, (label, each.description))), each.name)
        notes.properties({f"references.{each.name}": each.referenced_object_type})
        if each.field_type == "phonenumber":
            notes.label(Topic.TAG, PERSONAL_TAG, "phone", each.name)
        if each.data_sensitivity in SENSITIVITIES:
            notes.label(Topic.TAG, "sensitive", each.data_sensitivity, each.name)
        for category in each.sensitive_data_categories or ():
            notes.label(Topic.TAG, f"compliance.{category}", column=each.name)


def trace(feed: Feed, name: DatasetName, properties: Sequence[Property]) -> None:
    spellings = {each.name.lower(): each.name for each in properties}
    for each in properties:
        formula = (each.calculation_formula or "").strip()
        # HubSpot works out hundreds of its own properties, and those are simply its data.
        if each.calculated and not formula and not each.hubspot_defined:
            feed.hide_sources(f"{each.name} is calculated, but its formula or roll-up is not shown")
        for word, direct in dict.fromkeys(_mentions(formula)):
            if source := spellings.get(word.lower()):
                subtype = "TRANSFORMATION" if direct else "CONDITIONAL"
                feed.flows.append(ColumnFlow(name, source, each.name, direct, subtype, formula))
            else:
                feed.problems.append(f"{each.name} reads {word}, which is not a listed property")


def _mentions(formula: str) -> Iterator[tuple[str, bool]]:
    """Each property, and whether its value is used, and not only tested."""
    conditions = 0
    for token in _TOKEN.finditer(formula):
        word = (token["word"] or "").lower()
        if word in ("if", "elseif"):
            conditions += 1
        elif word == "then":
            conditions -= 1
        elif word and not token["call"] and word not in _WORDS and not _NUMBER.fullmatch(word):
            yield token["word"], conditions <= 0
