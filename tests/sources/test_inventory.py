import json
from datetime import UTC, datetime

import pytest
import yaml

from catalog.model.names import DatasetName, DocumentName, JobName, Place
from catalog.model.statements import (
    Aliases,
    Annotation,
    Authority,
    ColumnFlow,
    Evidence,
    Existence,
    Field,
    JobDatasets,
    Lineage,
    PrefixAlias,
    PrefixAliases,
    Presence,
    Schema,
    Speaker,
    Topic,
)
from catalog.sources.inventory import read_inventory
from catalog.sources.options import Options
from tests.sources.reading import Read, read, write

DOCUMENT = DocumentName("repo", "inventory.yml")
PG = "postgres://db:5432"


def inventory(text, **options):
    return Read(read_inventory(yaml.safe_load(text), DOCUMENT, Options(**options)))


def entries(result, name):
    return {(e.topic.value, e.key, e.value, e.column) for e in result.statements(Annotation)[name].entries}


def default(name):
    return DatasetName("default", name)


def test_everything_about_a_dataset():
    result = inventory("""
        datasets:
          - name: stg.orders
            kind: view
            Display Name: Orders
            description: One row an order
            url: https://app:hunter2@wiki/orders
            owners: [ops, {name: finance, role: steward, email: f@example.com}]
            tags: [core, tier=gold, {retention: 90d}]
            terms: Order
            properties: {sla: 6, password: hunter2}
            aliases: [urn:dataset:lake:orders]
            source: true
            status: deprecated
            last_seen: 2024-01-10T00:55:00Z
            columns:
              - {name: id, type: INT, description: The key}
              - {name: buyer, type: STRUCT, columns: [{name: email, type: TEXT, tags: [pii], terms: [Email]}]}
    """).clean
    assert entries(result, "stg.orders") == {
        ("kind", "", "VIEW", None),
        ("display_name", "", "Orders", None),
        ("description", "", "One row an order", None),
        ("url", "", "https://***@wiki/orders", None),
        ("owner", "ops", None, None),
        ("owner", "finance", "steward", None),
        ("tag", "core", None, None),
        ("tag", "tier", "gold", None),
        ("tag", "retention", "90d", None),
        ("term", "Order", None, None),
        ("property", "sla", "6", None),
        ("property", "password", "***", None),
        ("source_of_record", "", "true", None),
        ("deprecated", "", "true", None),
        ("description", "", "The key", "id"),
        ("tag", "pii", None, "buyer.email"),
        ("term", "Email", None, "buyer.email"),
    }
    assert entries(result, "finance") == {("email", "", "f@example.com", None)}
    assert result.statements(Schema)["stg.orders"] == Schema(
        (Field("id", "INT"), Field("buyer", "STRUCT"), Field("buyer.email", "TEXT", nested=True)),
        complete=True,
    )
    assert result.statements(Aliases)["stg.orders"] == Aliases((DatasetName("lake", "orders"),))
    assert result.statements(Presence)["stg.orders"] == Presence(Existence.EXISTS)
    assert result.statements(Annotation)["stg.orders"].covers == tuple(Topic)
    assert {said.at for said in result.said if said.subject == default("stg.orders")} == {
        datetime(2024, 1, 10, 0, 55, tzinfo=UTC)
    }
    assert {(said.speaker, said.replaces) for said in result.said} == {
        (Speaker("repo", None, "inventory.yml", Evidence.DECLARED, Authority.INVENTORY), True)
    }


@pytest.mark.parametrize(
    ("entry", "complete"),
    [
        ("columns: {name: TEXT, type: TEXT}", True),
        ("columns: {name: TEXT, type: TEXT}, complete: false", False),
        ("columns: [name, type]", False),
        ("columns: [name, type], complete: yes", True),
    ],
)
def test_columns_without_types_are_partial_unless_said_to_be_complete(entry, complete):
    schema = inventory(f"datasets: [{{name: t, {entry}}}]").clean.statements(Schema)["t"]
    assert ([field.name for field in schema.fields], schema.complete) == (["name", "type"], complete)


