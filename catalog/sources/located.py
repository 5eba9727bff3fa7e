"""A value read from a file, and where it stood."""

from typing import NamedTuple

from catalog.model.records import Notice, Rejection


class Located(NamedTuple):
    place: str
    value: object


Found = Located | Rejection | Notice


def at_line(file: str, line: int) -> str:
    return f"{file}, line {line}"
