"""What dbt's integration sends, as seen from the real one."""

import pytest

from tests.fold.inputs import column_edges, dataset, day, edges, event, read

DBT = {"integration": "DBT", "jobType": "MODEL", "processingType": "BATCH"}
SQL = """with __dbt__cte__paid as (select amount from db.stg.orders where status = 'paid')
select amount from __dbt__cte__paid"""


@pytest.mark.parametrize("facets", [{}, {"dbt_model": {"config": {"materialized": "ephemeral"}}}])
def test_an_ephemeral_model_is_no_table(catalog, facets):
    output = dataset("db.marts.sales", flows={"amount": "__dbt__cte__paid.amount"})
    catalog.submit(
        event(day(1), [dataset("db.marts.paid", **facets)], [output], jobType=DBT, sql={"query": SQL})
    )
    assert edges(catalog) == {"db.stg.orders>db.marts.sales"}
    assert column_edges(catalog) == {"db.stg.orders.amount>db.marts.sales.amount"}
    assert read(catalog, "db.marts.paid", "name") is None


def test_a_cte_in_column_lineage_is_no_table(catalog):
    output = dataset("db.stg.people", flows={"id": "people.id", "land": "db.raw.lands.name"})
    catalog.submit(event(day(1), ["db.raw.people", "db.raw.lands"], [output], jobType=DBT))
    assert edges(catalog) == {"db.raw.people>db.stg.people", "db.raw.lands>db.stg.people"}
    assert read(catalog, "db.stg.people", "lineageStatus") == {"lineageStatus": "PARTIAL"}


def test_a_test_writes_no_table(catalog):
    catalog.submit(
        event(day(1), ["db.marts.sales"], ["db.audit.unique_id"], jobType=DBT | {"jobType": "TEST"})
    )
    assert (edges(catalog), read(catalog, "unique_id", "name")) == (set(), None)
