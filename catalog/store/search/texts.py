"""What is searched: the kinds of entity, and the texts that they have."""

from enum import StrEnum
from typing import NamedTuple

from catalog.store.search.words import key_of, last_part, name_parts, split


class Kind(StrEnum):
    """In the order that equal matches rank."""

    DATASET = "dataset"
    TERM = "term"
    TAG = "tag"
    OWNER = "owner"
    JOB = "job"
    COLUMN = "column"


LABEL_KINDS = (Kind.TERM, Kind.TAG, Kind.OWNER)


class Field(StrEnum):
    NAME = "name"
    DISPLAY_NAME = "display_name"
    ALIAS = "alias"
    SYNONYM = "synonym"
    EMAIL = "email"
    DESCRIPTION = "description"
    # The rest are never stored: they are the names of related entities, joined when searching.
    COLUMN = "column"
    DATASET = "dataset"
    OWNER = "owner"
    TAG = "tag"
    TERM = "term"


_QUALIFIED_FIELDS = frozenset({Field.NAME, Field.ALIAS})


class Shelf(StrEnum):
    """An indexed word starts with its shelf's letter, so that a probe reads only the shelf that it wants."""

    DATASET_NAMES = "d"
    COLUMN_NAMES = "c"
    JOB_NAMES = "j"
    LABEL_NAMES = "l"
    DATASET_DESCRIPTIONS = "D"
    COLUMN_DESCRIPTIONS = "C"
    JOB_DESCRIPTIONS = "J"
    LABEL_DESCRIPTIONS = "L"

    def word(self, word: str) -> str:
        return f"{self}:{word}"

    def key(self, key: str) -> str:
        return f"{self}={key}"

    @staticmethod
    def bare(lexeme: str) -> str:
        return lexeme[2:]


# Where each kind's names and descriptions are.
SHELVES = {
    Kind.DATASET: (Shelf.DATASET_NAMES, Shelf.DATASET_DESCRIPTIONS),
    Kind.COLUMN: (Shelf.COLUMN_NAMES, Shelf.COLUMN_DESCRIPTIONS),
    Kind.JOB: (Shelf.JOB_NAMES, Shelf.JOB_DESCRIPTIONS),
    **dict.fromkeys(LABEL_KINDS, (Shelf.LABEL_NAMES, Shelf.LABEL_DESCRIPTIONS)),
}


class Text(NamedTuple):
    kind: Kind
    field: Field
    body: str

    @property
    def shelf(self) -> Shelf:
        names, descriptions = SHELVES[self.kind]
        return descriptions if self.field == Field.DESCRIPTION else names

    @property
    def is_qualified(self) -> bool:
        """Whether dots and slashes in it separate a place from the name proper."""
        return self.field in _QUALIFIED_FIELDS and self.kind not in LABEL_KINDS

    @property
    def parts(self) -> list[list[str]]:
        return (name_parts(self.body) if self.is_qualified else None) or [split(self.body)]

    @property
    def proper(self) -> list[str]:
        """The last of its parts."""
        return (last_part(self.body) if self.is_qualified else None) or split(self.body)

    @property
    def key(self) -> str | None:
        return None if self.field == Field.DESCRIPTION else key_of(self.proper)
