"""Sends items to the catalog in bounded batches."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import msgspec

from catalog.cli.connection import Connection
from catalog.model.records import Item, Receipt

BATCH_ITEMS = 500
BATCH_BYTES = 8 * 1024 * 1024


def batches(items: Iterable[Item]) -> Iterator[list[bytes]]:
    """An item that is larger than a batch travels alone."""
    batch: list[bytes] = []
    size = 0
    for encoded in map(msgspec.json.encode, items):
        if batch and (len(batch) == BATCH_ITEMS or size + len(encoded) > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(encoded)
        size += len(encoded)
    if batch:
        yield batch


def send(connection: Connection, items: Iterable[Item]) -> Iterator[Receipt]:
    """The receipt of each batch, in order, and last that of the follow-up work."""
    sql_scopes: dict[int, str] = {}
    for receipt in _submitted(connection, items):
        sql_scopes |= receipt.sql_scopes
        yield receipt
    yield connection.settle(sql_scopes)


def _submitted(connection: Connection, items: Iterable[Item]) -> Iterator[Receipt]:
    """The next batch is read while one is being written."""
    writer = ThreadPoolExecutor(1)
    pending: Future[Receipt] | None = None
    try:
        for batch in batches(items):
            if pending:
                yield pending.result()
            pending = writer.submit(connection.submit, batch)
        if pending:
            yield pending.result()
    finally:
        writer.shutdown(wait=False)
