"""ClickHouse functions that read a dictionary or a Join table, which they name in an argument."""

import re

from sqlglot import exp

_TAKES_ATTRIBUTE = re.compile(r"(?:dict|join)get(?!hierarchy|children|descendants|keys)\w*", re.IGNORECASE)
_READS = re.compile(r"(?:dict|join)get\w*|dicthas|dictisin", re.IGNORECASE)
_TABLE_NAME = re.compile(r"(?:(\w+)\.)?(\w+)")


def add_lookups(tree: exp.Expr) -> None:
    """Gives each such call the subquery that it stands for, in an argument that is never printed."""
    aliases = {each.alias for each in tree.find_all(exp.Alias, exp.CTE)}
    for call in list(tree.find_all(exp.Anonymous)):
        if _READS.fullmatch(call.name) and len(call.expressions) > 1:
            call.set("lookup", _lookup(call, aliases) or exp.DynamicIdentifier(this=exp.Null()))


def _lookup(call: exp.Anonymous, aliases: set[str]) -> exp.Expr | None:
    """None where the dictionary or the attribute is computed."""
    source, wanted = call.expressions[:2]
    if isinstance(source, exp.Column) and (source.table or source.name not in aliases):
        source = source.replace(exp.Literal.string(".".join(part.name for part in source.parts)))
    name = _TABLE_NAME.fullmatch(source.name.replace("`", "")) if source.is_string else None
    attributes = list(wanted.iter_expressions()) if isinstance(wanted, exp.Tuple) else [wanted.unnest()]
    if not _TAKES_ATTRIBUTE.fullmatch(call.name):
        attributes = []
    if name is None or not all(each.is_string for each in attributes):
        return None
    columns: list[exp.Expr] = [exp.column(each.name, name[2]) for each in attributes]
    table = exp.table_(name[2], name[1])
    return exp.Subquery(this=exp.Select(expressions=columns or [exp.Null()], from_=exp.From(this=table)))
