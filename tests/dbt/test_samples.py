from collections import Counter

import pytest

from tests.dbt.projects import checks, dataset, flows, ingest, runs, sources
from tests.shared import SAMPLES, needs_shared
from tests.sources.reading import read

pytestmark = needs_shared


@pytest.mark.parametrize(
    ("sample", "statuses", "ref", "flow"),
    [
        # The snapshot is a `*` of a source whose columns are not all known.
        (
            "bike-hire-snowflake-v12",
            {"SOURCE": 2, "TRACED": 6, "PARTIAL": 1},
            "raw_bike_stations",
            "cycle_stations.name > station_name",
        ),
        (
            "jaffle-shop-bigquery-v7",
            {"SOURCE": 3, "TRACED": 5},
            "stg_orders",
            "raw_orders.user_id > customer_id",
        ),
        (
            "jaffle-shop-duckdb-v12",
            {"SOURCE": 6, "TRACED": 42, "TABLE_LEVEL": 3},
            "main.customers",
            "orders.subtotal > lifetime_spend_pretax",
        ),
        (
            "sandbox-postgres-v12",
            {"SOURCE": 4, "TRACED": 6, "TABLE_LEVEL": 6, "UNKNOWN": 2},
            "public.transactions",
            "stg_payments.amount > amount",
        ),
    ],
)
def test_a_public_project_is_traced(catalog, sample, statuses, ref, flow):
    folder = SAMPLES / "dbt" / sample
    assert read(folder).clean.events == []
    ingest(catalog, folder)
    found = catalog.query("{ datasets(first: 100) { nodes { lineageStatus } } }")["datasets"]["nodes"]
    assert Counter(each["lineageStatus"] for each in found) == statuses
    assert flow in flows(catalog, ref)
    assert (runs(catalog), checks(catalog, ref)) == ({}, {})
    assert ingest(catalog, folder).changed == catalog.rebuild() == 0


def test_pagila_has_an_ephemeral_model_a_snapshot_and_freshness(catalog):
    assert ingest(catalog, SAMPLES / "dbt/pagila-postgres-v11").notices == []
    billing = "an-aliased-view-for-monthly-billing"
    assert "customer.email > email" in flows(catalog, billing)
    assert "pagila.public.customer_snapshot" in sources(catalog, billing)
    assert "customer.last_update > dbt_valid_from" in flows(catalog, "customer_snapshot")
    assert dataset(catalog, "actor", "owners { name }") == {"owners": [{"name": "@alice"}]}
    assert checks(catalog, "actor") == {"freshness": (None, True, None)}


def test_a_bare_name_finds_the_table_before_its_semantic_model(catalog):
    ingest(catalog, SAMPLES / "dbt/jaffle-shop-duckdb-v12")
    found = catalog.query("""{
      table: dataset(ref: "customers") { name }
      column(ref: "customers.lifetime_spend") { dataset { name } }
      semantic: dataset(ref: "semantic_model.jaffle_shop.customers") { kind }
      metric: dataset(ref: "food_revenue_pct") { kind }
    }""")
    assert found["table"] == found["column"]["dataset"] == {"name": "jaffle_shop.main.customers"}
    assert (found["semantic"]["kind"], found["metric"]["kind"]) == ("SEMANTIC_MODEL", "METRIC")
