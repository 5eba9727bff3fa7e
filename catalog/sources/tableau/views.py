"""Sheets, dashboards and stories: the fields that each shows, and those that choose its rows."""

import re
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from catalog.sources.tableau import formulas
from catalog.sources.tableau.datasources import field_of, filter_paths, is_calculated
from catalog.sources.tableau.formulas import PART, Path, Use, path_of
from catalog.sources.tableau.layers import Field, Layer, Read
from catalog.sources.tableau.scope import MEASURE_NAMES, MEASURE_VALUES, PARAMETERS, Scope, is_generated

_QUALIFIED = re.compile(rf"{PART}(?>\.{PART})++")
_IN_TEXT = re.compile(rf"<({_QUALIFIED.pattern})>")
_SHEET_IN_TOOLTIP = re.compile(r'<Sheet name="([^"]*)"')
_SORTS = ("sort", "computed-sort", "manual-sort", "natural-sort", "alphabetic-sort", "shelf-sort-v2")
_SORT_KEYS = ("column", "using", "dimension-to-sort", "measure-to-sort-by")
_UNCHANGED = ("None", "User", "Attribute", "Attr")


class View:
    def __init__(self, element: Element, layer: Layer, scopes: Mapping[str, Scope]) -> None:
        self._element, self.layer = element, layer
        own: dict[str, Scope] = {}
        own.update((key, scope.within(own)) for key, scope in scopes.items())
        self._scope = Scope(layer, own)
        self._shown: set[Field] = set()
        typed_in = []
        for used in element.iter("datasource-dependencies"):
            if scope := own.get(used.get("datasource", "")):
                scope.learn_instances(used)
                for column in used.iterfind("column"):
                    key = path_of(column.get("name", ""))
                    if key not in scope.fields and is_calculated(column):
                        scope.fields[key] = field_of(column)
                        typed_in.append((scope, scope.fields[key], column))
        for scope, field, column in typed_in:
            scope.calculate(field, column)

    def read_sheet(self, blends: list[Element], shared_filters: Mapping[str, Element]) -> None:
        """A filter that several sheets share is kept apart from them, and they name only its column."""
        sheet, layer, scope = self._element, self.layer, self._scope
        keys = [each.get("name", "") for each in sheet.iterfind("table/view/datasources/datasource")]
        keys = [key for key in keys if key != PARAMETERS]
        for key in keys:
            if key in scope.others:
                layer.sources.add(scope.others[key].layer.name)
            else:
                layer.hide_sources(f"it uses the data source {key!r}, which the file does not define")
        shown = list(dict.fromkeys(self._on_shelves()))
        sliced = [each.text or "" for each in sheet.iterfind("table/view/slices/column")]
        filters = {column: shared_filters[column] for column in sliced if column in shared_filters}
        filters |= {each.get("column", ""): each for each in sheet.iterfind("table/view/filter")}
        filtered = [
            *map(path_of, sliced),
            *(path for each in filters.values() for path in filter_paths(each)),
        ]
        sorts = (each for each in sheet.iterfind("table/view//*") if each.tag in _SORTS)
        sorted_by = [path_of(each.attrib[key]) for each in sorts for key in _SORT_KEYS if each.get(key)]
        if any(path[-1:] == MEASURE_VALUES for path in shown):
            shown += self._measures({*filtered, *sorted_by})
        for path in shown:
            self._show(path)
        scope.shape(layer, dict.fromkeys(filtered), Use.FILTER)
        scope.shape(layer, sorted_by, Use.SORT)
        for blend in blends:
            if blend.get("source") in keys and blend.get("target") in keys:
                self._blend(blend)

    def read_dashboard(self) -> None:
        """A filter or parameter control shows its field's values, as a title can."""
        for zone in self._element.iter("zone"):
            if (zone.get("type-v2") or zone.get("type")) in (
                "filter",
                "paramctrl",
                "highlighter",
                "setMembership",
            ):
                self._show(path_of(zone.get("param", "")))
        for path in self._in_text():
            self._show(path)

    def embedded(self) -> list[str]:
        """The names of the views that it holds."""
        element = self._element
        zones = (zone for zone in element.iter("zone") if not (zone.get("type-v2") or zone.get("type")))
        names = [zone.get("name") for zone in zones]
        names += (point.get("captured-sheet") for point in element.iter("story-point"))
        for tooltip in element.iter("customized-tooltip"):
            names += _SHEET_IN_TOOLTIP.findall("".join(tooltip.itertext()))
        return list(dict.fromkeys(filter(None, names)))

    def _on_shelves(self) -> Iterator[Path]:
        sheet = self._element
        for shelf in ("rows", "cols", "pages/column"):
            for each in sheet.iterfind(f"table/{shelf}"):
                yield from map(path_of, _QUALIFIED.findall(each.text or ""))
        for each in sheet.iterfind("table/panes/pane/encodings/*[@column]"):
            yield path_of(each.attrib["column"])
        for each in sheet.iterfind("table/panes/pane/reference-line[@value-column]"):
            yield path_of(each.attrib["value-column"])
        yield from self._in_text()

    def _in_text(self) -> Iterator[Path]:
        for text in self._element.iter("formatted-text"):
            yield from map(path_of, _IN_TEXT.findall("".join(run.text or "" for run in text)))

    def _measures(self, used_otherwise: set[Path]) -> list[Path]:
        """Measure Values holds the members of the filter on Measure Names, or else every measure."""
        named: list[Path] = []
        for each in self._element.iterfind("table/view/filter"):
            if path_of(each.get("column", ""))[-1:] == MEASURE_NAMES:
                members = (part.get("member", "") for part in each.iter("groupfilter"))
                named = [path_of(re.sub(r"\\(.)", r"\1", member)) for member in members if member]
                if named and each.find(".//groupfilter[@function='except']") is None:
                    return named
        measures = (
            (used.get("datasource", ""), *path_of(instance.get("name", "")))
            for used in self._element.iter("datasource-dependencies")
            for instance in used.iterfind("column-instance[@type='quantitative']")
        )
        return [path for path in measures if path not in named and path not in used_otherwise]

    def _show(self, path: Path) -> None:
        found = self._scope.find(path)
        if found is None:
            if not is_generated(path) and path != ("",):
                self.layer.problems.append(f"it shows {path[-1]!r}, which the file does not define")
            return
        field, function = found
        self._shown.add(field)
        read = Read(field, Use.IDENTITY)
        if function not in _UNCHANGED:
            expression = f"{function.upper()}({formulas.bracketed(field.caption)})"
            read = Read(field, formulas.use_by(function), expression)
        scope = self._scope.others.get(path[0])
        instance = scope.instances.get(path[1:]) if scope else None
        if instance is not None and (table_calculations := instance.findall("table-calc")):
            read = read._replace(use=read.use.of(Use.TRANSFORMATION))
            for each in (part for whole in table_calculations for part in whole.iter()):
                along = self._scope.find(path_of(each.get("ordering-field") or each.get("field") or ""))
                if along and along[0] is not field and (each.tag == "order" or each.get("ordering-field")):
                    self.layer.show(Read(along[0], Use.WINDOW), field)
        self.layer.show(read, field)

    def _blend(self, blend: Element) -> None:
        """A link is active where its field is in the view, unless someone switched it on or off."""
        switched_on, switched_off = (
            {
                found[0]
                for each in self._element.iterfind(f".//join-lod-{kind}-overrides/column")
                if (found := self._scope.find(path_of(each.text or "")))
            }
            for kind in ("include", "exclude")
        )
        for link in blend.iterfind("column-mapping/map"):
            ends = {
                found[0]
                for end in ("key", "value")
                if (found := self._scope.find(path_of(link.get(end, ""))))
            }
            if ends & (self._shown | switched_on) and not ends & switched_off:
                self.layer.shaping += (Read(end, Use.JOIN) for end in ends)
