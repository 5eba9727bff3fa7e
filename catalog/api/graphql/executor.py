"""Resolves a query level by level, then lets graphql-core shape the answer without awaiting anything.

A batched field is resolved once for all the objects at its place in the query. So the number of SQL
statements depends on the query and not on the results, and no two reads ever overlap on the connection.
"""

from collections import defaultdict
from inspect import isawaitable
from typing import Any, TypeAlias

import msgspec
from graphql import (
    GraphQLField,
    GraphQLLeafType,
    GraphQLList,
    GraphQLObjectType,
    GraphQLResolveInfo,
    Undefined,
    get_argument_values,
    get_named_type,
    get_nullable_type,
    is_leaf_type,
    located_error,
)
from graphql.execution.collect_fields import FieldDetailsList
from graphql.pyutils import Path
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter

from catalog.api.graphql.limits import MAX_TEXT, MAX_VALUES, check_arguments
from catalog.store.reads.snapshot import Allowance

# In a field's metadata: its resolver takes a list of parents, and returns one value for each.
BATCHED = "batched"

_Info: TypeAlias = "GraphQLResolveInfo[Any]"
_ValuesByParent: TypeAlias = dict[int, Any]


class LevelExecutor(StrawberryGraphQLCoreExecutionContext):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # By place in the query. graphql-core caches the list of details for each place.
        self._resolved: dict[int, _ValuesByParent] = {}
        self._values = Allowance(MAX_VALUES, "values in its answer")
        self._text = Allowance(MAX_TEXT, "characters in its answer")

    def execute_operation(self, serially: bool | None = None) -> Any:
        return super().execute_operation(serially=True)

    def execute_field(
        self,
        parent_type: GraphQLObjectType,
        source: Any,
        details: FieldDetailsList,
        path: Path,
        position: Any,
    ) -> Any:
        if path.prev is None:
            return self._execute_root_field(parent_type, source, details, path)
        if id(details) in self._resolved:
            return self._shape(parent_type, source, details, path)
        return super().execute_field(parent_type, source, details, path, position)

    def complete_leaf_value(self, return_type: GraphQLLeafType, result: Any) -> Any:  # type: ignore[override]
        if isinstance(result, str | msgspec.Raw):
            self._text.left -= len(result)
        return super().complete_leaf_value(return_type, result)

    async def _execute_root_field(
        self, root_type: GraphQLObjectType, root: Any, details: FieldDetailsList, path: Path
    ) -> Any:
        field = self._field(root_type, details)
        try:
            await self._resolve(root_type, [root], details, path)
            answer = self._shape(root_type, root, details, path)
            self._text.spend(0)
        except Exception as error:
            self.handle_field_error(error, field.type, details, path)
            return None
        finally:
            self._resolved.clear()
        return answer

    def _shape(
        self, parent_type: GraphQLObjectType, source: Any, details: FieldDetailsList, path: Path
    ) -> Any:
        field = self._field(parent_type, details)
        value = self._resolved[id(details)][id(source)]
        try:
            return self.complete_value(
                field.type, details, self._info(parent_type, details, path), path, value, None
            )
        except Exception as error:
            self.handle_field_error(error, field.type, details, path)
            return None

    async def _resolve(
        self, parent_type: GraphQLObjectType, parents: list[Any], details: FieldDetailsList, path: Path
    ) -> None:
        """Resolve one field, and all that is selected beneath it, for parents that may repeat."""
        field = self._field(parent_type, details)
        is_leaf = is_leaf_type(get_named_type(field.type))
        self._values.spend(len(parents))
        if is_leaf and _is_attribute(field) and not _is_list(field):
            return
        info = self._info(parent_type, details, path)
        distinct = list({id(parent): parent for parent in parents}.values())
        try:
            values = await self._call(field, distinct, details, info)
        except Exception as error:
            raise located_error(error, info.field_nodes, path.as_list()) from error
        resolved = self._resolved[id(details)] = dict(zip(map(id, distinct), values, strict=True))
        children = [resolved[id(parent)] for parent in parents]
        if _is_list(field):
            self._values.spend(sum(len(items) for items in children if items))
            children = [item for items in children if items for item in items]
        if not is_leaf:
            for child_type, objects in self._by_type(field, children, info).items():
                for selected in self.collect_subfields(child_type, details).grouped_field_set.values():
                    await self._resolve(child_type, objects, selected, path)

    async def _call(
        self, field: GraphQLField, parents: list[Any], details: FieldDetailsList, info: _Info
    ) -> list[Any]:
        assert field.resolve
        arguments = get_argument_values(field, details[0].node, self.variable_values)
        check_arguments(arguments)
        definition = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
        if definition and definition.metadata.get(BATCHED):
            return list(await _settled(field.resolve(parents, info, **arguments)))
        values = [await _settled(field.resolve(parent, info, **arguments)) for parent in parents]
        # Introspection yields views whose items are made afresh each time, and so have no lasting id.
        return [value if value is None else list(value) for value in values] if _is_list(field) else values

    def _by_type(
        self, field: GraphQLField, values: list[Any], info: _Info
    ) -> dict[GraphQLObjectType, list[Any]]:
        objects = [v for v in values if v is not None and v is not Undefined and not isinstance(v, Exception)]
        declared: Any = get_named_type(field.type)
        if isinstance(declared, GraphQLObjectType):
            return {declared: objects} if objects else {}
        groups: dict[Any, list[Any]] = defaultdict(list)
        for value in objects:
            name: Any = (declared.resolve_type or self.type_resolver)(value, info, declared)
            groups[self.schema.get_type(name)].append(value)
        return groups

    def _field(self, parent_type: GraphQLObjectType, details: FieldDetailsList) -> GraphQLField:
        field = self.schema.get_field(parent_type, details[0].node.name.value)
        assert field
        return field

    def _info(self, parent_type: GraphQLObjectType, details: FieldDetailsList, path: Path) -> _Info:
        nodes = [each.node for each in details]
        return self.build_resolve_info(self._field(parent_type, details), nodes, parent_type, path)


def _is_attribute(field: GraphQLField) -> bool:
    definition = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
    return definition is not None and definition.is_basic_field


def _is_list(field: GraphQLField) -> bool:
    return isinstance(get_nullable_type(field.type), GraphQLList)


async def _settled(value: Any) -> Any:
    return await value if isawaitable(value) else value
