"""Assertions, tests, metrics and statistics."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from catalog.model.errors import InvalidRecord
from catalog.model.names import DatasetName, RunName
from catalog.model.records import Check, DatasetUse, Measurement
from catalog.model.times import parse_time
from catalog.sources.openlineage.datasets import EventDataset
from catalog.sources.openlineage.parts import Part

_DATASET_COUNTS = {"rowCount": "row_count", "bytes": "byte_count", "fileCount": "file_count"}
_COLUMN_COUNTS = {"nullCount": "null_count", "distinctCount": "distinct_count"}
_COLUMN_NUMBERS = ("count", "sum", "min", "max")
_TEST_RESULTS = {"PASS": True, "SUCCESS": True, "FAIL": False, "WARN": False, "ERROR": False}

_Result = tuple[Part, str, str | None, bool]


def read_assertions(dataset: EventDataset, at: datetime, run: RunName | None) -> list[Check]:
    checks: dict[tuple[str, str | None], Check] = {}
    for facet in dataset.wherever("dataQualityAssertions"):
        for check in _checks(_assertions(facet), dataset.name, at, run):
            key = (check.name, check.column)
            if key not in checks or not check.passed:
                checks[key] = check
    return list(checks.values())


def _assertions(facet: Part) -> Iterator[_Result]:
    for assertion in facet.parts("assertions"):
        name = assertion.text("name") or assertion.text("expectationType") or assertion.name("assertion")
        passed = assertion.flag("success")
        if not assertion.has("success"):
            assertion.warn("success", "is missing")
        if name and passed is not None:
            yield assertion, name, assertion.text("column"), passed


def read_tests(facet: Part, dataset: DatasetName, at: datetime, run: RunName) -> list[Check]:
    return list(_checks(_tests(facet), dataset, at, run))


def _tests(facet: Part) -> Iterator[_Result]:
    for test in facet.parts("tests"):
        name, status = test.name("name"), test.word("status") or ""
        if status not in _TEST_RESULTS and not status.startswith("SKIP"):
            test.warn("status", "must be pass, fail or skip")
        elif name and status in _TEST_RESULTS:
            yield test, name, None, _TEST_RESULTS[status]


def _checks(
    results: Iterator[_Result], dataset: DatasetName, at: datetime, run: RunName | None
) -> Iterator[Check]:
    seen: Counter[tuple[str, str | None]] = Counter()
    for part, name, column, passed in results:
        # Two range checks on one column are two checks, and one must not hide the other's failure.
        seen[name, column] += 1
        distinct = name if seen[name, column] == 1 else f"{name} #{seen[name, column]}"
        severity = part.text("severity")
        yield Check(dataset, distinct, passed, at, column, severity and severity.lower(), _detail(part), run)


def _detail(result: Part) -> str | None:
    values = ", ".join(f"{key} {text}" for key in ("expected", "actual") if (text := result.text(key)))
    return ": ".join(filter(None, (result.text("description"), values))) or None


def read_metrics(dataset: EventDataset, at: datetime, run: RunName | None) -> list[Measurement]:
    values = {
        (name, column): value
        for facet in dataset.wherever("dataQualityMetrics")
        for name, column, value in _metrics(facet)
        if value is not None
    }
    return [
        Measurement(dataset.name, name, float(value), at, column, run)
        for (name, column), value in values.items()
    ]


def _metrics(facet: Part) -> Iterator[tuple[str, str | None, float | None]]:
    for key, name in _DATASET_COUNTS.items():
        yield name, None, facet.count(key)
    if last_updated := facet.text("lastUpdated"):
        try:
            yield "last_updated", None, parse_time(last_updated, "lastUpdated").timestamp()
        except InvalidRecord:
            facet.warn("lastUpdated", "must be an ISO 8601 time in the past")
    for column, metrics in facet.parts_by_column("columnMetrics"):
        for key, name in _COLUMN_COUNTS.items():
            yield name, column, metrics.count(key)
        for name in _COLUMN_NUMBERS:
            yield name, column, metrics.number(name)
        quantiles = metrics.part("quantiles")
        for fraction in quantiles.members:
            yield f"quantile_{fraction}", column, quantiles.number(fraction)


def read_use(dataset: EventDataset, *, is_output: bool) -> DatasetUse | None:
    version = rows = size = None
    for facet in dataset.wherever("version"):
        version = facet.text("datasetVersion")
    for facet in dataset.wherever("outputStatistics" if is_output else "inputStatistics"):
        rows, size = facet.count("rowCount"), facet.count("size")
    if version is None and rows is None and size is None:
        return None
    return DatasetUse(dataset.name, is_output, version, rows, size)
