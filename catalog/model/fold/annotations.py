"""Descriptions, owners, tags and the like, for any subject."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, cast

from catalog.model.fold import rows
from catalog.model.fold.replay import Rest, Sighting, by_speaker, of_type, replay
from catalog.model.fold.spans import Span, united, values_over_time
from catalog.model.names import LabelKind, LabelName
from catalog.model.statements import Annotation, Entry, Speaker, Statement, Topic

LABEL_KINDS = {Topic.OWNER: LabelKind.OWNER, Topic.TAG: LabelKind.TAG, Topic.TERM: LabelKind.TERM}


class Noted(NamedTuple):
    speaker_id: int
    speaker: Speaker
    entry: Entry


def fold_annotations(sightings: Sequence[Sighting]) -> tuple[list[Span[Noted]], dict[int, Rest]]:
    spans: list[Span[Noted]] = []
    all_rests: dict[int, Rest] = {}
    for scope in by_speaker(of_type(sightings, Annotation)):
        history, rests = replay(scope, dict[Hashable, Entry](), _step, rank=lambda _: ())
        all_rests |= rests
        spans += [
            Span(Noted(scope[0].speaker_id, scope[0].speaker, entry), start, end)
            for entry, start, end in values_over_time(history)
        ]
    return spans, all_rests


def _step(held: dict[Hashable, Entry], seen: Sighting, _: Sequence[Statement]) -> dict[Hashable, Entry]:
    said = cast(Annotation, seen.statement)
    retracted = {entry.slot for entry in said.retracts}
    kept = {
        key: entry
        for key, entry in held.items()
        if entry.topic not in said.covers and not (retracted and entry.slot in retracted)
    }
    return kept | {_key(entry): entry for entry in said.entries}


def _key(entry: Entry) -> Hashable:
    if entry.topic in LABEL_KINDS:
        # One owner may hold two roles, and one tag two values.
        return entry.topic, entry.key.lower(), entry.column, entry.value
    return entry.topic, entry.key, entry.column


def by_precedence(spans: Iterable[Span[Noted]]) -> list[Entry]:
    """Weakest first, so that the last entry on a topic wins: by authority, then the newest."""
    ranked = sorted(
        spans,
        key=lambda span: (
            -span.fact.speaker.authority,
            span.start,
            span.fact.speaker_id,
            span.fact.entry.column or "",
        ),
    )
    return [span.fact.entry for span in ranked]


class Details:
    """The winning entries about the subject itself, among those in force."""

    def __init__(self, spans: Iterable[Span[Noted]]) -> None:
        self._values = {
            (entry.topic, entry.key): entry.value for entry in by_precedence(spans) if entry.column is None
        }

    def value(self, topic: Topic) -> str | None:
        return self._values.get((topic, ""))

    def keyed(self, topic: Topic) -> dict[str, str]:
        return dict(sorted((key, value or "") for (on, key), value in self._values.items() if on is topic))


def assignments(
    holder_id: int,
    holder_kind: str,
    spans: Iterable[Span[Noted]],
    column_id: Callable[[str], int] | None = None,
) -> list[rows.Assignment]:
    facts = []
    for (_, speaker, entry), start, end in spans:
        if entry.topic not in LABEL_KINDS:
            continue
        label = LabelName(LABEL_KINDS[entry.topic], entry.key)
        subject = (
            (column_id(entry.column), "column") if entry.column and column_id else (holder_id, holder_kind)
        )
        fact = (*subject, label.id, label.kind, entry.value, speaker.authority, speaker.origin)
        facts.append(Span(fact, start, end))
    return [rows.Assignment(holder_id, *fact, start, end) for fact, start, end in united(facts)]
