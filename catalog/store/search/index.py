"""Keeps the search index equal to the present graph."""

from collections.abc import Collection

from catalog.model.ids import digest
from catalog.store.database import Connection
from catalog.store.search.texts import Field, Kind, Shelf, Text
from catalog.store.search.words import indexed_words, is_alphabetic
from catalog.store.writes.differences import copy, missing_ids

# Part of each text's id. Raise it when words are split differently, and a rebuild indexes everything anew.
FORMAT = 1
MAX_TEXT_LENGTH = 20_000
# How much of the index is read to tell that a common word is still in use.
SAMPLED_PERCENT = 0.1

_PRESENT_TEXTS = f"""
    SELECT holder_id, entity_id, kind, field, left(body, {MAX_TEXT_LENGTH})
    FROM (
        SELECT d.id, d.id, 'dataset', t.*
        FROM datasets d JOIN dataset_states s ON s.dataset_id = d.id AND s.valid_to IS NULL,
        LATERAL (
            VALUES ('name', d.name), ('display_name', nullif(s.display_name, d.name)),
                   ('description', s.description)
            UNION ALL
            SELECT 'alias', n.name FROM dataset_names n WHERE n.dataset_id = d.id AND n.name <> d.name
        ) t
        WHERE d.id = ANY($1) AND s.dataset_id = ANY($1)
        UNION ALL
        SELECT s.dataset_id, c.id, 'column', t.*
        FROM column_states s JOIN columns c ON c.id = s.column_id,
        LATERAL (VALUES ('name', c.name), ('description', s.description)) t
        WHERE s.dataset_id = ANY($1) AND c.dataset_id = ANY($1) AND s.valid_to IS NULL
        UNION ALL
        SELECT j.id, j.id, 'job', t.*
        FROM jobs j LEFT JOIN job_states s ON s.job_id = j.id AND s.valid_to IS NULL,
        LATERAL (VALUES ('name', j.name), ('description', s.description)) t
        WHERE j.id = ANY($2)
        UNION ALL
        SELECT l.id, l.id, l.kind, t.*
        FROM labels l LEFT JOIN label_states s ON s.label_id = l.id AND s.valid_to IS NULL,
        LATERAL (
            VALUES ('name', coalesce(s.name, l.name)), ('description', s.description), ('email', s.email)
            UNION ALL SELECT 'synonym', unnest(s.synonyms)
        ) t
        WHERE l.id = ANY($3)
    ) present (holder_id, entity_id, kind, field, body)
    WHERE body <> ''
"""

# The holder, the entity and the text.
_Entry = tuple[int, int, int]


async def reindex(
    connection: Connection,
    *,
    dataset_ids: Collection[int] = (),
    job_ids: Collection[int] = (),
    label_ids: Collection[int] = (),
) -> int:
    """Call it in the write transaction, with what changed or ceased to exist. Returns the entries changed.

    Who has which owner, tag or term is read when searching, so an assignment alone needs no call.
    """
    holder_ids = [*dataset_ids, *job_ids, *label_ids]
    if not holder_ids:
        return 0
    rows = await connection.fetch(_PRESENT_TEXTS, list(dataset_ids), list(job_ids), list(label_ids))
    texts: dict[int, Text] = {}
    text_ids: dict[tuple[str, ...], int] = {}
    wanted: set[_Entry] = set()
    for holder_id, entity_id, kind, field, body in rows:
        if (text_id := text_ids.get((kind, field, body))) is None:
            text_id = text_ids[kind, field, body] = digest(FORMAT, kind, field, body)
            texts[text_id] = Text(Kind(kind), Field(field), body)
        wanted.add((holder_id, entity_id, text_id))
    rows = await connection.fetch(
        "SELECT holder_id, entity_id, text_id FROM search_entries WHERE holder_id = ANY($1)", holder_ids
    )
    stored = {(row[0], row[1], row[2]) for row in rows}
    if added := wanted - stored:
        unknown_ids = await missing_ids(connection, "search_texts", {entry[2] for entry in added})
        await copy(connection, "search_entries", ("holder_id", "entity_id", "text_id"), sorted(added))
        await _add_texts(connection, [_text_row(text_id, texts[text_id]) for text_id in sorted(unknown_ids)])
    if removed := stored - wanted:
        await _remove_entries(connection, removed)
    return len(added) + len(removed)


