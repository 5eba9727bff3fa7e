"""Replay sightings in time order through a pure step function."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from catalog.model.statements import Speaker, Statement

State = TypeVar("State")

# The scope of sightings that the fold makes up for itself.
UNSTORED = 0


class Sighting(NamedTuple):
    scope_id: int
    speaker_id: int
    speaker: Speaker
    at: datetime
    statement_id: int
    statement: Statement
    replaces: bool
    since: datetime | None = None
    group_id: int | None = None


class Rest(NamedTuple):
    """After `settled_at`, sighting one of these statements in the scope again would change nothing."""

    settled_at: datetime
    adding: list[int]
    replacing: list[int]

    def within(self, other: "Rest") -> "Rest":
        """For a scope that takes part in two replays."""
        if other is self:
            return self
        adding, replacing = set(self.adding) & set(other.adding), set(self.replacing) & set(other.replacing)
        return Rest(max(self.settled_at, other.settled_at), sorted(adding), sorted(replacing))


class Replay(NamedTuple, Generic[State]):
    # The state after each instant that changed it.
    history: list[tuple[datetime, State]]
    rests: dict[int, Rest]


# The other statements of the sighting's group come third. Returning the state itself means no change.
Step = Callable[[State, Sighting, Sequence[Statement]], State]
Rank = Callable[[Sighting], tuple[int, ...]]


def _replacing_first(sighting: Sighting) -> tuple[int, ...]:
    return (not sighting.replaces,)


def replay(
    sightings: Sequence[Sighting], initial: State, step: Step[State], rank: Rank = _replacing_first
) -> Replay[State]:
    """Sightings at one instant are ordered by `rank`, then by hash."""
    groups = _groups(sightings)
    ordered = sorted(
        _with_starts(sightings),
        key=lambda seen: (seen.at, rank(seen), seen.statement_id, seen.speaker_id, seen.group_id or 0),
    )
    state = initial
    history: list[tuple[datetime, State]] = []
    # Steps known to leave the present state alone, which makes a long run of repeats cheap.
    harmless: set[tuple[object, ...]] = set()
    for seen in ordered:
        group = groups.get(seen.group_id, {}) if seen.replaces and seen.group_id is not None else {}
        kind = (
            seen.speaker_id,
            seen.statement_id,
            seen.replaces,
            frozenset(group) if len(group) > 1 else None,
        )
        if kind in harmless:
            continue
        siblings = [statement for key, statement in group.items() if key != seen.statement_id]
        after = step(state, seen, siblings)
        if _is_same(after, state):
            harmless.add(kind)
            continue
        state = after
        # Every step is idempotent.
        harmless = {kind}
        if history and history[-1][0] == seen.at:
            history.pop()
        history.append((seen.at, state))
    if not ordered:
        return Replay(history, {})
    # The first sighting also dates its subject, so an earlier one is never idle.
    settled_at = history[-1][0] if history else ordered[0].at
    return Replay(history, _rests(sightings, state, step, settled_at, harmless))


def _with_starts(sightings: Iterable[Sighting]) -> Iterable[Sighting]:
    for seen in sightings:
        if seen.since is not None and seen.since < seen.at:
            yield seen._replace(at=seen.since, replaces=False)
        yield seen


def _groups(sightings: Iterable[Sighting]) -> Mapping[int, dict[int, Statement]]:
    groups: dict[int, dict[int, Statement]] = defaultdict(dict)
    for seen in sightings:
        if seen.group_id is not None:
            groups[seen.group_id][seen.statement_id] = seen.statement
    return groups


def _rests(
    sightings: Sequence[Sighting],
    state: State,
    step: Step[State],
    settled_at: datetime,
    harmless: set[tuple[object, ...]],
) -> dict[int, Rest]:
    rests = {seen.scope_id: Rest(settled_at, [], []) for seen in sightings}
    speakers = {seen.speaker_id for seen in sightings}
    if len(speakers) < len(rests) and any(seen.group_id is not None for seen in sightings):
        # One speaker uses two names of the dataset, and a group may span both scopes.
        return rests
    # Only the ways in which a statement has been made are tried: a step can be costly.
    tried = {(seen.scope_id, seen.statement_id, seen.replaces): seen for seen in _with_starts(sightings)}
    for (scope_id, statement_id, replaces), seen in sorted(tried.items(), key=lambda item: item[0]):
        if scope_id == UNSTORED:
            continue
        if (seen.speaker_id, statement_id, replaces, None) in harmless or _is_same(
            step(state, seen, ()), state
        ):
            (rests[scope_id].replacing if replaces else rests[scope_id].adding).append(statement_id)
    return rests


def _is_same(one: object, other: object) -> bool:
    return one is other or one == other


def by_speaker(sightings: Iterable[Sighting]) -> list[list[Sighting]]:
    scopes: dict[int, list[Sighting]] = defaultdict(list)
    for seen in sightings:
        scopes[seen.speaker_id].append(seen)
    return [scopes[speaker_id] for speaker_id in sorted(scopes)]


def of_type(sightings: Iterable[Sighting], kind: type) -> list[Sighting]:
    return [seen for seen in sightings if type(seen.statement) is kind]
