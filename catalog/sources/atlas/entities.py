"""Atlas's entities, and the references between them."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, ValidationError, convert

from catalog.sources.json_values import one_or_many


class Classification(Struct, rename="camel"):
    type_name: str
    attributes: dict[str, Any] | None = None
    # Another entity's where it was propagated.
    entity_guid: str | None = None


class Entity(Struct, rename="camel", eq=False):
    type_name: str
    guid: str | None = None
    status: str | None = None
    attributes: dict[str, Any] | None = None
    relationship_attributes: dict[str, Any] | None = None
    classifications: list[Classification] | None = None
    meanings: list[dict[str, Any]] | None = None
    labels: list[str] | None = None
    custom_attributes: dict[str, Any] | None = None
    business_attributes: dict[str, dict[str, Any]] | None = None

    @property
    def is_live(self) -> bool:
        return self.status in (None, "ACTIVE")

    @property
    def qualified_name(self) -> str:
        return self.text("qualifiedName")

    def text(self, *keys: str) -> str:
        """The first that has a value."""
        values = ((self.attributes or {}).get(key) for key in keys)
        return next((str(each).strip() for each in values if isinstance(each, str | int) and each != ""), "")

    def references(self, key: str) -> list[dict[str, Any]]:
        """Older versions keep them among the attributes, and newer ones in both places."""
        plain = _objects((self.attributes or {}).get(key))
        related = _objects((self.relationship_attributes or {}).get(key))
        by_guid = {str(each.get("guid")): each for each in plain if each.get("guid")}
        return [by_guid.get(str(each.get("guid")), {}) | each for each in related] or plain


def _objects(given: object) -> list[dict[str, Any]]:
    return [each for each in one_or_many(given) if isinstance(each, dict)]


class TypeDefinition(Struct, rename="camel"):
    name: str
    description: str | None = None
    super_types: list[str] | None = None


class Types(Struct, rename="camel"):
    entity_defs: list[TypeDefinition] | None = None
    classification_defs: list[TypeDefinition] | None = None


class _Reply(Struct, rename="camel"):
    entity: object = None
    entities: list[object] | None = None
    referred_entities: dict[str, object] | None = None


class Entities:
    def __init__(self) -> None:
        self.by_guid: dict[str, Entity] = {}
        self.types = Types()
        self._by_name: dict[tuple[str, str], Entity] = {}

    def __iter__(self) -> Iterator[Entity]:
        return iter(self.by_guid.values())

    def add(self, value: object) -> list[str]:
        """Takes one entity, or a reply with several. Returns what was wrong with those that it left out."""
        try:
            reply = convert(value, _Reply)
        except ValidationError as error:
            return [str(error)]
        bare = value if isinstance(value, dict) and "attributes" in value else None
        referred, problems = (reply.referred_entities or {}).values(), []
        for given in filter(None, (bare, reply.entity, *(reply.entities or ()), *referred)):
            try:
                entity = convert(given, Entity)
            except ValidationError as error:
                problems.append(str(error))
                continue
            entity.guid = entity.guid or f"{entity.type_name}/{entity.qualified_name or len(self.by_guid)}"
            self.by_guid[entity.guid] = entity
            if entity.is_live:
                self._by_name[entity.type_name, entity.qualified_name] = entity
        return problems

    def follow(self, entity: Entity, *keys: str) -> list[Entity]:
        """One that is not here has only what the reference says of it, which may be no name at all."""
        found = []
        for reference in (each for key in keys for each in entity.references(key)):
            target = self._target(reference)
            # Deleting an entity ends its relationships too, which is not the same as removing one.
            is_removed = (
                reference.get("relationshipStatus") == "DELETED" and target.is_live and entity.is_live
            )
            if not is_removed:
                found.append(target)
        return found

    def first(self, entity: Entity | None, *keys: str) -> Entity | None:
        return next(iter(self.follow(entity, *keys)), None) if entity else None

    def _target(self, reference: dict[str, Any]) -> Entity:
        guid, type_name = str(reference.get("guid") or ""), str(reference.get("typeName") or "")
        if guid in self.by_guid:
            return self.by_guid[guid]
        unique = reference.get("uniqueAttributes")
        name = (unique if isinstance(unique, dict) else reference).get("qualifiedName")
        status = "DELETED" if reference.get("entityStatus") == "DELETED" else None
        namesake = self._by_name.get((type_name, str(name))) if name and not status else None
        attributes = {"qualifiedName": name, "name": reference.get("displayText")}
        return namesake or Entity(type_name, guid, status, attributes)

    def subtypes(self, *roots: str) -> set[str]:
        found, size = set(roots), 0
        while size < len(found):
            size = len(found)
            found |= {
                each.name for each in self.types.entity_defs or () if found & {*(each.super_types or ())}
            }
        return found
