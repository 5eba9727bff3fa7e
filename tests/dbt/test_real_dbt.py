import pytest

from tests.dbt.projects import checks, columns, dataset, flows, ingest, runs, sources, status
from tests.postgres import run_sql
from tests.sources.gitting import Git, march
from tests.sources.reading import read, write

pytestmark = pytest.mark.slow

MODELS = ("stg_customers", "stg_orders", "fct_orders", "customers_v1", "customers_v2", "best_customers")


def test_a_project_that_dbt_builds(catalog, bakery):
    git = Git(bakery.folder)
    sha = git.commit("Add the project", march(1))
    bakery.dbt("build")
    assert ingest(catalog, bakery.folder).notices == read(bakery.folder).notices == []
    for name in (*MODELS, "customer_history"):
        assert dataset(catalog, name, "namespace lineageStatus") == {
            "namespace": bakery.namespace,
            "lineageStatus": "TRACED",
        }
        listed = f"SELECT column_name FROM information_schema.columns WHERE table_name = '{name}'"
        assert columns(catalog, name) == [
            row[0] for row in run_sql(bakery.url, f"{listed} ORDER BY ordinal_position")
        ]
    assert "stg_orders.amount > amount" in flows(catalog, "fct_orders")
    assert f"{bakery.database}.analytics.countries" in sources(catalog, "customers_v1")
    assert runs(catalog)["orders"]["rowsWritten"] == 2
    assert list(checks(catalog, "customers_v2").values()) == [("country", False, "warn")]
    assert list(checks(catalog, "raw.orders").values()) == [("customer_id", True, "error")]
    assert checks(catalog, "raw.customers") == checks(catalog, "stg_customers") == {}
    for name in ("fct_orders", "customer_history"):
        found = dataset(catalog, name, "codeVersions { nodes { commit { sha } } }")["codeVersions"]["nodes"]
        assert found == [{"commit": {"sha": sha}}]

    # Now the incremental model reads itself.
    bakery.dbt("docs", "generate")
    assert ingest(catalog, bakery.folder / "target").notices == []
    assert sources(catalog, "fct_orders") == {f"{bakery.database}.analytics_staging.stg_orders"}
    assert {status(catalog, name) for name in MODELS} == {"TRACED"}
    assert len(runs(catalog)) == 8

    for command in (("docs", "generate"), ("compile",)):
        bakery.dbt(*command)
        assert read(bakery.folder).clean and ingest(catalog, bakery.folder).changed == 0, command

    # Models are found in target/compiled, where dbt writes no snapshot.
    for command in (("compile", "-s", "stg_orders"), ("parse",), ("source", "freshness")):
        bakery.dbt(*command)
        (notice,) = read(bakery.folder).notices
        assert "no compiled SQL for customer_history, so" in notice
        ingest(catalog, bakery.folder)
        assert {status(catalog, name) for name in (*MODELS, "customer_history")} == {"TRACED"}
    assert checks(catalog, "raw.orders")["freshness"] == (None, False, "warn")
    assert catalog.rebuild() == 0


def test_failures_and_a_second_target(catalog, bakery):
    bakery.dbt("build", "--vars", "{break: true}", status=1)
    ingest(catalog, bakery.folder)
    assert runs(catalog)["broken"]["state"] == "FAILED"
    assert "division by zero" in runs(catalog)["broken"]["error"]

    write(bakery.folder / "models/marts/best_customers.sql", "select name from {{ ref('stg_customers') }}")
    bakery.dbt("build", "--target", "dev")
    assert ingest(catalog, bakery.folder).notices == []
    assert flows(catalog, "dev.best_customers") == {"stg_customers.name > name"}
    assert "customers_v2.spent > spent" in flows(catalog, "analytics.best_customers")

    bakery.dbt("compile")
    ingest(catalog, bakery.folder)
    assert dataset(catalog, "broken", "status")["status"] == "DROPPED"
    assert sources(catalog, "broken") == set()
