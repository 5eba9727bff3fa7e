"""Where a statement ends. T-SQL needs no semicolon, and elsewhere people forget one."""

from catalog.sql.dialects import TSQL
from catalog.sql.words import Words, after_brackets, key_at, keys_at, outermost

_DATA_VERBS = frozenset({"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE"})
_STARTERS = _DATA_VERBS | {
    *("ALTER", "BACKUP", "BEGIN", "BREAK", "BULK", "CHECKPOINT", "CLOSE", "COMMIT", "CONTINUE", "CREATE"),
    *("DBCC", "DEALLOCATE", "DECLARE", "DENY", "DROP", "ELSE", "END", "EXEC", "EXECUTE", "FETCH", "GOTO"),
    *("GRANT", "IF", "OPEN", "PRINT", "RAISERROR", "RETURN", "REVOKE", "ROLLBACK", "SAVE", "SET", "THROW"),
    *("TRUNCATE", "USE", "WAITFOR", "WHILE", "WITH"),
}
# No statement ends in one of these, so the next word belongs to it.
_UNFINISHED = frozenset(
    {",", "AS", "BULK", "DENY", "EXCEPT", "FOR", "GRANT", "INTERSECT", "OR", "REVOKE", "THEN", "UNION"}
)


_QUOTES_STATEMENTS = frozenset({"DENY", "DESC", "DESCRIBE", "EXPLAIN", "GRANT", "PREPARE", "REVOKE", "SHOW"})


def statement_end(words: Words, start: int, dialect: str) -> int:
    if dialect in TSQL:
        return _tsql_end(words, start)
    verb = words[start].key
    for at in outermost(words, start):
        starts_line = at > start and words[at].line > words[at - 1].line
        if words[at].key == ";" or (starts_line and _surely_starts(words, at, verb)):
            return at
    return len(words)


def _is_unfinished(words: Words, at: int) -> bool:
    """`UNION ALL` is, but not `FOR SYSTEM_TIME ALL` or `GROUP BY ALL`."""
    return key_at(words, at - 1 - (key_at(words, at - 1) == "ALL")) in _UNFINISHED


def _surely_starts(words: Words, at: int, verb: str) -> bool:
    key, after = words[at].key, key_at(words, at + 1)
    if (
        verb in _QUOTES_STATEMENTS
        or _is_unfinished(words, at)
        or key_at(words, at - 1) in ("DO", "ALSO", "INSTEAD", "SELECT")
    ):
        return False
    if key == "CREATE":
        return after in ("MATERIALIZED", "OR", "TABLE", "TEMP", "TEMPORARY", "VIEW")
    if (key, after) == ("DROP", "TABLE"):
        return True
    writes = (key, after) in (("INSERT", "INTO"), ("INSERT", "OVERWRITE"), ("MERGE", "INTO"))
    return writes and verb not in ("FROM", "WITH")


def _tsql_end(words: Words, start: int) -> int:
    verb = words[start].key
    awaited = _awaited(verb)
    for at in outermost(words, start + (verb != "(")):
        key = words[at].key
        if key == ";" or _is_label(words, at):
            return at
        if key in awaited and not (key == "(" and key_at(words, at + 1) != "SELECT"):
            verb = key if verb == "WITH" else verb
            awaited = _awaited(key) if key == verb else frozenset()
        elif key == "WITH" and key_at(words, at - 1) == "AS":  # a view's own CTEs
            awaited = frozenset({"SELECT"})
        elif key in _STARTERS and not _continues(words, at, verb):
            return at
    return len(words)


def _is_label(words: Words, at: int) -> bool:
    """`retry:`, but not the parameter in `a =:b` or `AND:b`."""
    is_marked = words[at].key[:1].isalpha() and key_at(words, at + 1) == ":" and words[at + 1].glued
    return is_marked and not (at + 2 < len(words) and words[at + 2].glued)


def _awaited(verb: str) -> frozenset[str]:
    """The keywords of which one must still come."""
    if verb == "INSERT":
        return frozenset({"SELECT", "EXEC", "EXECUTE", "VALUES", "("})
    return {"WITH": _DATA_VERBS, "UPDATE": frozenset({"SET"})}.get(verb, frozenset())


def _continues(words: Words, at: int, verb: str) -> bool:
    key, before, after = words[at].key, key_at(words, at - 1), key_at(words, at + 1)
    if _is_unfinished(words, at):
        return True
    if key == "WITH":
        name_end = after_brackets(words, at + 2) if key_at(words, at + 2) == "(" else at + 2
        return after == "(" or not keys_at(words, name_end, "AS", "(")
    if key == "IF":
        return verb in ("DROP", "ALTER") and after == "EXISTS" and key_at(words, at + 2) != "("
    if key == "FETCH":
        return before in ("ROW", "ROWS")
    if verb == "ALTER":
        alters = key in ("ALTER", "DROP") and after not in ("TABLE", "VIEW", "PROC", "PROCEDURE", "INDEX")
        referential = key in ("UPDATE", "DELETE") and before == "ON"
        return alters or referential or (key == "SET" and not after.startswith("@"))
    return (key == "SET" and before == "UPDATE") or after == "JOIN" or (key, after) == ("UPDATE", "(")
