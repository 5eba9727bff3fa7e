"""A renamed dataset takes over what people said about its old name."""

from collections.abc import Sequence
from datetime import datetime

from catalog.model.fold.annotations import fold_annotations
from catalog.model.fold.claims import Source
from catalog.model.fold.lineage import FoldedLineage
from catalog.model.fold.presence import drop_times
from catalog.model.fold.replay import UNSTORED, Sighting
from catalog.model.statements import RENAME, Annotation, Authority, Entry, Speaker


def renamed_from(lineage: FoldedLineage) -> list[tuple[int, datetime]]:
    return sorted(
        {
            (claimed.dataset_id, start)
            for (_, _, claimed), start, _ in lineage.spans
            if isinstance(claimed, Source)
            and claimed.operation == RENAME
            and claimed.dataset_id != lineage.target_id
        }
    )


def carried_over(old: Sequence[Sighting], at: datetime) -> list[Sighting]:
    """Each speaker's entries are said again of the new name, where its next word on them replaces them."""
    if at not in drop_times(old):
        # Only someone's description of a transformation says "RENAME".
        return []
    held: dict[tuple[int, Speaker], list[Entry]] = {}
    for (speaker_id, speaker, entry), start, end in fold_annotations(old)[0]:
        if speaker.authority <= Authority.INVENTORY and start <= at and (end is None or at < end):
            held.setdefault((speaker_id, speaker), []).append(entry)
    return [
        Sighting(UNSTORED, speaker_id, speaker, at, speaker_id, Annotation(tuple(entries)), replaces=False)
        for (speaker_id, speaker), entries in held.items()
    ]
