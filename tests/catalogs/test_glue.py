import base64
import json
import sys

import boto3
import httpx2
import pytest

from catalog.model.records import Sweep
from catalog.model.statements import Aliases, Lineage, Schema
from tests.catalogs.test_datahub import fed, mcp, urn
from tests.fold.inputs import column_edges, columns, dataset, day, edges, event, read
from tests.saas.graph import column_tags, properties, upstream
from tests.sources import reading
from tests.sources.stand_in import Reply, stand_in, visit

ACCOUNT = "123456789012"
GLUE = f"arn:aws:glue:eu-west-1:{ACCOUNT}"
LOGIN = {"AWS_ACCESS_KEY_ID": "testing", "AWS_SECRET_ACCESS_KEY": "not-a-real-key"}


def table(name, names="id", location=None, **more):
    listed = [{"Name": each, "Type": "string"} for each in names.split()]
    storage = {"Columns": listed} | ({"Location": location} if location else {})
    return {"Name": name, "StorageDescriptor": storage} | more


def view(name, names, text, **more):
    return table(name, names, TableType="VIRTUAL_VIEW", ViewOriginalText=text, **more)


def in_athena(sql):
    saved = json.dumps({"originalSql": sql, "catalog": "awsdatacatalog", "schema": "sales"})
    return f"/* Presto View: {base64.b64encode(saved.encode()).decode()} */"


ORDERS = table(
    "orders",
    "id email",
    "s3://lake/sales/orders/",
    Description="One row for each order",
    Owner="finance",
    PartitionKeys=[{"Name": "day", "Type": "date", "Comment": "When it was placed"}],
    Parameters={"classification": "parquet", "recordCount": "12", "api_secret": "hunter22"},
)
SALES = [
    ORDERS,
    table("clicks", location="s3://lake/logs"),
    table("clicks_raw", location="s3://lake/logs/"),
    view("mails", "mail", in_athena('SELECT email AS mail FROM "AwsDataCatalog"."sales"."orders"')),
    view(
        "renamed",
        "number placed",
        "SELECT id, day FROM orders",
        Parameters={"view.query.out.col.0": "id", "view.query.out.col.1": "day"},
    ),
]


@pytest.fixture(autouse=True)
def no_real_aws(monkeypatch, tmp_path):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "none"))
    monkeypatch.delenv("AWS_PROFILE", raising=False)


def harvest(endpoint, url="glue://eu-west-1", **options):
    return visit(url, LOGIN | {"AWS_ENDPOINT_URL": endpoint}, **options)


@pytest.fixture
def endpoint():
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    yield url
    httpx2.post(f"{url}/moto-api/reset")
    server.stop()
    server._server.server_close()


@pytest.mark.slow
def test_a_catalog_on_moto(catalog, endpoint):
    session = boto3.Session(*LOGIN.values(), region_name="eu-west-1")
    glue, formation = (session.client(each, endpoint_url=endpoint) for each in ("glue", "lakeformation"))
    glue.create_database(DatabaseInput={"Name": "sales"})
    formation.create_lf_tag(TagKey="tier", TagValues=["gold"])
    for each in SALES:
        glue.create_table(DatabaseName="sales", TableInput=each)
        # moto fails when asked for the tags of a table that has none.
        tagged = {"Table": {"DatabaseName": "sales", "Name": each["Name"]}}
        formation.add_lf_tags_to_resource(Resource=tagged, LFTags=[{"TagKey": "tier", "TagValues": ["gold"]}])
    url = "glue://eu-west-1?athena=true&tags=true"
    by_path = dataset("sales/orders", "s3://lake")
    by_dbt = dataset("awsdatacatalog.sales.orders", "awsathena://athena.eu-west-1.amazonaws.com")
    catalog.submit(event(day(1), ["raw"], [by_path]), event(day(1), [by_dbt], ["mart"], job="dbt"))

    found = harvest(endpoint, url)
    assert found.refused + found.notices == [] and catalog.submit(*found.items).rejections == []

    ref = f"urn:dataset:{GLUE}:table/sales/orders"
    found = read(catalog, ref, "urn description owners { name } tags { name }")
    assert found["urn"] == ref and found["description"] == "One row for each order"
    assert (found["owners"], found["tags"]) == ([{"name": "finance"}], [{"name": "tier"}])
    assert columns(catalog, ref) == {"id": "string", "email": "string", "day": "date"}
    kept = properties(catalog, ref)
    assert kept["partition_keys"] == "day" and "recordCount" not in kept and "hunter22" not in str(kept)
    assert {each.replace("table/sales/", "") for each in edges(catalog)} == {
        *("raw>orders", "orders>mart", "orders>mails", "orders>renamed", "logs>clicks", "logs>clicks_raw")
    }
    assert {each.replace("table/sales/", "") for each in column_edges(catalog)} == {
        *("orders.email>mails.mail", "orders.id>renamed.number", "orders.day>renamed.placed")
    }
    assert upstream(catalog, "sales.mails.mail") == {f"urn:column:{GLUE}:table/sales/orders:email"}
    assert catalog.submit(*harvest(endpoint, url).items).changed == 0

    glue.delete_table(DatabaseName="sales", Name="mails")
    catalog.submit(*harvest(endpoint, url, include=("sales.orders",)).clean.items)
    assert read(catalog, "sales.mails", "status") == {"status": "DROPPED"}
    assert read(catalog, "sales.clicks", "status") == {"status": "ACTIVE"}
    glue.close()
    formation.close()


