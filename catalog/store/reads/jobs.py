"""Jobs, and the lists of them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from asyncpg import Record

from catalog.model.names import JobName
from catalog.store.reads.datasets import Property, sorted_properties
from catalog.store.reads.pages import Listing, Order
from catalog.store.reads.snapshot import Snapshot
from catalog.store.reads.statements import holds, unseen

_COLUMNS = """j.id, j.namespace, j.name, js.description, js.code, js.url, js.parent_id, js.properties,
    CASE WHEN js.retired_at IS NOT NULL AND (
        SELECT true FROM runs WHERE job_id = j.id AND first_at > js.retired_at AND first_at <= $at LIMIT 1
    ) IS NULL THEN js.retired_at END AS retired_at"""
_JOBS = f"jobs j LEFT JOIN job_states js ON js.job_id = j.id AND {holds('js')}"
_BY_NAME = Order("jobs", {"j.sort_key": str, "j.id": int})


@dataclass(slots=True)
class JobRecord:
    at: datetime
    id: int
    namespace: str
    name: str
    description: str | None
    code: str | None
    url: str | None
    parent_id: int | None
    property_values: dict[str, str] | None
    retired_at: datetime | None

    @property
    def urn(self) -> str:
        return JobName(self.namespace, self.name).urn

    @property
    def properties(self) -> list[Property]:
        return sorted_properties(self.property_values)


def _job(row: Record, at: datetime) -> JobRecord:
    return JobRecord(at, *row[:9])


async def load_jobs(snapshot: Snapshot, ids: Collection[int], at: datetime) -> dict[int, JobRecord]:
    rows = await snapshot.fetch(
        f"SELECT {_COLUMNS} FROM {_JOBS} WHERE j.id = ANY({unseen('$ids')})", ids=list(ids), at=at
    )
    return {row[0]: _job(row, at) for row in rows}


def _where(condition: str, at: datetime) -> Listing[JobRecord]:
    return Listing(_COLUMNS, f"{_JOBS} WHERE {condition}", _BY_NAME, _job, at)


def all_jobs(at: datetime) -> Listing[JobRecord]:
    return _where("j.first_seen <= $at", at)


def with_label(at: datetime) -> Listing[JobRecord]:
    holders = f"""SELECT a.holder_id FROM assignments a
        WHERE a.label_id = parent.id AND a.subject_kind = 'job' AND {holds("a")}"""
    return _where(f"j.id = ANY(ARRAY({holders}))", at)


def children(at: datetime) -> Listing[JobRecord]:
    return _where("js.parent_id = parent.id", at)


def depended_on(at: datetime) -> Listing[JobRecord]:
    ids = f"""SELECT k.other_id FROM job_links k
        WHERE k.job_id = parent.id AND k.role = 'depends_on' AND {holds("k")}"""
    return _where(f"j.id = ANY(ARRAY({ids}))", at)


def of_dataset(at: datetime) -> Listing[JobRecord]:
    ids = f"""
        SELECT k.job_id FROM job_links k WHERE k.other_id = parent.id AND {holds("k")}
        UNION SELECT c.job_id FROM claims c WHERE c.target_id = parent.id AND {holds("c")}
        UNION SELECT reader.job_id FROM edges e, LATERAL (
            SELECT c.job_id FROM claims c
            WHERE c.target_id = e.target_id AND c.source_id = e.source_id AND {holds("c")} OFFSET 0
        ) reader WHERE e.source_id = parent.id AND {holds("e")}
    """
    return _where(f"j.id = ANY(ARRAY({ids}))", at)
