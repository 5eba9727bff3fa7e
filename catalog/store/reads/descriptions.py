"""The description that a column takes from the column that it is an unchanged copy of."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime

from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds

# Steps upstream until a description. A source is null where the edge changes the value.
_COPIES = f"""
    WITH RECURSIVE step(target_id, source_id, description) AS (
        SELECT NULL::bigint, unnest($ids::bigint[]), NULL::text COLLATE "default"
        UNION
        SELECT near.source_id, far.id, (
            SELECT nullif(cs.description, '') COLLATE "default" FROM column_states cs
            WHERE cs.column_id = far.id AND {holds("cs")} LIMIT 1
        )
        FROM step near, LATERAL (
            SELECT (
                SELECT e.source_id FROM column_claims c
                WHERE c.target_dataset_id = e.target_dataset_id AND c.target_id = e.target_id
                  AND c.source_id = e.source_id AND c.direct AND {holds("c")}
                HAVING bool_and(c.subtype = 'IDENTITY') AND bool_or(c.masking) IS NOT TRUE
            ) AS id
            FROM column_edges e WHERE e.target_id = near.source_id AND e.direct AND {holds("e")} OFFSET 0
        ) far WHERE near.description IS NULL
    ) SELECT * FROM step WHERE target_id IS NOT NULL"""


async def shown(snapshot: Snapshot, columns: Sequence[ColumnRecord]) -> list[str | None]:
    givers = await inherited_from(snapshot, columns)
    return [(giver or column).description for column, giver in zip(columns, givers, strict=True)]


async def inherited_from(snapshot: Snapshot, columns: Sequence[ColumnRecord]) -> list[ColumnRecord | None]:
    if lacking := [each for each in columns if not each.description and each.described_by is None]:
        at = lacking[0].at
        givers = await _givers(snapshot, {each.id for each in lacking}, at)
        found = await load_columns(snapshot, set(givers.values()), at) if givers else {}
        for column in lacking:
            column.described_by = found[givers[column.id]] if column.id in givers else column
    return [None if each.described_by is each else each.described_by for each in columns]


async def _givers(snapshot: Snapshot, ids: Collection[int], at: datetime) -> dict[int, int]:
    """Only for columns from which every way upstream leads, through copies, to the same text."""
    rows = await snapshot.fetch(_COPIES, ids=list(ids), at=at)
    fed = {target for target, source, _ in rows if source != target}
    copies = defaultdict(list)
    # A column, a text that reaches it, and whose that is. None stands for a way that leads to no text.
    queue: list[tuple[int, str | None, int]] = []
    for target, source, text in sorted(rows, key=lambda row: row[1] or 0):
        if text or source not in fed:
            queue.append((target, text, source))
        else:
            copies[source].append(target)
    reaching: dict[int, dict[str | None, int]] = defaultdict(dict)
    for column, text, giver in queue:
        # Two texts are enough to know that it is ambiguous, here and downstream.
        if text not in reaching[column] and len(reaching[column]) < 2:
            reaching[column][text] = giver
            queue += [(copy, text, giver) for copy in copies[column]]
    settled = (id_ for id_ in ids if len(reaching[id_]) == 1 and None not in reaching[id_])
    return {id_: giver for id_ in settled for giver in reaching[id_].values()}
