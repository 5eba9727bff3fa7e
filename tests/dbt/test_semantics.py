import pytest

from tests.dbt.projects import Shop, flows, ingest, sources, status


@pytest.mark.parametrize(
    "adapter",
    ["snowflake", "duckdb", "bigquery", "redshift", "databricks", "clickhouse", "sqlserver", "oracle"],
)
def test_an_element_reads_the_table_and_not_another_element(catalog, tmp_path, adapter):
    shop = Shop(tmp_path, adapter=adapter)
    dimensions = [{"name": "day", "expr": "sold_at"}, {"name": "weekday", "expr": "day"}]
    measures = [{"name": "last_day", "expr": "day", "agg": "max"}, {"name": "n", "expr": 1, "agg": "sum"}]
    table = shop.source("orders")
    shop.add("semantic_models", "semantic_model", "sales", [table], dimensions=dimensions, measures=measures)
    assert ingest(catalog, shop.save()).notices == []
    assert flows(catalog, "sales") == {
        "orders.sold_at > day",
        "orders.day > weekday",
        "orders.day > last_day",
    }
    assert status(catalog, "sales") == "TRACED"


def test_an_expression_that_does_not_parse_keeps_the_table_edge(catalog, shop):
    shop.add(
        "semantic_models",
        "semantic_model",
        "sales",
        [shop.staged],
        dimensions=[{"name": "a", "expr": "case ("}],
    )
    [notice] = ingest(catalog, shop.save()).notices
    assert "does not parse" in notice.message and "semantic_model.shop.sales" in notice.place
    assert sources(catalog, "sales") == {"dw.analytics.stg_orders"}
    assert status(catalog, "sales") != "TRACED"


def test_an_old_metric_is_shaped_by_its_timestamp_and_dimensions(catalog, tmp_path):
    shop = Shop(tmp_path)
    about = {
        "calculation_method": "sum",
        "expression": "cents",
        "timestamp": "sold_at",
        "dimensions": ["city"],
    }
    shop.add("metrics", "metric", "takings", [shop.source("orders")], **about)
    assert ingest(catalog, shop.save()).notices == []
    assert flows(catalog, "takings") == {"orders.cents > takings"}
    assert flows(catalog, "takings", "INDIRECT") == {"orders.sold_at > None", "orders.city > None"}
