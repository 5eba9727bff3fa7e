"""Finds what a ref names: a URN, a whole name or a trailing part of one."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import TypeVar

from catalog.model.errors import AmbiguousRef, CatalogError, LimitExceeded
from catalog.model.ids import digest
from catalog.model.names import (
    INDEXED_LENGTH,
    DatasetName,
    JobName,
    normalise,
    parse_column_urn,
    parse_dataset_urn,
    parse_job_urn,
    tail_key,
    unquote,
)
from catalog.model.namespaces import normalise_namespace
from catalog.store.reads.columns import ColumnRecord, load_columns
from catalog.store.reads.datasets import DatasetRecord, load_dataset_named, load_datasets
from catalog.store.reads.jobs import JobRecord, load_jobs
from catalog.store.reads.runs import RunRecord, load_runs
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds, unseen

MAX_REF_PARTS = 100
# How many of the matches an ambiguity error lists.
_LISTED = 10

T = TypeVar("T")
Named = TypeVar("Named", DatasetRecord, ColumnRecord, JobRecord)


class Rank(IntEnum):
    EXACT = 0
    WITH_NAMESPACE = 1
    CASE_BLIND = 2
    SUFFIX = 3
    # dbt's semantic models and metrics are often named after their tables.
    DBT_SUFFIX = 4


@dataclass(frozen=True)
class _Names:
    """A table of names `n`, and how to get from one to the thing that it names."""

    table: str
    thing: str
    exists: str
    parse_urn: Callable[[str], DatasetName | JobName | None]
    ids: Callable[[str, str], set[int]]


_DATASETS = _Names(
    "dataset_names",
    "n.dataset_id",
    f"(SELECT true FROM dataset_states s WHERE s.dataset_id = n.dataset_id AND {holds('s')} LIMIT 1)",
    parse_dataset_urn,
    lambda namespace, name: {normalise(DatasetName(namespace, name)).id},
)
_JOBS = _Names(
    "jobs",
    "n.id",
    "n.first_seen <= $at",
    parse_job_urn,
    lambda namespace, name: {
        JobName(place, name).id for place in (namespace, normalise_namespace(namespace))
    },
)

_BY_ID = f"""
    SELECT ref.number, {{thing}}, ref.rank
    FROM unnest({unseen("$id_numbers", "int")}, {unseen("$ids")}, {unseen("$ranks", "int")})
        ref(number, id, rank),
    LATERAL (SELECT * FROM {{table}} n WHERE n.id = ref.id AND {{exists}} LIMIT 1) n
"""
# Tails are names backwards, and "0" follows "." and "/". Past the indexed length, the name itself decides.
_BY_TAIL = f"""
    SELECT ref.number, found.*
    FROM unnest($numbers::int[], $texts::text[], $tails::text[]) ref(number, text, tail),
    LATERAL (
        SELECT {{thing}}, min(CASE
            WHEN n.name = ref.text THEN {Rank.EXACT}
            WHEN length(n.name) = length(ref.text) THEN {Rank.CASE_BLIND}
            WHEN starts_with(n.namespace, 'dbt://') THEN {Rank.DBT_SUFFIX}
            ELSE {Rank.SUFFIX} END) AS rank
        FROM (
            SELECT * FROM {{table}} WHERE tail = ref.tail
            UNION ALL SELECT * FROM {{table}} WHERE tail >= ref.tail || '.' AND tail < ref.tail || '0'
        ) n
        WHERE {{exists}} AND (
            length(ref.text) < {INDEXED_LENGTH}
            OR right('.' || lower(n.name COLLATE "default"), length(ref.text) + 1)
               IN ('.' || lower(ref.text), '/' || lower(ref.text))
        )
        GROUP BY 1 ORDER BY 2, 1 LIMIT $most
    ) found
