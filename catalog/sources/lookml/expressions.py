"""What one field's SQL reads."""

import re
from functools import lru_cache
from typing import NamedTuple

from catalog.sql.result import TableName
from catalog.sql.standalone import trace_text

# It may end in a cast, as in `${created_date::string}`.
REFERENCE = re.compile(r"\$\{\s*([\w.]+)(?:::\w+)?\s*\}")
OWN_TABLE = ("lookml_table",)

_PLAIN = re.compile(r'\$\{TABLE\}\.(?:(\w+)|"([^"{]+)"|`([^`.{]+)`)')
_STAND_IN = re.compile(r"""(?:lookml_table\.)?lookml_field_(\d+)_""", re.IGNORECASE)
_COMMENT_OR_STRING = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'", re.DOTALL)


class Use(NamedTuple):
    # None where `name` is another field, as it was written.
    table: TableName | None
    name: str
    direct: bool = True
    subtype: str | None = "IDENTITY"
    expression: str | None = None
    masking: bool = False


class Uses(NamedTuple):
    found: tuple[Use, ...]
    # The tables of its subqueries.
    tables: tuple[TableName, ...] = ()
    problems: tuple[str, ...] = ()


def without_comments(sql: str) -> str:
    """Quoted text goes too."""
    return _COMMENT_OR_STRING.sub(" ", sql)


def references_in(sql: str) -> list[str]:
    names = REFERENCE.findall(without_comments(sql))
    return [name for name in dict.fromkeys(names) if name != "TABLE" and not name.endswith("SQL_TABLE_NAME")]


@lru_cache(maxsize=4096)
def uses_of(sql: str, dialect: str | None) -> Uses:
    if plain := _PLAIN.fullmatch(sql):
        return Uses((Use(OWN_TABLE, plain[1] or plain[2] or plain[3]),))
    fields = [name for name in dict.fromkeys(REFERENCE.findall(sql)) if name != "TABLE"]
    stand_ins = {name: f"lookml_table.lookml_field_{number}_" for number, name in enumerate(fields)}
    text = REFERENCE.sub(lambda found: stand_ins.get(found[1], "lookml_table"), sql)
    traced = trace_text(f"CREATE VIEW lookml_view AS SELECT (\n{text}\n) AS value FROM lookml_table", dialect)

    def restored(text: str) -> str:
        named = _STAND_IN.sub(lambda found: "${" + "".join(fields[int(found[1][:9]) :][:1]) + "}", text)
        return named.replace("lookml_table", "${TABLE}")

    if traced.unreadable or not traced.targets:
        bare = without_comments(sql)
        named = [Use(None, name) for name in references_in(sql)]
        named += [Use(OWN_TABLE, "".join(parts)) for parts in _PLAIN.findall(bare)]
        problem = "its SQL could not be read, so only its ${...} references are traced"
        return Uses(tuple(each._replace(subtype="TRANSFORMATION") for each in named), (), (problem,))
    found = []
    for flow in traced.targets[0].flows:
        expression = flow.expression and restored(flow.expression)
        subtype = flow.subtype if flow.target_column else "CONDITIONAL"
        use = Use(
            flow.source_table, flow.source_column, flow.kind == "DIRECT", subtype, expression, flow.masking
        )
        field = REFERENCE.match(restored(flow.source_column))
        found.append(use._replace(table=None, name=field[1]) if field else use)
    tables = tuple(table for table in traced.reads if table != OWN_TABLE)
    return Uses(tuple(found), tables, tuple(restored(each.message) for each in traced.problems))


@lru_cache(maxsize=4096)
def table_named(sql: str, dialect: str | None) -> TableName | None:
    traced = trace_text(f"CREATE VIEW lookml_view AS SELECT 1 AS value FROM {sql}", dialect)
    return traced.reads[0] if len(traced.reads) == 1 and not traced.problems else None
