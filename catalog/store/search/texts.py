"""What is searched: the kinds of entity, and the texts that they have."""

from enum import StrEnum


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
