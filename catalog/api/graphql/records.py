"""Tracing one record."""

from dataclasses import dataclass
from typing import Annotated, Any

import strawberry

from catalog.api.graphql import lazy
from catalog.api.graphql.context import Info
from catalog.api.graphql.fields import Parents, batched, derived, plain, resolved
from catalog.api.graphql.scalars import JSON
from catalog.insight import records
from catalog.model.errors import CatalogError, LimitExceeded
from catalog.model.record_keys import read_key
from catalog.model.times import PRESENT
from catalog.store.reads import refs
from catalog.store.reads.records import RecordId

DEFAULT_DEPTH = 50
MAX_DEPTH = 1_000
DEFAULT_LINKS = 1_000
MAX_LINKS = 50_000
KEY_FORMS = "Text, a whole number, or a list of those for a composite key."


@strawberry.type(description="One record of a dataset.")
class DataRecord:
    dataset: lazy.Dataset = plain("Its dataset.")
    key: str = plain("Its key. A composite one is a JSON array; a hashed one starts with `hmac:`.")


@strawberry.type(description="A source record went into a target record. Each run that said so has a link.")
class RecordLink:
    distance: int = derived("depth", "How many hops it is from the record asked about, from 1.")
    source: DataRecord = plain("What was read.")
    target: DataRecord = plain("What was made.")
    job: lazy.Job | None = plain("The job, if it was named and the catalog knows it.")
    run_id: str | None = plain("The id of the run, as posted.")
    run: lazy.Run | None = plain("That run, once it is reported.")


@strawberry.type(description="A dataset edge that leads on from a record reached, and has no record lineage.")
class RecordGap:
    dataset: lazy.Dataset = plain("The dataset of the record reached.")
    next: lazy.Dataset = plain("The edge's other end. The record may go on there.")


@strawberry.type(description="A trace in one direction. With `gaps`, or `truncated`, it is not whole.")
class RecordTrace:
    links: list[RecordLink] = plain("Nearest first.")
    gaps: list[RecordGap] = plain("Where the trace cannot see further.")
    truncated: bool = plain("Whether `depth` or `limit` left some links out.")


@dataclass
class _Asked:
    record: records.DataRecord
    hashed: bool
    depth: int
    most: int


def _traced(upstream: bool, description: str) -> Any:
    async def resolve(parents: Parents, info: Info) -> Any:
        return [
            await records.trace(
                info.context.snapshot,
                RecordId(asked.record.dataset.id, asked.record.key),
                upstream=upstream,
                depth=asked.depth,
                most=asked.most,
            )
            for asked in parents
        ]

    return batched(resolve, description)


@strawberry.type(description="Where one record came from, and where it went.")
class RecordLineage:
    record: DataRecord = plain("The record asked about, with its key as it is stored.")
    hashed: bool = plain("Whether keys are stored hashed.")
    upstream: RecordTrace = _traced(True, "The records that it was made from.")
    downstream: RecordTrace = _traced(False, "The records that were made from it.")


def bounded(value: int | None, name: str, default: int, most: int) -> int:
    if value is not None and value < 0:
        raise CatalogError(f"{name}: cannot be negative.")
    if value is not None and value > most:
        raise LimitExceeded(f"{name}: at most {most:,}.")
    return default if value is None else value


async def _record_lineage(
    info: Info,
    ref: Annotated[str, strawberry.argument(description="The record's dataset.")],
    key: Annotated[JSON, strawberry.argument(description=f"{KEY_FORMS} Or a hash that an answer gave.")],
    depth: Annotated[
        int | None, strawberry.argument(description=f"Hops each way, at most {MAX_DEPTH:,}.")
    ] = DEFAULT_DEPTH,
    limit: Annotated[
        int | None, strawberry.argument(description=f"Links each way, at most {MAX_LINKS:,}.")
    ] = DEFAULT_LINKS,
) -> Any:
    snapshot, keying = info.context.snapshot, info.context.policy.keying
    hops = bounded(depth, "depth", DEFAULT_DEPTH, MAX_DEPTH)
    most = bounded(limit, "limit", DEFAULT_LINKS, MAX_LINKS)
    await records.check_keying(snapshot, keying)
    stored = keying.stored(read_key(key, "key"))
    dataset = await refs.find_dataset(snapshot, ref, PRESENT)
    return dataset and _Asked(records.DataRecord(dataset, stored), keying.is_hashed, hops, most)


@strawberry.type
class RecordQueries:
    record_lineage: RecordLineage | None = resolved(
        _record_lineage, "Trace one record through the links that pipelines posted."
    )
