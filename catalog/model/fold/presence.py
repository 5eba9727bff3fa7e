"""When a dataset was dropped."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, cast

from catalog.model.fold.replay import Rest, Sighting, of_type, replay
from catalog.model.fold.spans import Span, spans_of
from catalog.model.ids import digest
from catalog.model.statements import Evidence, Existence, Presence, Statement

# A drop and a create at one instant leave the dataset there.
_ORDER = (Existence.RETRACTED, Existence.USED, Existence.DROPPED, Existence.EXISTS, Existence.UNLISTED)
_USED_ID = digest(Presence(Existence.USED))


class _State(NamedTuple):
    dropped_by: frozenset[int] = frozenset()
    witnesses: frozenset[int] = frozenset()
    unlisted: bool = False


class Dropped(NamedTuple):
    """The fact that a dataset is gone."""

    dropped: bool = True


def fold_presence(sightings: Sequence[Sighting]) -> tuple[list[Span[Dropped]], dict[int, Rest]]:
    own = of_type(sightings, Presence)
    history, rests = replay(own, _State(), _step, _rank)
    if history and not (state := history[-1][1]).unlisted:
        # A witness's first read of a dataset that it wrote needs no fold either.
        for seen in own:
            idle = rests[seen.scope_id].adding
            if seen.speaker_id in state.witnesses and _USED_ID not in idle:
                idle.append(_USED_ID)
    gone = ((at, [Dropped()] if state.dropped_by or state.unlisted else []) for at, state in history)
    return spans_of(gone), rests


def _rank(seen: Sighting) -> tuple[int, ...]:
    """A run lists what it drops among its outputs, so its SQL has the last word."""
    is_sql_of_run = seen.speaker.evidence is Evidence.PARSED and seen.speaker.file is None
    return is_sql_of_run, _ORDER.index(_said(seen))


def drop_times(sightings: Sequence[Sighting]) -> set[datetime]:
    return {seen.at for seen in of_type(sightings, Presence) if _said(seen) is Existence.DROPPED}


def _said(seen: Sighting) -> Existence:
    return cast(Presence, seen.statement).existence


def _step(state: _State, seen: Sighting, _: Sequence[Statement]) -> _State:
    speaker = {seen.speaker_id}
    match _said(seen):
        case Existence.DROPPED:
            return _State(state.dropped_by | speaker)
        case Existence.EXISTS:
            return _State(witnesses=state.witnesses | speaker)
        case Existence.USED:
            return _State(state.dropped_by, state.witnesses | speaker)
        case Existence.UNLISTED:
            return _State(state.dropped_by, state.witnesses - speaker, unlisted=state.witnesses <= speaker)
        case Existence.RETRACTED:
            return _State(state.dropped_by - speaker, state.witnesses - speaker, state.unlisted)
