"""How datasets are made, for those that may repeat another."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, cast

from catalog.model.names import DocumentName
from catalog.model.statements import Sql
from catalog.store.reads.filters import DATASETS, NOT_DROPPED, DatasetFilter, dataset_condition
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, holds
from catalog.store.writes.statements import load_statements

_WIDTH = f"(SELECT count(*) FROM column_states cs WHERE cs.dataset_id = {{}} AND {holds('cs')})"
_FLOWS = f"column_claims k WHERE k.target_dataset_id = {{}} AND k.parsed AND {holds('k')}"
# Each stage is cheaper than the next, and leaves it less to look at.
_CANDIDATES = f"""
    WITH built AS MATERIALIZED (
        SELECT d.id, d.namespace_id, s.kind, ({{condition}}) AS is_wanted, ARRAY(
            SELECT e.source_id FROM edges e WHERE e.target_id = d.id AND {holds("e")} ORDER BY 1
        ) AS sources
        FROM {DATASETS} WHERE {NOT_DROPPED} AND s.lineage_status = 'TRACED'
    ), related AS MATERIALIZED (
        SELECT *, count(*) OVER same > 1 AND bool_or(is_wanted) OVER same AS has_sibling,
            is_wanted AND cardinality(sources) = 1 AND kind <> 'VIEW' AND sources[1] <> id AND (
                SELECT d.namespace_id = built.namespace_id AND s.kind <> 'VIEW' AND {NOT_DROPPED}
                FROM {DATASETS} WHERE d.id = sources[1] LIMIT 1
            ) AS may_copy
        FROM built WINDOW same AS (PARTITION BY sources)
    ), marked AS MATERIALIZED (
        SELECT id, is_wanted, sources, mark, {_WIDTH.format("related.id")} AS width,
            may_copy AND is_plain AND passed = {_WIDTH.format("sources[1]")} AS may_copy
        FROM related, LATERAL (
            SELECT sum(DISTINCT k.source_id) AS mark, count(DISTINCT k.source_id) AS passed,
                bool_and(k.direct AND k.subtype IS NOT DISTINCT FROM 'IDENTITY') AS is_plain
            FROM {_FLOWS.format("related.id")}
        ) flows WHERE (has_sibling OR may_copy) AND mark IS NOT NULL
    ), kept AS (
        SELECT *, count(*) OVER same > 1 AND bool_or(is_wanted) OVER same AS has_sibling
        FROM marked WINDOW same AS (PARTITION BY sources, mark, width)
    )
    SELECT id, is_wanted, width, CASE WHEN may_copy THEN sources[1] END, ARRAY(
        SELECT ROW(k.source_id, k.source_name, (SELECT name FROM columns WHERE id = k.target_id),
            k.direct, k.subtype, k.expression)
        FROM {_FLOWS.format("kept.id")}
    ) FROM kept WHERE has_sibling OR may_copy"""


class Flow(NamedTuple):
    source_id: int
    source_name: str
    target_name: str | None
    direct: bool
    subtype: str | None
    expression: str | None


@dataclass(slots=True)
class Recipe:
    dataset_id: int
    is_wanted: bool
    width: int
    # Its only source, if that is stored in the same namespace and every column of it is passed on as it is.
    passes_on: int | None
    flows: list[Flow]


async def candidates(snapshot: Snapshot, wanted: DatasetFilter, at: datetime) -> list[Recipe]:
    parameters = Parameters()
    condition = dataset_condition(wanted, parameters, at)
    rows = await snapshot.fetch(_CANDIDATES.format(condition=condition), **parameters)
    snapshot.steps.spend(sum(len(row[4]) for row in rows))
    return [Recipe(row[0], row[1], row[2], row[3], [Flow(*flow) for flow in row[4]]) for row in rows]


async def sql_behind(snapshot: Snapshot, dataset_ids: Collection[int], at: datetime) -> dict[int, list[Sql]]:
    """The latest SQL of each job and file whose code says what feeds the dataset."""
    claims = await snapshot.fetch(
        f"""SELECT DISTINCT c.target_id, c.job_id, c.origin, c.file FROM claims c
        WHERE c.target_id = ANY($ids) AND c.evidence = 'PARSED' AND {holds("c")}""",
        ids=list(dataset_ids),
        at=at,
    )
    built: dict[int, set[int]] = defaultdict(set)
    for dataset_id, job_id, origin, file in claims:
        built[DocumentName(origin, file or "").id if job_id is None else job_id].add(dataset_id)
        if job_id is not None and file:
            built[DocumentName(origin, file).id].add(dataset_id)
    rows = await snapshot.fetch(
        """
        SELECT c.subject_id, latest.statement_id FROM scopes c, LATERAL (
            SELECT statement_id FROM sightings WHERE scope_id = c.id AND at <= $at
            ORDER BY at DESC, id DESC LIMIT 1
        ) latest WHERE c.subject_id = ANY($ids) AND c.aspect = 'sql'""",
        ids=list(built),
        at=at,
    )
    async with snapshot.connection() as connection:
        statements = await load_statements(connection, {row[1] for row in rows})
    found: dict[int, list[Sql]] = defaultdict(list)
    for holder_id, statement_id in sorted(map(tuple, rows)):
        for dataset_id in built[holder_id]:
            found[dataset_id].append(cast(Sql, statements[statement_id]))
    return found
