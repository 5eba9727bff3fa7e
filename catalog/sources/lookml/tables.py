"""Where a view's rows come from."""

import re

from catalog.model.names import DatasetName
from catalog.model.namespaces import normalise_namespace, platform_of
from catalog.model.statements import ColumnFlow, DatasetKind, Sql
from catalog.sources.draft import Draft, Feed
from catalog.sources.lookml import explores, liquid
from catalog.sources.lookml.expressions import OWN_TABLE, REFERENCE, table_named, uses_of
from catalog.sources.lookml.scope import Scope
from catalog.sources.lookml.syntax import Block, block_of, blocks_of, filtered_fields, named_in, text_of
from catalog.sources.options import Options
from catalog.sources.text import too_large
from catalog.sql.limits import MAX_CHARACTERS

_TABLE_OF = re.compile(r"\$\{\s*(\w+)\.SQL_TABLE_NAME\s*\}")


class Tables:
    def __init__(self, scope: Scope, options: Options) -> None:
        self.scope, self.place = scope, options.where
        self.dialect = options.dialect or platform_of(normalise_namespace(self.place.namespace)).dialect
        self._written: dict[str, str] = {}

    def written(self, view: str) -> str:
        """What `${view.SQL_TABLE_NAME}` stands for."""
        if view not in self._written:
            # This stands if the view is unknown, or leads back to itself.
            self._written[view] = f"{{{{ {view} }}}}"
            definition = self.scope.views.get(view)
            if definition and self._derivation(view):
                self._written[view] = ".".join(self.scope.derived_table(view))
            elif definition and (given := text_of(definition.body, "sql_table_name")):
                self._written[view] = self.filled(given) + ("\n" if "--" in given else "")
            elif definition and not definition.problems:
                self._written[view] = view
        return self._written[view]

    def filled(self, sql: str) -> str:
        if sum(len(self.written(view)) for view in _TABLE_OF.findall(sql)) > MAX_CHARACTERS:
            raise too_large("SQL with its table names", MAX_CHARACTERS)
        return _TABLE_OF.sub(lambda found: self.written(found[1]), sql)

    def of(self, view: str, feed: Feed) -> list[DatasetName]:
        """The table of a view, or each that Liquid may choose. What is unknown is said in the feed."""
        if self._derivation(view):
            return [self.place.qualify(self.scope.derived_table(view))]
        possible, problems = liquid.texts(self.written(view))
        found = [table_named(each.strip(), self.dialect) for each in possible if each.strip()]
        if not all(found) or not found:
            problems = ["its table is not known", *(problems if self.is_named(view) else ())]
            feed.hides_sources = True
        feed.problems += problems
        return [self.place.qualify(table) for table in found if table]

    def is_named(self, view: str) -> bool:
        return any(key in self.scope.views[view].body for key in ("sql_table_name", "derived_table"))

    def derive(self, draft: Draft, view: str) -> Feed | None:
        """Says what is known of the view's derived table, if it has one."""
        derivation = self._derivation(view)
        if not derivation:
            return None
        name = self.place.qualify(self.scope.derived_table(view))
        described = draft.define(name, DatasetKind.VIEW)
        described.notes.properties({"lookml_view": self.scope.view_name(view).name})
        if sql := text_of(derivation, "sql"):
            possible, problems = liquid.texts(self.filled(sql))
            for number, text in enumerate(possible, 1):
                label = self.scope.view_name(view).name + (f" ({number})" if number > 1 else "")
                # Looker puts other derived tables in a WITH clause, which a leading comma goes on with.
                text = re.sub(r"\A(\s*),", r"\1WITH ", REFERENCE.sub(r"{{ \1 }}", text))
                draft.query(label, Sql(text, self.dialect, self.place, (), name, len(possible) == 1))
            if not problems:
                return None
            draft.feed(name).problems += problems
        elif sources := named_in(derivation, "explore_source"):
            described.has_all_columns = not self.scope.views[view].problems
            for explore, source in sources.items():
                for column in (*named_in(source, "column"), *named_in(source, "derived_column")):
                    described.add_column(column)
                self._from_explore(draft.feed(name), name, explore, source)
        else:
            draft.feed(name).hide_sources("sql_create and create_process are not traced")
        return draft.feed(name)

    def _derivation(self, view: str) -> Block:
        body = self.scope.views[view].body
        table = text_of(body, "sql_table_name")
        return {"sql": table} if table.startswith("(") else block_of(body, "derived_table")

    def _from_explore(self, feed: Feed, name: DatasetName, explore: str, source: Block) -> None:
        if explore not in self.scope.explores:
            feed.hide_sources(f"the explore {explore} was not found")
            return
        reader = explores.Reader(self.scope, explore, feed, self.dialect)
        columns = {key: text_of(body, "field") or key for key, body in named_in(source, "column").items()}
        filters = [
            *filtered_fields(source),
            *(text_of(b, "to_field") for b in blocks_of(source, "bind_filters")),
            *REFERENCE.findall(text_of(source, "expression_custom_filter")),
        ]
        sorts = [*filtered_fields(source, "sorts"), *filtered_fields(source, "sort")]
        for column, field in columns.items():
            reader.draw(field, column, "IDENTITY")
        for field in filters:
            reader.draw(field, None, "FILTER")
        for field in sorts:
            reader.draw(field, None, "SORT")
        reader.draw_conditions({field.partition(".")[0] for field in (*columns.values(), *filters, *sorts)})
        for column, body in named_in(source, "derived_column").items():
            possible, problems = liquid.texts(text_of(body, "sql"))
            for uses in (uses_of(each, self.dialect) for each in possible):
                problems += uses.problems
                if not uses.found and not problems:
                    feed.constants.add(column)
                for use in uses.found:
                    table = name if use.table in (None, OWN_TABLE) else self.place.qualify(use.table or ())
                    feed.flows.append(ColumnFlow(table, use.name, column, *use[2:]))
            feed.problems += [f"{column}: {problem}" for problem in problems]
