import gzip
import json

import pytest

from catalog.model.names import Place
from catalog.model.statements import Schema
from tests.dbt.projects import Shop, ingest, sources
from tests.sources.reading import read, write

NOISE = (
    "README.md",
    "packages.yml",
    "logs/dbt.log",
    "macros/cents.sql",
    "dbt_packages/utils/dbt_project.yml",
    "dbt_packages/utils/models/spine.sql",
    "integration_tests/dbt_project.yml",
    "target/run/shop/models/stg_orders.sql",
    "target/compiled/shop/models/stg_orders.sql",
    "target/graph_summary.json",
)


@pytest.fixture
def built(shop):
    for path in NOISE:
        write(shop.folder / path, "create table noise as select * from {{ this }}")
    write(shop.folder / "models/schema.yml", "datasets:\n  - name: noise\n")
    shop.save()
    shop.save_catalog((shop.raw, "id cents"))
    shop.save_results((shop.staged, "success"))
    return shop


def test_a_project_is_read_once_and_alike_however_it_is_named(built):
    folder, target = built.save_files(), built.target
    expected = read(folder).clean
    assert (len(expected.harvests), len(expected.events)) == (1, 2)
    files = [target / name for name in ("manifest.json", "catalog.json", "run_results.json")]
    for paths in (
        [target],
        [folder.parent],
        [folder / "dbt_project.yml"],
        files,
        [folder, target],
        *zip(files),
    ):
        found = read(*paths).clean
        assert [each.document for each in found.harvests] == [expected.harvests[0].document], paths
        assert (found.said, found.events) == (expected.said, expected.events), paths


def test_a_target_folder_that_was_copied_away_gives_no_noise(built, tmp_path):
    found = read(built.target.rename(tmp_path / "artifacts")).clean
    assert (len(found.harvests), len(found.events)) == (1, 2)


def test_a_folder_holds_several_projects_and_other_files(catalog, built, tmp_path):
    built.save_files()
    other = Shop(tmp_path / "other", name="other")
    other.source("visits")
    other.model("visited", "select id from {{ source('visits') }}")
    other.save(tmp_path / "other/prod-manifest.json")
    write(tmp_path / "load.sql", "insert into b (x) select x from a")
    assert len(read(tmp_path).clean.harvests) == 3
    for _ in range(2):
        assert ingest(catalog, tmp_path, origin="monorepo").notices == []
        assert sources(catalog, "visited") == {"dw.raw.visits"}
    write(tmp_path / "other/prod-manifest.json", (tmp_path / "other/prod-manifest.json").read_text()[:-9])
    catalog.submit(*read(tmp_path, origin="monorepo").items)
    assert sources(catalog, "visited") == {"dw.raw.visits"}


def test_two_targets_under_one_origin_leave_each_other_alone(catalog, tmp_path):
    for schema in ("prod", "dev"):
        shop = Shop(tmp_path / schema, schema=schema)
        shop.source("orders")
        shop.model("copy", "select id from {{ source('orders') }}")
        ingest(catalog, shop.save().parent, origin="mine")
    assert sources(catalog, "prod.copy") == sources(catalog, "dev.copy") == {"dw.raw.orders"}


def test_artifacts_pair_up_by_name_or_by_being_named_together(shop, tmp_path):
    def columns(*paths):
        return [each.name for each in read(*paths).clean.statements(Schema)["dw.raw.orders"].fields]

    for name, listed in (("a", "id"), ("b", "id cents")):
        shop.save(tmp_path / f"{name}_manifest.json")
        shop.save_catalog((shop.raw, listed), path=tmp_path / f"{name}_catalog.json")
    assert (columns(tmp_path / "a_manifest.json"), columns(tmp_path / "b_catalog.json")) == (
        ["id"],
        ["id", "cents"],
    )
    apart = shop.save_catalog((shop.raw, "day"), path=tmp_path / "docs/tables.json")
    assert columns(shop.save(tmp_path / "build/graph.txt"), apart) == ["day"]
    assert "catalog.json is read with the manifest.json of its project" in read(apart).refused[0]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode("utf-8-sig")),
        lambda text: json.dumps(
            json.loads(text) | {"macros": {"m": "x" * 300_000}}, sort_keys=True, indent=1
        ),
        lambda text: text.replace('"alias"', '"created_at": NaN, "alias"'),
    ],
)
def test_a_manifest_reads_alike_however_it_was_saved(shop, saved):
    path = shop.save()
    expected = read(path).said
    assert read(write(path, saved(path.read_text()))).clean.said == expected != []


