"""The names in use, and which of them are one dataset.

Of the spellings of one name, the last in code point order is shown, which favours lower case and does not
depend on which came first.
"""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from catalog.model.fold import rows
from catalog.model.names import DatasetName, DocumentName, JobName, LabelKind, LabelName, sort_key, tail_key
from catalog.model.namespaces import namespace_key
from catalog.store.database import Connection
from catalog.store.writes.differences import copy, missing_ids

# Serves as a table for `ids_after`.
QUERY_SCOPES = "(SELECT id FROM scopes WHERE subject_kind = 'query') logged"


class StoredName(NamedTuple):
    name: DatasetName
    dataset_id: int
    mentioned_at: datetime | None


class Registered(NamedTuple):
    new: list[DatasetName]
    respelled: set[int]

    def was_respelled(self, name: DatasetName) -> bool:
        return name.id in self.respelled


async def register_datasets(connection: Connection, names: Iterable[DatasetName]) -> Registered:
    best = {name.id: name for name in sorted(names)}
    stored = await load_names(connection, best)
    new = [name for name_id, name in best.items() if name_id not in stored]
    await copy(
        connection,
        "dataset_names",
        ("id", "namespace", "name", "tail", "dataset_id"),
        [(name.id, name.namespace, name.name, tail_key(name.name), name.id) for name in new],
    )
    better = [best[name_id] for name_id, each in stored.items() if best[name_id] > each.name]
    if better:
        await connection.executemany(
            "UPDATE dataset_names SET namespace = $2, name = $3 WHERE id = $1",
            [(name.id, name.namespace, name.name) for name in better],
        )
    return Registered(new, {name.id for name in better})


async def register_jobs(connection: Connection, first_seen: Mapping[JobName, datetime]) -> set[int]:
    """Returns the ids of the jobs that are new."""
    if not first_seen:
        return set()
    by_id = {job.id: job for job in first_seen}
    stored = await connection.fetch("SELECT id, first_seen FROM jobs WHERE id = ANY($1)", list(by_id))
    for job_id, known_since in stored:
        if known_since <= first_seen[by_id[job_id]]:
            del by_id[job_id]
    if by_id:
        await connection.executemany(
            "INSERT INTO jobs (id, namespace, name, tail, sort_key, first_seen) "
            "VALUES ($1, $2, $3, $4, $5, $6) "
            "ON CONFLICT (id) DO UPDATE SET first_seen = excluded.first_seen",
            [
                (job_id, job.namespace, job.name, tail_key(job.name), sort_key(job.name), first_seen[job])
                for job_id, job in by_id.items()
            ],
        )
    return by_id.keys() - {row[0] for row in stored}


async def register_labels(connection: Connection, labels: Iterable[LabelName]) -> list[int]:
    """Returns the ids of the labels that are new or respelled."""
    best = [(label.id, label.kind, label.name, sort_key(label.name)) for label in sorted(labels)]
    if not best:
        return []
    changed = await connection.fetch(
        """
        INSERT INTO labels (id, kind, name, sort_key)
        SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[])
        ON CONFLICT (id) DO UPDATE SET name = excluded.name WHERE excluded.name > labels.name
        RETURNING id
        """,
        *zip(*{row[0]: row for row in best}.values(), strict=True),
    )
    return [row[0] for row in changed]


async def register_documents(connection: Connection, documents: Collection[DocumentName]) -> None:
    by_id = {document.id: document for document in documents}
    new = await missing_ids(connection, "documents", by_id)
    records = [(each, by_id[each].origin, by_id[each].path) for each in new]
    await copy(connection, "documents", ("id", "origin", "path"), records)


async def documents_under(connection: Connection, origin: str | None, prefix: str) -> list[DocumentName]:
    found = await connection.fetch(
        "SELECT origin, path FROM documents WHERE origin = coalesce($1, path) AND starts_with(path, $2)",
        origin,
        prefix,
    )
    return [DocumentName(*row) for row in found]


async def load_labels(connection: Connection, ids: Collection[int]) -> list[LabelName]:
    found = await connection.fetch("SELECT kind, name FROM labels WHERE id = ANY($1)", list(ids))
    return [LabelName(LabelKind(kind), name) for kind, name in found]


async def load_redirects(connection: Connection) -> dict[int, list[rows.LabelRedirect]]:
    redirects: dict[int, list[rows.LabelRedirect]] = {}
    for row in await connection.fetch(f"SELECT {', '.join(rows.LabelRedirect._fields)} FROM label_redirects"):
        redirects.setdefault(row[0], []).append(rows.LabelRedirect(*row))
    return redirects


async def _names_where(connection: Connection, condition: str, ids: Collection[int]) -> dict[int, StoredName]:
    if not ids:
        return {}
    found = await connection.fetch(
        f"SELECT id, namespace, name, dataset_id, mentioned_at FROM dataset_names WHERE {condition}",
        list(ids),
    )
    return {row[0]: StoredName(DatasetName(row[1], row[2]), row[3], row[4]) for row in found}


async def load_names(connection: Connection, ids: Collection[int]) -> dict[int, StoredName]:
    return await _names_where(connection, "id = ANY($1)", ids)


async def names_of_datasets(connection: Connection, dataset_ids: Collection[int]) -> dict[int, StoredName]:
    return await _names_where(connection, "dataset_id = ANY($1)", dataset_ids)


async def dataset_ids_of(connection: Connection, name_ids: Collection[int]) -> set[int]:
    return {stored.dataset_id for stored in (await load_names(connection, name_ids)).values()}


async def chosen_names(connection: Connection, name_ids: Collection[int]) -> dict[int, DatasetName]:
    """For each name's id, the name chosen for its dataset."""
    names = await load_names(connection, name_ids)
    known = names | await load_names(connection, {each.dataset_id for each in names.values()} - names.keys())
    return {name_id: known[each.dataset_id].name for name_id, each in names.items()}


async def names_in_namespaces(connection: Connection, namespaces: Collection[str]) -> list[DatasetName]:
    keys = {namespace_key(namespace) for namespace in namespaces}
    in_use = await connection.fetch("SELECT DISTINCT namespace FROM dataset_names")
    found = await connection.fetch(
        "SELECT namespace, name FROM dataset_names WHERE namespace = ANY($1)",
        [row[0] for row in in_use if namespace_key(row[0]) in keys],
    )
    return [DatasetName(*row) for row in found]


async def prefix_rules(connection: Connection) -> list[rows.PrefixRule]:
    found = await connection.fetch(f"SELECT {', '.join(rows.PrefixRule._fields)} FROM prefix_aliases")
    return [rows.PrefixRule(*row) for row in found]


async def links_touching(connection: Connection, name_ids: Collection[int]) -> list[tuple[int, int]]:
    found = await connection.fetch(
        """
        SELECT name_id, other_id FROM name_links WHERE name_id = ANY($1) OR other_id = ANY($1)
        UNION ALL
        SELECT name_id, other_id FROM prefix_links WHERE name_id = ANY($1) OR other_id = ANY($1)
        """,
        list(name_ids),
    )
    return [(row[0], row[1]) for row in found]


async def move_names(connection: Connection, dataset_ids: Mapping[int, int]) -> None:
    await connection.executemany(
        "UPDATE dataset_names SET dataset_id = $2 WHERE id = $1", dataset_ids.items()
    )


async def ids_after(connection: Connection, table: str, after: int | None, limit: int) -> list[int]:
    found = await connection.fetch(
        f"SELECT id FROM {table} WHERE id >= $1 ORDER BY id LIMIT $2",
        -(2**63) if after is None else after + 1,
        limit,
    )
    return [row[0] for row in found]
