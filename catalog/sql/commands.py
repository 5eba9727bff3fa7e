"""Statements that are read from their words alone: harmless ones, opaque ones, USE and renames."""

from collections.abc import Container

from sqlglot import exp

from catalog.sql.lexer import Kind, lex
from catalog.sql.words import Words, after_name, comma_separated, find, key_at, keys_at, unquoted

_HARMLESS = frozenset(
    {"ABORT", "ADD", "ANALYZE", "ATTACH", "BACKUP", "BEGIN", "BREAK", "CHECK", "CHECKPOINT", "CLEAR", "CLOSE"}
    | {"CLUSTER", "COLLECT", "COMMENT", "COMMIT", "COMPUTE", "CONTINUE", "DBCC", "DEALLOCATE", "DENY", "DESC"}
    | {"DESCRIBE", "DETACH", "DISCARD", "EXIT", "EXPLAIN", "FLUSH", "GET", "GOTO", "GRANT", "INSTALL"}
    | {"INVALIDATE", "ITERATE", "LEAVE", "LIST", "LISTEN", "LOCK", "MSCK", "NOTIFY", "NULL", "OPTIMIZE"}
    | {"PRAGMA", "PRINT", "QUIT", "RAISE", "RAISERROR", "REFRESH", "REINDEX", "RELEASE", "RESET", "RESIGNAL"}
    | {"REVOKE", "ROLLBACK", "SAVE", "SAVEPOINT", "SHOW", "SIGNAL", "START", "SUMMARIZE", "SYSTEM", "THROW"}
    | {"UNCACHE", "UNLOCK", "UNSET", "VACUUM", "WAITFOR", "DBMS_OUTPUT", "DBMS_STATS", "DBMS_MVIEW"}
    | {"RAISE_APPLICATION_ERROR"}
)
_HARMLESS_OBJECTS = frozenset(
    {"AGGREGATE", "CAST", "CATALOG", "COLLATION", "DATABASE", "DOMAIN", "EXTENSION", "FORMAT", "FUNCTION"}
    | {"GROUP", "INDEX", "INTEGRATION", "LOGIN", "MACRO", "OPERATOR", "PACKAGE", "POLICY", "PRIVILEGES"}
    | {"PROC", "PROCEDURE", "PUBLICATION", "ROLE", "SCHEMA", "SECRET", "SEQUENCE", "SERVER", "SESSION"}
    | {"STAGE", "STATISTICS", "SYSTEM", "TABLESPACE", "TAG", "TASK", "TRIGGER", "TYPE", "USER", "WAREHOUSE"}
)
_FILE_STATEMENTS = frozenset({"BULK", "COPY", "EXPORT", "IMPORT", "LOAD", "PUT", "UNLOAD"})
_ALTERS_THAT_MOVE_ROWS = frozenset({"APPEND", "ATTACH", "EXCHANGE", "MOVE", "SWITCH"})
_HARMLESS_PROCEDURES = frozenset({"sp_addextendedproperty", "sp_updateextendedproperty", "sp_refreshview"})
_CALLS = ("CALL", "EXEC", "EXECUTE")

DYNAMIC = "Dynamic SQL is not traced: what it reads and writes is unknown."
FILES = "Data moves to or from a file here, which is not traced."


class Opaque(Exception):
    """A statement that may move data in a way that cannot be traced. The message says why."""


