"""The fields of a JSON Schema."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote, urljoin

from catalog.model.errors import InvalidRecord
from catalog.sources.json_values import one_or_many
from catalog.sources.kafka.columns import Columns, Path, container

# Each of these gives more fields that the same object may have.
_BRANCHES = ("allOf", "anyOf", "oneOf", "then", "else")


def json_columns(schema: object, references: Mapping[str, object]) -> Columns:
    walk = _Walk(references)
    walk.columns.typed((), walk.types(schema, schema, (), (id(schema),)))
    if isinstance(schema, dict) and isinstance(schema.get("title"), str):
        walk.columns.record = schema["title"]
    return walk.columns


class _Walk:
    def __init__(self, references: Mapping[str, object]) -> None:
        self.columns = Columns()
        self._documents = {_id_of(each): each for each in references.values()} | dict(references)

    def types(self, node: object, document: object, path: Path, inside: tuple[int, ...]) -> list[str]:
        """Lists the fields under `path` on the way. A schema `inside` itself is not opened again."""
        self.columns.step(len(inside))
        if not isinstance(node, dict):
            return []
        self.columns.note(path, node, "description")
        inside = (*inside, id(node))
        types = [kind for kind in one_or_many(node.get("type")) if isinstance(kind, str) and kind != "null"]
        if isinstance(node.get("$ref"), str):
            target, holder = self._resolved(node["$ref"], document)
            types += ["object"] if id(target) in inside else self.types(target, holder, path, inside)
        if isinstance(node.get("properties"), dict):
            types.append("object")
            for name, child in node["properties"].items():
                self.columns.typed((*path, name), self.types(child, document, (*path, name), inside))
        for branch in _under(node, *_BRANCHES):
            types += self.types(branch, document, path, inside)
        items = _under(node, "items", "prefixItems")
        if held := [kind for each in items for kind in self.types(each, document, path, inside)]:
            types = [container("array", held), *(kind for kind in types if kind != "array")]
        if isinstance(values := node.get("additionalProperties"), dict):
            self.types(values, document, path, inside)
        return list(dict.fromkeys(types))

    def _resolved(self, reference: str, document: object) -> tuple[object, object]:
        """Only what the registry holds is looked at: no URL is fetched."""
        address, _, pointer = reference.partition("#")
        if address and address != _id_of(document):
            document = self._documents.get(address) or self._documents.get(_joined(document, address))
        found = document
        if pointer and not pointer.startswith("/"):
            found = _anchored(document, pointer)
        for part in unquote(pointer).split("/")[1:]:
            if isinstance(found, list):
                found = {str(number): each for number, each in enumerate(found)}
            found = found.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
        if found is None:
            raise InvalidRecord(f"its schema refers to {reference[:200]!r}, which the registry does not hold")
        return found, document


def _under(node: dict[str, Any], *keys: str) -> Iterator[object]:
    return (each for key in keys for each in one_or_many(node.get(key)))


def _id_of(document: object) -> str:
    return str(document.get("$id", "")).rstrip("#") if isinstance(document, dict) else ""


def _joined(document: object, address: str) -> str:
    try:
        return urljoin(_id_of(document), address)
    except ValueError:
        return address


def _anchored(document: object, anchor: str) -> object:
    for group in _under(document, "$defs", "definitions") if isinstance(document, dict) else ():
        for each in group.values() if isinstance(group, dict) else ():
            if isinstance(each, dict) and (each.get("$anchor") == anchor or each.get("$id") == f"#{anchor}"):
                return each
    return None
