"""Scopes and their sightings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple, Self

import msgspec

from catalog.model.fold.replay import Rest, Sighting
from catalog.model.ids import digest
from catalog.model.statements import Speaker
from catalog.store.database import Connection
from catalog.store.writes.differences import Difference, copy
from catalog.store.writes.statements import load_statements


class Scope(NamedTuple):
    id: int
    subject_id: int
    subject_kind: str
    aspect: str
    speaker_id: int
    # As JSON.
    speaker: str
    spelling: list[str]
    settled_at: datetime | None = None
    idle_adding: Sequence[int] = ()
    idle_replacing: Sequence[int] = ()


class SightingRow(NamedTuple):
    scope_id: int
    at: datetime
    id: int
    statement_id: int
    replaces: bool
    since: datetime | None
    run_id: int | None
    group_id: int | None
    cause_id: int | None
    stated_at: datetime | None

    @classmethod
    def of(
        cls,
        scope_id: int,
        at: datetime,
        statement_id: int,
        replaces: bool,
        *,
        since: datetime | None = None,
        run_id: int | None = None,
        group_id: int | None = None,
        cause_id: int | None = None,
        stated_at: datetime | None = None,
    ) -> Self:
        rest = (statement_id, replaces, since, run_id, group_id, cause_id)
        return cls(scope_id, at, digest(scope_id, at, *rest), *rest, stated_at)


_SCOPE = ", ".join(Scope._fields)
_SIGHTING = ", ".join(f"sightings.{name}" for name in SightingRow._fields)


@lru_cache(maxsize=2048)
def parse_speaker(text: str) -> Speaker:
    return msgspec.json.decode(text, type=Speaker)


async def load_scopes(connection: Connection, ids: Collection[int]) -> dict[int, Scope]:
    if not ids:
        return {}
    found = await connection.fetch(f"SELECT {_SCOPE} FROM scopes WHERE id = ANY($1)", list(ids))
    return {row[0]: Scope(*row) for row in found}


async def save_scopes(connection: Connection, scopes: Mapping[int, Scope]) -> dict[int, Scope]:
    """Returns them as stored."""
    stored = await load_scopes(connection, scopes)
    await copy(
        connection, "scopes", Scope._fields, [scope for scope in scopes.values() if scope.id not in stored]
    )
    respelled = [
        (scope.id, scopes[scope.id].spelling)
        for scope in stored.values()
        if scopes[scope.id].spelling > scope.spelling
    ]
    if respelled:
        await connection.executemany("UPDATE scopes SET spelling = $2 WHERE id = $1", respelled)
    return {**scopes, **stored}


async def save_sightings(
    connection: Connection, sightings: Iterable[SightingRow], causes: Collection[int], arrived_at: datetime
) -> Difference[SightingRow]:
    """Add those not yet stored. Whatever else these `causes` gave rise to is removed."""
    wanted = {sighting.id: sighting for sighting in sightings}
    difference: Difference[SightingRow] = Difference()
    if causes:
        removed = await connection.fetch(
            f"DELETE FROM sightings WHERE cause_id = ANY($1) AND id NOT IN (SELECT unnest($2::bigint[])) "
            f"RETURNING {_SIGHTING}",
            list(causes),
            [sighting.id for sighting in wanted.values() if sighting.cause_id is not None],
        )
        difference.removed = [SightingRow(*row) for row in removed]
    if wanted:
        added = await connection.fetch(
            f"""
            INSERT INTO sightings ({", ".join(SightingRow._fields)}, arrived_at)
            SELECT *, $11 FROM unnest(
                $1::bigint[], $2::timestamptz[], $3::bigint[], $4::bigint[], $5::bool[], $6::timestamptz[],
                $7::bigint[], $8::bigint[], $9::bigint[], $10::timestamptz[])
            ON CONFLICT DO NOTHING RETURNING id
            """,
            *zip(*wanted.values(), strict=True),
            arrived_at,
        )
        difference.added = [wanted[row[0]] for row in added]
    return difference


async def latest_sightings(connection: Connection, scope_ids: Collection[int]) -> dict[int, SightingRow]:
    if not scope_ids:
        return {}
    found = await connection.fetch(
        f"""
        SELECT latest.* FROM unnest($1::bigint[]) scope (id), LATERAL (
            SELECT {_SIGHTING} FROM sightings WHERE scope_id = scope.id
            ORDER BY at DESC, statement_id DESC LIMIT 1
        ) latest
        """,
        list(scope_ids),
    )
    return {row[0]: SightingRow(*row) for row in found}


async def already_said(connection: Connection, pairs: Collection[tuple[int, int]]) -> set[tuple[int, int]]:
    """Which of these (scope id, statement id) pairs have a sighting."""
    if not pairs:
        return set()
    found = await connection.fetch(
        "SELECT DISTINCT scope_id, statement_id FROM sightings WHERE scope_id = ANY($1)",
        list({scope_id for scope_id, _ in pairs}),
    )
    return {(row[0], row[1]) for row in found}.intersection(pairs)


async def replacing_in_groups(
    connection: Connection, pairs: Collection[tuple[int, int]]
) -> list[SightingRow]:
    """The replacing sightings of these (group id, scope id) pairs."""
    if not pairs:
        return []
    found = await connection.fetch(
        f"""
        SELECT member.* FROM unnest($1::bigint[], $2::bigint[]) wanted (group_id, scope_id), LATERAL (
            SELECT DISTINCT ON (statement_id) {_SIGHTING} FROM sightings
            WHERE group_id = wanted.group_id AND scope_id = wanted.scope_id AND replaces
            ORDER BY statement_id, at
        ) member
        """,
        *zip(*pairs, strict=True),
    )
    return [SightingRow(*row) for row in found]


async def sightings_between(
    connection: Connection, ranges: Collection[tuple[int, datetime, datetime]]
) -> list[SightingRow]:
    """The sightings in each (scope id, since, until), oldest first."""
    found = await connection.fetch(
        f"""
        SELECT seen.* FROM unnest($1::bigint[], $2::timestamptz[], $3::timestamptz[])
            AS wanted (id, since, until),
        LATERAL (
            SELECT {_SIGHTING} FROM sightings
            WHERE scope_id = wanted.id AND at BETWEEN wanted.since AND wanted.until ORDER BY at, statement_id
        ) seen
        """,
        *zip(*ranges, strict=True),
    )
    return [SightingRow(*row) for row in found]


class Heard(NamedTuple):
    """All that was said about some subjects."""

    scopes: dict[int, Scope]
    by_subject: Mapping[int, list[Sighting]]


async def load_sightings(
    connection: Connection, subject_ids: Collection[int], aspects: Collection[str]
) -> Heard:
    found = await connection.fetch(
        f"SELECT {_SCOPE} FROM scopes WHERE subject_id = ANY($1) AND aspect = ANY($2)",
        list(subject_ids),
        aspects,
    )
    scopes = {row[0]: Scope(*row) for row in found}
    by_subject: dict[int, list[Sighting]] = defaultdict(list)
    if not scopes:
        return Heard(scopes, by_subject)
    seen = await connection.fetch(
        "SELECT DISTINCT scope_id, at, statement_id, replaces, since, group_id FROM sightings "
        "WHERE scope_id = ANY($1)",
        list(scopes),
    )
    statements = await load_statements(connection, {row[2] for row in seen})
    for scope_id, at, statement_id, replaces, since, group_id in seen:
        scope = scopes[scope_id]
        speaker = parse_speaker(scope.speaker)
        by_subject[scope.subject_id].append(
            Sighting(
                scope_id,
                scope.speaker_id,
                speaker,
                at,
                statement_id,
                statements[statement_id],
                replaces,
                since,
                group_id,
            )
        )
    return Heard(scopes, by_subject)


async def save_rests(connection: Connection, scopes: Mapping[int, Scope], rests: Mapping[int, Rest]) -> None:
    """A scope that the fold gave no rest is left with none, so that its next sighting is folded."""
    updates = []
    for scope in scopes.values():
        rest: tuple[datetime | None, list[int], list[int]] = rests.get(scope.id, (None, [], []))
        if rest != (scope.settled_at, scope.idle_adding, scope.idle_replacing):
            updates.append((scope.id, rest[0], _array(rest[1]), _array(rest[2])))
    if updates:
        await connection.execute(
            """
            UPDATE scopes
            SET settled_at = rest.at, idle_adding = adding::bigint[], idle_replacing = replacing::bigint[]
            FROM unnest($1::bigint[], $2::timestamptz[], $3::text[], $4::text[])
                AS rest (id, at, adding, replacing)
            WHERE scopes.id = ANY($1) AND scopes.id = rest.id
            """,
            *zip(*updates, strict=True),
        )


def _array(ids: Iterable[int]) -> str:
    """As text, because Postgres has no arrays of arrays of different lengths."""
    return "{" + ",".join(map(str, ids)) + "}"
