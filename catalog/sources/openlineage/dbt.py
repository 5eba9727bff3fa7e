"""dbt's integration names some things as tables that are none."""

import re

from catalog.model.names import DatasetName
from catalog.model.statements import ColumnFlow
from catalog.sources.openlineage.datasets import EventDataset

_INLINED = re.compile(r"__dbt__cte__([\w-]+)")


def without_inlined(inputs: list[EventDataset], sql: str | None) -> list[EventDataset]:
    """An ephemeral model is listed as an input. The SQL that it is inlined in shows what it reads."""
    inlined = {name.lower() for name in _INLINED.findall(sql or "")}
    if not inlined:
        return inputs
    return [each for each in inputs if not _is_ephemeral(each, inlined)]


def _is_ephemeral(dataset: EventDataset, inlined: set[str]) -> bool:
    if materialized := dataset.facets.facet("dbt_model").part("config").word("materialized"):
        return materialized == "EPHEMERAL"
    return dataset.name.name.rpartition(".")[2].lower() in inlined


def without_ctes(flows: tuple[ColumnFlow, ...] | None, output: DatasetName) -> tuple[ColumnFlow, ...] | None:
    """dbt qualifies every table, so a bare name is a CTE that the integration did not see through."""
    if not flows or "." not in output.name:
        return flows
    return tuple(flow for flow in flows if "." in flow.source.name) or None
