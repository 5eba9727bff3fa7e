"""catalog.json: the tables as dbt found them in the warehouse."""

import math
from collections.abc import Iterator, Mapping
from datetime import datetime

from catalog.model.records import Measurement, Record
from catalog.sources.dbt.project import Project
from catalog.sources.dbt.results import observed
from catalog.sources.dbt.shapes import Catalog, WarehouseTable

# Each adapter has its own names. Redshift's `size` is in blocks, and is left out.
_MEASURED = {
    **dict.fromkeys(("row_count", "num_rows", "rows"), "row_count"),
    **dict.fromkeys(("bytes", "num_bytes"), "byte_count"),
}


def tables_in(project: Project, catalog: Catalog) -> dict[str, WarehouseTable]:
    """Those that are where the manifest has them. The catalog may be of another target, or older."""
    found = {}
    for key, table in ((catalog.sources or {}) | (catalog.nodes or {})).items():
        node = project.nodes.get(key)
        if node is None or not project.has_dataset(node):
            continue
        expected = {"database": node.database, "schema": node.schema, "name": node.alias or node.identifier}
        pairs = ((str(table.metadata.get(part) or ""), name or "") for part, name in expected.items())
        # BigQuery lists the shards of `events_*` as one table.
        if all(not one or not other or _plain(one) == _plain(other) for one, other in pairs):
            found[key] = table
    return found


def _plain(name: str) -> str:
    return name.strip('"`*').lower()


def measurements(
    project: Project, tables: Mapping[str, WarehouseTable], at: datetime, place: str
) -> Iterator[Record]:
    for key, table in tables.items():
        dataset = project.dataset(project.nodes[key])
        found = tuple(
            Measurement(dataset, _MEASURED[name], value, at)
            for name, stat in (table.stats or {}).items()
            if name in _MEASURED
            and stat.get("include", True)
            and (value := _count(stat.get("value"))) is not None
        )
        if found:
            yield Record(f"{place}: {key}", (observed(project, dataset, at),), measurements=found)


def _count(value: object) -> float | None:
    """Spark gives text, such as `1024 bytes`."""
    try:
        number = float(str(value).split()[0])
    except (ValueError, IndexError):
        return None
    return number if math.isfinite(number) and number >= 0 else None
