"""What is said of a LookML dashboard."""

from collections.abc import Mapping, Sequence

from catalog.model.names import DatasetName
from catalog.model.statements import ColumnFlow, DatasetKind, Topic
from catalog.sources.draft import Described, Draft, Feed
from catalog.sources.json_values import parse_json
from catalog.sources.lookml.explores import Reader
from catalog.sources.lookml.expressions import REFERENCE
from catalog.sources.lookml.inheritance import Definition, merged
from catalog.sources.lookml.scope import Scope
from catalog.sources.lookml.syntax import Block, block_of, blocks_of, text_of, texts_of

_SHOWN = ("fields", "dimensions", "measures", "pivots")
_CALCULATED = ("table_calculation", "dimension", "measure")


class Dashboards:
    def __init__(self, draft: Draft, scopes: Sequence[Scope]) -> None:
        self._draft, self._scopes = draft, scopes
        self._offered: dict[DatasetName, set[str]] = {}

    def describe(self, name: DatasetName, definition: Definition) -> Feed:
        described, feed = self._draft.define(name, DatasetKind.DASHBOARD), self._draft.feed(name)
        described.notes.set(Topic.DISPLAY_NAME, text_of(definition.body, "title"))
        described.notes.set(Topic.DESCRIPTION, text_of(definition.body, "description"))
        described.notes.properties({"lookml_file": definition.path})
        described.has_all_columns = not definition.problems
        feed.problems += definition.problems
        feed.hides_sources = bool(definition.problems)
        for element in _elements(definition.body):
            queries = blocks_of(element, "merged_queries")
            for query in queries or ([element] if text_of(element, "explore") else []):
                self._query(described, feed, query, definition.path)
            if queries:
                # A merged result's calculations read the columns that its queries gave.
                shown = {column: [(name, column)] for column in described.columns}
                _calculate(described, feed, _calculations(element, feed), shown)
        for control in blocks_of(definition.body, "filters"):
            if text_of(control, "explore") and (field := text_of(control, "field")):
                query = {key: text_of(control, key) for key in ("model", "explore")}
                self._query(described, feed, {**query, "filters": {field: ""}}, definition.path)
        return feed

    def _query(self, described: Described, feed: Feed, query: Block, path: str) -> None:
        explore, calculations = text_of(query, "explore"), _calculations(query, feed)
        shown = [field for key in _SHOWN for field in texts_of(query, key) if field not in calculations]
        for field in shown:
            described.add_column(field)
        scope = self._scope_of(text_of(query, "model"), explore, path)
        if scope is None:
            feed.hide_sources(f"the explore {explore} was not found in exactly one model of the project")
            return
        source, members = scope.explore_name(explore), scope.members(explore)
        if source not in self._offered:
            self._offered[source] = set(Reader(scope, explore, Feed()).offered())
        feed.sources.add(source)
        filters = [*block_of(query, "filters"), *map(str, block_of(query, "listen").values())]
        filters += REFERENCE.findall(text_of(query, "filter_expression"))
        inner = [field for each in calculations.values() for field, _ in _operands(each)]
        known: dict[str, list[tuple[DatasetName, str]]] = {}
        for field in dict.fromkeys((*shown, *filters, *inner)):
            alias, _, bare = field.rpartition(".")
            own = scope.field_named(members[alias].view, bare) if alias in members else None
            if (column := f"{alias}.{own}") in self._offered[source]:
                known[field] = [(source, column)]
            elif field in calculations or (alias in members and scope.is_input(members[alias].view, bare)):
                known[field] = []
            else:
                feed.problems.append(f"the explore {explore} has no field {field}")
        for field in shown:
            feed.flows += [ColumnFlow(*each, field, subtype="IDENTITY") for each in known.get(field, ())]
            if known.get(field) == []:
                feed.constants.add(field)
        for field in filters:
            feed.flows += [ColumnFlow(*each, None, False, "FILTER") for each in known.get(field, ())]
        # A sort order outlives the field that it was by.
        for field in (each.partition(" ")[0] for each in texts_of(query, "sorts")):
            feed.flows += [ColumnFlow(*each, None, False, "SORT") for each in known.get(field, ())]
        _calculate(described, feed, calculations, known)

    def _scope_of(self, model: str, explore: str, path: str) -> Scope | None:
        """With no model named, it is the one that includes the dashboard."""
        has_models = len(self._scopes) > 1
        able = [
            scope
            for scope in self._scopes
            if explore in scope.explores
            and not scope.explores[explore].is_template
            and (not has_models or (scope.model and model in ("", scope.model)))
        ]
        able = [scope for scope in able if path in scope.paths] or able
        return able[0] if len(able) == 1 else None


def _elements(dashboard: Block) -> list[Block]:
    """An extending dashboard changes an element by giving its name again."""
    found: list[Block] = []
    first: dict[str, int] = {}
    for element in blocks_of(dashboard, "elements"):
        name = text_of(element, "name")
        if name in first and "extends" in dashboard:
            found[first[name]] = merged(found[first[name]], element)
            continue
        if name:
            first[name] = len(found)
        found.append(element)
    return found


def _calculations(query: Block, feed: Feed) -> dict[str, Block]:
    if text := text_of(query, "dynamic_fields"):
        try:
            query = {"dynamic_fields": parse_json(text, strict=False)}
        except (ValueError, RecursionError):
            feed.problems.append("the dynamic_fields of an element are not JSON")
    found = blocks_of(query, "dynamic_fields")
    return {name: each for each in found for key in _CALCULATED if (name := text_of(each, key))}


def _operands(calculation: Block) -> list[tuple[str, bool]]:
    """Each field, and whether its value is used."""
    values = REFERENCE.findall(text_of(calculation, "expression")) + texts_of(calculation, "based_on")
    values += texts_of(calculation, "args")[:1] if "calculation_type" in calculation else []
    conditions = [*block_of(calculation, "filters")]
    conditions += REFERENCE.findall(text_of(calculation, "filter_expression"))
    return [(each, True) for each in values if each] + [(each, False) for each in conditions]


def _calculate(
    described: Described,
    feed: Feed,
    calculations: Mapping[str, Block],
    known: Mapping[str, list[tuple[DatasetName, str]]],
) -> None:
    for name, calculation in calculations.items():
        described.add_column(name)
        kind = text_of(calculation, "type") if "measure" in calculation else ""
        is_count = kind.startswith("count")
        operands = _operands(calculation)
        if not operands:
            feed.constants.add(name)
        for field, direct in operands:
            subtype = "CONDITIONAL" if not direct else "AGGREGATION" if kind else "TRANSFORMATION"
            expression = f"COUNT({field})" if is_count else text_of(calculation, "expression") or None
            sources = [(described.name, field)] if field in calculations else known.get(field, [])
            feed.flows += [ColumnFlow(*each, name, direct, subtype, expression) for each in sources]
