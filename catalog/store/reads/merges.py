"""The merges that people made and have not undone."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from catalog.model.fold.identity import CURATED_PREFIXES
from catalog.model.ids import digest
from catalog.model.names import DatasetName, parse_dataset_urn
from catalog.model.statements import CURATOR
from catalog.model.twins import written_prefix
from catalog.store.reads.cursors import read_cursor
from catalog.store.reads.pages import Entry, Page
from catalog.store.reads.snapshot import Snapshot

# The audit log's `field` for each kind of merge.
SAME_AS = "same_as"
PREFIX_SAME_AS = "prefix_same_as"
_LIST = "merges"


class Merge(NamedTuple):
    id: int
    at: datetime
    actor: str
    reason: str | None
    is_prefix: bool
    name: str
    same_as: str


class Merges:
    """The statements say which merges stand, and the audit log who made them. Newest first."""

    def read_cursor(self, cursor: str) -> tuple[Any, ...]:
        return read_cursor(cursor, _LIST, [int])

    async def pages(
        self, snapshot: Snapshot, parents: Sequence[Any], first: int, after: tuple[Any, ...] | None
    ) -> list[Page[Merge]]:
        found = [each for each in await _standing(snapshot) if after is None or each.id < after[0]]
        entries = [Entry(each, (_LIST, each.id)) for each in found[:first]]
        return [Page(entries, len(found) > first, after is not None)]

    async def counts(self, snapshot: Snapshot, parents: Sequence[Any]) -> list[int]:
        return [len(await _standing(snapshot))]


async def _standing(snapshot: Snapshot) -> list[Merge]:
    logged = await snapshot.fetch(
        """SELECT id, at, actor, reason, field = $prefixes AS is_prefix, urn, new_value, subject_id
        FROM audit_log WHERE field IN ($names, $prefixes) AND new_value IS NOT NULL ORDER BY id""",
        names=SAME_AS,
        prefixes=PREFIX_SAME_AS,
    )
    in_force = await _in_force(snapshot, [row["subject_id"] for row in logged])
    latest = {}
    for row in logged:
        name, other = parse_dataset_urn(row["urn"]), parse_dataset_urn(row["new_value"])
        if name and other and (key := (row["is_prefix"], name.id, other.id)) in in_force:
            written = [
                written_prefix(each.namespace, each.name[:-1]) if row["is_prefix"] else each.urn
                for each in (name, other)
            ]
            latest[key] = Merge(*row[:5], *written)
    return sorted(latest.values(), reverse=True)


async def _in_force(snapshot: Snapshot, name_ids: list[int]) -> set[tuple[bool, int, int]]:
    links = await snapshot.fetch(
        """
        SELECT c.subject_id, unnest(t.marks) AS other_id
        FROM scopes c JOIN sightings s ON s.scope_id = c.id JOIN statements t ON t.id = s.statement_id
        WHERE c.subject_id = ANY($ids) AND c.speaker_id = $curator AND c.aspect = 'aliases'
        """,
        ids=name_ids,
        curator=digest(CURATOR),
    )
    rules = await snapshot.fetch(
        """SELECT namespace, prefix || '*' AS prefix, other_namespace, other_prefix || '*' AS other_prefix
        FROM prefix_aliases WHERE document_id = $id""",
        id=CURATED_PREFIXES.id,
    )
    return {(False, row[0], row[1]) for row in links} | {
        (True, DatasetName(*row[:2]).id, DatasetName(*row[2:]).id) for row in rules
    }
