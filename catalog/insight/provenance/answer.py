"""The parts of an answer."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from catalog.store.reads.datasets import DatasetRecord
from catalog.store.reads.versions import Reading, VersionRecord


class Basis(Enum):
    STATED = "STATED"
    INFERRED = "INFERRED"
    VIEW = "VIEW"
    UNKNOWN = "UNKNOWN"


class Caveat(Enum):
    """Each value is its message."""

    NO_WRITE = "No write of it is known to have completed by then."
    SOURCE_OF_RECORD = "Its data starts here, and no version of it was reported."
    DROPPED = "It was dropped after its last known write."
    NO_SUCH_VERSION = "No completed run is known to have written this version."
    SEVERAL_WRITES = "Several writes fit. The last is shown."
    SEVERAL_VERSIONS = "The run gave several versions of it."
    OVERLAPPING_WRITE = "Another write was under way, and may have been seen."
    FAILED_WRITE = "A later write failed or was aborted, and may have left data behind."
    NO_START = "The run did not report its start, so it may have read an earlier version."
    MAY_BE_STORED = "A run wrote this view. If it is materialised, the data is that of its last refresh."
    KEPT_ROWS = "The write did not replace it, so rows of this version may remain."
    NO_INPUTS = "Nothing says what it was made from."
    MISSING_INPUTS = "Its lineage was not fully traced, so inputs may be missing."
    PRUNED = "The run that wrote it may be among the old runs that were pruned."

    @property
    def kind(self) -> str:
        return self.name


class Input(NamedTuple):
    dataset: DatasetRecord
    basis: Basis
    version: VersionRecord | None
    caveats: list[Caveat]


@dataclass
class Step:
    depth: int
    version: VersionRecord
    # When its run ran or, with no run, when the view was read. None where nothing is known of its making.
    reading: Reading | None = None
    inputs: list[Input] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)


@dataclass
class Provenance:
    dataset: DatasetRecord
    version: VersionRecord | None
    caveats: list[Caveat]
    steps: list[Step] = field(default_factory=list)
    truncated: bool = False

    @property
    def exact(self) -> bool:
        return not (self.caveats or self.truncated) and all(
            not step.caveats and all(each.basis is Basis.STATED and not each.caveats for each in step.inputs)
            for step in self.steps
        )
