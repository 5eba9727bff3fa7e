"""What is said of a view."""

import re

from catalog.model.names import DatasetName
from catalog.model.statements import ColumnFlow, DatasetKind, Topic
from catalog.sources.draft import Draft, Feed
from catalog.sources.lookml import liquid
from catalog.sources.lookml.expressions import OWN_TABLE, Use, uses_of
from catalog.sources.lookml.fields import Field, presented_with
from catalog.sources.lookml.syntax import text_of, texts_of
from catalog.sources.lookml.tables import Tables

_UNNESTED = re.compile(r"(?:unnest|flatten)\s*\(\s*(?:input\s*=>\s*)?\$\{\s*(\w+)\.(\w+)\s*\}\s*\)", re.I)


def describe_view(draft: Draft, tables: Tables, view: str) -> Feed:
    scope = tables.scope
    definition, name = scope.views[view], scope.view_name(view)
    described = draft.define(name, DatasetKind.SEMANTIC_MODEL)
    described.has_all_columns = not definition.problems
    described.notes.set(Topic.DISPLAY_NAME, text_of(definition.body, "label"))
    described.notes.properties({"lookml_file": definition.path})
    feed = draft.feed(name)
    feed.problems += definition.problems
    feed.hides_sources |= bool(definition.problems)
    tracer = _Tracer(tables, view, feed)
    for field in scope.fields(view).values():
        described.add_column(field.name, field.type)
        described.notes.set(Topic.DESCRIPTION, text_of(field.body, "description"), field.name)
        for tag in texts_of(field.body, "tags"):
            described.notes.label(Topic.TAG, tag, column=field.name)
        tracer.trace(field)
    if tables.is_named(view):
        feed.sources.update(tracer.own_tables())
    return feed


class _Tracer:
    def __init__(self, tables: Tables, view: str, feed: Feed) -> None:
        self._tables, self._scope, self._view, self._feed = tables, tables.scope, view, feed
        self._own: list[DatasetName] | None = None

    def own_tables(self) -> list[DatasetName]:
        if self._own is None:
            self._own = self._tables.of(self._view, self._feed)
        return self._own

    def trace(self, field: Field) -> None:
        feed = self._feed
        flows, problems = len(feed.flows), len(feed.problems)
        for sql in field.operands:
            for use in self._uses(field, sql):
                if field.reshaping and use.subtype == "IDENTITY":
                    use = use._replace(subtype="TRANSFORMATION", expression=f"{field.reshaping}({sql})")
                self._draw(field, use)
        if (flows, problems) == (len(feed.flows), len(feed.problems)) and self._own != []:
            feed.constants.add(field.name)
        for sql in field.conditions:
            for use in self._uses(field, sql):
                self._draw(field, Use(use.table, use.name, False, "CONDITIONAL"))
        for reference, subtype in presented_with(field):
            if reference not in (field.name, f"{self._view}.{field.name}"):
                self._draw(field, Use(None, reference, False, subtype))

    def _uses(self, field: Field, sql: str) -> list[Use]:
        possible, problems = liquid.texts(self._tables.filled(sql))
        found: list[Use] = []
        for uses in (uses_of(each.strip(), self._tables.dialect) for each in possible if each.strip()):
            found += uses.found
            problems += uses.problems
            self._feed.sources.update(map(self._tables.place.qualify, uses.tables))
        self._feed.problems += [f"{field.name}: {problem}" for problem in problems]
        return found

    def _draw(self, field: Field, use: Use) -> None:
        if use.table is None:
            sources = self._fields_meant(field, use.name)
        elif use.table != OWN_TABLE:
            sources = [(self._tables.place.qualify(use.table), use.name)]
        elif (arrays := self._arrays(field)) is not None:
            sources = arrays
            use = use._replace(subtype="TRANSFORMATION") if use.subtype == "IDENTITY" else use
        else:
            sources = [(table, use.name) for table in self.own_tables()]
        self._feed.flows += [ColumnFlow(table, column, field.name, *use[2:]) for table, column in sources]

    def _fields_meant(self, field: Field, reference: str) -> list[tuple[DatasetName, str]]:
        prefix, _, name = reference.rpartition(".")
        found = []
        for view in sorted(self._scope.views_meant(prefix or self._view, self._view)):
            if own := self._scope.field_named(view, name):
                found.append((self._scope.view_name(view), own))
            elif not self._scope.is_input(view, name):
                self._feed.problems.append(f"{field.name}: the field {reference} was not found")
                self._feed.hides_sources |= view != self._view
        return found

    def _arrays(self, field: Field) -> list[tuple[DatasetName, str]] | None:
        """A view that is only ever joined by `sql` has no table: its rows are those of an array."""
        uses = self._scope.uses_of(self._view)
        joins = [(sql, members) for member, members in uses if (sql := text_of(member.join, "sql"))]
        if self._tables.is_named(self._view) or not joins:
            return None
        found = []
        for sql, members in joins:
            array = _UNNESTED.search(sql)
            view = members[array[1]].view if array and array[1] in members else ""
            if array and array[2] in self._scope.fields(view):
                found.append((self._scope.view_name(view), array[2]))
            else:
                self._feed.hide_sources(f"{field.name}: the SQL of its join does not unnest a known field")
        return found
