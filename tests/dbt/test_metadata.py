import json
import os

import pytest

from catalog.model.records import Notice
from tests.dbt.projects import artifact, checks, columns, dataset, flows, ingest, runs, sources, status
from tests.fold.inputs import day
from tests.sources.gitting import Git, march, needs_git
from tests.sources.reading import read, write


def properties(catalog, ref):
    return {
        each["key"]: each["value"] for each in dataset(catalog, ref, "properties { key value }")["properties"]
    }


def test_descriptions_owners_tags_and_versions(catalog, shop):
    shop.add("groups", "group", "finance", owner={"name": "Finance", "email": ["money@example.com"]})
    code = "select id, amount from {{ ref('stg_orders') }}"
    meta = {"Business Owner": "@ana", "tags": "core, daily", "tier": 1, "api_token": "hunter2", "pii": False}
    listed = {"id": {"name": "id", "description": "Its key.", "config": {"meta": {"contains_pii": True}}}}
    versioned = {"latest_version": 2, "group": "finance", "access": "public"}
    old = {"unique_id": "model.shop.sales.v1", "version": 1, "deprecation_date": "2027-03-01T00:00:00"}
    said = {"description": "What was sold.", "meta": meta, "tags": ["marts"], "columns": listed}
    shop.model("sales", code, alias="sales_v1", config={"materialized": "view"}, **versioned | old | said)
    shop.model("sales", code, alias="sales_v2", unique_id="model.shop.sales.v2", version="2", **versioned)
    ingest(catalog, shop.save())
    fields = (
        "kind status description successor { name } tags { name } ownerships { role owner { name email } }"
    )
    found = dataset(catalog, "sales_v1", f"{fields} columns {{ nodes {{ description tags {{ name }} }} }}")
    assert (found["kind"], found["status"], found["description"]) == ("VIEW", "DEPRECATED", "What was sold.")
    assert found["successor"] == {"name": "dw.analytics.sales_v2"}
    assert {tag["name"] for tag in found["tags"]} == {"core", "daily", "marts"}
    owners = {(*each["owner"].values(), each["role"]) for each in found["ownerships"]}
    assert owners == {("@ana", None, "business"), ("Finance", "money@example.com", None)}
    assert found["columns"]["nodes"][0] == {"description": "Its key.", "tags": [{"name": "pii"}]}
    expected = {"tier": "1", "api_token": "***", "pii": "false", "dbt.access": "public", "dbt.version": "1"}
    assert properties(catalog, "sales_v1").items() >= expected.items()


def test_a_seed_and_a_source_are_one_table_and_a_built_table_is_no_source_of_record(catalog, shop):
    shop.model(
        "orders", "", kind="seed", schema="raw", original_file_path="seeds/orders.csv", tags=["seeded"]
    )
    shop.raw["description"] = "From the till."
    shop.source("loop", relation_name=shop.staged["relation_name"])
    write(shop.save_files() / "seeds/orders.csv", "\ufeffid,cents,day\r\n1,2,3\r\n")
    ingest(catalog, shop.save())
    assert dataset(catalog, "raw.orders", "lineageStatus description tags { name }") == {
        "lineageStatus": "SOURCE",
        "description": "From the till.",
        "tags": [{"name": "seeded"}],
    }
    assert (columns(catalog, "raw.orders"), status(catalog, "stg_orders")) == (
        ["id", "cents", "day"],
        "TRACED",
    )


