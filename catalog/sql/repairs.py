"""Rewrites of valid SQL that sqlglot refuses or misreads, into a form with the same lineage."""

from collections.abc import Callable, Iterator

from catalog.sql.clauses import without_idle_clauses, without_walk_clauses
from catalog.sql.conflicts import with_one_conflict_clause
from catalog.sql.lexer import Kind, Word
from catalog.sql.longhands import with_plain_pipes, with_table_for_inline_view, without_with_expressions
from catalog.sql.row_moves import as_plain_write
from catalog.sql.shorthands import with_bracketed_script_columns, with_table_queries
from catalog.sql.spelled_names import (
    with_plain_aliases,
    with_plain_insert_target,
    with_unnested_paths,
    without_join_aliases,
)
from catalog.sql.templates import with_literals_for_templates
from catalog.sql.words import (
    TEMPORARY,
    Words,
    after_brackets,
    after_name,
    comma_separated,
    find,
    key_at,
    keys_at,
    outermost,
    phrase,
)

_QUERY_STARTS = frozenset({"SELECT", "WITH", "(", "VALUES", "FROM", "TABLE", "PIVOT", "UNPIVOT"})
_TRAILERS = (
    ("WITH", "CHECK", "OPTION"),
    ("WITH", "CASCADED", "CHECK"),
    ("WITH", "LOCAL", "CHECK"),
    ("WITH", "READ", "ONLY"),
    ("WITH", "DATA"),
    ("WITH", "NO"),
    ("LOG", "ERRORS"),
    ("OPTION", "("),
    ("DISTRIBUTED", "BY"),
    ("DISTRIBUTED", "RANDOMLY"),
    ("WHERE", "CURRENT", "OF"),
    ("FOR", "UPDATE"),
)
_CONSTRAINTS = frozenset(
    {"CHECK", "CONSTRAINT", "EXCLUDE", "FOREIGN", "FULLTEXT", "INDEX", "KEY", "PERIOD", "PRIMARY"}
    | {"PROJECTION", "SPATIAL", "UNIQUE", "WATERMARK"}
)


def normalised(words: Words) -> Words:
    """Rewrites that every statement gets."""
    words = with_bracketed_script_columns(with_table_queries(with_table_for_inline_view(words)))
    if keys_at(words, 0, "REPLACE", "TABLE"):
        words = [*phrase("CREATE OR", words[0].line), *words]
    if words[0].key in ("REPLACE", "UPSERT") and key_at(words, 1) != "VIEW":
        words = [*phrase("INSERT", words[0].line), *words[1:]]
    if words[0].key == "ALTER":
        kind = find(words, {"VIEW", "TABLE"})
        if key_at(words, kind) == "VIEW" and _query_start(words, kind) is not None:
            words = [*phrase("CREATE", words[0].line), *words[kind:]]
        words = as_plain_write(words)
    if keys_at(words, 0, "UPDATE", "(") and key_at(words, end := after_brackets(words, 1)) == "SET":
        words = [*words[:end], *phrase("updated", words[end].line), *words[end:]]
    verb = find(words, {"DELETE", "INSERT", "MERGE", "SELECT", "UPDATE", "CREATE", "ALTER"})
    key = key_at(words, verb)
    if key != "SELECT" and keys_at(words, verb + 1, "TOP", "("):
        end = after_brackets(words, verb + 2)
        words = [*words[: verb + 1], *words[end + (key_at(words, end) == "PERCENT") :]]
    if key == "DELETE" and find(words, {"FROM"}, verb) == len(words):
        return [*words[: verb + 1], *phrase("FROM", words[verb].line), *words[verb + 1 :]]
    if key == "MERGE":
        return _merge_shorthands(_without_hints(words, verb))
    if key != "INSERT":
        return words
    return _without_literal_rows(_without_hints(with_one_conflict_clause(words), verb))


