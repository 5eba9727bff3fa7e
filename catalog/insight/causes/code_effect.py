"""What a new version of some code does differently: nothing, certain columns, or the rows."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp

from catalog.sql.dialects import dialects_to_try
from catalog.sql.lexer import Kind, lex
from catalog.sql.parsing import StatementParser
from catalog.sql.splitter import split

_LONGEST = 200_000
_DATE = re.compile(r"\d{4}-?\d\d-?\d\d(?:[T ][\d:.+Z]*)?")
_OTHER_COMMENT = re.compile(r"^\s*(?:#|//).*", re.MULTILINE)
_DBT_TABLE = re.compile(r"""\{\{-?\s*+(this|(?:ref|source)\s*+\([\w\s,'"]++\))\s*+-?\}\}""")
# Without their spaces.
_HARMLESS_TEMPLATE = re.compile(r"\{\{-?config\(|\{%-?(?:ifis_incremental\(\)|endif)-?%\}")


class Effect(NamedTuple):
    # In lower case. Where the code is not understood, every word of the lines that changed.
    columns: frozenset[str] = frozenset()
    rows: bool = False
    understood: bool = True


@dataclass
class _Outline:
    """One table's queries: what each name is selected as, and all that is left without the select lists."""

    expressions: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    uses: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    frames: list[str] = field(default_factory=list)
    frame_uses: set[str] = field(default_factory=set)


def differs_only_in_dates(before: str, after: str) -> bool:
    return before != after and _DATE.sub("", before) == _DATE.sub("", after)


def is_same_code(one: str, other: str) -> bool:
    return one == other or (max(len(one), len(other)) <= _LONGEST and _essence(one) == _essence(other))


def effect_on(table: str, before: str, after: str) -> Effect:
    """`table` is the last part of the name of a dataset that the code builds."""
    if max(len(before), len(after)) > _LONGEST:
        return Effect(rows=True, understood=False)
    if _essence(before) == _essence(after):
        return Effect()
    old, new = map(_outlines, _with_dbt_tables_named(before, after))
    # What a template does cannot be seen in the parsed SQL.
    if not old or not new or (old == new and ("{%" in before or _templates(before) != _templates(after))):
        lines = {line.strip() for line in before.splitlines()} ^ {line.strip() for line in after.splitlines()}
        return Effect(frozenset(re.findall(r"\w+", " ".join(lines).lower())), True, understood=False)
    if table.lower() not in old.keys() | new.keys():
        tables = old.keys() | new.keys()
    else:
        tables = _with_steps(table.lower(), old, new)
    effects = [_compare(old.get(name, _Outline()), new.get(name, _Outline())) for name in tables]
    columns = _spread(
        {name for each in effects for name in each.columns}, [new[t] for t in tables if t in new]
    )
    is_filtered = any(columns & new[name].frame_uses for name in tables if name in new)
    return Effect(frozenset(columns), is_filtered or any(each.rows for each in effects))


def _with_dbt_tables_named(before: str, after: str) -> tuple[str, str]:
    """So that a model parses. Not if a change could then hide in a macro, or in an `else`."""
    old, new = (
        _DBT_TABLE.sub(lambda call: "_".join(["dbt", *re.findall(r"\w+", call[1])]), text)
        for text in (before, after)
    )
    left = _templates(old)
    is_plain = left == _templates(new) and all(map(_HARMLESS_TEMPLATE.match, left))
    return (old, new) if is_plain else (before, after)


def _templates(text: str) -> list[str]:
    return ["".join(word.text.split()) for word in lex(text, "") if word.kind in (Kind.TEMPLATE, Kind.TAG)]


def _with_steps(table: str, old: dict[str, _Outline], new: dict[str, _Outline]) -> set[str]:
    """The table, and the temporary tables of the script."""
    return {table, *(name for name in old.keys() | new.keys() if name.startswith("#"))}


def _compare(old: _Outline, new: _Outline) -> Effect:
    names = old.expressions.keys() | new.expressions.keys()
    changed = {name for name in names if old.expressions.get(name) != new.expressions.get(name)}
    return Effect(frozenset(changed), old.frames != new.frames or "*" in changed)


def _spread(changed: set[str], outlines: list[_Outline]) -> set[str]:
    """Adds the names that are worked out from a changed one."""
    uses = [item for outline in outlines for item in outline.uses.items()]
    while more := {name for name, used in uses if name not in changed and used & changed}:
        changed |= more
    return changed


@lru_cache(maxsize=64)
def _essence(text: str) -> str:
    """The text without its layout and comments."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        words = lex(_OTHER_COMMENT.sub("", text), "")
        return " ".join(w.text.lower() if w.kind is Kind.WORD else w.text for w in words).strip("; ")
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree)


@lru_cache(maxsize=64)
def _outlines(text: str) -> dict[str, _Outline] | None:
    """By the table that each statement writes. None unless all of it is SQL that parses."""
    found: dict[str, _Outline] = defaultdict(_Outline)
    try:
        dialects = dialects_to_try(text, None)
        script = split(text, dialects[0])
        parser = StatementParser(dialects, script.routines)
        for statement in script.statements:
            for tree in parser.parse(statement.words).trees:
                _add(found[_target(tree)], tree.copy())
    except Exception:  # sqlglot raises whatever it meets on odd input, and the code need not be SQL
        return None
    return dict(found)


def _target(tree: exp.Expr) -> str:
    table = (
        None
        if isinstance(tree, exp.Query) or not isinstance(tree.this, exp.Expr)
        else tree.this.find(exp.Table)
    )
    return ("#" if tree.find(exp.TemporaryProperty) else "") + (table.name.lower() if table else "")


def _add(outline: _Outline, tree: exp.Expr) -> None:
    listed = tree.this.expressions if isinstance(tree.this, exp.Schema) else []
    query = tree.expression if isinstance(tree, exp.Create | exp.Insert) else tree
    if not isinstance(query, exp.Query | exp.DML):
        return
    if isinstance(tree, exp.Insert) and tree.args.get("with_"):
        query.set("with_", tree.args["with_"])
    _spell_plainly(query)
    for select in reversed(list(query.find_all(exp.Select))):
        if select.find_ancestor(exp.Where, exp.Having) or isinstance(select.parent, exp.Exists):
            continue
        names = [each.alias_or_name for each in select.expressions]
        if isinstance(select.parent, exp.SetOperation) or (select is query and listed):
            names = [each.name for each in listed] or _first_branch(select).named_selects or names
        elif select is query and isinstance(tree, exp.Insert):
            # With no list of columns, values go by their place.
            for place, name in enumerate(names):
                outline.expressions[name.lower()].append(str(place))
        _take_list(outline, select, [name.lower() for name in names])
    outline.frames.append(query.sql(comments=False))
    outline.frame_uses |= {column.name for column in query.find_all(exp.Column)}


def _first_branch(query: exp.Query) -> exp.Query:
    while isinstance(query.parent, exp.SetOperation):
        query = query.parent
    return query


def _take_list(outline: _Outline, select: exp.Select, names: list[str]) -> None:
    values = [each.unalias() for each in select.expressions]
    if group := select.args.get("group"):
        for key in group.expressions:
            if key.is_int and 0 < int(key.name) <= len(values):
                key.replace(values[int(key.name) - 1].copy())
    if not (select.args.get("limit") or select.args.get("distinct")):
        select.set("order", None)
    if select.args.get("distinct") or (isinstance(select.parent, exp.Subquery) and not select.parent.alias):
        outline.frames.append(repr(sorted(value.sql(comments=False) for value in values)))
    for name, value in zip([*names, *["*"] * len(values)], values, strict=False):
        outline.expressions[name or "*"].append(value.sql(comments=False))
        outline.uses[name] |= {column.name for column in value.find_all(exp.Column)}
    select.set("expressions", [])


def _spell_plainly(query: exp.Expr) -> None:
    """Undo choices of style: letter case, quotes, tables' aliases and optional words."""
    for identifier in query.find_all(exp.Identifier):
        identifier.set("this", identifier.name.lower())
        identifier.set("quoted", False)
    tables = list(query.find_all(exp.Table))
    names = [table.name for table in tables]
    aliases = {table.alias: table.name for table in tables if table.alias and names.count(table.name) == 1}
    for table in tables:
        if table.alias in aliases:
            table.set("alias", None)
    for column in query.find_all(exp.Column):
        if column.table:
            name = aliases.get(column.table, column.table)
            column.set("table", exp.to_identifier(name) if len(tables) > 1 else None)
    for join in query.find_all(exp.Join):
        if join.kind in ("INNER", "OUTER"):
            join.set("kind", None)
