"""The `schema` facet."""

from catalog.model.statements import Field, Schema
from catalog.sources.openlineage.parts import Part
from catalog.sources.openlineage.repeated import Repeated

# Each nested field repeats its parent's path, so without a limit a small event could fill the memory.
MAX_NESTED_NAME = 1000


def read_schema(facets: Part, *, lists_all_columns: bool) -> Schema | None:
    """None where no field is listed: producers send an empty list when they do not know."""
    schema = _SCHEMAS.read(facets)
    return schema if lists_all_columns or schema is None else Schema(schema.fields)


def _read(facets: Part) -> Schema | None:
    facet = facets.facet("schema")
    warned = len(facet.warnings)
    fields: dict[str, Field] = {}
    _flatten(facet, "", fields)
    if not fields:
        return None
    is_whole = len(facet.warnings) == warned
    from_dbt = "dbt" in str(facet.members.get("_producer")).lower()
    return Schema(tuple(fields.values()), complete=is_whole and not from_dbt)


_SCHEMAS = Repeated("schema", _read, megabytes=6)


def _flatten(parent: Part, prefix: str, into: dict[str, Field]) -> None:
    if len(prefix) > MAX_NESTED_NAME:
        parent.warn("fields", f"is under a name of more than {MAX_NESTED_NAME} characters")
        return
    for field in _in_order(list(parent.parts("fields"))):
        if name := field.name("name"):
            path = prefix + name
            into.setdefault(path, Field(path, field.text("type"), field.text("description"), bool(prefix)))
            if field.members.get("fields"):
                _flatten(field, f"{path}.", into)


def _in_order(fields: list[Part]) -> list[Part]:
    if all(isinstance(field.members.get("ordinal_position"), int) for field in fields):
        fields.sort(key=lambda field: field.members["ordinal_position"])
    return fields