def test_exposures_and_metrics_of_both_specs(catalog, shop):
    elements = {
        "entities": [{"name": "sale", "type": "primary", "expr": "id"}],
        "dimensions": [{"name": "is_big", "expr": "amount > 9"}],
        "measures": [{"name": "total", "agg": "sum", "expr": "amount"}],
    }
    model = shop.add("semantic_models", "semantic_model", "sales", [shop.staged], **elements)
    big = {"where_filters": [{"where_sql_template": "{{ Dimension('sale__is_big') }}"}]}
    revenue = shop.add(
        "metrics", "metric", "revenue", [model], type_params={"measure": {"name": "total"}}, filter=big
    )
    old = {"calculation_method": "sum", "expression": "amount", "dimensions": ["id"]}
    old["filters"] = [{"field": "id", "operator": ">", "value": "0"}]
    takings = shop.add("metrics", "metric", "takings", [shop.staged], **old)
    shop.add("metrics", "metric", "double", [takings], calculation_method="derived", expression="takings * 2")
    about = {
        "type": "ml",
        "url": "https://ml.example.com",
        "maturity": "high",
        "owner": {"email": "a@example.com"},
    }
    shop.add("exposures", "exposure", "churn", [revenue, shop.staged], **about)
    assert ingest(catalog, shop.save()).notices == []
    assert flows(catalog, "sales") == {
        "stg_orders.id > sale",
        "stg_orders.amount > is_big",
        "stg_orders.amount > total",
    }
    assert flows(catalog, "revenue") | flows(catalog, "revenue", "INDIRECT") == {
        "sales.total > revenue",
        "sales.is_big > None",
    }
    assert flows(catalog, "takings") | flows(catalog, "double") == {
        "stg_orders.amount > takings",
        "takings.takings > double",
    }
    assert flows(catalog, "takings", "INDIRECT") == {"stg_orders.id > None"}
    assert sources(catalog, "churn") == {"metric.shop.revenue", "dw.analytics.stg_orders"}
    assert dataset(catalog, "churn", "kind url owners { name }") == {
        "kind": "ML_MODEL",
        "url": "https://ml.example.com",
        "owners": [{"name": "a@example.com"}],
    }
    assert properties(catalog, "churn")["dbt.maturity"] == "high"


def test_runs_and_checks(catalog, shop):
    def test(name, parents=(shop.staged,), **fields):
        return shop.add("nodes", "test", name, parents, **fields)

    failed, skipped = (
        shop.model(name, "select id from {{ ref('stg_orders') }}") for name in ("failed", "skipped")
    )
    # Before dbt 1.5, only its arguments say which of the two tables a test is about.
    linked = {"kwargs": {"model": "{{ get_where_subquery(source('raw', 'orders')) }}", "column_name": '"Id"'}}
    shop.save_results(
        (shop.staged, "success", {"adapter_response": {"rows_affected": 7}}),
        (failed, "error", {"message": "cannot reach postgres://app:hunter2@db/dw"}),
        (skipped, "skipped"),
        (test("good", column_name="id"), "pass"),
        (test("bad", (shop.raw, shop.staged), attached_node=shop.staged["unique_id"]), "fail"),
        (test("doubtful", column_name="id || amount"), "warn"),
        (test("unrun"), "skipped"),
        (test("linked", (shop.staged, shop.raw), test_metadata=linked), "error"),
    )
    ingest(catalog, shop.save())
    found = runs(catalog)
    assert found.keys() == {"stg_orders", "failed"}
    assert found["stg_orders"] == {
        "state": "COMPLETED",
        "error": None,
        "rowsWritten": 7,
        "durationSeconds": 4,
    }
    assert found["failed"]["state"] == "FAILED" and "hunter2" not in found["failed"]["error"]
    assert checks(catalog, "stg_orders") == {
        "good": ("id", True, "error"),
        "bad": (None, False, "error"),
        "doubtful": (None, False, "warn"),
    }
    assert checks(catalog, "raw.orders") == {"linked": ("Id", False, "error")}
    assert len(dataset(catalog, "failed", "runs { nodes { state } }")["runs"]["nodes"]) == 1


@pytest.mark.parametrize(
    "args", [{"which": name} for name in ("generate", "compile", "show", "retry")] + [{}]
)
def test_results_of_a_command_that_builds_nothing_are_left_out(shop, args):
    test = shop.add("nodes", "test", "good", [shop.staged])
    shop.save_results((shop.staged, "success"), (test, "success"), args=args)
    assert read(shop.save()).clean.records == []


