"""How much of a dataset's lineage is known, judged from the claims in force."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from catalog.model.fold.claims import Constant, Flow, Gap, Source
from catalog.model.fold.lineage import Spoken
from catalog.model.fold.schema import KnownColumn
from catalog.model.statements import RENAME, Evidence, LineageStatus


class Completeness(NamedTuple):
    status: LineageStatus
    problems: list[str]
    coverage: float
    transparency: float


def assess(claims: Sequence[Spoken], columns: Collection[KnownColumn], is_source: bool) -> Completeness:
    if is_source:
        return Completeness(LineageStatus.SOURCE, [], 1.0, 1.0)
    sources: set[int] = set()
    verified: set[int] = set()
    with_columns: set[int] = set()
    renamed_from: set[int] = set()
    explained: set[int] = set()
    for _, speaker, claimed in claims:
        if isinstance(claimed, Source):
            sources.add(claimed.dataset_id)
            if speaker.evidence is Evidence.PARSED:
                verified.add(claimed.dataset_id)
            if claimed.operation == RENAME:
                renamed_from.add(claimed.dataset_id)
        elif isinstance(claimed, Flow):
            with_columns.add(claimed.dataset_id)
            if speaker.evidence is Evidence.OBSERVED:
                verified.add(claimed.dataset_id)
        if isinstance(claimed, Flow | Constant) and claimed.target_id is not None:
            explained.add(claimed.target_id)
    coverage = _coverage(columns, explained)
    gaps = _gaps(claims)
    problems = sorted({gap.reason for gap in gaps})
    # Code that parsed shows that a source feeds no column; a rename moves them all without saying so.
    columns_known = with_columns | (verified - renamed_from)
    if sources and any(gap.hides_sources for gap in gaps):
        status = LineageStatus.PARTIAL
    elif not explained:
        status = LineageStatus.TABLE_LEVEL if sources else LineageStatus.UNKNOWN
    elif coverage == 1 and not problems and sources <= columns_known:
        status = LineageStatus.TRACED
    else:
        status = LineageStatus.PARTIAL
    return Completeness(status, problems, coverage, len(verified) / len(sources) if sources else 0.0)


def _coverage(columns: Collection[KnownColumn], explained: set[int]) -> float:
    """Lineage for a struct covers its fields, and lineage for all its fields covers the struct."""
    named = {column.name for column in columns if column.id in explained}
    structs = {column.name.rpartition(".")[0] for column in columns if column.nested}
    leaves = [column for column in columns if column.name not in structs]
    covered = sum(
        column.id in explained
        or (column.nested and any(column.name.startswith(f"{name}.") for name in named))
        for column in leaves
    )
    return covered / len(leaves) if leaves else 0.0


def _gaps(claims: Sequence[Spoken]) -> list[Gap]:
    """Trouble with a job's SQL does not count where the engine itself reported the column lineage."""
    reported = {
        speaker.job
        for _, speaker, claimed in claims
        if speaker.job and speaker.evidence is Evidence.OBSERVED and isinstance(claimed, Flow)
    }
    return [
        claimed
        for _, speaker, claimed in claims
        if isinstance(claimed, Gap) and not (speaker.evidence is Evidence.PARSED and speaker.job in reported)
    ]
