"""What has been observed of datasets that bears on their health."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from catalog.model.statements import RENAME
from catalog.model.times import BEGINNING, PRESENT, now
from catalog.store.reads.contracts import ContractRecord, Facts, Fetch, contracts_on, facts_of
from catalog.store.reads.freshness import LAST_UPDATES
from catalog.store.reads.observations import AnomalyRecord, CheckRecord
from catalog.store.reads.series import NULL_COUNT, NULL_RATIO, REPORTED
from catalog.store.reads.statements import holds
from catalog.store.trust import WINDOW

_WANTED = "unnest($ids::bigint[]) wanted(id)"
_STATES = f"""SELECT wanted.id, s.properties FROM {_WANTED}, LATERAL (
    SELECT properties FROM dataset_states s
    WHERE s.dataset_id = wanted.id AND s.status <> 'DROPPED' AND {holds("s")} LIMIT 1
) s"""
_LAST_SEEN = """SELECT n.dataset_id,
    max((SELECT max(at) FROM checks WHERE name_id = n.id AND at <= $at)),
    max((SELECT max(at) FROM measurements WHERE name_id = n.id AND at <= $at))
FROM dataset_names n WHERE n.dataset_id = ANY($ids) GROUP BY 1"""
_CHECK_FAILURES = """SELECT * FROM (
    SELECT DISTINCT ON (wanted.id, c.name, c.column_name)
        wanted.id, c.name, c.column_name, c.at, c.run_id, NOT c.failed AS passed, c.severity, c.detail
    FROM unnest($ids::bigint[], $since::timestamptz[]) wanted(id, since), LATERAL (
        SELECT c.* FROM dataset_names n JOIN checks c ON c.name_id = n.id
        WHERE n.dataset_id = wanted.id AND c.at > wanted.since AND c.at <= $at OFFSET 0
    ) c ORDER BY wanted.id, c.name, c.column_name, c.at DESC, c.failed DESC, c.id
) latest WHERE NOT passed"""
# Some tools name datasets only on success, so a run that names no output stands for all its job's outputs.
_RUN_FAILURES = f"""SELECT wanted.id, f.run_id, f.at, (SELECT name FROM jobs WHERE id = f.job_id)
FROM unnest($ids::bigint[], $since::timestamptz[]) wanted(id, since), LATERAL (
    SELECT DISTINCT ON (job_id) * FROM (
        SELECT (SELECT job_id FROM runs WHERE id = u.run_id), u.run_id, u.at
        FROM dataset_names n JOIN run_datasets u ON u.name_id = n.id AND u.is_output
        WHERE n.dataset_id = wanted.id AND u.failed AND u.at > wanted.since AND u.at <= $at
        UNION ALL
        SELECT l.job_id, r.id, r.ended_at FROM job_links l, LATERAL (
            SELECT id, ended_at FROM runs WHERE job_id = l.job_id AND state = 'FAILED' AND NOT names_outputs
              AND ended_at > wanted.since AND ended_at <= $at ORDER BY ended_at DESC, id LIMIT 1
        ) r WHERE l.other_id = wanted.id AND l.role = 'output' AND {holds("l")} AND NOT EXISTS (
            SELECT FROM runs later WHERE later.job_id = l.job_id AND later.state = 'COMPLETED'
              AND NOT later.names_outputs AND later.first_at > r.ended_at AND later.ended_at <= $at OFFSET 0
        )
    ) failures ORDER BY job_id, at DESC, run_id
) f WHERE NOT EXISTS (
    SELECT FROM dataset_names n JOIN run_datasets u ON u.name_id = n.id AND u.is_output
    WHERE n.dataset_id = wanted.id AND NOT u.failed AND u.at > f.at AND u.at <= $at
      AND (SELECT job_id FROM runs WHERE id = u.run_id) = f.job_id OFFSET 0
) AND NOT EXISTS (
    SELECT FROM job_states j WHERE j.job_id = f.job_id AND j.retired_at >= f.at AND {holds("j")} OFFSET 0
)"""
_CURRENT_ANOMALIES = f"""SELECT wanted.id, a.name, a.column_name, a.at, a.value, a.expected
FROM {_WANTED}, LATERAL (
    SELECT DISTINCT ON (series_id) * FROM anomalies
    WHERE dataset_id = wanted.id AND at > $since AND at <= $at ORDER BY series_id, at DESC
) a WHERE NOT EXISTS (
    SELECT FROM dataset_names n, LATERAL ({REPORTED}) p
    WHERE n.dataset_id = wanted.id AND p.at > a.at AND p.at <= $at
      AND p.column_name IS NOT DISTINCT FROM a.column_name
      AND (p.name = a.name OR p.name = '{NULL_COUNT}' AND a.name = '{NULL_RATIO}') OFFSET 0
)"""
_SOURCES = f"""{_WANTED}, LATERAL (
    SELECT e.source_id, d.name, s.status = 'DROPPED' AS dropped
    FROM edges e JOIN datasets d ON d.id = e.source_id JOIN dataset_states s ON s.dataset_id = d.id
    WHERE e.target_id = wanted.id AND e.source_id <> wanted.id AND {holds("e")} AND {holds("s")} OFFSET 0
) source"""
# A table outlives the temporary one that filled it, so a dropped source breaks only what reads it live.
_MISSING_INPUTS = f"""SELECT wanted.id, source.source_id, source.name, gone.* FROM {_SOURCES}, LATERAL (
    SELECT cs.column_id, (SELECT name FROM columns WHERE id = cs.column_id) AS column_name, max(cs.valid_to)
    FROM column_states cs
    WHERE cs.dataset_id = source.source_id AND cs.valid_from <= $at AND NOT source.dropped
    GROUP BY 1 HAVING bool_and(cs.valid_to IS NOT NULL AND cs.valid_to <= $at) AND EXISTS (
        SELECT FROM column_edges c
        WHERE c.source_id = cs.column_id AND c.target_dataset_id = wanted.id AND {holds("c")}
    )
    UNION ALL
    SELECT NULL, NULL, (
        SELECT coalesce(max(valid_to) FILTER (WHERE status <> 'DROPPED'), min(valid_from))
        FROM dataset_states WHERE dataset_id = source.source_id AND valid_from <= $at
    ) WHERE source.dropped AND EXISTS (
        SELECT FROM dataset_states s WHERE s.dataset_id = wanted.id AND {holds("s")}
          AND s.kind IN ('VIEW', 'SEMANTIC_MODEL', 'METRIC', 'REPORT', 'DASHBOARD')
    ) AND NOT EXISTS (
        SELECT FROM claims c WHERE c.target_id = wanted.id AND c.source_id = source.source_id
          AND c.operation = '{RENAME}'
    )
) gone"""


class FailedRun(NamedTuple):
    run_id: int
    at: datetime
    job: str


class MissingInput(NamedTuple):
    dataset_id: int
    dataset: str
    # None where the whole dataset is gone.
    column_id: int | None
    column: str | None
    at: datetime


@dataclass
class Symptoms:
    properties: dict[str, str]
    last_update: datetime | None = None
    last_observed: datetime | None = None
    runs: list[FailedRun] = field(default_factory=list)
    checks: list[CheckRecord] = field(default_factory=list)
    anomalies: list[AnomalyRecord] = field(default_factory=list)
    missing: list[MissingInput] = field(default_factory=list)
    # Those that are enforced, and what they are checked against.
    contracts: list[ContractRecord] = field(default_factory=list)
    facts: Facts | None = None


def clock(at: datetime) -> datetime:
    """The time that ages are counted to."""
    return now() if at == PRESENT else at


async def symptoms_of(fetch: Fetch, dataset_ids: Collection[int], at: datetime) -> dict[int, Symptoms]:
    """Dropped datasets have none, unless a contract still promises them."""
    found = await _observed(fetch, dataset_ids, at)
    enforced = {
        dataset_id: kept
        for dataset_id, contracts in (await contracts_on(fetch, dataset_ids, at)).items()
        if (kept := [each for each in contracts if each.promise.is_enforced])
    }
    for dataset_id, facts in (await facts_of(fetch, enforced, at)).items():
        seen = found.setdefault(dataset_id, Symptoms({}))
        seen.contracts, seen.facts = enforced[dataset_id], facts
    return found


async def _observed(fetch: Fetch, dataset_ids: Collection[int], at: datetime) -> dict[int, Symptoms]:
    """A failure stands until its job or check succeeds, or the dataset goes on for 30 days without them."""
    found = {row[0]: Symptoms(row[1]) for row in await fetch(_STATES, ids=list(dataset_ids), at=at)}
    ids = list(found)
    if not ids:
        return found
    updated = {row[0]: row[1] for row in await fetch(LAST_UPDATES, ids=ids, at=at)}
    checked = {}
    for dataset_id, last_check, last_measurement in await fetch(_LAST_SEEN, ids=ids, at=at):
        times = (updated.get(dataset_id), last_check, last_measurement)
        found[dataset_id].last_update = times[0]
        found[dataset_id].last_observed = max(filter(None, times), default=None)
        if last_check:
            checked[dataset_id] = last_check - WINDOW
    since = [each.last_update - WINDOW if each.last_update else BEGINNING for each in found.values()]
    for dataset_id, *run in await fetch(_RUN_FAILURES, ids=ids, since=since, at=at):
        found[dataset_id].runs.append(FailedRun(*run))
    if checked:
        rows = await fetch(_CHECK_FAILURES, ids=list(checked), since=list(checked.values()), at=at)
        for dataset_id, *check in rows:
            found[dataset_id].checks.append(CheckRecord(at, *check))
    for dataset_id, *anomaly in await fetch(_CURRENT_ANOMALIES, ids=ids, since=clock(at) - WINDOW, at=at):
        found[dataset_id].anomalies.append(AnomalyRecord(*anomaly))
    for dataset_id, *missing in await fetch(_MISSING_INPUTS, ids=ids, at=at):
        found[dataset_id].missing.append(MissingInput(*missing))
    return found
