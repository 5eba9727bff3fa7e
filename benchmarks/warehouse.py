"""A seeded warehouse: which tables there are, and what feeds what."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import TypeVar

from benchmarks.vocabulary import ATTRIBUTES, DOMAINS, ENTITIES, QUALIFIERS, SUBJECTS, TAGS
from catalog.model.names import DatasetName

NAMESPACE = "postgres://warehouse.example:5432"
COLUMNS = 20
LAYERS = {"raw": 0.15, "staging": 0.2, "core": 0.25, "mart": 0.25, "report": 0.15}
HUBS = 5
HUB_READERS = 0.3
WITH_HISTORY = 0.025
TREE_LEVELS = (4, 16, 80)
LADDER_DEPTH = 30
PLANTED = 1 + sum(TREE_LEVELS) + 2 * (1 + 2 * LADDER_DEPTH)
# Inputs come from this many neighbours in the layer before, which makes diamonds.
_NEIGHBOURHOOD = 12
_SOURCE_NAMES = [(ENTITIES,), (ENTITIES, ENTITIES), (ENTITIES, SUBJECTS), (QUALIFIERS, ENTITIES)]
_DERIVED_NAMES = [
    (ENTITIES, SUBJECTS),
    (QUALIFIERS, ENTITIES, SUBJECTS),
    (ENTITIES, ENTITIES, SUBJECTS),
    (QUALIFIERS, ENTITIES, ENTITIES, SUBJECTS),
]
_LONG_COLUMN = (QUALIFIERS, ENTITIES, ATTRIBUTES)

T = TypeVar("T")


@dataclass(eq=False, slots=True)
class Table:
    schema: str
    short_name: str
    columns: list[str]
    owner: str
    tags: list[str]
    inputs: list["Table"] = field(repr=False)
    has_history: bool = False
    # What it read in the first half of its history, if that was something else.
    former_inputs: list["Table"] = field(default_factory=list, repr=False)

    @property
    def name(self) -> str:
        return f"{self.schema}.{self.short_name}"

    @property
    def urn(self) -> str:
        return DatasetName(NAMESPACE, self.name).urn


class Warehouse:
    """`tables` is in the order that a night builds them."""

    def __init__(self, size: int, seed: int, database: str = "dw") -> None:
        self.tables: list[Table] = []
        self._random = Random(f"{seed} {database}")
        self._database = database
        self._taken: set[tuple[str, str]] = set()
        self.hubs: list[Table] = []
        counts = [round(size * share) for share in LAYERS.values()]
        counts[-1] += size - sum(counts)
        layers: list[list[Table]] = [[]]
        for layer, count in zip(LAYERS, counts, strict=True):
            layers.append([self._layered(layer, n / count, layers[-1]) for n in range(count)])
            if layer == "staging":
                self.hubs = self._random.sample(layers[-1], min(HUBS, count))
        self._close_cycles(layers[4], count=2 + size // 5000)

    @cached_property
    def by_name(self) -> dict[str, Table]:
        return {table.name: table for table in self.tables}

    @property
    def built(self) -> list[Table]:
        """Those that a job writes."""
        return [table for table in self.tables if table.inputs]

    def distances(self, start: Table, *, formerly: bool = False) -> dict[str, int]:
        """The right answer to a downstream walk."""
        readers = defaultdict(list)
        for table in self.tables:
            for source in (formerly and table.former_inputs) or table.inputs:
                readers[source].append(table)
        found, queue = {start: 0}, [start]
        for table in queue:
            for reader in readers[table]:
                if reader not in found:
                    found[reader] = found[table] + 1
                    queue.append(reader)
        return {table.name: found[table] for table in queue[1:]}

    def add(self, layer: str, domain: str, inputs: list[Table]) -> Table:
        schema = f"{self._database}.{domain}_{layer}"
        while (schema, name := self._name(layer)) in self._taken:
            pass
        self._taken.add((schema, name))
        owner = f"{domain}-{self._pick(ENTITIES[:12])}-team"
        tags = sorted({self._pick(TAGS) for _ in range(self._random.randint(1, 3))})
        self.tables.append(table := Table(schema, name, self._columns(inputs), owner, tags, inputs))
        return table

    def _layered(self, layer: str, place: float, before: list[Table]) -> Table:
        domain = DOMAINS[int(place * len(DOMAINS))]
        if not before:
            return self.add(layer, domain, [])
        at = int(place * len(before))
        nearby = before[max(at - _NEIGHBOURHOOD // 2, 0) : at + _NEIGHBOURHOOD // 2]
        inputs = [before[at]]
        if layer != "staging":
            inputs += self._random.choices(nearby, k=self._random.randint(0, 2))
            if self._random.random() < HUB_READERS:
                inputs.append(self._pick(self.hubs))
        table = self.add(layer, domain, list(dict.fromkeys(inputs)))
        table.has_history = self._random.random() < WITH_HISTORY
        if table.has_history and layer != "staging" and self._random.random() < 0.3:
            table.former_inputs = [self._random.choice(nearby)]
        return table

    def _close_cycles(self, marts: list[Table], count: int) -> None:
        """A mart is fed back into what it is built from, below the largest hub."""
        below_hub = [mart for mart in marts if self.hubs[0] in mart.inputs[0].inputs]
        for mart in self._random.sample(below_hub, min(count, len(below_hub))):
            mart.inputs[0].inputs.append(mart)

    def _pick(self, ranked: Sequence[T]) -> T:
        """Early items are much the likelier."""
        return ranked[int(len(ranked) * self._random.random() ** 2)]

    def _name(self, layer: str) -> str:
        patterns = _SOURCE_NAMES if layer in ("raw", "staging") else _DERIVED_NAMES
        return "_".join(map(self._pick, self._random.choice(patterns)))

    def _columns(self, inputs: list[Table]) -> list[str]:
        columns = dict.fromkeys(("id", "created_at", "updated_at"))
        if inputs:
            inherited = [column for table in inputs for column in table.columns[3:]]
            columns |= dict.fromkeys(self._random.sample(inherited, 14))
        while len(columns) < COLUMNS:
            words = (ENTITIES, ATTRIBUTES) if self._random.random() < 0.9 else _LONG_COLUMN
            columns["_".join(map(self._pick, words))] = None
        return list(columns)


class PlantedWarehouse(Warehouse):
    """Also holds three shapes that are the same at every size, so that walks can be compared."""

    def __init__(self, size: int, seed: int) -> None:
        super().__init__(size - PLANTED, seed)
        self.tree = self._plant_tree()
        self.many_paths = self._plant_ladder(crossed=True)
        self.few_paths = self._plant_ladder(crossed=False)

    def _plant_tree(self) -> Table:
        levels = [[self.add("raw", "planning", [])]]
        for width in TREE_LEVELS:
            above = levels[-1]
            levels.append([self.add("mart", "planning", [above[n % len(above)]]) for n in range(width)])
        for level in levels[1:]:
            for table in level:
                table.has_history = True
        for leaf in levels[-1][::4]:
            leaf.former_inputs = [levels[1][0]]
        return levels[0][0]

    def _plant_ladder(self, *, crossed: bool) -> Table:
        """Two tables a level. If each reads both above it, the paths double at every level."""
        top = self.add("raw", "modelling", [])
        pair = [top, top]
        for _ in range(LADDER_DEPTH):
            both = list(dict.fromkeys(pair))
            pair = [self.add("core", "modelling", both if crossed else [above]) for above in pair]
        return top
