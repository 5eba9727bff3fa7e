"""One table is one node."""

import pytest

from catalog.ingest.rules import NameRules
from catalog.model.errors import CatalogError
from catalog.model.names import DatasetName, parse_column_urn, parse_dataset_urn
from tests.conftest import Catalog
from tests.fold.inputs import column_edges, dataset, day, derived_rows, dropped, edges, event, inventory, read


def identity(namespace, name):
    return NameRules().dataset(DatasetName(namespace, name)).name.id


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            ("postgres://db:5432", "shop.public.t"),
            ("postgresql://app:p@ss/word@DB?ssl=1", '"Shop".public."T"'),
        ),
        (
            ("mssql://db:1433", "a.dbo.Order Lines"),
            ("jdbc:sqlserver://db;user=a@b", "[a].[dbo].[order lines]"),
        ),
        (("bigquery", "p.d.t"), ("BigQuery", "`p.d.t`")),
        (("default", "Äpfel"), ("default", "äpfel")),
        (("default", "A\u0308pfel"), ("default", "äpfel")),
        (("s3://b", "x/y"), ("s3a://b/", "/x/y/")),
        (("s3://b", "x"), ("s3://b", "x/region=eu/dt=2026-01-01/part-0.parquet")),
        (("hdfs://nn", "/x"), ("hdfs://nn:8020", "x")),
        (("file", "/x"), ("file://", "/x/")),
        (("kafka://a:9092,b:9092", "t"), ("kafka://b,a", "t")),
        (("snowflake://acme", "D.S.T"), ("snowflake://ACME", "D.S.T__DBT_TMP")),
    ],
)
def test_spellings_that_meet(one, other):
    assert identity(*one) == identity(*other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("bigquery", "p.d.t"), ("bigquery", "p.d.T")),
        (("s3://b", "x"), ("s3://b", "X")),
        (("kafka://a", "t"), ("kafka://a", "T")),
        (("food", "t"), ("food", "T")),
        (("postgres://db", "shop.public.t"), ("postgres://db", "public.t")),
        (("postgres://db", "t"), ("postgres://db:5433", "t")),
        (("abfss://one@acme.dfs.core.windows.net", "x"), ("abfss://two@acme.dfs.core.windows.net", "x")),
        (("s3://b", "env=prod/orders"), ("s3://b", "env=dev/orders")),
        (("s3://b", "x/dt=1/orders.csv"), ("s3://b", "x/dt=1/users.csv")),
    ],
)
def test_names_that_stay_apart(one, other):
    assert identity(*one) != identity(*other)


@pytest.mark.parametrize("name", ["raw_events", "a:b", "100%", "%3A", "x%253a:"])
def test_urns_split_back_into_their_parts(name):
    written = DatasetName("postgres://db:5432", name)
    assert parse_dataset_urn(written.urn) == written
    assert parse_column_urn(written.column_urn(name)) == (written, name)


def test_an_alias_merges_and_withdrawing_it_restores_the_graph(catalog):
    catalog.submit(
        event(day(1), ["a"], [dataset("old", flows={"x": "a.x"})], job="one"),
        event(day(1), ["db.new"], [dataset("z", flows={"x": "db.new.x"})], job="two"),
        inventory({"name": "db.new"}, at=day(1)),
    )
    before = derived_rows(catalog)
    catalog.submit(inventory({"name": "db.new", "aliases": ["old"]}, at=day(2)))
    assert column_edges(catalog) == {"a.x>db.new.x", "db.new.x>z.x"}
    assert read(catalog, "old", "name aliases") == {"name": "db.new", "aliases": ["urn:dataset:default:old"]}
    catalog.submit(inventory({"name": "db.new"}, at=day(3)))
    assert derived_rows(catalog) == before


