"""From a real change, through the alert route, to a receiver."""

import pytest

from tests.alerts.raised import ago, checked, measured
from tests.contracts import inputs as contracts
from tests.fold.inputs import event, inventory

EVENTS = (
    "schema_change",
    "edge_lost",
    "run_failure",
    "check_failure",
    "anomaly",
    "staleness",
    "contract_breach",
    "new_pii_flow",
)


@pytest.mark.parametrize("watched", ["orders", "board"])
def test_each_kind_arrives_once(sender, receiver, watched):
    def mutate(name, given):
        sender.query(f"mutation {{ {name}(input: [{{{given}}}]) {{ changed }} }}")

    def put(*columns):
        fields = ", ".join(f'{{name: "{each}"}}' for each in columns)
        mutate("putDatasets", f'namespace: "default", name: "orders", columns: [{fields}]')

    def heard(*items):
        sender.submit(*items)
        receiver.got.clear()
        sender.deliver()
        return sorted(each.json["type"] for each in receiver.got)

    put("id", "total")
    sender.submit(
        inventory({"name": "board", "upstream": ["orders"]}, {"name": "raw", "columns": ["email"]}),
        event(ago(5), ["rates"], ["orders"]),
        *contracts.items(contracts.contract({"name": "id"}, {"name": "total"})),
        *(measured("orders", 24 * days, row_count=1000 + days % 3) for days in range(1, 30)),
    )
    for each in EVENTS:
        wish = {"node_id": watched, "event": each, "webhook": receiver.url}
        assert sender.http.post("/api/lineage/alert", json=wish).status_code == 201

    put("id", "total", "contact")
    assert heard() == ["schema_change"]
    mutate("addLineage", 'source: "raw.email", target: "orders.contact"')
    assert heard() == ["new_pii_flow"]
    mutate("removeLineage", 'source: "rates", target: "orders"')
    assert heard() == ["edge_lost"]
    put("id", "contact")
    assert heard() == ["contract_breach", "schema_change"]
    assert heard(checked("orders", 1, passed=False)) == ["check_failure"]
    assert heard(measured("orders", 1, row_count=3)) == ["anomaly"]
    assert heard(event(ago(1), [], ["orders"], kind="FAIL")) == ["run_failure"]
    target = {"name": "orders", "properties": {"freshness.warn_after": "1h"}}
    assert heard(inventory(target, path="targets.yml")) == ["staleness"]
    assert heard() == []
