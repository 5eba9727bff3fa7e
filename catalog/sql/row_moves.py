"""ALTER TABLE statements that move or change rows, as the INSERT or UPDATE with the same lineage."""

from catalog.sql.lexer import Word
from catalog.sql.words import Words, after_name, comma_separated, find, key_at, keys_at, phrase


def as_plain_write(words: Words) -> Words:
    if not keys_at(words, 0, "ALTER", "TABLE"):
        return words
    at = after_name(words, 2)
    table = words[2:at]
    at += 3 * keys_at(words, at, "ON", "CLUSTER")
    action = key_at(words, at)
    if action == "UPDATE" or keys_at(words, at, "DELETE", "WHERE"):
        return _mutations(table, words[at:])
    if action in ("SWITCH", "MOVE"):
        to = find(words, {"TO"}, at)
        if to < len(words) and (action == "SWITCH" or key_at(words, to + 1) == "TABLE"):
            return _copy(_name_after(words, to), table)
    elif action in ("APPEND", "ATTACH", "REPLACE") and key_at(words, at + 1) != "COLUMNS":
        source = find(words, {"FROM"}, at)
        if source < find(words, {"FOR"}, at):  # Postgres's FOR VALUES FROM gives bounds
            return _copy(table, _name_after(words, source))
    elif keys_at(words, at, "EXCHANGE", "PARTITION", "(") and find(words, {"WITH"}, at) < len(words):
        # Hive's goes one way. Oracle's and MySQL's, which name the partition, swap.
        return _copy(table, _name_after(words, find(words, {"WITH"}, at)))
    return words


def _mutations(table: Words, words: Words) -> Words:
    """ClickHouse's `UPDATE a = b WHERE c, DELETE WHERE d`, as one statement with all the conditions."""
    line = words[0].line
    sets: list[Word] = []
    conditions: list[Word] = []
    for part in comma_separated(words[: find(words, {"SETTINGS"})]):
        where = find(part, {"WHERE"})
        if assignment := part[key_at(part, 0) in ("UPDATE", "DELETE") : min(where, _partition_at(part))]:
            sets += [*phrase("," if sets else "SET", line), *assignment]
        if where < len(part):
            conditions += [*phrase("OR" if conditions else "WHERE", line), *part[where + 1 :]]
    return [*phrase("UPDATE" if sets else "DELETE FROM", line), *table, *sets, *conditions]


def _partition_at(words: Words) -> int:
    at = find(words, {"PARTITION"})
    return at - 1 if at < len(words) and key_at(words, at - 1) == "IN" else len(words)


def _name_after(words: Words, keyword: int) -> Words:
    start = keyword + 1 + (key_at(words, keyword + 1) == "TABLE")
    return words[start : after_name(words, start)]


def _copy(target: Words, source: Words) -> Words:
    line = (*target, *source)[0].line
    return [*phrase("INSERT INTO", line), *target, *phrase("BY NAME SELECT * FROM", line), *source]
