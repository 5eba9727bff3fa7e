"""The change log. One writer at a time adds to it, so its ids follow the order of commits."""

from collections.abc import Collection, Mapping
from datetime import datetime

from catalog.store.database import Connection

# The table that names each kind of subject, and its namespace or, for a label, its kind.
_NAMED_IN = {
    "dataset": ("dataset_names", "namespace"),
    "job": ("jobs", "namespace"),
    "label": ("labels", "kind"),
}
_NAMES = " UNION ALL ".join(
    f"SELECT {place} AS namespace, name FROM {table} WHERE id = changed.id AND changed.kind = '{kind}'"
    for kind, (table, place) in _NAMED_IN.items()
)


async def log_changes(
    connection: Connection, changes: Mapping[tuple[str, int], Collection[str]], at: datetime
) -> None:
    """`changes` maps a subject's kind and id to what changed. Call this while its name is still stored."""
    if not changes:
        return
    await connection.execute(
        f"""
        INSERT INTO changes (at, subject_kind, subject_id, namespace, name, kinds)
        SELECT $4, changed.kind, changed.id, named.namespace, named.name, string_to_array(changed.kinds, ',')
        FROM unnest($1::text[], $2::bigint[], $3::text[]) changed (kind, id, kinds),
        LATERAL ({_NAMES} LIMIT 1) named
        """,
        *zip(*((*subject, ",".join(sorted(kinds))) for subject, kinds in changes.items()), strict=True),
        at,
    )