def _text_row(text_id: int, text: Text) -> tuple[tuple[object, ...], set[str]]:
    """The row, and its words."""
    words, key, shelf = indexed_words(text.body), text.key, text.shelf
    mark = shelf.word("")
    lexemes = [mark + word for word in words] + ([shelf.key(key)] if key else [])
    return (text_id, *text, key, " ".join(lexemes)), words


async def _add_texts(connection: Connection, texts: list[tuple[tuple[object, ...], set[str]]]) -> None:
    if not texts:
        return
    rows, words = zip(*texts, strict=True)
    vocabulary: set[str] = set().union(*words)
    await connection.execute(
        """
        WITH texts AS (
            INSERT INTO search_texts (id, kind, field, body, key, words)
            SELECT id, kind, field, body, key, array_to_tsvector(string_to_array(words, ' '))
            FROM unnest($1::int8[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[])
                AS t (id, kind, field, body, key, words)
        )
        INSERT INTO search_words (word, in_use)
        SELECT unnest($7::text[]), true
        EXCEPT SELECT word, true FROM search_words WHERE word = ANY($7) AND in_use
        ON CONFLICT (word) DO UPDATE SET in_use = true, revision = excluded.revision
        """,
        *zip(*rows, strict=True),
        list(filter(is_alphabetic, vocabulary)),
    )


async def _remove_entries(connection: Connection, entries: set[_Entry]) -> None:
    """Texts and words go with their last use, so that what is left never depends on what came before."""
    holder_ids, entity_ids, text_ids = zip(*entries, strict=True)
    await connection.execute(
        """
        DELETE FROM search_entries
        WHERE holder_id = ANY($1)
          AND (holder_id, entity_id, text_id) IN (SELECT * FROM unnest($1::int8[], $2::int8[], $3::int8[]))
        """,
        holder_ids,
        entity_ids,
        text_ids,
    )
    rows = await connection.fetch(
        """
        DELETE FROM search_texts t
        WHERE id = ANY($1) AND NOT EXISTS (SELECT FROM search_entries WHERE text_id = t.id)
        RETURNING tsvector_to_array(words)
        """,
        text_ids,
    )
    await _retire_words(connection, {Shelf.bare(lexeme) for row in rows for lexeme in row[0]})


async def _retire_words(connection: Connection, suspects: set[str]) -> None:
    if not suspects:
        return
    # The index would collect every text that has a common word, so a sample clears those first.
    # A name's key is no use of a word: `customer_id` does not keep `customerid`.
    # A limit that the planner could see would have it scan the table in the hope of an early match.
    await connection.execute(
        """
        UPDATE search_words w SET in_use = false, revision = DEFAULT
        FROM unnest($1::text[], $2::text[]) suspect (word, anywhere)
        WHERE w.word = ANY($1) AND w.word = suspect.word AND w.in_use AND CASE WHEN suspect.word NOT IN (
            SELECT substr(lexeme, 3) FROM (
                SELECT unnest(tsvector_to_array(words)) FROM search_texts TABLESAMPLE SYSTEM ($3)
            ) sampled (lexeme) WHERE lexeme LIKE '_:%'
        ) THEN (
            SELECT id FROM search_texts WHERE words @@ suspect.anywhere::tsquery LIMIT (SELECT 1)
        ) IS NULL END
        """,
        list(suspects),
        [" | ".join(f"'{shelf.word(word)}'" for shelf in Shelf) for word in suspects],
        SAMPLED_PERCENT,
    )