def _without_hints(words: Words, verb: int) -> Words:
    """T-SQL's `WITH (TABLOCK)` after the target, and DuckDB's `BY POSITION`, which is the default."""
    end = after_name(words, verb + 1 + (key_at(words, verb + 1) == "INTO"))
    if keys_at(words, end, "BY", "POSITION"):
        return [*words[:end], *words[end + 2 :]]
    if not keys_at(words, end, "WITH", "(") or key_at(words, after_brackets(words, end + 1)) == "AS":
        return words
    return [*words[:end], *words[after_brackets(words, end + 1) :]]


def _merge_shorthands(words: Words) -> Words:
    """DuckDB's `INSERT BY NAME` is Spark's `INSERT *`, and `BY POSITION` is the default."""
    if keys_at(words, len(words) - 2, "REMOVE", "DUPLICATES"):  # Redshift's: every column, by position
        return [*words[:-2], *phrase("WHEN MATCHED THEN UPDATE", words[-1].line)]
    kept = list(_with_bracketed_source(words))
    words = kept.copy()
    for at in reversed(range(len(words))):
        if words[at].key in ("INSERT", "UPDATE") and key_at(words, at + 1) == "BY":
            star = "*" if words[at].key == "INSERT" else "SET *"
            kept[at + 1 : at + 3] = phrase(star, words[at].line) if key_at(words, at + 2) == "NAME" else []
    return kept


def _with_bracketed_source(words: Words) -> Words:
    """`USING a JOIN b ON ... ON ...`, where the last ON is the MERGE's own."""
    start = find(words, {"USING"}) + 1
    head = words[: find(words, {"WHEN"}, start)]
    ons = [at for at in outermost(head, start) if head[at].key == "ON"]
    if not ons or find(head, {"JOIN"}, start) > ons[-1]:
        return words
    line, end = head[start].line, ons[-1]
    return [*words[:start], *phrase("(", line), *words[start:end], *phrase(")", line), *words[end:]]


def _without_literal_rows(words: Words) -> Words:
    """One row of a long INSERT of literals says as much as all of them."""
    start = find(words, {"VALUES", "SELECT"})
    if not keys_at(words, start, "VALUES", "("):
        return words
    first_end = end = after_brackets(words, start + 1)
    while keys_at(words, end, ",", "("):
        end = after_brackets(words, end + 1)
    if any(
        word.key == "SELECT" or word.text[0] == "@" or _is_name(word.key) for word in words[first_end:end]
    ):
        return words
    return [*words[:first_end], *words[end:]]


def _is_name(key: str) -> bool:
    return key[:1].isalpha() and key not in ("NULL", "TRUE", "FALSE", "DEFAULT", "N", "DATE", "TIMESTAMP")


def repaired(words: Words) -> Iterator[Words]:
    """Ever plainer forms of a statement that did not parse."""
    repairs: tuple[Callable[[Words], Words], ...] = (
        with_literals_for_templates,
        without_idle_clauses,
        _without_noise,
        with_plain_pipes,
        without_with_expressions,
        with_plain_insert_target,
        with_unnested_paths,
        with_plain_aliases,
        without_join_aliases,
        _plain_create,
        _plain_columns,
        without_walk_clauses,
    )
    for repair in repairs:
        plainer = repair(words)
        if list(plainer) != list(words):
            words = plainer
            yield words


def _without_noise(words: Words) -> Words:
    kept: list[Word] = []
    at = depth = 0
    while at < len(words):
        key = words[at].key
        depth += (key == "(") - (key == ")")
        if depth == 0 and at and any(keys_at(words, at, *trailer) for trailer in _TRAILERS):
            break
        if (
            key in ("+", "-", "*", "/")
            and key_at(words, at + 1) == "="
            and words[at - 1].kind is not Kind.SYMBOL
        ):
            start = len(kept) - 1
            while start > 1 and kept[start - 1].key == ".":
                start -= 2
            kept += [*phrase("=", words[at].line), *kept[start:], words[at]]  # `a += b` is `a = a + b`
            at += 2
        elif keys_at(words, at, "[", "]") and key_at(words, at - 2) in ("::", "."):  # an array of a rare type
            at += 2
        elif depth == 0 and key == "SETTINGS" and _ends_mutation(words, at):
            break
        elif keys_at(words, at, "DELETE", "WHERE"):  # Oracle's, inside MERGE
            at = find(words, {"WHEN"}, at)
        else:
            kept.append(words[at])
            at += 1
    return kept