class Scripted:
    """For what moto lacks: pages, links, refusals and the tags of columns."""

    def __init__(self, **databases):
        self.databases, self.links, self.denied, self.account = databases, {}, (), ACCOUNT

    def answer(self, request):
        if request.path == "/GetResourceLFTags":
            tags = [{"TagKey": "class", "TagValues": ["secret"]}]
            return {"LFTagsOnColumns": [{"Name": "id", "LFTags": tags}]}
        if request.headers["X-Amz-Target"].endswith("GetDatabases"):
            listed = [{"Name": name, "CatalogId": self.account} for name in self.databases]
            return {"DatabaseList": [each | self.links.get(each["Name"], {}) for each in listed]}
        name, at = request.json["DatabaseName"], int(request.json.get("NextToken", 0))
        if name in self.denied:
            return Reply(400, {"__type": "AccessDeniedException", "Message": "not for you"})
        more = {"NextToken": str(at + 2)} if at + 2 < len(self.databases[name]) else {}
        return {"TableList": self.databases[name][at : at + 2]} | more

    def read(self, *arguments, **options):
        with stand_in(self.answer) as server:
            return harvest(f"http://{server.host}", *arguments, **options)


@pytest.mark.parametrize("reply", [[{}], {"DatabaseList": 1}])
def test_a_reply_of_another_shape_is_refused(reply):
    with stand_in(lambda _: reply) as server:
        [refusal] = harvest(f"http://{server.host}").refused
    assert "get_databases does not have the documented shape" in refusal


def test_links_are_other_names_of_their_targets(catalog):
    link = {"Name": "my_orders", "TargetTable": {"DatabaseName": "sales", "Name": "orders"}}
    glue = Scripted(sales=[ORDERS], mine=[link], shared=[table("rates", location="s3://theirs/rates")])
    glue.links["shared"] = {"TargetDatabase": {"CatalogId": "999999999999", "DatabaseName": "fx"}}
    catalog.submit(*glue.read("glue://eu-west-1?tags=true").clean.items)
    assert read(catalog, "mine.my_orders", "urn") == read(catalog, "sales.orders", "urn")
    theirs = "urn:dataset:arn:aws:glue:eu-west-1:999999999999:table/fx/rates"
    assert columns(catalog, theirs) == {"id": "string"}
    assert read(catalog, "shared.rates", "urn") == read(catalog, theirs, "urn")
    assert column_tags(catalog, "sales.orders")["id"] == {("class", "secret")}


def test_a_refused_database_or_another_account_removes_nothing(catalog):
    glue = Scripted(sales=SALES, staff=[table("people"), table("teams")])
    catalog.submit(*glue.read().clean.items)
    glue.denied, glue.databases["staff"] = ("sales",), [table("teams")]
    found = glue.read()
    assert "not for you" in found.notices[0]
    catalog.submit(*found.items)
    glue.denied, glue.databases, glue.account = (), {"other": [table("t")]}, "999999999999"
    catalog.submit(*glue.read().items)
    statuses = [read(catalog, ref, "status")["status"] for ref in ("renamed", "teams", "people")]
    assert statuses == ["ACTIVE", "ACTIVE", "DROPPED"]
    glue.denied = ("other",)
    found = glue.read()
    assert found.refused and not found.of(Sweep)


