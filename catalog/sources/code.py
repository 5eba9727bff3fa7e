"""A file's code, with the commit that wrote it and the versions that came before."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from catalog.model.names import DocumentName, JobName
from catalog.model.statements import Code, Said, Speaker
from catalog.model.times import TICK
from catalog.sources.documents import Documents
from catalog.sources.git import Version
from catalog.sources.text import decoded

_MAX_EARLIER_BYTES = 1_000_000


class CodeSaid(NamedTuple):
    # For the harvest, which dates it.
    present: Said
    # Each has its own date. Send them in a record, ahead of the harvest.
    earlier: tuple[Said, ...] = ()
    # When the present text was committed, if it was.
    committed_at: datetime | None = None


def code_said(
    subject: JobName | DocumentName,
    speaker: Speaker,
    text: str,
    file: Path,
    documents: Documents,
    until: datetime | None = None,
    *,
    is_outdated: bool = False,
) -> CodeSaid:
    """`text` may be older or newer than `file`: it gets a commit only if one holds that very text.

    Versions from `until` on are left out, and so are those that came after a text that `is_outdated`:
    it would otherwise look as if someone had undone them.
    """
    present = Said(subject, speaker, Code(text), replaces=True)
    repository = documents.repository_of(file)
    if repository is None:
        return CodeSaid(present)
    path = file.relative_to(repository.root).as_posix()
    versions = _in_order(repository.history.versions.get(path, []))
    contents = repository.contents(path, max(_MAX_EARLIER_BYTES, 4 * len(text))) if versions else {}
    texts = {blob: decoded(data) for blob, data in contents.items()}
    if is_outdated:
        same = {blob for blob, each in texts.items() if each.strip() == text.strip()}
        ends = [end for end, (version, _) in enumerate(versions, start=1) if version.blob in same]
        versions = versions[: ends[-1]] if ends else versions
    said = [
        replace(present, statement=Code(texts[version.blob], repository.commit_of(path, version)), at=at)
        for version, at in versions
        if version.blob and version.blob in texts
    ]
    latest = versions[-1][0] if versions else None
    if latest and latest.blob and latest.blob in texts and texts[latest.blob].strip() == text.strip():
        present = replace(present, statement=Code(text, repository.commit_of(path, latest)))
        # An outdated text may be back in use after a later one, so its commit does not date it.
        said, committed_at = (said, None) if is_outdated else (said[:-1], latest.at)
    else:
        committed_at = None
    earlier = tuple(each for each in said if until is None or (each.at and each.at < until))
    return CodeSaid(present, earlier, committed_at)


def _in_order(latest_first: list[Version]) -> list[tuple[Version, datetime]]:
    """Oldest first. Commits can share a second, or have their dates in the wrong order."""
    dated: list[tuple[Version, datetime]] = []
    for version in latest_first:
        dated.append((version, min(version.at, dated[-1][1] - TICK) if dated else version.at))
    return dated[::-1]
