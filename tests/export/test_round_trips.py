import pytest

from catalog.api.app import create_app
from catalog.demo import demo_items
from catalog.model.times import now
from tests.cli.running import Command
from tests.conftest import serving
from tests.export.graphs import assert_same, graph_of
from tests.shared import SAMPLES, needs_shared

EDGES = {
    "lineageEdges": "source { urn } target { urn }",
    "columnEdges": "source { urn } target { urn } targetDataset { urn } kind subtype expression masking",
}


@pytest.fixture
def other(new_database):
    with serving(create_app(new_database())) as url:
        yield Command(CATALOG_URL=url)


def test_the_demo_reads_back_from_an_inventory(catalog, command, other, tmp_path):
    catalog.submit(*demo_items(now().date()))
    command("export", "-o", tmp_path / "all.yml")
    other("ingest", tmp_path / "all.yml", "--strict")
    graph = graph_of(command)
    assert all(graph.values())
    assert_same(graph, graph_of(other))


@needs_shared
@pytest.mark.parametrize(
    "folders",
    [
        ("starter", "openlineage/debezium", "dbt/pagila-postgres-v11"),
        pytest.param((".",), marks=pytest.mark.slow),
    ],
)
def test_the_samples_read_back_from_an_inventory(command, other, tmp_path, folders):
    command("ingest", *(SAMPLES / each for each in folders))
    (tmp_path / "all.json").write_bytes(command("export").stdout_bytes)
    other("ingest", tmp_path / "all.json", "--strict")
    graph = graph_of(command)
    assert len(graph["columnEdges"]) > 20
    assert_same(graph, graph_of(other))


def test_a_partial_list_keeps_its_order_when_edges_name_its_columns(command, tmp_path):
    (tmp_path / "some.yml").write_text(
        "datasets: [{name: stg.orders, complete: false, columns: [zone, note, amount]}]\n"
        "edges:\n"
        "  - {source: raw.orders.a, target: stg.orders.amount, expression: a}\n"
        "  - {source: raw.orders.z, target: stg.orders.zone, expression: z}\n"
    )
    command("ingest", tmp_path / "some.yml", "--strict")
    found = command.json("query", '{ dataset(ref: "stg.orders") { columns { nodes { name } } } }')
    assert [each["name"] for each in found["dataset"]["columns"]["nodes"]] == ["zone", "note", "amount"]


@needs_shared
def test_events_carry_the_same_edges(command, other, tmp_path):
    command("ingest", SAMPLES / "starter", SAMPLES / "openlineage/spark/column-lineage")
    command("export", "--format", "openlineage", "-o", tmp_path / "events.jsonl")
    other("ingest", tmp_path / "events.jsonl", "--strict")
    lists = EDGES | {"datasets": "urn aliases status kind description owners { name } tags { name }"}
    graph = graph_of(command, **lists)
    assert any("INDIRECT" in edge for edge in graph["columnEdges"])
    assert_same(graph, graph_of(other, **lists))


@pytest.mark.parametrize("kind", ["inventory", "openlineage"])
def test_a_measure_keeps_its_brackets_and_its_filter(declare, command, other, tmp_path, kind):
    edge = {"source": "sales", "source_column": '"[day]"', "target": "measures", "target_column": '"""ytd"""'}
    declare(edges=[edge | {"kind": "indirect", "subtype": "filter"}])
    command("export", "--format", kind, "-o", tmp_path / "all.jsonl")
    other("ingest", tmp_path / "all.jsonl", "--strict")
    graph = graph_of(command, **EDGES)
    (flow,) = graph["columnEdges"]
    assert "sales:[day]" in flow and r"measures:\"ytd\"" in flow
    assert_same(graph, graph_of(other, **EDGES))


def test_awkward_names_and_rare_facts_read_back(declare, command, other, tmp_path):
    odd, plain = "urn:dataset:s3://lake:a, b; c%3Ad%25/é\u0085x", "urn:dataset:default:null"
    declare(
        owners=[{"name": "ann", "kind": "person", "contacts": {"slack": "@ann"}, "teams": ["a, b"]}, "a, b"],
        glossary=[{"name": "Net", "parent": "Gross", "related": ["Tax"], "synonyms": ["n; r"]}, "Tax"],
        aliases=[["default:stg.*", "postgres://db:shop.stg.*"]],
        datasets=[
            {
                "urn": odd,
                "owners": [{"name": "ann", "role": "steward"}, {"name": "ann", "role": "author"}],
                "tags": [{"name": "a=b", "value": None}, "tier=1", "tier=2"],
                "properties": [{"key": "key", "value": ""}, {"key": "value", "value": "no"}],
                "columns": [{"name": "row", "type": "STRUCT", "columns": [{"name": "type", "type": "INT"}]}],
            },
            {"urn": plain, "deprecated": True, "deprecation_note": "~", "successor": odd},
            {"name": "stg.orders", "lineage_problems": "a macro, which was not read"},
        ],
        edges=[
            {"source": odd, "source_column": "gone", "target": plain, "kind": "indirect", "subtype": "join"},
            {
                "source": odd,
                "source_column": "row.type",
                "target": plain,
                "target_column": "h",
                "masking": True,
            },
        ],
    )
    command("export", "-o", tmp_path / "all.jsonl")
    other("ingest", tmp_path / "all.jsonl", "--strict")
    graph = graph_of(command)
    for fact in (
        "steward",
        "author",
        '"a=b"',
        '"value": "2"',
        '"~"',
        "a macro, which",
        "@ann",
        '"exists": false',
    ):
        assert any(fact in each for listed in graph.values() for each in listed), fact
    assert any('"INDIRECT", "subtype": "JOIN"' in each for each in graph["columnEdges"])
    assert_same(graph, graph_of(other))
    assert other("export").stdout == command("export").stdout