def test_two_spellings_of_a_dataset_are_said_once():
    result = inventory("""
        datasets:
          - {name: stg.orders, owner: ops, columns: [{name: id, type: INT}]}
          - {name: '"STG"."Orders"', columns: [{name: ID, tags: key}, {name: net, type: INT}]}
    """).clean
    assert len(result.said) == 3
    assert entries(result, "stg.orders") == {("owner", "ops", None, None), ("tag", "key", None, "id")}
    assert result.statements(Schema)["stg.orders"] == Schema((Field("id", "INT"), Field("net", "INT")), True)


def test_names_take_their_place_from_the_entry_the_file_and_the_options():
    result = inventory(
        f"""
        namespace: {PG}
        datasets:
          - orders
          - {{schema: rpt, name: rpt.sales}}
          - {{name: Board, namespace: tableau, upstream: [rpt.sales]}}
          - {{urn: "urn:dataset:s3://lake:raw/a.csv"}}
        """,
        where=Place(database="shop", schema="stg"),
    ).clean
    assert [said.subject for said in result.said if isinstance(said.statement, Presence)] == [
        DatasetName(PG, "shop.stg.orders"),
        DatasetName(PG, "shop.rpt.sales"),
        DatasetName("tableau", "Board"),
        DatasetName("s3://lake", "raw/a.csv"),
    ]
    assert result.statements(Lineage)["Board"].sources == (DatasetName(PG, "shop.rpt.sales"),)


def test_a_name_that_two_listed_datasets_have_is_not_guessed():
    result = inventory("datasets: [{name: t, namespace: a}, {name: t, namespace: b}, {name: u, upstream: t}]")
    assert "could be urn:dataset:a:t and urn:dataset:b:t" in result.refused[0]
    assert result.statements(Lineage) == {}


@pytest.mark.parametrize("section", ["glossary", "terms", "glossary_terms", "glossaryTerms"])
def test_glossary_terms(section):
    result = inventory(f"""
        {section}:
          Revenue: Money in
          Net revenue: {{definition: Less refunds, parent: Revenue, synonyms: [net sales]}}
    """).clean
    assert entries(result, "Revenue") == {
        ("display_name", "", "Revenue", None),
        ("description", "", "Money in", None),
    }
    assert entries(result, "Net revenue") == {
        ("display_name", "", "Net revenue", None),
        ("description", "", "Less refunds", None),
        ("parent", "", "Revenue", None),
        ("synonym", "net sales", None, None),
    }


def test_a_glossary_cannot_loop():
    result = inventory("glossary: [{name: a, parent: b}, {name: b, parent: A}]")
    assert result.refused == ["inventory.yml, term 2 (b): parent: a term cannot be its own ancestor"]


def test_aliases_of_names_and_of_prefixes():
    result = inventory(f"""
        aliases:
          - [orders, "urn:dataset:{PG}:shop.orders"]
          - {{name: "default:stg.*", same_as: "{PG}:shop.stg.*"}}
          - rpt.*: urn:dataset:{PG}:shop.rpt.*
    """).clean
    assert result.statements(Aliases) == {"orders": Aliases((DatasetName(PG, "shop.orders"),))}
    [said] = [said for said in result.said if isinstance(said.statement, PrefixAliases)]
    assert said.subject == DOCUMENT
    assert said.statement.rules == tuple(
        PrefixAlias(default(f"{schema}."), DatasetName(PG, f"shop.{schema}.")) for schema in ("stg", "rpt")
    )