def read_command(words: Words, routines: Container[str]) -> list[exp.Expr] | None:
    """The trees that a statement amounts to (none if it is harmless), or None if it needs the parser."""
    first = words[0].key
    if first in _CALLS or (first not in _HARMLESS and _is_bare_call(words)):
        return _call(words[1:] if first in _CALLS else words, routines)
    if first in _HARMLESS or keys_at(words, 0, "UPDATE", "STATISTICS") or (first, len(words)) == ("LOAD", 2):
        return []
    if first in ("USE", "SET") or keys_at(words, 0, "ALTER", "SESSION"):
        return _use(words)
    if first == "RENAME":
        return _renames(words[1 + (key_at(words, 1) in ("TABLE", "TABLES", "OBJECT")) :])
    if keys_at(words, 0, "EXCHANGE", "TABLES"):
        return [_alter(_table(words, 2), exp.SwapTable(this=_table(words, find(words, {"AND"}) + 1)))]
    if first == "PREPARE":
        raise Opaque(DYNAMIC)
    if (
        first in _FILE_STATEMENTS
        or first.startswith("\\")
        or find(words, {"OUTFILE", "DUMPFILE"}) < len(words)
    ):
        raise Opaque(FILES)
    return _definition(words) if first in ("CREATE", "ALTER", "DROP") else None


def _is_bare_call(words: Words) -> bool:
    """PL/SQL calls a procedure by its name alone."""
    end = after_name(words, 0)
    named = words[0].kind is Kind.WORD and words[0].key not in ("SELECT", "VALUES", "COPY", "UNLOAD")
    return named and (
        end == len(words)
        or (
            key_at(words, end) == "("
            and find(words, (), end) == len(words)
            and words[-1].key == ")"
            and words[end].glued
        )
    )


def _call(words: Words, routines: Container[str]) -> list[exp.Expr]:
    words = words[2:] if key_at(words, 1) == "=" else words
    if not words or words[0].kind not in (Kind.WORD, Kind.QUOTED) or words[0].text[0] == "@":
        raise Opaque(DYNAMIC)
    end = after_name(words, 0)
    name = unquoted(words[end - 1]).casefold()
    if name == "sp_rename":
        return _sp_rename(words[end:])
    if name in ("immediate", "sp_executesql", "format"):
        raise Opaque(DYNAMIC)
    if name in routines or name in _HARMLESS_PROCEDURES or words[0].key in _HARMLESS:
        return []
    raise Opaque("This runs a procedure or statement that is not in this text, so its effect is unknown.")


def _sp_rename(arguments: Words) -> list[exp.Expr]:
    texts = [unquoted(word) for word in arguments if word.kind is Kind.STRING]
    names = [lex(text, "tsql") for text in texts[:2]]
    kind = texts[2].upper() if len(texts) > 2 else "OBJECT"
    if len(names) < 2 or not all(names) or any(word.key == "+" for word in arguments):
        raise Opaque(DYNAMIC)
    old, new = names
    if kind == "COLUMN":
        action = exp.RenameColumn(this=exp.column(unquoted(old[-1])), to=exp.column(unquoted(new[-1])))
        return [_alter(_table(old[:-2], 0), action)]
    return [_alter(_table(old, 0), exp.AlterRename(this=_table(new, 0)))] if kind == "OBJECT" else []


def _table(words: Words, start: int) -> exp.Table:
    parts = [""]
    for word in words[start : after_name(words, start)]:
        if word.key == ".":
            parts.append("")
        elif word.text[0] == "`":  # BigQuery quotes a whole path at once
            head, *rest = unquoted(word).split(".")
            parts[-1:] = [parts[-1] + head, *rest]
        else:
            parts[-1] += unquoted(word)
    if not parts[-1] or len(parts) > 3:
        raise Opaque("This statement does not parse.")
    names = [exp.Identifier(this=part, quoted=False) for part in reversed(parts)]
    return exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)))


def table_named(words: Words) -> exp.Table:
    return _table(words, 0)


def _alter(table: exp.Table, action: exp.Expr) -> exp.Expr:
    return exp.Alter(this=table, kind="TABLE", actions=[action])


def _renames(words: Words) -> list[exp.Expr]:
    if key_at(words, 0) in ("USER", "DATABASE"):
        return []
    return [
        _alter(_table(pair, 0), exp.AlterRename(this=_table(pair, find(pair, {"TO"}) + 1)))
        for pair in comma_separated(words)
    ]


