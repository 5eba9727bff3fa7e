"""A project, or a part of one, in; items out."""

from collections.abc import Iterator

from catalog.model.names import DatasetName
from catalog.model.records import Item, Notice
from catalog.sources.draft import Draft, Feed
from catalog.sources.git import printable
from catalog.sources.input_file import InputFile
from catalog.sources.lookml.dashboards import Dashboards
from catalog.sources.lookml.explores import describe_explore
from catalog.sources.lookml.folders import others_in
from catalog.sources.lookml.inheritance import definitions
from catalog.sources.lookml.project import Project
from catalog.sources.lookml.scope import NAMESPACE, scopes_of
from catalog.sources.lookml.syntax import text_of
from catalog.sources.lookml.tables import Tables
from catalog.sources.lookml.views import describe_view
from catalog.sources.options import Options
from catalog.sources.text import UnreadableFile
from catalog.sources.wording import first_problems

_PROBLEMS_SHOWN = 3

# The file, what was described, and what feeds it.
_Described = tuple[str, str, Feed | None]


def read_project(file: InputFile) -> Iterator[Item]:
    project = Project(file.path, file.place)
    yield from project.problems
    if file.path.is_dir():
        yield from _passed_over(file)
    if not project.files:
        return
    draft = Draft(file.document)
    draft.whole = project.is_whole
    try:
        described = list(_describe(draft, project, file.options))
    except RecursionError:
        raise UnreadableFile("its extends, sets or table names lead through too many others") from None
    yield draft.harvest(file.place, file.options, None if file.path.is_dir() else file.at)
    yield from dict.fromkeys(
        Notice(project.place_of(path), f"{what}: {_summary(feed)}")
        for path, what, feed in described
        if feed and feed.problems
    )
    if not described and project.is_whole:
        yield Notice(file.place, "it defines no view, dashboard or explore of a model")
    if imported := project.imported():
        yield Notice(
            file.place, f"it imports from other projects, which were not read: {', '.join(imported)}"
        )
    connections = {text_of(project.files[path], "connection") for path in project.models.values()} - {""}
    if len(connections) > 1:
        listed = ", ".join(sorted(connections))
        yield Notice(file.place, f"the tables of all its connections were put in one namespace: {listed}")


def _passed_over(file: InputFile) -> Iterator[Notice]:
    given = set(file.documents.files) - {file.path, *file.path.parents}
    for path in others_in(file.path):
        if given.isdisjoint((path, *path.parents)):
            place = f"{file.place}/{printable(path.relative_to(file.path))}"
            yield Notice(place, "skipped: only LookML is read in a LookML project. Give it by name")


def _describe(draft: Draft, project: Project, options: Options) -> Iterator[_Described]:
    scopes = scopes_of(project)
    in_models = {view for scope in scopes[:-1] for view in scope.views}
    in_explores = {view for scope in scopes[:-1] for view in scope.views if scope.uses_of(view)}
    for scope in scopes:
        tables = Tables(scope, options)
        for view, definition in scope.views.items():
            # What a view means depends on its explores, so a model that has none for it has no say.
            is_idle = view in in_explores and not scope.uses_of(view) and view not in scope.own_views
            if is_idle or (not scope.model and view in in_models):
                continue
            if project.was_given(definition.path) and not definition.is_template:
                yield definition.path, f"the derived table of {view}", tables.derive(draft, view)
                yield definition.path, f"view {view}", describe_view(draft, tables, view)
        for explore, definition in scope.explores.items() if scope.model or not project.models else ():
            if project.was_given(definition.path) and not definition.is_template:
                yield (
                    definition.path,
                    f"explore {explore}",
                    describe_explore(draft, scope, explore, tables.dialect),
                )
    dashboards = Dashboards(draft, scopes)
    for dashboard, definition in definitions("dashboard", project.files, project.files).items():
        if project.was_given(definition.path) and not definition.is_template:
            name = DatasetName(NAMESPACE, f"{project.name}.dashboard.{dashboard}")
            yield definition.path, f"dashboard {dashboard}", dashboards.describe(name, definition)


def _summary(feed: Feed) -> str:
    return first_problems(list(dict.fromkeys(feed.problems)), _PROBLEMS_SHOWN)
