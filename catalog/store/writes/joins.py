"""Why names are one dataset."""

from collections.abc import Collection

from catalog.model.names import DocumentName
from catalog.store.database import Connection


async def only_given_by_prefix(connection: Connection, name_ids: Collection[int]) -> set[int]:
    """Those that a prefix alias gave, and that nothing was said about."""
    found = await connection.fetch(
        """
        SELECT other_id FROM prefix_links l
        WHERE other_id = ANY($1) AND NOT EXISTS (SELECT FROM scopes WHERE subject_id = l.other_id)
        """,
        list(name_ids),
    )
    return {row[0] for row in found}


async def load_document(connection: Connection, document_id: int) -> DocumentName:
    (row,) = await connection.fetch("SELECT origin, path FROM documents WHERE id = $1", document_id)
    return DocumentName(row[0], row[1])
