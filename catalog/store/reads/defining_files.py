"""The files that define datasets at present."""

from collections.abc import Collection
from typing import NamedTuple

from catalog.model.ids import digest
from catalog.model.statements import Evidence, Existence, Presence
from catalog.store.reads.snapshot import Snapshot

_DEFINED = """
    SELECT s.speaker::json ->> 'origin', s.speaker::json ->> 'file', array_agg(s.spelling[2])
    FROM datasets d
    JOIN dataset_names n ON n.dataset_id = d.id
    JOIN scopes s ON s.subject_id = n.id AND s.aspect = 'presence'
    WHERE d.namespace_id = $namespace_id AND n.namespace = $namespace
      AND lower(substring(n.name FROM '^[^.]*[.][^.]*')) IN (SELECT lower(unnest($starts::text[])))
      AND s.speaker::json ->> 'evidence' = $parsed
      -- A query within a file speaks as `FILE#NAME`.
      AND NOT starts_with(reverse(s.speaker::json ->> 'file'), reverse('#' || s.spelling[2]))
      AND $exists = (SELECT statement_id FROM sightings WHERE scope_id = s.id ORDER BY at DESC LIMIT 1)
    GROUP BY 1, 2 ORDER BY 1, 2
"""


class DefiningFile(NamedTuple):
    origin: str
    path: str
    names: list[str]


async def defining_files(snapshot: Snapshot, namespace: str, starts: Collection[str]) -> list[DefiningFile]:
    """Of the names whose first two parts are one of `starts`."""
    rows = await snapshot.fetch(
        _DEFINED,
        namespace=namespace,
        namespace_id=digest(namespace),
        starts=list(starts),
        parsed=Evidence.PARSED.value,
        exists=digest(Presence(Existence.EXISTS)),
    )
    return [DefiningFile(*row) for row in rows]
