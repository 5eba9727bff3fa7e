"""People's decisions that stop labels from reaching a column."""

from collections.abc import Iterable

from catalog.model.fold import rows
from catalog.model.fold.annotations import LABEL_KINDS, Noted
from catalog.model.fold.curation import Redirects, redirected
from catalog.model.fold.lineage import FoldedLineage
from catalog.model.fold.spans import Span, united
from catalog.model.names import DatasetName, LabelName


def flow_stops(
    name: DatasetName, notes: Iterable[Span[Noted]], lineage: FoldedLineage, redirects: Redirects
) -> list[rows.FlowStop]:
    stops: list[Span[tuple[int | None, int]]] = []
    for note in notes:
        entry = note.fact.entry
        if entry.removed and entry.column and entry.topic in LABEL_KINDS:
            for noted, start, end in redirected(note, redirects, None):
                label = LabelName(LABEL_KINDS[entry.topic], noted.entry.key)
                stops.append(Span((name.column_id(entry.column), label.id), start, end))
    for veto, start, end in lineage.vetoed:
        match veto:
            case ("source", int(source_id)):
                stops.append(Span((None, source_id), start, end))
            case ("flow", int(source_id), int(target_id)):
                stops.append(Span((target_id, source_id), start, end))
    return [rows.FlowStop(name.id, *fact, start, end) for fact, start, end in united(stops)]
