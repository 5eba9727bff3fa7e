"""The fields of a file's data sources, and what each is made of."""

import dataclasses
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from catalog.model.names import DatasetName
from catalog.model.statements import DatasetKind
from catalog.sources.tableau.formulas import Path, Use, path_of
from catalog.sources.tableau.layers import Column, Field, Read
from catalog.sources.tableau.relations import Relations, paths_in
from catalog.sources.tableau.scope import Scope, is_generated, set_reads

NO_COLUMN = "is tied to no column"

_USER = "{http://www.tableausoftware.com/xml/user}"
_ROW_COUNTS = "__tableau_internal_object_id__"


def filter_paths(element: Element) -> list[Path]:
    """Names inside a filter belong to the data source of its column."""
    column = path_of(element.get("column", ""))
    inner = (
        path if len(path) > 1 and path[0] != _ROW_COUNTS else (*column[:-1][:1], *path)
        for path, _ in set_reads(element)
    )
    return [column, *inner]


def is_calculated(element: Element) -> bool:
    return (
        element.tag == "group" or "parent-model" in element.attrib or element.find("calculation") is not None
    )


def field_of(element: Element) -> Field:
    caption = element.get("caption") or path_of(element.get("name", ""))[-1]
    data_type = element.get("datatype")
    if data_type == "table":
        caption, data_type = f"{caption} (Count)", "integer"
    description = "".join(run.text or "" for run in element.iterfind("desc/formatted-text/run"))
    # Tableau keeps a run of blanks from being trimmed by putting this letter before it.
    description = description.replace("Æ\n", "\n").replace("Æ ", " ")
    return Field(caption, data_type, description or None, hidden=element.get("hidden") == "true")


def is_unnamed(element: Element) -> bool:
    """Made by Tableau for an action or a selection, or typed into a shelf. No list of fields shows it."""
    is_automatic = element.tag == "group" and f"{_USER}auto-column" in element.attrib
    return is_automatic or f"{_USER}unnamed" in element.attrib or "is-adhoc-cluster" in element.attrib


def _is_leftover(element: Element) -> bool:
    """Of a field with no column: Tableau remembers that it was hidden, after the column has gone."""
    return (
        element.get("hidden") == "true" and element.get("datatype") != "table" and not is_calculated(element)
    )


class DataSource:
    """Read in two steps, since a formula may name a field of a data source that comes later."""

    def __init__(self, element: Element, scope: Scope, used: Iterable[Element]) -> None:
        """`used` is what sheets repeat of it, which may be all that a file says of a column."""
        self._element, self.scope = element, scope
        self._declared: dict[Path, Element] = {}
        for holder in (element, *used):
            for each in holder:
                if each.tag in ("column", "group") and (holder is element or not is_unnamed(each)):
                    self._declared.setdefault(path_of(each.get("name", "")), each)
        self._records = {
            path_of(name): record
            for record in element.iterfind("connection/metadata-records/metadata-record")
            if (name := record.findtext("local-name"))
        }
        self._calculated: list[Path] = []
        scope.learn_instances(element)
        for model in element.iterfind("analytic-model"):
            fitted = [path_of(each.get("name", "")) for each in model.iterfind("*/analysis-fields/field")]
            scope.models |= {each.get("name", ""): fitted for each in model.iterfind("name/field")}

    def read_parameters(self) -> None:
        for key in self._declared:
            self._add(key)

    def read_tables(self, relations: Relations) -> None:
        stored: dict[Path, Path] = {
            key: (path_of(record.findtext("parent-name", ""))[-1], record.findtext("remote-name", ""))
            for key, record in self._records.items()
        }
        for each in self._element.iterfind("connection/cols/map"):
            stored.setdefault(path_of(each.get("key", "")), path_of(each.get("value", "")))
        types: dict[Path, str | None] = {}
        taken = set(stored.values())
        for table, relation in relations.by_name.items() if not self._records else ():
            for column, data_type in relation.listed.items():
                if (table, column) not in taken and (column,) not in stored:
                    stored[column,], types[column,] = (table, column), data_type
        for key in dict.fromkeys((*stored, *self._declared)):
            declared = self._declared.get(key)
            if self._records and key not in stored and declared is not None and _is_leftover(declared):
                self.scope.fields[key] = dataclasses.replace(field_of(declared), problems=[NO_COLUMN])
                continue
            added = self._add(key)
            if added is None or key[0] == _ROW_COUNTS:
                continue
            added.data_type = added.data_type or types.get(key)
            if declared is not None and is_calculated(declared):
                self._calculated.append(key)
                continue
            # With one table and no list of its columns, a field has its column's name.
            path = stored.get(key) or (None if self._records else key)
            columns = relations.columns(path) if path else None
            added.reads += map(Read, columns or ())
            if columns is None:
                # The reason has been given once for the whole table.
                added.problems.append("" if path and self.scope.layer.hides_sources else NO_COLUMN)

    def read_published(self, published: DatasetName) -> None:
        layer = self.scope.layer
        layer.sources.add(published)
        layer.kinds[published] = DatasetKind.SEMANTIC_MODEL
        remote = {
            path_of(each.get("column", "")) for each in self._element.iterfind("connection/calculations/*")
        }
        for key in dict.fromkeys((*self._records, *self._declared)):
            added, declared, record = self._add(key), self._declared.get(key), self._records.get(key)
            if added is None or key[0] == _ROW_COUNTS:
                continue
            is_remote = (
                record is not None
                or key in remote
                or (declared is not None and declared.get("layered") == "true")
            )
            if declared is not None and is_calculated(declared) and not (is_remote and added.layer):
                self._calculated.append(key)
            else:
                # The record has the published name, which the workbook may have changed for itself.
                caption = added.caption if record is None else record.findtext("caption") or key[-1]
                added.reads.append(Read(Column(published, caption.strip())))

    def connect(self) -> None:
        scope, element = self.scope, self._element
        for key in self._calculated:
            scope.calculate(scope.fields[key], self._declared[key])
        for key, declared in self._declared.items():
            # A parameter can take its values from a field.
            for attribute in ("source-field", "default-value-field"):
                if found := scope.find(path_of(declared.get(attribute, ""))):
                    scope.fields[key].reads.append(Read(found[0]))
        for relationship in element.iterfind("object-graph/relationships/relationship"):
            scope.shape(scope.layer, paths_in(relationship), Use.JOIN)
        filters = element.findall("filter")
        for extract in element.iterfind("extract[@enabled='true']"):
            scope.layer.properties["tableau.extract"] = True
            filters += extract.iterfind("filter")
        for each in filters:
            scope.shape(scope.layer, filter_paths(each), Use.FILTER)

    def _add(self, key: Path) -> Field | None:
        declared, record = self._declared.get(key), self._records.get(key)
        if is_generated(key) and record is None:
            return None
        added = Field(key[-1]) if declared is None else field_of(declared)
        if record is not None:
            added.data_type = added.data_type or record.findtext("local-type")
            if declared is None or not declared.get("caption"):
                added.caption = record.findtext("caption") or added.caption
        self.scope.fields[key] = added
        return added if declared is not None and is_unnamed(declared) else self.scope.layer.add(added)
