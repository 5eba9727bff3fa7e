"""The edges that an inventory declares, and the names at their ends."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, JobName, Place, normalise, parse_column_urn, unquote
from catalog.model.secrets import redact_sql
from catalog.model.statements import ColumnFlow
from catalog.sources.fields import Fields, Keys, Warn, as_text, quoted
from catalog.sources.urls import split_url
from catalog.sources.written_names import dataset_name, job_name

_EDGE_KEYS = Keys(
    source="from sources upstream source_urn",
    target="to targets downstream destination destination_urn",
    source_column="from_column",
    target_column="to_column",
    operation="transformation",
    expression="",
    kind="",
    subtype="",
    masking="",
    job="transformation_job",
)
_IS_DIRECT = {"direct": True, "indirect": False}


@dataclass(frozen=True)
class End:
    dataset: DatasetName
    column: str | None = None


@dataclass(frozen=True)
class Edge:
    source: End
    target: End
    operation: str | None = None
    expression: str | None = None
    job: JobName | None = None
    direct: bool = True
    subtype: str | None = None
    masking: bool | None = None

    @property
    def flow(self) -> ColumnFlow | None:
        if self.source.column is None:
            return None
        return ColumnFlow(
            self.source.dataset,
            self.source.column,
            self.target.column,
            self.direct,
            self.subtype,
            self.expression,
            self.masking,
        )


class Listed:
    """The datasets of one inventory, by the names that its other entries may use for them."""

    def __init__(self) -> None:
        self._by_name: dict[str, dict[int, DatasetName]] = {}
        self._columns: set[tuple[int, str]] = set()

    def add(self, dataset: DatasetName, columns: list[str]) -> None:
        name = normalise(dataset)
        self._by_name.setdefault(name.name.lower(), {}).setdefault(name.id, dataset)
        self._columns.update((name.id, column.lower()) for column in columns)

    def find(self, text: str, where: Place) -> DatasetName | None:
        """The listed dataset of exactly this name, in whichever namespace."""
        qualified = normalise(dataset_name(text, where, "name"))
        if split_url(text) and (listed := self._by_name.get(qualified.name.lower(), {}).get(qualified.id)):
            return listed
        for written in (text,) if split_url(text) else (qualified.name, unquote(text)):
            candidates = self._by_name.get(written.lower(), {})
            matches = [
                name
                for name_id, name in candidates.items()
                if normalise(DatasetName(name.namespace, written)).id == name_id
            ]
            if len(matches) > 1:
                urns = " and ".join(normalise(name).urn for name in matches[:3])
                raise InvalidRecord(f"{quoted(text)} could be {urns}. Write its URN.")
            if matches:
                return matches[0]
        return None

    def dataset(self, value: object, where: Place, field: str) -> DatasetName:
        listed = self.find(value.strip(), where) if _is_bare(value) and isinstance(value, str) else None
        return listed or dataset_name(value, where, field)

    def column(self, value: object, where: Place, field: str) -> End:
        """An end that must be a column."""
        end = self.end(value, where, field)
        if end.column is not None:
            return end
        text = as_text(value, field)
        dataset, _, column = text.rpartition(".")
        if not (dataset and column and _is_bare(text)) or self.find(text, where):
            raise InvalidRecord(
                f"{field}: {quoted(text)} must be a column, as DATASET.COLUMN or a column URN"
            )
        return End(self.dataset(dataset, where, field), unquote(column))

    def end(self, value: object, where: Place, field: str) -> End:
        """A column if it is a column's URN or belongs to a listed dataset; otherwise a dataset."""
        if not isinstance(value, str):
            return End(dataset_name(value, where, field))
        text = value.strip()
        if urn := parse_column_urn(text):
            return End(*urn)
        if _is_bare(text) and not self.find(text, where) and (column := self._listed_column(text, where)):
            return column
        return End(self.dataset(text, where, field))

    def _listed_column(self, text: str, where: Place) -> End | None:
        parts = text.split(".", maxsplit=8)
        for cut in range(len(parts) - 1, 0, -1):
            dataset = self.find(".".join(parts[:cut]), where) if all(parts) else None
            column = unquote(".".join(parts[cut:]))
            # A dataset with a one-part name may share it with a schema.
            if dataset and (cut > 1 or (normalise(dataset).id, column.lower()) in self._columns):
                return End(dataset, column)
        return None


def _is_bare(value: object) -> bool:
    return isinstance(value, str) and not value.strip().lower().startswith("urn:")


def read_edges(record: object, listed: Listed, where: Place, warn: Warn) -> list[Edge]:
    """An entry of `edges`: each of its sources feeds each of its targets."""
    fields = Fields(record, _EDGE_KEYS, warn)
    sources, targets = (_ends(fields, side) for side in ("source", "target"))
    if len(sources) > 1 and len(targets) > 1:
        raise InvalidRecord("several sources need one target, or several targets one source")
    expression = fields.text("expression")
    job = job_name(fields.value("job")) if "job" in fields else None
    direct = fields.choice("kind", _IS_DIRECT, "direct or indirect") is not False
    subtype = fields.text("subtype")
    return [
        Edge(
            *_pair(source, target, fields, listed, where, direct=direct),
            operation=fields.text("operation"),
            expression=expression and redact_sql(expression),
            job=job,
            direct=direct,
            subtype=subtype and subtype.upper(),
            masking=fields.flag("masking"),
        )
        for source in sources
        for target in targets
    ]


def _ends(fields: Fields, side: str) -> list[object]:
    ends = [end for value in fields.values(side) for end in (value if isinstance(value, list) else [value])]
    if not ends:
        raise InvalidRecord(f"{side} is missing")
    return ends


def _pair(
    source: object, target: object, fields: Fields, listed: Listed, where: Place, *, direct: bool
) -> tuple[End, End]:
    """An indirect edge may go from a column to a whole dataset, as a join key does."""
    if "source_column" in fields or "target_column" in fields:
        into = fields.required("target_column") if direct else fields.text("target_column")
        return (
            End(listed.dataset(source, where, "source"), unquote(fields.required("source_column"))),
            End(listed.dataset(target, where, "target"), into and unquote(into)),
        )
    ends = listed.end(source, where, "source"), listed.end(target, where, "target")
    if ends[1].column is None and (ends[0].column is None or not direct):
        return ends
    return listed.column(source, where, "source"), listed.column(target, where, "target")


def read_upstream(value: object, target: End, listed: Listed, where: Place, warn: Warn) -> Edge:
    """An item of the `upstream` list of a dataset or a column."""
    if target.column is not None:
        return Edge(listed.column(value, where, "upstream"), target)
    details = (
        {key: item for key, item in value.items() if _EDGE_KEYS.find(key)}
        if isinstance(value, Mapping)
        else {}
    )
    fields = Fields(details, _EDGE_KEYS, warn)
    end = listed.end(fields.value("source") or value, where, "upstream")
    if end.column is not None:
        raise InvalidRecord(f"upstream: {quoted(value)} is a column. List it under the column that it feeds.")
    source = end.dataset
    if (
        _is_bare(value)
        and source.namespace != target.dataset.namespace
        and not listed.find(str(value), where)
    ):
        warn(f"upstream {quoted(value)} is not listed here, so it is taken to be {normalise(source).urn}")
    edge = Edge(End(source), target, operation=fields.text("operation"))
    return replace(edge, job=job_name(fields.value("job"))) if "job" in fields else edge
