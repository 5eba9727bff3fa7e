"""When a dataset was dropped."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, cast

from catalog.model.fold.replay import Rest, Sighting, of_type, replay
from catalog.model.fold.spans import Span, spans_of
from catalog.model.statements import Existence, Presence, Statement

# A drop and a create at one instant leave the dataset there.
_ORDER = (Existence.USED, Existence.DROPPED, Existence.EXISTS, Existence.UNLISTED)


class _State(NamedTuple):
    dropped: bool = False
    witnesses: frozenset[int] = frozenset()
    unlisted: bool = False


class Dropped(NamedTuple):
    """The fact that a dataset is gone."""

    dropped: bool = True


def fold_presence(sightings: Sequence[Sighting]) -> tuple[list[Span[Dropped]], dict[int, Rest]]:
    history, rests = replay(
        of_type(sightings, Presence), _State(), _step, lambda seen: (_ORDER.index(_said(seen)),)
    )
    return spans_of(
        (at, [Dropped()] if state.dropped or state.unlisted else []) for at, state in history
    ), rests


def drop_times(sightings: Sequence[Sighting]) -> set[datetime]:
    return {seen.at for seen in of_type(sightings, Presence) if _said(seen) is Existence.DROPPED}


def _said(seen: Sighting) -> Existence:
    return cast(Presence, seen.statement).existence


def _step(state: _State, seen: Sighting, _: Sequence[Statement]) -> _State:
    match _said(seen):
        case Existence.DROPPED:
            return _State(dropped=True)
        case Existence.EXISTS:
            return _State(witnesses=state.witnesses | {seen.speaker_id})
        case Existence.USED:
            return _State(state.dropped, state.witnesses | {seen.speaker_id})
        case Existence.UNLISTED:
            others = state.witnesses - {seen.speaker_id}
            return _State(state.dropped, others, unlisted=not others)