def test_what_cannot_be_read_says_what_to_do(shop):
    folder = shop.save_files()
    assert "target/manifest.json is missing. Run `dbt docs generate`" in read(folder).refused[0]
    for part in ("models", "models/stg_orders.sql"):
        found = read(folder / part)
        assert "is part of a dbt project" in found.refused[0] and found.harvests == []
    assert len(read(folder / "models/stg_orders.sql", source="sql").harvests) == 1
    assert len(read(write(folder / "scripts/load.sql", "create table a (x int)")).clean.harvests) == 1
    assert "is not dbt's manifest.json" in read(folder / "scripts/load.sql", source="dbt").refused[0]
    path = shop.save()
    text = path.read_text()
    assert "v7 or later is needed" in read(write(path, text.replace("v12", "v6"))).refused[0]
    assert "cut short" in read(write(path, text[:-30])).refused[0]
    write(path, text)
    found = read(write(shop.target / "catalog.json", shop.save_catalog().read_text()[:-5]))
    assert "catalog.json: not valid JSON" in found.refused[0] and len(found.harvests) == 1


def namespace(shop, outputs, folder=None, **options):
    shop.save_files()
    profile = {"warehouse": {"target": "dev", "outputs": outputs}}
    write((folder or shop.folder) / "profiles.yml", json.dumps(profile))
    found = read(shop.save(), **options)
    assert "hunter2" not in repr(found.items)
    return found.harvests[0].said[0].subject.namespace, found.notices


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"type": "postgres", "host": "DB", "port": 6432, "password": "hunter2"}, "postgres://db:6432"),
        ({"type": "postgres", "host": "/run/postgresql"}, "postgres://localhost:5432"),
        ({"type": "redshift", "host": "{{ env_var('UNSET', 'lake') }}"}, "redshift://lake:5439"),
        ({"type": "trino", "host": "t", "port": "{{ env_var('PORT') | as_number }}"}, "trino://t:99"),
        ({"type": "snowflake", "account": "xy123.eu-west-1"}, "snowflake://xy123.eu-west-1.aws"),
        ({"type": "snowflake", "account": "acme-main"}, "snowflake://acme-main"),
        ({"type": "bigquery", "project": "dw"}, "bigquery"),
        ({"type": "databricks", "host": "https://a.example.com/", "port": 443}, "databricks://a.example.com"),
        ({"type": "sqlserver", "server": "ms"}, "mssql://ms:1433"),
        ({"type": "athena", "region_name": "eu-west-1"}, "awsathena://athena.eu-west-1.amazonaws.com"),
        ({"type": "glue", "region": "r", "role_arn": "arn:aws:iam::12:role/x"}, "arn:aws:glue:r:12"),
        ({"type": "spark", "host": "s", "method": "thrift"}, "spark://s:10001"),
        ({"type": "duckdb", "path": "dw.duckdb"}, "duckdb://dw.duckdb"),
        ({"type": "duckdb", "path": "md:dw?motherduck_token=hunter2"}, "duckdb://md:dw"),
    ],
)
def test_the_profile_gives_openlineages_namespace(shop, monkeypatch, output, expected):
    monkeypatch.setenv("PORT", "99")
    shop.adapter = output["type"]
    assert namespace(shop, {"dev": output}) == (expected, [])


def postgres_at(host, **more):
    return {"type": "postgres", "host": host, "dbname": "dw", "schema": "analytics", **more}


def test_the_target_is_the_one_that_builds_where_the_manifest_does(shop, tmp_path):
    home = tmp_path / "home/.dbt"
    outputs = {"dev": postgres_at("laptop", schema="mine"), "prod": postgres_at("db")}
    assert namespace(shop, outputs, home) == ("postgres://db:5432", [])
    outputs["ci"] = postgres_at("ci")
    found, (notice,) = namespace(shop, outputs)
    assert found == "postgres" and "any of the targets prod, ci" in notice
    shop.save_results(args={"which": "compile", "target": "ci"})
    assert namespace(shop, outputs) == ("postgres://ci:5432", [])
    assert namespace(shop, outputs, where=Place("postgres://given:1")) == ("postgres://given:1", [])


@pytest.mark.parametrize(
    "output",
    [
        postgres_at("db", dbname="other"),
        postgres_at("db", type="redshift"),
        postgres_at("{{ env_var('UNSET') }}"),
        postgres_at("{{ env_var('DBT_ENV_SECRET_HOST') }}"),
    ],
)
def test_a_profile_that_does_not_fit_is_not_used(shop, monkeypatch, output):
    monkeypatch.setenv("DBT_ENV_SECRET_HOST", "hunter2")
    found, (notice,) = namespace(shop, {"dev": output})
    assert found == "postgres" and "give --namespace" in notice
