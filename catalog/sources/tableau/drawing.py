"""Layers into statements. A calculation is drawn from the columns at the bottom of it."""

from collections.abc import Iterable, Iterator

from catalog.model.records import Notice
from catalog.model.statements import ColumnFlow, DatasetKind, Topic
from catalog.sources.draft import Draft
from catalog.sources.tableau.formulas import Use
from catalog.sources.tableau.layers import Column, Field, Layer, Read
from catalog.sources.wording import first_problems

_PROBLEMS_SHOWN = 3

_Origins = set[tuple[Column, Use]]


def draw(draft: Draft, layers: Iterable[Layer], place: str) -> Iterator[Notice]:
    for layer in layers:
        _describe(draft, layer)
        if problems := list(dict.fromkeys(_feed(draft, layer))):
            yield Notice(place, f"{layer.title}: {first_problems(problems, _PROBLEMS_SHOWN)}")


def _describe(draft: Draft, layer: Layer) -> None:
    described = draft.define(layer.name, layer.kind)
    described.has_all_columns = bool(layer.fields) or layer.kind is not DatasetKind.SEMANTIC_MODEL
    described.notes.set(Topic.DISPLAY_NAME, layer.title)
    described.notes.properties(layer.properties)
    for field in layer.fields.values():
        described.add_column(field.caption, field.data_type)
        described.notes.set(Topic.DESCRIPTION, field.description, field.caption)
        if field.hidden:
            described.notes.properties({"tableau.hidden": True}, field.caption)
    for name, kind in layer.kinds.items():
        draft.about(name).notes.set(Topic.KIND, kind)
    for name, (title, sql) in layer.queries.items():
        draft.define(name, DatasetKind.VIEW).notes.set(Topic.DISPLAY_NAME, title)
        draft.query(name.name, sql)
    for name, (title, queries) in layer.unions.items():
        draft.define(name, DatasetKind.VIEW).notes.set(Topic.DISPLAY_NAME, title)
        for number, sql in enumerate(queries, 1):
            draft.query(f"{name.name} {number}", sql)


def _feed(draft: Draft, layer: Layer) -> list[str]:
    feed, tracer = draft.feed(layer.name), _Tracer(layer)
    feed.sources |= layer.sources
    for field in layer.fields.values():
        tracer.resolve(field)
        flows = [flow for read in field.reads for flow in tracer.flows(read, field)]
        feed.flows += flows
        if not flows and field not in tracer.unsure:
            feed.constants.add(field.caption)
    for read in layer.shaping:
        feed.flows += tracer.flows(read, None)
    for flow in feed.flows:
        if flow.source in layer.unions:
            draft.about(flow.source).add_column(flow.source_column)
    feed.problems += layer.problems + tracer.problems
    feed.hides_sources = layer.hides_sources
    return feed.problems


class _Tracer:
    """Looks through one layer's own fields, and stops at those of any other."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self._origins: dict[Field, _Origins] = {}
        self.unsure: set[Field] = set()
        self.problems: list[str] = []

    def flows(self, read: Read, target: Field | None) -> Iterator[ColumnFlow]:
        if inner := self._inner(read):
            self.resolve(inner)
        formulas = (each.formula for each in (target, inner) if each and each.formula)
        expression, caption = read.expression or next(formulas, None), target.caption if target else None
        for (dataset, column), use in self._through(read):
            yield ColumnFlow(dataset, column, caption, use.direct, use.value, expression, False)

    def resolve(self, start: Field) -> None:
        """Without recursion, since calculations may be nested to any depth."""
        if start in self._origins:
            return
        path = {start: iter(start.reads)}
        while path:
            field = next(reversed(path))
            read = next(path[field], None)
            if read is None:
                del path[field]
                self._finish(field)
            elif (inner := self._inner(read)) in path:
                self.unsure.add(field)
                self.problems.append(f"the field {field.caption!r} is calculated from itself")
            elif inner and inner not in self._origins:
                path[inner] = iter(inner.reads)

    def _finish(self, field: Field) -> None:
        self._origins[field] = {origin for read in field.reads for origin in self._through(read)}
        self.problems += (f"the field {field.caption!r} {problem}" for problem in field.problems if problem)
        if field.problems or any(self._inner(read) in self.unsure for read in field.reads):
            self.unsure.add(field)

    def _inner(self, read: Read) -> Field | None:
        source = read.source
        return source if isinstance(source, Field) and source.layer in (None, self._layer) else None

    def _through(self, read: Read) -> _Origins:
        source = read.source
        if isinstance(source, Column):
            return {(source, read.use)}
        if source.layer and source.layer is not self._layer:
            return {(Column(source.layer.name, source.caption), read.use)}
        return {(column, read.use.of(use)) for column, use in self._origins.get(source, ())}
