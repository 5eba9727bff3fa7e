"""`addChecks` and `addMeasurements`."""

from datetime import timedelta

import pytest

from catalog.model.times import now
from tests.curation.mutating import mutate, names, once, refusal
from tests.fold.inputs import dataset, day, event, read


@pytest.fixture(autouse=True)
def _orders(catalog):
    catalog.submit(event(day(1), [], [dataset("orders", columns=["Total"]), "copy"]))


def measured(catalog):
    found = read(catalog, "orders", "measurements { nodes { name column value } }")["measurements"]["nodes"]
    return [tuple(each.values()) for each in found]


def audited(catalog):
    found = catalog.query(
        '{ auditLog(filter: {ref: "orders"}) { nodes { field oldValue newValue reason } } }'
    )
    return [tuple(each.values()) for each in found["auditLog"]["nodes"]]


def test_a_check_counts_in_trust_and_in_filters_at_once(catalog):
    failed = {"ref": "orders.total", "name": "not_null", "passed": False, "detail": "by postgres://a:hush@db"}
    assert once(catalog, "addChecks", failed, {"ref": "orders", "name": "unique", "passed": True}) == 2
    found = read(catalog, "orders", "trust { score observations } checks { nodes { name column detail } }")
    assert found["trust"] == {"score": 0.15, "observations": 2}
    check = next(each for each in found["checks"]["nodes"] if each["name"] == "not_null")
    assert check["column"] == "Total"
    assert check["detail"].startswith("by postgres://")
    assert "hush" not in check["detail"]
    assert "postgres" not in str(audited(catalog))
    assert names(catalog.query("{ datasets(filter: {maxTrust: 0.2}) { nodes { name } } }")["datasets"]) == [
        "orders"
    ]
    assert catalog.rebuild() == 0


def test_an_anomalous_measurement_lowers_trust_until_it_is_corrected(catalog):
    def rows(days_ago, value):
        at = start - timedelta(days=days_ago)
        return {"ref": "orders", "name": "row_count", "value": value, "at": at.isoformat()}

    def trust():
        return read(catalog, "orders", "trust { anomalyRate observations }")["trust"]

    start = now()
    mutate(catalog, "addMeasurements", *(rows(ago, 1000 + ago % 3) for ago in range(1, 20)), rows(0, 3))
    assert trust() == {"anomalyRate": 0.05, "observations": 20}
    mutate(catalog, "addMeasurements", rows(0, 1001))
    assert trust() == {"anomalyRate": 0, "observations": 20}


def test_another_value_for_the_same_time_corrects_the_first(catalog):
    rows = {"ref": "orders", "name": "row_count", "at": day(2).isoformat()}
    once(catalog, "addMeasurements", rows | {"value": 1000})
    mutate(catalog, "mergeDatasets", {"ref": "orders", "sameAs": "copy"})
    once(catalog, "addMeasurements", rows | {"value": 100, "reason": "a slip"})
    assert measured(catalog) == [("row_count", None, 100)]
    at = day(2).isoformat()
    assert audited(catalog)[0] == (
        "measurement",
        f"row_count=1000 at {at}",
        f"row_count=100 at {at}",
        "a slip",
    )


def test_an_undated_result_is_a_repeat_only_of_the_last_few_minutes(catalog):
    rows = {"ref": "orders", "name": "row_count"}
    once(catalog, "addMeasurements", rows | {"value": 5, "at": (now() - timedelta(hours=1)).isoformat()})
    for value in (5, 6, 5):
        once(catalog, "addMeasurements", rows | {"value": value})
    assert [value for *_, value in measured(catalog)] == [5, 6, 5, 5]


def test_one_bad_input_stops_them_all(catalog):
    good = {"ref": "orders", "name": "row_count", "value": 1}
    for change, cause in [
        ({"ref": "ordres"}, "urn:dataset:default:orders"),
        ({"name": " "}, "name is empty"),
        ({"at": (now() + timedelta(days=2)).isoformat()}, "in the future"),
        ({"value": 2}, "two results for one time"),
    ]:
        _, message = refusal(catalog, "addMeasurements", good, good | change)
        assert message.startswith("input[1]: ")
        assert cause in message
    endless = 'mutation { addMeasurements(input: [{ref: "orders", name: "n", value: 1e999}]) { changed } }'
    assert "finite" in catalog.http.post("/graphql", json={"query": endless}).json()["errors"][0]["message"]
    assert measured(catalog) == audited(catalog) == []
