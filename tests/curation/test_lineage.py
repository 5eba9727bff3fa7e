from datetime import UTC, datetime

import pytest

from tests.curation.mutating import mutate, names, once, refusal
from tests.fold.inputs import column_edges, columns, dataset, day, edges, event, inventory, read

TYPED = [{"name": "x", "type": "INT"}, {"name": "y", "type": "INT"}]


def run(at):
    return event(at, ["a"], [dataset("t", flows={"x": "a.x", "y": "a.y"})])


@pytest.fixture(autouse=True)
def filled(catalog):
    catalog.submit(run(day(1)), inventory({"name": "b", "columns": TYPED}, at=day(1)))


def test_a_removed_edge_stays_out_until_it_is_added_again(catalog):
    once(catalog, "removeLineage", {"source": "a", "target": "t"})
    catalog.submit(run(datetime.now(UTC)), event(datetime.now(UTC), ["a"], ["t"], job="another"))
    assert (edges(catalog), column_edges(catalog), edges(catalog, day(2))) == (set(), set(), {"a>t"})
    assert catalog.rebuild() == 0
    once(catalog, "addLineage", {"source": "a", "target": "t"})
    assert column_edges(catalog) == {"a.x>t.x", "a.y>t.y"}


def test_one_column_edge_is_removed(catalog):
    once(catalog, "removeLineage", {"source": "a.x", "target": "t.x"})
    catalog.submit(run(datetime.now(UTC)))
    assert (edges(catalog), column_edges(catalog)) == ({"a>t"}, {"a.y>t.y"})
    assert read(catalog, "t", "trust { coverage }") == {"trust": {"coverage": 0.5}}


def test_a_declared_edge_outlasts_runs_and_names_its_job(catalog):
    edge = {"source": "b", "target": "t", "job": "manual_export", "operation": "copy"}
    assert once(catalog, "addLineage", edge, edge) == 1
    catalog.submit(run(datetime.now(UTC)))
    found = read(catalog, "b", "downstreamEdges { nodes { claims { evidence operation job { name } } } }")
    assert found["downstreamEdges"]["nodes"] == [
        {"claims": [{"evidence": "DECLARED", "operation": "copy", "job": {"name": "manual_export"}}]}
    ]


def test_a_column_edge_brings_and_takes_its_dataset_edge(catalog):
    edge = {"source": "b.x", "target": "t.x"}
    once(catalog, "addLineage", edge)
    assert edges(catalog) == {"a>t", "b>t"}
    once(catalog, "removeLineage", edge)
    assert edges(catalog) == {"a>t"}


def test_an_edge_joins_two_of_a_kind(catalog):
    assert (
        "two datasets or two columns" in refusal(catalog, "addLineage", {"source": "b.x", "target": "t"})[1]
    )


REPORT = {"namespace": "tableau://bi", "name": "Sales", "externalId": "0042", "kind": "REPORT"}


def test_a_report_is_registered_and_replaced(catalog):
    once(catalog, "putDatasets", REPORT | {"url": "https://bi/42", "sql": "SELECT x AS amount, y FROM t"})
    assert read(catalog, "0042", "name kind url lineageStatus") == {
        "name": "Sales",
        "kind": "REPORT",
        "url": "https://bi/42",
        "lineageStatus": "TRACED",
    }
    assert {"t.x>Sales.amount", "t.y>Sales.y"} < column_edges(catalog)
    once(catalog, "annotate", {"ref": "Sales", "addOwners": ["finance"]})
    once(catalog, "putDatasets", REPORT | {"name": "Revenue", "sql": "SELECT * FROM b"})
    assert edges(catalog) == {"a>t", "b>Revenue"}
    assert set(columns(catalog, "0042")) == {"x", "y"}
    assert read(catalog, "Revenue", "url owners { name }") == {"url": None, "owners": [{"name": "finance"}]}
    assert read(catalog, "Sales", "name") is None
    once(
        catalog,
        "putDatasets",
        REPORT | {"columns": [{"name": "Total", "upstream": ["t.x"]}], "upstream": ["a"]},
    )
    assert edges(catalog) == {"a>t", "a>Sales", "t>Sales"}
    assert list(columns(catalog, "0042")) == ["Total"]
    assert catalog.rebuild() == 0


