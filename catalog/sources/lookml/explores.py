"""What is said of an explore."""

import re
from collections.abc import Iterable, Iterator

from catalog.model.statements import ColumnFlow, DatasetKind, Topic
from catalog.sources.draft import Draft, Feed
from catalog.sources.lookml import liquid
from catalog.sources.lookml.expressions import REFERENCE, references_in, uses_of, without_comments
from catalog.sources.lookml.scope import Scope
from catalog.sources.lookml.syntax import Block, blocks_of, filtered_fields, named_in, text_of, texts_of

_FILTERS = ("sql_always_where", "sql_always_having", "sql_where")
_LIQUID = re.compile(r"\{%[^{]*?%\}|\{\{[^{]*?\}\}")
_READS_TABLE = re.compile(
    r"\bselect\b|\.SQL_TABLE_NAME\b|\bjoin\s++(?!unnest\b|lateral\b|flatten\b|table\s*+\()[\w\"`]",
    re.IGNORECASE,
)
_RAW_COLUMN = re.compile(r"\b(\w+)\.[\w\"`]")


def describe_explore(draft: Draft, scope: Scope, explore: str, dialect: str | None) -> Feed:
    definition, name = scope.explores[explore], scope.explore_name(explore)
    described = draft.define(name, DatasetKind.SEMANTIC_MODEL)
    described.notes.set(Topic.DISPLAY_NAME, text_of(definition.body, "label"))
    described.notes.set(Topic.DESCRIPTION, text_of(definition.body, "description"))
    described.notes.properties({"lookml_file": definition.path})
    feed = draft.feed(name)
    reader = Reader(scope, explore, feed, dialect)
    for member in reader.members.values():
        if member.view in scope.views:
            feed.sources.add(scope.view_name(member.view))
        else:
            feed.problems.append(f"the view {member.view} was not found")
    feed.problems += definition.problems
    feed.hides_sources = bool(feed.problems)
    described.has_all_columns = not feed.problems
    for column in reader.offered():
        alias, _, field = column.rpartition(".")
        joined = reader.members.get(alias)
        if joined and (own := scope.fields(joined.view).get(field)):
            described.add_column(column, own.type)
            reader.draw(column, column, "IDENTITY")
        else:
            feed.problems.append(f"the field {column} is left out: its own name cannot hold a dot")
            described.has_all_columns = False
    reader.draw_conditions(reader.members)
    return feed


