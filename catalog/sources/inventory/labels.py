"""An inventory's `owners`, `tags` and `glossary`."""

from catalog.model.errors import InvalidRecord
from catalog.model.names import LabelKind, LabelName
from catalog.model.statements import Topic
from catalog.sources.fields import Fields, Keys, Warn, as_text
from catalog.sources.inventory.entries import Facts

# For each kind: its keys, and the one that a bare value under a name stands for.
LABEL_KEYS = {
    LabelKind.OWNER: (Keys(name="owner team", email="mail", description=""), "email"),
    LabelKind.TAG: (Keys(name="tag", description="definition"), "description"),
    LabelKind.TERM: (
        Keys(name="term", description="definition", parent="", synonyms="synonym"),
        "description",
    ),
}
_SINGLE_FACTS = {"description": Topic.DESCRIPTION, "email": Topic.EMAIL, "parent": Topic.PARENT}


def read_label(kind: LabelKind, record: object, warn: Warn) -> tuple[LabelName, Facts]:
    fields = Fields(record, LABEL_KEYS[kind][0], warn)
    facts: Facts = {(topic, ""): fields.text(key) for key, topic in _SINGLE_FACTS.items() if key in fields}
    facts |= {(Topic.SYNONYM, as_text(word, "synonyms")): None for word in fields.items("synonyms")}
    name = fields.required("name")
    # The declared spelling is the one that is shown.
    return LabelName(kind, name), facts | {(Topic.DISPLAY_NAME, ""): name}


def check_parent(term: LabelName, facts: Facts, known: dict[int, tuple[LabelName, Facts]]) -> None:
    """Refuse a parent that would make a term its own ancestor."""
    while parent := facts.get((Topic.PARENT, "")):
        parent_id = LabelName(LabelKind.TERM, parent).id
        if parent_id == term.id:
            raise InvalidRecord("parent: a term cannot be its own ancestor")
        facts = known[parent_id][1] if parent_id in known else {}
