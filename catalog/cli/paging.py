"""Runs a GraphQL query so that no list in its answer is cut short unnoticed.

The query is rewritten to ask every list whether it has more. Lists that stand outside any other list can
then be followed to their ends, each with a query pruned to that list alone.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import graphql
from graphql import FieldNode, FragmentDefinitionNode, FragmentSpreadNode, InlineFragmentNode, print_ast

from catalog.client import LineageClient
from catalog.model.errors import CatalogError

Data = dict[str, Any]
KeyPath = tuple[str, ...]

_PAGE, _TRUNCATED = "_catalogPage", "_catalogTruncated"
_ITEMS = ("nodes", "edges")
# Fragments are expanded in place, and can multiply.
_MAX_FIELDS = 10_000


@dataclass
class _Writer:
    """Writes the query anew: all of it, or only the page after `cursor` of the list at `only`."""

    schema: graphql.GraphQLSchema
    document: graphql.DocumentNode
    only: KeyPath = ()
    cursor: str = ""
    # The lists that can be followed, and the keys under which each holds its items.
    followable: dict[KeyPath, set[str]] = field(default_factory=dict)
    _fields: int = 0

    def query(self, operation: graphql.OperationDefinitionNode) -> str:
        body = self._selections(operation.selection_set, self.schema.query_type, (), in_list=False)
        used = _variables_in(f"{{{body}}}")
        declared = [
            print_ast(v) for v in operation.variable_definitions or () if v.variable.name.value in used
        ]
        return f"query{_in_brackets(declared)} {{{body}}}"

    def _selections(
        self, selections: graphql.SelectionSetNode, parent: Any, path: KeyPath, in_list: bool
    ) -> str:
        written = []
        for node in selections.selections:
            if isinstance(node, FieldNode):
                written.append(self._field(node, parent, path, in_list))
                continue
            fragment = self._fragment(node)
            on = (
                self.schema.get_type(fragment.type_condition.name.value)
                if fragment.type_condition
                else parent
            )
            if body := self._selections(fragment.selection_set, on, path, in_list):
                written.append(f"... on {on}{_directives(node)} {{{body}}}")
        return " ".join(filter(None, written))

    def _fragment(self, node: graphql.SelectionNode) -> InlineFragmentNode | FragmentDefinitionNode:
        if isinstance(node, InlineFragmentNode):
            return node
        assert isinstance(node, FragmentSpreadNode)
        definitions = (each for each in self.document.definitions if isinstance(each, FragmentDefinitionNode))
        return next(each for each in definitions if each.name.value == node.name.value)

    def _field(self, node: FieldNode, parent: Any, above: KeyPath, in_list: bool) -> str:
        self._fields += 1
        if self._fields > _MAX_FIELDS:
            raise CatalogError(f"The query selects more than {_MAX_FIELDS:,} fields.")
        name, key = node.name.value, (node.alias or node.name).value
        path = (*above, key)
        if self._is_pruned(path, name):
            return ""
        if node.selection_set is None or name.startswith("__"):
            return print_ast(node)
        kind = graphql.get_nullable_type(parent.fields[name].type)
        inner = graphql.get_named_type(kind)
        body = self._selections(node.selection_set, inner, path, in_list or graphql.is_list_type(kind))
        arguments = {argument.name.value: print_ast(argument) for argument in node.arguments or ()}
        if path == self.only:
            arguments["after"] = f"after: {print_ast(graphql.StringValueNode(value=self.cursor))}"
        alias = f"{key}: " if node.alias else ""
        written = (
            f"{alias}{name}{_in_brackets(list(arguments.values()))}{_directives(node)} {{{body}}}"
            if body
            else ""
        )
        if written and name in _ITEMS:
            written += self._probes(parent, above, key, in_list)
        return written

    def _probes(self, parent: Any, path: KeyPath, items_key: str, in_list: bool) -> str:
        probes = f" {_TRUNCATED}: truncated" if "truncated" in parent.fields else ""
        if "pageInfo" in parent.fields:
            probes += f" {_PAGE}: pageInfo {{hasNextPage endCursor}}"
            if not in_list:
                self.followable.setdefault(path, set()).add(items_key)
        return probes

    def _is_pruned(self, path: KeyPath, name: str) -> bool:
        if len(path) <= len(self.only):
            return path != self.only[: len(path)]
        return bool(self.only) and len(path) == len(self.only) + 1 and name not in (*_ITEMS, "pageInfo")


def _in_brackets(parts: list[str]) -> str:
    return f"({', '.join(parts)})" if parts else ""


def _directives(node: graphql.SelectionNode) -> str:
    return "".join(f" {print_ast(directive)}" for directive in node.directives or ())


def _variables_in(text: str) -> set[str]:
    names: set[str] = set()

    class Collector(graphql.Visitor):
        def enter_variable(self, node: graphql.VariableNode, *_: object) -> None:
            names.add(node.name.value)

    graphql.visit(graphql.parse(text), Collector())
    return names


class Pager:
    def __init__(self, client: LineageClient) -> None:
        self._client = client
        described: Any = client.query(graphql.get_introspection_query(descriptions=False))
        self._schema = graphql.build_client_schema(described, assume_valid=True)

    def everything(self, text: str, variables: Mapping[str, Any]) -> Data:
        data, cut = self.run(text, variables, follow=True)
        if cut:
            raise CatalogError(
                f"{cut[0]} has more than was returned, and --all cannot follow it. Give it a larger "
                "`first` or `limit`, narrow it, or ask for it in a query of its own."
            )
        return data

    def run(self, text: str, variables: Mapping[str, Any], *, follow: bool) -> tuple[Data, list[str]]:
        """The answer, and where its lists are cut."""
        document = graphql.parse(text)
        operation = graphql.get_operation_ast(document)
        is_query = operation is not None and operation.operation is graphql.OperationType.QUERY
        if operation is None or not is_query or graphql.validate(self._schema, document):
            return self._client.query(text, variables), []
        writer = _Writer(self._schema, document)
        data = self._client.query(writer.query(operation), variables)
        for path, item_keys in writer.followable.items() if follow else ():
            whole = _at(data, path)
            while whole.get(_PAGE, {}).get("hasNextPage"):
                rest = _Writer(self._schema, document, path, whole[_PAGE]["endCursor"]).query(operation)
                page = _at(self._client.query(rest, variables), path)
                if not page or page[_PAGE] == whole[_PAGE]:
                    raise CatalogError(f"{'.'.join(path)} changed while its pages were read. Try again.")
                _append(whole, page, item_keys)
        return data, list(_take_probes(data, ""))


def _at(data: Data, path: KeyPath) -> Data:
    for key in path:
        data = data.get(key) or {}
    return data


def _append(whole: Data, page: Data, item_keys: set[str]) -> None:
    for key, value in page.items():
        if key in item_keys:
            whole[key] += value
        elif isinstance(value, dict):
            whole[key] |= {
                name: item for name, item in value.items() if name not in ("startCursor", "hasPreviousPage")
            }


def _take_probes(value: object, where: str) -> Iterator[str]:
    """Remove what the rewriting added, and yield the place of each list that has more."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _take_probes(item, f"{where}[{index}]")
    elif isinstance(value, dict):
        if value.pop(_PAGE, {}).get("hasNextPage", False) | value.pop(_TRUNCATED, False):
            yield where
        for key, item in value.items():
            if isinstance(item, list | dict):
                yield from _take_probes(item, f"{where}.{key}" if where else key)