class Reader:
    """Draws edges from the fields of an explore's views."""

    def __init__(self, scope: Scope, explore: str, feed: Feed, dialect: str | None = None) -> None:
        self._scope, self._feed, self._body = scope, feed, scope.explores[explore].body
        self.members = scope.members(explore)
        self._base, self._dialect = next(iter(self.members)), dialect

    def draw(self, reference: str, target: str | None, subtype: str, alias: str | None = None) -> None:
        prefix, _, name = reference.rpartition(".")
        alias = prefix or alias or self._base
        member = self.members.get(alias)
        if member and text_of(self._body if alias == self._base else member.join, "sql_table_name"):
            # The view's fields lead to its own table, which is not the one that is read here.
            self._feed.hide_sources(f"{alias}: the table that replaces the view's own is not traced")
        elif member and (own := self._scope.field_named(member.view, name)):
            source = self._scope.view_name(member.view)
            self._feed.flows.append(ColumnFlow(source, own, target, target is not None, subtype))
        elif not (member and self._scope.is_input(member.view, name)):
            self._feed.problems.append(f"the field {reference} was not found")

    def draw_conditions(self, used: Iterable[str]) -> None:
        """The explore's filters, and the joins that it takes to reach these views."""
        waiting = [*used, *texts_of(self._body, "always_join")]
        waiting += self._draw_clauses(self._body, self._base)
        done = {self._base}
        for alias in waiting:
            if alias not in done and alias in self.members:
                done.add(alias)
                join = self.members[alias].join
                waiting += [*self._draw_clauses(join, alias), *texts_of(join, "required_joins")]

    def offered(self) -> list[str]:
        """The fields that `fields` lets through, as `view.field`."""
        found: list[str] = []
        for alias, member in self.members.items():
            own = self._all_of(alias)
            found += self._chosen(own, member.join, alias)
        return self._chosen(found, self._body, self._base)

    def _draw_clauses(self, body: Block, alias: str) -> list[str]:
        """Gives the views that they name."""
        named = [(field, "FILTER") for field in filtered_fields(body, "access_filter")]
        for always in (*blocks_of(body, "always_filter"), *blocks_of(body, "conditionally_filter")):
            named += [(field, "FILTER") for field in filtered_fields(always)]
        for key in ("sql_on", "sql", "sql_foreign_key", *_FILTERS):
            sql = text_of(body, key)
            named += [(field, "FILTER" if key in _FILTERS else "JOIN") for field in references_in(sql)]
            if sql:
                self._check_clause(alias, key, sql)
        if key := text_of(body, "foreign_key"):
            fields = self._scope.fields(self.members[alias].view).values()
            named.append((key if "." in key else f"{self._base}.{key}", "JOIN"))
            named += [(each.name, "JOIN") for each in fields if text_of(each.body, "primary_key") == "yes"]
        for reference, subtype in named:
            self.draw(reference, None, subtype, alias)
        return [reference.partition(".")[0] for reference, _ in named]

    def _check_clause(self, alias: str, key: str, sql: str) -> None:
        """Says so where it reads more than fields."""
        rest = _LIQUID.sub(" ", REFERENCE.sub(lambda found: alias if found[1] == "TABLE" else " ", sql))
        # A join's `sql` is a whole clause, and the others are expressions.
        texts = liquid.texts(sql).possible if key != "sql" else ()
        uses = (use for text in texts if text.strip() for use in uses_of(text, self._dialect).found)
        if _READS_TABLE.search(without_comments(sql)):
            self._feed.hide_sources(f"{alias}: {key} reads a table of its own, which is not traced")
        elif self.members.keys() & _RAW_COLUMN.findall(rest) or any(use.table for use in uses):
            self._feed.problems.append(f"{alias}: {key} names columns and not fields, which is not traced")

    def _all_of(self, alias: str) -> list[str]:
        return [f"{alias}.{name}" for name in self._scope.fields(self.members[alias].view)]

    def _chosen(self, fields: list[str], body: Block, alias: str) -> list[str]:
        if "fields" not in body:
            return fields
        kept = self._listed(texts_of(body, "fields"), alias, fields, {})
        return [each for each in fields if each in kept]

    def _listed(
        self, items: list[str], alias: str, everything: list[str], sets: dict[str, set[str]]
    ) -> set[str]:
        kept: set[str] = set()
        dropped: set[str] = set()
        for item in items:
            meant = self._meant(item.removeprefix("-"), alias, everything, sets)
            (dropped if item.startswith("-") else kept).update(meant)
        return kept - dropped

    def _meant(
        self, item: str, alias: str, everything: list[str], sets: dict[str, set[str]]
    ) -> Iterator[str]:
        prefix, _, name = item.removesuffix("*").rpartition(".")
        if item == "ALL_FIELDS*":
            yield from everything
        elif not prefix and item.endswith("*") and name in self.members:
            yield from self._all_of(name)
        elif (alias := prefix or alias) in self.members and (
            view := self._scope.views.get(self.members[alias].view)
        ):
            if not item.endswith("*"):
                # A dimension group's name stands for all its fields.
                group = named_in(view.body, "dimension_group").get(name)
                fields = self._scope.fields(self.members[alias].view).values()
                yield from (
                    f"{alias}.{each.name}" for each in fields if each.name == name or each.body is group
                )
                return
            if (key := f"{alias}.{name}") not in sets:
                # This stands while the set is read, in case it holds itself.
                sets[key] = set()
                listed = texts_of(named_in(view.body, "set").get(name, {}), "fields")
                sets[key] = self._listed(listed, alias, everything, sets)
            yield from sets[key]
