"""What was declared about an owner, tag or glossary term."""

from collections.abc import Sequence

from catalog.model.fold import rows
from catalog.model.fold.annotations import Details, Noted
from catalog.model.fold.curation import Redirects, in_force
from catalog.model.fold.spans import Span, spans_of, sweep
from catalog.model.names import LabelName
from catalog.model.statements import Topic


def label_redirects(label: LabelName, notes: Sequence[Span[Noted]]) -> list[rows.LabelRedirect]:
    return [
        rows.LabelRedirect(label.id, noted.entry.value, start, end)
        for noted, start, end in notes
        if noted.entry.topic is Topic.REPLACED_BY
    ]


def label_states(
    label: LabelName, notes: Sequence[Span[Noted]], redirects: Redirects
) -> list[rows.LabelState]:
    history = []
    for at, active in sweep(in_force(notes, redirects, label.kind)):
        details = Details(active)
        parent = details.value(Topic.PARENT)
        parent_id = LabelName(label.kind, parent).id if parent else None
        related_ids = {LabelName(label.kind, name).id for name in details.keyed(Topic.RELATED)}
        state = (
            details.value(Topic.DISPLAY_NAME) or label.name,
            details.value(Topic.DESCRIPTION),
            details.value(Topic.EMAIL),
            None if parent_id == label.id else parent_id,
            tuple({name.lower(): name for name in details.keyed(Topic.SYNONYM)}.values()),
            details.value(Topic.OWNER_KIND),
            tuple(details.keyed(Topic.CONTACT).items()),
            tuple(sorted(related_ids - {label.id})),
        )
        is_gone = any(span.fact.entry.topic is Topic.REPLACED_BY for span in active)
        history.append((at, [state] if active and not is_gone else []))
    return [
        rows.LabelState(
            label.id, *state[:4], list(state[4]), state[5], dict(state[6]), list(state[7]), start, end
        )
        for state, start, end in spans_of(history)
    ]
