"""Bring derived rows up to date by writing only what differs."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from catalog.model.fold import rows
from catalog.model.ids import row_digest
from catalog.store.database import Connection

Row = TypeVar("Row", bound=NamedTuple)

TABLES: dict[type, str] = {
    rows.Dataset: "datasets",
    rows.DatasetState: "dataset_states",
    rows.Column: "columns",
    rows.ColumnState: "column_states",
    rows.ColumnMention: "column_mentions",
    rows.SchemaVersion: "schema_versions",
    rows.Edge: "edges",
    rows.Claim: "claims",
    rows.ColumnEdge: "column_edges",
    rows.ColumnClaim: "column_claims",
    rows.Assignment: "assignments",
    rows.InferredAssignment: "assignments",
    rows.FlowStop: "flow_stops",
    rows.Holding: "holdings",
    rows.JobState: "job_states",
    rows.JobLink: "job_links",
    rows.LabelState: "label_states",
    rows.LabelRedirect: "label_redirects",
    rows.NameLink: "name_links",
    rows.PrefixLink: "prefix_links",
    rows.PrefixRule: "prefix_aliases",
    rows.RunDataset: "run_datasets",
}
# Where two kinds share a table, what tells each one's rows.
_SHARES: dict[type, str] = {
    rows.Assignment: " AND reason IS NULL",
    rows.InferredAssignment: " AND reason IS NOT NULL",
}


@dataclass
class Difference(Generic[Row]):
    added: list[Row] = field(default_factory=list)
    removed: list[Row] = field(default_factory=list)

    def both(self) -> list[Row]:
        return self.added + self.removed


def _columns(kind: type[Row]) -> str:
    return ", ".join(f'"{name}"' for name in kind._fields)


def _owned(kind: type[Row]) -> str:
    return f"{TABLES[kind]} WHERE {kind._fields[0]} = ANY($1){_SHARES.get(kind, '')}"


async def stored_rows(connection: Connection, kind: type[Row], owner_ids: Collection[int]) -> list[Row]:
    if not owner_ids:
        return []
    query = f"SELECT {_columns(kind)} FROM {_owned(kind)}"
    return [kind._make(record) for record in await connection.fetch(query, list(owner_ids))]


async def replace_rows(
    connection: Connection, kind: type[Row], owner_ids: Collection[int], wanted: Iterable[Row]
) -> Difference[Row]:
    """Make `wanted` the only rows of these owners. A row's owner is its first field."""
    if not owner_ids:
        return Difference()
    table, owner = TABLES[kind], kind._fields[0]
    by_key = {(row[0], row_digest(row)): row for row in wanted}
    stored = await connection.fetch(f"SELECT {owner}, digest FROM {_owned(kind)}", list(owner_ids))
    stale = [key for record in stored if by_key.pop(key := (record[0], record[1]), None) is None]
    removed = []
    if stale:
        removed = await connection.fetch(
            f"DELETE FROM {table} WHERE {owner} = ANY($1) "
            f"AND ({owner}, digest) IN (SELECT * FROM unnest($1::bigint[], $2::bigint[])) "
            f"RETURNING {_columns(kind)}",
            *zip(*stale, strict=True),
        )
    await copy(connection, table, (*kind._fields, "digest"), [(*row, key[1]) for key, row in by_key.items()])
    return Difference(list(by_key.values()), [kind._make(record) for record in removed])


async def copy(
    connection: Connection, table: str, columns: Sequence[str], records: Sequence[Sequence[Any]]
) -> None:
    if records:
        # Given a list, the driver would hold the interpreter, and so every reader, until the last row.
        one_by_one = (record for record in records)
        await connection.copy_records_to_table(table, records=one_by_one, columns=list(columns))


async def missing_ids(connection: Connection, table: str, ids: Collection[int]) -> set[int]:
    if not ids:
        return set()
    stored = await connection.fetch(f"SELECT id FROM {table} WHERE id = ANY($1)", list(ids))
    return set(ids).difference(record[0] for record in stored)
