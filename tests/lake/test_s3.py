import os
from datetime import timedelta

import boto3
import pytest
from moto.server import ThreadedMotoServer

from catalog.model.names import DatasetName
from catalog.model.records import Sweep
from catalog.sources.services import history
from tests.lake.tables import commits, delta_commit, parquet, schemas, story
from tests.openlineage_events import dataset, landed, run_event
from tests.sources.reading import write
from tests.sources.stand_in import visit


class Lake:
    def __init__(self, endpoint):
        self.environment = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret",
        }
        keys = {name.lower(): value for name, value in self.environment.items() if "KEY" in name}
        self.client = boto3.Session(**keys).client("s3", "us-east-1", endpoint_url=endpoint)
        self.client.create_bucket(Bucket="lake")

    def upload(self, folder):
        for file in filter(os.path.isfile, folder.rglob("*")):
            self.client.put_object(Bucket="lake", Key=str(file.relative_to(folder)), Body=file.read_bytes())

    def read(self, path, **more):
        return visit(f"s3://{path}", self.environment, **more)


@pytest.fixture(scope="module")
def lake():
    with pytest.MonkeyPatch.context() as patch:
        for name in [each for each in os.environ if each.startswith("AWS_")]:
            patch.delenv(name)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        made = Lake(f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        yield made
        made.client.close()
        server.stop()


def test_a_prefix_gives_its_datasets_as_spark_names_them(lake, catalog, tmp_path):
    for day in (1, 2):
        parquet(tmp_path / f"raw/events/dt={day}/h=0/part-0.parquet", id=range(50_000))
    delta_commit(tmp_path / "raw/orders", 0, 0, add=["a"], columns=["id"])
    write(tmp_path / "raw/price list.csv", "sku,price\nA,1\n")
    write(tmp_path / "raw/tables.csv", "table,column,type\norders,id,INT\n")
    parquet(tmp_path / "raw2/other.parquet", id=[1])
    lake.upload(tmp_path)
    lake.client.put_object(Bucket="lake", Key="raw/events/", Body=b"")
    result = lake.read("lake/raw/")
    assert [each.said[0].subject for each in result.harvests] == [
        DatasetName("s3://lake", f"raw/{name}") for name in ("price list.csv", "events", "orders")
    ]
    assert [list(each) for each in schemas(result)] == [["sku", "price"], ["id", "dt", "h"], ["id"]]
    assert not result.refused and "header is that of an inventory" in result.notices[0]
    assert len(lake.read("lake/raw", source="csv").clean.harvests) == 4
    assert len(lake.read("lake/raw", include=("*/orders",)).clean.harvests) == 1
    assert schemas(lake.read("lake/raw2/other.parquet").clean) == [{"id": "long"}]
    event = run_event([dataset("/raw/events/dt=1", "s3a://lake")], [dataset("raw/orders", "s3://lake")])
    catalog.submit(landed(event), *result.items)
    assert catalog.query("{ datasets { totalCount } }") == {"datasets": {"totalCount": 3}}
    assert catalog.submit(*lake.read("lake/raw").items).changed == 0


def test_it_resumes_after_the_commits_that_it_has_read(lake, tmp_path, monkeypatch):
    delta_commit(tmp_path / "log/t", 0, 0, add=["a"], columns=["id"])
    delta_commit(tmp_path / "log/t", 1, 1, add=["b"])
    lake.upload(tmp_path)
    first = lake.read("lake/log").clean
    assert story(lake.read("lake/log", position=first.position)) == story(first) != []
    monkeypatch.setattr(history, "OVERLAP", -timedelta(minutes=1))
    later = lake.read("lake/log", position=first.position).clean
    assert (commits(later), schemas(later), len(later.harvests)) == ([], [], 1)


def test_a_failed_read_removes_nothing_and_keeps_its_place(lake, tmp_path):
    parquet(tmp_path / "mixed/good.parquet", id=[1])
    write(tmp_path / "mixed/bad.parquet", "junk")
    lake.upload(tmp_path)
    assert len(lake.read("lake/mixed").harvests) == 1
    for path, reason in (
        ("lake/mixed", "s3://lake/mixed/bad.parquet: is not Parquet"),
        ("lake/Mixed", "nothing under this prefix"),
        ("absent", "NoSuchBucket"),
        ("key:dummy-secret@lake", "credentials in the AWS variables"),
        ("lake?endpoint=localhost", "write the endpoint as"),
    ):
        result = lake.read(path)
        assert reason in result.refused[0]
        assert (result.of(Sweep), result.position) == ([], None)
