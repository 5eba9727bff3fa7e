"""Turns resolved values into the answer, a few times faster than graphql-core's general code.

It handles only answers with no error in them. For the others, `Irregular` sends the executor the usual way.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import msgspec
from graphql import (
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLOutputType,
    Undefined,
    is_abstract_type,
    is_leaf_type,
)

_Shape: TypeAlias = Callable[[Any], Any]
# The response key, type, value for a parent, and the place in the query, of each selected field.
Selection: TypeAlias = list[tuple[str, GraphQLOutputType, Callable[[Any], Any], Any]]

TEXT = (str, msgspec.Raw)


class Irregular(Exception):
    pass


class Shaper:
    def __init__(
        self,
        selection_of: Callable[[GraphQLObjectType, Any], Selection],
        type_of: Callable[[Any, Any], GraphQLObjectType],
    ) -> None:
        self._selection_of = selection_of
        self._type_of = type_of
        self.characters = 0

    def shape(self, kind: Any, place: Any, *, in_list: bool = False) -> _Shape:
        is_required = isinstance(kind, GraphQLNonNull)
        present = self._present(kind.of_type if is_required else kind, place, in_list)

        def shape(value: Any) -> Any:
            if value is None or value is Undefined or isinstance(value, Exception):
                if is_required or isinstance(value, Exception):
                    raise Irregular
                return None
            return present(value)

        return shape

    def _present(self, kind: Any, place: Any, in_list: bool) -> _Shape:
        if isinstance(kind, GraphQLList):
            item = self.shape(kind.of_type, place, in_list=True)
            return lambda values: [item(value) for value in values]
        if is_leaf_type(kind):
            # The text in lists was counted when they were resolved.
            coerce: _Shape = kind.coerce_output_value
            return coerce if in_list else self._counting(coerce)
        # A type's fields are resolved only if an object of it turned up, so they are looked for no sooner.
        of_type = cache(lambda concrete: self._object(concrete, place))
        if is_abstract_type(kind):
            return lambda value: of_type(self._type_of(value, place))(value)
        return lambda value: of_type(kind)(value)

    def _counting(self, coerce: _Shape) -> _Shape:
        def shape(value: Any) -> Any:
            if isinstance(value, TEXT):
                self.characters += len(value)
            return coerce(value)

        return shape

    def _object(self, kind: GraphQLObjectType, place: Any) -> _Shape:
        fields = [
            (key, self.shape(field_type, inner), value_of)
            for key, field_type, value_of, inner in self._selection_of(kind, place)
        ]
        # Reports share tables, and tables share owners.
        shaped: dict[int, tuple[dict[str, Any], int]] = {}

        def shape(value: Any) -> Any:
            if known := shaped.get(id(value)):
                self.characters += known[1]
                return known[0]
            before = self.characters
            answer = {key: shape_field(value_of(value)) for key, shape_field, value_of in fields}
            shaped[id(value)] = answer, self.characters - before
            return answer

        return shape
