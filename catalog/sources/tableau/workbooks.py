"""The XML of a workbook or a data source, as layers."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from catalog.model.names import DatasetName
from catalog.model.statements import DatasetKind
from catalog.sources.options import Options
from catalog.sources.tableau.datasources import DataSource
from catalog.sources.tableau.formulas import Use
from catalog.sources.tableau.layers import Layer, Names, Read
from catalog.sources.tableau.publishing import NAMESPACE, location_of, published_source
from catalog.sources.tableau.relations import Relations, Surroundings
from catalog.sources.tableau.scope import PARAMETERS, Scope
from catalog.sources.tableau.views import View


class Workbook:
    """A `.tds` is read as a workbook that holds one data source and no views."""

    def __init__(
        self, root: Element, name: DatasetName, title: str, folder: str | None, options: Options
    ) -> None:
        self._root, self._title, self._names = root, title, Names(name)
        self._location = location_of(root, options.where.namespace)
        names_database = options.has_namespace and options.where.namespace.partition(":")[0] != NAMESPACE
        where = options.where if names_database else None
        self._around = Surroundings(self._names, where, folder, self._use_parameter)
        self._scopes: dict[str, Scope] = {}
        self._used: dict[str, list[Element]] = defaultdict(list)
        for used in root.iter("datasource-dependencies"):
            self._used[used.get("datasource", "")].append(used)

    def layers(self) -> list[Layer]:
        is_workbook = self._root.tag == "workbook"
        elements = self._root.findall("datasources/datasource") if is_workbook else [self._root]
        keyed = {each.get("name") or each.get("formatted-name", ""): each for each in elements}
        parameters = self._source(PARAMETERS, keyed.pop(PARAMETERS, Element("datasource")))
        parameters.read_parameters()
        sources = [self._connected(key, element) for key, element in keyed.items()]
        for source in (parameters, *sources):
            source.connect()
        layers = [source.scope.layer for source in sources] + self._views()
        if parameters.scope.layer.fields:
            layers.append(parameters.scope.layer)
        for layer in layers if is_workbook else ():
            layer.properties["tableau.workbook"] = self._title
        return layers

    def _source(self, key: str, element: Element) -> DataSource:
        title = element.get("caption") or (self._title if element is self._root else key)
        name = self._names.root if element is self._root else self._names.new("datasources", title)
        self._scopes[key] = Scope(Layer(name, title, DatasetKind.SEMANTIC_MODEL), self._scopes)
        return DataSource(element, self._scopes[key], self._used[key])

    def _connected(self, key: str, element: Element) -> DataSource:
        source = self._source(key, element)
        connection = element.find("connection")
        if connection is None:
            connection = Element("connection", {"class": "missing"})
        proxy = next(
            (each for each in connection.iter("connection") if each.get("class") == "sqlproxy"), None
        )
        published = None if proxy is None else published_source(element, proxy, self._location)
        if published and published.content_url:
            source.read_published(published.name)
        else:
            source.read_tables(Relations(element, connection, source.scope.layer, self._around))
        return source

    def _use_parameter(self, layer: Layer, key: str) -> str:
        parameter = self._scopes[PARAMETERS].fields.get((key,))
        if parameter is None:
            return key
        layer.shaping.append(Read(parameter, Use.FILTER))
        return parameter.caption

    def _views(self) -> list[Layer]:
        blends = self._root.findall("datasource-relationships/datasource-relationship")
        shared = {each.get("column", ""): each for each in self._root.iterfind("shared-views/*/filter")}
        views: dict[str, View] = {}
        dashboards = self._root.findall("dashboards/dashboard")
        # Stories hold dashboards, so they come last.
        dashboards.sort(key=lambda each: each.get("type") == "storyboard")
        for element in (*self._root.iterfind("worksheets/worksheet"), *dashboards):
            title = element.get("name", "")
            kind = DatasetKind.REPORT if element.tag == "worksheet" else DatasetKind.DASHBOARD
            views[title] = View(element, Layer(self._names.new(title), title, kind), self._scopes)
            if kind is DatasetKind.REPORT:
                views[title].read_sheet(blends, shared)
            else:
                views[title].read_dashboard()
        for view in views.values():
            for title in view.embedded():
                if title not in views:
                    view.layer.hide_sources(f"it holds the sheet {title!r}, which the file does not define")
                elif views[title] is not view:
                    view.layer.embed(views[title].layer, views[title].layer.fields.values())
        return [view.layer for view in views.values()]
