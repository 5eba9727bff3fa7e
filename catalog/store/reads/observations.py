"""What was checked and measured on a dataset."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from catalog.store.reads.pages import WINDOW, Listing, Order
from catalog.store.reads.statements import Parameters

_COLUMNS = "o.name, o.column_name, o.at, o.run_id"


@dataclass(slots=True)
class Observation:
    at: datetime
    name: str
    column: str | None
    observed_at: datetime
    run_id: int | None


@dataclass(slots=True)
class CheckRecord(Observation):
    passed: bool
    severity: str | None
    detail: str | None


@dataclass(slots=True)
class MeasurementRecord(Observation):
    value: float


class AnomalyRecord(NamedTuple):
    name: str
    column: str | None
    observed_at: datetime
    value: float
    expected: float


def _source(table: str) -> str:
    return f"""dataset_names n, LATERAL (
        SELECT * FROM {table} o WHERE o.name_id = n.id AND o.at <= $at {WINDOW}
    ) o WHERE n.dataset_id = parent.id"""


def _newest_first(table: str) -> Order:
    return Order(table, {"o.at": datetime, "o.id": int}, descending=True, indexed=1)


def checks(at: datetime) -> Listing[CheckRecord]:
    return Listing(
        f"{_COLUMNS}, NOT o.failed AS passed, o.severity, o.detail",
        _source("checks"),
        _newest_first("checks"),
        lambda row, at: CheckRecord(at, *row[:7]),
        at,
    )


def measurements(at: datetime) -> Listing[MeasurementRecord]:
    return Listing(
        f"{_COLUMNS}, o.value",
        _source("measurements"),
        _newest_first("measurements"),
        lambda row, at: MeasurementRecord(at, *row[:5]),
        at,
    )


def anomalies(at: datetime, since: datetime) -> Listing[AnomalyRecord]:
    return Listing(
        "o.name, o.column_name, o.at, o.value, o.expected",
        "anomalies o WHERE o.dataset_id = parent.id AND o.at BETWEEN $since AND $at",
        Order("anomalies", {"o.at": datetime, "o.series_id": int}, descending=True),
        lambda row, _: AnomalyRecord(*row[:5]),
        at,
        Parameters(since=since),
    )