@pytest.mark.parametrize("location", ["s3://lake/", "s3://lake/events/dt=2026-01-01"])
def test_a_bucket_or_a_partition_is_no_alias(location):
    found = Scripted(db=[table("t", location=location)]).read().clean
    assert all("glue" in name.namespace for name in found.statements(Aliases)["table/db/t"].names)
    assert [each.namespace for each in found.statements(Lineage)["table/db/t"].sources] == ["s3://lake"]


def test_the_columns_of_table_formats():
    schema = json.dumps({"fields": [{"name": "id", "type": "long"}, {"name": "at", "type": {"type": "map"}}]})
    parts = {"spark.sql.sources.schema.part.0": schema[:9], "spark.sql.sources.schema.part.1": schema[9:]}
    delta = table("delta", "", "s3://lake/x-__PLACEHOLDER__", Parameters=parts | {"table_type": "DELTA"})
    delta["StorageDescriptor"] |= {
        "Columns": [{"Name": "col", "Type": "array<string>"}],
        "SerdeInfo": {"Parameters": {"path": "s3://lake/delta"}},
    }
    iceberg = table("iceberg", "kept gone")
    iceberg["StorageDescriptor"]["Columns"][1]["Parameters"] = {"iceberg.field.current": "false"}
    found = Scripted(db=[delta, iceberg]).read().clean
    assert {
        name: ([field.name for field in schema.fields], schema.complete)
        for name, schema in found.statements(Schema).items()
    } == {"table/db/delta": (["id", "at"], False), "table/db/iceberg": (["kept"], True)}
    assert "delta" in [each.name for each in found.statements(Aliases)["table/db/delta"].names]


def test_a_view_that_cannot_be_read_says_so():
    found = Scripted(db=[view("v", "id", "/* Presto View: bm9wZQ== */")]).read()
    assert found.statements(Lineage)["table/db/v"].hides_sources and "db.v" in found.notices[0]


def test_mistakes(monkeypatch):
    glue = Scripted()
    assert "glue://eu-west-1" in glue.read("glue://eu-west-1/sales").refused[0]
    assert "12 digits" in glue.read("glue://eu-west-1?account=prod").refused[0]
    assert "true or false" in glue.read("glue://eu-west-1?athena=maybe").refused[0]
    assert "no databases" in glue.read().notices[0]
    monkeypatch.setitem(sys.modules, "boto3", None)
    assert "pip install '.[glue]'" in glue.read().refused[0]


def test_a_deleted_table_is_dropped_though_others_name_it_and_its_folder_is_not(catalog):
    glue = Scripted(sales=SALES)
    by_job, folder = dataset("table/sales/orders", GLUE), dataset("sales/orders", "s3://lake")
    catalog.submit(event(day(1), [by_job], ["mart"]), event(day(1), ["raw"], [folder], job="spark"))
    statuses = []
    for glue.databases["sales"] in (SALES, SALES[1:], SALES):
        catalog.submit(*glue.read().clean.items)
        refs = (f"urn:dataset:{GLUE}:table/sales/orders", "urn:dataset:s3://lake:sales/orders")
        statuses.append([read(catalog, ref, "status")["status"] for ref in refs])
    assert statuses == [["ACTIVE", "ACTIVE"], ["DROPPED", "ACTIVE"], ["ACTIVE", "ACTIVE"]]


def test_datahub_meets_a_table_by_its_arn_or_else_by_an_alias(catalog, tmp_path):
    orders, clicks = urn("eu.sales.orders", "glue"), urn("sales.clicks", "glue")
    arn = {"qualifiedName": f"{GLUE}:table/sales/orders"}
    files = {
        "glue.json": [mcp(orders, "datasetProperties", arn)],
        "lineage.json": [fed(clicks, orders)],
        "aliases.json": {"aliases": [["glue:sales.*", f"{GLUE}:sales.*"]]},
    }
    catalog.submit(*Scripted(sales=[ORDERS, table("clicks")]).read().clean.items)
    counts = []
    for name, content in files.items():
        catalog.submit(*reading.read(reading.write(tmp_path / name, json.dumps(content))).clean.items)
        counts.append(catalog.query("{ datasets { totalCount } }")["datasets"]["totalCount"])
    assert counts == [2, 3, 2]
    assert edges(catalog) == {"table/sales/orders>table/sales/clicks"}
