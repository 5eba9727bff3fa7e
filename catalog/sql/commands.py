"""Statements that are read from their words alone: harmless ones, opaque ones, USE and renames."""

from collections.abc import Container

from sqlglot import exp

from catalog.sql.lexer import Kind, lex
from catalog.sql.words import (
    Words,
    after_brackets,
    after_name,
    comma_separated,
    find,
    key_at,
    keys_at,
    unquoted,
)

_HARMLESS = frozenset(
    {"ABORT", "ADD", "ANALYZE", "ATTACH", "BACKUP", "BEGIN", "BREAK", "CHECK", "CHECKPOINT", "CLEAR", "CLOSE"}
    | {"CLUSTER", "COLLECT", "COMMENT", "COMMIT", "COMPUTE", "CONTINUE", "DBCC", "DEALLOCATE", "DENY", "DESC"}
    | {"DESCRIBE", "DETACH", "DISCARD", "EXIT", "EXPLAIN", "FLUSH", "GET", "GOTO", "GRANT", "INSTALL"}
    | {"INVALIDATE", "ITERATE", "LEAVE", "LIST", "LISTEN", "LOCK", "MSCK", "NOTIFY", "NULL", "OPTIMIZE"}
    | {"PRAGMA", "PRINT", "QUIT", "RAISE", "RAISERROR", "REFRESH", "REINDEX", "RELEASE", "RESET", "RESIGNAL"}
    | {"REVOKE", "ROLLBACK", "SAVE", "SAVEPOINT", "SHOW", "SIGNAL", "START", "SUMMARIZE", "SYSTEM", "THROW"}
    | {"UNCACHE", "UNLOCK", "UNSET", "VACUUM", "WAITFOR", "DBMS_OUTPUT", "DBMS_STATS", "DBMS_MVIEW"}
    | {"RAISE_APPLICATION_ERROR", "UNDROP"}
)
_HARMLESS_OBJECTS = frozenset(
    {"AGGREGATE", "CAST", "CATALOG", "COLLATION", "DATABASE", "DOMAIN", "EXTENSION", "FORMAT", "FUNCTION"}
    | {"GROUP", "INDEX", "INTEGRATION", "LOGIN", "MACRO", "OPERATOR", "PACKAGE", "POLICY", "PRIVILEGES"}
    | {
        "NAMESPACE",
        "PROC",
        "PROCEDURE",
        "PUBLICATION",
        "ROLE",
        "SCHEMA",
        "SECRET",
        "SEQUENCE",
        "SERVER",
        "SESSION",
    }
    | {"STAGE", "STATISTICS", "SYSTEM", "TABLESPACE", "TAG", "TASK", "TRIGGER", "TYPE", "USER", "WAREHOUSE"}
    | {"MONITOR", "SHARE", "STREAMLIT", "VOLUME"}
)
_FILE_STATEMENTS = frozenset({"BULK", "COPY", "EXPORT", "IMPORT", "LOAD", "PUT", "UNLOAD"})
_HARMLESS_PROCEDURES = frozenset({"sp_addextendedproperty", "sp_updateextendedproperty", "sp_refreshview"})
_CALLS = ("CALL", "EXEC", "EXECUTE")

DYNAMIC = "Dynamic SQL is not traced: what it reads and writes is unknown."
FILES = "Data moves to or from files here in a way that is not traced."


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
        return [_alter(table_at(words, 2), exp.SwapTable(this=table_at(words, find(words, {"AND"}) + 1)))]
    if keys_at(words, 0, "ALTER", "SCHEMA") and key_at(words, 3) == "TRANSFER":
        return _transfer(words)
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
    if words[0].kind is not Kind.WORD or words[0].key in ("SELECT", "VALUES", "COPY", "UNLOAD"):
        return False
    end = after_name(words, 0)
    return (after_brackets(words, end) if key_at(words, end) == "(" else end) == len(words)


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
        return [_alter(table_at(old[:-2], 0), action)]
    return [_alter(table_at(old, 0), exp.AlterRename(this=table_at(new, 0)))] if kind == "OBJECT" else []


def table_at(words: Words, start: int) -> exp.Table:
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