"""

# A column that is gone is still found if an edge has named it.
_KNOWN = f"""coalesce(
    (SELECT true FROM column_states cs WHERE cs.column_id = c.id AND {holds("cs")} LIMIT 1),
    (SELECT true FROM column_edges e WHERE e.source_id = c.id AND e.valid_from <= $at LIMIT 1),
    (SELECT true FROM column_edges e WHERE e.target_id = c.id AND e.valid_from <= $at LIMIT 1))"""


async def find_datasets(
    snapshot: Snapshot, refs: Sequence[str], at: datetime
) -> list[DatasetRecord | CatalogError | None]:
    """A ref that is broken or ambiguous gives its error in place, and does not spoil the others."""
    matches = await _match(snapshot, _DATASETS, refs, at, most=_LISTED + 1)
    best = [each if isinstance(each, CatalogError) else _best(each) for each in matches]
    found = await load_datasets(
        snapshot, {id_ for each in best if isinstance(each, list) for id_ in each}, at
    )
    return [
        each if isinstance(each, CatalogError) else _only(ref, [found[id_] for id_ in each])
        for ref, each in zip(refs, best, strict=True)
    ]


async def find_dataset(snapshot: Snapshot, ref: str, at: datetime) -> DatasetRecord | None:
    if urn := parse_dataset_urn(ref.strip()):
        return await load_dataset_named(snapshot, normalise(urn).id, at)
    [found] = await find_datasets(snapshot, [ref], at)
    return _raising(found)


async def find_job(snapshot: Snapshot, ref: str, at: datetime) -> JobRecord | None:
    [matches] = await _match(snapshot, _JOBS, [ref], at, most=_LISTED + 1)
    found = await load_jobs(snapshot, _best(_raising(matches)), at)
    return _raising(_only(ref, list(found.values())))


async def find_run(snapshot: Snapshot, run_id: str, job_ref: str | None, at: datetime) -> RunRecord | None:
    job = None if job_ref is None else await find_job(snapshot, job_ref, at)
    if job_ref is not None and job is None:
        return None
    rows = await snapshot.fetch(
        f"""SELECT id, job_id FROM runs WHERE run_id = $run_id {"AND job_id = $job_id" if job else ""}
        ORDER BY job_id LIMIT {_LISTED + 1}""",
        run_id=run_id,
        job_id=job.id if job else None,
    )
    if len(rows) > 1:
        jobs = await load_jobs(snapshot, [row["job_id"] for row in rows], at)
        raise AmbiguousRun(run_id, sorted(each.urn for each in jobs.values()))
    return next(iter((await load_runs(snapshot, [row["id"] for row in rows], at)).values()), None)


class AmbiguousRun(AmbiguousRef):
    def __init__(self, run_id: str, jobs: list[str]) -> None:
        super().__init__(run_id, jobs[:_LISTED])
        listed = ", ".join(self.matches) + (" and more" if len(jobs) > _LISTED else "")
        self.args = (f"Run id {run_id!r} is used by {listed}. Name one of them with `job`.",)


async def find_column(snapshot: Snapshot, ref: str, at: datetime) -> ColumnRecord | None:
    if urn := parse_column_urn(ref.strip()):
        ids = await _column_by_urn(snapshot, *urn, at)
    else:
        ids = _best(await _column_matches(snapshot, unquote(ref.strip()), at))
    return _raising(_only(ref, list((await load_columns(snapshot, ids, at)).values())))


async def _column_by_urn(snapshot: Snapshot, name: DatasetName, column: str, at: datetime) -> list[int]:
    dataset = await find_dataset(snapshot, name.urn, at)
    if dataset is None:
        return []
    chosen = DatasetName(dataset.namespace, dataset.name)
    spellings = [chosen.column_id(column), chosen.column_id(unquote(column))]
    rows = await snapshot.fetch(
        f"""SELECT id FROM columns c WHERE id = ANY($ids) AND {_KNOWN}
        ORDER BY array_position($ids, id) LIMIT 1""",
        ids=spellings,
        at=at,
    )
    return [row[0] for row in rows]


async def _column_matches(snapshot: Snapshot, text: str, at: datetime) -> dict[int, tuple[int, bool]]:
    """Nested columns hold dots, so any dot may be the one that ends the dataset's name, or none."""
    splits = list(_splits(text, "."))
    matches = await _match(snapshot, _DATASETS, [dataset for dataset, _ in splits], at, most=None)
    tries = [
        (dataset_id, rank, column)
        for (_, column), datasets in zip(splits, matches, strict=True)
        if not isinstance(datasets, CatalogError)
        for dataset_id, rank in datasets.items()
    ]
    bare = f"""SELECT c.id, {Rank.SUFFIX}, c.name <> $text FROM columns c
        WHERE c.name_id = $name_id AND {_KNOWN}"""
    rows = await snapshot.fetch(
        f"""
        SELECT c.id, try.rank, c.name <> try.name
        FROM unnest($datasets::bigint[], $ranks::int[], $names::text[], $name_ids::bigint[])
            try(dataset_id, rank, name, name_id),
        LATERAL (SELECT * FROM columns WHERE dataset_id = try.dataset_id OFFSET 0) c
        WHERE c.name_id = try.name_id AND {_KNOWN}
        UNION ALL (({bare} AND c.name = $text) UNION ALL ({bare} AND c.name <> $text) LIMIT {_LISTED + 1})
        """,
        datasets=[dataset_id for dataset_id, _, _ in tries],
        ranks=[rank for _, rank, _ in tries],
        names=[column for _, _, column in tries],
        name_ids=[digest(column.lower()) for _, _, column in tries],
        text=text,
        name_id=digest(text.lower()),
        at=at,
    )
    return {row[0]: (row[1], row[2]) for row in sorted(rows, key=lambda row: row[1:], reverse=True)}


