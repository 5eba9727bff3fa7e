"""What was declared about an owner, tag or glossary term."""

from collections.abc import Sequence

from catalog.model.fold import rows
from catalog.model.fold.annotations import Details, fold_annotations
from catalog.model.fold.replay import Rest, Sighting
from catalog.model.fold.spans import spans_of, sweep
from catalog.model.names import LabelName
from catalog.model.statements import Topic


def fold_label(
    label: LabelName, sightings: Sequence[Sighting]
) -> tuple[list[rows.LabelState], dict[int, Rest]]:
    notes, rests = fold_annotations(sightings)
    history = []
    for at, active in sweep(notes):
        details = Details(active)
        parent = details.value(Topic.PARENT)
        state = (
            details.value(Topic.DISPLAY_NAME) or label.name,
            details.value(Topic.DESCRIPTION),
            details.value(Topic.EMAIL),
            LabelName(label.kind, parent).id if parent else None,
            tuple(details.keyed(Topic.SYNONYM)),
        )
        history.append((at, [state] if active else []))
    states = [
        rows.LabelState(label.id, name, description, email, parent_id, list(synonyms), start, end)
        for (name, description, email, parent_id, synonyms), start, end in spans_of(history)
    ]
    return states, rests
