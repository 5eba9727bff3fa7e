"""Datasets that repeat one another's work. Lineage finds them, and their SQL then confirms or clears them."""

import asyncio
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from catalog.model.statements import Sql
from catalog.store.reads import recipes
from catalog.store.reads.datasets import DatasetRecord, load_datasets
from catalog.store.reads.filters import DatasetFilter
from catalog.store.reads.recipes import Flow, Recipe
from catalog.store.reads.snapshot import Snapshot

if TYPE_CHECKING:
    from catalog.insight.sql_shapes import Shape

# SQL beyond this is not parsed in one request, and its findings stay unconfirmed.
MAX_SQL_CHARACTERS = 1_000_000
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"\.?|`[^`]*`\.?|\d[\w.]*|\w+\.?|\S""")
_MASKED_LITERALS = {"?", "'?'"}


@dataclass(slots=True)
class Redundancy:
    kind: str
    # For a copy, the original comes first.
    datasets: list[DatasetRecord]
    # Each has one name for each dataset.
    matching_columns: list[list[str]]
    confirmed: bool

    @property
    def sort_key(self) -> str:
        last = self.datasets[-1]
        return f"{last.name[:200].lower()} {last.id} {self.kind}"


async def find_redundancies(snapshot: Snapshot, wanted: DatasetFilter, at: datetime) -> list[Redundancy]:
    candidates = await recipes.candidates(snapshot, wanted, at)
    copies = [(each.passes_on, each) for each in candidates if each.passes_on and _keeps_names(each)]
    groups = await asyncio.to_thread(_alike, candidates)
    suspects = {each.dataset_id for group in groups for each in group} | {c.dataset_id for _, c in copies}
    datasets = await load_datasets(snapshot, suspects | {original for original, _ in copies}, at)
    code = await recipes.sql_behind(snapshot, suspects, at)
    shapes = await asyncio.to_thread(_shapes, code, datasets)
    found = [
        Redundancy(
            "COPY",
            [datasets[original], datasets[copy.dataset_id]],
            [[name, name] for name in sorted({flow.source_name for flow in copy.flows})],
            copy.dataset_id in shapes,
        )
        for original, copy in copies
        if not any(shapes.get(copy.dataset_id, ()))
    ]
    for group in (part for whole in groups for part in _split(whole, shapes)):
        group.sort(key=lambda each: (datasets[each.dataset_id].name, each.dataset_id))
        columns = sorted(map(list, zip(*map(_column_names, group), strict=True)))
        members = [datasets[each.dataset_id] for each in group]
        found.append(Redundancy("SAME_LOGIC", members, columns, all(each.id in shapes for each in members)))
    return found


def _keeps_names(recipe: Recipe) -> bool:
    names = {flow.source_name.lower() for flow in recipe.flows}
    return len(names) == recipe.width and all(
        flow.source_name.lower() == (flow.target_name or "").lower() for flow in recipe.flows
    )


def _step(flow: Flow) -> tuple[int, bool, str, tuple[str, ...]]:
    """A flow without the names that its author was free to choose."""
    tokens = () if flow.subtype == "IDENTITY" else _TOKEN.findall(flow.expression or "")
    words = [
        token if token[0] == "'" else token.strip('"`').lower()
        for token in tokens
        if token[0].isdigit() or not token.endswith(".")
    ]
    if len(words) == len("a=b") and words[1] == "=":
        words.sort()
    return flow.source_id, flow.direct, flow.subtype or "", tuple(words)


def _by_column(recipe: Recipe) -> dict[str | None, tuple[tuple[int, bool, str, tuple[str, ...]], ...]]:
    steps = defaultdict(set)
    for flow in recipe.flows:
        steps[flow.target_name].add(_step(flow))
    return {name: tuple(sorted(found)) for name, found in steps.items()}


def _column_names(recipe: Recipe) -> list[str]:
    """In an order that is the same for datasets that are made alike."""
    return [name for _, name in sorted((steps, name) for name, steps in _by_column(recipe).items() if name)]


def _alike(candidates: Sequence[Recipe]) -> list[list[Recipe]]:
    groups: dict[Hashable, list[Recipe]] = defaultdict(list)
    for recipe in candidates:
        columns = _by_column(recipe)
        if all(_is_legible(*step[2:]) for steps in columns.values() for step in steps):
            rows = columns.pop(None, ())
            groups[recipe.width, rows, frozenset(Counter(columns.values()).items())].append(recipe)
    return [group for group in groups.values() if len(group) > 1]


def _is_legible(subtype: str, words: tuple[str, ...]) -> bool:
    return subtype == "IDENTITY" or (bool(words) and _MASKED_LITERALS.isdisjoint(words))


def _split(group: list[Recipe], shapes: Mapping[int, frozenset["Shape"]]) -> Iterator[list[Recipe]]:
    """Those whose SQL is not at hand join the others only if the others all agree."""
    parts = defaultdict(list)
    for recipe in group:
        parts[shapes.get(recipe.dataset_id)].append(recipe)
    for part in [group] if len(parts.keys() - {None}) <= 1 else parts.values():
        if len(part) > 1 and any(recipe.is_wanted for recipe in part):
            yield part


def _shapes(
    code: Mapping[int, list[Sql]], datasets: Mapping[int, DatasetRecord]
) -> dict[int, frozenset["Shape"]]:
    """Of the statements that write each dataset, where those can be picked out."""
    from catalog.insight.sql_shapes import UNNAMED, shapes  # sqlglot is slow to import

    parsed: dict[Sql, dict[str, list[Shape]]] = {}
    found, room = {}, MAX_SQL_CHARACTERS
    for dataset_id, texts in sorted(code.items()):
        table, own = datasets[dataset_id].name.rpartition(".")[2].lower(), set["Shape"]()
        for sql in texts:
            if sql not in parsed:
                room -= len(sql.text)
                parsed[sql] = shapes(sql) if room >= 0 else {}
            unnamed = parsed[sql].get(UNNAMED, [])
            own.update(parsed[sql].get(table) or (unnamed if len(unnamed) == 1 else ()))
        if own:
            found[dataset_id] = frozenset(own)
    return found