@pytest.mark.parametrize("rule_first", [True, False])
def test_a_prefix_alias_joins_names_whenever_they_arrive(catalog, rule_first):
    rule = inventory(aliases=[["default:stg.*", "postgres://db:5432:shop.stg.*"]])
    runs = [
        event(day(1), ["a"], ["STG.orders"]),
        event(day(1), [dataset("shop.stg.orders", "postgres://db")], ["z"], job="two"),
    ]
    for item in [rule, *runs] if rule_first else [*runs, rule]:
        catalog.submit(item)
    assert edges(catalog) == {"a>shop.stg.orders", "shop.stg.orders>z"}
    assert catalog.rebuild() == 0
    catalog.submit(inventory(allow_removals=True))
    assert edges(catalog) == {"a>STG.orders", "shop.stg.orders>z"}


def test_a_rename_is_a_drop_and_an_edge_that_carries_curation(catalog):
    def rename(at, old, new):
        previous = {"namespace": "default", "name": old}
        change = {"lifecycleStateChange": "RENAME", "previousIdentifier": previous}
        return event(at, [], [dataset(new, lifecycleStateChange=change)])

    catalog.submit(rename(day(2), "first", "second"), rename(day(3), "second", "third"))
    catalog.submit(inventory({"name": "first", "owner": "red"}, at=day(1)))
    assert edges(catalog) == {"first>second", "second>third"}
    assert read(catalog, "first", "status aliases") == {"status": "DROPPED", "aliases": []}
    assert read(catalog, "third", "status owners { name }") == {
        "status": "ACTIVE",
        "owners": [{"name": "red"}],
    }
    assert catalog.rebuild() == 0
    catalog.submit(inventory({"name": "third", "owner": "blue"}, at=day(4)))
    assert read(catalog, "third", "owners { name }") == {"owners": [{"name": "blue"}]}


def test_a_staging_table_is_bridged(catalog):
    catalog.submit(
        event(day(1), ["a"], [dataset("t__dbt_tmp", flows={"x": "a.x"})]),
        event(day(1, 1), ["t__dbt_tmp"], [dataset("t", flows={"x": "t__dbt_tmp.x"})]),
        event(day(1, 2), [], [dropped("t__dbt_tmp")]),
    )
    assert (edges(catalog), column_edges(catalog)) == ({"a>t"}, {"a.x>t.x"})
    assert read(catalog, "t", "status") == {"status": "ACTIVE"}


def test_an_operator_can_rewrite_and_ignore_names(database_url, tmp_path):
    rules = tmp_path / "rules.yml"
    rules.write_text(
        "datasets:\n  rewrite: [{match: '_\\d{8}$', to: ''}]\n  ignore: ['^scratch\\.']\n"
        "jobs:\n  rewrite: [{match: '-\\d+$', to: ''}]\n  ignore: ['^adhoc']\n"
    )
    with Catalog(database_url, NameRules.load(rules)) as catalog:
        catalog.submit(
            event(day(1), ["a"], ["t_20260101"], job="load-1"),
            event(day(2), ["b", "scratch.x"], ["t_20260102"], job="load-2"),
            event(day(3), [], [dropped("t_20260101")], job="expire"),
            event(day(3), ["c"], ["t"], job="adhoc"),
        )
        assert edges(catalog) == {"b>t"}
        assert read(catalog, "t", "status") == {"status": "ACTIVE"}


@pytest.mark.parametrize(
    ("text", "message"),
    [("datasets: {ignore: ['(']}", "not a usable pattern"), ("tables: {}", "unknown field `tables`")],
)
def test_bad_name_rules_are_refused_with_their_file(tmp_path, text, message):
    (tmp_path / "rules.yml").write_text(text)
    with pytest.raises(CatalogError, match=rf"rules\.yml.*{message}"):
        NameRules.load(tmp_path / "rules.yml")


def test_tables_whose_folders_look_like_partitions_stay_apart(catalog):
    def table(name, folder):
        link = {"identifiers": [{"namespace": "hive://meta", "name": f"db.{name}", "type": "TABLE"}]}
        return dataset(folder, "s3://lake", symlinks=link)

    catalog.submit(
        event(day(1), [table("orders", "raw/table=orders")], [table("days", "days/dt=2026-01-01")]),
        event(day(1), [table("users", "raw/table=users")], [dataset("days", "s3://lake")], job="two"),
    )
    assert edges(catalog) == {"db.orders>db.days", "db.users>db.days"}