def _ends_mutation(words: Words, at: int) -> bool:
    """ClickHouse's `SETTINGS a = 1` after an UPDATE or DELETE."""
    return words[0].key in ("UPDATE", "DELETE") and key_at(words, at + 2) == "="


def _query_start(words: Words, start: int) -> int | None:
    at = find(words, {"AS", "SELECT"}, start)
    while key_at(words, at) == "AS" and key_at(words, at + 1) not in _QUERY_STARTS:
        at = find(words, {"AS", "SELECT"}, at + 1)
    return None if at >= len(words) else at + (words[at].key == "AS")


def _create_parts(words: Words) -> tuple[int, int] | None:
    """The positions of TABLE or VIEW and of the end of the name."""
    kind = find(words, {"TABLE", "VIEW", "AS"})
    if words[0].key not in ("CREATE", "REPLACE") or key_at(words, kind) not in ("TABLE", "VIEW"):
        return None
    return kind, after_name(words, kind + 1 + 3 * keys_at(words, kind + 1, "IF", "NOT", "EXISTS"))


def _plain_create(words: Words) -> Words:
    """CREATE TABLE or VIEW with only its name, its columns and its query."""
    if not (parts := _create_parts(words)):
        return words
    kind, name_end = parts
    end = after_brackets(words, name_end) if key_at(words, name_end) == "(" else name_end
    query = _query_start(words, end)
    if query is None and (clone := find(words, {"CLONE"}, end)) < len(words):
        source = words[clone : after_name(words, clone + 1)]
        return [*phrase("CREATE", words[0].line), *words[kind:name_end], *source]
    # These options decide where rows come from or go, or add columns.
    telling = {"TO", "LIKE", "INHERITS", "COPY", "OF", "PARTITIONED"} if query is None else {"TO"}
    if find(words[end:query], telling) < len(words[end:query]) or (query is None and end == name_end):
        return words
    if query is None and find(words, {"AS"}, end) < len(words) - 2:
        return words
    temporary = any(word.key in TEMPORARY for word in words[:kind])
    head = [*phrase("CREATE TEMPORARY" if temporary else "CREATE", words[0].line), *words[kind:end]]
    if query is None:
        return head
    if any(word.key == "RECURSIVE" for word in words[:kind]):
        line, name = words[query].line, words[name_end - 1]._replace(glued=False)
        cte = [*phrase("AS WITH RECURSIVE", line), name, *words[name_end:end], *phrase("AS (", line)]
        return [*head, *cte, *words[query:], *phrase(") SELECT * FROM", line), name]
    if words[query].key in ("PIVOT", "UNPIVOT"):
        return [*head, *phrase("AS SELECT * FROM (", words[query].line), *words[query:], *phrase(")", 0)]
    return [*head, *phrase("AS", words[query].line), *words[query:]]


def _plain_columns(words: Words) -> Words:
    """CREATE TABLE with its columns' names alone, for types and constraints that sqlglot does not know."""
    parts = (2, find(words, {"("})) if words[0].key == "DECLARE" else _create_parts(words)
    if not parts or key_at(words, parts[1]) != "(":
        return words
    start, end = parts[1], after_brackets(words, parts[1])
    items = [item for item in comma_separated(words[start + 1 : end - 1]) if item]
    if key_at(words, end - 1) != ")" or any(item[0].key in ("LIKE", "SELECT") for item in items):
        return words
    names = [item[0] for item in items if item[0].key not in _CONSTRAINTS]
    listed = [word for name in names for word in (*phrase(",", name.line), name)][1:]
    return [*words[: start + 1], *listed, *words[end - 1 :]]
