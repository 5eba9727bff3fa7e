import json

from tests.cli.running import Command
from tests.dbt.projects import Shop, columns, dataset, flows, ingest, sources, status
from tests.sources.reading import read, write

STAGED = {"orders.id > id", "orders.cents > amount"}
LATER = {"invocation": "two", "at": "2026-01-11T01:00:00Z"}


def test_columns_follow_through_stars_in_their_order_without_a_catalog(catalog, shop):
    shop.model("z_web", "select 'web' as channel, * from {{ ref('stg_orders') }};")
    shop.model("y_till", "select id as channel, 0 as id, amount from {{ ref('stg_orders') }} -- the end")
    shop.model("b_both", "select * from {{ ref('z_web') }} union all select * from {{ ref('y_till') }}")
    shop.model("a_copy", "select * from {{ ref('b_both') }}", alias="all-orders")
    assert ingest(catalog, shop.save()).notices == []
    assert columns(catalog, "all-orders") == ["channel", "id", "amount"]
    names = ("channel", "id", "amount")
    assert flows(catalog, "b_both") == {f"{a}.{name} > {name}" for a in ("z_web", "y_till") for name in names}
    assert status(catalog, "all-orders") == "TRACED"


def test_a_star_takes_in_the_columns_that_its_input_gains(catalog, shop):
    shop.model("copy", "select * from {{ ref('stg_orders') }}")
    shop.model("again", "select * from {{ ref('copy') }}")
    shop.save_catalog((shop.staged, "id amount"))
    ingest(catalog, shop.save())
    shop.model("stg_orders", "select id, day, cents / 100 as amount from {{ source('orders') }}")
    assert ingest(catalog, shop.save(**LATER)).notices == []
    assert (columns(catalog, "again"), status(catalog, "again")) == (["id", "day", "amount"], "TRACED")
    assert catalog.rebuild() == 0


def test_a_stale_catalog_gives_types_and_hides_no_column(catalog, shop):
    shop.save_catalog((shop.staged, "id gone"), invocation="old", at="2025-01-01T00:00:00Z")
    ingest(catalog, shop.save())
    found = dataset(catalog, "stg_orders", "columns { nodes { name dataType } }")["columns"]["nodes"]
    assert found == [{"name": "id", "dataType": "text"}, {"name": "amount", "dataType": None}]


def test_a_dependency_that_the_sql_does_not_show_is_an_edge(catalog, shop):
    shop.source("rates")
    shop.model("hinted", "-- depends_on: {{ source('rates') }}\nselect id from {{ ref('stg_orders') }}")
    shop.model("garbled", "\n\nselect id frm ' {{ ref('stg_orders') }}")
    notices = ingest(catalog, shop.save()).notices
    assert sources(catalog, "hinted") == {"dw.raw.rates", "dw.analytics.stg_orders"}
    assert (flows(catalog, "hinted"), status(catalog, "hinted")) == ({"stg_orders.id > id"}, "TRACED")
    assert sources(catalog, "garbled") == {"dw.analytics.stg_orders"}
    assert status(catalog, "garbled") != "TRACED"
    assert [notice.place.rpartition(": ")[2] for notice in notices] == ["models/garbled.sql"]


def test_a_deferred_model_is_read_where_the_sql_reads_it(catalog, shop):
    shop.staged["defer_relation"] = {"relation_name": '"dw"."prod"."stg_orders"'}
    code = "select id from {{ ref('stg_orders') }}"
    shop.model("changed", code, compiled_code='select id from "dw"."prod"."stg_orders"')
    ingest(catalog, shop.save())
    assert sources(catalog, "changed") == {"dw.prod.stg_orders"}


def test_an_incremental_model_is_its_own_source_only_where_values_carry_over(catalog, shop):
    this = "select max(id) from dw.analytics.fresh"
    shop.model("fresh", f"select * from {{{{ ref('stg_orders') }}}} where id > ({this})")
    kept = "select s.id, coalesce(t.total, 0) + s.amount as total from {{ ref('stg_orders') }} s"
    shop.model("running", f"{kept} left join dw.analytics.running t on t.id = s.id")
    assert ingest(catalog, shop.save()).notices == []
    assert (sources(catalog, "fresh"), status(catalog, "fresh")) == ({"dw.analytics.stg_orders"}, "TRACED")
    assert "running.total > total" in flows(catalog, "running")


