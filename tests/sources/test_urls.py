import pytest

from catalog.model.names import DatasetName, Place
from catalog.sources.written_names import dataset_name


@pytest.mark.parametrize(
    ("url", "namespace", "name"),
    [
        ("s3://lake/raw/x.parquet", "s3://lake", "raw/x.parquet"),
        ("S3A://lake/raw/day=1/", "s3://lake", "raw/day=1"),
        ("gs://lake", "gs://lake", "/"),
        ("abfss://box@a.dfs.core.windows.net/raw", "abfss://box@a.dfs.core.windows.net", "raw"),
        ("hdfs://nn:8020/data/x", "hdfs://nn:8020", "/data/x"),
        ("file:///data/x.csv", "file", "/data/x.csv"),
        ("dbfs:/mnt/x", "dbfs", "/mnt/x"),
        ("kafka://broker/orders.v1", "kafka://broker:9092", "orders.v1"),
        (
            "postgresql://app:hun/ter2@db/shop/stg/orders?sslmode=require",
            "postgres://db:5432",
            "shop.stg.orders",
        ),
        ("postgres://db:5432:shop.stg.orders", "postgres://db:5432", "shop.stg.orders"),
        ("bigquery://project/sales/orders", "bigquery", "project.sales.orders"),
        ("https://example.com/exports/a.csv", "https://example.com", "exports/a.csv"),
    ],
)
def test_a_url_names_its_own_namespace(url, namespace, name):
    assert dataset_name(url, Place("mysql://db", "shop"), "name") == DatasetName(namespace, name)


def test_a_name_beside_its_namespace_is_kept_as_written():
    given = {"namespace": "tableau", "name": "https://bi/views/1"}
    assert dataset_name(given, Place(), "name") == DatasetName(**given)