def test_a_report_that_gains_an_id_stays_one_dataset(catalog):
    once(catalog, "putDatasets", {"namespace": "tableau://bi", "name": "Sales", "sql": "SELECT x FROM a"})
    once(catalog, "putDatasets", REPORT | {"sql": "SELECT x FROM b"})
    assert edges(catalog) == {"a>t", "b>Sales"}
    assert names(catalog.query("{ datasets { nodes { name } } }")["datasets"]) == ["a", "b", "Sales", "t"]


def test_sql_that_cannot_be_traced_is_a_warning_and_a_gap(catalog):
    payload = mutate(catalog, "putDatasets", REPORT | {"sql": "SELECT FROM ) t"})
    assert "does not parse" in payload["warnings"][0]
    assert read(catalog, "Sales", "lineageProblems")["lineageProblems"]


def test_a_reports_secrets_are_not_stored(catalog):
    secret = {"url": "https://app:hunter2@bi/42", "sql": "SELECT x FROM t -- postgres://app:hunter2@db"}
    once(catalog, "putDatasets", REPORT | secret | {"properties": [{"key": "api_key", "value": "hunter2"}]})
    for table in ("statements", "audit_log", "dataset_states"):
        assert not catalog.sql(f"SELECT FROM {table} t WHERE t::text LIKE '%hunter2%'")


def test_a_retired_job_loses_its_edges_until_it_runs_again(catalog):
    def job():
        return catalog.query('{ job(ref: "load") { retiredAt outputs { totalCount } } }')["job"]

    catalog.submit(
        event(day(2), ["b"], ["u"], sql={"query": "SELECT * FROM b"}), event(day(2), ["b"], ["t"], job="x")
    )
    once(catalog, "retireJobs", {"ref": "load"})
    assert (edges(catalog), edges(catalog, day(3))) == ({"b>t"}, {"a>t", "b>t", "b>u"})
    assert job()["retiredAt"] and job()["outputs"] == {"totalCount": 0}
    assert catalog.rebuild() == 0
    catalog.submit(run(datetime.now(UTC)))
    assert (edges(catalog), job()["retiredAt"]) == ({"a>t", "b>t"}, None)
    once(catalog, "retireJobs", {"ref": "load"})
    assert edges(catalog) == {"b>t"}


@pytest.mark.parametrize(
    ("sql", "sources", "status"),
    [
        ("SELECT x FROM a; SELECT y FROM b", {"a", "b"}, "PARTIAL"),
        ("CREATE TEMP TABLE w AS SELECT x FROM a; SELECT x FROM w", {"a"}, "TRACED"),
        ("SELECT x INTO w FROM b; SELECT x FROM w", {"b"}, "TABLE_LEVEL"),
        ("CREATE VIEW other AS SELECT x FROM b", {"b"}, "TRACED"),
        ("DROP TABLE t; SELECT x FROM b", {"b"}, "TRACED"),
    ],
)
def test_a_reports_sql_speaks_of_the_report_alone(catalog, sql, sources, status):
    payload = mutate(catalog, "putDatasets", REPORT | {"sql": sql})
    assert edges(catalog) == {"a>t", *(f"{source}>Sales" for source in sources)}
    assert names(catalog.query("{ datasets { nodes { name } } }")["datasets"]) == ["a", "b", "Sales", "t"]
    assert read(catalog, "Sales", "lineageStatus") == {"lineageStatus": status}
    assert bool(payload["warnings"]) == (status != "TRACED")


def test_two_ids_never_share_a_name_but_may_swap(catalog):
    other = REPORT | {"externalId": "7", "name": "Costs"}
    once(catalog, "putDatasets", REPORT | {"upstream": ["a"]}, other)
    assert "'0042' and '7'" in refusal(catalog, "putDatasets", other | {"name": "Sales"})[1]
    once(catalog, "putDatasets", {"namespace": "tableau://bi", "name": "Sales", "upstream": ["b"]})
    assert edges(catalog) == {"a>t", "b>Sales"}
    once(catalog, "annotate", {"ref": "t", "deprecated": True, "successor": "Sales"})
    node_id = read(catalog, "Sales", "id")["id"]
    once(catalog, "putDatasets", REPORT | {"name": "Costs"}, other | {"name": "Sales"})
    assert read(catalog, "t", "successor { id name }") == {"successor": {"id": node_id, "name": "Costs"}}
