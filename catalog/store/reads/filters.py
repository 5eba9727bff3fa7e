"""Filters on datasets and columns, as SQL conditions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from catalog.model.errors import CatalogError
from catalog.model.ids import digest
from catalog.model.names import INDEXED_LENGTH, LabelKind, LabelName, sort_key
from catalog.model.namespaces import namespace_key, normalise_namespace
from catalog.model.platforms import OTHER_SCHEMES
from catalog.model.times import PRESENT, now
from catalog.store.health import IN_STATE
from catalog.store.reads.statements import Parameters, holds

_WITH_STATE = f"d JOIN dataset_states s ON s.dataset_id = d.id AND {holds('s')}"
# What `dataset_condition` expects in the FROM clause.
DATASETS = f"datasets {_WITH_STATE}"
NOT_DROPPED = "s.status <> 'DROPPED'"
_LAST_CHARACTER = "\U0010ffff"


@dataclass(frozen=True)
class DatasetFilter:
    """Fields combine with AND, and None says nothing. A list matches any of its values."""

    namespaces: Sequence[str] | None = None
    platforms: Sequence[str] | None = None
    kinds: Sequence[str] | None = None
    statuses: Sequence[str] | None = None
    lineage_statuses: Sequence[str] | None = None
    owners: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    terms: Sequence[str] | None = None
    name_prefix: str | None = None
    min_trust: float | None = None
    max_trust: float | None = None
    health: Sequence[str] | None = None
    has_owner: bool | None = None
    # Each is a key with a value, or with None for any value.
    properties: Sequence[tuple[str, str | None]] | None = None
    tag_values: Sequence[tuple[str, str | None]] | None = None
    all_of: Sequence["DatasetFilter"] = ()
    excluding: "DatasetFilter | None" = None

    @cached_property
    def is_empty(self) -> bool:
        return not self.all_of and replace(self, all_of=()) == DatasetFilter()

    @property
    def names_statuses(self) -> bool:
        return self.statuses is not None or any(part.names_statuses for part in self.all_of)


@dataclass(frozen=True)
class ColumnFilter:
    names: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    terms: Sequence[str] | None = None
    dataset: DatasetFilter = DatasetFilter()


def dataset_condition(wanted: DatasetFilter, parameters: Parameters, at: datetime = PRESENT) -> str:
    """A condition on `DATASETS`, whose values go into `parameters`. Dropped datasets must be asked for."""
    parameters["at"] = at
    condition = _condition(wanted, parameters, negated=False)
    return condition if wanted.names_statuses else f"{NOT_DROPPED} AND {condition}"


def passes(dataset_id: str, condition: str) -> str:
    """True or null, by one lookup. Given a name prefix, Postgres might read all datasets that have it."""
    return f"""(
        SELECT true FROM (SELECT * FROM datasets WHERE id = {dataset_id} OFFSET 0) {_WITH_STATE}
        WHERE {condition} LIMIT 1
    )"""


def column_condition(wanted: ColumnFilter, parameters: Parameters, at: datetime) -> str:
    """A condition on `DATASETS` and `columns c`."""
    parts = [dataset_condition(wanted.dataset, parameters, at)]
    if wanted.names is not None:
        parts.append(f"c.name_id = ANY({parameters.add([digest(name.lower()) for name in wanted.names])})")
    for kind, names in ((LabelKind.TAG, wanted.tags), (LabelKind.TERM, wanted.terms)):
        if names is not None:
            parts.append(_assigned("column", f"a.subject_id = c.id AND {_labels(kind, names, parameters)}"))
    return " AND ".join(parts)


def require_present(at: object, what: str, stored: str = "trust scores") -> None:
    if at != PRESENT:
        raise CatalogError(f"{what} cannot be used with asOf: only present {stored} are stored.")


def _condition(wanted: DatasetFilter, parameters: Parameters, negated: bool) -> str:
    parts = [
        *_names(wanted, parameters),
        *_states(wanted, parameters),
        *_assignments(wanted, parameters),
        *_trust(wanted, parameters, negated),
        *_health(wanted, parameters),
        *(_condition(part, parameters, negated) for part in wanted.all_of),
    ]
    if wanted.excluding is not None:
        parts.append(f"NOT {_condition(wanted.excluding, parameters, not negated)}")
    return f"({' AND '.join(parts) or 'true'})"


def _names(wanted: DatasetFilter, parameters: Parameters) -> Iterator[str]:
    if wanted.namespaces is not None:
        ids = list({digest(spelling) for name in wanted.namespaces for spelling in _spellings(name)})
        # Only a plain equality lets the index give the rows in order.
        yield "d.namespace_id = " + (
            parameters.add(ids[0]) if len(ids) == 1 else f"ANY({parameters.add(ids)})"
        )
    if wanted.platforms is not None:
        platforms = [OTHER_SCHEMES.get(name.lower(), name.lower()) for name in wanted.platforms]
        yield f"d.platform IS NOT NULL AND d.platform = ANY({parameters.add(platforms)})"
    if wanted.name_prefix:
        start = sort_key(wanted.name_prefix)
        yield f"d.sort_key BETWEEN {parameters.add(start)} AND {parameters.add(start + _LAST_CHARACTER)}"
        if len(wanted.name_prefix) > INDEXED_LENGTH:
            yield f"starts_with(lower(d.name), lower({parameters.add(wanted.name_prefix)}))"


def _spellings(namespace: str) -> set[str]:
    """The stored spellings that share one `namespace_key`."""
    key = namespace_key(normalise_namespace(namespace))
    others = (re.sub("^mssql", "sqlserver", key), re.sub("^hdfs://[^/]*", r"\g<0>:8020", key))
    return {key, *(other for other in others if namespace_key(other) == key)}


def _states(wanted: DatasetFilter, parameters: Parameters) -> Iterator[str]:
    for column, values in (
        ("kind", wanted.kinds),
        ("status", wanted.statuses),
        ("lineage_status", wanted.lineage_statuses),
    ):
        if values is not None:
            yield f"s.{column} = ANY({parameters.add(list(values))})"
    if wanted.properties is not None:
        yield _any_of(
            f"s.properties ? {parameters.add(key)}"
            if value is None
            else f"s.properties @> {parameters.add({key: value})}"
            for key, value in wanted.properties
        )


def _any_of(conditions: Iterable[str]) -> str:
    return f"({' OR '.join(conditions) or 'false'})"


def _assignments(wanted: DatasetFilter, parameters: Parameters) -> Iterator[str]:
    for kind, names in (
        (LabelKind.OWNER, wanted.owners),
        (LabelKind.TAG, wanted.tags),
        (LabelKind.TERM, wanted.terms),
    ):
        if names is not None:
            yield _assigned("dataset", _labels(kind, names, parameters))
    if wanted.tag_values is not None:
        matches = (
            _labels(LabelKind.TAG, [tag], parameters)
            + ("" if value is None else f" AND a.value = {parameters.add(value)}")
            for tag, value in wanted.tag_values
        )
        yield _assigned("dataset", _any_of(matches))
    if wanted.has_owner is not None:
        yield ("" if wanted.has_owner else "NOT ") + _assigned("dataset", "a.label_kind = 'owner'")


def label_ids(kind: LabelKind, names: Sequence[str]) -> list[int]:
    return list({LabelName(kind, name.strip()).id for name in names})


def _labels(kind: LabelKind, names: Sequence[str], parameters: Parameters) -> str:
    return f"a.label_id = ANY({parameters.add(label_ids(kind, names))})"


def _assigned(subject_kind: str, condition: str) -> str:
    return (
        f"EXISTS (SELECT FROM assignments a WHERE a.holder_id = d.id AND a.subject_kind = '{subject_kind}' "
        f"AND {condition} AND {holds('a')})"
    )


def _trust(wanted: DatasetFilter, parameters: Parameters, negated: bool) -> Iterator[str]:
    """A score is stored a moment after its dataset. Until then the dataset stays in, under `not` too."""
    for operator, bound in ((">=", wanted.min_trust), ("<=", wanted.max_trust)):
        if bound is not None:
            require_present(parameters["at"], "minTrust or maxTrust")
            scored = "EXISTS (SELECT FROM trust_scores t WHERE t.dataset_id = d.id AND"
            within = f"t.score {operator} {parameters.add(bound)}"
            yield f"{scored} {within})" if negated else f"NOT {scored} NOT {within})"


def _health(wanted: DatasetFilter, parameters: Parameters) -> Iterator[str]:
    if wanted.health is not None:
        require_present(parameters["at"], "The filter health", "health states")
        parameters.setdefault("clock", now())
        yield _any_of(condition for state, condition in IN_STATE.items() if state in wanted.health)
