"""Words that several answers share."""

from typing import Protocol


class Observed(Protocol):
    """A check or a measurement."""

    @property
    def name(self) -> str: ...

    @property
    def column(self) -> str | None: ...


def title_of(seen: Observed) -> str:
    return seen.name if seen.column is None else f"{seen.name} of {seen.column}"