async def _match(
    snapshot: Snapshot, names: _Names, refs: Sequence[str], at: datetime, most: int | None
) -> list[dict[int, int] | CatalogError]:
    """For each ref, the things that it matches and how well."""
    matches: list[dict[int, int]] = [{} for _ in refs]
    errors: dict[int, CatalogError] = {}
    ids: list[tuple[int, int, Rank]] = []
    texts: list[tuple[int, str]] = []
    for number, ref in enumerate(ref.strip() for ref in refs):
        try:
            if urn := names.parse_urn(ref):
                ids += [(number, id_, Rank.EXACT) for id_ in names.ids(urn.namespace, urn.name)]
            elif ref:
                ids += [(number, id_, Rank.WITH_NAMESPACE) for id_ in _with_namespace(names, ref)]
                texts += [(number, text) for text in {ref, unquote(ref)}]
        except CatalogError as error:
            errors[number] = error
    sql = f"{_BY_ID} UNION ALL {_BY_TAIL}" if texts else _BY_ID
    rows = await snapshot.fetch(
        sql.format(table=names.table, thing=names.thing, exists=names.exists),
        id_numbers=[number for number, _, _ in ids],
        ids=[id_ for _, id_, _ in ids],
        ranks=[rank for _, _, rank in ids],
        numbers=[number for number, _ in texts],
        texts=[text for _, text in texts],
        tails=[tail_key(text) for _, text in texts],
        most=most,
        at=at,
    )
    for number, thing, rank in rows:
        matches[number][thing] = min(rank, matches[number].get(thing, rank))
    return [errors.get(number, found) for number, found in enumerate(matches)]


def _with_namespace(names: _Names, ref: str) -> set[int]:
    """`namespace:name`, or a URL such as `s3://bucket/path`."""
    splits = _splits(ref, ":/" if "://" in ref else ":")
    return {id_ for namespace, name in splits for id_ in names.ids(namespace, name)}


def _splits(text: str, separators: str) -> Iterator[tuple[str, str]]:
    places = [found.start() for found in re.finditer(f"[{separators}]", text)]
    if len(places) >= MAX_REF_PARTS:
        raise LimitExceeded(f"A ref may have at most {MAX_REF_PARTS} parts. Use the URN.")
    return ((text[:place], text[place + 1 :]) for place in places if 0 < place < len(text) - 1)


def _best(ranks: Mapping[int, int] | Mapping[int, tuple[int, bool]]) -> list[int]:
    best = min(ranks.values(), default=None)
    return sorted(id_ for id_, rank in ranks.items() if rank == best)[: _LISTED + 1]


def _only(ref: str, found: list[Named]) -> Named | AmbiguousRef | None:
    if len(found) > 1:
        return AmbiguousRef(ref, sorted(each.urn for each in found)[:_LISTED], more=len(found) > _LISTED)
    return found[0] if found else None


def _raising(result: T | CatalogError) -> T:
    if isinstance(result, CatalogError):
        raise result
    return result