def test_an_incremental_model_reads_its_own_columns_from_the_catalog(catalog, shop):
    both = """select * from {{ ref('stg_orders') }} union all select * from "dw"."analytics"."kept\""""
    shop.save_catalog((shop.model("kept", both), "id amount"))
    assert ingest(catalog, shop.save()).notices == []
    assert flows(catalog, "kept") == {
        f"{a}.{b} > {b}" for a in ("kept", "stg_orders") for b in ("id", "amount")
    }
    found = dataset(catalog, "kept", "columns { nodes { dataType } }")["columns"]["nodes"]
    assert found == [{"dataType": "text"}] * 2


def test_a_snapshot_has_its_own_columns(catalog, shop):
    config = {
        "unique_key": ["id"],
        "hard_deletes": "new_record",
        "snapshot_meta_column_names": {"dbt_valid_to": "until"},
    }
    shop.model("history", "select * from {{ ref('stg_orders') }}", kind="snapshot", config=config)
    ingest(catalog, shop.save())
    added = ["dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "until", "dbt_is_deleted"]
    assert (columns(catalog, "history"), status(catalog, "history")) == (["id", "amount", *added], "TRACED")
    assert "stg_orders.id > dbt_scd_id" in flows(catalog, "history")


def test_python_and_uncompiled_models_have_table_edges_through_ephemeral_ones(catalog, shop):
    shop.model("inlined", "select * from {{ ref('stg_orders') }}", config={"materialized": "ephemeral"})
    shop.model("scored", "dbt.{{ ref('inlined') }}", language="python")
    path = shop.save(compiled=False)
    (notice,) = read(path).notices
    assert "no compiled SQL for stg_orders, so" in notice and "Run `dbt docs generate`" in notice
    ingest(catalog, path)
    assert sources(catalog, "scored") == {"dw.analytics.stg_orders"}
    assert sources(catalog, "stg_orders") == {"dw.raw.orders"}
    assert {status(catalog, "scored"), status(catalog, "stg_orders")} == {"TABLE_LEVEL"}
    assert dataset(catalog, "inlined", "name") is None


def test_what_was_compiled_before_is_used_while_it_is_current(shop):
    shop.save_files()
    compiled = write(shop.target / "compiled/shop/models/stg_orders.sql", shop.staged["compiled_code"])
    shop.save(compiled=False)
    assert read(shop.folder).notices == []
    write(compiled, shop.staged["compiled_code"].replace('"raw"', '"dev_raw"'))
    assert "no compiled SQL" in read(shop.folder).notices[0]
    write(compiled, shop.staged["compiled_code"])
    shop.model("stg_orders", "select id from {{ source('orders') }}")
    shop.save(compiled=False)
    assert "no compiled SQL" in read(shop.folder).notices[0]


def test_compiled_code_in_the_results_counts_for_their_own_manifest(shop):
    path, result = shop.save(compiled=False), (shop.staged, "success", {"compiled_code": "select 1 as one"})
    shop.save_results(result)
    assert read(path).notices == []
    shop.save_results(result, invocation="other")
    assert "no compiled SQL" in read(path).notices[0]


def test_unchanged_code_that_is_not_compiled_keeps_its_columns_lineage(catalog, shop):
    shop.model("other", "select id from {{ source('orders') }}")
    ingest(catalog, shop.save())
    ingest(catalog, shop.save(compiled=False, **LATER))
    assert (flows(catalog, "stg_orders"), status(catalog, "stg_orders")) == (STAGED, "TRACED")
    assert ingest(catalog, shop.target).changed == catalog.rebuild() == 0
    shop.remove(shop.staged)
    ingest(catalog, shop.save(compiled=False, **LATER))
    assert sources(catalog, "stg_orders") == set()


def test_changed_code_that_is_not_compiled_loses_its_old_columns_lineage(catalog, shop):
    ingest(catalog, shop.save())
    shop.model("stg_orders", "select id, 0 as amount from {{ source('orders') }}")
    ingest(catalog, shop.save(compiled=False, **LATER))
    assert (flows(catalog, "stg_orders"), sources(catalog, "stg_orders")) == (set(), {"dw.raw.orders"})


def test_a_recompiled_project_changes_nothing_and_is_not_traced_again(catalog, shop):
    shop.model("copy", "select * from {{ ref('stg_orders') }}")
    shop.save_catalog((shop.raw, "id cents"))
    shop.save_results((shop.staged, "success"))
    ingest(catalog, shop.save())
    traced = catalog.sql("SELECT xmin::text, scope_id FROM traces ORDER BY 2")
    assert ingest(catalog, shop.target).changed == 0
    shop.save_catalog((shop.raw, "id cents"), **LATER)
    shop.save_results((shop.staged, "success"), args={"which": "compile"}, **LATER)
    assert ingest(catalog, shop.save(**LATER)).changed == 0
    assert catalog.sql("SELECT xmin::text, scope_id FROM traces ORDER BY 2") == traced != []
    assert catalog.rebuild() == 0


def test_removed_and_disabled_models_are_withdrawn_from_their_own_target_only(catalog, tmp_path):
    def build(schema, *, with_extras):
        shop = Shop(tmp_path / schema, schema=schema)
        shop.source("orders")
        kept = [shop.model(name, "select id from {{ source('orders') }}") for name in ("a", "b", "c")]
        shop.model("off", "select id from {{ ref('a') }}", config={"enabled": with_extras})
        if with_extras:
            shop.save_results(
                (shop.model("gone", "select id from {{ ref('a') }}"), "success"), (kept[0], "success")
            )
        shop.add("exposures", "exposure", "board", kept[:1], type="dashboard")
        return ingest(catalog, shop.save(**{} if with_extras else LATER))

    build("prod", with_extras=True)
    build("dev", with_extras=True)
    assert build("dev", with_extras=False).notices == []
    for name in ("gone", "off"):
        assert (sources(catalog, f"dev.{name}"), sources(catalog, f"prod.{name}")) == (set(), {"dw.prod.a"})
        assert dataset(catalog, f"dev.{name}", "status") == {"status": "DROPPED"}
    assert sources(catalog, "board") == {"dw.dev.a", "dw.prod.a"}


def test_a_bad_entry_is_refused_alone_and_withdraws_nothing(catalog, shop):
    other = shop.model("other", "select id from {{ ref('stg_orders') }}")
    ingest(catalog, shop.save())
    other["depends_on"] = 7
    found = read(shop.save(**LATER))
    assert ["model.shop.other" in reason and "depends_on" in reason for reason in found.refused] == [True]
    catalog.submit(*found.items)
    assert (flows(catalog, "other"), flows(catalog, "stg_orders")) == ({"stg_orders.id > id"}, STAGED)


def test_a_dry_run_traces_through_the_models(shop):
    shop.model("copy", "select * from {{ ref('stg_orders') }}")
    shop.model("wild", "\nselect * from {{ source('orders') }}")
    printed = Command(CATALOG_DATABASE_URL="none").json("ingest", shop.save(), "--dry-run")
    (copy,) = [
        each for each in printed["read"] if each.get("flows") and each["subject"][-1].endswith(".copy")
    ]
    assert [flow["target_column"] for flow in copy["flows"]] == ["id", "amount"]
    (warning,) = printed["warnings"]
    assert "models/wild.sql" in json.dumps(warning) and warning["message"].startswith("line 2: * cannot")


def test_models_read_a_duckdb_source_and_the_source_its_file(catalog, tmp_path):
    shop = Shop(tmp_path, adapter="duckdb")
    shop.source("a", relation_name="'s3://lake/a.csv'")
    shop.source("b", relation_name="read_csv('s3://lake/a.csv', header=true)")
    shop.model("m", "select a.id, b.n from {{ source('a') }} a cross join {{ source('b') }} b")
    assert ingest(catalog, shop.save()).notices == []
    assert sources(catalog, "analytics.m") == {"dw.raw.a", "dw.raw.b"}
    assert flows(catalog, "analytics.m") == {"a.id > id", "b.n > n"}
    assert sources(catalog, "raw.a") == sources(catalog, "raw.b") == {"a.csv"}
    assert columns(catalog, "raw.a") == ["id"]