def test_artifacts_of_another_target_are_left_out(shop):
    shop.save_results(
        (shop.staged, "success", {"relation_name": '"dw"."dev"."stg_orders"'}), invocation="dev"
    )
    shop.save_catalog((shop.staged | {"schema": "dev"}, "id"), stats={"row_count": {"value": 1}})
    found = read(shop.save())
    assert (len(found.notices), found.records) == (2, [])


def test_freshness_and_statistics(catalog, shop):
    shop.raw["freshness"] = {"warn_after": {"count": 12, "period": "hour"}, "error_after": {"count": None}}
    result = {"unique_id": shop.raw["unique_id"], "status": "Warn", "max_loaded_at": "2026-01-09T00:00:00Z"}
    write(shop.target / "sources.json", json.dumps({"metadata": artifact("sources", 3), "results": [result]}))
    shop.save_catalog(
        (shop.raw, "id cents"), stats={"num_rows": {"value": 12.0}, "bytes": {"include": False, "value": 0}}
    )
    ingest(catalog, shop.save())
    assert checks(catalog, "raw.orders") == {"freshness": (None, False, "warn")}
    assert {key: value for key, value in properties(catalog, "raw.orders").items() if "fresh" in key} == {
        "freshness.warn_after": "12h"
    }
    found = dataset(catalog, "raw.orders", "measurements { nodes { name value } }")
    measured = {each["name"]: each["value"] for each in found["measurements"]["nodes"]}
    assert measured == {"row_count": 12, "last_updated": day(9).timestamp()}


@needs_git
def test_a_models_edges_lead_to_its_commit_and_its_versions(catalog, shop):
    git = Git(shop.save_files().parent)
    first = git.commit("Stage orders", march(1))
    shop.model("stg_orders", "select id from {{ source('orders') }}")
    shop.save_files()
    second = git.commit("Drop the amount", march(2), author="bo")
    ingest(catalog, shop.save())
    assert ingest(catalog, shop.folder).changed == 0
    found = dataset(
        catalog,
        "stg_orders",
        "upstreamEdges { nodes { claims { file codeVersion { commit { sha author } } } } }",
    )
    (claim,) = found["upstreamEdges"]["nodes"][0]["claims"]
    assert claim == {
        "file": "models/stg_orders.sql",
        "codeVersion": {"commit": {"sha": second, "author": "bo"}},
    }
    shop.model("stg_orders", "select id, 1 as one from {{ source('orders') }}")
    shop.save_files()
    third = git.commit("Add one", march(3))
    ingest(catalog, shop.save(at="2026-03-04T00:00:00Z"))
    versions = dataset(catalog, "stg_orders", "codeVersions { nodes { diff commit { sha } } }")[
        "codeVersions"
    ]["nodes"]
    assert [each["commit"]["sha"] for each in versions] == [third, second, first]
    assert "-select id, cents" in versions[1]["diff"]


@needs_git
def test_a_manifest_from_before_an_edit_is_warned_of_and_undoes_no_commit(catalog, shop):
    def commits():
        versions = dataset(catalog, "stg_orders", "codeVersions { nodes { commit { sha } } }")["codeVersions"]
        return [each["commit"] and each["commit"]["sha"] for each in versions["nodes"]]

    def warnings(path):
        return [each.message for each in read(path).items if isinstance(each, Notice)]

    git = Git(shop.save_files().parent)
    first = git.commit("Stage orders", march(1))
    put_aside = shop.save(shop.folder / "prod/manifest.json")
    manifest = shop.save()
    ingest(catalog, shop.folder / "target")
    for path in (manifest, put_aside):
        os.utime(path, (0, 0))
    assert warnings(manifest) == []

    shop.model("stg_orders", "select id from {{ source('orders') }}")
    shop.save_files()
    second = git.commit("Drop the amount", march(2))
    [warning] = warnings(manifest)
    assert "latest edits to stg_orders. Run `dbt docs generate`" in warning
    assert warnings(put_aside) == []
    assert ingest(catalog, manifest).changed == 0
    assert commits() == [first]

    ingest(catalog, shop.save())
    assert (commits(), warnings(manifest)) == ([second, first], [])
    ingest(catalog, put_aside)
    assert commits() == [first, second, first]
