"""The clauses of an ALTER TABLE that change columns, in every dialect's wording, as five kinds of node.

ColumnDef adds, Drop drops, RenameColumn renames, AlterColumn redefines, and Schema replaces them all.
"""

from collections.abc import Callable, Iterator

from sqlglot import exp

from catalog.sql.commands import name_start, table_at
from catalog.sql.lexer import Kind, Word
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

# Parses a name, its type and its constraints; None where it cannot.
ParseColumn = Callable[[Words], exp.ColumnDef | None]

_VERBS = frozenset({"ADD", "ALTER", "CHANGE", "DROP", "MODIFY", "RENAME", "REPLACE"})
_OTHER_VERBS = frozenset(
    {"ALGORITHM", "AUTO_INCREMENT", "CHARACTER", "CLEAR", "CLUSTER", "CONVERT", "DISABLE", "ENABLE", "ENGINE"}
    | {"FORCE", "INHERIT", "LOCK", "MATERIALIZE", "NO", "REPLICA", "RESET", "SET", "VALIDATE"}
)
_NOT_COLUMNS = frozenset(
    {"ALL", "AS", "CHECK", "CONSTRAINT", "DEFAULT", "EXCLUDE", "FOREIGN", "FULLTEXT", "INDEX", "KEY", "ORDER"}
    | {"PARTITION", "PRIMARY", "PROJECTION", "ROLLUP", "ROW", "SPATIAL", "STATISTICS", "SUBPARTITION", "TO"}
    | {"UNIQUE", "WATERMARK"}
)
# As in DATA METRIC, SEARCH OPTIMIZATION and PERIOD FOR, whose first words are also names of columns.
_NOT_TYPES = frozenset(
    {"=", "FOR", "INDEX", "KEY", "LIFECYCLE", "LOG", "METRIC", "OPTIMIZATION", "POLICY", "TO", "VERSIONING"}
)


def column_alteration(words: Words, parse: ParseColumn) -> list[exp.Expr]:
    """Empty where the statement changes no column."""
    start = name_start(words, find(words, {"TABLE", "VIEW"}))
    at = after_name(words, start)
    at += 3 * keys_at(words, at, "ON", "CLUSTER") + (key_at(words, at) == "*")
    at += 2 * (key_at(words, at) == "WITH")
    actions = [action for verb, items in _clauses(words[at:]) for action in _actions(verb, items, parse)]
    return [exp.Alter(this=table_at(words, start), kind="TABLE", actions=actions)] if actions else []


def _clauses(words: Words) -> Iterator[tuple[str, list[Words]]]:
    """Each verb with its columns. In `ADD a INT, b INT` the verb carries over."""
    verb = ""
    for clause in comma_separated(words):
        at = 0
        while at < len(clause):
            key = clause[at].key
            if keys_at(clause, at, "SET", "UNUSED"):
                verb, at = "DROP", at + 2
            elif key in _VERBS:
                verb, at = key, at + 1
            elif at or key in _OTHER_VERBS or (key == "COMMENT" and clause[-1].kind is Kind.STRING):
                verb = ""
            is_named = key_at(clause, at) in ("COLUMN", "COLUMNS")
            at += is_named
            at += 3 * keys_at(clause, at, "IF", "NOT", "EXISTS") + 2 * keys_at(clause, at, "IF", "EXISTS")
            if not verb or key_at(clause, at) != "(":
                if verb and (is_named or _is_column(verb, clause[at:])):
                    yield verb, [clause[at:]]
                elif verb == "DROP":
                    verb = ""
                break
            end = after_brackets(clause, at)
            items = comma_separated(clause[at + 1 : end - 1])
            yield verb, [item for item in items if is_named or _is_column(verb, item)]
            at = end


def _is_column(verb: str, item: Words) -> bool:
    if not item or item[0].key in _NOT_COLUMNS or verb == "REPLACE":
        return False
    if verb == "DROP":
        return key_at(item, 1) in ("", "CASCADE", "RESTRICT") and item[-1].kind is not Kind.STRING
    return verb == "RENAME" or key_at(item, 1) not in _NOT_TYPES


def _actions(verb: str, items: list[Words], parse: ParseColumn) -> Iterator[exp.Expr]:
    # A change inside a struct leaves the table's own columns as they are.
    items = [item for item in items if item and item[0].kind is not Kind.SYMBOL and key_at(item, 1) != "."]
    if verb == "REPLACE" and items:
        yield exp.Schema(expressions=[_column(item, parse) for item in items])
    for item in items:
        if verb == "ADD":
            yield _column(item, parse)
        elif verb == "DROP":
            yield exp.Drop(kind="COLUMN", tables=[_name(item[0])])
        elif verb == "RENAME" and len(item) > 1:
            yield exp.RenameColumn(this=_name(item[0]), to=_name(item[-1]))
        elif verb == "CHANGE" and len(item) > 2 and not _is_sparks_change(item):
            yield exp.RenameColumn(this=_name(item[0]), to=_name(item[1]))
            yield exp.AlterColumn(this=_column(item[1:], parse))
        elif verb in ("ALTER", "MODIFY", "CHANGE"):
            yield from _redefinition(item, parse)


def _is_sparks_change(item: Words) -> bool:
    """There CHANGE may stand for ALTER, and then it gives no new name."""
    return item[1].key in ("SET", "DROP", "AFTER") or item[2].kind is Kind.STRING


def _redefinition(item: Words, parse: ParseColumn) -> Iterator[exp.Expr]:
    keywords = 3 * keys_at(item, 1, "SET", "DATA", "TYPE") + (key_at(item, 1) == "TYPE")
    rest = item[1 + keywords : find(item, {"USING"}, 1)]
    column = _column([item[0], *rest], parse)
    kind = column.args.get("kind")
    # Without the word TYPE, SET DEFAULT or ENCODE zstd could pass for a type's name.
    is_type = kind and (keywords or not kind.is_type("user-defined", "null", "set"))
    if not is_type:
        column.set("kind", None)
    if is_type or keywords or column.args.get("position"):
        yield exp.AlterColumn(this=column)


def _column(item: Words, parse: ParseColumn) -> exp.ColumnDef:
    position = None
    if len(item) > 1 and item[-1].key == "FIRST" and item[-2].key != "AFTER":
        item, position = item[:-1], exp.ColumnPosition(position="FIRST")
    elif len(item) > 2 and item[-2].key == "AFTER":
        item, position = item[:-2], exp.ColumnPosition(this=_name(item[-1]), position="AFTER")
    typed = item[: after_brackets(item, 2) if key_at(item, 2) == "(" else 2]
    column = parse(item) or parse(typed) or exp.ColumnDef()
    column.set("this", _name(item[0]))
    column.set("position", position)
    return column


def _name(word: Word) -> exp.Identifier:
    return exp.Identifier(this=unquoted(word), quoted=word.kind is Kind.QUOTED)
