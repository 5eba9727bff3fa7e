"""Column lineage of semantic models and metrics. A metric is a dataset with one column, of its own name."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from catalog.model.secrets import redact_sql
from catalog.model.statements import ColumnFlow, Evidence, Field, Lineage, Said, Schema, Sql
from catalog.sources.dbt.jobs import definer, sql_document
from catalog.sources.dbt.project import Project
from catalog.sources.dbt.scripts import quoted, table_sql
from catalog.sources.dbt.shapes import Column, Element, Json, Node

_REFERENCE = re.compile(
    r"""\b(Dimension|TimeDimension|Entity|Metric)\(\s*+(?:\w++\s*+=\s*+)?['"](\w++)['"]"""
)
_MEASURE_KEYS = ("measure", "base_measure", "conversion_measure")
_METRIC_KEYS = ("numerator", "denominator", "metrics", "metric", "base_metric", "conversion_metric")
# The calculation methods of metrics before dbt 1.6.
_CALLS = {
    "average": "AVG({})",
    "count": "COUNT({})",
    "count_distinct": "COUNT(DISTINCT {})",
    "max": "MAX({})",
    "median": "MEDIAN({})",
    "min": "MIN({})",
    "sum": "SUM({})",
}


class SemanticLayer:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._speaker = replace(project.speaker, evidence=Evidence.PARSED)
        self._metrics = {node.name: node for node in project.own("metric")}
        self._models = {node.name: node for node in project.own("semantic_model")}
        self._elements: dict[str, dict[str, Element]] = {}
        # Each gives a semantic model and one of its columns.
        self._measures: dict[str, tuple[Node, Element]] = {}
        self._aggregated: dict[str, tuple[Node, Element]] = {}
        self._dimensions: dict[tuple[str, str], list[Node]] = {}
        for model in self._models.values():
            self._add_model(model)
        for metric in self._metrics.values():
            self._add_own_measure(metric)

    def _add_model(self, model: Node) -> None:
        dimensions = [each for each in model.dimensions or () if isinstance(each, Element)]
        entities = model.entities or []
        self._elements[model.name] = {each.name: each for each in (*entities, *dimensions)}
        self._measures |= {each.name: self._add_measure(model, each) for each in model.measures or ()}
        keys = [each.name for each in entities if (each.type or "").lower() != "foreign"]
        for key in {*keys, model.primary_entity or ""}:
            for name in self._elements[model.name]:
                self._dimensions.setdefault((key, name), []).append(model)

    def _add_measure(self, model: Node, measure: Element) -> tuple[Node, Element]:
        """A measure may have the name of a dimension that is something else."""
        elements = self._elements[model.name]
        if measure.name in elements and _expression(elements[measure.name]) != _expression(measure):
            measure = replace(measure, name=f"{measure.name}_measure", expr=_expression(measure))
        elements.setdefault(measure.name, measure)
        return model, measure

    def _add_own_measure(self, metric: Node) -> None:
        """Since dbt 1.12 a simple metric says for itself what it aggregates."""
        params = metric.type_params or {}
        own = params.get("metric_aggregation_params")
        if isinstance(own, dict) and (model := self._models.get(str(own.get("semantic_model")))):
            expression = None if params.get("expr") is None else str(params["expr"])
            measure = Element(metric.name, expression, agg=str(own.get("agg")))
            self._aggregated[metric.name] = self._add_measure(model, measure)

    def columns(self, node: Node) -> list[Column]:
        if node.kind == "metric":
            return [Column(node.name)]
        elements = self._elements[node.name].values() if node.kind == "semantic_model" else ()
        return [Column(each.name, each.description, config=each.config) for each in elements]

    def said(self, node: Node) -> list[Said]:
        """Nothing where only the datasets that it depends on are known."""
        project, columns = self._project, self.columns(node)
        if not columns:
            return []
        dataset, schema = project.dataset(node), Schema(tuple(Field(each.name) for each in columns), True)
        said = [Said(dataset, project.speaker, schema, replaces=True)]
        if select := self._select(node):
            sql = Sql(select, project.dialect, project.place, into=dataset)
            return [*said, Said(sql_document(project, node), definer(project, node), sql, replaces=True)]
        return [*said, Said(dataset, self._speaker, self._lineage(node), replaces=True)]

    def _select(self, node: Node) -> str | None:
        """For what is defined by SQL expressions over one table."""
        dialect, parents = self._project.dialect, self._project.parents(node)
        inlines = any(each.is_ephemeral for each in self._project.reached(node))
        if len(parents) != 1 or parents[0].kind in ("metric", "semantic_model") or inlines:
            return None
        if node.kind == "semantic_model":
            values = {name: _expression(each) for name, each in self._elements[node.name].items()}
        elif node.calculation_method in _CALLS and node.expression is not None:
            values = {node.name: _CALLS[node.calculation_method].format(node.expression)}
        else:
            return None
        filters = [
            f"{each.get('field')} {each.get('operator')} {each.get('value')}" for each in node.filters or ()
        ]
        where = f" WHERE {' AND '.join(filters)}" if filters else ""
        sliced_by = [each for each in (node.timestamp, *(node.dimensions or ())) if isinstance(each, str)]
        group = f" GROUP BY {', '.join(sliced_by)}" if sliced_by else ""
        table = table_sql(self._project.parts(parents[0]), dialect)
        names = ", ".join(quoted(name, dialect) for name in values)
        # With aliases, one element's name could be taken for the column that another reads.
        select = "SELECT " + "\n, ".join(values.values()) + f"\nFROM {table}{where}{group}"
        # The first statement keeps the table edge where an expression does not parse.
        return f"SELECT 1 FROM {table}; WITH __elements ({names}) AS ({select}\n) SELECT * FROM __elements"

    def _lineage(self, node: Node) -> Lineage:
        dataset, given = self._project.dataset, node.type_params or {}
        params: Json = dict(given)
        for key in ("conversion_type_params", "cumulative_type_params"):
            params |= given[key] if isinstance(given.get(key), dict) else {}
        measures, metrics = list(_inputs(params, _MEASURE_KEYS)), list(_inputs(params, _METRIC_KEYS))
        found = [self._aggregated.get(node.name), *(self._measures.get(each["name"]) for each in measures)]
        flows = [
            ColumnFlow(
                dataset(model), each.name, node.name, True, "AGGREGATION", f"{each.agg}({each.name})", False
            )
            for model, each in filter(None, found)
        ]
        expression = params.get("expr") or node.expression
        if node.type == "ratio":
            expression = " / ".join(each["name"] for each in (*measures, *metrics))
        text = redact_sql(str(expression)) if expression else None
        used = [self._metrics.get(each["name"]) for each in metrics] if given else self._project.parents(node)
        subtype = "AGGREGATION" if node.type == "cumulative" else "TRANSFORMATION"
        flows += [
            ColumnFlow(dataset(metric), metric.name, node.name, True, subtype, text, False)
            for metric in used
            if metric and metric.kind == "metric"
        ]
        problems = []
        for call, name in _REFERENCE.findall(
            str([node.filter, *(each.get("filter") for each in (*measures, *metrics))])
        ):
            if source := self._referred(call, name, [model for model, _ in filter(None, found)]):
                flows.append(ColumnFlow(dataset(source[0]), source[1], None, False, "FILTER", None, False))
            elif not name.startswith("metric_time"):
                problems.append(f"it is filtered by {name}, which could not be tied to one semantic model")
        inputs = self._project.inputs(node)
        return Lineage(inputs, tuple(dict.fromkeys(flows)), problems=tuple(dict.fromkeys(problems)))

    def _referred(self, call: str, name: str, own: list[Node]) -> tuple[Node, str] | None:
        """`order__customer__region` is the dimension `region` of the model whose key is `customer`."""
        if call == "Metric":
            return (self._metrics[name], name) if name in self._metrics else None
        parts = name.split("__")
        if len(parts) == 1:
            models = [model for model in own if name in self._elements[model.name]]
            return (models[0], name) if len(models) == 1 else None
        # A time dimension may be followed by its grain.
        for key, dimension in reversed(list(pairwise(parts))[-2:]):
            models = self._dimensions.get((key, dimension), [])
            models = [model for model in models if model in own] or models
            if len(models) == 1:
                return models[0], dimension
        return None


def _expression(element: Element) -> str:
    return element.name if element.expr in (None, "") else str(element.expr)


def _inputs(params: Json, keys: tuple[str, ...]) -> Iterator[Json]:
    for key in keys:
        for each in params[key] if isinstance(params.get(key), list) else [params.get(key)]:
            if isinstance(each, dict) and isinstance(each.get("name"), str):
                yield each
