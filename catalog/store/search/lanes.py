"""Reads the index. Each lane has a bound of its own, so that one kind of match cannot crowd out another."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from asyncpg import Record

from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, unseen
from catalog.store.search.probes import NOTHING
from catalog.store.search.scope import Scope
from catalog.store.search.texts import Field, Kind, Text

MIN_TRIGRAM_SIMILARITY = 0.45


class Lane(NamedTuple):
    """Probes, of which the second gets whatever room the first leaves."""

    first: str
    second: str = NOTHING
    unless: str = NOTHING
    # Whether it yields what has the matching owners, tags and terms, instead of those themselves.
    follows_labels: bool = False


class Candidate(NamedTuple):
    kind: Kind
    id: int
    holder_id: int
    # Its own, or that of a label that it has.
    text: Text
    is_long_shot: bool = False


@dataclass
class Catch:
    candidates: list[Candidate] = field(default_factory=list)
    # Whether a bound left some out.
    truncated: bool = False


_COLUMNS = "e.kind, e.entity_id, e.holder_id, t.kind, t.field, t.body"
_TEXT = itemgetter(3, 4, 5)
# Quicker than calling the enums.
_KINDS = {kind.value: kind for kind in Kind}
_FIELDS = {field.value: field for field in Field}


async def read_lanes(
    snapshot: Snapshot, lanes: Sequence[Lane], scope: Scope, *, limit: int, per_text: int
) -> list[Catch]:
    parameters = Parameters(zip(Lane._fields, zip(*lanes, strict=True), strict=True))
    texts = scope.texts("words @@ probe.wanted AND NOT words @@ probe.unless", "lane.follows_labels")
    entities = scope.entities(parameters, per_text, "lane.follows_labels")
    probes = ", ".join(f"{unseen(name, 'text')}::tsquery[]" for name in ("$first", "$second", "$unless"))
    # Each OFFSET 0 pins the order of the loops, so that reading stops as soon as a lane is full.
    rows = await snapshot.fetch(
        f"""
        {scope.prelude}
        SELECT found.*, lane.n - 1 AS lane
        FROM unnest({probes}, {unseen("$follows_labels", "bool")})
            WITH ORDINALITY lane (first, second, unless, follows_labels, n),
        LATERAL (
            SELECT {_COLUMNS}, probe.is_second
            FROM (VALUES (lane.first, lane.unless, false), (lane.second, lane.unless || lane.first, true))
                probe (wanted, unless, is_second),
            LATERAL ({texts} OFFSET 0) t, {entities}
            LIMIT {limit + 1:d}
        ) found
        """,
        **parameters,
    )
    by_lane: list[list[Candidate]] = [[] for _ in lanes]
    for (kind, field_name, body), sharing in groupby(rows, key=_TEXT):
        text = Text(_KINDS[kind], _FIELDS[field_name], body)
        for row in sharing:
            by_lane[row[7]].append(Candidate(_KINDS[row[0]], row[1], row[2], text, row[6]))
    return [_catch(candidates, limit, per_text) for candidates in by_lane]


async def read_lookalikes(snapshot: Snapshot, key: str, scope: Scope, *, limit: int, per_text: int) -> Catch:
    """Names that contain these letters, or share most of their trigrams."""
    parameters = Parameters(key=key)
    texts = scope.texts(
        f"key LIKE '%' || $key || '%' OR (key % $key AND similarity(key, $key) >= {MIN_TRIGRAM_SIMILARITY})"
    )
    rows = await snapshot.fetch(
        f"""
        {scope.prelude}
        SELECT {_COLUMNS}
        FROM (SELECT * FROM ({texts}) t ORDER BY similarity(key, $key) DESC, id OFFSET 0) t,
            {scope.entities(parameters, per_text)}
        LIMIT {limit + 1:d}
        """,
        **parameters,
    )
    return _catch([_candidate(row) for row in rows], limit, per_text)


async def read_holders(
    snapshot: Snapshot, holder_ids: Collection[int], probes: Sequence[str]
) -> list[tuple[Candidate, list[bool]]]:
    """The texts of these datasets, their columns and their labels that meet a probe, and which they meet."""
    rows = await snapshot.fetch(
        f"""
        SELECT {_COLUMNS}, ARRAY(SELECT t.words @@ probe FROM unnest($probes::text[]::tsquery[]) probe) AS met
        FROM unnest($holder_ids::bigint[]) holder (id), LATERAL (
            SELECT entity_id, text_id FROM search_entries WHERE holder_id = holder.id
            UNION
            SELECT a.subject_id, label.text_id FROM assignments a, LATERAL (
                SELECT text_id FROM search_entries WHERE holder_id = a.label_id OFFSET 0
            ) label
            WHERE a.holder_id = holder.id AND a.valid_to IS NULL
        ) entry,
        LATERAL (SELECT * FROM search_texts WHERE id = entry.text_id OFFSET 0) t,
        LATERAL (
            SELECT CASE entry.entity_id WHEN holder.id THEN 'dataset' ELSE 'column' END,
                entry.entity_id, holder.id
        ) e (kind, entity_id, holder_id)
        WHERE t.words @@ (SELECT $any::text::tsquery)
        """,
        holder_ids=list(holder_ids),
        probes=probes,
        any=" | ".join(probes),
    )
    return [(_candidate(row), row["met"]) for row in rows]


def _candidate(row: Record) -> Candidate:
    text = Text(_KINDS[row[3]], _FIELDS[row[4]], row[5])
    return Candidate(_KINDS[row[0]], row[1], row[2], text)


def _catch(candidates: list[Candidate], limit: int, per_text: int) -> Catch:
    """The row past each bound shows that it bit, and is as good a match as the rest."""
    if len(candidates) > limit or len(candidates) <= per_text:
        return Catch(candidates, len(candidates) > limit)
    return Catch(candidates, max(Counter(each.text for each in candidates).values()) > per_text)