def _use(words: Words) -> list[exp.Expr]:
    """USE and its equals. `kind` is DATABASE, CATALOG, SCHEMA, PATH (a list of schemas) or empty."""
    if words[0].key == "USE":
        kind = key_at(words, 1) if len(words) > 2 and not words[2].glued else ""
        if kind in ("ROLE", "WAREHOUSE", "SECONDARY"):
            return []
        return [exp.Use(this=_table(words, 2 if kind else 1), kind=kind)]
    at = find(words, {"SEARCH_PATH", "SCHEMA", "CURRENT_SCHEMA", "CATALOG"})
    if at == len(words):
        return []
    values = words[at + 1 + (key_at(words, at + 1) in ("=", "TO")) :]
    names = [name.strip() for word in values if word.key != "," for name in unquoted(word).split(",")]
    names = [name for name in names if name not in ("", "$user", "pg_catalog", "pg_temp")]
    if not names or key_at(values, 0) == "DEFAULT":
        return [exp.Use(kind="SCHEMA")]
    kind = "PATH" if len(names) > 1 else "CATALOG" if words[at].key == "CATALOG" else "SCHEMA"
    return [exp.Use(this=exp.Table(this=exp.Identifier(this=names[0], quoted=False)), kind=kind)]


def _definition(words: Words) -> list[exp.Expr] | None:
    kind = find(words, _HARMLESS_OBJECTS | {"TABLE", "VIEW", "AS"})
    if key_at(words, kind) in _HARMLESS_OBJECTS:
        if words[kind].key in ("DATABASE", "SCHEMA") and find(words, {"CLONE", "SWAP", "RENAME"}) < len(
            words
        ):
            raise Opaque("A whole schema or database is cloned or renamed here; its tables are unknown.")
        return []
    if key_at(words, kind) not in ("TABLE", "VIEW"):
        return None if words[0].key == "CREATE" else []
    start = kind + 1 + 2 * keys_at(words, kind + 1, "IF", "EXISTS")
    start += key_at(words, start) == "ONLY"
    if words[0].key == "DROP":
        return [exp.Drop(kind="TABLE", tables=[_table(name, 0) for name in comma_separated(words[start:])])]
    return _alteration(words, start) if words[0].key == "ALTER" else None


def _alteration(words: Words, start: int) -> list[exp.Expr] | None:
    table, at = _table(words, start), after_name(words, start)
    action = key_at(words, at)
    if action == "RENAME" and (
        key_at(words, at + 1) in ("TO", "AS") or after_name(words, at + 1) == len(words)
    ):
        new = _table(words, at + 1 + (key_at(words, at + 1) in ("TO", "AS")))
        return [_alter(table, exp.AlterRename(this=new))]
    if keys_at(words, at, "SWAP", "WITH"):
        return [_alter(table, exp.SwapTable(this=_table(words, at + 2)))]
    if keys_at(words, at, "SET", "SCHEMA"):
        moved = exp.Table(this=table.this.copy(), db=_table(words, at + 2).this)
        return [_alter(table, exp.AlterRename(this=moved))]
    if action in _ALTERS_THAT_MOVE_ROWS or keys_at(words, at, "REPLACE", "PARTITION"):
        if action in ("ATTACH", "MOVE") and find(words, {"FROM", "TABLE"}, at) > find(words, {"FOR"}, at) - 1:
            return []
        raise Opaque("Partitions move between tables here, which is not traced.")
    changes_columns = action in ("ADD", "CHANGE", "DROP", "RENAME", "REPLACE", "UPDATE") and key_at(
        words, at + 1
    ) not in ("CHECK", "CONSTRAINT", "FOREIGN", "INDEX", "KEY", "PARTITION", "PRIMARY", "ROW", "UNIQUE")
    return None if changes_columns and find(words, {"PARTITION"}, at) == len(words) else []