def _alter(table: exp.Table, action: exp.Expr) -> exp.Expr:
    return exp.Alter(this=table, kind="TABLE", actions=[action])


def _renames(words: Words) -> list[exp.Expr]:
    if key_at(words, 0) in ("USER", "DATABASE"):
        return []
    return [
        _alter(table_at(pair, 0), exp.AlterRename(this=table_at(pair, find(pair, {"TO"}) + 1)))
        for pair in comma_separated(words)
    ]


def _transfer(words: Words) -> list[exp.Expr]:
    if key_at(words, 5) == "::" and key_at(words, 4) != "OBJECT":
        return []
    table = table_at(words, 6 if key_at(words, 5) == "::" else 4)
    return [
        _alter(table, exp.AlterRename(this=exp.Table(this=table.this.copy(), db=table_at(words, 2).this)))
    ]


def _use(words: Words) -> list[exp.Expr]:
    """USE and its equals. `kind` is DATABASE, CATALOG, SCHEMA, PATH (a list of schemas) or empty."""
    if words[0].key == "USE":
        kind = key_at(words, 1) if len(words) > 2 and not words[2].glued else ""
        if kind in ("ROLE", "WAREHOUSE", "SECONDARY"):
            return []
        return [exp.Use(this=table_at(words, 2 if kind else 1), kind=kind)]
    at = find(words, {"SEARCH_PATH", "SCHEMA", "CURRENT_SCHEMA", "CATALOG", "@@DATASET_ID"})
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
    kinds = _HARMLESS_OBJECTS | {"TABLE", "VIEW", "AS"}
    kind = find(words, kinds)
    if key_at(words, kind - 1) == "=":  # DEFINER = user
        kind = find(words, kinds, kind + 1)
    if key_at(words, kind) in _HARMLESS_OBJECTS:
        if words[kind].key in ("DATABASE", "SCHEMA") and find(words, {"CLONE", "SWAP", "RENAME"}) < len(
            words
        ):
            raise Opaque("A whole schema or database is cloned or renamed here; its tables are unknown.")
        return []
    if key_at(words, kind) not in ("TABLE", "VIEW"):
        return None if words[0].key == "CREATE" else []
    start = name_start(words, kind)
    if words[0].key == "DROP":
        return [exp.Drop(kind="TABLE", tables=[table_at(name, 0) for name in comma_separated(words[start:])])]
    return _alteration(words, start) if words[0].key == "ALTER" else None


def _alteration(words: Words, start: int) -> list[exp.Expr] | None:
    table, at = table_at(words, start), after_name(words, start)
    action = key_at(words, at)
    if action == "RENAME" and (
        key_at(words, at + 1) in ("TO", "AS") or after_name(words, at + 1) == len(words)
    ):
        new = table_at(words, at + 1 + (key_at(words, at + 1) in ("TO", "AS")))
        return [_alter(table, exp.AlterRename(this=new))]
    if keys_at(words, at, "SWAP", "WITH"):
        return [_alter(table, exp.SwapTable(this=table_at(words, at + 2)))]
    if keys_at(words, at, "SET", "SCHEMA"):
        moved = exp.Table(this=table.this.copy(), db=table_at(words, at + 2).this)
        return [_alter(table, exp.AlterRename(this=moved))]
    if _moves_rows(words, at):
        raise Opaque("This ALTER moves rows between tables or changes a query, which is not traced.")
    return None


def _moves_rows(words: Words, at: int) -> bool:
    action, end = key_at(words, at), len(words)
    if action in ("ATTACH", "MOVE", "REPLACE"):  # ClickHouse names another table; Postgres gives bounds
        return find(words, {"FROM", "TABLE"}, at) < find(words, {"FOR"}, at)
    return action in ("APPEND", "EXCHANGE", "SWITCH", "UPDATE") or find(words, {"SELECT"}, at) < end


def name_start(words: Words, kind: int) -> int:
    start = kind + 1 + 2 * keys_at(words, kind + 1, "IF", "EXISTS")
    start += 3 * keys_at(words, start, "IF", "NOT", "EXISTS")
    return start + (key_at(words, start) == "ONLY")
