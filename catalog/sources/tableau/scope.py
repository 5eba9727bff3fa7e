"""Which field a formula, a shelf or a filter means by a name."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, MutableMapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from catalog.sources.tableau import formulas
from catalog.sources.tableau.formulas import Path, Use, path_of
from catalog.sources.tableau.layers import Field, Layer, Read

PARAMETERS = "Parameters"
MEASURE_NAMES, MEASURE_VALUES = (":Measure Names",), ("Multiple Values",)
_DERIVATIONS = {"cnt": "Count", "ctd": "CountD", "usr": "User", "med": "Median"}


@dataclass
class Scope:
    """The fields that a formula or a shelf can name, by their internal names."""

    layer: Layer
    # All of the file's data sources, by their internal names.
    others: dict[str, "Scope"]
    fields: MutableMapping[Path, Field] = field(default_factory=dict)
    # A field as a shelf holds it: `[sum:Sales:qk]`.
    instances: MutableMapping[Path, Element] = field(default_factory=dict)
    # The fields that each clustering model is fitted to.
    models: dict[str, list[Path]] = field(default_factory=dict)

    def within(self, others: dict[str, "Scope"]) -> "Scope":
        """For a sheet, which may add fields of its own."""
        return Scope(self.layer, others, ChainMap({}, self.fields), ChainMap({}, self.instances), self.models)

    def find(self, path: Path) -> tuple[Field, str] | None:
        """The field, and the function that a shelf applies to it."""
        scope = self
        if len(path) > 1 and path[0] in self.others:
            scope, path = self.others[path[0]], path[1:]
        if found := scope.fields.get(path):
            return found, "None"
        if (instance := scope.instances.get(path)) is not None:
            found = scope.fields.get(path_of(instance.get("column", "")))
            return (found, instance.get("derivation", "None")) if found else None
        prefix, _, rest = path[-1].partition(":")
        found = scope.fields.get((*path[:-1], rest.rpartition(":")[0]))
        return (found, _DERIVATIONS.get(prefix, prefix.title())) if found else None

    def learn_instances(self, holder: Element) -> None:
        for instance in holder.iterfind("column-instance"):
            self.instances[path_of(instance.get("name", ""))] = instance

    def shape(self, layer: Layer, paths: Iterable[Path], use: Use) -> None:
        for path in paths:
            if found := self.find(path):
                layer.shaping.append(Read(found[0], use))
            elif not is_generated(path):
                layer.problems.append(f"a {use.lower()} uses {_unknown(path)}")

    def calculate(self, made: Field, element: Element) -> None:
        """`element` is a calculation, a group or bin of values, a set or a cluster."""
        calculation = element.find("calculation")
        if calculation is None:
            reads = list(set_reads(element))
        elif calculation.get("class") == "categorical-bin":
            reads = [(path_of(calculation.get("column", "")), Use.TRANSFORMATION)]
        else:
            formula = calculation.get("formula", "")
            reads = formulas.reads_of(formula)
            if calculation.get("class") == "bin":
                sized_by = formulas.reads_of(calculation.get("size-parameter", ""))
                reads = [(path, Use.TRANSFORMATION.of(use)) for path, use in reads + sized_by]
            else:
                made.formula = formulas.with_captions(formula, self._caption).strip()
            if formulas.has_raw_sql(formula):
                made.problems.append(formulas.RAW_SQL)
        if model := element.get("parent-model"):
            reads += ((path, Use.TRANSFORMATION) for path in self.models.get(model, [(model,)]))
        for path, use in reads:
            if found := self.find(path):
                made.reads.append(Read(found[0], use))
            elif not is_generated(path):
                made.problems.append(f"uses {_unknown(path)}")

    def _caption(self, path: Path) -> str | None:
        if (found := self.find(path)) is None:
            return None
        layer = found[0].layer
        is_foreign = layer and layer is not self.layer and path[0] != PARAMETERS
        return formulas.bracketed(*([layer.title] if layer and is_foreign else []), found[0].caption)


def _unknown(path: Path) -> str:
    return f"{path[-1]!r}, which the file does not define"


def is_generated(path: Path) -> bool:
    is_measures = path[-1:] in (MEASURE_NAMES, MEASURE_VALUES)
    return is_measures or path[-1].endswith(" (generated)") or path[-1].startswith("none:Forecast Indicator:")


def set_reads(element: Element) -> Iterator[tuple[Path, Use]]:
    """The fields whose members a set or filter holds, and those that choose among them."""
    for part in element.iter("groupfilter"):
        for attribute in ("level", "field", "expression", "count"):
            use = Use.TRANSFORMATION if attribute in ("level", "field") else Use.CONDITIONAL
            yield from ((path, use) for path, _ in formulas.reads_of(part.get(attribute, "")))
