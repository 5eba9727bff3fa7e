"""Edges on which a dataset's code and its runs disagree."""

from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from catalog.store.reads.edges import EdgeRecord, dataset_edges
from catalog.store.reads.filters import DATASETS, DatasetFilter, dataset_condition
from catalog.store.reads.pages import Listing, Order
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import Parameters, holds

_IN_CODE = f"c.evidence = 'PARSED' AND {holds('c')}"
_IN_RUNS = f"c.evidence = 'OBSERVED' AND {holds('c')}"
_EVER_IN_RUNS = "c.evidence = 'OBSERVED' AND c.valid_from <= $at"
# SQL that came with a run has run, whatever inputs the event listed.
_CAME_WITH_A_RUN = """c.evidence = 'PARSED' AND c.job_id IS NOT NULL AND (
    SELECT true FROM dataset_names n
    JOIN scopes ON scopes.subject_id = n.id AND scopes.speaker_id = c.speaker_id AND scopes.aspect = 'lineage'
    JOIN sightings g ON g.scope_id = scopes.id AND g.run_id IS NOT NULL AND g.at BETWEEN c.valid_from AND $at
    WHERE n.dataset_id = c.target_id LIMIT 1)"""
# A run with several outputs does not say which of them an input is for.
_READ_FOR_ANOTHER_OUTPUT = f"""SELECT true FROM claims seen
    JOIN claims other ON other.job_id = seen.job_id AND other.source_id = seen.source_id AND {holds("other")}
    JOIN claims c ON c.target_id = other.target_id AND c.source_id = other.source_id AND {_IN_CODE}
    WHERE seen.target_id = d.id AND seen.source_id = e.source_id AND {holds("seen")}"""
_BY_NAMES = Order(
    "drift",
    {
        "d.sort_key": str,
        "d.id": int,
        "(SELECT sort_key FROM datasets WHERE id = e.source_id)": str,
        "e.source_id": int,
    },
)


class Compared(NamedTuple):
    compared: int
    code_only: int
    runs_only: int


def _behind_views(seeds: str) -> str:
    """Some engines report the tables under a view where the code names the view."""
    return f"""WITH RECURSIVE behind(id) AS (
        {seeds} UNION SELECT under.source_id FROM behind, LATERAL (
            SELECT u.source_id FROM dataset_states v JOIN edges u ON u.target_id = v.dataset_id
            WHERE v.dataset_id = behind.id AND v.kind = 'VIEW' AND {holds("v")} AND {holds("u")} OFFSET 0
        ) under
    ) SELECT id FROM behind"""


def never_run(wanted: DatasetFilter, at: datetime) -> Listing[EdgeRecord]:
    # A table that the code names itself does not show that a view over it was read.
    seen_instead = (
        f"c.source_id IN ({_behind_views('SELECT e.source_id')}) AND c.source_id <> ALL(odd.in_code)"
    )
    excuse = f"""SELECT true FROM claims c WHERE c.target_id = d.id AND (
        (c.source_id = e.source_id AND {_CAME_WITH_A_RUN}) OR ({_EVER_IN_RUNS} AND {seen_instead}))"""
    return _edges("in_code", "ever_in_runs", excuse, wanted, at)


def not_in_code(wanted: DatasetFilter, at: datetime) -> Listing[EdgeRecord]:
    excuse = f"""SELECT true FROM ({_behind_views("SELECT unnest(odd.in_code)")}) found
        WHERE id = e.source_id UNION ALL {_READ_FOR_ANOTHER_OUTPUT}"""
    return _edges("in_runs", "in_code", excuse, wanted, at)


def _edges(has: str, lacks: str, excuse: str, wanted: DatasetFilter, at: datetime) -> Listing[EdgeRecord]:
    """One pass over the claims finds the few targets that need a closer look."""
    parameters = Parameters()
    source = f"""(
            SELECT * FROM (
                SELECT c.target_id, array_agg(c.source_id) FILTER (WHERE {_IN_CODE}) AS in_code,
                    array_agg(c.source_id) FILTER (WHERE {_IN_RUNS}) AS in_runs,
                    array_agg(c.source_id) FILTER (WHERE {_EVER_IN_RUNS}) AS ever_in_runs
                FROM claims c GROUP BY c.target_id
            ) sources WHERE in_code IS NOT NULL AND in_runs IS NOT NULL AND NOT {has} <@ {lacks} OFFSET 0
        ) odd, LATERAL (
            SELECT d.id, d.sort_key FROM {DATASETS}
            WHERE d.id = odd.target_id AND {dataset_condition(wanted, parameters, at)} LIMIT 1
        ) d, LATERAL (
            SELECT * FROM edges e WHERE e.target_id = d.id AND e.source_id <> d.id AND {holds("e")}
            AND e.source_id = ANY(odd.{has}) AND e.source_id <> ALL(odd.{lacks}) OFFSET 0
        ) e WHERE ({excuse} LIMIT 1) IS NULL"""
    return replace(dataset_edges(at, source), order=_BY_NAMES, parameters=parameters)


async def compared(snapshot: Snapshot, wanted: DatasetFilter, at: datetime) -> Compared:
    parameters = Parameters()
    [row] = await snapshot.fetch(
        f"""
        SELECT count(*) FILTER (WHERE code AND runs), count(*) FILTER (WHERE code AND NOT runs),
            count(*) FILTER (WHERE runs AND NOT code)
        FROM (
            SELECT bool_or(c.evidence = 'PARSED') AS code, bool_or(c.evidence = 'OBSERVED') AS runs
            FROM {DATASETS} JOIN claims c ON c.target_id = d.id AND {holds("c")}
            WHERE {dataset_condition(wanted, parameters, at)} GROUP BY d.id
        ) evidence""",
        **parameters,
    )
    return Compared(*row)