def test_edges_between_datasets_and_between_columns():
    result = inventory("""
        datasets:
          - {name: stg.orders, columns: [amount]}
          - {name: rpt.sales, upstream: [stg.fx], columns: [{name: rate, upstream: stg.fx.rate}]}
        edges:
          - {source: stg.orders.amount, target: rpt.sales.total, expression: SUM(amount)}
          - {from: rpt.sales, to: bi.board, operation: extract, job: refresh}
    """).clean
    assert result.statements(Lineage) == {
        "rpt.sales": Lineage(
            (default("stg.fx"), default("stg.orders")),
            (
                ColumnFlow(default("stg.fx"), "rate", "rate"),
                ColumnFlow(default("stg.orders"), "amount", "total", expression="SUM(amount)"),
            ),
        ),
        "bi.board": Lineage((default("rpt.sales"),), operation="extract"),
    }
    assert result.statements(JobDatasets)["refresh"] == JobDatasets(
        (default("rpt.sales"),), (default("bi.board"),)
    )
    assert result.said[-1].speaker.job == JobName("default", "refresh")
    assert set(result.statements(Presence)) == {"stg.orders", "rpt.sales"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets: [{owner: ops}]", "dataset 1: name is missing"),
        ("datasets: [{name: t, columns: [{type: INT}]}]", "dataset 1 (t): column 1: name is missing"),
        ("datasets: [{name: t, status: depracated}]", "Did you mean 'deprecated'?"),
        ("datasets: [{name: t, description: [a]}]", "description: expected text, found a list"),
        ("edges: [{source: a}]", "edge 1: target is missing"),
        ("{datasets: [a.b, c.d], edges: [{source: a.b.x, target: c.d}]}", "'c.d' must be a column"),
        ("{datasets: [a.b, {name: c, upstream: a.b.x}]}", "'a.b.x' is a column"),
        ("aliases: [[stg.*, orders]]", "each name ends in its only *"),
        ("aliases: [orders]", "an alias is two names"),
    ],
)
def test_a_bad_entry_is_refused_and_nothing_is_withdrawn(text, message):
    result = inventory(text)
    [refusal] = result.refused
    assert message in refusal
    assert not result.harvests[0].complete
    assert not any(said.replaces for said in result.said)


def test_a_bad_column_row_leaves_only_its_own_dataset_partial(tmp_path):
    text = "table,column,type,ordinal_position\na,x,INT,1\na,y,INT,second\nb,x,INT,1\n"
    schemas = read(write(tmp_path / "t.csv", text)).statements(Schema)
    assert (schemas["a"].complete, schemas["b"].complete) == (False, True)


def test_an_unknown_key_is_reported_once_with_the_nearest():
    result = inventory("datasets: [{name: a, descripton: x}, {name: b, descripton: y}]")
    assert result.notices == [
        "inventory.yml, dataset 1 (a): unknown key 'descripton' is ignored. Did you mean 'description'?"
    ]
    assert result.harvests[0].complete


def test_an_information_schema_export(tmp_path):
    text = (
        "TABLE_CATALOG,TABLE_SCHEMA,TABLE_NAME,COLUMN_NAME,ORDINAL_POSITION,IS_NULLABLE,DATA_TYPE,COLUMN_TYPE\n"
        "def,shop,orders,note,2,YES,varchar,varchar(20)\n"
        "def,shop,orders,id,1,NO,int,NULL\n"
    )
    result = read(write(tmp_path / "columns.csv", text))
    assert result.statements(Schema) == {
        "shop.orders": Schema((Field("id", "int"), Field("note", "varchar(20)")), complete=True)
    }
    assert len(result.notices) == 1
    assert "'IS_NULLABLE'" in result.notices[0]


def test_a_description_belongs_to_the_column_only_in_a_row_that_names_one(tmp_path):
    text = (
        "dataset,column,description,tags,owner\nt,,The table,core,ops\nt,email,An address,pii; contact,ops\n"
    )
    assert entries(read(write(tmp_path / "t.csv", text)).clean, "t") == {
        ("description", "", "The table", None),
        ("tag", "core", None, None),
        ("owner", "ops", None, None),
        ("description", "", "An address", "email"),
        ("tag", "pii", None, "email"),
        ("tag", "contact", None, "email"),
    }


def test_every_format_says_the_same(tmp_path):
    entry = {"name": "no", "owner": "010", "columns": [{"name": "on", "type": "INT"}]}
    files = {
        "a.json": json.dumps({"datasets": [entry]}),
        "b.json": json.dumps([entry]),
        "c.jsonl": json.dumps({"table_name": "no", "owner": "010", "column_name": "on", "data_type": "INT"}),
        "d.yaml": "datasets:\n  no:\n    owner: 010\n    columns: {on: INT}",
        "e.csv": "dataset,owner,column,type\nno,010,on,INT",
    }
    for name, text in files.items():
        result = read(write(tmp_path / name, text)).clean
        assert entries(result, "no") == {("owner", "010", None, None)}, name
        assert result.statements(Schema) == {"no": Schema((Field("on", "INT"),), complete=True)}, name
