"""What people's removals and renames leave of everyone's entries."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from catalog.model.fold.annotations import LABEL_KINDS, Noted
from catalog.model.fold.rows import LabelRedirect
from catalog.model.fold.spans import Span, without
from catalog.model.names import LabelKind, LabelName
from catalog.model.statements import Entry, Topic

# For each label's id, when it was renamed or deleted.
Redirects = Mapping[int, Sequence[LabelRedirect]]

_LONGEST_CHAIN = 100


def in_force(
    spans: Iterable[Span[Noted]], redirects: Redirects, own_kind: LabelKind | None = None
) -> list[Span[Noted]]:
    """`own_kind` is given where the subject is itself a label."""
    if redirects:
        spans = [part for span in spans for part in redirected(span, redirects, own_kind)]
    entries: list[Span[Noted]] = []
    removals: dict[Hashable, list[Span[Noted]]] = defaultdict(list)
    for span in spans:
        (removals[span.fact.entry.slot] if span.fact.entry.removed else entries).append(span)
    if not removals:
        return entries
    return [
        part
        for span in entries
        for part in without(
            span,
            (
                removal
                for removal in removals.get(span.fact.entry.slot, ())
                if removal.fact.speaker.authority < span.fact.speaker.authority
            ),
        )
    ]


def label_in(entry: Entry, own_kind: LabelKind | None) -> LabelName | None:
    if entry.topic in LABEL_KINDS:
        return LabelName(LABEL_KINDS[entry.topic], entry.key)
    if own_kind and entry.topic is Topic.RELATED:
        return LabelName(own_kind, entry.key)
    if own_kind and entry.topic is Topic.PARENT and entry.value:
        return LabelName(own_kind, entry.value)
    return None


def redirected(span: Span[Noted], redirects: Redirects, own_kind: LabelKind | None) -> Iterator[Span[Noted]]:
    """An entry follows its label to the new name for good. Using the old name again starts a new label."""
    for _ in range(_LONGEST_CHAIN):
        entry = span.fact.entry
        label = label_in(entry, own_kind)
        met = [
            redirect
            for redirect in (redirects.get(label.id, ()) if label else ())
            if (redirect.valid_to is None or span.start < redirect.valid_to)
            and (span.end is None or redirect.valid_from < span.end)
        ]
        if not met:
            break
        _, new_name, at, _ = min(met, key=lambda redirect: redirect.valid_from)
        if span.start < at:
            yield span._replace(end=at)
        if new_name is None:
            return
        entry = (
            replace(entry, value=new_name) if entry.topic is Topic.PARENT else replace(entry, key=new_name)
        )
        span = Span(span.fact._replace(entry=entry), max(at, span.start), span.end)
    yield span
